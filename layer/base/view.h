/* Poses and cameras, as every part passes them around. The layout is the same in 32 and 64 bits. */
#pragma once

#include <math.h>
#include <stdint.h>

/* OpenXR's conventions: metres, +x right, +y up, -z ahead; the quaternion is x, y, z, w. */
struct pose {
    float position[3];
    float orientation[4];
};

struct view {
    struct pose pose;
    float fov[4]; /* radians: left, right, up, down */
};

/* The game's camera motion over many frames, so that it can be told between any two that have the same `number`. */
struct camera_path {
    float
        matrix[16];  /* column-major: takes a still point from the camera's space at the path's start to this frame's */
    uint32_t number; /* 0: there is none */
    uint32_t frames; /* since its start */
};

/* A scope's view is as high as the game's own, and this many times as wide as it is high. */
#define SCOPE_ASPECT (4.0F / 3)

static inline struct view scope_view(const struct pose *pose, float up_tangent)
{
    float right_rad = atanf(up_tangent * SCOPE_ASPECT), up_rad = atanf(up_tangent);
    return (struct view){*pose, {-right_rad, right_rad, up_rad, -up_rad}};
}

/* A game's projection. For a point at (x, y) in the camera's plane, x right, y up, and d game units ahead:
 *   clip.x = scale[0] * x + centre[0] * d      clip.z = depth_slope * d + depth_offset
 *   clip.y = up * scale[1] * y + centre[1] * d clip.w = d
 * `scale` is positive. `up` is +1 or -1: which way clip y points on the player's screen; shaders do not tell. */
struct projection {
    float scale[2];
    float centre[2];
    float depth_slope;
    float depth_offset;
};
