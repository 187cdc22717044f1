#include "engine/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_UNSUPPORTED 77

struct gpu gpu;

static struct owned {
    struct owned *next;
    PFN_vkVoidFunction destroy;
    uint64_t handle;
    _Alignas(32) char bytes[];
} * owned;

void *gpu_calloc(size_t count, size_t size)
{
    size_t total = (sizeof(struct owned) + count * size + 31) / 32 * 32;
    struct owned *entry = aligned_alloc(32, total);
    if (!entry)
        die("out of memory");
    memset(entry, 0, total);
    entry->next = owned;
    owned = entry;
    return entry->bytes;
}

void gpu_own(PFN_vkVoidFunction destroy, uint64_t handle)
{
    gpu_calloc(0, 0);
    owned->destroy = destroy;
    owned->handle = handle;
}

void unsupported(const char *what)
{
    fprintf(stderr, "test-game: the device has no %s\n", what);
    exit(EXIT_UNSUPPORTED);
}

PFN_vkVoidFunction gpu_proc(const char *name)
{
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(gpu.device, name);
    if (!function)
        die("the device has no %s", name);
    return function;
}

static void create_instance(void)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .pApplicationName = setting("name"),

                                     .pEngineName = chosen("usage", "translated") ? "mesa zink" : setting("engine"),
                                     .apiVersion = VK_MAKE_API_VERSION(0, 1, setting("api")[2] - '0', 0)};
    const char *extensions[] = {"VK_KHR_surface",
                                chosen("surface", "xcb") ? "VK_KHR_xcb_surface" : "VK_EXT_headless_surface"};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
                                 .enabledExtensionCount = chosen("surface", "none") ? 0 : 2,
                                 .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateInstance(&info, NULL, &gpu.instance));
    /* As games that load Vulkan with glad do. */
    if (chosen("api", "1.0") && !vkGetInstanceProcAddr(gpu.instance, "vkEnumerateInstanceVersion"))
        die("the loader takes this for a game of Vulkan 1.3");
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical));
    if (!count)
        die("there is no Vulkan device");
    vkGetPhysicalDeviceProperties(gpu.physical, &gpu.properties);
}

struct wishes {
    const char *extensions[16];
    uint32_t count;
    void *features;
};

static bool is_offered(const char *extension)
{
    static VkExtensionProperties offered[512];
    uint32_t count = COUNT_OF(offered);
    CHECK(vkEnumerateDeviceExtensionProperties(gpu.physical, NULL, &count, offered));
    while (count && strcmp(offered[count - 1].extensionName, extension) != 0)
        count--;
    return count;
}

/* Whether to turn on the extension that this way of drawing the scenery needs. */
static bool takes_up(const char *scenery, const char *extension)
{
    if (chosen("features", "needed"))
        return chosen("scenery", scenery);
    if (chosen("scenery", scenery) && !is_offered(extension))
        settings_parse((char *[]){"scenery=vertices", NULL});
    return is_offered(extension);
}

static void want(struct wishes *wishes, bool wanted, const char *extension, void *features)
{
    if (!wanted)
        return;
    if (features) {
        ((VkBaseOutStructure *)features)->pNext = wishes->features;
        wishes->features = features;
    }
    if (!extension)
        return;
    if (!is_offered(extension))
        unsupported(extension);
    wishes->extensions[wishes->count++] = extension;
}

#define FEATURES(name, type, ...) (&(VkPhysicalDevice##name){TYPE(PHYSICAL_DEVICE_##type), __VA_ARGS__})

static void create_device(void)
{
    bool modern = !chosen("api", "1.0");
    bool bindless = chosen("descriptors", "bindless");
    bool heap = enabled("heap");
    bool presents = !chosen("surface", "none");
    bool waits = presents && chosen("present", "wait");
    bool meshes = takes_up("mesh", "VK_EXT_mesh_shader"), rays = takes_up("rays", "VK_KHR_ray_tracing_pipeline");
    gpu.synchronization2 = chosen("passes", "dynamic");

    struct wishes wishes = {0};
    want(&wishes, modern, NULL,
         FEATURES(Vulkan11Features, VULKAN_1_1_FEATURES, .multiview = !strncmp(setting("stereo"), "multiview", 9)));
    want(&wishes, modern, NULL,
         FEATURES(Vulkan12Features, VULKAN_1_2_FEATURES, .imagelessFramebuffer = chosen("passes", "imageless"),
                  .drawIndirectCount = chosen("draws", "indirect_count"),
                  .bufferDeviceAddress = chosen("shader", "address") || chosen("descriptors", "buffer") ||
                                         chosen("stereo", "multiview_address") || rays,
                  .runtimeDescriptorArray = bindless || heap, .descriptorBindingPartiallyBound = bindless || heap,
                  .descriptorBindingSampledImageUpdateAfterBind = bindless || heap,
                  .descriptorBindingStorageImageUpdateAfterBind = heap,
                  .descriptorBindingStorageBufferUpdateAfterBind = heap,
                  .descriptorBindingUpdateUnusedWhilePending = heap,
                  .shaderSampledImageArrayNonUniformIndexing = bindless));
    want(&wishes, modern, NULL,
         FEATURES(Vulkan13Features, VULKAN_1_3_FEATURES, .dynamicRendering = gpu.synchronization2,
                  .synchronization2 = gpu.synchronization2, .maintenance4 = true,
                  .robustImageAccess = chosen("post", "border"), .shaderDemoteToHelperInvocation = true,
                  .shaderTerminateInvocation = true));
    want(&wishes, presents, "VK_KHR_swapchain", NULL);
    want(&wishes, waits, "VK_KHR_present_id", FEATURES(PresentIdFeaturesKHR, PRESENT_ID_FEATURES_KHR, .presentId = 1));
    want(&wishes, waits, "VK_KHR_present_wait",
         FEATURES(PresentWaitFeaturesKHR, PRESENT_WAIT_FEATURES_KHR, .presentWait = true));
    want(&wishes, !strncmp(setting("descriptors"), "push", 4), "VK_KHR_push_descriptor", NULL);
    want(&wishes, chosen("descriptors", "buffer"), "VK_EXT_descriptor_buffer",
         FEATURES(DescriptorBufferFeaturesEXT, DESCRIPTOR_BUFFER_FEATURES_EXT, .descriptorBuffer = true));
    want(&wishes, heap, "VK_EXT_mutable_descriptor_type",
         FEATURES(MutableDescriptorTypeFeaturesEXT, MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT,
                  .mutableDescriptorType = true));
    want(&wishes, chosen("pipelines", "library"), "VK_KHR_pipeline_library", NULL);
    want(&wishes, chosen("pipelines", "library"), "VK_EXT_graphics_pipeline_library",
         FEATURES(GraphicsPipelineLibraryFeaturesEXT, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
                  .graphicsPipelineLibrary = true));
    want(&wishes, chosen("pipelines", "no_module"), "VK_KHR_maintenance5",
         FEATURES(Maintenance5FeaturesKHR, MAINTENANCE_5_FEATURES_KHR, .maintenance5 = true));
    want(&wishes, chosen("draws", "multi"), "VK_EXT_multi_draw",
         FEATURES(MultiDrawFeaturesEXT, MULTI_DRAW_FEATURES_EXT, .multiDraw = true));
    want(&wishes, chosen("depth", "clip_control"), "VK_EXT_depth_clip_control",
         FEATURES(DepthClipControlFeaturesEXT, DEPTH_CLIP_CONTROL_FEATURES_EXT, .depthClipControl = true));
    want(&wishes, chosen("stage", "feedback"), "VK_EXT_transform_feedback",
         FEATURES(TransformFeedbackFeaturesEXT, TRANSFORM_FEEDBACK_FEATURES_EXT, .transformFeedback = true));
    want(&wishes, meshes, "VK_EXT_mesh_shader",
         FEATURES(MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT, .meshShader = true));
    want(&wishes, rays, "VK_KHR_deferred_host_operations", NULL);
    want(
        &wishes, rays, "VK_KHR_acceleration_structure",
        FEATURES(AccelerationStructureFeaturesKHR, ACCELERATION_STRUCTURE_FEATURES_KHR, .accelerationStructure = true));
    want(&wishes, rays, "VK_KHR_ray_tracing_pipeline",
         FEATURES(RayTracingPipelineFeaturesKHR, RAY_TRACING_PIPELINE_FEATURES_KHR, .rayTracingPipeline = true));

    VkQueueFamilyProperties family;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &(uint32_t){1}, &family);
    VkDeviceQueueCreateInfo queues = {TYPE(DEVICE_QUEUE_CREATE_INFO), .pQueuePriorities = (float[]){1, 1},
                                      .queueCount = chosen("commands", "queues") ? MIN(family.queueCount, 2) : 1};
    VkPhysicalDeviceFeatures features = {.fragmentStoresAndAtomics = enabled("stray_store"),
                                         .tessellationShader = chosen("stage", "tessellation"),
                                         .geometryShader = chosen("stage", "geometry"),
                                         .largePoints = chosen("particles", "points"),
                                         .shaderSampledImageArrayDynamicIndexing = heap,
                                         .shaderStorageImageArrayDynamicIndexing = heap,
                                         .shaderStorageBufferArrayDynamicIndexing = heap,
                                         .multiDrawIndirect = true,
                                         .drawIndirectFirstInstance = true};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                               .pNext = wishes.features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = wishes.count,
                               .ppEnabledExtensionNames = wishes.extensions,
                               .pEnabledFeatures = &features};
    CHECK(vkCreateDevice(gpu.physical, &info, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, 0, 0, &gpu.queues[0]);
    vkGetDeviceQueue(gpu.device, 0, queues.queueCount - 1, &gpu.queues[1]);
}

void gpu_init(void)
{
    create_instance();
    create_device();
#define FETCH(name) gpu.name = PROC(vk##name);
    DRAW_COMMANDS(FETCH)
#undef FETCH
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    CREATE(CommandPool, &pool, &gpu.pool);
}

void gpu_finish(void)
{
    CHECK(vkDeviceWaitIdle(gpu.device));
    while (owned) {
        struct owned *entry = owned;
        owned = entry->next;
        if (entry->destroy)
            ((void (*)(VkDevice, uint64_t, const void *))entry->destroy)(gpu.device, entry->handle, NULL);
        free(entry);
    }
    vkDestroyDevice(gpu.device, NULL);
}

VkCommandBuffer gpu_commands(VkCommandPool pool, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool, .level = level,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(gpu.device, &info, &commands));
    return commands;
}

VkCommandBuffer gpu_once_begin(void)
{
    VkCommandBuffer commands = gpu_commands(gpu.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    return commands;
}

void gpu_once_end(VkCommandBuffer commands)
{
    CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(gpu.queues[0], 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(gpu.queues[0]));
    vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &commands);
}
