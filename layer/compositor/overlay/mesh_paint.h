/* Draws a model as one eye sees it, for a quad that stands in its place. Layers have no depth between them, and this
 * way the hands are in front of the screen and the panel without a second projection layer. */
#pragma once

#include "compositor/overlay/mesh.h"
#include "controls/geometry.h"

#define MESH_PICTURE_PX 256

/* Room to work in. */
struct mesh_painter {
    float nearness[MESH_PICTURE_PX * MESH_PICTURE_PX];
    struct painted_vertex {
        float x, y;
        float values[4]; /* nearness, red, green, blue */
    } vertices[MESH_VERTICES_MAX];
};

/* `canvas` is MESH_PICTURE_PX square. False, with nothing drawn, if the model is out of the eye's sight or touches it.
 */
bool mesh_paint(struct mesh_painter *painter, const struct canvas *canvas, const struct mesh *mesh,
                const struct pose *pose, const struct pose *eye, struct quad *quad);
