/* A draw's blending, as the HUD's image can do it. */
#pragma once

#include "trace/facts.h"
#include "vulkan/object/pipeline.h"

/* Fills the factors, the write mask and VARIANT_MULTIPLIES of `key`. */
enum hud_blend hud_blend_find(const VkPipelineColorBlendAttachmentState *blend, struct variant_key *key);
