/* Samplers with unnormalised coordinates. Those cannot read array views, which all views are, so the layer makes them
 * normalised and has the shader divide. A shader must be told which of its samplers they are. Draws are only looked at
 * from the moment that a command buffer binds one. */
#pragma once

#include "vulkan/cmd/bindings.h"

/* After the binding command. */
void pixel_samplers_note_sets(struct command_buffer *cmd, const VkDescriptorSet *sets, uint32_t count);
void pixel_samplers_note_pushed(struct command_buffer *cmd, const struct pushed_set *pushed);
void pixel_samplers_note_descriptor_buffers(struct command_buffer *cmd);

/* Only if `cmd->has_pixel_samplers`. Fills `key->bound.pixel_samplers` for a draw or a dispatch with that pipeline.
 * Returns whether other bindings could change that. */
bool pixel_samplers_find(struct command_buffer *cmd, const struct pipeline *pipeline, struct variant_key *key);
