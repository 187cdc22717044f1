#include "compositor/graphics.h"

#include "base/log.h"
#include "base/util.h"
#include "gpu/synthesiser.h"

#include <stdlib.h>
#include <string.h>

static bool make_instance(struct graphics *graphics, const struct runtime *runtime)
{
    PFN_xrGetVulkanGraphicsRequirements2KHR get = RUNTIME_FUNCTION(runtime, xrGetVulkanGraphicsRequirements2KHR);
    PFN_xrCreateVulkanInstanceKHR create = RUNTIME_FUNCTION(runtime, xrCreateVulkanInstanceKHR);
    XrGraphicsRequirementsVulkan2KHR requirements = {XR_TYPE_GRAPHICS_REQUIREMENTS_VULKAN2_KHR};
    if (!get || !create ||
        !xr_ok(get(runtime->instance, runtime->system, &requirements), "xrGetVulkanGraphicsRequirements2KHR"))
        return false;

    /* SteamVR takes versions up to 1.2. */
    XrVersion least = requirements.minApiVersionSupported;
    VkApplicationInfo application = {
        VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "unflat-present",
        .apiVersion =
            MAX(VK_API_VERSION_1_2, VK_MAKE_API_VERSION(0, XR_VERSION_MAJOR(least), XR_VERSION_MINOR(least), 0))};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    XrVulkanInstanceCreateInfoKHR info = {XR_TYPE_VULKAN_INSTANCE_CREATE_INFO_KHR, .systemId = runtime->system,
                                          .pfnGetInstanceProcAddr = vkGetInstanceProcAddr,
                                          .vulkanCreateInfo = &instance_info};
    VkInstance instance = VK_NULL_HANDLE;
    VkResult result = VK_SUCCESS;
    if (!xr_ok(create(runtime->instance, &info, &instance, &result), "xrCreateVulkanInstanceKHR") ||
        !gpu_ok(result, "vkCreateInstance"))
        return false;
    graphics->instance = instance;
    return true;
}

static bool find_gpu(struct graphics *graphics, const struct runtime *runtime)
{
    PFN_xrGetVulkanGraphicsDevice2KHR get = RUNTIME_FUNCTION(runtime, xrGetVulkanGraphicsDevice2KHR);
    XrVulkanGraphicsDeviceGetInfoKHR info = {XR_TYPE_VULKAN_GRAPHICS_DEVICE_GET_INFO_KHR, .systemId = runtime->system,
                                             .vulkanInstance = graphics->instance};
    if (!get || !xr_ok(get(runtime->instance, &info, &graphics->physical), "xrGetVulkanGraphicsDevice2KHR"))
        return false;

    vkGetPhysicalDeviceProperties(graphics->physical, &graphics->properties);
    graphics->can_synthesise =
        synthesiser_is_possible(graphics->physical, vkGetPhysicalDeviceProperties2, vkGetPhysicalDeviceFeatures);

    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(graphics->physical, &count, families);
    VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & needed) == needed) {
            uint32_t bits = families[i].timestampValidBits;
            graphics->family = i;
            graphics->timestamp_mask = bits ? UINT64_MAX >> (64 - bits) : 0;
            return true;
        }
    }
    log_warn("%s has no queue that can draw", graphics->properties.deviceName);
    return false;
}

static const char *priority_extension(VkPhysicalDevice physical)
{
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *listed = calloc(count + 1, sizeof *listed);
    if (!listed || vkEnumerateDeviceExtensionProperties(physical, NULL, &count, listed) < 0)
        count = 0;
    const char *found = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(listed[i].extensionName, VK_KHR_GLOBAL_PRIORITY_EXTENSION_NAME) == 0)
            found = VK_KHR_GLOBAL_PRIORITY_EXTENSION_NAME;
        else if (!found && strcmp(listed[i].extensionName, VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME) == 0)
            found = VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME;
    }
    free(listed);
    return found;
}

/* With `priority`, the name of the extension for it, a refusal is expected and is not logged. */
static VkDevice make_device(const struct graphics *graphics, const struct runtime *runtime, const char *priority)
{
    VkDeviceQueueGlobalPriorityCreateInfoKHR high = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_KHR,
                                                     .globalPriority = VK_QUEUE_GLOBAL_PRIORITY_HIGH_KHR};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, priority ? &high : NULL,
                                     .queueFamilyIndex = graphics->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    const char *extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, priority};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue, .enabledExtensionCount = priority ? 2 : 1,
                                      .ppEnabledExtensionNames = extensions};
    XrVulkanDeviceCreateInfoKHR info = {XR_TYPE_VULKAN_DEVICE_CREATE_INFO_KHR, .systemId = runtime->system,
                                        .pfnGetInstanceProcAddr = vkGetInstanceProcAddr,
                                        .vulkanPhysicalDevice = graphics->physical, .vulkanCreateInfo = &device_info};
    PFN_xrCreateVulkanDeviceKHR create = RUNTIME_FUNCTION(runtime, xrCreateVulkanDeviceKHR);
    VkDevice device = VK_NULL_HANDLE;
    VkResult result = VK_SUCCESS;
    XrResult outcome = create ? create(runtime->instance, &info, &device, &result) : XR_ERROR_FUNCTION_UNSUPPORTED;
    if (XR_SUCCEEDED(outcome) && result == VK_SUCCESS)
        return device;
    if (!priority && xr_ok(outcome, "xrCreateVulkanDeviceKHR"))
        gpu_ok(result, "vkCreateDevice");
    return VK_NULL_HANDLE;
}

bool graphics_init(struct graphics *graphics, const struct runtime *runtime)
{
    *graphics = (struct graphics){0};
    if (!make_instance(graphics, runtime) || !find_gpu(graphics, runtime))
        return false;

    /* High priority lets a refresh overtake the game's work, but often needs a privilege that players lack. */
    const char *priority = priority_extension(graphics->physical);
    VkDevice device = priority ? make_device(graphics, runtime, priority) : VK_NULL_HANDLE;
    log_info("headset side on %s, at %s GPU priority", graphics->properties.deviceName, device ? "high" : "normal");
    if (!device && !(device = make_device(graphics, runtime, NULL)))
        return false;
    return graphics_adopt(graphics, device);
}
