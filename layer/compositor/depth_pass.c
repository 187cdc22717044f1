#include "compositor/depth_pass.h"

#include "base/util.h"
#include "ipc/image.h"

#include "depth.frag.h"
#include "depth.vert.h"
#include "warp_depth.frag.h"

#define ATTACHMENT_LAYOUT VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL

static bool make_render_pass(struct depth_pass *pass, const struct gpu *gpu)
{
    VkAttachmentDescription attachment = {.format = pass->format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                          .initialLayout = ATTACHMENT_LAYOUT,
                                          .finalLayout = ATTACHMENT_LAYOUT};
    VkSubpassDescription subpass = {.pDepthStencilAttachment = &(VkAttachmentReference){0, ATTACHMENT_LAYOUT}};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 1,
                                   .pAttachments = &attachment, .subpassCount = 1, .pSubpasses = &subpass};
    return GPU_MAKE(gpu, RenderPass, &info, &pass->pass);
}

static bool make_set(struct depth_pass *pass, const struct gpu *gpu)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT, &pass->sampler};
    VkPushConstantRange range = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(int32_t)};
    return (pass->sampler = gpu_sampler(gpu, VK_FILTER_NEAREST)) &&
           gpu_layouts_init(gpu, &binding, 1, range, &pass->set_layout, &pass->layout) &&
           gpu_set_init(gpu, pass->set_layout, &(VkDescriptorPoolSize){type, 1}, 1, &pass->pool, &pass->set);
}

static VkPipeline make_pipeline(const struct depth_pass *pass, const struct gpu *gpu, VkPipelineLayout layout,
                                struct compose_shader shader)
{
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkPipelineShaderStageCreateInfo stages[] = {
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_VERTEX_BIT,
         .module = gpu_shader(gpu, depth_vert_spirv, sizeof depth_vert_spirv), .pName = "main"},
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_FRAGMENT_BIT,
         .module = gpu_shader(gpu, shader.words, shader.size_bytes), .pName = "main"}};
    VkPipelineDepthStencilStateCreateInfo write = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = VK_TRUE, .depthWriteEnable = VK_TRUE,
                                                   .depthCompareOp = VK_COMPARE_OP_ALWAYS};
    if (stages[0].module && stages[1].module)
        pipeline = gpu_draw_pipeline(gpu, stages, layout, pass->pass, &write);
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        gpu->DestroyShaderModule(gpu->device, stages[i].module, NULL);
    return pipeline;
}

bool depth_pass_init(struct depth_pass *pass, const struct gpu *gpu, VkFormat format)
{
    *pass = (struct depth_pass){format};
    if (make_render_pass(pass, gpu) && make_set(pass, gpu))
        pass->pipeline = make_pipeline(pass, gpu, pass->layout, (struct compose_shader)COMPOSE_SHADER(depth_frag));
    return pass->pipeline;
}

bool depth_pass_prepare_warp(struct depth_pass *pass, const struct gpu *gpu, const struct synthesiser *synthesiser)
{
    VkDescriptorSetLayout set_layout = synthesiser_set_layout(synthesiser);
    VkPushConstantRange range = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(float[2])};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                       .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &range};
    if (!pass->warp_layout && GPU_MAKE(gpu, PipelineLayout, &info, &pass->warp_layout))
        pass->warp_pipeline =
            make_pipeline(pass, gpu, pass->warp_layout, (struct compose_shader)COMPOSE_SHADER(warp_depth_frag));
    return pass->warp_pipeline;
}

void depth_pass_finish(struct depth_pass *pass, const struct gpu *gpu)
{
    if (!pass->pass)
        return;
    gpu->DestroyPipeline(gpu->device, pass->warp_pipeline, NULL);
    gpu->DestroyPipelineLayout(gpu->device, pass->warp_layout, NULL);
    gpu->DestroyPipeline(gpu->device, pass->pipeline, NULL);
    gpu->DestroyDescriptorPool(gpu->device, pass->pool, NULL);
    gpu->DestroyPipelineLayout(gpu->device, pass->layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, pass->set_layout, NULL);
    gpu->DestroySampler(gpu->device, pass->sampler, NULL);
    gpu->DestroyRenderPass(gpu->device, pass->pass, NULL);
    *pass = (struct depth_pass){0};
}

bool depth_target_init(struct depth_target *target, const struct depth_pass *pass, const struct gpu *gpu, VkImage image,
                       VkExtent2D extent)
{
    VkImageAspectFlags stencil = pass->format >= VK_FORMAT_D16_UNORM_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0;
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = pass->format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT | stencil, 0, 1, 0, 1}};
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           NULL,
                                           0,
                                           pass->pass,
                                           1,
                                           &target->view,
                                           extent.width,
                                           extent.height,
                                           1};
    *target = (struct depth_target){0};
    return GPU_MAKE(gpu, ImageView, &view, &target->view) &&
           GPU_MAKE(gpu, Framebuffer, &framebuffer, &target->framebuffer);
}

void depth_target_finish(struct depth_target *target, const struct gpu *gpu)
{
    if (!target->view)
        return;
    gpu->DestroyFramebuffer(gpu->device, target->framebuffer, NULL);
    gpu->DestroyImageView(gpu->device, target->view, NULL);
    *target = (struct depth_target){0};
}

static void draw(const struct depth_pass *pass, const struct gpu *gpu, VkCommandBuffer commands,
                 const struct depth_target *target, VkExtent2D extent, VkPipeline pipeline)
{
    VkRenderPassBeginInfo begin = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, pass->pass, target->framebuffer, {.extent = extent}};
    gpu->CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    gpu->CmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, (float)extent.width, (float)extent.height, 0, 1});
    gpu->CmdSetScissor(commands, 0, 1, &begin.renderArea);
    gpu->CmdDraw(commands, 3, 1, 0, 0);
    gpu->CmdEndRenderPass(commands);
}

void depth_pass_record(const struct depth_pass *pass, const struct gpu *gpu, VkCommandBuffer commands,
                       const struct depth_target *target, VkExtent2D extent, VkImageView source, uint32_t view_count)
{
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = pass->set, .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                  .pImageInfo =
                                      &(VkDescriptorImageInfo){.imageView = source, .imageLayout = IPC_LAYOUT}};
    int32_t last_layer = view_count > 1;
    gpu->UpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    gpu->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pass->layout, 0, 1, &pass->set, 0, NULL);
    gpu->CmdPushConstants(commands, pass->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof last_layer, &last_layer);
    draw(pass, gpu, commands, target, extent, pass->pipeline);
}

void depth_pass_record_warp(const struct depth_pass *pass, const struct gpu *gpu, VkCommandBuffer commands,
                            const struct depth_target *target, VkExtent2D extent, const struct synthesiser *synthesiser)
{
    VkDescriptorSet set = synthesiser_set(synthesiser);
    const float texel_uv[] = {2 / (float)extent.width, 1 / (float)extent.height};
    gpu->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pass->warp_layout, 0, 1, &set, 0, NULL);
    gpu->CmdPushConstants(commands, pass->warp_layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof texel_uv, texel_uv);
    draw(pass, gpu, commands, target, extent, pass->warp_pipeline);
}
