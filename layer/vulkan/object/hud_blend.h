/* A draw's blending, as the HUD's image can do it. */
#pragma once

#include "trace/facts.h"
#include "vulkan/object/pipeline.h"

/* Fills the factors, the write mask and VARIANT_MULTIPLIES of `key`. */
enum hud_blend hud_blend_find(const VkPipelineColorBlendAttachmentState *blend, struct variant_key *key);
/* The state that those stand for. */
VkPipelineColorBlendAttachmentState hud_blend_state(const struct variant_key *key);
/* Takes out of `key` what the pipeline has as dynamic state. That stays dynamic on the HUD, so one variant serves all
 * of its blends, as Zink's pipelines have many. */
void hud_blend_leave_dynamic(const struct pipeline_facts *facts, struct variant_key *key);
