/* The helper process's end of the link. The frame calls (take, release, forget_gpu) belong to one thread. */
#pragma once

#include "base/units.h"
#include "ipc/image.h"
#include "ipc/ipc.h"

/* The game counts the helper as absent after this long without ipc_helper_publish, and replaces it after the second.
 * So a helper may simply exit, or hang, when its runtime does: another is started, with back-off. */
#define IPC_SILENCE_ABSENT_NS WHOLE_SECONDS(3)
#define IPC_SILENCE_FATAL_NS WHOLE_SECONDS(15)

/* Opens the link that the game handed to this process. NULL, with a line on standard error, if there is none or the
 * game's layer is from another build. The process is ended one second after the game, whatever its threads are stuck
 * in. */
struct link *ipc_helper_open(void);
const struct ipc_identity *ipc_helper_identity(const struct link *link);
/* True once the game has gone or has closed the link: end the session and exit. */
bool ipc_helper_closed(const struct link *link);

/* Call it each refresh, and at least once a second in any other state. */
void ipc_helper_publish(struct link *link, const struct ipc_headset *headset);

/* A finished frame: the game's GPU work on it is complete. */
struct ipc_slot {
    struct ipc_frame frame;
    struct ipc_image images[IPC_PLANE_COUNT]; /* depth and HUD are valid only if `frame` says so */
    bool dump; /* named in `dump_frames`: show it, dump it, then call ipc_helper_dumped */
};

/* The newest frame not yet taken, or NULL; frames to be dumped are never skipped and come in order. Waits for one until
 * `deadline_ns` (0: not at all). Imports images as needed, so a slot's handles can differ from one take to the next. */
struct ipc_slot *ipc_helper_take(struct link *link, const struct ipc_gpu *gpu, int64_t deadline_ns);
/* Records the acquire from VK_QUEUE_FAMILY_EXTERNAL, or a host copy's upload, once for each take and before any
 * read. No release is needed. */
void ipc_slot_acquire(const struct ipc_slot *slot, const struct ipc_gpu *gpu, VkCommandBuffer commands,
                      uint32_t family);
/* Gives a slot back, once the helper's GPU work has finished reading it. */
void ipc_helper_release(struct link *link, const struct ipc_slot *slot);
/* A dump is in place, or has failed. The game's exit waits, bounded, for one call for each dump. Any thread. */
void ipc_helper_dumped(struct link *link);
/* Before the device is destroyed: releases every slot and destroys its images. A later take imports them again. */
void ipc_helper_forget_gpu(struct link *link, const struct ipc_gpu *gpu);
