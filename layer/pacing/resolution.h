/* Chooses how large the eyes are drawn, from the GPU time of the game's frames. Time is an argument.
 *
 * A size is a scale of the full width and height, in steps of 1 / RESOLUTION_STEPS. */
#pragma once

#include "pacing/recent.h"

#include <stdbool.h>

#define RESOLUTION_STEPS 16u

struct resolution {
    unsigned step;
    struct recent gpu_ns; /* of the frames at that step, since `since_ns` */
    int64_t since_ns, last_ns;
    unsigned frames, late_frames; /* since then too */

    int64_t roomy_since_ns; /* a larger step would have fitted since then; 0 if it would not */
    int64_t raised_ns;
    int64_t patience_ns; /* how long it must fit before it is tried */

    /* Before the last step down, until that has been judged; else 0. */
    unsigned former_step;
    int64_t former_gpu_ns;
    int64_t futile_until_ns, futile_hold_ns;
};

struct resolution_frame {
    int64_t now_ns;
    int64_t gpu_ns; /* 0: not measured */
    unsigned step;  /* that it was drawn with */
    int64_t budget_ns;
    unsigned least, most;
};

void resolution_init(struct resolution *resolution, unsigned step);
/* Returns whether `step` has changed. */
bool resolution_note(struct resolution *resolution, const struct resolution_frame *frame);
