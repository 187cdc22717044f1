/* Pipelines that draw the ring between the lenses' outline and the picture's edge, for both eyes, from the eye block.
 */
#pragma once

#include "base/lenses.h"
#include "vulkan/object/pipeline.h"

#define RING_VERTICES (2 * LENS_SIDES + 2)

/* Whether ring_build_mask can match the passes that the pipeline draws in. */
bool ring_can_mask(const struct pipeline *pipeline);
/* It writes only depth: the viewport's least. Viewport, scissor and the depth's comparison are dynamic. */
VkResult ring_build_mask(struct device *device, const struct pipeline *pipeline, VkPipelineCache cache,
                         VkPipeline *made);

/* For dynamic rendering to one colour attachment. The fragment shader gets the nearest place on the outline. */
VkResult ring_build_fill(struct device *device, VkShaderModule fragment, VkPipelineLayout layout, VkFormat format,
                         VkPipeline *made);
