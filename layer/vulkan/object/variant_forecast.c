#include "vulkan/object/variant_forecast.h"

#include "base/log.h"
#include "vulkan/object/format.h"
#include "vulkan/object/hud_blend.h"

#include <inttypes.h>

#define DYNAMIC_BLENDING (DYNAMIC_BLEND_ENABLE | DYNAMIC_BLEND_EQUATION | DYNAMIC_WRITE_MASK)

/* Of its only colour attachment. VK_FORMAT_UNDEFINED if it has none or several. */
static VkFormat colour_format(const struct pipeline *pipeline)
{
    if (!pipeline->render_pass) {
        const VkPipelineRenderingCreateInfo *rendering =
            chain_find(pipeline->graphics->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
        bool has_one = rendering && rendering->colorAttachmentCount == 1;
        return has_one ? rendering->pColorAttachmentFormats[0] : VK_FORMAT_UNDEFINED;
    }
    const VkRenderPassCreateInfo2 *info = pipeline->render_pass->info;
    const VkSubpassDescription2 *subpass = &info->pSubpasses[pipeline->graphics->subpass];
    uint32_t index =
        subpass->colorAttachmentCount == 1 ? subpass->pColorAttachments[0].attachment : VK_ATTACHMENT_UNUSED;
    return index == VK_ATTACHMENT_UNUSED ? VK_FORMAT_UNDEFINED : info->pAttachments[index].format;
}

/* Libraries are linked in mid-frame, where a wrong forecast would itself be a stutter. A game that forbids compiling
 * is in a hurry too. */
static bool is_made_ahead(const struct pipeline *pipeline)
{
    const VkPipelineCreateFlags2 hurried =
        VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    return pipeline->graphics &&
           pipeline->parts == (PART_VERTEX_INPUT | PART_PRE_RASTER | PART_FRAGMENT | PART_OUTPUT) &&
           !(PIPELINE_FLAGS(pipeline->graphics) & hurried);
}

static bool draws_2d(const struct pipeline_facts *facts)
{
    bool is_untested = !facts->fixed.depth_test || facts->fixed.depth_compare == VK_COMPARE_OP_ALWAYS;
    bool is_known = !(facts->dynamic & DYNAMIC_DEPTH_TEST);
    return facts->position->facts.position == SPIRV_POSITION_FLAT || (is_untested && is_known);
}

/* The HUD's pass has none. */
static bool reads_attachments(const struct spirv_facts *shader)
{
    for (uint32_t i = 0; i < shader->image_count; i++)
        if (shader->images[i].input)
            return true;
    return false;
}

static void build(struct device *device, struct pipeline *pipeline, struct variant_key key)
{
    if (!pipeline_can_draw(device, pipeline, &key))
        return;
    log_debug("pipeline %016" PRIx64 " is forecast to need a variant", pipeline->hash);
    pipeline_variant(device, pipeline, &key);
}

void variants_forecast(struct device *device, struct pipeline *pipeline)
{
    const struct pipeline_facts *facts = &pipeline->facts;
    if (pipeline->was_remembered || !is_made_ahead(pipeline) || facts->role != NO_ROLE)
        return;
    if (!facts->position || !facts->reader || facts->dynamic & DYNAMIC_BLENDING || !draws_2d(facts))
        return;
    const VkFormat format = colour_format(pipeline);
    if (!format || pipeline->variants->key.pass != SPIRV_PASS_SCALED || reads_attachments(&facts->reader->facts))
        return;
    const bool is_linear = format_picture(format) == PICTURE_LINEAR;
    struct variant_key on_hud = {SPIRV_PASS_HUD, SPIRV_ROLE_OVERLAY, is_linear ? VARIANT_LINEAR : 0};
    const bool fits_hud = hud_blend_find(&facts->fixed.blend, &on_hud) == HUD_BLEND_FITS;
    const bool is_filter = !facts->fixed.blend.blendEnable && facts->reader->facts.image_count &&
                           facts->position->facts.position != SPIRV_POSITION_MATRIX;
    if (is_filter && device->has_fragment_stores) {
        /* It is asked which way up it reads the scene, which is most often its first image. */
        build(device, pipeline, (struct variant_key){SPIRV_PASS_SCALED, SPIRV_ROLE_FULLSCREEN});
        build(device, pipeline,
              (struct variant_key){SPIRV_PASS_SCALED, SPIRV_ROLE_FULLSCREEN, VARIANT_REPORTS, .reported_images = 1});
    } else if (!is_filter && fits_hud && format_picture(format)) {
        build(device, pipeline, (struct variant_key){SPIRV_PASS_SCALED, SPIRV_ROLE_OVERLAY});
        build(device, pipeline, on_hud);
    }
}
