/* The game's end of the link. A thread of its own starts the helper process and replaces it when it dies or hangs. */
#pragma once

#include "ipc/image.h"
#include "ipc/ipc.h"

/* A process has one link at a time. It starts nothing yet. NULL on failure, and the log says why. */
struct link *ipc_game_create(const char *program);
/* Asks for a helper. One that runs for another GPU is replaced. */
void ipc_game_attach(struct link *link, const struct ipc_identity *identity);
/* Lets the helper go unless the link is attached again soon: games that rebuild their device keep their session. */
void ipc_game_detach(struct link *link);
/* Waits, bounded, for pending dumps, then ends the helper for good. The link stays readable. */
void ipc_game_close(struct link *link);
void ipc_game_destroy(struct link *link);

/* The helper's newest word. Its status is IPC_ABSENT, and its poses are not live, while the helper is dead or silent.
 * Waits until the deadline (0: not at all) while the status is IPC_STARTING. Any thread. */
void ipc_game_headset(struct link *link, struct ipc_headset *headset, int64_t deadline_ns);

/* Returns a slot to write, the lowest that is free, or -1 if none is by the deadline (0: do not wait). */
int ipc_game_claim(struct link *link, int64_t deadline_ns);
/* Gives a claimed slot's plane a new image. The link takes `fd`, and hands it to this helper and to later ones. With an
 * `fd` of -1, on any slot, the link lets go of the plane's memory. */
void ipc_game_set_image(struct link *link, int slot, enum ipc_plane plane, const struct ipc_image_info *info, int fd);
/* Hands a claimed slot over, once the GPU has finished it. */
void ipc_game_publish(struct link *link, int slot, const struct ipc_frame *frame, bool dump);
/* Gives a claimed slot up unpublished. */
void ipc_game_abandon(struct link *link, int slot);
/* Waits, bounded, until the helper has written every dump that was published. */
void ipc_game_await_dumps(struct link *link);
