/* Carries the sprites that the CPU has drawn to the atlas. */
#pragma once

#include "compositor/overlay/overlay.h"
#include "gpu/compose.h"

/* The game's image in the same image, for a scope. Without one the frame is zeroed. */
struct ui_atlas_game {
    const struct compose_source *source;
    const struct ipc_frame *frame;
};

/* Zeroed until the first sprite is shown. */
struct ui_atlas {
    struct gpu_buffer upload;
    struct gpu_image image;
    struct compose_source source;
};

/* Where a sprite lies, with the UI atlas at `placement`. */
VkRect2D ui_atlas_area(VkRect2D placement, const struct overlay_sprite *sprite);
/* Records the scene's sprites into `placement`, which has the UI atlas's size. No earlier call's commands may be
 * pending. */
bool ui_atlas_draw(struct ui_atlas *ui_atlas, const struct gpu *gpu, struct composer *composer,
                   VkCommandBuffer commands, const struct compose_target *target, VkRect2D placement,
                   const struct overlay_scene *scene, const struct ui_atlas_game *game);
void ui_atlas_finish(struct ui_atlas *ui_atlas, const struct gpu *gpu, struct composer *composer);
