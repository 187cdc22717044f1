#include "controls/cinema.h"

#include "controls/geometry.h"

float cinema_nearest_convergence_m(const struct options *options, const float tangents[4])
{
    return options->cinema_width / (tangents[1] - tangents[0]);
}

float cinema_convergence_m(const struct options *options, const float tangents[4])
{
    return options->cinema_convergence > 0 ? options->cinema_convergence
                                           : cinema_nearest_convergence_m(options, tangents);
}

void cinema_views(const struct pose *origin, const float tangents[4], float separation_m, float convergence_m,
                  struct view views[2])
{
    for (int eye = 0; eye < 2; eye++) {
        float aside_m = (eye ? 0.5F : -0.5F) * separation_m;
        views[eye].pose = pose_moved(origin, aside_m, 0, 0);
        for (int edge = 0; edge < 4; edge++)
            views[eye].fov[edge] = atanf(tangents[edge] - (edge < 2 ? aside_m / convergence_m : 0));
    }
}
