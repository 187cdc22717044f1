/* Descriptor set layouts, pipeline layouts and update templates. */
#pragma once

#include "vulkan/object/objects.h"

/* The layer's copy of one descriptor. An inline uniform block's bytes lie over several. */
struct descriptor {
    uint64_t resource; /* an image view or a buffer */
    uint64_t detail;   /* the sampler, or the offset in the buffer */
};

#define IMMUTABLE_SAMPLERS_KNOWN 64

struct set_binding {
    uint32_t number;
    VkDescriptorType type;
    uint32_t count;
    uint32_t first;             /* among the set's descriptors */
    uint32_t first_dynamic;     /* among its dynamic offsets */
    VkDeviceSize buffer_offset; /* in a descriptor buffer */
    uint32_t mutable_stride;    /* there, of VK_DESCRIPTOR_TYPE_MUTABLE_EXT */
    bool is_updated_after_bind;
    bool has_immutable_samplers;
    uint64_t immutable_pixel_samplers; /* a bit for each of the first elements */
};

struct set_layout {
    _Atomic uint32_t references;
    uint32_t descriptor_count, dynamic_count, binding_count;
    bool variable_count; /* of the last binding */
    bool has_immutable_pixel_sampler;
    struct set_binding bindings[];
};

/* A pipeline's variants are made, and a recording's bindings are read and issued again, long after the game may have
 * destroyed their layout. So the real one, and its place in the map, go with the last reference. */
struct pipeline_layout {
    _Atomic uint32_t references;
    VkPipelineLayout handle;
    uint32_t set_count;
    struct set_layout *sets[];
};

struct update_template {
    VkPipelineBindPoint bind_point;
    uint32_t entry_count;
    VkDescriptorUpdateTemplateEntry entries[];
};

const struct set_binding *set_layout_binding(const struct set_layout *layout, uint32_t number);
/* Whether a descriptor that was written for one is valid for the other. */
bool set_layout_is_like(const struct set_layout *a, const struct set_layout *b);
void set_layout_release(struct set_layout *layout);
void pipeline_layout_release(struct device *device, struct pipeline_layout *layout);

static inline bool descriptor_is_dynamic(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static inline bool descriptor_is_buffer(VkDescriptorType type)
{
    return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static inline bool descriptor_has_sampler(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

/* Samplers too: they are written as a VkDescriptorImageInfo. */
static inline bool descriptor_is_image(VkDescriptorType type)
{
    return type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
}
