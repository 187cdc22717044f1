/* What a shader with spirv_rewrite.feedback_address says of how it passes a picture on. It starts as zeros. */
#pragma once

#include <stdint.h>

struct spirv_report {
    uint32_t orientation; /* enum spirv_orientation, or 0; only a fragment shader can tell */
    /* Over the pixels that read from inside the picture, by axis. Each is the bits of a float that is not negative, and
     * is kept by an atomic maximum, so the least values are stored inverted. */
    uint32_t last_pixel[2]; /* its centre, in the game's pixels */
    uint32_t inverted_first_pixel[2];
    uint32_t inverted_least_uv[2];
};
