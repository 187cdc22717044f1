#include "spirv/shader.h"

#include <stdlib.h>

/* Running out of budget or memory here is no failure: the GPU still tells 2D from 3D, and nothing is patched. */
static void analyse(struct spirv_shader *shader)
{
    const struct reader *reader = &shader->reader;
    bool geometric = reader->stage < SPIRV_FRAGMENT;
    uint32_t member;
    if (geometric && !reader_builtin(reader, SpvStorageClassOutput, SpvBuiltInPosition, &member))
        return;
    if (geometric)
        shader->facts.position = SPIRV_POSITION_UNKNOWN;

    struct graph graph = {0};
    struct walk walk;
    if (walk_run(&walk, reader, &graph)) {
        if (geometric)
            shader_find_position(shader, &walk);
        else
            shader_find_screen_uses(shader, &walk);
    }
    walk_finish(&walk);
    graph_finish(&graph);
}

struct spirv_shader *spirv_shader_create(const struct spirv_source *source, const char **why)
{
    struct spirv_shader *shader = calloc(1, sizeof *shader);
    *why = shader ? reader_init(&shader->reader, source) : "out of memory";
    if (!*why && !shader_find_facts(shader))
        *why = "out of memory";
    if (*why) {
        spirv_shader_destroy(shader);
        return NULL;
    }
    analyse(shader);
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
