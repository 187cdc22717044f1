/* Wavefront OBJ text, as far as a controller's model needs: positions, faces and texture coordinates. */
#pragma once

#include "compositor/overlay/mesh.h"

/* Ten times the largest real model. */
#define OBJ_VERTICES_MAX 1000000
#define OBJ_TRIANGLES_MAX 2000000

struct obj_texture {
    const struct colour *pixels; /* NULL: the model is a plain grey */
    int width, height;
};

/* Adds to `big`, whose arrays the caller frees, with each vertex in the texture's colour there. False if the text is
 * damaged or passes a limit. */
bool obj_add(struct big_mesh *big, const char *text, const struct obj_texture *texture);
