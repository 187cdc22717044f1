/* The layer's own commands ahead of a submit: the eye block's upload, and the HUD's clear. */
#pragma once

#include "vulkan/submit/frame_state.h"

/* Records and submits them, with the queue's lock and the frame's held. Never waits. */
bool prologue_submit(struct queue *queue, bool upload_block, const struct screen *hud);
/* The queue is idle. */
void prologues_finish(struct queue *queue);
