/* Poses, rays and quads. Yaw is about +y, with left positive; pitch is up positive; both are 0 along -z. */
#pragma once

#include "base/units.h"
#include "base/view.h"

#include <math.h>
#include <stdbool.h>

#define RADIANS(degrees) ((degrees) * (float)M_PI / 180)
#define SECONDS(ns) ((float)(ns)*1e-9F)

#define POSE_IDENTITY ((struct pose){.orientation = {0, 0, 0, 1}})

struct pose pose_from_angles(const float position[3], float yaw_rad, float pitch_rad);
/* `local`, given in `frame`'s space, in the space that `frame` is in. */
struct pose pose_compose(const struct pose *frame, const struct pose *local);
struct pose pose_inverse(const struct pose *pose);
/* The pose moved along its own axes. */
struct pose pose_moved(const struct pose *pose, float right_m, float up_m, float back_m);
void pose_rotate(const struct pose *pose, const float vector[3], float result[3]);
/* The way that the face is turned, also when it looks straight up or down. */
float pose_yaw(const struct pose *pose);
float pose_pitch(const struct pose *pose);
/* Between the directions in which two poses point. */
float pose_angle_between(const struct pose *a, const struct pose *b);
/* At `position`, with +z towards `viewer` and +y as near to `up` as that allows. */
struct pose pose_facing(const float position[3], const float viewer[3], const float up[3]);
/* Midway between the eyes. */
struct pose head_of(const struct view views[2]);

/* To -pi..pi. */
float wrap_angle(float angle_rad);
/* How much of the way to its goal something moves in `step_s`, if it covers 63% in `time_constant_s`. */
float ease(float step_s, float time_constant_s);

/* Its face is towards +z. */
struct quad {
    struct pose pose;
    float size_m[2];
};

/* Where the ray along `aim`'s -z meets the quad's plane from the front: 0 to 1 across the quad from its top left, and
 * beyond that outside it. False if it does not. */
bool quad_hit(const struct quad *quad, const struct pose *aim, float at[2]);
bool quad_contains(const float at[2]);
struct pose quad_point(const struct quad *quad, const float at[2]);
