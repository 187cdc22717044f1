#include "scripted_app.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

VkInstance instance;
VkPhysicalDevice physical;

void die(const char *what)
{
    printf("scripted_app failed: %s\n", what);
    exit(3);
}

bool succeeded(VkResult result, const char *call, int tries)
{
    if (result >= 0)
        return true;
    if (result == VK_ERROR_DEVICE_LOST) {
        puts("device lost");
        exit(4);
    }
    if (tries || (result != VK_ERROR_OUT_OF_HOST_MEMORY && result != VK_ERROR_OUT_OF_DEVICE_MEMORY)) {
        printf("VkResult %d\n", result);
        die(call);
    }
    return false;
}

void instance_create(void)
{
    const char *const extensions[] = {"VK_KHR_surface",
                                      "VK_KHR_xcb_surface",
                                      "VK_EXT_headless_surface",
                                      "VK_KHR_get_surface_capabilities2",
                                      "VK_EXT_surface_maintenance1",
                                      "VK_EXT_swapchain_colorspace",
                                      "VK_EXT_debug_utils"};
    VkApplicationInfo app = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "scripted_app",
                             .pEngineName = getenv("SCRIPTED_ENGINE"), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app,
                                 .enabledExtensionCount = sizeof extensions / sizeof *extensions,
                                 .ppEnabledExtensionNames = extensions};
    uint32_t count = 1;
    CHECK(vkCreateInstance(&info, NULL, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
}

bool has_extension(const char *name)
{
    static VkExtensionProperties all[512];
    uint32_t count = 512;
    CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, all));
    while (count--) {
        if (!strcmp(all[count].extensionName, name))
            return true;
    }
    return false;
}

void device_init_commands(struct device *device)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    CHECK(vkCreateCommandPool(device->handle, &pool, NULL, &device->pool));
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = device->pool,
                                          .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(device->handle, &buffer, &device->commands));
    buffer.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    CHECK(vkAllocateCommandBuffers(device->handle, &buffer, &device->secondary));
    CHECK(
        vkCreateFence(device->handle, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &device->fence));
}

void device_finish_commands(const struct device *device)
{
    vkDestroyFence(device->handle, device->fence, NULL);
    vkDestroyCommandPool(device->handle, device->pool, NULL);
}

void device_open(struct device *device)
{
    if (device->users++)
        return;
    const char *extensions[20] = {"VK_KHR_swapchain", "VK_KHR_swapchain_mutable_format"};
    uint32_t count = 2;
    VkPhysicalDeviceVulkan13Features features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                 .dynamicRendering = VK_TRUE,
                                                 .privateData = VK_TRUE,
                                                 .synchronization2 = VK_TRUE,
                                                 .pipelineCreationCacheControl = VK_TRUE,
                                                 .maintenance4 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features older = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features,
                                              .separateDepthStencilLayouts = VK_TRUE, .timelineSemaphore = VK_TRUE,
                                              .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceVulkan11Features oldest = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &older,
                                               .multiview = VK_TRUE};
    VkPhysicalDevicePresentIdFeaturesKHR ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR, NULL,
                                                VK_TRUE};
    VkPhysicalDevicePresentWaitFeaturesKHR waits = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR, &ids,
                                                    VK_TRUE};
    VkPhysicalDeviceSwapchainMaintenance1FeaturesEXT maintenance = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SWAPCHAIN_MAINTENANCE_1_FEATURES_EXT, NULL, VK_TRUE};
    device->has_present_wait = has_extension("VK_KHR_present_wait");
    if (device->has_present_wait) {
        extensions[count++] = "VK_KHR_present_id";
        extensions[count++] = "VK_KHR_present_wait";
        features.pNext = &waits;
    }
    device->has_maintenance = has_extension("VK_EXT_swapchain_maintenance1");
    if (device->has_maintenance) {
        extensions[count++] = "VK_EXT_swapchain_maintenance1";
        maintenance.pNext = features.pNext;
        features.pNext = &maintenance;
    }
    if (has_extension("VK_EXT_hdr_metadata"))
        extensions[count++] = "VK_EXT_hdr_metadata";
    if (has_extension("VK_GOOGLE_display_timing"))
        extensions[count++] = "VK_GOOGLE_display_timing";
    if (has_extension("VK_KHR_maintenance5"))
        extensions[count++] = "VK_KHR_maintenance5";
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, features.pNext, VK_TRUE};
    if (has_extension("VK_EXT_conditional_rendering")) {
        extensions[count++] = "VK_EXT_conditional_rendering";
        features.pNext = &conditions;
    }
    VkPhysicalDeviceDescriptorBufferFeaturesEXT descriptors = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT, features.pNext, VK_TRUE};
    if (has_extension("VK_EXT_descriptor_buffer")) {
        extensions[count++] = "VK_EXT_descriptor_buffer";
        features.pNext = &descriptors;
    }
    VkPhysicalDeviceExtendedDynamicState3FeaturesEXT blending = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT, features.pNext,
        .extendedDynamicState3ColorBlendEnable = VK_TRUE, .extendedDynamicState3ColorBlendEquation = VK_TRUE,
        .extendedDynamicState3ColorWriteMask = VK_TRUE};
    if (has_extension("VK_EXT_extended_dynamic_state3")) {
        extensions[count++] = "VK_EXT_extended_dynamic_state3";
        features.pNext = &blending;
    }
    if (has_extension("VK_KHR_push_descriptor"))
        extensions[count++] = "VK_KHR_push_descriptor";
    VkPhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT unused = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_UNUSED_ATTACHMENTS_FEATURES_EXT, features.pNext, VK_TRUE};
    if (has_extension("VK_EXT_dynamic_rendering_unused_attachments")) {
        extensions[count++] = "VK_EXT_dynamic_rendering_unused_attachments";
        features.pNext = &unused;
    }
    VkPhysicalDeviceDynamicRenderingLocalReadFeatures local = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES, features.pNext, VK_TRUE};
    if (has_extension("VK_KHR_dynamic_rendering_local_read")) {
        extensions[count++] = "VK_KHR_dynamic_rendering_local_read";
        features.pNext = &local;
    }
    /* A translator turns on whatever it is offered. */
    VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT generated = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT};
    vkGetPhysicalDeviceFeatures2(
        physical, &(VkPhysicalDeviceFeatures2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &generated});
    if (getenv("SCRIPTED_ENGINE") && generated.deviceGeneratedCommands &&
        has_extension("VK_EXT_device_generated_commands")) {
        extensions[count++] = "VK_EXT_device_generated_commands";
        generated.pNext = features.pNext;
        features.pNext = &generated;
    }
    const VkPhysicalDeviceFeatures basic = {.geometryShader = VK_TRUE,
                                            .occlusionQueryPrecise = VK_TRUE,
                                            .pipelineStatisticsQuery = VK_TRUE,
                                            .vertexPipelineStoresAndAtomics = VK_TRUE,
                                            .fragmentStoresAndAtomics = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               &oldest,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count,
                               .ppEnabledExtensionNames = extensions,
                               .pEnabledFeatures = &basic};
    CHECK(vkCreateDevice(physical, &info, NULL, &device->handle));
    vkGetDeviceQueue(device->handle, 0, 0, &device->queue);

    device_init_commands(device);
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 80}};
    CHECK(vkCreatePipelineLayout(device->handle, &layout, NULL, &device->layout));
}

void device_close(struct device *device)
{
    if (--device->users)
        return;
    vkDestroyPipelineLayout(device->handle, device->layout, NULL);
    device_finish_commands(device);
    vkDestroyDevice(device->handle, NULL);
}
