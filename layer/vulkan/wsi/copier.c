#include "vulkan/wsi/copier.h"

#include "base/options.h"
#include "base/util.h"

#include "copier_colour.h"
#include "copier_hud.h"
#include "copier_without_hud.h"

#define NVIDIA 0x10de
#define GROUP_SIDE 32 /* texels, as in copier.comp */

enum binding {
    BINDING_COLOUR,
    BINDING_TARGET,
    BINDING_HUD,
    BINDING_UNDER_HUD,
    BINDING_COUNT,
};

static const VkDescriptorType types[BINDING_COUNT] = {
    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};

enum copier_program {
    COPIER_COLOUR,
    COPIER_HUD,
    COPIER_WITHOUT_HUD,
};

struct copier_constants {
    VkExtent2D size;
    uint32_t flip;
    uint32_t linear;
    VkOffset2D offset, undrawn;
    VkRect2D hud_place;
    uint32_t hud_upside_down, hud_linear, hud_multisampled;
};

void copier_init(struct programs *copier, const struct device *device)
{
    const struct gpu *gpu = &device->gpu;
    enum option_compose_with chosen = options()->compose_with;
    bool is_wanted =
        chosen == COMPOSE_WITH_AUTO ? device->properties.vendorID == NVIDIA : chosen == COMPOSE_WITH_COMPUTE;
    if (!is_wanted && !device->untouched)
        return;
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct copier_constants)};
    if (!programs_init(copier, gpu, types, BINDING_COUNT, range))
        return;
    VkPipeline *pipelines = copier->pipelines;
    pipelines[COPIER_COLOUR] = programs_compile(copier, gpu, copier_colour, sizeof copier_colour);
    pipelines[COPIER_HUD] = programs_compile(copier, gpu, copier_hud, sizeof copier_hud);
    if (device->untouched)
        pipelines[COPIER_WITHOUT_HUD] = programs_compile(copier, gpu, copier_without_hud, sizeof copier_without_hud);
    if (!pipelines[COPIER_COLOUR] || !pipelines[COPIER_HUD] || (device->untouched && !pipelines[COPIER_WITHOUT_HUD]))
        programs_finish(copier, gpu);
}

bool copier_record(const struct programs *copier, struct program_set *set, const struct gpu *gpu,
                   VkCommandBuffer commands, const struct copier_job *job)
{
    if (!copier->layout || !job->source || !program_set_init(set, copier, gpu))
        return false;
    const struct finished_frame *frame = job->without_hud;
    VkImageView hud = frame ? frame->hud_view : VK_NULL_HANDLE;
    const enum binding used[] = {job->is_hud ? BINDING_HUD : BINDING_COLOUR, BINDING_TARGET, BINDING_HUD,
                                 BINDING_UNDER_HUD};
    const VkDescriptorImageInfo images[] = {
        {copier->sampler, job->source, VK_IMAGE_LAYOUT_GENERAL},
        {VK_NULL_HANDLE, job->target->view, IPC_LAYOUT},
        {VK_NULL_HANDLE, hud, HUD_LAYOUT},
        {VK_NULL_HANDLE, frame ? frame->under_hud : VK_NULL_HANDLE, HUD_LAYOUT},
    };
    VkWriteDescriptorSet writes[COUNT_OF(used)];
    for (size_t i = 0; i < COUNT_OF(used); i++)
        writes[i] = (VkWriteDescriptorSet){
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set->set, used[i], 0, 1, types[used[i]], &images[i]};
    gpu->UpdateDescriptorSets(gpu->device, frame ? COUNT_OF(writes) : 2, writes, 0, NULL);

    const struct ipc_image_info *info = &job->target->info;
    struct copier_constants constants = {
        {info->width, info->height}, job->flip, gpu_format_is_srgb((VkFormat)info->format), job->offset, job->undrawn};
    enum copier_program program = job->is_hud ? COPIER_HUD : COPIER_COLOUR;
    if (frame) {
        program = COPIER_WITHOUT_HUD;
        constants.hud_place = frame->hud_place;
        constants.hud_upside_down = frame->hud_upside_down;
        constants.hud_multisampled = frame->hud_multisampled;
        constants.hud_linear = frame->link.hud_blended_linear;
    }
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier->pipelines[program]);
    gpu->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier->layout, 0, 1, &set->set, 0, NULL);
    gpu->CmdPushConstants(commands, copier->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
    gpu->CmdDispatch(commands, (info->width + GROUP_SIDE - 1) / GROUP_SIDE,
                     (info->height + GROUP_SIDE - 1) / GROUP_SIDE, job->layers);
    return true;
}
