/* Makes both eyes for any head pose and any time between two of the game's frames. It only records commands. A batch
 * may hold two images, with a barrier between them, and no earlier batch may be pending. */
#pragma once

#include "gpu/compose.h"
#include "ipc/helper.h"

/* The GPU must have quad operations in compute shaders, and the extended storage formats. NULL, with a line in the log,
 * on failure. Compiles the shaders, so it takes a while; any thread may do that. The composer must outlive it. */
struct synthesiser *synthesiser_create(const struct gpu *gpu, const struct composer *composer);
void synthesiser_destroy(struct synthesiser *synthesiser);

struct synthesis_job {
    const struct ipc_slot *current;
    /* NULL: only the head's motion is made up. Else the same size as `current`, which continues from it. */
    const struct ipc_slot *previous;
    struct ipc_poses poses; /* to look from */
    float phase;            /* from `previous` (0) to `current` (1) */
};

/* Returns what paints the eyes, after compose_open and from a source of the current frame; NULL if there is no memory
 * for it. What does not depend on poses and phase is done once for each frame. */
const struct compose_painter *synthesiser_record(struct synthesiser *synthesiser, VkCommandBuffer commands,
                                                 const struct synthesis_job *job);
