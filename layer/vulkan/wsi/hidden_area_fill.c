#include "vulkan/wsi/hidden_area_fill.h"

#include "vulkan/core/game_cache.h"
#include "vulkan/object/hidden_area_pipelines.h"

#include "hidden_area_fill_fragment.h"

static const VkDescriptorType source_type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
static const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_UNORM,
                                   VK_FORMAT_B8G8R8A8_SRGB};

static VkPipeline get_pipeline(struct programs *programs, const struct gpu *gpu, VkFormat format)
{
    size_t index = 0;
    while (index + 1 < COUNT_OF(formats) && formats[index] != format)
        index++;
    VkPipeline *pipeline = &programs->pipelines[index];
    VkPushConstantRange range = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(float[2])};
    if (*pipeline || !programs_init(programs, gpu, &source_type, 1, range))
        return *pipeline;
    struct device *device = device_of(gpu->device);
    VkShaderModule module = gpu_shader(gpu, hidden_area_fill_fragment, sizeof hidden_area_fill_fragment);
    if (!module || !gpu_ok(hidden_area_build_fill(device, module, programs->layout, format, pipeline),
                           "compiling the shader that fills the hidden area"))
        *pipeline = VK_NULL_HANDLE;
    gpu->DestroyShaderModule(gpu->device, module, NULL);
    game_cache_add(device->objects->game_cache, CACHE_HIDDEN_AREA_FILL_PIPELINES, 1u << index);
    return *pipeline;
}

void hidden_area_fill_prepare(struct programs *programs, const struct gpu *gpu)
{
    uint64_t needed = game_cache_get(device_of(gpu->device)->objects->game_cache, CACHE_HIDDEN_AREA_FILL_PIPELINES);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (needed >> i & 1)
            get_pipeline(programs, gpu, formats[i]);
}

bool hidden_area_fill_record(struct programs *programs, struct program_set *filler, const struct gpu *gpu,
                             VkCommandBuffer commands, const struct finished_frame *frame,
                             const struct ipc_image *target)
{
    VkFormat format = (VkFormat)target->info.format;
    VkPipeline pipeline = get_pipeline(programs, gpu, format);
    if (!frame->colour_view || !pipeline || !program_set_init(filler, programs, gpu))
        return false;
    VkDescriptorImageInfo source = {programs->sampler, frame->colour_view, BACKBUFFER_PRESENT_LAYOUT};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = filler->set, .descriptorCount = 1,
                                  .descriptorType = source_type, .pImageInfo = &source};
    gpu->UpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);

    const struct device_table *vk = &device_of(gpu->device)->vk;
    const float size[] = {(float)target->info.width, (float)target->info.height};
    VkRenderingAttachmentInfo colour = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = gpu_format_is_srgb(format) ? target->linear_view : target->view,
                                        .imageLayout = IPC_LAYOUT};
    VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .renderArea.extent = {target->info.width, target->info.height}, .viewMask = 3,
                            .colorAttachmentCount = 1, .pColorAttachments = &colour};
    vk->CmdBeginRendering(commands, &info);
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, programs->layout, 0, 1, &filler->set, 0, NULL);
    vk->CmdPushConstants(commands, programs->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof size, size);
    vk->CmdSetViewportWithCount(commands, 1, &(VkViewport){0, 0, size[0], size[1], 0, 1});
    vk->CmdSetScissorWithCount(commands, 1, &info.renderArea);
    vk->CmdDraw(commands, HIDDEN_AREA_VERTICES, 1, 0, 0);
    vk->CmdEndRendering(commands);
    return true;
}
