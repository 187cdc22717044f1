/* A secondary command buffer is recorded before the layer is told what it will draw to. The guess is what the last pass
 * of the same kind drew to, or else the likeliest image of the right format. */
#pragma once

#include "vulkan/object/render_pass.h"

void guess_note_render_pass(struct device *device, struct render_pass *pass, const struct target_shape *shape);
void guess_note_rendering(struct device *device, VkFormat colour, uint32_t colour_count,
                          const struct target_shape *shape);

struct target_shape guess_render_pass(struct device *device, const struct render_pass *pass, uint32_t subpass);
struct target_shape guess_rendering(struct device *device, VkFormat colour, uint32_t colour_count, VkFormat depth);
