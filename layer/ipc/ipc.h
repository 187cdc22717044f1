/* The one interface between the game and the helper process: what both ends see. ipc/game.h and ipc/helper.h have
 * each end's calls. Nothing here waits without a deadline, and a peer may die or stop at any instruction. */
#pragma once

#include "ipc/frame.h"

#include <stdbool.h>
#include <stddef.h>

struct link;

#define IPC_NAME_SIZE 256

/* Who the game is. Fixed before the helper starts. */
struct ipc_identity {
    uint8_t device_uuid[16];
    char exe[IPC_NAME_SIZE]; /* as in [exe:NAME] */
};

enum ipc_status {
    IPC_STARTING, /* the game's start waits, for a bounded time, until the status is another */
    IPC_ABSENT,   /* no runtime or no headset for now: the game plays flat and sends no frames */
    IPC_READY,    /* every field of ipc_headset is set, and frames are taken, live or not */
};

/* What the helper's check has found in the eyes. */
enum ipc_finding {
    IPC_FINDING_NONE, /* too little has been seen */
    IPC_FINDING_RIGHT,
    IPC_FINDING_BLACK_EYE,
    IPC_FINDING_STALE_EYE,
    IPC_FINDING_REPEATED_EYE,
    IPC_FINDING_HUD_IN_EYES,
    IPC_FINDING_WRONG_DEPTH,
    IPC_FINDING_NOT_TRACKED, /* the scenery does not follow the head */
};

/* Helper to game, once a refresh. */
struct ipc_headset {
    struct ipc_poses poses;
    /* The game starts its frames at frame_start_ns + k * frame_interval_ns, or at once if it has missed its turn. */
    alignas(8) int64_t frame_start_ns;
    alignas(8) int64_t frame_interval_ns;
    uint32_t status;         /* enum ipc_status */
    uint32_t eye_size[2];    /* as the runtime recommends, without `resolution_scale` */
    uint32_t finding;        /* enum ipc_finding: a fault is named only once the check is sure of it */
    uint32_t finding_method; /* enum ipc_method: of the frames that it was found in */
    uint32_t padding;
};

/* A channel holds the newest value of one structure. One thread writes it; any thread of either process may read. */
enum ipc_channel {
    IPC_CHANNEL_HEADSET,     /* struct ipc_headset, through ipc_helper_publish and ipc_game_headset */
    IPC_CHANNEL_INPUT,       /* helper to game: see ipc/input.h */
    IPC_CHANNEL_FEEDBACK,    /* game to helper: see ipc/input.h */
    IPC_CHANNEL_HIDDEN_AREA, /* helper to game: struct lenses, whenever they change */
    IPC_CHANNEL_COUNT,
};
#define IPC_CHANNEL_SIZE 2048

void ipc_write(struct link *link, enum ipc_channel channel, const void *value, size_t size);
/* Returns the value's serial number, which changes with each write. 0: there is no value, as before the first write or
 * after the helper's death, and `value` is zeroed. */
uint32_t ipc_read(struct link *link, enum ipc_channel channel, void *value, size_t size);
/* Sleeps until the channel's serial number is not `seen`, or until the deadline. */
void ipc_wait(struct link *link, enum ipc_channel channel, uint32_t seen, int64_t deadline_ns);

/* From now on, until the game changes its GPU, images cross by host copy (ipc/host_copy.h). Either end may say so. */
void ipc_begin_host_copy(struct link *link, const char *reason);
bool ipc_uses_host_copy(const struct link *link);

/* Frames cross in a ring of slots. The helper may hold IPC_SLOTS_HELD of them without costing the game a frame. */
#define IPC_SLOTS 5
#define IPC_SLOTS_HELD 3

enum ipc_plane {
    /* Two layers (layer 0 alone is filled when the frame is flat or view_count is 1) of 8-bit sRGB-encoded colour,
     * whatever the game's format was. Alpha means nothing. Row 0 is the top. */
    IPC_PLANE_COLOUR,
    /* With has_depth. Two layers of IPC_DEPTH_FORMAT, the same way up as the colour, maybe of another size. */
    IPC_PLANE_DEPTH,
    /* With has_hud. One layer: sRGB-encoded colour, premultiplied, and in alpha how much of the scene shows through. */
    IPC_PLANE_HUD,
    IPC_PLANE_COUNT,
};

static inline bool ipc_frame_has(const struct ipc_frame *frame, enum ipc_plane plane)
{
    return plane == IPC_PLANE_COLOUR || (plane == IPC_PLANE_DEPTH ? frame->has_depth : frame->has_hud);
}
