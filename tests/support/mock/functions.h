/* Every entry point of the mock, with the extension that it needs. */
#pragma once

#define MOCK_FUNCTIONS(X)                                                                                              \
    X(xrEnumerateInstanceExtensionProperties, NULL)                                                                    \
    X(xrCreateInstance, NULL)                                                                                          \
    X(xrDestroyInstance, NULL)                                                                                         \
    X(xrGetInstanceProperties, NULL)                                                                                   \
    X(xrPollEvent, NULL)                                                                                               \
    X(xrResultToString, NULL)                                                                                          \
    X(xrStructureTypeToString, NULL)                                                                                   \
    X(xrStringToPath, NULL)                                                                                            \
    X(xrPathToString, NULL)                                                                                            \
    X(xrGetSystem, NULL)                                                                                               \
    X(xrGetSystemProperties, NULL)                                                                                     \
    X(xrEnumerateEnvironmentBlendModes, NULL)                                                                          \
    X(xrEnumerateViewConfigurations, NULL)                                                                             \
    X(xrGetViewConfigurationProperties, NULL)                                                                          \
    X(xrEnumerateViewConfigurationViews, NULL)                                                                         \
    X(xrCreateSession, NULL)                                                                                           \
    X(xrDestroySession, NULL)                                                                                          \
    X(xrBeginSession, NULL)                                                                                            \
    X(xrEndSession, NULL)                                                                                              \
    X(xrRequestExitSession, NULL)                                                                                      \
    X(xrEnumerateReferenceSpaces, NULL)                                                                                \
    X(xrCreateReferenceSpace, NULL)                                                                                    \
    X(xrGetReferenceSpaceBoundsRect, NULL)                                                                             \
    X(xrCreateActionSpace, NULL)                                                                                       \
    X(xrLocateSpace, NULL)                                                                                             \
    X(xrDestroySpace, NULL)                                                                                            \
    X(xrLocateViews, NULL)                                                                                             \
    X(xrEnumerateSwapchainFormats, NULL)                                                                               \
    X(xrCreateSwapchain, NULL)                                                                                         \
    X(xrDestroySwapchain, NULL)                                                                                        \
    X(xrEnumerateSwapchainImages, NULL)                                                                                \
    X(xrAcquireSwapchainImage, NULL)                                                                                   \
    X(xrWaitSwapchainImage, NULL)                                                                                      \
    X(xrReleaseSwapchainImage, NULL)                                                                                   \
    X(xrWaitFrame, NULL)                                                                                               \
    X(xrBeginFrame, NULL)                                                                                              \
    X(xrEndFrame, NULL)                                                                                                \
    X(xrCreateActionSet, NULL)                                                                                         \
    X(xrDestroyActionSet, NULL)                                                                                        \
    X(xrCreateAction, NULL)                                                                                            \
    X(xrDestroyAction, NULL)                                                                                           \
    X(xrSuggestInteractionProfileBindings, NULL)                                                                       \
    X(xrAttachSessionActionSets, NULL)                                                                                 \
    X(xrGetCurrentInteractionProfile, NULL)                                                                            \
    X(xrGetActionStateBoolean, NULL)                                                                                   \
    X(xrGetActionStateFloat, NULL)                                                                                     \
    X(xrGetActionStateVector2f, NULL)                                                                                  \
    X(xrGetActionStatePose, NULL)                                                                                      \
    X(xrSyncActions, NULL)                                                                                             \
    X(xrEnumerateBoundSourcesForAction, NULL)                                                                          \
    X(xrGetInputSourceLocalizedName, NULL)                                                                             \
    X(xrApplyHapticFeedback, NULL)                                                                                     \
    X(xrStopHapticFeedback, NULL)                                                                                      \
    X(xrGetVulkanGraphicsRequirements2KHR, "XR_KHR_vulkan_enable2")                                                    \
    X(xrCreateVulkanInstanceKHR, "XR_KHR_vulkan_enable2")                                                              \
    X(xrGetVulkanGraphicsDevice2KHR, "XR_KHR_vulkan_enable2")                                                          \
    X(xrCreateVulkanDeviceKHR, "XR_KHR_vulkan_enable2")                                                                \
    X(xrConvertTimespecTimeToTimeKHR, "XR_KHR_convert_timespec_time")                                                  \
    X(xrConvertTimeToTimespecTimeKHR, "XR_KHR_convert_timespec_time")                                                  \
    X(xrGetVisibilityMaskKHR, "XR_KHR_visibility_mask")                                                                \
    X(xrEnumerateDisplayRefreshRatesFB, "XR_FB_display_refresh_rate")                                                  \
    X(xrGetDisplayRefreshRateFB, "XR_FB_display_refresh_rate")                                                         \
    X(xrRequestDisplayRefreshRateFB, "XR_FB_display_refresh_rate")

#define DECLARE(name, extension) __typeof__(*(PFN_##name)0) mock_##name;
MOCK_FUNCTIONS(DECLARE)
#undef DECLARE
