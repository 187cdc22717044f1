/* Counts a device's memory, carries out classify/memory_plan.h, and tells the per-game cache what the game needed. Any
 * thread may call. */
#pragma once

#include "classify/memory_plan.h"
#include "vulkan/core/device.h"

enum memory_owner {
    MEMORY_OF_GAME,
    MEMORY_OF_LAYER,
    MEMORY_OF_LINK, /* frames on their way out, whose room the plan keeps */
    MEMORY_OWNERS,
};

/* What an image's memory is counted as, beside its owner's. */
enum memory_use {
    MEMORY_FOR_SCALED,
    MEMORY_FOR_UNSCALED,
    MEMORY_FOR_DOUBT, /* the eyes of an image that may be only a texture */
    MEMORY_USES,
};

struct memory_share {
    enum memory_use use;
    uint64_t bytes;
};

/* Before anything is allocated. It takes the place of AllocateMemory and FreeMemory in `device->vk`. */
bool memory_budget_init(struct device *device);
/* After everything is freed; also after an init that failed, or none. */
void memory_budget_finish(struct device *device);

/* vkGetDeviceProcAddr for code that allocates for the layer or for the link, so that it is counted. */
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL memory_budget_layer_proc_addr(VkDevice handle, const char *name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL memory_budget_link_proc_addr(VkDevice handle, const char *name);

/* vkAllocateMemory for the game, with no lock held. `is_moved`: it asked for the GPU's heap, and this is another. */
VkResult memory_budget_allocate(struct device *device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, bool is_moved, VkDeviceMemory *made);
/* The type of an allocation that was moved, as a bit, or else 0. */
uint32_t memory_budget_moved_type(const struct device *device, VkDeviceMemory memory);
/* The size of the GPU's own heap, and a bit for each of its types. */
uint64_t memory_budget_heap_bytes(const struct device *device);
uint32_t memory_budget_local_types(const struct device *device);
/* Whether the GPU's heap would have had room for that much more without the layer. */
bool memory_budget_is_to_blame(struct device *device, uint64_t bytes);
/* What ending the helper would set free. */
uint64_t memory_budget_of_headset(struct device *device);

/* The size that there is room for, where the game draws at `game` and the eye would have `wanted`. */
VkExtent2D memory_budget_fit_eye(struct device *device, VkExtent2D game, VkExtent2D wanted, bool is_window);
/* As in struct ipc_frame. Takes no lock. */
void memory_budget_limit_warp(const struct device *device, uint32_t largest_eye[2]);
void memory_budget_add_image(struct device *device, struct memory_share share);
void memory_budget_remove_image(struct device *device, struct memory_share share);
/* False once images that may be only textures have taken what the plan could spare. */
bool memory_budget_has_spare(struct device *device);

/* Turns the driver's figures into the game's. */
void memory_budget_correct(const struct instance *instance, VkPhysicalDevice physical,
                           VkPhysicalDeviceMemoryBudgetPropertiesEXT *figures);
