/* Decides, for each refresh, whether the eyes are synthesised and for which moment.
 *
 * Work that comes while the game's is on the GPU waits for it, or interrupts it at a price. So the image for such a
 * refresh is made together with the one before: the spare. */
#pragma once

#include "compositor/synthesis/cadence.h"
#include "compositor/synthesis/quality_limiter.h"
#include "gpu/synthesiser.h"

#include <semaphore.h>
#include <stdatomic.h>

/* What tells one image from another. */
struct take {
    uint64_t number;
    float phase;
    struct ipc_poses poses;
    enum effort effort;
    bool is_from_one_view;
};

/* Starts zeroed, but for `composer` and `gpu`, which is NULL if it cannot run the shaders. */
struct scheduler {
    const struct gpu *gpu;
    const struct composer *composer;
    struct cadence cadence;
    struct quality_limiter quality_limiter;
    /* The shortest yet: a runtime gives a late application longer periods, which must not raise the budget. */
    int64_t period_ns;

    /* The shaders are compiled on a thread of their own when they are first wanted. */
    sem_t compiled;
    bool compiler_started;
    struct synthesiser *_Atomic synthesiser;
    _Atomic bool has_failed; /* there are no shaders, or no memory for them to work in */

    struct take last;
    struct take spare; /* its number is 0 if there is none */
    struct ipc_poses spare_asked;
};

struct shot {
    struct synthesis_job
        job; /* with EFFORT_OFF, the current frame at phase 1, with its own poses unless it needs the warp */
    enum effort effort;
    struct ipc_poses asked; /* the head's, whichever the job has */
    bool fresh;             /* it differs from the last image */
};

struct shot_request {
    int64_t now_ns;
    int64_t period_ns;
    const struct ipc_slot *current;
    const struct ipc_slot *previous; /* may be NULL */
    struct ipc_poses poses;          /* of the head at this refresh */
    bool plain;                      /* show the frame as it was drawn, or warped and no more */
    VkExtent2D eye_extent;
};

enum readiness {
    SYNTHESIS_COMPILING,
    SYNTHESIS_READY,
    SYNTHESIS_IMPOSSIBLE,
};
/* The first call starts the compiler. A frame that needs the warp may be planned only once that is ready. */
enum readiness scheduler_readiness(struct scheduler *scheduler);

struct shot scheduler_plan(struct scheduler *scheduler, const struct shot_request *request);
/* Returns what paints the shot's eyes, or NULL for a plain one, which `shot` becomes if it cannot be synthesised. */
const struct compose_painter *scheduler_record(struct scheduler *scheduler, VkCommandBuffer commands,
                                               struct shot *shot);

bool scheduler_wants_spare(const struct scheduler *scheduler, const struct shot *shot);
/* After scheduler_record of such a shot. Takes the `poses` that are expected at the next refresh, and returns those to
 * draw the spare with, and its painter. False if there is nothing new to draw. */
bool scheduler_record_spare(struct scheduler *scheduler, VkCommandBuffer commands, const struct shot *shot,
                            struct ipc_poses *poses, const struct compose_painter **painter);
/* In place of scheduler_record, if the spare is as good as the shot. Then it sets `poses` to the spare's. */
bool scheduler_take_spare(struct scheduler *scheduler, const struct shot *shot, struct ipc_poses *poses);

/* The GPU time of the batch that the last shot was recorded in. */
void scheduler_measured(struct scheduler *scheduler, int64_t gpu_ns);
void scheduler_finish(struct scheduler *scheduler);
