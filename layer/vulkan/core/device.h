/* The layer's records of instances, devices and queues. */
#pragma once

#include "base/map.h"
#include "base/util.h"
#include "gpu/gpu.h"
#include "vk_tables.h"
#include "vulkan/core/inference.h"
#include "vulkan/core/method.h"
#include "vulkan/core/modes.h"

#include <pthread.h>
#include <vulkan/vk_layer.h>

/* A handle of either kind as a map key. */
#define KEY(handle) ((uint64_t)(handle))
#define POINTER_KEY(pointer) ((uint64_t)(uintptr_t)(pointer))

/* Each file lists the entry points that it takes over, under their core names; the list ends with an empty entry. */
struct entry_point {
    const char *name;
    PFN_vkVoidFunction function;
};
#define ENTRY_POINT(name)                                                                                              \
    {                                                                                                                  \
        "vk" #name, (PFN_vkVoidFunction)(1 ? layer_##name : (PFN_vk##name)0)                                           \
    }

/* Which extensions the game is shown: see vulkan/offer.h. */
enum offer {
    OFFER_CARRIED,
    OFFER_SETS,    /* but for descriptor buffers */
    OFFER_WATCHED, /* and device-generated commands, only to learn whether the game uses them */
    /* With these two, a device that enables any but the carried ones is untouched. */
    OFFER_ESSENTIAL, /* and what a game may draw its world with */
    OFFER_ALL,
};

struct instance {
    VkInstance handle;
    struct instance_table vk; /* the next layer's entry points, named without "vk" */
    PFN_vkGetInstanceProcAddr next_proc_addr;
    uint32_t version;  /* of the API, as the driver was told; only if `active` */
    bool active;       /* false: nothing is intercepted */
    bool has_surfaces; /* the program has enabled VK_KHR_surface */
    struct start_plan plan;
    enum offer offer;
    bool translates_opengl;
    struct surfaces *surfaces;
};

struct queue {
    VkQueue handle;
    struct device *device;
    uint32_t family;
    VkQueueFlags flags;
    /* Held around every call on the queue: the layer also submits where the game does not own it (acquire). */
    pthread_mutex_t lock;
    struct prologues *prologues;
};

/* A converted device has Vulkan 1.3 with multiview, bufferDeviceAddress, timelineSemaphore, dynamicRendering,
 * synchronization2 and privateData, and VK_KHR_external_memory_fd where the driver has it. */
struct device {
    VkDevice handle;
    VkPhysicalDevice physical;
    struct instance *instance;
    struct device_table vk;
    PFN_vkSetDeviceLoaderData set_loader_data; /* call it on each command buffer that the layer allocates */
    bool converted;                            /* false: nothing is intercepted */
    bool untouched; /* the game's own images, shaders and passes are as it made them; the layer only watches */
    bool has_memory_fd;
    bool imports_host_memory;  /* only a software driver is asked to */
    bool has_layer_output;     /* from any stage; only asked for where passes may be layered */
    bool may_omit_attachments; /* that a pipeline names, from a pass */
    bool has_fragment_stores;
    bool has_descriptor_buffers;
    bool has_robust_buffers;
    bool has_sparse_binding;
    _Atomic bool is_bindless; /* a set layout has an array so long that shaders may pick any image from it */
    VkShaderStageFlags stages_without_multiview;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    struct gpu gpu; /* for the layer's own objects and commands */
    struct queue *queues;
    uint32_t queue_count;

    pthread_mutex_t frame_lock;
    const struct output_calls *output_calls;
    struct output *output;
    struct objects *objects;
    struct memory_budget *memory_budget;
    struct shadow *shadow;           /* under objects->buffer_lock */
    struct own_memory *own_memories; /* under objects->lock */
    struct frame *frame;
    struct under_hud *under_hud;
    struct method method;
    struct inference inference;
    struct device_modes modes;
    struct device_resources own;
};

/* Held while submits are read and while a frame ends. An image leaves its map under it. */
static inline void frame_lock(struct device *device)
{
    pthread_mutex_lock(&device->frame_lock);
}

static inline void frame_unlock(struct device *device)
{
    pthread_mutex_unlock(&device->frame_lock);
}

/* From a VkInstance or VkPhysicalDevice. */
struct instance *instance_of(const void *handle);
/* From a VkDevice, VkQueue or VkCommandBuffer. */
struct device *device_of(const void *handle);
struct queue *queue_of(VkQueue handle);
