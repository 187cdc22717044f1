#include "compositor/bars.h"

#include "base/util.h"

/* Each row is read at its ends and in the middle, where titles and subtitles can stand further in. */
#define COLUMNS 3
enum row {
    TOP,
    MIDDLE,
    BOTTOM,
    ROWS
};

void bars_record(struct bars *bars, const struct gpu *gpu, VkCommandBuffer commands, const struct ipc_image *hud)
{
    static const uint32_t percent_down[ROWS] = {2, 50, 98};
    static const uint32_t percent_across[COLUMNS] = {2, 50, 98};
    VkBufferImageCopy copies[ROWS * COLUMNS];
    bars->recorded = hud && (bars->texels.handle || gpu_buffer_init(&bars->texels, gpu, COUNT_OF(copies) * 4,
                                                                    VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    if (!bars->recorded) {
        bars->seen = false;
        return;
    }
    for (uint32_t i = 0; i < COUNT_OF(copies); i++)
        copies[i] = (VkBufferImageCopy){.bufferOffset = i * 4,
                                        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                        .imageOffset = {(int32_t)(hud->info.width * percent_across[i % COLUMNS] / 100),
                                                        (int32_t)(hud->info.height * percent_down[i / COLUMNS] / 100)},
                                        .imageExtent = {1, 1, 1}};
    gpu->CmdCopyImageToBuffer(commands, hud->handle, IPC_LAYOUT, bars->texels.handle, COUNT_OF(copies), copies);
    gpu_barrier(gpu, commands);
}

/* The HUD's alpha is how much of the scene shows through. */
static int black_in(const struct bars *bars, enum row row)
{
    const uint8_t *texel = (const uint8_t *)bars->texels.bytes + (size_t)row * COLUMNS * 4;
    int count = 0;
    for (int i = 0; i < COLUMNS; i++, texel += 4)
        count += MAX(MAX(texel[0], texel[1]), MAX(texel[2], texel[3])) < 8;
    return count;
}

void bars_collect(struct bars *bars)
{
    /* While all is black, in a fade, there is no telling. */
    if (bars->recorded && black_in(bars, MIDDLE) < COLUMNS)
        bars->seen = black_in(bars, TOP) == COLUMNS && black_in(bars, BOTTOM) == COLUMNS && black_in(bars, MIDDLE) < 2;
    bars->recorded = false;
}

void bars_finish(struct bars *bars, const struct gpu *gpu)
{
    gpu_buffer_finish(&bars->texels, gpu);
}
