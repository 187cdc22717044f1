/* For `unflat inspect`: lists the passes and pipelines of each dumped frame, with what was decided and why. */
#pragma once

#include "vulkan/cmd/judge.h"

bool inspect_is_on(void);

/* These leave a remark in the command buffer. */
void inspect_pass(struct command_buffer *cmd);
void inspect_draw(struct command_buffer *cmd, const struct judgement *judgement);
void inspect_dispatch(struct command_buffer *cmd, const struct variant_key *key);

/* Remarks are gathered as they are submitted, under the frame's lock. `*inspection` starts as NULL. */
struct inspection;
void inspect_add(struct inspection **inspection, const char *text);
/* Writes them beside the frame's dump, if it has one, and forgets them. */
void inspect_end_frame(struct inspection **inspection, uint64_t frame);
