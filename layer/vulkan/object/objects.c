#include "vulkan/object/objects.h"

#include "base/options.h"
#include "vulkan/object/descriptor.h"
#include "vulkan/object/format.h"
#include "vulkan/verdicts.h"

#include <stdlib.h>

static const unsigned char bucket_bits[OBJECT_KINDS] = {
    [OBJECT_MEMORY] = 10, [OBJECT_BUFFER] = 13,   [OBJECT_IMAGE] = 12,  [OBJECT_VIEW] = 11,
    [OBJECT_SET] = 15,    [OBJECT_PIPELINE] = 13, [OBJECT_MODULE] = 11, [OBJECT_SHADER] = 11,
};
#define DEFAULT_BUCKET_BITS 8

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
    objects->view_mask = options()->stereo ? 3 : 1;
    objects->adapts = !options()->resolution_scale;
    VkPipelineLayoutCreateInfo empty = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    VkPipelineLayout layout;
    if (device->vk.CreatePipelineLayout(device->handle, &empty, NULL, &layout) != VK_SUCCESS)
        return false;
    objects->empty_layout = layout;
    /* Vulkan guarantees one of the two. */
    bool packed = format_features(device, VK_FORMAT_D24_UNORM_S8_UINT) & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    objects->hud_depth_format = packed ? VK_FORMAT_D24_UNORM_S8_UINT : VK_FORMAT_D32_SFLOAT_S8_UINT;
    objects->verdicts = verdicts_load();
    return objects->verdicts && (!device->has_descriptor_buffers || described_init(device));
}

void objects_finish(struct device *device)
{
    struct objects *objects = device->objects;
    if (!objects)
        return;
    verdicts_close(objects->verdicts);
    device->vk.DestroyPipelineLayout(device->handle, objects->empty_layout, NULL);
    free(objects->described_buffers);
    free(objects->rendering_guesses);
    arena_finish(&objects->scratch);
    for (int kind = 0; kind < OBJECT_KINDS; kind++)
        map_finish(&objects->maps[kind]);
    free(objects);
    device->objects = NULL;
}
