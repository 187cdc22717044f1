/* Draws a model as one eye sees it, for a quad that stands in its place. Layers have no depth between them, and this
 * way the hands are in front of the screen and the panel without a second projection layer. */
#pragma once

#include "compositor/overlay/mesh.h"
#include "controls/geometry.h"

#define MESH_IMAGE_PX 256

/* Room to work in. */
struct mesh_painter {
    float inverse_depth[MESH_IMAGE_PX * MESH_IMAGE_PX];
    struct painted_vertex {
        float x, y;
        float values[4]; /* inverse depth, red, green, blue */
    } vertices[MESH_VERTICES_MAX];
};

/* `canvas` is MESH_IMAGE_PX square. False, with nothing drawn, if the model is out of the eye's sight or touches it.
 */
bool mesh_paint(struct mesh_painter *painter, const struct canvas *canvas, const struct mesh *mesh,
                const struct pose *pose, const struct pose *eye, struct quad *quad);
