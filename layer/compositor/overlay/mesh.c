#include "compositor/overlay/mesh.h"

#include "base/util.h"
#include "controls/geometry.h"

#include <cglm/cglm.h>
#include <stdlib.h>
#include <string.h>

/* Nothing that is held in a hand reaches this far from it. */
#define REACH_M 1.0F

static void bounds_of(const struct mesh_vertex *vertices, size_t count, vec3 box[2])
{
    glm_aabb_invalidate(box);
    for (size_t i = 0; i < count; i++) {
        glm_vec3_minv(box[0], (float *)vertices[i].position_m, box[0]);
        glm_vec3_maxv(box[1], (float *)vertices[i].position_m, box[1]);
    }
}

static bool within_reach(const struct mesh_vertex *vertices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(glm_vec3_norm((float *)vertices[i].position_m) < REACH_M))
            return false;
    return count > 0;
}

bool mesh_finish(struct mesh *mesh)
{
    if (mesh->vertex_count > MESH_VERTICES_MAX || mesh->triangle_count > MESH_TRIANGLES_MAX || !mesh->triangle_count ||
        !within_reach(mesh->vertices, mesh->vertex_count))
        return false;
    memset(mesh->normals, 0, sizeof mesh->normals);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint16_t *corners = mesh->triangles[i];
        if (MAX(MAX(corners[0], corners[1]), corners[2]) >= mesh->vertex_count)
            return false;
        vec3 one, other, normal;
        glm_vec3_sub(mesh->vertices[corners[1]].position_m, mesh->vertices[corners[0]].position_m, one);
        glm_vec3_sub(mesh->vertices[corners[2]].position_m, mesh->vertices[corners[0]].position_m, other);
        glm_vec3_cross(one, other, normal);
        /* In square millimetres: cglm takes anything much smaller for zero. */
        for (int j = 0; j < 3; j++)
            glm_vec3_muladds(normal, 1e6F, mesh->normals[corners[j]]);
    }
    vec3 box[2];
    bounds_of(mesh->vertices, mesh->vertex_count, box);
    glm_aabb_center(box, mesh->centre_m);
    mesh->radius_m = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        glm_vec3_normalize(mesh->normals[i]);
        mesh->radius_m = fmaxf(mesh->radius_m, glm_vec3_distance(mesh->centre_m, mesh->vertices[i].position_m));
    }
    return mesh->radius_m > 0;
}

struct pebble {
    float centre_mm[3], radii_mm[3];
    float pitch_degrees;
    float flatness; /* 1 is an ellipsoid; less flattens its top and bottom */
    int rings;
    struct colour colour;
};

static void add_pebble(struct mesh *mesh, const struct pebble *pebble, float mirror)
{
    int around = 2 * pebble->rings;
    const float *at = pebble->centre_mm;
    struct pose pose =
        pose_from_angles((vec3){at[0] * mirror / 1000, at[1] / 1000, at[2] / 1000}, 0, RADIANS(pebble->pitch_degrees));
    int first = (int)mesh->vertex_count;
    for (int ring = 0; ring <= pebble->rings; ring++) {
        float down_rad = GLM_PIf * (float)ring / (float)pebble->rings;
        float out = powf(fabsf(sinf(down_rad)), pebble->flatness) / 1000;
        float up = copysignf(powf(fabsf(cosf(down_rad)), pebble->flatness), cosf(down_rad)) / 1000;
        for (int i = 0; i < around; i++) {
            float turn_rad = 2 * GLM_PIf * (float)i / (float)around;
            const float *radii = pebble->radii_mm;
            struct pose point =
                pose_moved(&pose, radii[0] * out * sinf(turn_rad), radii[1] * up, radii[2] * out * cosf(turn_rad));
            struct mesh_vertex *vertex = &mesh->vertices[mesh->vertex_count++];
            memcpy(vertex->position_m, point.position, sizeof point.position);
            vertex->colour = pebble->colour;
            int here = first + ring * around + i;
            int next = first + ring * around + (i + 1) % around;
            const uint16_t pair[2][3] = {{here - around, here, next}, {here - around, next, next - around}};
            if (ring) {
                memcpy(mesh->triangles[mesh->triangle_count], pair, sizeof pair);
                mesh->triangle_count += 2;
            }
        }
    }
}

void mesh_build_plain(struct mesh *mesh, enum side side)
{
    static const struct pebble right_hand[] = {
        {{0, -4, 34}, {32, 12, 34}, 0, 0.55F, 12, {188, 193, 204, 255}},   /* head */
        {{0, -42, 78}, {17, 58, 19}, -48, 0.7F, 10, {150, 156, 170, 255}}, /* handle */
        {{0, -23, 22}, {8, 15, 6}, 20, 0.7F, 5, {60, 64, 76, 255}},        /* trigger */
        {{10, 12, 24}, {4, 6, 4}, 0, 0.5F, 4, {40, 43, 52, 255}},          /* stick */
        {{10, 18, 24}, {10, 3, 10}, 0, 0.6F, 6, {60, 64, 76, 255}},        /* its cap */
        {{-14, 8, 28}, {6, 3, 6}, 0, 0.6F, 5, {38, 104, 190, 255}},        /* buttons */
        {{-7, 8, 45}, {6, 3, 6}, 0, 0.6F, 5, {38, 104, 190, 255}},
    };
    mesh->follows_aim = true;
    mesh->vertex_count = mesh->triangle_count = 0;
    for (size_t i = 0; i < COUNT_OF(right_hand); i++)
        add_pebble(mesh, &right_hand[i], side == RIGHT ? 1 : -1);
    mesh_finish(mesh);
}

#define GRID_MAX 128
#define NO_VERTEX UINT16_MAX

struct reduction {
    const struct big_mesh *big;
    vec3 corner_m;
    float size_m;
    uint32_t *cells; /* of each vertex */
    uint16_t cell_vertices[GRID_MAX * GRID_MAX * GRID_MAX];
    float sums[MESH_VERTICES_MAX][7]; /* position, colour, count */
};

/* Makes the triangles. False as soon as there are too many. */
static bool cluster(struct reduction *work, int grid, struct mesh *mesh)
{
    const struct big_mesh *big = work->big;
    for (size_t i = 0; i < big->vertex_count; i++) {
        work->cells[i] = 0;
        for (int axis = 0; axis < 3; axis++) {
            float along = (big->vertices[i].position_m[axis] - work->corner_m[axis]) / work->size_m;
            work->cells[i] = work->cells[i] * grid + MIN((int)(along * (float)grid), grid - 1);
        }
    }
    memset(work->cell_vertices, 0xff, sizeof(uint16_t) * grid * grid * grid);
    mesh->vertex_count = mesh->triangle_count = 0;
    for (size_t i = 0; i < big->triangle_count; i++) {
        const uint32_t *corners = big->triangles[i];
        uint32_t cells[3] = {work->cells[corners[0]], work->cells[corners[1]], work->cells[corners[2]]};
        if (cells[0] == cells[1] || cells[1] == cells[2] || cells[2] == cells[0])
            continue;
        if (mesh->triangle_count == MESH_TRIANGLES_MAX || mesh->vertex_count + 3 > MESH_VERTICES_MAX)
            return false;
        for (int j = 0; j < 3; j++) {
            if (work->cell_vertices[cells[j]] == NO_VERTEX)
                work->cell_vertices[cells[j]] = (uint16_t)mesh->vertex_count++;
            mesh->triangles[mesh->triangle_count][j] = work->cell_vertices[cells[j]];
        }
        mesh->triangle_count++;
    }
    return true;
}

static void average(struct reduction *work, struct mesh *mesh)
{
    for (size_t i = 0; i < work->big->vertex_count; i++) {
        const struct mesh_vertex *from = &work->big->vertices[i];
        const float *at = from->position_m;
        const float values[] = {at[0], at[1], at[2], from->colour.red, from->colour.green, from->colour.blue, 1};
        uint16_t merged = work->cell_vertices[work->cells[i]];
        for (size_t j = 0; merged != NO_VERTEX && j < COUNT_OF(values); j++)
            work->sums[merged][j] += values[j];
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const float *sum = work->sums[i];
        mesh->vertices[i] = (struct mesh_vertex){
            {sum[0] / sum[6], sum[1] / sum[6], sum[2] / sum[6]},
            {(uint8_t)(sum[3] / sum[6]), (uint8_t)(sum[4] / sum[6]), (uint8_t)(sum[5] / sum[6]), 255}};
    }
}

bool mesh_reduce(struct mesh *mesh, const struct big_mesh *big)
{
    if (!within_reach(big->vertices, big->vertex_count))
        return false;
    struct reduction *work = calloc(1, sizeof *work);
    uint32_t *cells = calloc(big->vertex_count, sizeof *cells);
    bool ok = work && cells;
    if (ok) {
        vec3 box[2], size_m;
        bounds_of(big->vertices, big->vertex_count, box);
        glm_vec3_sub(box[1], box[0], size_m);
        glm_vec3_copy(box[0], work->corner_m);
        work->size_m = fmaxf(glm_vec3_max(size_m), 1e-6F);
        work->big = big;
        work->cells = cells;
        int grid = 1;
        for (int step = GRID_MAX / 2; step; step /= 2)
            grid += cluster(work, grid + step, mesh) ? step : 0;
        cluster(work, grid, mesh);
        average(work, mesh);
        ok = mesh_finish(mesh);
    }
    free(cells);
    free(work);
    return ok;
}
