#include "gpu/pipelines.h"

#include "base/util.h"

#include <stdlib.h>

#include "compose.vert.h"
#include "eye.comp.h"
#include "eye.frag.h"
#include "fade.comp.h"
#include "flat.comp.h"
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

/* `own` is a painter's set, or null. */
static bool make_pipeline_layout(const struct composer *composer, VkDescriptorSetLayout own, VkPipelineLayout *layout)
{
    VkDescriptorSetLayout sets[] = {composer->set_layout, composer->target_layout, own};
    VkPushConstantRange range = {COMPOSE_STAGES, 0, sizeof(struct compose_constants)};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = own ? 3 : 2,
                                       .pSetLayouts = sets, .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
    return GPU_MAKE(&composer->gpu, PipelineLayout, &info, layout);
}

static bool make_layouts(struct composer *composer)
{
    const struct gpu *gpu = &composer->gpu;
    if (!(composer->sampler = gpu_sampler(gpu, VK_FILTER_LINEAR)))
        return false;
    VkDescriptorSetLayoutBinding bindings[IPC_PLANE_COUNT];
    for (uint32_t plane = 0; plane < IPC_PLANE_COUNT; plane++)
        bindings[plane] = (VkDescriptorSetLayoutBinding){plane, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                                         COMPOSE_STAGES, &composer->sampler};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = IPC_PLANE_COUNT, .pBindings = bindings};
    VkDescriptorSetLayoutBinding stored[] = {{0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT},
                                             {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
    VkDescriptorSetLayoutCreateInfo target = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = COUNT_OF(stored), .pBindings = stored};
    return GPU_MAKE(gpu, DescriptorSetLayout, &set, &composer->set_layout) &&
           GPU_MAKE(gpu, DescriptorSetLayout, &target, &composer->target_layout) &&
           make_pipeline_layout(composer, VK_NULL_HANDLE, &composer->layout);
}

static bool make_modules(struct composer *composer)
{
    static const struct compose_shader shaders[PROGRAM_COUNT] = {
        [PROGRAM_EYE] = COMPOSE_SHADER(eye_frag),          [PROGRAM_FLAT] = COMPOSE_SHADER(flat_frag),
        [PROGRAM_SCOPE] = COMPOSE_SHADER(scope_frag),      [PROGRAM_STORED_EYE] = COMPOSE_SHADER(eye_comp),
        [PROGRAM_STORED_FLAT] = COMPOSE_SHADER(flat_comp), [PROGRAM_STORED_FADE] = COMPOSE_SHADER(fade_comp)};
    for (int i = 0; i < (composer->stores ? PROGRAM_COUNT : PROGRAM_STORED_EYE); i++)
        if (!(composer->modules[i] = gpu_shader(&composer->gpu, shaders[i].words, shaders[i].size_bytes)))
            return false;
    composer->vertex = gpu_shader(&composer->gpu, compose_vert_spirv, sizeof compose_vert_spirv);
    return composer->vertex;
}

static struct composer *create(const struct gpu *gpu, VkFormat format, bool linear, bool stores)
{
    struct composer *composer = calloc(1, sizeof *composer);
    if (!composer)
        return NULL;
    composer->gpu = *gpu;
    composer->format = format;
    composer->target_variant = linear || gpu_format_is_srgb(format) ? VARIANT_TARGET_LINEAR : 0;
    composer->stores = stores;
    if (make_modules(composer) && make_pass(composer) && make_layouts(composer) &&
        (!stores || gpu_buffer_init(&composer->fade, gpu, sizeof(float[4]), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)))
        return composer;
    composer_destroy(composer);
    return NULL;
}

struct composer *composer_create(const struct gpu *gpu, VkFormat format, bool linear)
{
    return create(gpu, format, linear, false);
}

struct composer *composer_create_storing(const struct gpu *gpu)
{
    return create(gpu, COMPOSE_STORED_FORMAT, true, true);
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
        gpu->DestroyShaderModule(gpu->device, composer->modules[program], NULL);
    }
    gpu->DestroyShaderModule(gpu->device, composer->vertex, NULL);
    gpu->DestroyPipelineLayout(gpu->device, composer->layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, composer->set_layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, composer->target_layout, NULL);
    gpu_buffer_finish(&composer->fade, gpu);
    gpu->DestroySampler(gpu->device, composer->sampler, NULL);
    gpu->DestroyRenderPass(gpu->device, composer->pass, NULL);
    free(composer);
}

static VkPipeline compile(const struct composer *composer, VkShaderModule module, bool stored, VkPipelineLayout layout,
                          uint32_t variant)
{
    VkSpecializationMapEntry entry = {0, 0, sizeof variant};
    VkSpecializationInfo specialization = {1, &entry, sizeof variant, &variant};
    if (stored)
        return gpu_compute_pipeline(&composer->gpu, module, layout, &specialization);
    VkPipelineShaderStageCreateInfo stages[] = {
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_VERTEX_BIT,
         .module = composer->vertex, .pName = "main", .pSpecializationInfo = &specialization},
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = module,
         .pName = "main", .pSpecializationInfo = &specialization},
    };
    return gpu_draw_pipeline(&composer->gpu, stages, layout, composer->pass, NULL);
}

VkPipeline composer_pipeline(struct composer *composer, enum program program, unsigned variant)
{
    VkPipeline *pipeline = &composer->pipelines[program][variant];
    if (*pipeline)
        return *pipeline;
    *pipeline = compile(composer, composer->modules[program], program >= PROGRAM_STORED_EYE, composer->layout, variant);
    if (composer->tell)
        composer->tell(composer->context, 1 + (uint64_t)program * VARIANT_COUNT + variant);
    return *pipeline;
}

void composer_watch(struct composer *composer, void (*tell)(void *context, uint64_t number), void *context)
{
    composer->tell = tell;
    composer->context = context;
}

void composer_prepare(struct composer *composer, uint64_t number)
{
    uint64_t program = (number - 1) / VARIANT_COUNT;
    if (program < PROGRAM_COUNT && composer->modules[program] && (program >= PROGRAM_STORED_EYE) == composer->stores)
        composer_pipeline(composer, (enum program)program, (number - 1) % VARIANT_COUNT);
}

bool compose_painter_init(struct compose_painter *painter, const struct composer *composer,
                          VkDescriptorSetLayout set_layout, const struct compose_shader shaders[2])
{
    const struct gpu *gpu = &composer->gpu;
    *painter = (struct compose_painter){0};
    VkShaderModule module = gpu_shader(gpu, shaders[composer->stores].words, shaders[composer->stores].size_bytes);
    if (module && make_pipeline_layout(composer, set_layout, &painter->layout))
        painter->pipeline = compile(composer, module, composer->stores, painter->layout, VARIANT_ANY);
    gpu->DestroyShaderModule(gpu->device, module, NULL);
    if (!painter->pipeline)
        compose_painter_finish(painter, composer);
    return painter->pipeline;
}

void compose_painter_finish(struct compose_painter *painter, const struct composer *composer)
{
    composer->gpu.DestroyPipeline(composer->gpu.device, painter->pipeline, NULL);
    composer->gpu.DestroyPipelineLayout(composer->gpu.device, painter->layout, NULL);
    *painter = (struct compose_painter){0};
}

static bool make_target_set(struct compose_target *target, const struct composer *composer)
{
    const struct gpu *gpu = &composer->gpu;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    if (!gpu_set_init(gpu, composer->target_layout, sizes, COUNT_OF(sizes), &target->pool, &target->set))
        return false;
    VkDescriptorImageInfo image = {.imageView = target->view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo fade = {composer->fade.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet writes[COUNT_OF(sizes)];
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
        writes[i] = (VkWriteDescriptorSet){
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, target->set, i, 0, 1, sizes[i].type, &image, &fade};
    gpu->UpdateDescriptorSets(gpu->device, COUNT_OF(writes), writes, 0, NULL);
    return true;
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
    if (target->view && GPU_MAKE(&composer->gpu, Framebuffer, &info, &target->framebuffer) &&
        (!composer->stores || make_target_set(target, composer)))
        return true;
    compose_target_finish(target, composer);
    return false;
}

void compose_target_finish(struct compose_target *target, struct composer *composer)
{
    if (target->view) {
        composer->gpu.DestroyDescriptorPool(composer->gpu.device, target->pool, NULL);
        composer->gpu.DestroyFramebuffer(composer->gpu.device, target->framebuffer, NULL);
        composer->gpu.DestroyImageView(composer->gpu.device, target->view, NULL);
    }
    *target = (struct compose_target){0};
}

bool compose_source_init(struct compose_source *source, struct composer *composer)
{
    *source = (struct compose_source){0};
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, IPC_PLANE_COUNT};
    return gpu_set_init(&composer->gpu, composer->set_layout, &size, 1, &source->pool, &source->set);
}

void compose_source_finish(struct compose_source *source, struct composer *composer)
{
    if (source->pool)
        composer->gpu.DestroyDescriptorPool(composer->gpu.device, source->pool, NULL);
    *source = (struct compose_source){0};
}

void compose_source_set(struct compose_source *source, struct composer *composer,
                        const struct ipc_image images[IPC_PLANE_COUNT])
{
    const struct ipc_image *colour = &images[IPC_PLANE_COLOUR];
    source->colour_extent = (VkExtent2D){colour->info.width, colour->info.height};
    VkDescriptorImageInfo infos[IPC_PLANE_COUNT];
    VkWriteDescriptorSet writes[IPC_PLANE_COUNT];
    for (uint32_t plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        /* A missing plane is never read, but its descriptor must be valid. */
        infos[plane] = (VkDescriptorImageInfo){.imageView = images[plane].view ? images[plane].view : colour->view,
                                               .imageLayout = IPC_LAYOUT};
        writes[plane] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                               .dstSet = source->set,
                                               .dstBinding = plane,
                                               .descriptorCount = 1,
                                               .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                               .pImageInfo = &infos[plane]};
    }
    composer->gpu.UpdateDescriptorSets(composer->gpu.device, IPC_PLANE_COUNT, writes, 0, NULL);
}
