/* Looks for the black bars along the top and bottom of the HUD with which games mark a cutscene. */
#pragma once

#include "gpu/gpu.h"
#include "ipc/image.h"

/* Zeroed until the first HUD. */
struct bars {
    struct gpu_buffer texels;
    bool recorded;
    bool seen; /* in the last frame that was looked at */
};

/* Reads a few texels of a frame's HUD back, which is NULL if it has none. */
void bars_record(struct bars *bars, const struct gpu *gpu, VkCommandBuffer commands, const struct ipc_image *hud);
/* Once the commands have run: updates `seen`. */
void bars_collect(struct bars *bars);
void bars_finish(struct bars *bars, const struct gpu *gpu);
