/* Where a shot starts, and where it meets the world: found from one eye's depth. */
#pragma once

#include "base/view.h"

#include <stdbool.h>
#include <stddef.h>

/* The part of the axis that the eye can see, by its near and its far end. Both fields of an end change evenly along the
 * line in the image. */
struct sight {
    float uv[2][2];         /* 0 to 1 across the image, from its top left */
    float inverse_depth[2]; /* 1 / metres ahead of the eye */
    float start_m, slope;   /* a point that is d along the axis is start_m + slope * d ahead of the eye */
};

/* False if the eye sees none of it. */
bool sight_init(struct sight *sight, const struct view *eye, const struct pose *camera);

/* How far along the axis the world is, from stored depths at even steps along the line with both ends included.
 * A stored z is `depth_to_inverse`[0] * z + [1] in 1 / metres. 0 if the point is hidden from the eye. */
float sight_distance(const struct sight *sight, const float *depths, size_t count, const float depth_to_inverse[2]);

/* A square of the eye's image around the hand. The weapon hides the hand itself. */
struct hand_region {
    float corners[2][2]; /* 0 to 1 across the image */
    float inverse_depth; /* the hand's; 0 if the eye does not see it */
};

enum clearance {
    CLEARANCE_UNKNOWN,
    CLEARANCE_FREE,
    CLEARANCE_WALL,
};

struct hand_region hand_region_around(const struct view *eye, const float hand[3]);
/* Whether the hand is behind the world, from stored depths all over the square. */
enum clearance hand_region_clearance(const struct hand_region *region, const float *depths, size_t count,
                                     const float depth_to_inverse[2]);
/* False where a shot from the hand might pass a wall that stops one from the game's camera. */
bool shot_can_start(const float hand[3], const float camera[3], enum clearance clearance);
