/* What the player is shown over the game: cursor, notice, panel, pointer and controllers, as sprites in the UI
 * atlas. */
#pragma once

#include "compositor/overlay/mesh.h"
#include "compositor/overlay/overlay.h"
#include "controls/controls.h"

struct sprites *sprites_create(void);
void sprites_destroy(struct sprites *sprites);

struct sprites_moment {
    const struct controls *controls;
    const struct view *views;
    const float *cursor;          /* a real mouse's position on the game's quad, or NULL */
    const struct mesh *meshes[2]; /* NULL: that hand is not shown */
    const char *notice;           /* read while the controls show one */
};
/* Sets the scene's UI atlas and sprites. */
void sprites_draw(struct sprites *sprites, const struct sprites_moment *moment, struct overlay_scene *scene);
