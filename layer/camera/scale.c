#include "camera/scale.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

#define USUAL_NEAR_M 0.1f
#define LEAST_NEAR_M 0.01f
#define MOST_NEAR_M 1.0f
#define USUAL_DISTANCE_M 6.0f /* of what a player mostly looks at */
#define LEAST_DISTANCE_M 1.5f
#define METRIC_RANGE 8.0f /* most games count in metres, so a guess this near 1 is taken for 1 */
#define OTHER_SCENE_RATIO 8.0f
#define OTHER_SCENE_FRAMES 60
#define MAX_SAMPLES 256

static float near_plane_of(const struct camera *camera)
{
    float ends[2];
    camera_stored_depth(camera, ends);
    float near_plane = ends[1] / ((ends[1] > 0 ? 1.0f : 0.0f) - ends[0]);
    return isnormal(near_plane) && near_plane > 0 ? near_plane : USUAL_NEAR_M;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float median(float *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_floats);
    return values[count / 2];
}

void scale_start(struct scale_guess *guess, const struct camera *world, const struct vote *votes, uint32_t count)
{
    if (guess->units_per_metre > 0)
        return;
    float near_plane = near_plane_of(world);
    bool metric = near_plane < MOST_NEAR_M * 1.05f;
    *guess = (struct scale_guess){metric ? 1 : near_plane / USUAL_NEAR_M, near_plane};

    /* A model viewer puts its near plane just before the model, and may have no depth buffer to show it. */
    float distances[CAMERA_MAX_VOTES];
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (votes[i].distance > near_plane)
            distances[kept++] = votes[i].distance;
    float most = kept && !metric ? median(distances, kept) / LEAST_DISTANCE_M : INFINITY;
    guess->by_models = most < guess->units_per_metre;
    guess->units_per_metre = MIN(guess->units_per_metre, most);
}

static void settle(struct scale_guess *guess)
{
    float by_depth = median(guess->distances, SCALE_DEPTH_FRAMES) / USUAL_DISTANCE_M;
    float scale = CLAMP(by_depth, guess->near_plane / MOST_NEAR_M, guess->near_plane / LEAST_NEAR_M);
    /* The first view may be of a wall or a vista, so it only overrules the near plane when they differ by much. */
    float range = guess->by_models ? 1.5f : guess->units_per_metre == 1 ? METRIC_RANGE : 3;
    if (scale > guess->units_per_metre * range || scale < guess->units_per_metre / range)
        guess->units_per_metre = scale;
}

void scale_add_depth(struct scale_guess *guess, const struct camera *world, const float *depths, size_t count)
{
    float ends[2];
    float distances[MAX_SAMPLES];
    size_t kept = 0;
    camera_stored_depth(world, ends);
    for (size_t i = 0; i < count; i += (count + MAX_SAMPLES - 1) / MAX_SAMPLES) {
        float distance = ends[1] / (depths[i] - ends[0]);
        if (depths[i] > 0 && depths[i] < 1 && distance > 0 && isfinite(distance))
            distances[kept++] = distance;
    }
    if (!kept || guess->depth_frames == SCALE_DEPTH_FRAMES)
        return;
    guess->distances[guess->depth_frames++] = median(distances, kept);
    if (guess->depth_frames == SCALE_DEPTH_FRAMES)
        settle(guess);
}

void scale_end_frame(struct scale_guess *guess, const struct camera *world)
{
    float ratio = near_plane_of(world) / guess->near_plane;
    guess->other_frames = ratio > OTHER_SCENE_RATIO || ratio < 1 / OTHER_SCENE_RATIO ? guess->other_frames + 1 : 0;
    if (guess->other_frames == OTHER_SCENE_FRAMES)
        guess->units_per_metre = 0;
}
