#include "spirv/analysis/shader.h"

#include "spirv/analysis/steering.h"

#include <stdlib.h>

/* Before rasterisation only Position matters, so a value that was not followed costs nothing once that is known. The
 * stages after the first often pass it on, and have no matrix to find. */
static uint32_t position_give_ups(const struct spirv_shader *shader, uint32_t give_ups)
{
    if (shader->facts.position != SPIRV_POSITION_UNKNOWN)
        return give_ups & (1u << SPIRV_TOO_COMPLEX | 1u << SPIRV_DEEP_BRANCHES);
    return !give_ups && shader->reader.stage == SPIRV_VERTEX ? 1u << SPIRV_UNKNOWN_POSITION : give_ups;
}

/* False when memory ran out. Running out of budget is no failure: the GPU still tells 2D from 3D. */
static bool analyse(struct spirv_shader *shader, uint32_t corrections_off)
{
    const struct reader *reader = &shader->reader;
    bool geometric = reader->stage < SPIRV_FRAGMENT;
    uint32_t member;
    if (geometric && !reader_builtin(reader, SpvStorageClassOutput, SpvBuiltInPosition, &member))
        return true;
    if (geometric)
        shader->facts.position = SPIRV_POSITION_UNKNOWN;

    struct graph graph = {0};
    struct walk walk;
    uint32_t give_ups = 0;
    bool walked = walk_run(&walk, reader, &graph, &give_ups);
    if (walked && !geometric)
        shader_find_elements(shader, &walk);
    if (walked && geometric)
        shader_find_position(shader, &walk);
    else if (walked)
        shader_find_screen_space_uses(shader, &walk, corrections_off);
    /* Searching adds nodes too. Whatever else was missed follows from this. */
    if (!walked || graph.full)
        give_ups = 1u << SPIRV_TOO_COMPLEX;
    shader->facts.give_ups |= geometric ? position_give_ups(shader, give_ups) : give_ups;
    bool enough_memory = !graph.out_of_memory && !shader->uniforms.out_of_memory;
    walk_finish(&walk);
    graph_finish(&graph);
    return enough_memory;
}

struct spirv_shader *spirv_shader_create(const struct spirv_source *source, const char **why)
{
    struct spirv_shader *shader = calloc(1, sizeof *shader);
    *why = shader ? reader_init(&shader->reader, source) : "out of memory";
    if (!*why &&
        !(shader_find_facts(shader) && shader_find_steering(shader) && analyse(shader, source->corrections_off)))
        *why = "out of memory";
    if (*why) {
        spirv_shader_destroy(shader);
        return NULL;
    }
    return shader;
}

void spirv_shader_destroy(struct spirv_shader *shader)
{
    if (!shader)
        return;
    reader_finish(&shader->reader);
    graph_finish(&shader->uniforms);
    element_plan_finish(&shader->elements);
    free(shader->ranges);
    free(shader->screen.sites);
    free(shader->screen.patches);
    free(shader);
}

const struct spirv_facts *spirv_shader_facts(const struct spirv_shader *shader)
{
    return &shader->facts;
}
