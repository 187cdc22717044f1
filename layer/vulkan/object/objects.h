/* The layer's records of a converted device's objects, by handle. A record is made with its object and leaves its map
 * when the game destroys the object; some outlive that by a count of references. */
#pragma once

#include "base/eye_block.h"
#include "vulkan/core/device.h"

enum object_kind {
    OBJECT_MEMORY,
    OBJECT_BUFFER,
    OBJECT_IMAGE,
    OBJECT_VIEW,
    OBJECT_MEMORY_REQUIREMENTS, /* by how an image is asked for */
    OBJECT_DEPTH_MEMORY,        /* only a mark, as are the next three */
    OBJECT_PIXEL_SAMPLER,
    OBJECT_PIXEL_SAMPLER_SET,        /* a descriptor set that has had one */
    OBJECT_PIXEL_SAMPLER_DESCRIPTOR, /* by a hash of the descriptor's bytes */
    OBJECT_SET_LAYOUT,
    OBJECT_PIPELINE_LAYOUT,
    OBJECT_TEMPLATE,
    OBJECT_DESCRIPTOR_POOL,
    OBJECT_SET,
    OBJECT_IMAGE_DESCRIPTOR, /* by a hash of the descriptor's bytes */
    OBJECT_RENDER_PASS,
    OBJECT_FRAMEBUFFER,
    OBJECT_MODULE,
    OBJECT_SHADER, /* by a hash of the code, entry point and constants */
    OBJECT_PIPELINE,
    OBJECT_QUERY_POOL,
    OBJECT_COMMAND_POOL,
    OBJECT_KINDS,
};

#define EYE_VIEW_WORDS 64

struct objects {
    struct map maps[OBJECT_KINDS];
    /* For lists and counts that change when objects come and go. Never taken for a draw. */
    pthread_mutex_t lock;
    struct arena scratch; /* for whoever holds `lock` */
    struct arena spares;
    struct spare *spare_images, *spare_views, *spare_render_sizes;
    uint32_t cached_requirements_count;
    /* Keeps buffers, memory and mappings as they are while uniforms are read. */
    pthread_mutex_t buffer_lock;
    struct buffer *addressed_buffers;
    struct buffer_descriptors *buffer_descriptors;
    _Atomic uint64_t eye_views[EYE_VIEW_WORDS]; /* a bit for each hash of a view that has had two eyes */
    struct render_size *render_sizes;
    _Atomic uint32_t unscaled_sizes[EYE_BLOCK_SIZES]; /* by slot, for render_size_unscaled_slot */
    struct game_cache *game_cache;
    /* Under `lock`. */
    struct scratch_chunk *scratch_chunks, *spare_scratch_chunks;
    struct rendering_guess *rendering_guesses;
};

bool objects_init(struct device *device);
/* Also after an objects_init that failed, or none. */
void objects_finish(struct device *device);

#define OBJECT_GET(device, kind, handle) map_get(&(device)->objects->maps[kind], KEY(handle))
#define OBJECT_PUT(device, kind, handle, record) map_put(&(device)->objects->maps[kind], KEY(handle), record)
#define OBJECT_TAKE(device, kind, handle) map_take(&(device)->objects->maps[kind], KEY(handle))

/* Puts a record from malloc, or frees it. False for a NULL one too. */
bool object_keep(struct device *device, enum object_kind kind, uint64_t key, void *record);
/* NULL when out of memory. */
void *record_copy(const void *value, size_t size);
#define NEW_RECORD(type, ...) record_copy(&(type){__VA_ARGS__}, sizeof(type))

/* The result of an entry point whose object the driver has made: one that could not be recorded is destroyed again. */
#define OR_UNDO(recorded, device, Kind, object, allocator)                                                             \
    ((recorded) ? VK_SUCCESS                                                                                           \
                : ((device)->vk.Destroy##Kind((device)->handle, object, allocator), VK_ERROR_OUT_OF_HOST_MEMORY))

/* Room for records that are reused and never freed before the device. A bound descriptor set may name an image that no
 * shader reads, and another thread may destroy that while the layer looks at it. A taken record is not cleared. */
void *spare_take(struct device *device, struct spare **spares, size_t size);
/* The same, with objects->lock held. */
void *spare_take_locked(struct device *device, struct spare **spares, size_t size);
/* Accepts NULL. */
void spare_give(struct device *device, struct spare **spares, void *record);
