#include "spirv/analysis/shader.h"

#include <stdlib.h>

/* False when memory ran out. Running out of budget is no failure: the GPU still tells 2D from 3D. */
static bool analyse(struct spirv_shader *shader)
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
    shader->facts.too_complex = !walk_run(&walk, reader, &graph);
    if (!shader->facts.too_complex)
        (geometric ? shader_find_position : shader_find_screen_uses)(shader, &walk);
    bool enough_memory = !graph.out_of_memory && !shader->uniforms.out_of_memory;
    walk_finish(&walk);
    graph_finish(&graph);
    return enough_memory;
}

struct spirv_shader *spirv_shader_create(const struct spirv_source *source, const char **why)
{
    struct spirv_shader *shader = calloc(1, sizeof *shader);
    *why = shader ? reader_init(&shader->reader, source) : "out of memory";
    if (!*why && !(shader_find_facts(shader) && analyse(shader)))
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
    free(shader->ranges);
    free(shader->screen.sites);
    free(shader->screen.patches);
    free(shader);
}

const struct spirv_facts *spirv_shader_facts(const struct spirv_shader *shader)
{
    return &shader->facts;
}
