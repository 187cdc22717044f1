#include "vulkan/cmd/bindings.h"

#include "vulkan/object/sampler.h"

struct bindings bindings_now(struct command_buffer *cmd, enum packet_flag flag,
                             struct state_slot *room[MAX_STATE_SLOTS])
{
    return (struct bindings){room, state_sorted(cmd, 0, flag, room)};
}

struct held_layout {
    struct held_layout *next;
    struct pipeline_layout *layout;
};

static VkPipelineLayout layout_named(const struct state_slot *slot)
{
    switch (STATE_KIND(slot->key)) {
    case STATE_SETS:
        return ((const struct bound_sets *)slot->data)->layout;
    case STATE_PUSHED_SET:
    case STATE_EMBEDDED_SAMPLERS:
        return ((const struct pushed_set *)slot->data)->layout;
    case STATE_PUSH_CONSTANTS:
        return ((const struct pushed_constants *)slot->data)->layout;
    case STATE_BUFFER_OFFSETS:
        return ((const struct bound_buffer_offsets *)slot->data)->layout;
    default:
        return VK_NULL_HANDLE;
    }
}

void bindings_hold_layout(struct command_buffer *cmd, VkPipelineLayout handle)
{
    struct pipeline_layout *layout = OBJECT_GET(cmd->device, OBJECT_PIPELINE_LAYOUT, handle);
    if (!layout || (cmd->held_layouts && cmd->held_layouts->layout == layout))
        return;
    struct held_layout *held = ARENA_NEW(&cmd->arena, struct held_layout, 1);
    if (!held)
        return;
    layout->references++;
    *held = (struct held_layout){cmd->held_layouts, layout};
    cmd->held_layouts = held;
}

void bindings_pin(struct command_buffer *cmd, struct state_slot *slot)
{
    slot->capacity = 0;
    /* The game keeps a layout until the recording ends. Only these need it after that. */
    if (cmd->secondary || STATE_KIND(slot->key) == STATE_BUFFER_OFFSETS)
        bindings_hold_layout(cmd, layout_named(slot));
}

void bindings_unpin(struct command_buffer *cmd)
{
    for (; cmd->held_layouts; cmd->held_layouts = cmd->held_layouts->next)
        pipeline_layout_release(cmd->device, cmd->held_layouts->layout);
}

struct bindings bindings_freeze(struct command_buffer *cmd)
{
    return bindings_freeze_point(cmd, PACKET_GRAPHICS_BINDING);
}

struct bindings bindings_freeze_point(struct command_buffer *cmd, enum packet_flag flag)
{
    struct state_slot *live[MAX_STATE_SLOTS];
    uint32_t count = state_sorted(cmd, 0, flag, live);
    struct state_slot **slots = ARENA_NEW(&cmd->arena, struct state_slot *, count);
    struct state_slot *copies = ARENA_NEW(&cmd->arena, struct state_slot, count);
    if (!slots || !copies)
        return (struct bindings){0};
    for (uint32_t i = 0; i < count; i++) {
        bindings_pin(cmd, live[i]);
        copies[i] = *live[i];
        slots[i] = &copies[i];
    }
    return (struct bindings){slots, count};
}

static struct binding_location locate_in_sets(const struct device *device, const struct bound_sets *bound, uint32_t set,
                                              uint32_t binding)
{
    struct binding_location location = {.dynamic_offsets = bound->offsets};
    for (uint32_t i = 0; i <= set - bound->first; i++) {
        if (location.set)
            location.dynamic_offsets += location.set->layout->dynamic_count;
        location.set = OBJECT_GET(device, OBJECT_SET, bound->sets[i]);
    }
    location.binding = location.set ? set_layout_binding(location.set->layout, binding) : NULL;
    return location.binding ? location : (struct binding_location){0};
}

static struct binding_location locate_in_buffers(const struct device *device, const struct bindings *bindings,
                                                 const struct bound_buffer_offsets *bound, uint32_t set,
                                                 uint32_t binding)
{
    const struct pipeline_layout *layout = OBJECT_GET(device, OBJECT_PIPELINE_LAYOUT, bound->layout);
    const struct set_binding *found =
        layout && layout->sets[set] ? set_layout_binding(layout->sets[set], binding) : NULL;
    for (uint32_t i = 0; found && i < bindings->count; i++) {
        const struct bound_descriptor_buffers *buffers = bindings->slots[i]->data;
        uint32_t index = bound->buffers[set - bound->first];
        if (STATE_KIND(bindings->slots[i]->key) != STATE_DESCRIPTOR_BUFFERS || index >= buffers->count)
            continue;
        VkDeviceSize offset = bound->offsets[set - bound->first] + found->buffer_offset;
        struct binding_location location = {found, .address = buffers->buffers[index].address + offset};
        struct buffer_window whole = buffers->windows[index];
        if (offset < whole.size)
            location.window = (struct buffer_window){whole.bytes + offset, whole.size - offset};
        return location;
    }
    return (struct binding_location){0};
}

struct binding_location bindings_locate(const struct device *device, const struct bindings *bindings, uint32_t set,
                                        uint32_t binding, uint32_t element)
{
    for (uint32_t i = bindings->count; i--;) {
        const struct state_slot *slot = bindings->slots[i];
        const struct bound_sets *sets = slot->data;
        const struct bound_buffer_offsets *offsets = slot->data;
        const struct pushed_set *pushed = slot->data;
        if (STATE_KIND(slot->key) == STATE_SETS && set - sets->first < sets->count && sets->sets[set - sets->first])
            return locate_in_sets(device, sets, set, binding);
        if (STATE_KIND(slot->key) == STATE_BUFFER_OFFSETS && set - offsets->first < offsets->count)
            return locate_in_buffers(device, bindings, offsets, set, binding);
        for (uint32_t j = 0; STATE_KIND(slot->key) == STATE_PUSHED_SET && pushed->set == set && j < pushed->count; j++)
            if (pushed->descriptors[j].binding == binding && pushed->descriptors[j].element == element)
                return (struct binding_location){.pushed = &pushed->descriptors[j]};
    }
    return (struct binding_location){0};
}

static bool read_address(struct device *device, VkDeviceAddress address, void *bytes, size_t size, uint64_t frame)
{
    VkDeviceSize offset;
    VkBuffer buffer = buffer_at_address(device, address, &offset);
    return buffer && buffer_read(device, buffer, offset, bytes, size, frame);
}

static bool read_descriptor(struct device *device, const struct binding_location *location, uint64_t offset,
                            void *bytes, size_t size)
{
    /* By the submit it may be known that the GPU fills the buffer. */
    if (location->is_submitted)
        return read_address(device, location->address + offset, bytes, size, 0);
    if (location->window.bytes) {
        if (offset + size > location->window.size)
            return false;
        memcpy(bytes, location->window.bytes + offset, size);
        return true;
    }
    pthread_mutex_lock(&device->objects->buffer_lock);
    bool was_read = read_address(device, location->address + offset, bytes, size, 0);
    pthread_mutex_unlock(&device->objects->buffer_lock);
    return was_read;
}

struct descriptor bindings_descriptor(struct device *device, const struct binding_location *location,
                                      VkDescriptorType mutable_type, uint32_t element)
{
    const struct set_binding *binding = location->binding;
    if (location->pushed)
        return descriptor_from(location->pushed->type, &location->pushed->info);
    if (!binding || element >= binding->count)
        return (struct descriptor){0};
    if (location->set)
        return binding->first + element < location->set->count ? location->set->descriptors[binding->first + element]
                                                               : (struct descriptor){0};
    uint64_t bytes[MAX_DESCRIPTOR_BYTES / sizeof(uint64_t)];
    bool is_mutable = binding->type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
    VkDescriptorType type = is_mutable ? mutable_type : binding->type;
    size_t size = descriptor_buffer_size(device, type);
    uint64_t offset = (uint64_t)element * (is_mutable ? binding->mutable_stride : size);
    if (!size || size > sizeof bytes || !read_descriptor(device, location, offset, bytes, size))
        return (struct descriptor){0};
    return descriptor_buffer_find(device, type, bytes);
}

bool bindings_may_change(const struct binding_location *location)
{
    return location->address || (location->set && location->binding->is_updated_after_bind);
}

static bool is_pushed_for(const struct bindings *bindings, const struct pushed_constants *pushed)
{
    return pushed->stages &
           (bindings->stage ? bindings->stage : VK_SHADER_STAGE_ALL_GRAPHICS & ~VK_SHADER_STAGE_FRAGMENT_BIT);
}

static void read_push_constants(const struct bindings *bindings, uint64_t offset, char *bytes, size_t size)
{
    memset(bytes, 0, size);
    for (uint32_t i = 0; i < bindings->count; i++) {
        const struct pushed_constants *pushed = bindings->slots[i]->data;
        if (STATE_KIND(bindings->slots[i]->key) != STATE_PUSH_CONSTANTS || !is_pushed_for(bindings, pushed))
            continue;
        uint64_t start = MAX(offset, pushed->offset), end = MIN(offset + size, pushed->offset + pushed->size);
        if (start < end)
            memcpy(bytes + (start - offset), pushed->bytes + (start - pushed->offset), (size_t)(end - start));
    }
}

/* Only the shader says which kind of buffer a mutable descriptor is. The wrong kind's bytes name no buffer. */
static bool read_described(struct device *device, const struct binding_location *location, uint32_t element,
                           uint64_t offset, void *bytes, size_t size, uint64_t frame)
{
    static const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
    size_t tries = location->binding->type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT ? COUNT_OF(types) : 1;
    for (size_t i = 0; i < tries; i++) {
        VkDeviceAddress address = bindings_descriptor(device, location, types[i], element).resource;
        if (address && read_address(device, address + offset, bytes, size, frame))
            return true;
    }
    return false;
}

bool bindings_read(struct device *device, const struct bindings *bindings, uint32_t set, uint32_t binding,
                   uint32_t element, uint64_t offset, void *bytes, size_t size, uint64_t frame)
{
    if (set == SPIRV_SET_PUSH_CONSTANTS) {
        read_push_constants(bindings, offset, bytes, size);
        return true;
    }
    if (set == SPIRV_SET_ADDRESS)
        return read_address(device, offset, bytes, size, frame);
    struct binding_location location = bindings_locate(device, bindings, set, binding, element);
    location.is_submitted = true;
    if (location.binding && location.binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        if (offset + size > location.binding->count * sizeof(struct descriptor))
            return false;
        if (!location.set)
            return read_address(device, location.address + offset, bytes, size, frame);
        memcpy(bytes, (const char *)&location.set->descriptors[location.binding->first] + offset, size);
        return true;
    }
    if (location.binding && element >= location.binding->count)
        return false;
    if (location.binding && location.address)
        return read_described(device, &location, element, offset, bytes, size, frame);
    struct descriptor descriptor = bindings_descriptor(device, &location, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, element);
    if (location.set && descriptor_is_dynamic(location.binding->type))
        offset += location.dynamic_offsets[location.binding->first_dynamic + element];
    return buffer_read(device, (VkBuffer)descriptor.resource, descriptor.detail + offset, bytes, size, frame);
}

enum sampler_kind bindings_sampler(struct device *device, const struct bindings *bindings,
                                   const struct pipeline_layout *layout, uint32_t set, uint32_t number,
                                   uint32_t element)
{
    const struct set_layout *set_layout = layout && set < layout->set_count ? layout->sets[set] : NULL;
    const struct set_binding *binding = set_layout ? set_layout_binding(set_layout, number) : NULL;
    if (binding && element >= binding->count)
        return SAMPLER_NONE;
    if (binding && binding->has_immutable_samplers) {
        bool in_pixels = element < IMMUTABLE_SAMPLERS_KNOWN && binding->immutable_pixel_samplers >> element & 1;
        return in_pixels ? SAMPLER_IN_PIXELS : SAMPLER_NORMALISED;
    }
    struct binding_location location = bindings_locate(device, bindings, set, number, element);
    uint64_t sampler = bindings_descriptor(device, &location, VK_DESCRIPTOR_TYPE_SAMPLER, element).detail;
    if (sampler_is_in_pixels(device, sampler))
        return SAMPLER_IN_PIXELS;
    return sampler || location.address ? SAMPLER_NORMALISED : SAMPLER_NONE;
}
