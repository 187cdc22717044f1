/* A Vulkan layer that gives lavapipe a heap of $SMALL_GPU_MB, which all processes share, and refuses what goes past it.
 * Memory that is exported and imported counts once, for as long as either side has it.
 *
 * $SMALL_GPU_KIND is `integrated`, with that heap alone; `discrete`, with main memory beside it, which depth images
 * cannot be in; or `paging`, which refuses nothing. $SMALL_GPU_LEDGER is the file that the processes count in. It
 * starts with the most bytes that the heap has held, and the number of refusals. */
#include "base/util.h"
#include "layer_chain.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_ALLOCATIONS 4096
#define MAIN_MEMORY_BYTES (UINT64_C(16) << 30)
#define LOCAL_TYPE 0
#define NEXT(device, name) ((PFN_vk##name)next_device_proc(device, "vk" #name))

struct ledger_entry {
    pid_t pid; /* 0: free */
    VkDeviceMemory memory;
    uint64_t bytes;
    ino_t file; /* once it is shared */
};

static struct ledger {
    uint64_t peak_bytes, refusals, count;
    struct ledger_entry entries[MOST_ALLOCATIONS];
} * ledger;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ledger_fd;
static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkCreateDevice next_create_device;
static PFN_vkGetPhysicalDeviceMemoryProperties2 next_get_memory;
static VkImage depth_images[MOST_ALLOCATIONS];

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        abort();
    return value;
}

static uint64_t heap_bytes(void)
{
    return strtoull(variable("SMALL_GPU_MB"), NULL, 10) << 20;
}

static bool is_kind(const char *kind)
{
    return !strcmp(variable("SMALL_GPU_KIND"), kind);
}

/* A process that has ended holds nothing, even before its parent has waited for it. */
static bool holds_memory(pid_t pid)
{
    char path[32], target[1];
    (void)snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, target, sizeof target) > 0;
}

static void ledger_lock(void)
{
    pthread_mutex_lock(&lock);
    if (!ledger) {
        ledger_fd = open(variable("SMALL_GPU_LEDGER"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (ftruncate(ledger_fd, sizeof *ledger))
            abort();
        ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, ledger_fd, 0);
    }
    flock(ledger_fd, LOCK_EX);
    pid_t living = getpid();
    for (struct ledger_entry *entry = ledger->entries; entry < ledger->entries + ledger->count; entry++)
        if (entry->pid && entry->pid != living)
            living = entry->pid = holds_memory(entry->pid) ? entry->pid : 0;
}

static void ledger_unlock(void)
{
    flock(ledger_fd, LOCK_UN);
    pthread_mutex_unlock(&lock);
}

static struct ledger_entry *find_entry(pid_t pid, VkDeviceMemory memory)
{
    for (struct ledger_entry *entry = ledger->entries; entry < ledger->entries + ledger->count; entry++)
        if (entry->pid == pid && (!pid || entry->memory == memory))
            return entry;
    return NULL;
}

static bool is_first_of_its_file(const struct ledger_entry *entry)
{
    for (const struct ledger_entry *other = ledger->entries; entry->file && other < entry; other++)
        if (other->pid && other->file == entry->file)
            return false;
    return true;
}

/* Of one process, or with 0 of all. */
static uint64_t used_bytes(pid_t pid)
{
    uint64_t bytes = 0;
    for (const struct ledger_entry *entry = ledger->entries; entry < ledger->entries + ledger->count; entry++)
        if (pid ? entry->pid == pid : entry->pid && is_first_of_its_file(entry))
            bytes += entry->bytes;
    return bytes;
}

static ino_t file_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) ? 0 : status.st_ino;
}

static VkResult layer_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *asked,
                                     const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo info = *asked;
    info.memoryTypeIndex = 0;
    if (asked->memoryTypeIndex != LOCAL_TYPE ||
        find_in_chain(info.pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT))
        return NEXT(device, AllocateMemory)(device, &info, allocator, memory);
    const VkImportMemoryFdInfoKHR *import = find_in_chain(info.pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    ino_t file = import ? file_of(import->fd) : 0;
    ledger_lock();
    bool is_refused = !import && !is_kind("paging") && used_bytes(0) + info.allocationSize > heap_bytes();
    VkResult result =
        is_refused ? VK_ERROR_OUT_OF_DEVICE_MEMORY : NEXT(device, AllocateMemory)(device, &info, allocator, memory);
    if (result == VK_SUCCESS) {
        struct ledger_entry *entry = find_entry(0, VK_NULL_HANDLE);
        if (!entry && ledger->count == MOST_ALLOCATIONS)
            abort();
        *(entry ? entry : &ledger->entries[ledger->count++]) =
            (struct ledger_entry){getpid(), *memory, info.allocationSize, file};
    }
    uint64_t used = used_bytes(0);
    ledger->peak_bytes = MAX(ledger->peak_bytes, used);
    ledger->refusals += is_refused;
    ledger_unlock();
    return result;
}

static void layer_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    ledger_lock();
    struct ledger_entry *entry = find_entry(getpid(), memory);
    if (entry)
        entry->pid = 0;
    ledger_unlock();
    NEXT(device, FreeMemory)(device, memory, allocator);
}

static VkResult layer_GetMemoryFdKHR(VkDevice device, const VkMemoryGetFdInfoKHR *info, int *fd)
{
    VkResult result = NEXT(device, GetMemoryFdKHR)(device, info, fd);
    ledger_lock();
    struct ledger_entry *entry = find_entry(getpid(), info->memory);
    if (entry && result == VK_SUCCESS)
        entry->file = file_of(*fd);
    ledger_unlock();
    return result;
}

static bool is_depth(VkFormat format)
{
    return format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
}

/* Returns whether `from` was among the depth images. */
static bool replace_depth_image(VkImage from, VkImage to)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < MOST_ALLOCATIONS && depth_images[i] != from)
        i++;
    if (i < MOST_ALLOCATIONS)
        depth_images[i] = to;
    pthread_mutex_unlock(&lock);
    return i < MOST_ALLOCATIONS;
}

static VkResult layer_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkImage *image)
{
    VkResult result = NEXT(device, CreateImage)(device, info, allocator, image);
    if (result == VK_SUCCESS && is_depth(info->format))
        replace_depth_image(VK_NULL_HANDLE, *image);
    return result;
}

static void layer_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    replace_depth_image(image, VK_NULL_HANDLE);
    NEXT(device, DestroyImage)(device, image, allocator);
}

static uint32_t types_for(bool depth)
{
    return depth || !is_kind("discrete") ? 1 : 3;
}

static void layer_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *needs)
{
    NEXT(device, GetImageMemoryRequirements)(device, image, needs);
    needs->memoryTypeBits = types_for(replace_depth_image(image, image));
}

static void layer_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                              VkMemoryRequirements2 *needs)
{
    NEXT(device, GetImageMemoryRequirements2)(device, info, needs);
    needs->memoryRequirements.memoryTypeBits = types_for(replace_depth_image(info->image, info->image));
}

static void layer_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    NEXT(device, GetBufferMemoryRequirements)(device, buffer, needs);
    needs->memoryTypeBits = types_for(false);
}

static VkResult layer_GetMemoryHostPointerPropertiesEXT(VkDevice device, VkExternalMemoryHandleTypeFlagBits type,
                                                        const void *pointer, VkMemoryHostPointerPropertiesEXT *found)
{
    VkResult result = NEXT(device, GetMemoryHostPointerPropertiesEXT)(device, type, pointer, found);
    found->memoryTypeBits = types_for(false);
    return result;
}

static void layer_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                                     VkPhysicalDeviceMemoryProperties2 *properties)
{
    next_get_memory(physical, properties);
    VkPhysicalDeviceMemoryProperties *memory = &properties->memoryProperties;
    memory->memoryHeaps[0].size = heap_bytes();
    if (is_kind("discrete")) {
        memory->memoryHeapCount = memory->memoryTypeCount = 2;
        memory->memoryHeaps[1] = (VkMemoryHeap){MAIN_MEMORY_BYTES};
        memory->memoryTypes[1] =
            (VkMemoryType){memory->memoryTypes[0].propertyFlags & ~VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 1};
    }
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *figures =
        find_in_chain(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (!figures)
        return;
    ledger_lock();
    uint64_t own = used_bytes(getpid()), others = used_bytes(0) - own;
    ledger_unlock();
    figures->heapUsage[0] = own;
    figures->heapBudget[0] = heap_bytes() - MIN(others, heap_bytes() - 1);
    figures->heapBudget[1] = is_kind("discrete") ? MAIN_MEMORY_BYTES : 0;
}

static void layer_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties *memory)
{
    VkPhysicalDeviceMemoryProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
    layer_GetPhysicalDeviceMemoryProperties2(physical, &properties);
    *memory = properties.memoryProperties;
}

static VkResult layer_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                     VkInstance *instance)
{
    VkResult result = create_next_instance(info, allocator, instance, &next_instance_proc);
    if (result != VK_SUCCESS)
        return result;
    next_create_device = (PFN_vkCreateDevice)next_instance_proc(*instance, "vkCreateDevice");
    next_get_memory =
        (PFN_vkGetPhysicalDeviceMemoryProperties2)next_instance_proc(*instance, "vkGetPhysicalDeviceMemoryProperties2");
    return result;
}

static VkResult layer_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDevice *device)
{
    next_device_proc = take_device_link(info);
    return next_create_device(physical, info, allocator, device);
}

static PFN_vkVoidFunction layer_GetInstanceProcAddr(VkInstance instance, const char *name);
static PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice device, const char *name);

static PFN_vkVoidFunction find_function(const char *name)
{
#define ENTRY(function) {"vk" #function, (PFN_vkVoidFunction)layer_##function},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } functions[] = {
        // clang-format off
        ENTRY(AllocateMemory) ENTRY(FreeMemory) ENTRY(GetMemoryFdKHR) ENTRY(CreateImage) ENTRY(DestroyImage)
        ENTRY(GetImageMemoryRequirements) ENTRY(GetImageMemoryRequirements2) ENTRY(GetBufferMemoryRequirements)
        ENTRY(GetMemoryHostPointerPropertiesEXT) ENTRY(GetPhysicalDeviceMemoryProperties)
        ENTRY(GetPhysicalDeviceMemoryProperties2) ENTRY(CreateInstance) ENTRY(CreateDevice) ENTRY(GetInstanceProcAddr)
        ENTRY(GetDeviceProcAddr)
        // clang-format on
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(name, functions[i].name))
            return functions[i].function;
    return NULL;
}

static PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice device, const char *name)
{
    PFN_vkVoidFunction next = next_device_proc(device, name), own = find_function(name);
    return next && own ? own : next;
}

static PFN_vkVoidFunction layer_GetInstanceProcAddr(VkInstance instance, const char *name)
{
    PFN_vkVoidFunction own = find_function(name);
    return own || !next_instance_proc ? own : next_instance_proc(instance, name);
}

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    return negotiate_layer(pVersionStruct, layer_GetInstanceProcAddr, layer_GetDeviceProcAddr);
}
