#include "compositor/ui_atlas.h"

#include "compositor/atlas.h"
#include "controls/geometry.h"
#include "gpu/one_view.h"

#include <string.h>

#define STRIDE_BYTES ((size_t)OVERLAY_UI_ATLAS_WIDTH * 4)

static bool ui_atlas_init(struct ui_atlas *ui_atlas, const struct gpu *gpu, struct composer *composer)
{
    VkExtent2D extent = {OVERLAY_UI_ATLAS_WIDTH, OVERLAY_UI_ATLAS_HEIGHT};
    if (!gpu_buffer_init(&ui_atlas->upload, gpu, STRIDE_BYTES * OVERLAY_UI_ATLAS_HEIGHT,
                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT) ||
        !gpu_image_init(&ui_atlas->image, gpu, VK_FORMAT_R8G8B8A8_UNORM, extent, 1,
                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT) ||
        !compose_source_init(&ui_atlas->source, composer)) {
        ui_atlas_finish(ui_atlas, gpu, composer);
        return false;
    }
    struct ipc_image images[IPC_PLANE_COUNT] = {
        {.info = {.width = extent.width, .height = extent.height}, .view = ui_atlas->image.view}};
    compose_source_set(&ui_atlas->source, composer, images);
    return true;
}

void ui_atlas_finish(struct ui_atlas *ui_atlas, const struct gpu *gpu, struct composer *composer)
{
    compose_source_finish(&ui_atlas->source, composer);
    gpu_image_finish(&ui_atlas->image, gpu);
    gpu_buffer_finish(&ui_atlas->upload, gpu);
}

static void upload(struct ui_atlas *ui_atlas, const struct gpu *gpu, VkCommandBuffer commands, const uint8_t *pixels,
                   XrRect2Di rect)
{
    size_t first = (size_t)rect.offset.y * STRIDE_BYTES + (size_t)rect.offset.x * 4;
    for (size_t at = first; at < first + (size_t)rect.extent.height * STRIDE_BYTES; at += STRIDE_BYTES)
        memcpy((uint8_t *)ui_atlas->upload.bytes + at, pixels + at, (size_t)rect.extent.width * 4);
    VkBufferImageCopy copy = {.bufferOffset = first,
                              .bufferRowLength = OVERLAY_UI_ATLAS_WIDTH,
                              .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageOffset = {rect.offset.x, rect.offset.y},
                              .imageExtent = {(uint32_t)rect.extent.width, (uint32_t)rect.extent.height, 1}};
    gpu->CmdCopyBufferToImage(commands, ui_atlas->upload.handle, ui_atlas->image.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                              &copy);
    /* After each, because two sprites may show the same rectangle. */
    gpu_barrier(gpu, commands);
}

static void draw_scope(struct composer *composer, struct compose_draw draw, const struct overlay_sprite *sprite,
                       const struct ui_atlas_game *game)
{
    struct view drawn = frame_layer_view(game->frame, 0);
    const float *eye = drawn.pose.position;
    float up = atanf(sprite->scope.tangent),
          right = atanf(sprite->scope.tangent * sprite->size_m[0] / sprite->size_m[1]);
    struct view view = {pose_facing(sprite->scope.target, eye, (float[]){0, 1, 0}), {-right, right, up, -up}};
    draw.source = game->source;
    draw.frame = game->frame;
    draw.placement = draw.area;
    if (game->frame->mode == IPC_MODE_STEREO)
        compose_scope(composer, &draw, &view, sprite->scope.round);
}

VkRect2D ui_atlas_area(VkRect2D placement, const struct overlay_sprite *sprite)
{
    XrRect2Di rect = sprite->rect;
    return (VkRect2D){{placement.offset.x + rect.offset.x, placement.offset.y + rect.offset.y},
                      {(uint32_t)rect.extent.width, (uint32_t)rect.extent.height}};
}

bool ui_atlas_draw(struct ui_atlas *ui_atlas, const struct gpu *gpu, struct composer *composer,
                   VkCommandBuffer commands, const struct compose_target *target, VkRect2D placement,
                   const struct overlay_scene *scene, const struct ui_atlas_game *game)
{
    if (!ui_atlas->image.handle && !ui_atlas_init(ui_atlas, gpu, composer))
        return false;
    gpu_transition(gpu, commands, ui_atlas->image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);

    struct compose_draw draws[OVERLAY_SPRITES_MAX];
    for (uint32_t i = 0; i < scene->sprite_count; i++) {
        if (scene->sprites[i].scope.tangent == 0)
            upload(ui_atlas, gpu, commands, scene->ui_atlas, scene->sprites[i].rect);
        VkRect2D area = ui_atlas_area(placement, &scene->sprites[i]);
        draws[i] = (struct compose_draw){commands, target, &ui_atlas->source, .area = area, .placement = placement};
        /* Sprites may touch in the UI atlas, so all their clear surrounds come first. */
        compose_fill(composer, &(struct compose_draw){commands, target, .area = atlas_with_bleed(area)},
                     (VkClearColorValue){0});
    }
    for (uint32_t i = 0; i < scene->sprite_count; i++) {
        if (scene->sprites[i].scope.tangent == 0)
            compose_sprite(composer, &draws[i]);
        else
            draw_scope(composer, draws[i], &scene->sprites[i], game);
    }
    return true;
}
