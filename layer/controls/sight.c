#include "controls/sight.h"

#include "controls/geometry.h"

#define NEAREST_M 0.25F
#define FARTHEST_M 500.0F
#define MIN_SLOPE 0.1F
/* How much nearer than the axis a surface may be, as a share, and still be what the axis has just entered. */
#define THICKNESS 0.15F
#define AROUND_HAND_M 0.15F
/* Games keep walls about this far from their camera. */
#define BODY_RADIUS_M 0.4F
#define ARM_REACH_M 1.2F

static float between(float a, float b, float share)
{
    return a + (b - a) * share;
}

/* 0 to 1 across the eye's picture, for a point that is ahead of it in its own space. */
static void place_in_picture(const struct view *eye, const float point[3], float place[2])
{
    for (size_t i = 0; i < 2; i++) {
        float from = tanf(eye->fov[2 * i]), to = tanf(eye->fov[2 * i + 1]);
        place[i] = (point[i] / -point[2] - from) / (to - from);
    }
}

bool sight_init(struct sight *sight, const struct view *eye, const struct pose *camera)
{
    struct pose to_eye = pose_inverse(&eye->pose), local = pose_compose(&to_eye, camera);
    float ahead[3];
    pose_rotate(&local, (float[]){0, 0, -1}, ahead);
    struct sight whole = {.start_m = -local.position[2], .slope = -ahead[2]};
    if (whole.slope < MIN_SLOPE)
        return false;
    const float ends_m[2] = {fmaxf(NEAREST_M, (NEAREST_M - whole.start_m) / whole.slope), FARTHEST_M};
    for (int end = 0; end < 2; end++) {
        struct pose point = pose_moved(&local, 0, 0, -ends_m[end]);
        whole.nearness[end] = -1 / point.position[2];
        place_in_picture(eye, point.position, whole.place[end]);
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

struct hand_region reach_around(const struct view *eye, const float hand[3])
{
    struct pose to_eye = pose_inverse(&eye->pose), local = pose_moved(&to_eye, hand[0], hand[1], hand[2]);
    const float *at = local.position;
    struct hand_region reach = {0};
    float middle[2];
    if (-at[2] < AROUND_HAND_M)
        return reach;
    place_in_picture(eye, at, middle);
    for (int end = 0; end < 2; end++) {
        float aside_m = end ? AROUND_HAND_M : -AROUND_HAND_M;
        place_in_picture(eye, (float[]){at[0] + aside_m, at[1] + aside_m, at[2]}, reach.corners[end]);
    }
    reach.nearness = quad_contains(middle) ? -1 / at[2] : 0;
    return reach;
}

enum clearance reach_clearance(const struct hand_region *reach, const float *depths, size_t count,
                               const float inverse_depth[2])
{
    size_t seen = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        /* The nearer half of the range is a weapon's slice, or within twice the near plane. */
        if ((depths[i] > 0.5F) == (inverse_depth[0] > 0))
            continue;
        seen++;
        before += inverse_depth[0] * depths[i] + inverse_depth[1] > reach->nearness;
    }
    if (reach->nearness == 0 || 4 * seen < count)
        return CLEARANCE_UNKNOWN;
    return 2 * before > seen ? CLEARANCE_WALL : CLEARANCE_FREE;
}

bool shot_can_start(const float hand[3], const float camera[3], enum clearance clearance)
{
    float aside_m = hypotf(hand[0] - camera[0], hand[2] - camera[2]);
    return clearance != CLEARANCE_WALL && fabsf(hand[1] - camera[1]) < ARM_REACH_M &&
           aside_m < (clearance == CLEARANCE_FREE ? ARM_REACH_M : BODY_RADIUS_M);
}
