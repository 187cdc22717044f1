/* A Vulkan layer that sits below unflat and plays a faulty driver. Preloaded, it also fails unflat's own allocations.
 * It acts in the scripted app's process only, on one device, as the variable INJECTED_FAULTS says:
 *
 *   call=N      the Nth call that can fail finds no memory
 *   lose=N      from the Nth such call on, the device is lost
 *   memory=N    unflat's Nth allocation fails
 *   site=N      the first call or allocation fails that comes from the Nth different place; also in the test game
 *   flip=1|2|3   image copies flip x, y or both
 *   garble=1    image copies are left out
 *   late=1      the first wait for a fence runs out
 *   tiny=1      the format of a 16x8 image is not supported
 *   private=1   memory cannot be exported; with 2, images cannot be read back either
 *   junk=1      what is exported cannot be imported
 *   alien=1|2   the device, or only its driver, is another than the helper's
 *   monitor=1   surfaces have two layers, as for a stereo monitor
 *   old=1       the driver has Vulkan 1.2
 *   nvidia=1    the driver has NVIDIA's id and uniform control flow, so DXVK makes mips in compute; in any process
 *   window=1      no swapchain can be made
 *   discrete=1  the first memory type cannot be mapped, and a second, for buffers, is uncached; in the test game only
 *
 * It also offers VK_KHR_present_wait, which unflat serves itself and the software driver lacks. When the device is
 * destroyed it prints how many calls and allocations it saw, and how many objects were left. It prints where each
 * indirect dispatch has its counts. */
#include "layer_chain.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkGetPhysicalDeviceFeatures2 next_get_features;
static PFN_vkGetPhysicalDeviceProperties2 next_get_properties;
static PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR next_get_limits;
static PFN_vkGetPhysicalDeviceProperties next_get_plain_properties;
static PFN_vkGetPhysicalDeviceMemoryProperties next_get_memory;
static VkInstance the_instance;
static VkDevice the_device;
static atomic_long calls, allocations, sites, objects;

#define MOST_SITES 4096
#define SITE_DEPTH 6
#define NEXT(name) ((PFN_vk##name)next_device_proc(the_device, "vk" #name))

static long setting(const char *name)
{
    const char *text = getenv("INJECTED_FAULTS");
    size_t length = strlen(name);
    return text && !strncmp(text, name, length) && text[length] == '=' ? strtol(text + length + 1, NULL, 10) : 0;
}

static bool in_scripted_app(void)
{
    return !strcmp(program_invocation_short_name, "scripted-app") ||
           (setting("site") && !strcmp(program_invocation_short_name, "test-game"));
}

/* A place is a stack of callers, so that an allocator that many share counts once for each. */
static bool is_chosen_site(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *seen[MOST_SITES][SITE_DEPTH];
    void *stack[SITE_DEPTH] = {0};
    if (!setting("site"))
        return false;
    backtrace(stack, SITE_DEPTH);
    pthread_mutex_lock(&lock);
    long site = 0;
    while (site < sites && memcmp((void *)seen[site], (void *)stack, sizeof stack) != 0)
        site++;
    bool is_new = site == sites && site < MOST_SITES;
    if (is_new)
        memcpy((void *)seen[sites++], (void *)stack, sizeof stack);
    pthread_mutex_unlock(&lock);
    return is_new && site + 1 == setting("site");
}

static VkResult fault(const char *name)
{
    long call = ++calls, lost_from = setting("lose");
    bool uses_queue = strstr(name, "Queue") || strstr(name, "Wait");
    if (lost_from && call >= lost_from && uses_queue) {
        NEXT(DeviceWaitIdle)(the_device);
        return VK_ERROR_DEVICE_LOST;
    }
    if (call != setting("call") && !is_chosen_site())
        return VK_SUCCESS;
    printf("sabotaged vk%s\n", name);
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists
/* Name, the objects that a success adds, parameters, arguments. */
#define MAKER(X, verb, kind, info_type, handle_type)                                                                   \
    X(verb##kind, 1, (VkDevice a, const info_type *b, const VkAllocationCallbacks *c, handle_type *d), (a, b, c, d))
#define CREATOR(X, kind) MAKER(X, Create, kind, Vk##kind##CreateInfo, Vk##kind)
#define PIPELINES(X, kind)                                                                                             \
    X(Create##kind##Pipelines, c,                                                                                      \
      (VkDevice a, VkPipelineCache b, uint32_t c, const Vk##kind##PipelineCreateInfo *d,                               \
       const VkAllocationCallbacks *e, VkPipeline *f),                                                                 \
      (a, b, c, d, e, f))

// clang-format off
#define KINDS(X, EACH) \
    EACH(X, Buffer) EACH(X, CommandPool) EACH(X, DescriptorPool) EACH(X, DescriptorSetLayout) EACH(X, Fence) \
    EACH(X, Framebuffer) EACH(X, Image) EACH(X, ImageView) EACH(X, PipelineLayout) EACH(X, QueryPool) \
    EACH(X, RenderPass) EACH(X, Sampler) EACH(X, Semaphore) EACH(X, ShaderModule)
#define FALLIBLE(X) \
    KINDS(X, CREATOR) PIPELINES(X, Graphics) PIPELINES(X, Compute) \
    MAKER(X, Allocate, Memory, VkMemoryAllocateInfo, VkDeviceMemory) \
    MAKER(X, Create, RenderPass2, VkRenderPassCreateInfo2, VkRenderPass) \
    MAKER(X, Create, SwapchainKHR, VkSwapchainCreateInfoKHR, VkSwapchainKHR) \
    X(AllocateCommandBuffers, 0, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c)) \
    X(AllocateDescriptorSets, 0, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c)) \
    X(AcquireNextImageKHR, 0, (VkDevice a, VkSwapchainKHR b, uint64_t c, VkSemaphore d, VkFence e, uint32_t *f), \
      (a, b, c, d, e, f)) \
    X(BeginCommandBuffer, 0, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b)) \
    X(BindBufferMemory, 0, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(BindImageMemory, 0, (VkDevice a, VkImage b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    X(BindImageMemory2, 0, (VkDevice a, uint32_t b, const VkBindImageMemoryInfo *c), (a, b, c)) \
    X(EndCommandBuffer, 0, (VkCommandBuffer a), (a)) \
    X(GetMemoryFdKHR, 0, (VkDevice a, const VkMemoryGetFdInfoKHR *b, int *c), (a, b, c)) \
    X(GetSwapchainImagesKHR, 0, (VkDevice a, VkSwapchainKHR b, uint32_t *c, VkImage *d), (a, b, c, d)) \
    X(MapMemory, 0, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e, void **f), \
      (a, b, c, d, e, f)) \
    X(QueuePresentKHR, 0, (VkQueue a, const VkPresentInfoKHR *b), (a, b)) \
    X(QueueSubmit, 0, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d)) \
    X(QueueSubmit2, 0, (VkQueue a, uint32_t b, const VkSubmitInfo2 *c, VkFence d), (a, b, c, d)) \
    X(ResetCommandPool, 0, (VkDevice a, VkCommandPool b, VkCommandPoolResetFlags c), (a, b, c)) \
    X(ResetFences, 0, (VkDevice a, uint32_t b, const VkFence *c), (a, b, c)) \
    X(WaitForFences, 0, (VkDevice a, uint32_t b, const VkFence *c, VkBool32 d, uint64_t e), (a, b, c, d, e))
#define DESTROYER(X, kind) X(Destroy##kind, Vk##kind)
#define DESTROYERS(X) KINDS(X, DESTROYER) DESTROYER(X, Pipeline) DESTROYER(X, SwapchainKHR) X(FreeMemory, VkDeviceMemory)
// clang-format on

static bool refused(const char *name)
{
    return (setting("private") && !strcmp(name, "GetMemoryFdKHR")) ||
           (setting("window") && !strcmp(name, "CreateSwapchainKHR"));
}

#define DEFINE_FALLIBLE(name, made, parameters, arguments)                                                             \
    static VkResult layer_##name parameters                                                                            \
    {                                                                                                                  \
        VkResult result = refused(#name) ? VK_ERROR_INITIALIZATION_FAILED : fault(#name);                              \
        if (result == VK_SUCCESS)                                                                                      \
            result = NEXT(name) arguments;                                                                             \
        objects += result == VK_SUCCESS ? (made) : 0;                                                                  \
        return result;                                                                                                 \
    }
FALLIBLE(DEFINE_FALLIBLE)

#define DEFINE_DESTROYER(name, type)                                                                                   \
    static void layer_##name(VkDevice device, type handle, const VkAllocationCallbacks *allocator)                     \
    {                                                                                                                  \
        objects -= handle != VK_NULL_HANDLE;                                                                           \
        NEXT(name)(device, handle, allocator);                                                                         \
    }
DESTROYERS(DEFINE_DESTROYER)
// NOLINTEND(bugprone-macro-parentheses)

static void layer_CmdBlitImage(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
                               VkImageLayout to_layout, uint32_t count, const VkImageBlit *regions, VkFilter filter)
{
    /* Only the copy into a slot has this layout. A dump is the witness, so its read-back stays honest. */
    if (to_layout != VK_IMAGE_LAYOUT_GENERAL || from_layout != to_layout) {
        NEXT(CmdBlitImage)(commands, from, from_layout, to, to_layout, count, regions, filter);
        return;
    }
    for (uint32_t i = 0; i < count && !setting("garble"); i++) {
        VkImageBlit region = regions[i];
        for (int end = 0; end < 2; end++) {
            region.dstOffsets[end].x = regions[i].dstOffsets[end ^ (setting("flip") & 1)].x;
            region.dstOffsets[end].y = regions[i].dstOffsets[end ^ (setting("flip") >> 1)].y;
        }
        NEXT(CmdBlitImage)(commands, from, from_layout, to, to_layout, 1, &region, filter);
    }
}

static void layer_CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    printf("dispatch counts at %llx + %llu\n", (unsigned long long)buffer, (unsigned long long)offset);
    NEXT(CmdDispatchIndirect)(commands, buffer, offset);
}

static void layer_CmdCopyImage(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
                               VkImageLayout to_layout, uint32_t count, const VkImageCopy *regions)
{
    if (!setting("flip") && !setting("garble")) {
        NEXT(CmdCopyImage)(commands, from, from_layout, to, to_layout, count, regions);
        return;
    }
    for (const VkImageCopy *copy = regions; copy < regions + count; copy++) {
        VkOffset3D a = copy->srcOffset, b = copy->dstOffset;
        int32_t width = (int32_t)copy->extent.width, height = (int32_t)copy->extent.height;
        VkImageBlit blit = {copy->srcSubresource,
                            {a, {a.x + width, a.y + height, 1}},
                            copy->dstSubresource,
                            {b, {b.x + width, b.y + height, 1}}};
        layer_CmdBlitImage(commands, from, from_layout, to, to_layout, 1, &blit, VK_FILTER_NEAREST);
    }
}

static VkResult wait_late(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t timeout_ns)
{
    static atomic_flag waited = ATOMIC_FLAG_INIT;
    return atomic_flag_test_and_set(&waited) ? layer_WaitForFences(device, count, fences, all, timeout_ns) : VK_TIMEOUT;
}

static VkResult create_unless_tiny(VkDevice device, const VkImageCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkImage *image)
{
    bool tiny = info->extent.width == 16 && info->extent.height == 8;
    return tiny ? VK_ERROR_FORMAT_NOT_SUPPORTED : layer_CreateImage(device, info, allocator, image);
}

static VkResult create_unless_read_back(VkDevice device, const VkBufferCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    bool reads_back = info->usage == (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    return reads_back ? VK_ERROR_OUT_OF_DEVICE_MEMORY : layer_CreateBuffer(device, info, allocator, buffer);
}

static VkResult export_junk(VkDevice device, const VkMemoryGetFdInfoKHR *info, int *fd)
{
    (void)device;
    (void)info;
    *fd = memfd_create("junk", MFD_CLOEXEC);
    return ftruncate(*fd, 4096) ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

static void get_alien_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    next_get_properties(physical, properties);
    for (VkBaseOutStructure *item = properties->pNext; item; item = item->pNext) {
        VkPhysicalDeviceIDProperties *id = (VkPhysicalDeviceIDProperties *)item;
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)
            (setting("alien") == 1 ? id->deviceUUID : id->driverUUID)[0] ^= 1;
    }
}

static void get_old_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    next_get_plain_properties(physical, properties);
    properties->apiVersion = VK_API_VERSION_1_2;
}

static VkResult get_monitor_limits(VkPhysicalDevice physical, VkSurfaceKHR surface, VkSurfaceCapabilitiesKHR *limits)
{
    VkResult result = next_get_limits(physical, surface, limits);
    limits->maxImageArrayLayers = 2;
    return result;
}

static bool is_discrete(void)
{
    return setting("discrete") && !strcmp(program_invocation_short_name, "test-game");
}

/* Both are the driver's first type, which the software driver can map. Another driver's own types are left alone. */
static bool has_split_memory;

static void split_memory(VkPhysicalDeviceMemoryProperties *memory)
{
    has_split_memory = memory->memoryTypeCount == 1;
    if (!has_split_memory)
        return;
    memory->memoryTypeCount = 2;
    memory->memoryTypes[0] = (VkMemoryType){VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    memory->memoryTypes[1] = (VkMemoryType){VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
}

static void get_discrete_memory(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *memory)
{
    next_get_memory(physical, memory);
    split_memory(memory);
}

static void get_discrete_needs(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    NEXT(GetBufferMemoryRequirements)(device, buffer, needs);
    if (has_split_memory)
        needs->memoryTypeBits = 3;
}

static VkResult get_discrete_import(VkDevice device, VkExternalMemoryHandleTypeFlagBits type, const void *pointer,
                                    VkMemoryHostPointerPropertiesEXT *properties)
{
    VkResult result = NEXT(GetMemoryHostPointerPropertiesEXT)(device, type, pointer, properties);
    if (has_split_memory)
        properties->memoryTypeBits = 3;
    return result;
}

static VkResult allocate_discrete(VkDevice device, const VkMemoryAllocateInfo *asked,
                                  const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo info = *asked;
    if (has_split_memory)
        info.memoryTypeIndex = 0;
    return NEXT(AllocateMemory)(device, &info, allocator, memory);
}

/* What takes the place of a function for one setting, or NULL. */
static PFN_vkVoidFunction stand_in(const char *name)
{
    const struct {
        bool applies;
        const char *name;
        PFN_vkVoidFunction function;
    } stand_ins[] = {
        {setting("late"), "vkWaitForFences", (PFN_vkVoidFunction)wait_late},
        {setting("tiny"), "vkCreateImage", (PFN_vkVoidFunction)create_unless_tiny},
        {setting("private") == 2, "vkCreateBuffer", (PFN_vkVoidFunction)create_unless_read_back},
        {setting("junk"), "vkGetMemoryFdKHR", (PFN_vkVoidFunction)export_junk},
        {setting("alien"), "vkGetPhysicalDeviceProperties2", (PFN_vkVoidFunction)get_alien_properties},
        {setting("old"), "vkGetPhysicalDeviceProperties", (PFN_vkVoidFunction)get_old_properties},
        {setting("monitor"), "vkGetPhysicalDeviceSurfaceCapabilitiesKHR", (PFN_vkVoidFunction)get_monitor_limits},
        {is_discrete(), "vkGetPhysicalDeviceMemoryProperties", (PFN_vkVoidFunction)get_discrete_memory},
        {is_discrete(), "vkGetBufferMemoryRequirements", (PFN_vkVoidFunction)get_discrete_needs},
        {is_discrete(), "vkGetMemoryHostPointerPropertiesEXT", (PFN_vkVoidFunction)get_discrete_import},
        {is_discrete(), "vkAllocateMemory", (PFN_vkVoidFunction)allocate_discrete},
    };
    for (size_t i = 0; (in_scripted_app() || is_discrete()) && i < sizeof stand_ins / sizeof *stand_ins; i++) {
        if (stand_ins[i].applies && !strcmp(name, stand_ins[i].name))
            return stand_ins[i].function;
    }
    return NULL;
}

static void layer_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    printf("fault_injection calls=%ld allocations=%ld sites=%ld leaked=%ld\n", (long)calls, (long)allocations,
           (long)sites, (long)objects);
    NEXT(DestroyDevice)(device, allocator);
}

#define UNIFORM_FLOW VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME

static VkResult enumerate_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                     VkExtensionProperties *list)
{
    static const VkExtensionProperties waits[] = {{"VK_KHR_present_id", 1}, {"VK_KHR_present_wait", 1}, {""}};
    static const VkExtensionProperties nvidias[] = {{UNIFORM_FLOW, 1}, {""}};
    const VkExtensionProperties *added = setting("nvidia") ? nvidias : waits;
    PFN_vkEnumerateDeviceExtensionProperties next = (PFN_vkEnumerateDeviceExtensionProperties)next_instance_proc(
        the_instance, "vkEnumerateDeviceExtensionProperties");
    uint32_t room = list ? *count : UINT32_MAX;
    VkResult result = next(physical, layer, count, list);
    for (int i = 0; added[i].specVersion && result == VK_SUCCESS && !layer && *count < room; i++, ++*count) {
        if (list)
            list[*count] = added[i];
    }
    return result;
}

static void get_tiler_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    next_get_features(physical, features);
    for (VkBaseOutStructure *item = features->pNext; item; item = item->pNext) {
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES) {
            VkPhysicalDeviceMultiviewFeatures *multiview = (VkPhysicalDeviceMultiviewFeatures *)item;
            multiview->multiviewGeometryShader = multiview->multiviewTessellationShader = VK_FALSE;
        } else if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES) {
            VkPhysicalDeviceVulkan11Features *core = (VkPhysicalDeviceVulkan11Features *)item;
            core->multiviewGeometryShader = core->multiviewTessellationShader = VK_FALSE;
        }
    }
}

static void get_nvidia_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    next_get_properties(physical, properties);
    for (VkBaseOutStructure *item = properties->pNext; item; item = item->pNext)
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES)
            ((VkPhysicalDeviceVulkan12Properties *)item)->driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
}

/* The software driver's subgroups behave so, though it does not say it. */
static void set_uniform_flow(const void *chain, VkBool32 value)
{
    for (VkBaseOutStructure *item = (VkBaseOutStructure *)chain; item; item = item->pNext)
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)
            ((VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR *)item)->shaderSubgroupUniformControlFlow =
                value;
}

static void get_nvidia_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    next_get_features(physical, features);
    set_uniform_flow(features->pNext, VK_TRUE);
}

static PFN_vkVoidFunction device_proc(VkDevice device, const char *name)
{
#define ENTRY(function, ...) {"vk" #function, (PFN_vkVoidFunction)layer_##function},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } entry_points[] = {FALLIBLE(ENTRY) DESTROYERS(ENTRY) ENTRY(CmdBlitImage) ENTRY(CmdCopyImage)
                            ENTRY(CmdDispatchIndirect) ENTRY(DestroyDevice)};
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)device_proc;
    if (!strcmp(name, "vkWaitForPresentKHR"))
        return (PFN_vkVoidFunction)abort;
    if (stand_in(name))
        return stand_in(name);
    PFN_vkVoidFunction next = next_device_proc(device, name);
    for (size_t i = 0; next && in_scripted_app() && i < sizeof entry_points / sizeof *entry_points; i++) {
        if (!strcmp(name, entry_points[i].name))
            return entry_points[i].function;
    }
    return next;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance)
{
    VkResult result = create_next_instance(info, allocator, instance, &next_instance_proc);
    if (result != VK_SUCCESS)
        return result;
    the_instance = *instance;
    next_get_memory =
        (PFN_vkGetPhysicalDeviceMemoryProperties)next_instance_proc(*instance, "vkGetPhysicalDeviceMemoryProperties");
    next_get_plain_properties =
        (PFN_vkGetPhysicalDeviceProperties)next_instance_proc(*instance, "vkGetPhysicalDeviceProperties");
    next_get_limits = (PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR)next_instance_proc(
        *instance, "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    next_get_properties =
        (PFN_vkGetPhysicalDeviceProperties2)next_instance_proc(*instance, "vkGetPhysicalDeviceProperties2");
    next_get_features = (PFN_vkGetPhysicalDeviceFeatures2)next_instance_proc(*instance, "vkGetPhysicalDeviceFeatures2");
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    next_device_proc = take_device_link(info);
    if (setting("nvidia"))
        set_uniform_flow(info->pNext, VK_FALSE);
    VkResult result =
        ((PFN_vkCreateDevice)next_instance_proc(the_instance, "vkCreateDevice"))(physical, info, allocator, device);
    the_device = *device;
    for (const VkPhysicalDevicePrivateDataFeatures *item = info->pNext; item; item = item->pNext) {
        if (item->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES && item->privateData)
            puts("unique handles");
    }
    return result;
}

static PFN_vkVoidFunction instance_proc(VkInstance instance, const char *name)
{
    if (!strcmp(name, "vkGetInstanceProcAddr"))
        return (PFN_vkVoidFunction)instance_proc;
    if (!strcmp(name, "vkCreateInstance"))
        return (PFN_vkVoidFunction)create_instance;
    if (!strcmp(name, "vkCreateDevice"))
        return (PFN_vkVoidFunction)create_device;
    if (!strcmp(name, "vkEnumerateDeviceExtensionProperties") && (in_scripted_app() || setting("nvidia")))
        return (PFN_vkVoidFunction)enumerate_extensions;
    if (strstr(name, "vkGetPhysicalDeviceFeatures2") && setting("tiler") && next_get_features)
        return (PFN_vkVoidFunction)get_tiler_features;
    if (strstr(name, "vkGetPhysicalDeviceProperties2") && setting("nvidia") && next_get_properties)
        return (PFN_vkVoidFunction)get_nvidia_properties;
    if (strstr(name, "vkGetPhysicalDeviceFeatures2") && setting("nvidia") && next_get_features)
        return (PFN_vkVoidFunction)get_nvidia_features;
    if (stand_in(name))
        return stand_in(name);
    return next_instance_proc ? next_instance_proc(instance, name) : NULL;
}

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    return negotiate_layer(pVersionStruct, instance_proc, device_proc);
}

/* The sanitizers have allocators of their own, which these would pass by. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static bool starved(void *caller)
{
    struct dl_find_object object;
    if (_dl_find_object(caller, &object) || !strstr(object.dlfo_link_map->l_name, "libunflat.so") ||
        !in_scripted_app() || (++allocations != setting("memory") && !is_chosen_site()))
        return false;
    dprintf(1, "sabotaged an allocation at %#tx\n", (char *)caller - (char *)object.dlfo_map_start);
    errno = ENOMEM;
    return true;
}

EXPORT void *malloc(size_t size)
{
    return starved(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return starved(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

EXPORT void *realloc(void *memory, size_t size)
{
    return starved(__builtin_return_address(0)) ? NULL : __libc_realloc(memory, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

#endif
