/* Vulkan promises that images which are asked for alike need the same memory, and engines lay out their heaps on that.
 * But an image's plan can change with the window or the headset. So the first answer stands, and an image that has
 * outgrown it gets memory of the layer's own. So does the scene's depth, unless the game's is dedicated to it. */
#include "vulkan/object/image_memory.h"

#include "vulkan/core/give_up.h"
#include "vulkan/core/output.h"
#include "vulkan/object/backbuffer.h"
#include "vulkan/object/image_plan.h"
#include "vulkan/object/memory_shortage.h"
#include "vulkan/object/own_memory.h"

/* Far more than the shapes of a game's targets. A game that makes images of ever new sizes must not fill memory. */
#define MAX_PROMISES 65536

struct cached_requirements {
    VkMemoryRequirements needs;
    enum image_kind kind;
    VkExtent2D room;
};

static uint64_t requirements_key(const struct image *image)
{
    return image->cache_key ^ image->flags;
}

static bool may_be_replanned(const struct image *image)
{
    return image && image->cache_key && !image->is_swapchain;
}

/* What the game was told of an image like this one but with another plan, or NULL. */
static const struct cached_requirements *older_requirements(const struct device *device, const struct image *image)
{
    const struct cached_requirements *cached_requirements =
        may_be_replanned(image) ? OBJECT_GET(device, OBJECT_MEMORY_REQUIREMENTS, requirements_key(image)) : NULL;
    return cached_requirements &&
                   (cached_requirements->kind != image->kind || !extent_equal(cached_requirements->room, image->room))
               ? cached_requirements
               : NULL;
}

/* Unless there are some for the image's like already. */
static void cache_requirements(struct device *device, const struct image *image, struct cached_requirements told)
{
    struct objects *objects = device->objects;
    pthread_mutex_lock(&objects->lock);
    if (!OBJECT_GET(device, OBJECT_MEMORY_REQUIREMENTS, requirements_key(image)) &&
        objects->cached_requirements_count < MAX_PROMISES)
        objects->cached_requirements_count +=
            object_keep(device, OBJECT_MEMORY_REQUIREMENTS, requirements_key(image), record_copy(&told, sizeof told));
    if (objects->cached_requirements_count == MAX_PROMISES)
        give_up(NO_SHADER, "the game makes more than 65536 kinds of image; a later kind may need more memory than the "
                           "game was first told");
    pthread_mutex_unlock(&objects->lock);
}

/* The layer reads it at the present, when a game that aliases memory has long put something else in its place. */
static bool may_be_scene_depth(const struct image *image)
{
    return image && image->may_be_world_depth;
}

/* vkd3d-proton gives the alias flag to each placed resource, and refuses one that overruns its heap, whose size the
 * game may have fixed long before. So such an image is said to need what it would without the layer. */
void image_memory_plan(struct device *device, const VkImageCreateInfo *asked, const struct image *image)
{
    bool is_placed = image_has_eyes(image) && asked->flags & VK_IMAGE_CREATE_ALIAS_BIT;
    if (!(is_placed || may_be_scene_depth(image)) ||
        OBJECT_GET(device, OBJECT_MEMORY_REQUIREMENTS, requirements_key(image)))
        return;
    /* An instance of Vulkan 1.2 cannot ask without making one. */
    VkImage flat;
    if (device->vk.CreateImage(device->handle, asked, NULL, &flat) != VK_SUCCESS)
        return;
    struct cached_requirements told = {.kind = IMAGE_SINGLE, .room = image->game};
    device->vk.GetImageMemoryRequirements(device->handle, flat, &told.needs);
    device->vk.DestroyImage(device->handle, flat, NULL);
    cache_requirements(device, image, told);
}

static void answer(struct device *device, const struct image *image, VkMemoryRequirements *needs)
{
    if (!may_be_replanned(image))
        return;
    cache_requirements(device, image, (struct cached_requirements){*needs, image->kind, image->room});
    const struct cached_requirements *older = older_requirements(device, image);
    if (older)
        *needs = older->needs;
}

static VKAPI_ATTR void VKAPI_CALL layer_GetImageMemoryRequirements(VkDevice handle, VkImage image,
                                                                   VkMemoryRequirements *needs)
{
    struct device *device = device_of(handle);
    device->vk.GetImageMemoryRequirements(handle, image, needs);
    answer(device, OBJECT_GET(device, OBJECT_IMAGE, image), needs);
}

static VKAPI_ATTR void VKAPI_CALL layer_GetImageMemoryRequirements2(VkDevice handle,
                                                                    const VkImageMemoryRequirementsInfo2 *info,
                                                                    VkMemoryRequirements2 *needs)
{
    struct device *device = device_of(handle);
    device->vk.GetImageMemoryRequirements2(handle, info, needs);
    answer(device, OBJECT_GET(device, OBJECT_IMAGE, info->image), &needs->memoryRequirements);
}

static VKAPI_ATTR void VKAPI_CALL layer_GetDeviceImageMemoryRequirements(VkDevice handle,
                                                                         const VkDeviceImageMemoryRequirements *asked,
                                                                         VkMemoryRequirements2 *needs)
{
    struct device *device = device_of(handle);
    struct planned_image planned;
    VkImageCreateInfo real;
    image_plan(device, asked->pCreateInfo, &planned, &real);
    image_memory_plan(device, asked->pCreateInfo, &planned.image);
    VkDeviceImageMemoryRequirements info = *asked;
    info.pCreateInfo = &real;
    device->vk.GetDeviceImageMemoryRequirements(handle, &info, needs);
    answer(device, &planned.image, &needs->memoryRequirements);
    image_plan_finish(device, &planned.image);
}

static bool has_outgrown(struct device *device, const struct image *image)
{
    const struct cached_requirements *older = older_requirements(device, image);
    if (!older)
        return false;
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image->handle, &needs);
    return needs.size > older->needs.size || needs.alignment > older->needs.alignment ||
           older->needs.memoryTypeBits & ~needs.memoryTypeBits;
}

/* The game chose a type that suits the image, but its memory may have been moved to another. */
static bool cannot_use(struct device *device, const struct image *image, VkDeviceMemory memory)
{
    uint32_t type = memory_budget_moved_type(device, memory);
    VkMemoryRequirements needs = {0};
    if (type)
        device->vk.GetImageMemoryRequirements(device->handle, image->handle, &needs);
    return type & ~needs.memoryTypeBits;
}

VkResult image_memory_allocate(struct device *device, VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    const VkMemoryDedicatedAllocateInfo *dedicated =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    struct image *image = dedicated ? OBJECT_GET(device, OBJECT_IMAGE, dedicated->image) : NULL;
    VkMemoryRequirements needs = {0};
    if (image && may_be_replanned(image)) {
        device->vk.GetImageMemoryRequirements(device->handle, image->handle, &needs);
        info->allocationSize = needs.size;
    }
    VkResult result = memory_shortage_allocate(device, info, allocator, made);
    if (image && result == VK_SUCCESS && needs.memoryTypeBits >> info->memoryTypeIndex & 1)
        image->dedicated_memory = *made;
    return result;
}

static void lose_depth(void *value, void *memory)
{
    struct image *image = value;
    if (image->depth_memory == *(VkDeviceMemory *)memory)
        image->layout = VK_IMAGE_LAYOUT_UNDEFINED;
}

void image_memory_forget(struct device *device, VkDeviceMemory memory)
{
    if (!OBJECT_TAKE(device, OBJECT_DEPTH_MEMORY, memory))
        return;
    frame_lock(device);
    map_each(&device->objects->maps[OBJECT_IMAGE], lose_depth, &memory);
    frame_unlock(device);
    output_drain(device);
}

static VkResult bind_to_own_memory(struct device *device, struct image *image, VkBindImageMemoryInfo *info)
{
    const struct cached_requirements *older = may_be_scene_depth(image) ? NULL : older_requirements(device, image);
    const struct memory_range placement = {info->memory, info->memoryOffset,
                                           info->memoryOffset + (older ? older->needs.size : 0)};
    /* It has some if the game is trying again after a failure. */
    VkResult result = image->own_memory
                          ? VK_SUCCESS
                          : own_memory_get(device, image->handle, older ? &placement : NULL, &image->own_memory);
    info->memory = image->own_memory;
    info->memoryOffset = 0;
    return result;
}

/* Puts the real memory into `info`, whose chain is the layer's own copy. */
static VkResult redirect_binding(struct device *device, VkBindImageMemoryInfo *info)
{
    struct image *image = OBJECT_GET(device, OBJECT_IMAGE, info->image);
    const VkBindImageMemorySwapchainInfoKHR *shared =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
    if (shared && shared->swapchain) {
        const struct backbuffer *original = output_swapchain_image(device, shared->swapchain, shared->imageIndex);
        chain_remove(info, shared->sType);
        image->presented_as = original->handle;
        info->memory = original->memory;
        info->memoryOffset = 0;
    } else if (image && info->memory != image->dedicated_memory &&
               (may_be_scene_depth(image) || has_outgrown(device, image) || cannot_use(device, image, info->memory))) {
        return bind_to_own_memory(device, image, info);
    } else if (may_be_scene_depth(image)) {
        image->depth_memory = info->memory;
        if (!OBJECT_PUT(device, OBJECT_DEPTH_MEMORY, info->memory, device))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return VK_SUCCESS;
}

static void take_id_if_aliased(void *value, void *bound)
{
    const struct image *other = value;
    struct image *image = bound;
    if (other->bound_memory == image->bound_memory && other->bound_offset == image->bound_offset &&
        image_is_like(other, image))
        image->id = other->id;
}

/* The descriptors of like images at one place may have the same bytes, so a read of one cannot be told from a read of
 * another. As they have the same texels too, they are one image to the frame model. */
static void join_aliases(struct device *device, const VkBindImageMemoryInfo *info)
{
    struct image *image = OBJECT_GET(device, OBJECT_IMAGE, info->image);
    if (!device->has_descriptor_buffers || !image_has_eyes(image) || image->presented_as)
        return;
    frame_lock(device);
    image->bound_memory = info->memory;
    image->bound_offset = info->memoryOffset;
    map_each(&device->objects->maps[OBJECT_IMAGE], take_id_if_aliased, image);
    frame_unlock(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_BindImageMemory2(VkDevice handle, uint32_t count,
                                                             const VkBindImageMemoryInfo *asked)
{
    struct device *device = device_of(handle);
    struct arena arena = {0};
    VkBindImageMemoryInfo *infos = ARENA_COPY(&arena, asked, count);
    VkResult result = infos ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        infos[i].pNext = chain_copy(&arena, infos[i].pNext);
        result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : redirect_binding(device, &infos[i]);
    }
    for (uint32_t i = 0; i < count && result != VK_SUCCESS; i++) {
        const VkBindMemoryStatus *status = chain_find(asked[i].pNext, VK_STRUCTURE_TYPE_BIND_MEMORY_STATUS);
        if (status)
            *status->pResult = result;
    }
    /* In one call, as the planes of an image must be. */
    if (result == VK_SUCCESS)
        result = device->vk.BindImageMemory2(handle, count, infos);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        join_aliases(device, &infos[i]);
    arena_finish(&arena);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_BindImageMemory(VkDevice handle, VkImage image, VkDeviceMemory memory,
                                                            VkDeviceSize offset)
{
    VkBindImageMemoryInfo info = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, NULL, image, memory, offset};
    return layer_BindImageMemory2(handle, 1, &info);
}

const struct entry_point image_memory_entry_points[] = {ENTRY_POINT(GetImageMemoryRequirements),
                                                        ENTRY_POINT(GetImageMemoryRequirements2),
                                                        ENTRY_POINT(GetDeviceImageMemoryRequirements),
                                                        ENTRY_POINT(BindImageMemory),
                                                        ENTRY_POINT(BindImageMemory2),
                                                        {0}};
