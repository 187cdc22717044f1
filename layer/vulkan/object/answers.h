/* The buffer in which the GPU says which way up a draw reads the scene, and where a draw or a dispatch puts it.
 *
 * A full-screen pass may flip the image, or put it between bars. A variant of its shader writes a report to a lane,
 * whose address is built into the shader. After the pass, the lane is copied to the slot of that one draw's ticket and
 * cleared, so other draws can use the same shader or lane. The CPU reads the slots as frames end. */
#pragma once

#include "spirv/report.h"

#define ANSWER_LANES 64
#define ANSWER_SLOTS 4096

struct answers {
    struct spirv_report lanes[ANSWER_LANES];
    struct answer_slot {
        struct spirv_report report;
        uint32_t ticket; /* written last */
    } slots[ANSWER_SLOTS];
    /* Not questions: a shader sets these to 1 when it meets a limit. */
    uint32_t has_full_turn_table, has_deep_dispatch;
};
