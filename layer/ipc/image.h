/* The images of a slot, made by the same code in both processes, as opaque file descriptors demand. */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

/* Slot images are always in this layout. The game releases them to VK_QUEUE_FAMILY_EXTERNAL, GENERAL to GENERAL. */
#define IPC_LAYOUT VK_IMAGE_LAYOUT_GENERAL

/* It holds 1 / metres, which a half float has to 0.05% from a millimetre to 16 km. */
#define IPC_DEPTH_FORMAT VK_FORMAT_R16_SFLOAT

/* An opaque descriptor means something only where both of these are the same. */
struct ipc_gpu_id {
    uint8_t device[VK_UUID_SIZE];
    uint8_t driver[VK_UUID_SIZE];
};
struct ipc_gpu_id ipc_gpu_identify(VkPhysicalDevice physical, PFN_vkGetPhysicalDeviceProperties2 get_properties);

/* A Vulkan 1.1 device. Sharing images without a host copy needs VK_KHR_external_memory_fd. */
struct ipc_gpu {
    VkDevice device;
    PFN_vkGetDeviceProcAddr proc_addr;
    VkPhysicalDeviceMemoryProperties memory;
    struct ipc_gpu_id id;
};

/* The first of the `allowed` types that has the `needed` properties, and the `wanted` ones if any has. */
uint32_t ipc_memory_type(const struct ipc_gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags needed,
                         VkMemoryPropertyFlags wanted);

#define IPC_CALL(gpu, name) ((PFN_vk##name)(gpu)->proc_addr((gpu)->device, "vk" #name))

/* The layout is the same in 32 and 64 bits. */
struct ipc_image_info {
    alignas(8) uint64_t memory_size;
    uint32_t memory_type;
    uint32_t format; /* VkFormat: R8G8B8A8 or B8G8R8A8, UNORM or SRGB, or IPC_DEPTH_FORMAT */
    uint32_t width;
    uint32_t height;
    uint32_t layers;
    uint16_t host_copied; /* its memory is not shared, and its contents cross as in ipc/host_copy.h */
    uint16_t stored;      /* an R8G8B8A8 image whose `view` is also for storage */
    struct ipc_gpu_id maker;
};

/* Tightly packed. */
static inline size_t ipc_image_bytes(const struct ipc_image_info *info)
{
    return (size_t)info->width * info->height * info->layers * (info->format == IPC_DEPTH_FORMAT ? 2 : 4);
}

struct ipc_host_copy {
    VkBuffer buffer;
    VkDeviceMemory memory;
    int fd;
};

/* It can be sampled and copied from. Both views are 2D arrays, even of one layer. */
struct ipc_image {
    struct ipc_image_info info;
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;               /* the values as stored: UNORM, or the depth's floats */
    VkImageView linear_view;        /* 8-bit images only: sRGB, so sampling gives linear light */
    struct ipc_host_copy host_copy; /* with info.host_copied */
};

/* Makes an image from the format, size, `host_copied` and `stored` in `info`. With `shared`, ipc_image_export can be
 * called on it; an image with a host copy must be shared. */
VkResult ipc_image_init(struct ipc_image *image, const struct ipc_gpu *gpu, const struct ipc_image_info *info,
                        bool shared);
/* Returns a new descriptor, or -1. */
int ipc_image_export(const struct ipc_image *image, const struct ipc_gpu *gpu);
/* Takes `fd`, also on failure. */
VkResult ipc_image_import(struct ipc_image *image, const struct ipc_gpu *gpu, const struct ipc_image_info *info,
                          int fd);
/* Leaves the image zeroed; a zeroed image may be finished. */
void ipc_image_finish(struct ipc_image *image, const struct ipc_gpu *gpu);
