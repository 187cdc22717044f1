/* The inside of the OpenXR API layer. It serves one instance and one session at a time, and passes any other on. */
#pragma once

#include <vulkan/vulkan_core.h>

#define XR_USE_GRAPHICS_API_VULKAN
#include <openxr/openxr.h>
#include <openxr/openxr_platform.h>

#include <stdbool.h>

// clang-format off
#define INTERCEPTED_FUNCTIONS(X) \
    X(DestroyInstance) X(CreateSession) X(DestroySession) X(EndSession) X(WaitFrame) X(LocateViews) X(EndFrame) \
    X(AcquireSwapchainImage) X(WaitSwapchainImage) X(ReleaseSwapchainImage) X(DestroySwapchain)
// clang-format on

#define X(name) __typeof__(*(PFN_xr##name)0) xr_layer_##name;
INTERCEPTED_FUNCTIONS(X)
#undef X

/* The layer below, set while the instance is created. */
extern struct xr_below {
    PFN_xrGetInstanceProcAddr GetInstanceProcAddr;
#define X(name) PFN_xr##name name;
    INTERCEPTED_FUNCTIONS(X)
#undef X
    PFN_xrVoidFunction convert_time; /* NULL unless the app has enabled XR_KHR_convert_timespec_time */
} xr_below;

/* frames.c: forgets the session, if there is one. */
void xr_frames_finish(void);

/* releases.c. `binding` is NULL if the app does not draw with Vulkan. */
void xr_releases_start(const XrGraphicsBindingVulkanKHR *binding);
void xr_releases_finish(void);
/* Whether releases are to wait for xrEndFrame even if no GPU is waited for. */
void xr_releases_hold(bool hold);
/* Waits, for a bounded time, until the GPU has finished each image that is held back. */
void xr_releases_await(void);
/* Passes the held releases on. Returns whether any image has been released since the last call. */
bool xr_releases_flush(void);
