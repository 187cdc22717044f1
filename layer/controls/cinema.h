/* The two cameras of the cinema's 3D screen. */
#pragma once

#include "base/options.h"
#include "base/view.h"

/* Where the views must meet for far things to be as far apart on the screen as the cameras are. Any nearer, and the
 * eyes would have to turn outwards for them. `tangents` are of the game's own view: left, right, up, down. */
float cinema_nearest_convergence_m(const struct options *options, const float tangents[4]);

/* They stand beside the origin, and their views meet at the distance of convergence. */
void cinema_views(const struct pose *origin, const float tangents[4], float separation_m, float convergence_m,
                  struct view views[2]);

/* As the options have it. */
float cinema_convergence_m(const struct options *options, const float tangents[4]);
