#include "vulkan/object/objects.h"

#include "base/options.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/object/buffer.h"
#include "vulkan/object/descriptor_buffer.h"
#include "vulkan/object/format.h"
#include "vulkan/object/scratch.h"
#include "vulkan/object/turn_tables.h"
#include "vulkan/object/under_hud.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char bucket_bits[OBJECT_KINDS] = {
    [OBJECT_MEMORY] = 10, [OBJECT_BUFFER] = 13, [OBJECT_IMAGE] = 12,
    [OBJECT_VIEW] = 11,   [OBJECT_SET] = 15,    [OBJECT_PIPELINE] = 13,
    [OBJECT_MODULE] = 11, [OBJECT_SHADER] = 11, [OBJECT_MEMORY_REQUIREMENTS] = 11,
};
#define DEFAULT_BUCKET_BITS 8

/* Ahead of its record, so that a late reader of the record sees only what was there. */
struct spare {
    struct spare *next;
    alignas(8) char record[];
};

bool objects_init(struct device *device)
{
    struct objects *objects = device->objects = calloc(1, sizeof *objects);
    if (!objects)
        return false;
    pthread_mutex_init(&objects->lock, NULL);
    pthread_mutex_init(&objects->buffer_lock, NULL);
    for (int kind = 0; kind < OBJECT_KINDS; kind++)
        if (!map_init(&objects->maps[kind], bucket_bits[kind] ? bucket_bits[kind] : DEFAULT_BUCKET_BITS))
            return false;
    device->modes.view_mask = options()->stereo || device->untouched ? 3 : 1;
    device->modes.has_dynamic_resolution = !options()->resolution_scale && !device->untouched;
    device->shadow = buffer_create_shadow(device);
    if (!device->shadow || !under_hud_init(device))
        return false;
    VkPipelineLayoutCreateInfo empty = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkPipelineLayout layout;
    if (device->vk.CreatePipelineLayout(device->handle, &empty, NULL, &layout) != VK_SUCCESS)
        return false;
    device->own.empty_layout = layout;
    /* Vulkan guarantees one of the two. */
    bool packed = format_features(device, VK_FORMAT_D24_UNORM_S8_UINT) & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    device->own.hud_depth_format = packed ? VK_FORMAT_D24_UNORM_S8_UINT : VK_FORMAT_D32_SFLOAT_S8_UINT;
    objects->game_cache = game_cache_load();
    return objects->game_cache && (!device->has_descriptor_buffers || descriptor_buffer_init(device));
}

static void free_record(void *record, void *unused)
{
    (void)unused;
    free(record);
}

void objects_finish(struct device *device)
{
    struct objects *objects = device->objects;
    if (!objects)
        return;
    game_cache_close(objects->game_cache);
    device->vk.DestroyPipelineLayout(device->handle, device->own.empty_layout, NULL);
    shadow_destroy(device->shadow);
    device->shadow = NULL;
    for (int program = 0; program < OWN_PROGRAM_COUNT; program++)
        device->vk.DestroyPipeline(device->handle, device->own.programs[program], NULL);
    device->vk.DestroyPipelineLayout(device->handle, device->own.program_layout, NULL);
    turn_tables_finish(device);
    under_hud_finish(device);
    scratch_finish_all(device);
    free(objects->buffer_descriptors);
    free(objects->rendering_guesses);
    arena_finish(&objects->scratch);
    arena_finish(&objects->spares);
    map_each(&objects->maps[OBJECT_MEMORY_REQUIREMENTS], free_record, NULL);
    for (int kind = 0; kind < OBJECT_KINDS; kind++)
        map_finish(&objects->maps[kind]);
    free(objects);
    device->objects = NULL;
}

bool object_keep(struct device *device, enum object_kind kind, uint64_t key, void *record)
{
    bool kept = record && OBJECT_PUT(device, kind, key, record);
    if (!kept)
        free(record);
    return kept;
}

void *record_copy(const void *value, size_t size)
{
    void *record = malloc(size);
    return record ? memcpy(record, value, size) : NULL;
}

void *spare_take_locked(struct device *device, struct spare **spares, size_t size)
{
    struct spare *spare = *spares;
    if (spare)
        *spares = spare->next;
    else
        spare = arena_take(&device->objects->spares, sizeof *spare + size);
    return spare ? spare->record : NULL;
}

void *spare_take(struct device *device, struct spare **spares, size_t size)
{
    pthread_mutex_lock(&device->objects->lock);
    void *record = spare_take_locked(device, spares, size);
    pthread_mutex_unlock(&device->objects->lock);
    return record;
}

void spare_give(struct device *device, struct spare **spares, void *record)
{
    if (!record)
        return;
    struct spare *spare = (struct spare *)((char *)record - offsetof(struct spare, record));
    pthread_mutex_lock(&device->objects->lock);
    spare->next = *spares;
    *spares = spare;
    pthread_mutex_unlock(&device->objects->lock);
}
