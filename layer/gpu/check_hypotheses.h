/* The matrices of the hypotheses in check/layout.h. Pure. */
#pragma once

#include "check/layout.h"
#include "ipc/frame.h"

/* As in shaders/check.comp: by eye, and column-major. */
struct check_hypotheses {
    float matrices[2][CHECK_HYPOTHESES][4][4];
};

/* Each fills some in, and returns the TRIES_ bits of those that are worth trying. */
uint32_t check_hypotheses_stereo(struct check_hypotheses *hypotheses, const struct ipc_poses *poses);
uint32_t check_hypotheses_motion(struct check_hypotheses *hypotheses, const struct ipc_frame *before,
                                 const struct ipc_frame *now);
