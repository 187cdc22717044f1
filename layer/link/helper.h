/* The helper process's end of the link. The frame calls (take, release, forget_gpu) belong to one thread. */
#pragma once

#include "base/units.h"
#include "link/image.h"
#include "link/link.h"

/* The game counts the helper as absent after this long without link_helper_publish, and replaces it after the second.
 * So a helper may simply exit, or hang, when its runtime does: another is started, with back-off. */
#define LINK_SILENCE_ABSENT_NS WHOLE_SECONDS(3)
#define LINK_SILENCE_FATAL_NS WHOLE_SECONDS(15)

/* Opens the link that the game handed to this process. NULL, with a line on standard error, if there is none or the
 * game's layer is from another build. The process is ended one second after the game, whatever its threads are stuck
 * in. */
struct link *link_helper_open(void);
const struct link_identity *link_helper_identity(const struct link *link);
/* True once the game has gone or has closed the link: end the session and exit. */
bool link_helper_closed(const struct link *link);

/* Call it each refresh, and at least once a second in any other state. */
void link_helper_publish(struct link *link, const struct link_headset *headset);

/* A finished frame: the game's GPU work on it is complete. */
struct link_slot {
    struct link_frame frame;
    struct link_image images[LINK_PLANE_COUNT]; /* depth and HUD are valid only if `frame` says so */
    bool dump; /* named in `dump_frames`: show it, dump it, then call link_helper_dumped */
};

/* The newest frame not yet taken, or NULL; frames to be dumped are never skipped and come in order. Waits for one until
 * `deadline_ns` (0: not at all). Imports images as needed, so a slot's handles can differ from one take to the next. */
const struct link_slot *link_helper_take(struct link *link, const struct link_gpu *gpu, int64_t deadline_ns);
/* Records the acquire from VK_QUEUE_FAMILY_EXTERNAL, or a ferried image's upload, once for each take and before any
 * read. No release is needed. */
void link_slot_acquire(const struct link_slot *slot, const struct link_gpu *gpu, VkCommandBuffer commands,
                       uint32_t family);
/* Gives a slot back, once the helper's GPU work has finished reading it. */
void link_helper_release(struct link *link, const struct link_slot *slot);
/* A dump is in place, or has failed. The game's exit waits, bounded, for one call for each dump. Any thread. */
void link_helper_dumped(struct link *link);
/* Before the device is destroyed: releases every slot and destroys its images. A later take imports them again. */
void link_helper_forget_gpu(struct link *link, const struct link_gpu *gpu);
