/* The scope, which shows the game's zoom since the eyes never do. */
#pragma once

#include "controls/aim.h"

/* Zero it to start. */
struct scope {
    bool shown;
    struct quad quad;
    float tangent; /* of half the height that it shows */
    bool round;
    float unzoomed_tangent;
};

/* `weapon` is NULL when no hand holds it. */
void scope_step(struct scope *scope, const struct options *options, const struct aim_camera *camera,
                const struct pose *head, const struct pose *weapon);
