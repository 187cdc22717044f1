#include "camera/assumed.h"

#include <cglm/cglm.h>

#define USUAL_ACROSS_DEGREES 90.0f
/* Unreal has 10 cm, Unity 30 and Godot 5. The far plane is taken to be at infinity. */
#define USUAL_NEAR_UNITS 0.1f

struct assumed_view assumed_view(float across_degrees, float aspect, float world_scale, bool is_reversed)
{
    const bool is_guess = !(across_degrees > 0);
    const float right = tanf(glm_rad(is_guess ? USUAL_ACROSS_DEGREES : across_degrees) / 2), up = right / aspect;
    const float at_near_plane = (world_scale > 0 ? world_scale : 1) / USUAL_NEAR_UNITS;
    return (struct assumed_view){
        .fov = {2 * atanf(right), 2 * atanf(up)},
        .tangents = {-right, right, up, -up},
        .depth_to_inverse = {is_reversed ? at_near_plane : -at_near_plane, is_reversed ? 0 : at_near_plane},
        .is_guess = is_guess,
    };
}
