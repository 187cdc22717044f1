/* What descriptor sets hold. Handles are only copied when the game writes them, and are looked
 * up for the few draws that are examined. */
#pragma once

#include "vulkan/object/descriptor_buffer.h"

struct descriptor_set {
    VkDescriptorSet handle;
    struct descriptor_set *next, **link; /* in its pool */
    struct set_layout *layout;
    uint32_t count;
    _Atomic uint32_t written_end; /* bindless sets are mostly empty */
    _Atomic uint8_t has_scene;    /* of its arrays: 0 unknown, 1 no, 2 yes */
    _Atomic bool had_pixel_sampler;
    struct descriptor descriptors[];
};

/* From a VkDescriptorImageInfo or a VkDescriptorBufferInfo; other kinds are empty. */
struct descriptor descriptor_from(VkDescriptorType type, const void *info);

/* The infos of a write, and the distance between them. */
const void *write_infos(const VkWriteDescriptorSet *write, size_t *stride);
