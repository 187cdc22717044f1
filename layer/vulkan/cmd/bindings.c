#include "vulkan/cmd/bindings.h"

#include "vulkan/cmd/event.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/sampler.h"

/* Descriptor buffers are slow to read, so only the start of an array in one is looked at. */
#define DESCRIPTOR_BUFFER_ELEMENTS_READ 8u

/* A fuller set is an engine's whole heap, which changes all the time and surely has the scene. */
#define SEARCHED_DESCRIPTORS 8192u

/* Where the descriptors of one binding are. */
struct location {
    const struct set_binding *binding;
    struct descriptor_set *set;
    const uint32_t *dynamic_offsets; /* the set's own */
    VkDeviceAddress address;         /* in a descriptor buffer */
    struct buffer_window window;     /* from that address on, if the buffer is open */
    const struct pushed_descriptor *pushed;
};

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
    struct state_slot *live[MAX_STATE_SLOTS];
    uint32_t count = state_sorted(cmd, 0, PACKET_GRAPHICS_BINDING, live);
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

static struct location locate_in_sets(const struct device *device, const struct bound_sets *bound, uint32_t set,
                                      uint32_t binding)
{
    struct location location = {.dynamic_offsets = bound->offsets};
    for (uint32_t i = 0; i <= set - bound->first; i++) {
        if (location.set)
            location.dynamic_offsets += location.set->layout->dynamic_count;
        location.set = OBJECT_GET(device, OBJECT_SET, bound->sets[i]);
    }
    location.binding = location.set ? set_layout_binding(location.set->layout, binding) : NULL;
    return location.binding ? location : (struct location){0};
}

static struct location locate_in_buffers(const struct device *device, const struct bindings *bindings,
                                         const struct bound_buffer_offsets *bound, uint32_t set, uint32_t binding)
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
        struct location location = {found, .address = buffers->buffers[index].address + offset};
        struct buffer_window whole = buffers->windows[index];
        if (offset < whole.size)
            location.window = (struct buffer_window){whole.bytes + offset, whole.size - offset};
        return location;
    }
    return (struct location){0};
}

static struct location locate(const struct device *device, const struct bindings *bindings, uint32_t set,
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
                return (struct location){.pushed = &pushed->descriptors[j]};
    }
    return (struct location){0};
}

static bool read_address(struct device *device, VkDeviceAddress address, void *bytes, size_t size, uint64_t frame)
{
    VkDeviceSize offset;
    VkBuffer buffer = buffer_at_address(device, address, &offset);
    return buffer && buffer_read(device, buffer, offset, bytes, size, frame);
}

static bool needs_lock(const struct location *location)
{
    return location->address && !location->window.bytes;
}

/* With objects->buffer_lock held, if the place needs it. */
static struct descriptor descriptor_at(struct device *device, const struct location *location, uint32_t element)
{
    if (location->pushed)
        return descriptor_from(location->pushed->type, &location->pushed->info);
    if (location->set && location->binding->first + element < location->set->count)
        return location->set->descriptors[location->binding->first + element];
    uint64_t bytes[MAX_DESCRIPTOR_BYTES / sizeof(uint64_t)];
    size_t size = location->address ? descriptor_buffer_size(device, location->binding->type) : 0;
    uint64_t offset = (uint64_t)element * size;
    if (!size || size > sizeof bytes)
        return (struct descriptor){0};
    if (offset + size <= location->window.size)
        memcpy(bytes, location->window.bytes + offset, size);
    else if (!needs_lock(location) || !read_address(device, location->address + offset, bytes, size, 0))
        return (struct descriptor){0};
    return descriptor_buffer_find(device, location->binding->type, bytes);
}

static void read_push_constants(const struct bindings *bindings, uint64_t offset, char *bytes, size_t size)
{
    memset(bytes, 0, size);
    for (uint32_t i = 0; i < bindings->count; i++) {
        const struct pushed_constants *pushed = bindings->slots[i]->data;
        if (STATE_KIND(bindings->slots[i]->key) != STATE_PUSH_CONSTANTS ||
            pushed->stages == VK_SHADER_STAGE_FRAGMENT_BIT)
            continue;
        uint64_t start = MAX(offset, pushed->offset), end = MIN(offset + size, pushed->offset + pushed->size);
        if (start < end)
            memcpy(bytes + (start - offset), pushed->bytes + (start - pushed->offset), (size_t)(end - start));
    }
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
    struct location location = locate(device, bindings, set, binding, element);
    /* By now it may be known that the GPU fills the buffer. */
    location.window = (struct buffer_window){0};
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
    struct descriptor descriptor = descriptor_at(device, &location, element);
    if (location.address)
        return descriptor.resource && read_address(device, descriptor.resource + offset, bytes, size, frame);
    if (location.set && descriptor_is_dynamic(location.binding->type))
        offset += location.dynamic_offsets[location.binding->first_dynamic + element];
    return buffer_read(device, (VkBuffer)descriptor.resource, descriptor.detail + offset, bytes, size, frame);
}

/* A bindless set is searched once after each change. */
static bool set_has_scaled_image(const struct device *device, struct descriptor_set *set)
{
    if (set->written_end > SEARCHED_DESCRIPTORS)
        return true;
    uint8_t known = atomic_load_explicit(&set->has_scene, memory_order_relaxed);
    for (const struct set_binding *binding = set->layout->bindings;
         !known && binding < set->layout->bindings + set->layout->binding_count; binding++) {
        uint32_t end = binding->count > 1 ? MIN(binding->first + binding->count, set->written_end) : 0;
        for (uint32_t i = binding->first; i < end && !known; i++)
            known = image_is_scaled(image_of_view(device, set->descriptors[i].resource)) ? 2 : 0;
    }
    atomic_store_explicit(&set->has_scene, known ? known : 1, memory_order_relaxed);
    return known == 2;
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
    struct location location = locate(device, bindings, set, number, element);
    if (needs_lock(&location))
        pthread_mutex_lock(&device->objects->buffer_lock);
    uint64_t sampler = descriptor_at(device, &location, element).detail;
    if (needs_lock(&location))
        pthread_mutex_unlock(&device->objects->buffer_lock);
    if (sampler_is_in_pixels(device, sampler))
        return SAMPLER_IN_PIXELS;
    return sampler || location.address ? SAMPLER_NORMALISED : SAMPLER_NONE;
}

static enum use_kind use_of(const struct command_buffer *cmd, const struct shader *shader, const struct image *image)
{
    const struct pass *pass = &cmd->pass;
    bool one_to_one = !shader->facts.reads_widely && pass->active && pass->shape.kind == SPIRV_PASS_SCALED &&
                      pass->shape.game.width >= image->game.width && image->level_count == 1 &&
                      viewport_cover(cmd) != COVER_SMALL;
    return one_to_one ? USE_READ : USE_READ_WIDELY;
}

struct bound_images {
    struct accesses *accesses;
    struct image *written;
    bool scene_in_array;
};

static void add_access(struct bound_images *found, const struct shader *shader, struct access_facts access)
{
    if (found->accesses->count < MAX_ACCESSES)
        found->accesses->all[found->accesses->count++] = access;
    else
        give_up(shader->hash, "it is bound to more of the scene's images than are followed");
}

static void examine_element(struct command_buffer *cmd, const struct shader *shader, uint32_t index,
                            const struct location *location, uint32_t element, struct bound_images *found,
                            struct variant_key *key)
{
    struct device *device = cmd->device;
    const struct spirv_image *used = &shader->facts.images[index];
    uint32_t bit = 1u << index;
    struct descriptor descriptor = descriptor_at(device, location, element);
    struct image *image = image_of_view(device, descriptor.resource);
    if (image && cmd->notes_uses && !used->input)
        event_use(cmd, image, used->written ? USE_WRITE : use_of(cmd, shader, image));
    if (!image)
        return;
    if (used->layered && image_has_eyes(image))
        key->bound.eye_arrays |= bit;
    struct access_facts access = {image_facts_of(image), used->depth ? ACCESS_READ_DEPTH : ACCESS_READ, (uint8_t)index};
    if (used->written && image_has_eyes(image)) {
        access.kind = ACCESS_WRITE;
        found->written = image_is_scaled(found->written) ? found->written : image;
        image_note_use(device, image, USE_PER_EYE);
    } else if (used->written || !classify_follows(&cmd->classifier, &access.image, shader->hash)) {
        return;
    } else if (used->array) {
        access.kind = ACCESS_ARRAY;
        found->scene_in_array = true;
    }
    add_access(found, shader, access);
}

/* The shader's image `index`, or the first elements if that is an array. */
static void examine_elements(struct command_buffer *cmd, const struct shader *shader, uint32_t index,
                             const struct location *location, struct bound_images *found, struct variant_key *key)
{
    bool is_array = shader->facts.images[index].array && location->binding;
    uint32_t count = is_array ? MIN(location->binding->count, DESCRIPTOR_BUFFER_ELEMENTS_READ) : 1;
    if (UNLIKELY(is_array && location->binding->count > count))
        give_up(shader->hash, "only the first 8 images of an array are looked at, so it may use the scene unseen");
    if (needs_lock(location))
        pthread_mutex_lock(&cmd->device->objects->buffer_lock);
    for (uint32_t element = 0; element < count; element++)
        examine_element(cmd, shader, index, location, element, found, key);
    if (needs_lock(location))
        pthread_mutex_unlock(&cmd->device->objects->buffer_lock);
}

struct image *bindings_images(struct command_buffer *cmd, enum packet_flag flag, const struct shader *shader,
                              struct variant_key *key, struct accesses *accesses)
{
    struct bound_images found = {accesses};
    accesses->count = 0;
    if (!shader || !shader->facts.image_count)
        return NULL;
    struct device *device = cmd->device;
    struct state_slot *room[MAX_STATE_SLOTS];
    struct bindings bindings = bindings_now(cmd, flag, room);
    for (uint32_t i = 0; i < shader->facts.image_count; i++) {
        const struct spirv_image *used = &shader->facts.images[i];
        if (used->input)
            add_access(&found, shader, (struct access_facts){.kind = ACCESS_ATTACHMENT});
        struct location location = locate(device, &bindings, used->set, used->binding, 0);
        bool reads_array_in_set = used->array && location.set && !used->written;
        if (!reads_array_in_set) {
            examine_elements(cmd, shader, i, &location, &found, key);
        } else if (!found.scene_in_array && set_has_scaled_image(device, location.set)) {
            found.scene_in_array = true;
            add_access(&found, shader, (struct access_facts){.kind = ACCESS_ARRAY});
        }
    }
    if (found.scene_in_array)
        event_use(cmd, NULL, USE_READ_WIDELY);
    return found.written;
}

VkExtent2D bindings_first_texture_size(struct command_buffer *cmd, const struct shader *shader)
{
    struct device *device = cmd->device;
    for (uint32_t i = 0; shader && i < shader->facts.image_count; i++) {
        const struct spirv_image *used = &shader->facts.images[i];
        if (used->written || used->input || used->array)
            continue;
        struct state_slot *room[MAX_STATE_SLOTS];
        struct bindings bindings = bindings_now(cmd, PACKET_GRAPHICS_BINDING, room);
        struct location location = locate(device, &bindings, used->set, used->binding, 0);
        if (needs_lock(&location))
            pthread_mutex_lock(&device->objects->buffer_lock);
        struct descriptor descriptor = descriptor_at(device, &location, 0);
        if (needs_lock(&location))
            pthread_mutex_unlock(&device->objects->buffer_lock);
        const struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, descriptor.resource);
        return view ? view->size : (VkExtent2D){0};
    }
    return (VkExtent2D){0};
}
