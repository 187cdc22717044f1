#include "vulkan/cmd/ruled_draw.h"

#include "base/options.h"
#include "vulkan/cmd/bindings.h"
#include "vulkan/core/give_up.h"

static enum draw_blend blend_of(const VkPipelineColorBlendAttachmentState *blend)
{
    if (!blend->blendEnable)
        return DRAW_BLEND_OFF;
    if (blend->colorBlendOp != VK_BLEND_OP_ADD)
        return DRAW_BLEND_OTHER;
    if (blend->srcColorBlendFactor == VK_BLEND_FACTOR_DST_COLOR ||
        blend->dstColorBlendFactor == VK_BLEND_FACTOR_SRC_COLOR)
        return DRAW_BLEND_MULTIPLY;
    if (blend->dstColorBlendFactor == VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA)
        return DRAW_BLEND_ALPHA;
    return blend->dstColorBlendFactor == VK_BLEND_FACTOR_ONE ? DRAW_BLEND_ADD : DRAW_BLEND_OTHER;
}

void ruled_draw_apply(struct command_buffer *cmd, const VkPipelineColorBlendAttachmentState *blend,
                      struct draw_facts *draw)
{
    VkExtent2D texture = bindings_first_texture_size(cmd, cmd->graphics->facts.reader);
    draw->blend = (uint8_t)blend_of(blend);
    draw->texture[0] = (uint16_t)texture.width;
    draw->texture[1] = (uint16_t)texture.height;
    if (!cmd->graphics->facts.has_rules)
        return;
    draw->role = ruling_role(&options()->draw_rules, &cmd->orders, &cmd->classifier.pass, draw);
    if (cmd->orders.overflowed)
        give_up(NO_SHADER, "`draw_rules` asks for the order of more than 32 pairs of shaders in one pass, and the rest "
                           "are not counted");
}
