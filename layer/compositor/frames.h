/* The game's frames that the helper holds. */
#pragma once

#include "compositor/graphics.h"
#include "ipc/helper.h"

struct frames {
    struct link *link;
    const struct graphics *graphics;
    struct ipc_slot *waiting;  /* taken, and no command has read it */
    struct ipc_slot *current;  /* the newest that commands read */
    struct ipc_slot *previous; /* the one before it, while it is of use */
};

/* Replaces `waiting` with the newest frame, but never passes over one that is to be dumped. */
void frames_take(struct frames *frames, int64_t deadline_ns);
/* `waiting` becomes `current`, and `commands` acquires its images. No earlier commands may be pending. */
void frames_advance(struct frames *frames, VkCommandBuffer commands);
/* These give frames back to the game. No commands that read them may be pending. */
void frames_drop_previous(struct frames *frames);
void frames_drop_all(struct frames *frames);
