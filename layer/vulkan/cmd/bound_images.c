/* What a shader's images are bound to: as a draw or a dispatch is recorded, and again as it is submitted. */
#include "vulkan/cmd/bound_images.h"

#include "base/eye_block.h"
#include "classify/guess.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/size_slots.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/core/give_up.h"

#include <math.h>

/* Descriptor buffers are slow to read, so no more of an array than this is looked at. */
#define ELEMENTS_READ 8u
/* A single-pass downsampler stores to an array with an image for each level. */
#define STORED_ELEMENTS_READ 16u
/* A fuller set is an engine's whole heap, which changes all the time and surely has the scene. */
#define SEARCHED_DESCRIPTORS 8192u
/* Writing descriptors late is an engine's habit, which shows in any of its draws. So past this many in a pass, as in a
 * HUD of hundreds, only the first with each pipeline is looked at twice. */
#define DRAWS_CHECKED 32u
#define MOST_PHASES 64

struct uniform_source {
    struct device *device;
    const struct bindings *bindings;
    uint64_t frame; /* 0 while recording, when only push constants are final */
};

static bool read_index(void *context, uint32_t set, uint32_t binding, uint32_t element, uint64_t offset, void *bytes,
                       size_t size)
{
    const struct uniform_source *source = context;
    return (source->frame || set == SPIRV_SET_PUSH_CONSTANTS) &&
           bindings_read(source->device, source->bindings, set, binding, element, offset, bytes, size, source->frame);
}

static uint32_t find_elements(struct device *device, struct bindings bindings, const struct shader *shader,
                              uint64_t frame, uint32_t elements[SPIRV_MAX_IMAGES])
{
    bindings.stage = shader->facts.stage == SPIRV_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT : VK_SHADER_STAGE_FRAGMENT_BIT;
    struct uniform_source source = {device, &bindings, frame};
    return spirv_evaluate_elements(shader->analysis, &(struct spirv_uniforms){read_index, &source}, elements);
}

static VkDescriptorType type_of(const struct spirv_image *used)
{
    return used->storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static uint64_t view_at(struct device *device, const struct binding_location *location, const struct spirv_image *used,
                        uint32_t element)
{
    return bindings_descriptor(device, location, type_of(used), element).resource;
}

uint8_t bound_image_phases(const struct image *image, size_t axis)
{
    const struct render_size *render_size = image ? image->render_size : NULL;
    return render_size ? (uint8_t)fminf(ceilf(render_size->scale[axis] - 1e-4f), MOST_PHASES) : 1;
}

/* Its image is empty for a plain texture, and for a store to one layer. */
static struct access_facts access_to(const struct device *device, const struct spirv_image *used, uint32_t index,
                                     const struct image *image)
{
    enum access_kind read = used->depth ? ACCESS_READ_DEPTH : ACCESS_READ;
    struct access_facts access = {.kind = used->written ? ACCESS_WRITE : read, .index = (uint8_t)index};
    bool may_be_single_scene = image && !used->written && inference_may_be_single_scene(&device->inference, image->id);
    if (may_be_single_scene || (image && image_has_eyes(image)))
        access.image = image_facts_of(image);
    return access;
}

/* Recording. */

struct image_search {
    struct command_buffer *cmd;
    const struct shader *shader;
    const struct pass_facts *pass; /* NULL for a dispatch */
    uint64_t guess_user;
    struct variant_key *key;
    struct accesses *accesses;
    struct bindings bindings;
    struct image *written;
    uint32_t doubted; /* a bit for each image that uniforms, which are not final yet, may turn off */
    bool scene_in_array, uses_unseen_scene, is_unsettled;
};

static void add_access(struct image_search *search, struct access_facts access)
{
    if (search->accesses->count < MAX_ACCESSES)
        search->accesses->all[search->accesses->count++] = access;
    else
        give_up(search->shader->hash, "it is bound to more of the scene's images than are followed");
}

static enum use_kind use_of(const struct command_buffer *cmd, const struct shader *shader, const struct image *image)
{
    const struct pass *pass = &cmd->pass;
    bool one_to_one = !shader->facts.reads_widely && pass->active && pass->shape.kind == SPIRV_PASS_SCALED &&
                      pass->shape.game.width >= image->game.width && image->level_count == 1 &&
                      viewport_cover(cmd) != COVER_SMALL;
    return one_to_one ? USE_READ : USE_READ_WIDELY;
}

static void note_image(struct image_search *search, uint32_t index, struct image *image)
{
    struct command_buffer *cmd = search->cmd;
    const struct spirv_image *used = &search->shader->facts.images[index];
    if (cmd->notes_uses && !used->input)
        event_use(cmd, image, used->written ? USE_WRITE : use_of(cmd, search->shader, image));
    if (used->layered && image_has_eyes(image))
        search->key->bound.eye_arrays |= 1u << index;
    if (used->written && image_has_eyes(image)) {
        search->written = image_is_scaled(search->written) ? search->written : image;
        image_note_use(cmd->device, image, USE_PER_EYE);
    }
}

static void add_settled(struct image_search *search, uint32_t index, struct image *image)
{
    if (!image)
        return;
    const struct spirv_image *used = &search->shader->facts.images[index];
    struct access_facts access = access_to(search->cmd->device, used, index, NULL);
    access.image = image_facts_of(image);
    note_image(search, index, image);
    if (used->written ? !image_has_eyes(image)
                      : !classify_follows(&search->cmd->classifier, &access.image, search->shader->hash))
        return;
    if (used->array && !used->fixed && !used->written) {
        access.kind = ACCESS_ARRAY;
        search->scene_in_array = true;
    }
    add_access(search, access);
}

static void add_unsettled(struct image_search *search, uint32_t index, struct image *image)
{
    struct access_facts access = access_to(search->cmd->device, &search->shader->facts.images[index], index, image);
    access.guess = classify_access(&search->cmd->classifier, search->pass, search->shader->hash, &access);
    if (image)
        note_image(search, index, image);
    search->is_unsettled = true;
    add_access(search, access);
}

static void add_guessed(struct image_search *search, uint32_t index, uint8_t guess)
{
    const struct spirv_image *used = &search->shader->facts.images[index];
    struct access_facts access = access_to(search->cmd->device, used, index, NULL);
    access.guess = guess;
    access.unseen = true;
    access.image.size_slot =
        model_guess(search->cmd->classifier.model, search->pass, search->guess_user, index + GUESS_OF_SIZE_SLOT) %
        EYE_BLOCK_SIZES;
    if (used->layered && guess & GUESS_EYES)
        search->key->bound.eye_arrays |= 1u << index;
    bool needs_phases = !search->pass && used->written && guess & GUESS_SCALED;
    if (needs_phases)
        search->key->size_slot = size_slot_for_key(search->cmd->device, (uint8_t)access.image.size_slot);
    for (size_t axis = 0; needs_phases && axis < 2; axis++)
        search->key->phases[axis] = search->cmd->compute->last_phases[axis];
    search->uses_unseen_scene |= (guess & (GUESS_SCENE | GUESS_SCALED)) != 0;
    search->is_unsettled = true;
    add_access(search, access);
}

/* A stage that is turned off may still have the scene bound. With any other image, the verdict is the same either way.
 */
static bool has_scene_in_doubt(const struct image_search *search, uint32_t index,
                               const struct binding_location *location, uint32_t element)
{
    if (!(search->doubted >> index & 1))
        return false;
    const struct command_buffer *cmd = search->cmd;
    const struct spirv_image *used = &search->shader->facts.images[index];
    const struct image *image = image_of_view(cmd->device, view_at(cmd->device, location, used, element));
    struct access_facts access = access_to(cmd->device, used, index, image);
    return classify_access(&cmd->classifier, search->pass, search->shader->hash, &access) & GUESS_SCENE;
}

static void examine_image(struct image_search *search, uint32_t index, const struct binding_location *location,
                          uint32_t element)
{
    const struct command_buffer *cmd = search->cmd;
    const struct spirv_image *used = &search->shader->facts.images[index];
    bool is_late = !used->input && (element == SPIRV_ANY_ELEMENT || bindings_may_change(location));
    bool is_doubted = !is_late && has_scene_in_doubt(search, index, location, element);
    bool may_change = is_late || is_doubted;
    uint8_t guess = may_change ? model_guess(cmd->classifier.model, search->pass, search->guess_user, index) : 0;
    if (!guess && element == SPIRV_ANY_ELEMENT)
        guess = used->written ? GUESS_PLAIN : GUESS_EITHER;
    if (guess) {
        add_guessed(search, index, guess);
        return;
    }
    struct image *image = image_of_view(cmd->device, view_at(cmd->device, location, used, element));
    bool is_checked = !search->pass || cmd->draws < DRAWS_CHECKED || cmd->dirty & DIRTY_PIPELINE;
    if (is_doubted || (is_late && is_checked))
        add_unsettled(search, index, image);
    else
        add_settled(search, index, image);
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

/* The shader picks an element for each invocation, from `first` on. */
static void examine_array(struct image_search *search, uint32_t index, const struct binding_location *location,
                          uint32_t first)
{
    struct device *device = search->cmd->device;
    const struct spirv_image *used = &search->shader->facts.images[index];
    uint32_t count = location->binding ? location->binding->count : 1;
    if (!used->written && (location->set || count > ELEMENTS_READ)) {
        if (!search->scene_in_array && (!location->set || set_has_scaled_image(device, location->set))) {
            search->scene_in_array = true;
            add_access(search, (struct access_facts){.kind = ACCESS_ARRAY});
        }
        return;
    }
    if (count > STORED_ELEMENTS_READ)
        give_up(search->shader->hash, "it picks an image to store to from a long array, and only the first that it may "
                                      "pick are looked at");
    /* What follows a table's start in a heap may be another shader's. */
    if (count > STORED_ELEMENTS_READ && first) {
        examine_image(search, index, location, first);
        return;
    }
    for (uint32_t element = 0; element < (count > STORED_ELEMENTS_READ ? ELEMENTS_READ : count); element++)
        add_settled(search, index, image_of_view(device, view_at(device, location, used, element)));
}

static void keep_for_submit(struct image_search *search, enum packet_flag flag)
{
    struct command_buffer *cmd = search->cmd;
    struct unsettled_images unsettled = {search->pass ? cmd->graphics : cmd->compute,
                                         bindings_freeze_point(cmd, flag),
                                         {search->key->phases[0], search->key->phases[1]},
                                         cmd->notes_uses};
    event_add(cmd, (struct event){.kind = EVENT_UNSETTLED, .unsettled = unsettled});
}

struct image *bindings_images(struct command_buffer *cmd, const struct draw_facts *draw, const struct shader *shader,
                              struct variant_key *key, struct accesses *accesses)
{
    accesses->count = 0;
    if (!shader || !shader->facts.image_count)
        return NULL;
    struct state_slot *room[MAX_STATE_SLOTS];
    enum packet_flag flag = draw ? PACKET_GRAPHICS_BINDING : PACKET_COMPUTE_BINDING;
    const struct pass_facts *pass = draw ? &cmd->classifier.pass : NULL;
    struct image_search search = {
        cmd, shader, pass, guess_user(shader->hash, draw), key, accesses, bindings_now(cmd, flag, room)};
    uint32_t elements[SPIRV_MAX_IMAGES];
    search.doubted = find_elements(cmd->device, search.bindings, shader, 0, elements);
    for (uint32_t i = 0; i < shader->facts.image_count; i++) {
        const struct spirv_image *used = &shader->facts.images[i];
        if (elements[i] == SPIRV_NO_ELEMENT)
            continue;
        if (used->input)
            add_access(&search, (struct access_facts){.kind = ACCESS_ATTACHMENT});
        struct binding_location location =
            bindings_locate(cmd->device, &search.bindings, used->set, used->binding, elements[i]);
        if (used->array && !used->fixed)
            examine_array(&search, i, &location, elements[i]);
        else
            examine_image(&search, i, &location, elements[i]);
    }
    if (search.scene_in_array || search.uses_unseen_scene)
        event_use(cmd, NULL, USE_READ_WIDELY);
    if (search.is_unsettled)
        keep_for_submit(&search, flag);
    return search.written;
}

VkExtent2D bindings_first_texture_size(struct command_buffer *cmd, const struct shader *shader)
{
    struct device *device = cmd->device;
    for (uint32_t i = 0; shader && i < shader->facts.image_count; i++) {
        const struct spirv_image *used = &shader->facts.images[i];
        if (used->written || used->input || (used->array && !used->fixed))
            continue;
        struct state_slot *room[MAX_STATE_SLOTS];
        struct bindings bindings = bindings_now(cmd, PACKET_GRAPHICS_BINDING, room);
        uint32_t elements[SPIRV_MAX_IMAGES];
        find_elements(device, bindings, shader, 0, elements);
        if (elements[i] >= SPIRV_NO_ELEMENT)
            continue;
        struct binding_location location = bindings_locate(device, &bindings, used->set, used->binding, elements[i]);
        const struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, view_at(device, &location, used, elements[i]));
        return view ? view->size : (VkExtent2D){0};
    }
    return (VkExtent2D){0};
}

/* The submit. */

void bound_images_locate(struct device *device, const struct unsettled_images *unsettled, uint64_t frame,
                         uint32_t elements[SPIRV_MAX_IMAGES])
{
    find_elements(device, unsettled->bindings, unsettled->pipeline->facts.reader, frame, elements);
}

/* Returns whether the dispatch was recorded with enough. */
static bool note_phases(const struct unsettled_images *unsettled, const struct image *image)
{
    bool enough = true;
    for (size_t axis = 0; axis < 2; axis++) {
        unsettled->pipeline->last_phases[axis] = bound_image_phases(image, axis);
        enough &= unsettled->phases[axis] >= bound_image_phases(image, axis);
    }
    return enough;
}

static struct image *submitted_image(struct device *device, const struct unsettled_images *unsettled,
                                     const struct spirv_image *used, uint32_t element)
{
    if (element == SPIRV_NO_ELEMENT)
        return NULL;
    struct binding_location location = bindings_locate(device, &unsettled->bindings, used->set, used->binding, element);
    location.is_submitted = true;
    return image_of_view(device, view_at(device, &location, used, element));
}

struct image *bound_images_settle(struct device *device, const struct unsettled_images *unsettled, uint32_t element,
                                  struct access_facts *access)
{
    const struct spirv_image *used = &unsettled->pipeline->facts.reader->facts.images[access->index];
    /* Only the GPU knows the index. */
    if (element == SPIRV_ANY_ELEMENT) {
        if (used->written)
            give_up(unsettled->pipeline->facts.reader->hash, "the image that it stores to could not be found");
        else
            access->kind = ACCESS_ARRAY;
        return NULL;
    }
    struct image *image = submitted_image(device, unsettled, used, element);
    struct access_facts truth = access_to(device, used, access->index, image);
    if (!access->unseen && truth.image.id == access->image.id) {
        access->guess = 0;
        return NULL;
    }
    bool has_phases = unsettled->pipeline->compute && used->written && image_is_scaled(image);
    if (has_phases && !note_phases(unsettled, image) && access->unseen)
        access->guess = GUESS_EYES;
    /* It was recorded with another scale, which is as bad as taking it for a texture. */
    if (image_is_scaled(image) && access->image.size_slot && access->image.size_slot != truth.image.size_slot)
        access->guess = GUESS_PLAIN;
    access->image = truth.image;
    access->unseen = true;
    return truth.image.id ? image : NULL;
}
