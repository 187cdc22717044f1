/* What a headset's lenses show of each eye's image. The layout is the same in 32 and 64 bits. */
#pragma once

#include <stdint.h>

#define HIDDEN_AREA_SIDES 32

/* A convex outline that holds all that can be seen, in the plane one metre ahead of the eye, x right and y up. Side k
 * faces k / LENS_SIDES of a turn from +x towards +y, and lies `reach[eye][k]` from the eye's axis. */
struct hidden_area_mesh {
    uint32_t known;
    float reach[2][HIDDEN_AREA_SIDES];
};
