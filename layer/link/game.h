/* The game's end of the link. A thread of its own starts the helper process and replaces it when it dies or hangs. */
#pragma once

#include "link/image.h"
#include "link/link.h"

/* Starts `program` as the helper. NULL on failure, and the log says why. */
struct link *link_game_create(const char *program, const struct link_identity *identity);
/* Waits, bounded, for pending dumps, then tells the helper to end. The link stays readable. */
void link_game_close(struct link *link);
void link_game_destroy(struct link *link);

/* The helper's newest word. Its status is LINK_ABSENT, and its poses are not live, while the helper is dead or silent.
 * Waits until the deadline (0: not at all) while the status is LINK_STARTING. Any thread. */
void link_game_headset(struct link *link, struct link_headset *headset, int64_t deadline_ns);

/* Returns a slot to write, the lowest that is free, or -1 if none is by the deadline (0: do not wait). */
int link_game_claim(struct link *link, int64_t deadline_ns);
/* Gives a claimed slot's plane a new image. The link takes `fd`, and hands it to this helper and to later ones. */
void link_game_set_image(struct link *link, int slot, enum link_plane plane, const struct link_image_info *info,
                         int fd);
/* Hands a claimed slot over, once the GPU has finished it. Frames are published in order, by one thread at a time. */
void link_game_publish(struct link *link, int slot, const struct link_frame *frame, bool dump);
/* Gives a claimed slot up unpublished. */
void link_game_abandon(struct link *link, int slot);
