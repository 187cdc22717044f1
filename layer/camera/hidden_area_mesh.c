#include "camera/hidden_area_mesh.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The image is judged at the crossings of a grid, edges included. */
#define GRID 512
/* In its steps. What can be seen may go on until the next crossing. */
#define MARGIN 1.5f

struct tangent_grid {
    float left, bottom, step[2];
};

static struct tangent_grid grid_of(const float fov[4])
{
    float left = tanf(fov[0]), bottom = tanf(fov[3]);
    return (struct tangent_grid){left, bottom, {(tanf(fov[1]) - left) / GRID, (tanf(fov[2]) - bottom) / GRID}};
}

static void facing(unsigned side, float normal[2])
{
    float angle = 2 * (float)M_PI * (float)side / HIDDEN_AREA_SIDES;
    normal[0] = cosf(angle);
    normal[1] = sinf(angle);
}

typedef bool grid_row[GRID + 1];

/* Runtimes put their triangles' edges on the image's, where rounding must not leave a crossing in sight. */
static void hide_triangle(float corners[3][2], grid_row *hidden)
{
    const float slack = 0.01f;
    float area = (corners[1][0] - corners[0][0]) * (corners[2][1] - corners[0][1]) -
                 (corners[2][0] - corners[0][0]) * (corners[1][1] - corners[0][1]);
    if (!isnormal(area))
        return;
    float low = fminf(fminf(corners[0][1], corners[1][1]), corners[2][1]);
    float high = fmaxf(fmaxf(corners[0][1], corners[1][1]), corners[2][1]);
    int last_row = (int)CLAMP(floorf(high + slack), -1, GRID);
    for (int y = (int)CLAMP(ceilf(low - slack), 0, GRID + 1); y <= last_row; y++) {
        float left = INFINITY, right = -INFINITY, height = CLAMP((float)y, low, high);
        for (int i = 0; i < 3; i++) {
            const float *from = corners[i], *to = corners[(i + 1) % 3];
            float along = (height - from[1]) / (to[1] - from[1]);
            if (along >= 0 && along <= 1) {
                left = fminf(left, from[0] + along * (to[0] - from[0]));
                right = fmaxf(right, from[0] + along * (to[0] - from[0]));
            }
        }
        left = fmaxf(ceilf(left - slack), 0);
        right = fminf(floorf(right + slack), GRID);
        if (left <= right)
            memset(&hidden[y][(int)left], true, (size_t)(right - left) + 1);
    }
}

static bool surround(grid_row *hidden, struct tangent_grid grid, float reach[HIDDEN_AREA_SIDES])
{
    float normals[HIDDEN_AREA_SIDES][2];
    for (unsigned side = 0; side < HIDDEN_AREA_SIDES; side++) {
        facing(side, normals[side]);
        reach[side] = 0;
    }
    for (int y = 0; y <= GRID; y++) {
        const bool *first = memchr(hidden[y], false, sizeof *hidden), *last = memrchr(hidden[y], false, sizeof *hidden);
        for (unsigned side = 0; first && side < HIDDEN_AREA_SIDES; side++) {
            float x = (float)((normals[side][0] > 0 ? last : first) - hidden[y]);
            reach[side] = fmaxf(reach[side], normals[side][0] * (grid.left + x * grid.step[0]) +
                                                 normals[side][1] * (grid.bottom + (float)y * grid.step[1]));
        }
    }
    bool around_axis = true;
    for (unsigned side = 0; side < HIDDEN_AREA_SIDES; side++) {
        around_axis &= reach[side] > 0;
        reach[side] += MARGIN * fmaxf(grid.step[0], grid.step[1]);
    }
    return around_axis;
}

bool hidden_area_from_triangles(const float (*vertices)[2], size_t vertex_count, const uint32_t *indices,
                                size_t index_count, const float fov[4], float reach[HIDDEN_AREA_SIDES])
{
    for (size_t i = 0; i < index_count; i++)
        if (indices[i] >= vertex_count)
            return false;
    struct tangent_grid grid = grid_of(fov);
    grid_row *hidden = calloc(GRID + 1, sizeof *hidden);
    for (size_t first = 0; hidden && first + 3 <= index_count; first += 3) {
        float corners[3][2];
        for (size_t i = 0; i < 3; i++) {
            corners[i][0] = (vertices[indices[first + i]][0] - grid.left) / grid.step[0];
            corners[i][1] = (vertices[indices[first + i]][1] - grid.bottom) / grid.step[1];
        }
        hide_triangle(corners, hidden);
    }
    bool found = hidden && surround(hidden, grid, reach);
    free(hidden);
    return found;
}

void hidden_area_corners(const float reach[HIDDEN_AREA_SIDES], const float fov[4], float corners[HIDDEN_AREA_SIDES][2])
{
    struct tangent_grid grid = grid_of(fov);
    for (unsigned side = 0; side < HIDDEN_AREA_SIDES; side++) {
        unsigned next = (side + 1) % HIDDEN_AREA_SIDES;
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

float hidden_area_fraction(const float reach[HIDDEN_AREA_SIDES], const float fov[4])
{
    struct tangent_grid grid = grid_of(fov);
    float normals[HIDDEN_AREA_SIDES][2], seen = 0, width = GRID * grid.step[0];
    for (unsigned side = 0; side < HIDDEN_AREA_SIDES; side++)
        facing(side, normals[side]);
    const int rows = 64;
    for (int row = 0; row < rows; row++) {
        float y = grid.bottom + ((float)row + 0.5f) * grid.step[1] * GRID / (float)rows, left = grid.left,
              right = left + width;
        for (unsigned side = 0; side < HIDDEN_AREA_SIDES; side++) {
            float limit = (reach[side] - normals[side][1] * y) / normals[side][0];
            if (normals[side][0] > 0)
                right = fminf(right, limit);
            else
                left = fmaxf(left, limit);
        }
        seen += fmaxf(right - left, 0);
    }
    return 1 - seen / ((float)rows * width);
}
