/* Checks that a GPU has what stereo and the helper need. The command must start without a Vulkan loader, to say so. */
#include "doctor.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

enum {
    GPU_LIMIT = 16,
    EXTENSION_LIMIT = 1024,
};

static const char get_driver[] =
    "Install or update the GPU's Vulkan driver (on Debian: mesa-vulkan-drivers or nvidia-vulkan-icd).";

static void *loader;
#define VK(name) ((PFN_vk##name)dlsym(loader, "vk" #name))

static bool has_extension(VkPhysicalDevice gpu, const char *name)
{
    static VkExtensionProperties extensions[EXTENSION_LIMIT];
    uint32_t count = EXTENSION_LIMIT;
    if (VK(EnumerateDeviceExtensionProperties)(gpu, NULL, &count, extensions) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

static const char *find_lack(VkPhysicalDevice gpu, uint32_t version)
{
    /* It brings multiview, buffer addresses, timeline semaphores and dynamic rendering. */
    if (version < VK_API_VERSION_1_3)
        return "Vulkan 1.3";
    return has_extension(gpu, VK_KHR_SWAPCHAIN_EXTENSION_NAME) ? NULL : VK_KHR_SWAPCHAIN_EXTENSION_NAME;
}

static bool check_gpu(VkPhysicalDevice gpu, bool is_only)
{
    VkPhysicalDeviceProperties properties;
    VK(GetPhysicalDeviceProperties)(gpu, &properties);
    const char *name = properties.deviceName, *lack = find_lack(gpu, properties.apiVersion);
    if (lack) {
        doctor_say(NOTE, get_driver, "%s lacks %s, so games on it play flat", name, lack);
        return false;
    }
    doctor_say(FINE, NULL, "%s has Vulkan 1.%u and multiview", name, VK_API_VERSION_MINOR(properties.apiVersion));
    if (!has_extension(gpu, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME))
        doctor_say(NOTE, get_driver, "%s cannot share memory, so it cannot drive a headset itself", name);
    VkPhysicalDeviceMultiviewFeatures multiview = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &multiview};
    VK(GetPhysicalDeviceFeatures2)(gpu, &features);
    if (!multiview.multiviewGeometryShader || !multiview.multiviewTessellationShader)
        doctor_say(NOTE, "Turn tessellation off in games that offer it.",
                   "%s has no multiview for geometry or tessellation shaders", name);
    if (is_only && properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        doctor_say(NOTE, get_driver, "%s draws on the processor, which is too slow to play", name);
    return true;
}

static void check_gpus(const char *unused)
{
    (void)unused;
    setenv("DISABLE_UNFLAT", "1", 1);
    loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!loader) {
        doctor_say(FAULT, "Install it (on Debian: libvulkan1).", "there is no Vulkan loader: %s", dlerror());
        return;
    }
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice gpus[GPU_LIMIT];
    uint32_t count = GPU_LIMIT;
    if (VK(CreateInstance)(&info, NULL, &instance) < 0 || VK(EnumeratePhysicalDevices)(instance, &count, gpus) < 0)
        count = 0;
    bool usable = false;
    for (uint32_t i = 0; i < count; i++)
        usable |= check_gpu(gpus[i], count == 1);
    if (!usable)
        doctor_say(FAULT, get_driver, count ? "no GPU has what unflat needs" : "Vulkan finds no GPU");
}

void doctor_gpu(const char *game)
{
    doctor_isolate("the Vulkan driver", get_driver, check_gpus, game);
}
