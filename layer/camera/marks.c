#include "camera/marks.h"

#include <cglm/cglm.h>
#include <string.h>

#define UNSEEN_INVERSE_DEPTH 0.1f
#define NEAREST_M 0.3f
#define FRACTION_EACH_FRAME 0.3f

/* The cells from `low` to `high` that a span of tangents reaches, between two edges of the view. */
static void cells_within(float middle, float half, float first_edge, float last_edge, int *low, int *high)
{
    float per_tangent = EYE_MARKS_SIDE / (last_edge - first_edge);
    float cell = (middle - first_edge) * per_tangent;
    float radius = fabsf(half * per_tangent);
    *low = (int)fminf(fmaxf(floorf(cell - radius), 0), EYE_MARKS_SIDE);
    *high = (int)fmaxf(fminf(floorf(cell + radius), EYE_MARKS_SIDE - 1), -1);
}

/* A cell that has its first depth shows it at once. */
static void note_seen(struct marks *marks, bool found[EYE_MARKS_SIDE][EYE_MARKS_SIDE])
{
    for (int row = 0; row < EYE_MARKS_SIDE; row++) {
        for (int column = 0; column < EYE_MARKS_SIDE; column++) {
            if (found[row][column] && !marks->seen[row][column]) {
                marks->shown[row][column] = marks->target[row][column];
                marks->seen[row][column] = true;
            }
        }
    }
}

void marks_add_depth(struct marks *marks, const struct stereo_depths *depths)
{
    versor to_game;
    versor from_eye;
    vec3 eye;
    memcpy(to_game, depths->origin.orientation, sizeof to_game);
    memcpy(from_eye, depths->view.pose.orientation, sizeof from_eye);
    glm_quat_conjugate(to_game, to_game);
    glm_quat_mul(to_game, from_eye, from_eye);
    for (int i = 0; i < 3; i++)
        eye[i] = depths->view.pose.position[i] - depths->origin.position[i];
    glm_quat_rotatev(to_game, eye, eye);

    const float *fov = depths->view.fov;
    const float *game = depths->game_tangents;
    const float corner[2] = {tanf(fov[0]), tanf(fov[2])};
    const float step[2] = {(tanf(fov[1]) - corner[0]) / STEREO_DEPTHS_SIDE,
                           (tanf(fov[3]) - corner[1]) / STEREO_DEPTHS_SIDE};
    bool found[EYE_MARKS_SIDE][EYE_MARKS_SIDE] = {0};
    for (int i = 0; i < STEREO_DEPTHS_SIDE * STEREO_DEPTHS_SIDE; i++) {
        int sample_row = i / STEREO_DEPTHS_SIDE;
        float inverse_m = fmaxf(depths->depth_to_inverse[0] * depths->stored[i] + depths->depth_to_inverse[1], 0);
        vec3 point = {corner[0] + step[0] * ((float)(i % STEREO_DEPTHS_SIDE) + 0.5f),
                      corner[1] + step[1] * ((float)sample_row + 0.5f), -1};
        glm_quat_rotatev(from_eye, point, point);
        glm_vec3_muladds(eye, inverse_m, point);
        float ahead = -point[2];
        if (!(ahead > 0.1f))
            continue;
        int low[2];
        int high[2];
        for (int axis = 0; axis < 2; axis++)
            cells_within(point[axis] / ahead, step[axis] / 2 / ahead, game[2 * axis], game[2 * axis + 1], &low[axis],
                         &high[axis]);
        inverse_m = fminf(inverse_m / ahead, 1 / NEAREST_M);
        for (int row = low[1]; row <= high[1]; row++) {
            for (int column = low[0]; column <= high[0]; column++) {
                marks->target[row][column] = fmaxf(found[row][column] ? marks->target[row][column] : 0, inverse_m);
                found[row][column] = true;
            }
        }
    }
    note_seen(marks, found);
}

void marks_step(struct marks *marks)
{
    for (int row = 0; row < EYE_MARKS_SIDE; row++)
        for (int column = 0; column < EYE_MARKS_SIDE; column++)
            marks->shown[row][column] += FRACTION_EACH_FRAME * (marks->target[row][column] - marks->shown[row][column]);
}

void marks_fill_block(const struct marks *marks, float up, float world_scale, struct eye_block *block)
{
    for (int row = 0; row < EYE_MARKS_SIDE; row++) {
        float *stored = block->marks[up > 0 ? EYE_MARKS_SIDE - 1 - row : row];
        for (int column = 0; column < EYE_MARKS_SIDE; column++)
            stored[column] =
                (marks->seen[row][column] ? marks->shown[row][column] : UNSEEN_INVERSE_DEPTH) / world_scale;
    }
}
