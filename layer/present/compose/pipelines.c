#include "present/compose/pipelines.h"

#include <stdlib.h>

#include "compose.vert.h"
#include "eye.frag.h"
#include "flat.frag.h"
#include "scope.frag.h"

static bool make_pass(struct composer *composer)
{
    /* Every pixel of the render area is written, so a tiler need load nothing. */
    VkAttachmentDescription attachment = {.format = composer->format,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                          .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                          .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                          .initialLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                          .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkAttachmentReference colour = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &colour};
    VkSubpassDependency after_last_draw = {.srcSubpass = VK_SUBPASS_EXTERNAL,
                                           .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                           .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                           .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                           .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT |
                                                            VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    VkRenderPassCreateInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .attachmentCount = 1,
                                   .pAttachments = &attachment,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass,
                                   .dependencyCount = 1,
                                   .pDependencies = &after_last_draw};
    return GPU_MAKE(&composer->gpu, RenderPass, &info, &composer->pass);
}

static bool make_layouts(struct composer *composer)
{
    const struct gpu *gpu = &composer->gpu;
    /* Linear filtering of 32-bit floats is optional, so depth has a sampler of its own. */
    if (!(composer->smooth = gpu_sampler(gpu, VK_FILTER_LINEAR)) ||
        !(composer->blocky = gpu_sampler(gpu, VK_FILTER_NEAREST)))
        return false;
    VkShaderStageFlags stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    VkDescriptorSetLayoutBinding bindings[LINK_PLANE_COUNT];
    for (uint32_t plane = 0; plane < LINK_PLANE_COUNT; plane++)
        bindings[plane] =
            (VkDescriptorSetLayoutBinding){plane, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, stages,
                                           plane == LINK_PLANE_DEPTH ? &composer->blocky : &composer->smooth};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = LINK_PLANE_COUNT, .pBindings = bindings};
    VkPushConstantRange range = {stages, 0, sizeof(struct constants)};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &composer->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    return GPU_MAKE(gpu, DescriptorSetLayout, &set, &composer->set_layout) &&
           GPU_MAKE(gpu, PipelineLayout, &layout, &composer->layout);
}

struct composer *composer_create(const struct gpu *gpu, VkFormat format, bool linear)
{
    struct composer *composer = calloc(1, sizeof *composer);
    if (!composer)
        return NULL;
    composer->gpu = *gpu;
    composer->format = format;
    composer->target_variant = linear || gpu_format_is_srgb(format) ? VARIANT_TARGET_LINEAR : 0;
    composer->vertex = gpu_shader(gpu, compose_vert_spirv, sizeof compose_vert_spirv);
    composer->fragments[PROGRAM_EYE] = gpu_shader(gpu, eye_frag_spirv, sizeof eye_frag_spirv);
    composer->fragments[PROGRAM_FLAT] = gpu_shader(gpu, flat_frag_spirv, sizeof flat_frag_spirv);
    composer->fragments[PROGRAM_SCOPE] = gpu_shader(gpu, scope_frag_spirv, sizeof scope_frag_spirv);
    if (composer->vertex && composer->fragments[PROGRAM_EYE] && composer->fragments[PROGRAM_FLAT] &&
        composer->fragments[PROGRAM_SCOPE] && make_pass(composer) && make_layouts(composer))
        return composer;
    composer_destroy(composer);
    return NULL;
}

void composer_destroy(struct composer *composer)
{
    if (!composer)
        return;
    const struct gpu *gpu = &composer->gpu;
    for (int program = 0; program < PROGRAM_COUNT; program++) {
        for (int variant = 0; variant < VARIANT_COUNT; variant++)
            if (composer->pipelines[program][variant])
                gpu->DestroyPipeline(gpu->device, composer->pipelines[program][variant], NULL);
        gpu->DestroyShaderModule(gpu->device, composer->fragments[program], NULL);
    }
    gpu->DestroyShaderModule(gpu->device, composer->vertex, NULL);
    gpu->DestroyPipelineLayout(gpu->device, composer->layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, composer->set_layout, NULL);
    gpu->DestroySampler(gpu->device, composer->blocky, NULL);
    gpu->DestroySampler(gpu->device, composer->smooth, NULL);
    gpu->DestroyRenderPass(gpu->device, composer->pass, NULL);
    free(composer);
}

VkPipeline composer_pipeline(struct composer *composer, enum program program, unsigned variant)
{
    variant |= composer->target_variant;
    VkPipeline *pipeline = &composer->pipelines[program][variant];
    if (*pipeline)
        return *pipeline;

    VkSpecializationMapEntry entry = {0, 0, sizeof variant};
    VkSpecializationInfo specialization = {1, &entry, sizeof variant, &variant};
    VkPipelineShaderStageCreateInfo stages[] = {
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_VERTEX_BIT,
         .module = composer->vertex, .pName = "main", .pSpecializationInfo = &specialization},
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_FRAGMENT_BIT,
         .module = composer->fragments[program], .pName = "main", .pSpecializationInfo = &specialization},
    };
    *pipeline = gpu_draw_pipeline(&composer->gpu, stages, composer->layout, composer->pass, NULL);
    return *pipeline;
}

bool compose_target_init(struct compose_target *target, struct composer *composer, VkImage image, VkExtent2D extent)
{
    *target = (struct compose_target){image, extent,
                                      gpu_view(&composer->gpu, image, composer->format, VK_IMAGE_VIEW_TYPE_2D)};
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = composer->pass,
                                    .attachmentCount = 1,
                                    .pAttachments = &target->view,
                                    .width = extent.width,
                                    .height = extent.height,
                                    .layers = 1};
    if (target->view && GPU_MAKE(&composer->gpu, Framebuffer, &info, &target->framebuffer))
        return true;
    compose_target_finish(target, composer);
    return false;
}

void compose_target_finish(struct compose_target *target, struct composer *composer)
{
    if (target->view) {
        composer->gpu.DestroyFramebuffer(composer->gpu.device, target->framebuffer, NULL);
        composer->gpu.DestroyImageView(composer->gpu.device, target->view, NULL);
    }
    *target = (struct compose_target){0};
}

bool compose_source_init(struct compose_source *source, struct composer *composer)
{
    const struct gpu *gpu = &composer->gpu;
    *source = (struct compose_source){0};
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, LINK_PLANE_COUNT};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    if (!GPU_MAKE(gpu, DescriptorPool, &pool, &source->pool))
        return false;
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = source->pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &composer->set_layout};
    if (gpu_ok(gpu->AllocateDescriptorSets(gpu->device, &set, &source->set), "vkAllocateDescriptorSets"))
        return true;
    compose_source_finish(source, composer);
    return false;
}

void compose_source_finish(struct compose_source *source, struct composer *composer)
{
    if (source->pool)
        composer->gpu.DestroyDescriptorPool(composer->gpu.device, source->pool, NULL);
    *source = (struct compose_source){0};
}

void compose_source_set(struct compose_source *source, struct composer *composer,
                        const struct link_image images[LINK_PLANE_COUNT])
{
    const struct link_image *colour = &images[LINK_PLANE_COLOUR];
    source->colour_extent = (VkExtent2D){colour->info.width, colour->info.height};
    VkDescriptorImageInfo infos[LINK_PLANE_COUNT];
    VkWriteDescriptorSet writes[LINK_PLANE_COUNT];
    for (uint32_t plane = 0; plane < LINK_PLANE_COUNT; plane++) {
        /* A missing plane is never read, but its descriptor must be valid. */
        infos[plane] = (VkDescriptorImageInfo){.imageView = images[plane].view ? images[plane].view : colour->view,
                                               .imageLayout = LINK_LAYOUT};
        writes[plane] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                               .dstSet = source->set,
                                               .dstBinding = plane,
                                               .descriptorCount = 1,
                                               .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                               .pImageInfo = &infos[plane]};
    }
    composer->gpu.UpdateDescriptorSets(composer->gpu.device, LINK_PLANE_COUNT, writes, 0, NULL);
}
