/* The layer's own commands ahead of a submit: the eye block's upload, and the HUD's clear. */
#pragma once

#include "vulkan/queue/frame_state.h"

/* Records them, with the queue's lock and the frame's held, and never waits. It either submits them or, if `rider` is
 * given, may leave them there for the caller to put first in its own submit. */
bool prologue_prepare(struct queue *queue, size_t block_bytes, const struct render_size *hud, VkCommandBuffer *rider);
/* The queue is idle. */
void prologues_finish(struct queue *queue);
