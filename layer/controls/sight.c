#include "controls/sight.h"

#include "controls/geometry.h"

#define NEAREST_M 0.25F
#define FARTHEST_M 500.0F
#define MIN_SLOPE 0.1F
/* How much nearer than the axis a surface may be, as a share, and still be what the axis has just entered. */
#define THICKNESS 0.15F

static float between(float a, float b, float share)
{
    return a + (b - a) * share;
}

bool sight_init(struct sight *sight, const struct view *eye, const struct pose *camera)
{
    struct pose to_eye = pose_inverse(&eye->pose), local = pose_compose(&to_eye, camera);
    float ahead[3], edges[4];
    pose_rotate(&local, (float[]){0, 0, -1}, ahead);
    for (int i = 0; i < 4; i++)
        edges[i] = tanf(eye->fov[i]);
    struct sight whole = {.start_m = -local.position[2], .slope = -ahead[2]};
    if (whole.slope < MIN_SLOPE)
        return false;
    const float ends_m[2] = {fmaxf(NEAREST_M, (NEAREST_M - whole.start_m) / whole.slope), FARTHEST_M};
    for (int end = 0; end < 2; end++) {
        struct pose point = pose_moved(&local, 0, 0, -ends_m[end]);
        whole.nearness[end] = -1 / point.position[2];
        for (size_t i = 0; i < 2; i++)
            whole.place[end][i] =
                (point.position[i] * whole.nearness[end] - edges[2 * i]) / (edges[2 * i + 1] - edges[2 * i]);
    }

    float shares[2] = {0, 1};
    for (int i = 0; i < 2; i++) {
        float from = whole.place[0][i], span = whole.place[1][i] - from;
        shares[0] = fmaxf(shares[0], fminf(-from / span, (1 - from) / span));
        shares[1] = fminf(shares[1], fmaxf(-from / span, (1 - from) / span));
    }
    *sight = whole;
    for (int end = 0; end < 2; end++) {
        sight->nearness[end] = between(whole.nearness[0], whole.nearness[1], shares[end]);
        for (int i = 0; i < 2; i++)
            sight->place[end][i] = between(whole.place[0][i], whole.place[1][i], shares[end]);
    }
    return shares[0] < shares[1];
}

float sight_distance(const struct sight *sight, const float *depths, size_t count, const float inverse_depth[2])
{
    float step = (sight->nearness[0] - sight->nearness[1]) / (float)(count - 1);
    bool in_the_open = false;
    for (size_t i = 0; i < count; i++) {
        float axis = sight->nearness[0] - step * (float)i, surface = inverse_depth[0] * depths[i] + inverse_depth[1];
        /* The axis may also pass behind something, such as the gun, and come out again. */
        if (in_the_open && surface >= axis && surface <= (axis + step) * (1 + THICKNESS))
            return (1 / fminf(surface, axis + step) - sight->start_m) / sight->slope;
        in_the_open = surface < axis;
    }
    return in_the_open ? (1 / sight->nearness[1] - sight->start_m) / sight->slope : 0;
}
