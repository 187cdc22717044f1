/* The buffer in which the GPU says which way up a draw reads the scene.
 *
 * A full-screen pass may flip the image. A variant of its fragment shader writes the sign of its UV gradient to a lane,
 * whose address is built into the shader. After the pass, the lane is copied to the slot of that one draw's ticket and
 * cleared, so other draws can use the same shader or lane. The CPU reads the slots as frames end. */
#pragma once

#include <stdint.h>

#define ANSWER_LANES 64
#define ANSWER_SLOTS 4096

struct answers {
    uint32_t lanes[ANSWER_LANES];
    struct answer_slot {
        uint32_t orientation; /* enum spirv_orientation, or 0 */
        uint32_t ticket;      /* written last */
    } slots[ANSWER_SLOTS];
    /* Not questions: a shader sets these to 1 when it meets a limit. */
    uint32_t has_full_turn_table, has_deep_dispatch;
};
