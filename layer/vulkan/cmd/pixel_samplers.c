#include "vulkan/cmd/pixel_samplers.h"

#include "vulkan/core/give_up.h"
#include "vulkan/object/sampler.h"

/* Of an array that is indexed at run time. A longer one is an engine's heap, and too slow to search at each draw. */
#define MOST_SEARCHED_ELEMENTS 16

static void note_bound(struct command_buffer *cmd)
{
    cmd->has_pixel_samplers = true;
    cmd->dirty |= DIRTY_VERDICT;
}

void pixel_samplers_note_sets(struct command_buffer *cmd, const VkDescriptorSet *sets, uint32_t count)
{
    for (uint32_t i = 0; i < count && !cmd->has_pixel_samplers; i++)
        if (OBJECT_GET(cmd->device, OBJECT_PIXEL_SAMPLER_SET, sets[i]))
            note_bound(cmd);
}

void pixel_samplers_note_pushed(struct command_buffer *cmd, const struct pushed_set *pushed)
{
    if (pushed->set_layout->has_immutable_pixel_sampler)
        note_bound(cmd);
    for (const struct pushed_descriptor *each = pushed->descriptors; each < pushed->descriptors + pushed->count; each++)
        if (descriptor_has_sampler(each->type) && sampler_is_in_pixels(cmd->device, KEY(each->info.image.sampler)))
            note_bound(cmd);
}

void pixel_samplers_note_descriptor_buffers(struct command_buffer *cmd)
{
    if (cmd->device->modes.has_pixel_samplers)
        note_bound(cmd);
}

struct sampler_search {
    struct device *device;
    const struct pipeline *pipeline;
    struct bindings bindings;
    uint32_t mask;
    bool found_samplers;
};

/* Whether all that is bound in an array counts in pixels. */
static bool array_is_in_pixels(const struct sampler_search *search, const struct shader *shader,
                               const struct spirv_sampler *sampler)
{
    uint32_t counts[SAMPLER_KINDS] = {0};
    for (uint32_t element = 0; element < MOST_SEARCHED_ELEMENTS; element++)
        counts[bindings_sampler(search->device, &search->bindings, search->pipeline->layout, sampler->set,
                                sampler->binding, element)]++;
    if (counts[SAMPLER_IN_PIXELS] && counts[SAMPLER_NORMALISED])
        give_up(shader->hash, "it picks a sampler at run time, and only some have unnormalised coordinates; those read "
                              "in the wrong place");
    return counts[SAMPLER_IN_PIXELS] && !counts[SAMPLER_NORMALISED];
}

static void search_shader(struct sampler_search *search, const struct shader *shader)
{
    struct sampler_bits bits = sampler_bits_of(shader->facts.stage);
    for (uint32_t i = 0; i < shader->facts.sampler_count; i++) {
        const struct spirv_sampler *sampler = &shader->facts.samplers[i];
        bool in_pixels = sampler->element == SPIRV_ANY_ELEMENT
                             ? array_is_in_pixels(search, shader, sampler)
                             : bindings_sampler(search->device, &search->bindings, search->pipeline->layout,
                                                sampler->set, sampler->binding, sampler->element) == SAMPLER_IN_PIXELS;
        if (in_pixels && i < bits.count)
            search->mask |= 1u << (bits.first + i);
        else if (in_pixels)
            give_up(shader->hash,
                    "it has too many samplers; one with unnormalised coordinates reads in the wrong place");
        search->found_samplers = true;
    }
}

static void search_pipeline(struct sampler_search *search, const struct pipeline *pipeline)
{
    for (size_t i = 0; i < MAX_STAGES; i++)
        if (pipeline->shaders[i])
            search_shader(search, pipeline->shaders[i]);
    for (size_t i = 0; i < MAX_LIBRARIES; i++)
        if (pipeline->libraries[i])
            search_pipeline(search, pipeline->libraries[i]);
}

bool pixel_samplers_find(struct command_buffer *cmd, const struct pipeline *pipeline, struct variant_key *key)
{
    struct state_slot *room[MAX_STATE_SLOTS];
    enum packet_flag point = pipeline->compute ? PACKET_COMPUTE_BINDING : PACKET_GRAPHICS_BINDING;
    struct sampler_search search = {cmd->device, pipeline, bindings_now(cmd, point, room)};
    search_pipeline(&search, pipeline);
    key->bound.pixel_samplers = search.mask;
    return search.found_samplers;
}
