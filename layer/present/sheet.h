/* Carries the sprites that the CPU has drawn to the atlas. */
#pragma once

#include "present/compose/compose.h"
#include "present/play/play.h"

/* The game's picture in the same image, for a scope. Without one the frame is zeroed. */
struct sheet_game {
    const struct compose_source *source;
    const struct link_frame *frame;
};

/* Zeroed until the first sprite is shown. */
struct sheet {
    struct gpu_buffer upload;
    struct gpu_image image;
    struct compose_source source;
};

/* Where a sprite lies, with the sheet at `place`. */
VkRect2D sheet_area(VkRect2D place, const struct play_sprite *sprite);
/* Records the scene's sprites into `place`, which has the sheet's size. No earlier call's commands may be pending. */
bool sheet_draw(struct sheet *sheet, const struct gpu *gpu, struct composer *composer, VkCommandBuffer commands,
                const struct compose_target *target, VkRect2D place, const struct play_scene *scene,
                const struct sheet_game *game);
void sheet_finish(struct sheet *sheet, const struct gpu *gpu, struct composer *composer);
