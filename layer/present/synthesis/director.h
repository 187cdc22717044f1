/* Decides, for each refresh, whether the eyes are synthesised and for which moment. */
#pragma once

#include "present/synthesis/cadence.h"
#include "present/synthesis/governor.h"
#include "present/synthesis/synthesiser.h"

#include <pthread.h>
#include <stdatomic.h>

/* Starts zeroed, but for `composer` and `gpu`, which is NULL if it cannot run the shaders. */
struct director {
    const struct gpu *gpu;
    const struct composer *composer;
    struct cadence cadence;
    struct governor governor;
    /* The shortest yet: a runtime gives a late application longer periods, which must not raise the budget. */
    int64_t period_ns;

    /* The shaders are compiled on a thread of their own when they are first wanted. */
    pthread_t compiler;
    bool compiler_started;
    struct synthesiser *_Atomic synthesiser;
    bool out_of_memory;

    /* The last image. */
    uint64_t number;
    float phase;
    struct link_poses poses;
    enum effort effort;
};

struct shot {
    struct synthesis_job job; /* with EFFORT_OFF, the current frame at phase 1 with its own poses */
    enum effort effort;
    bool fresh; /* it differs from the last image */
};

struct shot_request {
    int64_t now_ns;
    int64_t period_ns;
    const struct link_slot *current;
    const struct link_slot *previous; /* may be NULL */
    struct link_poses poses;          /* of the head at this refresh */
    bool plain;                       /* show the frame as it was drawn */
};

struct shot director_plan(struct director *director, const struct shot_request *request);
/* Returns what paints the shot's eyes, or NULL for a plain one, which `shot` becomes if it cannot be synthesised. */
const struct compose_painter *director_record(struct director *director, VkCommandBuffer commands, struct shot *shot);
/* The GPU time of the batch that the last shot was recorded in. */
void director_measured(struct director *director, int64_t gpu_ns);
void director_finish(struct director *director);
