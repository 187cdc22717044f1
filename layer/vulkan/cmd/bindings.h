/* Descriptors and push constants: keeping what is bound, and finding out what a shader would get. */
#pragma once

#include "vulkan/cmd/state.h"
#include "vulkan/object/buffer.h"
#include "vulkan/object/descriptor.h"
#include "vulkan/object/pipeline.h"

/* The binding commands that are in force for a bind point, oldest first. */
struct bindings {
    struct state_slot *const *slots;
    uint32_t count;
    VkShaderStageFlags stage; /* whose push constants are read; 0: those before rasterisation */
};

/* Valid until the next command. `flag` is PACKET_GRAPHICS_BINDING or PACKET_COMPUTE_BINDING. */
struct bindings bindings_now(struct command_buffer *cmd, enum packet_flag flag,
                             struct state_slot *room[MAX_STATE_SLOTS]);
/* Keeps any slot's arguments as they are, and the layout that they name, until bindings_unpin. */
void bindings_pin(struct command_buffer *cmd, struct state_slot *slot);
void bindings_hold_layout(struct command_buffer *cmd, VkPipelineLayout handle);
void bindings_unpin(struct command_buffer *cmd);
/* The graphics ones, valid until the command buffer is recorded again. */
struct bindings bindings_freeze(struct command_buffer *cmd);
struct bindings bindings_freeze_point(struct command_buffer *cmd, enum packet_flag flag);

/* Where the descriptors of one binding are. */
struct binding_location {
    const struct set_binding *binding;
    struct descriptor_set *set;
    const uint32_t *dynamic_offsets; /* the set's own */
    VkDeviceAddress address;         /* in a descriptor buffer */
    struct buffer_window window;     /* from that address on, if the buffer is open */
    const struct pushed_descriptor *pushed;
    bool is_submitted; /* for the caller to set: it holds objects->buffer_lock */
};
struct binding_location bindings_locate(const struct device *device, const struct bindings *bindings, uint32_t set,
                                        uint32_t binding, uint32_t element);
/* `mutable_type` is what the shader takes a mutable descriptor for. Empty if it is not known. */
struct descriptor bindings_descriptor(struct device *device, const struct binding_location *location,
                                      VkDescriptorType mutable_type, uint32_t element);
/* Whether the game may write them between the recording and the submit. */
bool bindings_may_change(const struct binding_location *location);

/* Reads a uniform as the GPU will. Called at submit, with objects->buffer_lock held. */
bool bindings_read(struct device *device, const struct bindings *bindings, uint32_t set, uint32_t binding,
                   uint32_t element, uint64_t offset, void *bytes, size_t size, uint64_t frame);

enum sampler_kind {
    SAMPLER_NONE,
    SAMPLER_NORMALISED,
    SAMPLER_IN_PIXELS,
    SAMPLER_KINDS,
};
/* `layout` is the pipeline's, and may be NULL. */
enum sampler_kind bindings_sampler(struct device *device, const struct bindings *bindings,
                                   const struct pipeline_layout *layout, uint32_t set, uint32_t number,
                                   uint32_t element);

/* The next two are in bound_images.c. */

/* Finds what a shader's images are bound to, and sets what depends on that in `key`. Returns the image with two eyes
 * that it stores to, a scaled one if there is any; or NULL, also if that is only guessed. `draw` is NULL for a
 * dispatch. */
struct image *bindings_images(struct command_buffer *cmd, const struct draw_facts *draw, const struct shader *shader,
                              struct variant_key *key, struct accesses *accesses);

/* Of the first image that a draw's shader samples or loads, but for one that each fragment picks; or 0. */
VkExtent2D bindings_first_texture_size(struct command_buffer *cmd, const struct shader *shader);

/* The arguments of the binding commands. Their arrays follow them. */

struct bound_sets {
    VkPipelineBindPoint point;
    uint32_t first, count, offset_count;
    VkPipelineLayout layout;
    const VkDescriptorSet *sets;
    const uint32_t *offsets;
};

struct pushed_descriptor {
    uint32_t binding, element;
    VkDescriptorType type; /* none of Vulkan's until it is pushed */
    union {
        VkDescriptorImageInfo image;
        VkDescriptorBufferInfo buffer;
        VkBufferView texels;
        VkAccelerationStructureKHR structure;
    } info;
};

struct pushed_set {
    VkPipelineBindPoint point;
    uint32_t set, count;
    VkPipelineLayout layout;
    const struct set_layout *set_layout;    /* only while the command buffer is recorded */
    struct pushed_descriptor descriptors[]; /* all of that */
};

struct pushed_constants {
    VkPipelineLayout layout;
    VkShaderStageFlags stages;
    uint32_t offset, size;
    char bytes[];
};

struct bound_descriptor_buffers {
    uint32_t count;
    const VkDescriptorBufferBindingInfoEXT *buffers;
    const struct buffer_window *windows; /* into each of them */
};

struct bound_buffer_offsets {
    VkPipelineBindPoint point;
    uint32_t first, count;
    VkPipelineLayout layout;
    const uint32_t *buffers;
    const VkDeviceSize *offsets;
};
