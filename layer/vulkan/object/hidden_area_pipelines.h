/* Pipelines that draw the ring between the lenses' outline and the image's edge, for both eyes, from the eye block.
 */
#pragma once

#include "base/hidden_area_mesh.h"
#include "vulkan/object/pipeline.h"

#define HIDDEN_AREA_VERTICES (2 * HIDDEN_AREA_SIDES + 2)

/* Whether ring_build_mask can match the passes that the pipeline draws in. */
bool hidden_area_can_mask(const struct pipeline *pipeline);
/* It writes only depth: the viewport's least. Viewport, scissor and the depth's comparison are dynamic. */
VkResult hidden_area_build_mask(struct device *device, const struct pipeline *pipeline, VkPipelineCache cache,
                                VkPipeline *made);

/* For dynamic rendering to one colour attachment. The fragment shader gets the nearest place on the outline. */
VkResult hidden_area_build_fill(struct device *device, VkShaderModule fragment, VkPipelineLayout layout,
                                VkFormat format, VkPipeline *made);
