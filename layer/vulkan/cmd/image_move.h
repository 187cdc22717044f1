/* DXVK moves an image, or adds a usage, by making another and copying the old one to it. The frame model knows images
 * by their ids, so the new one takes the old one's, and the copy is no fact. If the old one is then written or copied
 * again it was no move: they part, and the copy is told after all. This follows the order of recording, for which DXVK
 * has one thread. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Before the facts of a command that writes it. Accepts NULL. */
void image_move_note_write(struct command_buffer *cmd, struct image *image);
/* The same for one region of a transfer; `from` may be NULL. Returns whether it is part of a move. */
bool image_move_note_transfer(struct command_buffer *cmd, struct image *from, struct image *to,
                              const struct transfer_facts *transfer);
