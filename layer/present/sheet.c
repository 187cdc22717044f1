#include "present/sheet.h"

#include "controls/geometry.h"
#include "present/atlas.h"

#include <string.h>

#define STRIDE_BYTES ((size_t)PLAY_SHEET_WIDTH * 4)

static bool sheet_init(struct sheet *sheet, const struct gpu *gpu, struct composer *composer)
{
    VkExtent2D extent = {PLAY_SHEET_WIDTH, PLAY_SHEET_HEIGHT};
    if (!gpu_buffer_init(&sheet->upload, gpu, STRIDE_BYTES * PLAY_SHEET_HEIGHT, VK_BUFFER_USAGE_TRANSFER_SRC_BIT) ||
        !gpu_image_init(&sheet->image, gpu, VK_FORMAT_R8G8B8A8_UNORM, extent, 1,
                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT) ||
        !compose_source_init(&sheet->source, composer)) {
        sheet_finish(sheet, gpu, composer);
        return false;
    }
    struct link_image images[LINK_PLANE_COUNT] = {
        {.info = {.width = extent.width, .height = extent.height}, .view = sheet->image.view}};
    compose_source_set(&sheet->source, composer, images);
    return true;
}

void sheet_finish(struct sheet *sheet, const struct gpu *gpu, struct composer *composer)
{
    compose_source_finish(&sheet->source, composer);
    gpu_image_finish(&sheet->image, gpu);
    gpu_buffer_finish(&sheet->upload, gpu);
}

static void upload(struct sheet *sheet, const struct gpu *gpu, VkCommandBuffer commands, const uint8_t *pixels,
                   XrRect2Di rect)
{
    size_t first = (size_t)rect.offset.y * STRIDE_BYTES + (size_t)rect.offset.x * 4;
    for (size_t at = first; at < first + (size_t)rect.extent.height * STRIDE_BYTES; at += STRIDE_BYTES)
        memcpy((uint8_t *)sheet->upload.bytes + at, pixels + at, (size_t)rect.extent.width * 4);
    VkBufferImageCopy copy = {.bufferOffset = first,
                              .bufferRowLength = PLAY_SHEET_WIDTH,
                              .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageOffset = {rect.offset.x, rect.offset.y},
                              .imageExtent = {(uint32_t)rect.extent.width, (uint32_t)rect.extent.height, 1}};
    gpu->CmdCopyBufferToImage(commands, sheet->upload.handle, sheet->image.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    /* After each, because two sprites may show the same rectangle. */
    gpu_barrier(gpu, commands);
}

static void draw_scope(struct composer *composer, struct compose_draw draw, const struct play_sprite *sprite,
                       const struct sheet_game *game)
{
    const float *eye = game->frame->poses.views[0].pose.position;
    float up = atanf(sprite->scope.tangent),
          right = atanf(sprite->scope.tangent * sprite->size_m[0] / sprite->size_m[1]);
    struct view view = {pose_facing(sprite->scope.target, eye, (float[]){0, 1, 0}), {-right, right, up, -up}};
    draw.source = game->source;
    draw.frame = game->frame;
    draw.place = draw.area;
    if (game->frame->mode == LINK_MODE_STEREO)
        compose_scope(composer, &draw, &view, sprite->scope.round);
}

VkRect2D sheet_area(VkRect2D place, const struct play_sprite *sprite)
{
    XrRect2Di rect = sprite->rect;
    return (VkRect2D){{place.offset.x + rect.offset.x, place.offset.y + rect.offset.y},
                      {(uint32_t)rect.extent.width, (uint32_t)rect.extent.height}};
}

bool sheet_draw(struct sheet *sheet, const struct gpu *gpu, struct composer *composer, VkCommandBuffer commands,
                const struct compose_target *target, VkRect2D place, const struct play_scene *scene,
                const struct sheet_game *game)
{
    if (!sheet->image.handle && !sheet_init(sheet, gpu, composer))
        return false;
    gpu_transition(gpu, commands, sheet->image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);

    struct compose_draw draws[PLAY_SPRITES_MAX];
    for (uint32_t i = 0; i < scene->sprite_count; i++) {
        if (scene->sprites[i].scope.tangent == 0)
            upload(sheet, gpu, commands, scene->sheet, scene->sprites[i].rect);
        VkRect2D area = sheet_area(place, &scene->sprites[i]);
        draws[i] = (struct compose_draw){commands, target, &sheet->source, .area = area, .place = place};
        /* Sprites may touch on the sheet, so all their clear surrounds come first. */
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
