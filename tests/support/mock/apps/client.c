#include "client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void must(int result, const char *what)
{
    if (result >= 0)
        return;
    fprintf(stderr, "%s failed with %d\n", what, result);
    exit(1);
}

PFN_xrVoidFunction client_function(const struct client *client, const char *name)
{
    PFN_xrVoidFunction function;
    MUST(xrGetInstanceProcAddr(client->instance, name, &function));
    return function;
}

void client_connect(struct client *client, const char *name)
{
    const char *const extensions[] = {XR_KHR_VULKAN_ENABLE2_EXTENSION_NAME,
                                      XR_KHR_COMPOSITION_LAYER_DEPTH_EXTENSION_NAME,
                                      XR_FB_DISPLAY_REFRESH_RATE_EXTENSION_NAME};
    XrInstanceCreateInfo info = {XR_TYPE_INSTANCE_CREATE_INFO, .applicationInfo.apiVersion = XR_MAKE_VERSION(1, 0, 0),
                                 .enabledExtensionCount = 3, .enabledExtensionNames = extensions};
    snprintf(info.applicationInfo.applicationName, XR_MAX_APPLICATION_NAME_SIZE, "%s", name);
    *client = (struct client){0};
    MUST(xrCreateInstance(&info, &client->instance));
    XrSystemGetInfo system = {XR_TYPE_SYSTEM_GET_INFO, .formFactor = XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY};
    MUST(xrGetSystem(client->instance, &system, &client->system));
}

void client_make_device(struct client *client)
{
    VkResult result;
    XrGraphicsRequirementsVulkanKHR needs = {XR_TYPE_GRAPHICS_REQUIREMENTS_VULKAN_KHR};
    MUST(CLIENT_FUNCTION(client, xrGetVulkanGraphicsRequirements2KHR)(client->instance, client->system, &needs));
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    XrVulkanInstanceCreateInfoKHR xr_instance = {XR_TYPE_VULKAN_INSTANCE_CREATE_INFO_KHR, .systemId = client->system,
                                                 .pfnGetInstanceProcAddr = vkGetInstanceProcAddr,
                                                 .vulkanCreateInfo = &instance};
    MUST(CLIENT_FUNCTION(client, xrCreateVulkanInstanceKHR)(client->instance, &xr_instance, &client->vulkan, &result));
    MUST(result);
    XrVulkanGraphicsDeviceGetInfoKHR get = {XR_TYPE_VULKAN_GRAPHICS_DEVICE_GET_INFO_KHR, NULL, client->system,
                                            client->vulkan};
    MUST(CLIENT_FUNCTION(client, xrGetVulkanGraphicsDevice2KHR)(client->instance, &get, &client->physical));

    VkPhysicalDeviceVulkan12Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .timelineSemaphore = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue};
    XrVulkanDeviceCreateInfoKHR xr_device = {XR_TYPE_VULKAN_DEVICE_CREATE_INFO_KHR, .systemId = client->system,
                                             .pfnGetInstanceProcAddr = vkGetInstanceProcAddr,
                                             .vulkanPhysicalDevice = client->physical, .vulkanCreateInfo = &device};
    MUST(CLIENT_FUNCTION(client, xrCreateVulkanDeviceKHR)(client->instance, &xr_device, &client->device, &result));
    MUST(result);
    vkGetDeviceQueue(client->device, 0, 0, &client->queue);
    MUST(vkCreateCommandPool(client->device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO},
                             NULL, &client->pool));
}

void client_make_session(struct client *client)
{
    XrGraphicsBindingVulkanKHR binding = {XR_TYPE_GRAPHICS_BINDING_VULKAN_KHR, NULL, client->vulkan, client->physical,
                                          client->device};
    XrSessionCreateInfo info = {XR_TYPE_SESSION_CREATE_INFO, client->device ? &binding : NULL,
                                .systemId = client->system};
    MUST(xrCreateSession(client->instance, &info, &client->session));
    XrReferenceSpaceCreateInfo space = {XR_TYPE_REFERENCE_SPACE_CREATE_INFO, NULL, XR_REFERENCE_SPACE_TYPE_LOCAL,
                                        .poseInReferenceSpace.orientation.w = 1};
    MUST(xrCreateReferenceSpace(client->session, &space, &client->space));
}

bool client_poll(struct client *client)
{
    for (;;) {
        union {
            XrEventDataBuffer any;
            XrEventDataSessionStateChanged changed;
        } event = {{XR_TYPE_EVENT_DATA_BUFFER}};
        if (xrPollEvent(client->instance, &event.any) != XR_SUCCESS)
            return client->state < XR_SESSION_STATE_LOSS_PENDING;
        if (event.any.type != XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED)
            continue;
        client->state = event.changed.state;
        XrSessionBeginInfo begin = {XR_TYPE_SESSION_BEGIN_INFO, NULL, XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO};
        if (client->state == XR_SESSION_STATE_READY)
            MUST(xrBeginSession(client->session, &begin));
        if (client->state == XR_SESSION_STATE_STOPPING)
            MUST(xrEndSession(client->session));
        client->running = client->state >= XR_SESSION_STATE_READY && client->state <= XR_SESSION_STATE_FOCUSED;
    }
}

void client_close(struct client *client)
{
    if (client->session)
        MUST(xrDestroySession(client->session));
    MUST(xrDestroyInstance(client->instance));
    if (client->device) {
        vkDestroyCommandPool(client->device, client->pool, NULL);
        vkDestroyDevice(client->device, NULL);
        vkDestroyInstance(client->vulkan, NULL);
    }
}

XrSwapchainCreateInfo client_swapchain_info(void)
{
    return (XrSwapchainCreateInfo){XR_TYPE_SWAPCHAIN_CREATE_INFO,
                                   .usageFlags =
                                       XR_SWAPCHAIN_USAGE_COLOR_ATTACHMENT_BIT | XR_SWAPCHAIN_USAGE_TRANSFER_DST_BIT,
                                   .format = VK_FORMAT_R8G8B8A8_SRGB,
                                   .sampleCount = 1,
                                   .width = 2 * CLIENT_EYE,
                                   .height = CLIENT_EYE,
                                   .faceCount = 1,
                                   .arraySize = 1,
                                   .mipCount = 1};
}

XrSwapchain client_swapchain(const struct client *client)
{
    XrSwapchainCreateInfo info = client_swapchain_info();
    XrSwapchain swapchain;
    MUST(xrCreateSwapchain(client->session, &info, &swapchain));
    return swapchain;
}

uint32_t client_acquire(XrSwapchain swapchain)
{
    uint32_t index;
    MUST(xrAcquireSwapchainImage(swapchain, NULL, &index));
    MUST(xrWaitSwapchainImage(
        swapchain, &(XrSwapchainImageWaitInfo){XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO, NULL, XR_INFINITE_DURATION}));
    return index;
}

void client_locate(const struct client *client, XrTime time, XrView views[2])
{
    XrViewLocateInfo info = {XR_TYPE_VIEW_LOCATE_INFO, NULL, XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO, time,
                             client->space};
    uint32_t count;
    views[0] = views[1] = (XrView){XR_TYPE_VIEW};
    MUST(xrLocateViews(client->session, &info, &(XrViewState){XR_TYPE_VIEW_STATE}, 2, &count, views));
}

void client_begin(const struct client *client, const XrSwapchain eyes[2], struct client_frame *frame)
{
    XrFrameState state = {XR_TYPE_FRAME_STATE};
    XrView views[2];
    MUST(xrWaitFrame(client->session, NULL, &state));
    MUST(xrBeginFrame(client->session, NULL));
    client_locate(client, state.predictedDisplayTime, views);
    for (int eye = 0; eye < 2; eye++)
        frame->views[eye] =
            (XrCompositionLayerProjectionView){XR_TYPE_COMPOSITION_LAYER_PROJECTION_VIEW,
                                               NULL,
                                               views[eye].pose,
                                               views[eye].fov,
                                               {eyes[eye], {{eye * CLIENT_EYE, 0}, {CLIENT_EYE, CLIENT_EYE}}}};
    frame->projection = (XrCompositionLayerProjection){XR_TYPE_COMPOSITION_LAYER_PROJECTION, .space = client->space,
                                                       .viewCount = 2, .views = frame->views};
    frame->layers[0] = (const XrCompositionLayerBaseHeader *)&frame->projection;
    frame->end = (XrFrameEndInfo){XR_TYPE_FRAME_END_INFO,           NULL, state.predictedDisplayTime,
                                  XR_ENVIRONMENT_BLEND_MODE_OPAQUE, 1,    frame->layers};
}

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    from,
                                    to,
                                    .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
}

VkSemaphore client_clear_later(const struct client *client, XrSwapchain swapchain, uint32_t index)
{
    XrSwapchainImageVulkanKHR images[8];
    uint32_t count;
    for (int i = 0; i < 8; i++)
        images[i] = (XrSwapchainImageVulkanKHR){XR_TYPE_SWAPCHAIN_IMAGE_VULKAN_KHR};
    MUST(xrEnumerateSwapchainImages(swapchain, 8, &count, (XrSwapchainImageBaseHeader *)images));
    VkImage image = images[index].image;

    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo allocate = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = client->pool,
                                            .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(client->device, &allocate, &commands));
    MUST(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    change_layout(commands, image, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){{1, 0, 0, 1}}, 1,
                         &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    change_layout(commands, image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    MUST(vkEndCommandBuffer(commands));

    VkSemaphore gate;
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE};
    MUST(vkCreateSemaphore(client->device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                           NULL, &gate));
    VkTimelineSemaphoreSubmitInfo value = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 1, &(uint64_t){1}};
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           &value,
                           1,
                           &gate,
                           &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                           1,
                           &commands};
    MUST(vkQueueSubmit(client->queue, 1, &submit, VK_NULL_HANDLE));
    return gate;
}

void client_let_go(const struct client *client, VkSemaphore gate)
{
    MUST(vkSignalSemaphore(client->device,
                           &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1}));
}

double client_argument(char **arguments, const char *name, double usual)
{
    size_t length = strlen(name);
    for (; *arguments; arguments++)
        if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=')
            return strtod(*arguments + length + 1, NULL);
    return usual;
}
