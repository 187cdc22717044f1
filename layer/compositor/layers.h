/* What an atlas image holds, and the composition layers that show it. */
#pragma once

#include "compositor/atlas.h"
#include "compositor/overlay/overlay.h"

/* It stays with its image, so that a repeated image is shown with the poses it was drawn with. */
struct contents {
    XrSwapchain swapchain; /* null: there is no image */
    struct atlas_layout layout;
    bool has_frame;
    struct ipc_frame frame; /* with the poses of the eyes as drawn, synthesised or not */
    bool synthesised;
    bool is_probe; /* no frame, but the eyes are there, with their poses */
    struct overlay_sprite sprites[OVERLAY_SPRITES_MAX];
    uint32_t sprite_count;
};

/* Holds pointers into itself. */
struct layers {
    XrCompositionLayerProjectionView views[2];
    XrCompositionLayerProjection projection; /* viewCount is 0 if there is none */
    XrCompositionLayerQuad quads[3 + OVERLAY_SPRITES_MAX];
    uint32_t quad_count;
    const XrCompositionLayerBaseHeader *list[4 + OVERLAY_SPRITES_MAX];
    uint32_t count;
};

/* The game's quads stand where `scene` has them now. */
void layers_build(struct layers *layers, const struct contents *contents, const struct overlay_scene *scene,
                  XrSpace space);
