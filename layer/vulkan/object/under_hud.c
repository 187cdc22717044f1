#include "vulkan/object/under_hud.h"

#include "vulkan/object/format.h"

#include "under_hud_keep.h"
#include "under_hud_keep_multisampled.h"

#include <stdlib.h>

#define GROUP_SIDE 32 /* the pixels of a workgroup of under_hud.comp */

struct under_hud {
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    _Atomic VkPipeline pipelines[2]; /* for one sample and for more; made on first use, under objects->lock */
};

/* The descriptors for one picture and one HUD. Commands may be pending with any, so each lasts as long as its picture.
 */
struct under_hud_set {
    struct under_hud_set *next;
    const struct render_size *to;
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

struct under_hud_constants {
    VkExtent2D shown;
    uint32_t samples, encodes, turned;
};

static const VkDescriptorSetLayoutBinding bindings[] = {
    {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
    {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
    {2, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT},
};

bool under_hud_init(struct device *device)
{
    if (!device->untouched)
        return true;
    struct under_hud *own = device->under_hud = calloc(1, sizeof *own);
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct under_hud_constants)};
    if (!own || !(own->sampler = gpu_sampler(&device->gpu, VK_FILTER_NEAREST)))
        return false;
    return gpu_layouts_init(&device->gpu, bindings, COUNT_OF(bindings), range, &own->set_layout, &own->layout);
}

void under_hud_finish(struct device *device)
{
    struct under_hud *own = device->under_hud;
    if (!own)
        return;
    for (size_t i = 0; i < COUNT_OF(own->pipelines); i++)
        device->vk.DestroyPipeline(device->handle, own->pipelines[i], NULL);
    device->vk.DestroyPipelineLayout(device->handle, own->layout, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, own->set_layout, NULL);
    device->vk.DestroySampler(device->handle, own->sampler, NULL);
    free(own);
    device->under_hud = NULL;
}

static bool is_multisampled(const struct under_hud_job *job)
{
    return job->picture->samples > VK_SAMPLE_COUNT_1_BIT;
}

static VkPipeline compile(struct device *device, bool multisampled)
{
    const struct gpu *gpu = &device->gpu;
    VkShaderModule module = multisampled
                                ? gpu_shader(gpu, under_hud_keep_multisampled, sizeof under_hud_keep_multisampled)
                                : gpu_shader(gpu, under_hud_keep, sizeof under_hud_keep);
    VkPipeline pipeline = module ? gpu_compute_pipeline(gpu, module, device->under_hud->layout, NULL) : VK_NULL_HANDLE;
    gpu->DestroyShaderModule(gpu->device, module, NULL);
    return pipeline;
}

static VkDescriptorSet find_set(const struct under_hud_job *job)
{
    for (const struct under_hud_set *each = job->picture->under_hud_sets; each; each = each->next)
        if (each->to == job->to)
            return each->set;
    return VK_NULL_HANDLE;
}

static void add_set(struct device *device, const struct under_hud_job *job, VkImageView picture)
{
    static const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2},
                                                 {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1}};
    const struct under_hud *own = device->under_hud;
    struct under_hud_set *made = calloc(1, sizeof *made);
    if (!made || !gpu_set_init(&device->gpu, own->set_layout, sizes, COUNT_OF(sizes), &made->pool, &made->set)) {
        free(made);
        return;
    }
    const VkDescriptorImageInfo images[] = {{own->sampler, picture, VK_IMAGE_LAYOUT_GENERAL},
                                            {own->sampler, job->to->hud_views[0], HUD_LAYOUT},
                                            {VK_NULL_HANDLE, job->to->under_hud.view, HUD_LAYOUT}};
    VkWriteDescriptorSet writes[COUNT_OF(bindings)];
    for (uint32_t i = 0; i < COUNT_OF(bindings); i++)
        writes[i] = (VkWriteDescriptorSet){
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, made->set, i, 0, 1, bindings[i].descriptorType, &images[i]};
    device->vk.UpdateDescriptorSets(device->handle, COUNT_OF(writes), writes, 0, NULL);
    made->to = job->to;
    made->next = job->picture->under_hud_sets;
    job->picture->under_hud_sets = made;
}

bool under_hud_prepare(struct device *device, const struct under_hud_job *job)
{
    _Atomic VkPipeline *pipeline = &device->under_hud->pipelines[is_multisampled(job)];
    if (LIKELY(*pipeline && find_set(job)))
        return true;
    bool is_one_picture = job->picture->layer_count == 1 && job->to->under_hud.view;
    VkImageView picture = is_one_picture ? image_own_view(device, job->picture) : VK_NULL_HANDLE;
    if (!picture)
        return false;
    pthread_mutex_lock(&device->objects->lock);
    if (!*pipeline)
        *pipeline = compile(device, is_multisampled(job));
    if (!find_set(job))
        add_set(device, job, picture);
    pthread_mutex_unlock(&device->objects->lock);
    return *pipeline && find_set(job);
}

void under_hud_record(struct device *device, VkCommandBuffer commands, const struct under_hud_job *job)
{
    const struct gpu *gpu = &device->gpu;
    const struct under_hud *own = device->under_hud;
    const struct image *picture = job->picture;
    const VkExtent2D size = job->to->hud_extent;
    const VkDescriptorSet set = find_set(job);
    /* The layer's view has the image's own format, whichever the game drew through. */
    bool reads_light =
        gpu_format_is_srgb(picture->format) || (format_is_float_colour(picture->format) && job->is_linear);
    struct under_hud_constants constants = {job->shown, picture->samples, reads_light, job->turned};
    gpu_transition(gpu, commands, picture->handle, job->layout, VK_IMAGE_LAYOUT_GENERAL);
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, own->pipelines[is_multisampled(job)]);
    gpu->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, own->layout, 0, 1, &set, 0, NULL);
    gpu->CmdPushConstants(commands, own->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
    gpu->CmdDispatch(commands, (size.width - 1) / GROUP_SIDE + 1, (size.height - 1) / GROUP_SIDE + 1, 1);
    gpu_transition(gpu, commands, picture->handle, VK_IMAGE_LAYOUT_GENERAL, job->layout);
}

void under_hud_forget(struct device *device, struct image *image)
{
    for (struct under_hud_set *each = image->under_hud_sets, *next; each; each = next) {
        next = each->next;
        device->vk.DestroyDescriptorPool(device->handle, each->pool, NULL);
        free(each);
    }
    image->under_hud_sets = NULL;
}
