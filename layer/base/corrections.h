/* The corrections that layer/spirv makes to a shader's screen-space arithmetic, as profiles and reports name them.
 * docs/shaders.md gives the pattern of each. A set of them has bit 1 << CORRECTION_X for each. */
#pragma once

#define CORRECTIONS(X)                                                                                                 \
    X(CORRECTION_UNPROJECTION, "unprojection")                                                                         \
    X(CORRECTION_SKY, "sky")                                                                                           \
    X(CORRECTION_PROJECTION, "projection")                                                                             \
    X(CORRECTION_REPROJECTION, "reprojection")                                                                         \
    X(CORRECTION_VELOCITY, "velocity")                                                                                 \
    X(CORRECTION_DEPTH_COMPARISON, "depth_comparison")                                                                 \
    X(CORRECTION_RAY_MARCH, "ray_march")                                                                               \
    X(CORRECTION_LIGHT_LISTS, "light_lists")                                                                           \
    X(CORRECTION_TEXEL_STEP, "texel_step")                                                                             \
    X(CORRECTION_SUBPIXEL, "subpixel")

#define CORRECTION_CONSTANT(constant, word) constant,
#define CORRECTION_WORD(constant, word) word,

enum correction {
    CORRECTIONS(CORRECTION_CONSTANT) CORRECTION_COUNT
};
