/* The device, buffers and images. Any Vulkan error ends the program. Objects live until gpu_finish. */
#pragma once

#include "base/util.h"
#include "settings.h"

#include <vulkan/vulkan.h>

#define MAX_SLOTS 8 /* frames in flight: one for each swapchain image */
#define MAX_LAYERS 6

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        VkResult result_ = (call);                                                                                     \
        if (result_ < 0)                                                                                               \
            die("%s: %d", #call, result_);                                                                             \
    } while (0)
/* vkCreateKIND, to be destroyed by gpu_finish. */
#define CREATE(kind, info, handle)                                                                                     \
    do {                                                                                                               \
        CHECK(vkCreate##kind(gpu.device, info, NULL, handle));                                                         \
        OWN(vkDestroy##kind, *(handle));                                                                               \
    } while (0)
#define OWN(destroy, handle) gpu_own((PFN_vkVoidFunction)(destroy), (uint64_t)(handle))
#define PROC(name) ((PFN_##name)gpu_proc(#name))

/* Called for each draw, so fetched from the device once, as engines do. */
#define DRAW_COMMANDS(X) X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdPushConstants) X(CmdDraw) X(CmdDrawIndexed)

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queues[2]; /* of family 0; the same where it has only one */
    VkCommandPool pool;
    bool synchronization2;
#define MEMBER(name) PFN_vk##name name;
    DRAW_COMMANDS(MEMBER)
#undef MEMBER
};
extern struct gpu gpu;

/* Exits with status 77: the device lacks something that the switches need. */
_Noreturn void unsupported(const char *what);

void gpu_init(void);
void gpu_finish(void);
void gpu_own(PFN_vkVoidFunction destroy, uint64_t handle);
PFN_vkVoidFunction gpu_proc(const char *name);
/* Zeroed, and freed by gpu_finish. */
void *gpu_calloc(size_t count, size_t size);
VkCommandBuffer gpu_commands(VkCommandPool pool, VkCommandBufferLevel level);
/* Commands outside any frame; the second call submits them and waits. */
VkCommandBuffer gpu_once_begin(void);
void gpu_once_end(VkCommandBuffer commands);

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address; /* with that usage */
    char *bytes;             /* NULL: never mapped */
};
struct buffer buffer_create(VkDeviceSize size, VkBufferUsageFlags usage, bool mapped);
/* In device memory, filled by a copy. */
struct buffer buffer_upload(const void *bytes, VkDeviceSize size, VkBufferUsageFlags usage);
void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
                    VkAccessFlags read);

/* Between passes every image is in its `rest` layout, so passes can be recorded in any order. */
struct image {
    VkFormat format;
    VkExtent2D extent;
    uint32_t layers, levels, samples; /* 0 is 1 */
    bool cube;
    bool is_array; /* for shaders, even with one layer */
    bool is_early; /* it is made before the swapchain */
    bool eyes;     /* has a layer for each eye of the game's own multiview */
    bool kept;     /* a later pass needs what an attachment holds */
    VkImageUsageFlags usage;
    struct image *alias;    /* whose memory this shares */
    const uint32_t *pixels; /* RGBA8 to upload */

    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;                /* for shaders */
    VkImageView targets[MAX_LAYERS]; /* for attachments */
    VkImageLayout rest;
};
void image_init(struct image *image);
/* Of the view that shaders use. */
VkImageViewCreateInfo image_view_info(const struct image *image);
void image_make_views(struct image *image);
VkImageAspectFlags image_aspects(const struct image *image);
/* From UNDEFINED, it waits for what happens in the rest layout. */
void image_barrier(VkCommandBuffer commands, const struct image *image, VkImageLayout from, VkImageLayout to);
/* Fills each level from the one before; starts and ends in the rest layout. */
void image_make_levels(VkCommandBuffer commands, const struct image *image);
/* The first level and layer, at four bytes a pixel. They may be changed, and last until the next call. */
void *image_read(const struct image *image);
