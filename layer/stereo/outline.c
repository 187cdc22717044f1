#include "stereo/outline.h"

#include "base/util.h"

#include <math.h>

/* The picture is judged at the crossings of a grid, edges included. */
#define GRID 128
/* In its steps. What can be seen goes on until the next crossing; the rest is for the compositor's filters. */
#define MARGIN 1.5f

struct grid {
    float left, bottom, step[2];
};

static struct grid grid_of(const float fov[4])
{
    float left = tanf(fov[0]), bottom = tanf(fov[3]);
    return (struct grid){left, bottom, {(tanf(fov[1]) - left) / GRID, (tanf(fov[2]) - bottom) / GRID}};
}

static void facing(unsigned side, float normal[2])
{
    float angle = 2 * (float)M_PI * (float)side / LENS_SIDES;
    normal[0] = cosf(angle);
    normal[1] = sinf(angle);
}

/* Runtimes put their triangles' edges on the picture's, where rounding must not leave a crossing in sight. */
static void hide_triangle(float corners[3][2], bool hidden[GRID + 1][GRID + 1])
{
    const float slack = 0.01f;
    float area = (corners[1][0] - corners[0][0]) * (corners[2][1] - corners[0][1]) -
                 (corners[2][0] - corners[0][0]) * (corners[1][1] - corners[0][1]);
    if (!isnormal(area))
        return;
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        float least = fminf(fminf(corners[0][axis], corners[1][axis]), corners[2][axis]);
        float most = fmaxf(fmaxf(corners[0][axis], corners[1][axis]), corners[2][axis]);
        low[axis] = (int)CLAMP(ceilf(least - slack), 0, GRID + 1);
        high[axis] = (int)CLAMP(floorf(most + slack), -1, GRID);
    }
    for (int y = low[1]; y <= high[1]; y++) {
        for (int x = low[0]; x <= high[0]; x++) {
            bool inside = true;
            for (int i = 0; i < 3 && inside; i++) {
                const float *from = corners[i], *to = corners[(i + 1) % 3];
                float across = to[0] - from[0], up = to[1] - from[1];
                float side = across * ((float)y - from[1]) - up * ((float)x - from[0]);
                inside = copysignf(1, area) * side >= -slack * (fabsf(across) + fabsf(up));
            }
            hidden[y][x] |= inside;
        }
    }
}

bool outline_from_triangles(const float (*vertices)[2], size_t vertex_count, const uint32_t *indices,
                            size_t index_count, const float fov[4], float reach[LENS_SIDES])
{
    struct grid grid = grid_of(fov);
    bool hidden[GRID + 1][GRID + 1] = {0};
    for (size_t first = 0; first + 3 <= index_count; first += 3) {
        float corners[3][2];
        for (size_t i = 0; i < 3; i++) {
            if (indices[first + i] >= vertex_count)
                return false;
            corners[i][0] = (vertices[indices[first + i]][0] - grid.left) / grid.step[0];
            corners[i][1] = (vertices[indices[first + i]][1] - grid.bottom) / grid.step[1];
        }
        hide_triangle(corners, hidden);
    }
    for (unsigned side = 0; side < LENS_SIDES; side++) {
        float normal[2], farthest = 0;
        facing(side, normal);
        for (int y = 0; y <= GRID; y++) {
            int x = normal[0] > 0 ? GRID : 0;
            while (x >= 0 && x <= GRID && hidden[y][x])
                x += normal[0] > 0 ? -1 : 1;
            if (x >= 0 && x <= GRID)
                farthest = fmaxf(farthest, normal[0] * (grid.left + (float)x * grid.step[0]) +
                                               normal[1] * (grid.bottom + (float)y * grid.step[1]));
        }
        if (!(farthest > 0))
            return false;
        reach[side] = farthest + MARGIN * fmaxf(grid.step[0], grid.step[1]);
    }
    return true;
}

void outline_corners(const float reach[LENS_SIDES], const float fov[4], float corners[LENS_SIDES][2])
{
    struct grid grid = grid_of(fov);
    for (unsigned side = 0; side < LENS_SIDES; side++) {
        unsigned next = (side + 1) % LENS_SIDES;
        float a[2], b[2];
        facing(side, a);
        facing(next, b);
        float determinant = a[0] * b[1] - a[1] * b[0];
        float x = (reach[side] * b[1] - reach[next] * a[1]) / determinant;
        float y = (reach[next] * a[0] - reach[side] * b[0]) / determinant;
        corners[side][0] = 2 * (x - grid.left) / (GRID * grid.step[0]) - 1;
        corners[side][1] = 1 - 2 * (y - grid.bottom) / (GRID * grid.step[1]);
    }
}

float outline_hidden_share(const float reach[LENS_SIDES], const float fov[4])
{
    struct grid grid = grid_of(fov);
    float normals[LENS_SIDES][2], seen = 0, width = GRID * grid.step[0];
    for (unsigned side = 0; side < LENS_SIDES; side++)
        facing(side, normals[side]);
    for (int row = 0; row < GRID; row++) {
        float y = grid.bottom + ((float)row + 0.5f) * grid.step[1], left = grid.left, right = left + width;
        for (unsigned side = 0; side < LENS_SIDES; side++) {
            float limit = (reach[side] - normals[side][1] * y) / normals[side][0];
            if (normals[side][0] > 0)
                right = fminf(right, limit);
            else
                left = fmaxf(left, limit);
        }
        seen += fmaxf(right - left, 0);
    }
    return 1 - seen / (GRID * width);
}
