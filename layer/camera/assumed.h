/* What stands in for a projection that cannot be read. */
#pragma once

#include <stdbool.h>

/* The fields mean what those of struct stereo_frame do. */
struct assumed_view {
    float fov[2], tangents[4], depth_to_inverse[2];
    bool is_guess; /* the player has given no field of view either */
};

/* `across_degrees` and `world_scale` are 0 where they are not given. `aspect` is the width over the height. */
struct assumed_view assumed_view(float across_degrees, float aspect, float world_scale, bool is_reversed);
