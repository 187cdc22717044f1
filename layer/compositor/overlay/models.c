#include "compositor/overlay/models.h"

#include "base/process.h"
#include "compositor/overlay/model_file.h"

#include <stdatomic.h>
#include <stdio.h>

/* They last as long as the process, so that the thread never has to be waited for. */
static struct pair {
    const char *name;
    bool asked;
    atomic_bool ready[2];
} pairs[LAYOUT_COUNT] = {
    [LAYOUT_FRAME] = {"frame_controller"},
    [LAYOUT_TOUCH] = {"oculus_quest2_controller"},
    [LAYOUT_INDEX] = {"valve_controller_knu_1_0"},
};
static struct mesh own[LAYOUT_COUNT][2];
static struct mesh plain[2];

static void *load(void *context)
{
    struct pair *pair = context;
    for (int side = LEFT; side <= RIGHT; side++) {
        char name[64];
        (void)snprintf(name, sizeof name, "%s_%s", pair->name, side == LEFT ? "left" : "right");
        if (!model_file_load(&own[pair - pairs][side], name))
            break;
        pair->ready[side] = true;
    }
    return NULL;
}

const struct mesh *models_get(enum controller_layout layout, enum side side)
{
    struct pair *pair = &pairs[layout];
    pthread_t thread;
    if (pair->name && !pair->asked && thread_start(&thread, "unflat-models", load, pair))
        pthread_detach(thread);
    pair->asked = true;
    if (pair->ready[side])
        return &own[layout][side];
    if (!plain[side].vertex_count)
        mesh_build_plain(&plain[side], side);
    return &plain[side];
}
