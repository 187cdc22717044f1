/* With `output = window` there is no helper, so the game's process checks the eyes. */
#pragma once

#include "vulkan/wsi/state.h"

struct dump;

/* With the record lock held. Returns whether it has recorded a look, as checker_record does. The first call for a frame
 * in 3D compiles. */
bool window_check_record(struct output *output, VkCommandBuffer commands, const struct frame_images *images,
                         const struct ipc_frame *frame, bool is_wanted);
/* After such a look, once its commands have run or never will. Takes the record lock. `dump` may be NULL. */
void window_check_collect(struct output *output, struct dump *dump, bool ran);
