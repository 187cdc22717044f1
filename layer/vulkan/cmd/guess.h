/* A secondary command buffer is recorded before the layer is told what it will draw to. The guess is what the last pass
 * of the same kind drew to, or else the likeliest image of the right format. */
#pragma once

#include "vulkan/object/render_pass.h"

/* What tells dynamic rendering's passes apart. Compared as bytes. */
struct rendering_formats {
    VkFormat colour, depth; /* the first colour */
    uint32_t colour_count;
};

void guess_note_render_pass(struct device *device, struct render_pass *pass, const struct target_shape *shape);
/* The result lasts as long as the device, and may be NULL. */
const struct rendering_guess *guess_note_rendering(struct device *device, struct rendering_formats formats,
                                                   const struct target_shape *shape);

struct target_shape guess_render_pass(struct device *device, const struct render_pass *pass, uint32_t subpass);
/* Passes with the same formats may differ, as a shadow map's and a depth pre-pass do. Then the command buffer is likely
 * to serve the one that it was `last` executed in. */
struct target_shape guess_rendering(struct device *device, struct rendering_formats formats,
                                    const struct rendering_guess *last);
