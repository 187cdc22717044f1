/* Where the axis of the game's camera, along which it shoots, meets the world: found from one eye's depth. */
#pragma once

#include "base/view.h"

#include <stdbool.h>
#include <stddef.h>

/* The part of the axis that the eye can see, by its near and its far end. Both fields of an end change evenly along the
 * line in the picture. */
struct sight {
    float place[2][2];    /* 0 to 1 across the picture, from its top left */
    float nearness[2];    /* 1 / metres ahead of the eye */
    float start_m, slope; /* a point that is d along the axis is start_m + slope * d ahead of the eye */
};

/* False if the eye sees none of it. */
bool sight_init(struct sight *sight, const struct view *eye, const struct pose *camera);

/* How far along the axis the world is, from stored depths at even steps along the line with both ends included.
 * `inverse_depth` is as in struct link_frame. 0 if the place is hidden from the eye. */
float sight_distance(const struct sight *sight, const float *depths, size_t count, const float inverse_depth[2]);
