/* A controller's model, small enough to be drawn on the CPU each refresh. */
#pragma once

#include "compositor/overlay/canvas.h"
#include "controls/hands.h"

#include <stddef.h>

#define MESH_TRIANGLES_MAX 4000
#define MESH_VERTICES_MAX 4000

struct mesh_vertex {
    float position_m[3];
    struct colour colour;
};

/* Triangles are anticlockwise from outside. The layout is that of the cache's files. */
struct mesh {
    uint32_t follows_aim; /* it is in the space of the aim pose, not of the grip */
    uint32_t vertex_count, triangle_count;
    struct mesh_vertex vertices[MESH_VERTICES_MAX];
    uint16_t triangles[MESH_TRIANGLES_MAX][3];
    /* Set by mesh_finish. */
    float normals[MESH_VERTICES_MAX][3];
    float centre_m[3], radius_m;
};

/* Checks the counts, indices and positions, and works out the rest. */
bool mesh_finish(struct mesh *mesh);

/* A plain controller that stands for any make. */
void mesh_build_plain(struct mesh *mesh, enum side side);

/* A model of any size. */
struct big_mesh {
    struct mesh_vertex *vertices;
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count;
};
/* Merges the vertices in each cell of the finest grid that leaves few enough triangles. */
bool mesh_reduce(struct mesh *mesh, const struct big_mesh *big);
