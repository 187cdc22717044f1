/* The matrices of the hypotheses in check/layout.h. Pure. */
#pragma once

#include "check/layout.h"
#include "ipc/frame.h"

/* As in shaders/check.comp: by eye, and column-major. */
struct check_hypotheses {
    float matrices[2][CHECK_HYPOTHESES][4][4];
};

/* How the game's camera has moved since the last look, as ipc_frame.camera_motion. */
struct check_motion {
    bool is_known; /* not after a cut or a frame that was left out; the matrix then has only the rest */
    float matrix[4][4];
};

/* Each fills some in, and returns a bit for each of those. */
uint32_t check_hypotheses_stereo(struct check_hypotheses *hypotheses, const struct ipc_poses *poses);
uint32_t check_hypotheses_motion(struct check_hypotheses *hypotheses, const struct ipc_poses *before,
                                 const struct ipc_poses *now, const struct check_motion *motion);
