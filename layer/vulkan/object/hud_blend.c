#include "vulkan/object/hud_blend.h"

#define COLOUR_CHANNELS (VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT)

/* The window is opaque, so the HUD's own alpha never stands in for the target's. */
static uint8_t without_target_alpha(VkBlendFactor factor)
{
    if (factor == VK_BLEND_FACTOR_DST_ALPHA)
        return VK_BLEND_FACTOR_ONE;
    return factor == VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA ? VK_BLEND_FACTOR_ZERO : (uint8_t)factor;
}

enum hud_blend hud_blend_find(const VkPipelineColorBlendAttachmentState *blend, struct variant_key *key)
{
    VkColorComponentFlags channels = blend->colorWriteMask & COLOUR_CHANNELS;
    key->write_mask = (uint8_t)(channels ? channels | VK_COLOR_COMPONENT_A_BIT : 0);
    key->source_factor = VK_BLEND_FACTOR_ONE;
    key->target_factor = VK_BLEND_FACTOR_ZERO;
    if (!blend->blendEnable || !channels)
        return HUD_BLEND_FITS;
    if (blend->colorBlendOp != VK_BLEND_OP_ADD)
        return HUD_BLEND_NEEDS_SCENE;
    uint8_t source = key->source_factor = without_target_alpha(blend->srcColorBlendFactor);
    uint8_t target = key->target_factor = without_target_alpha(blend->dstColorBlendFactor);
    if (source != VK_BLEND_FACTOR_DST_COLOR && target != VK_BLEND_FACTOR_SRC_COLOR &&
        target != VK_BLEND_FACTOR_DST_COLOR)
        return HUD_BLEND_FITS;
    bool by_source = source == VK_BLEND_FACTOR_DST_COLOR && target == VK_BLEND_FACTOR_ZERO;
    bool by_target = source == VK_BLEND_FACTOR_ZERO && target == VK_BLEND_FACTOR_SRC_COLOR;
    if (!by_source && !by_target)
        return HUD_BLEND_NEEDS_SCENE;
    key->source_factor = VK_BLEND_FACTOR_ZERO;
    key->target_factor = VK_BLEND_FACTOR_SRC_COLOR;
    key->flags |= VARIANT_MULTIPLIES;
    return HUD_BLEND_SHADES;
}

/* The HUD's alpha is how much of the scene shows through, so whatever scales the colour behind a draw scales it too. */
VkPipelineColorBlendAttachmentState hud_blend_state(const struct variant_key *key)
{
    bool per_channel = key->target_factor == VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR;
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = key->source_factor,
        .dstColorBlendFactor = key->target_factor,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ZERO,
        .dstAlphaBlendFactor = per_channel ? VK_BLEND_FACTOR_ONE : key->target_factor,
        .colorWriteMask = key->write_mask,
    };
}

void hud_blend_leave_dynamic(const struct pipeline_facts *facts, struct variant_key *key)
{
    if (facts->dynamic & DYNAMIC_BLEND_EQUATION)
        key->source_factor = key->target_factor = 0;
    if (facts->dynamic & DYNAMIC_WRITE_MASK)
        key->write_mask = 0;
}
