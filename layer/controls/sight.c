#include "controls/sight.h"

#include "controls/geometry.h"

#define NEAREST_M 0.25F
#define FARTHEST_M 500.0F
#define MIN_SLOPE 0.1F
/* How much nearer than the axis a surface may be, as a fraction, and still be what the axis has just entered. */
#define THICKNESS 0.15F
#define AROUND_HAND_M 0.15F
/* Games keep walls about this far from their camera. */
#define BODY_RADIUS_M 0.4F
#define ARM_REACH_M 1.2F

static float between(float a, float b, float fraction)
{
    return a + (b - a) * fraction;
}

/* 0 to 1 across the eye's image, for a point that is ahead of it in its own space. */
static void project_to_uv(const struct view *eye, const float point[3], float uv[2])
{
    for (size_t i = 0; i < 2; i++) {
        float from = tanf(eye->fov[2 * i]), to = tanf(eye->fov[2 * i + 1]);
        uv[i] = (point[i] / -point[2] - from) / (to - from);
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
        whole.inverse_depth[end] = -1 / point.position[2];
        project_to_uv(eye, point.position, whole.uv[end]);
    }

    float fractions[2] = {0, 1};
    for (int i = 0; i < 2; i++) {
        float from = whole.uv[0][i], span = whole.uv[1][i] - from;
        fractions[0] = fmaxf(fractions[0], fminf(-from / span, (1 - from) / span));
        fractions[1] = fminf(fractions[1], fmaxf(-from / span, (1 - from) / span));
    }
    *sight = whole;
    for (int end = 0; end < 2; end++) {
        sight->inverse_depth[end] = between(whole.inverse_depth[0], whole.inverse_depth[1], fractions[end]);
        for (int i = 0; i < 2; i++)
            sight->uv[end][i] = between(whole.uv[0][i], whole.uv[1][i], fractions[end]);
    }
    return fractions[0] < fractions[1];
}

float sight_distance(const struct sight *sight, const float *depths, size_t count, const float depth_to_inverse[2])
{
    float step = (sight->inverse_depth[0] - sight->inverse_depth[1]) / (float)(count - 1);
    bool in_the_open = false;
    for (size_t i = 0; i < count; i++) {
        float axis = sight->inverse_depth[0] - step * (float)i,
              surface = depth_to_inverse[0] * depths[i] + depth_to_inverse[1];
        /* The axis may also pass behind something, such as the gun, and come out again. */
        if (in_the_open && surface >= axis && surface <= (axis + step) * (1 + THICKNESS))
            return (1 / fminf(surface, axis + step) - sight->start_m) / sight->slope;
        in_the_open = surface < axis;
    }
    return in_the_open ? (1 / sight->inverse_depth[1] - sight->start_m) / sight->slope : 0;
}

struct hand_region hand_region_around(const struct view *eye, const float hand[3])
{
    struct pose to_eye = pose_inverse(&eye->pose), local = pose_moved(&to_eye, hand[0], hand[1], hand[2]);
    const float *at = local.position;
    struct hand_region region = {0};
    float middle[2];
    if (-at[2] < AROUND_HAND_M)
        return region;
    project_to_uv(eye, at, middle);
    for (int end = 0; end < 2; end++) {
        float half_side_m = end ? AROUND_HAND_M : -AROUND_HAND_M;
        project_to_uv(eye, (float[]){at[0] + half_side_m, at[1] + half_side_m, at[2]}, region.corners[end]);
    }
    region.inverse_depth = quad_contains(middle) ? -1 / at[2] : 0;
    return region;
}

enum clearance hand_region_clearance(const struct hand_region *region, const float *depths, size_t count,
                                     const float depth_to_inverse[2])
{
    size_t seen = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        /* The nearer half of the range is a weapon's slice, or within twice the near plane. */
        if ((depths[i] > 0.5F) == (depth_to_inverse[0] > 0))
            continue;
        seen++;
        before += depth_to_inverse[0] * depths[i] + depth_to_inverse[1] > region->inverse_depth;
    }
    if (region->inverse_depth == 0 || 4 * seen < count)
        return CLEARANCE_UNKNOWN;
    return 2 * before > seen ? CLEARANCE_WALL : CLEARANCE_FREE;
}

bool shot_can_start(const float hand[3], const float camera[3], enum clearance clearance)
{
    float half_side_m = hypotf(hand[0] - camera[0], hand[2] - camera[2]);
    return clearance != CLEARANCE_WALL && fabsf(hand[1] - camera[1]) < ARM_REACH_M &&
           half_side_m < (clearance == CLEARANCE_FREE ? ARM_REACH_M : BODY_RADIUS_M);
}
