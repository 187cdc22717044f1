/* Draws that the profile's `draw_rules` may name. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Fills in what a rule can ask of the next draw, and gives it the role of the rule that it fits. It looks at the draw's
 * descriptors, so it is only for a pipeline that a rule names, or a frame that is inspected. */
void ruled_draw_apply(struct command_buffer *cmd, const VkPipelineColorBlendAttachmentState *blend,
                      struct draw_facts *draw);
