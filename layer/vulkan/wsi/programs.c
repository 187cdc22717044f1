#include "vulkan/wsi/programs.h"

#include "base/util.h"

bool programs_init(struct programs *programs, const struct gpu *gpu, const VkDescriptorType *types, uint32_t count,
                   VkPushConstantRange constants)
{
    if (programs->layout)
        return true;
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], 1, constants.stageFlags};
        programs->kinds[i] = (VkDescriptorPoolSize){types[i], 1};
    }
    programs->binding_count = count;
    programs->sampler = gpu_sampler(gpu, VK_FILTER_NEAREST);
    if (programs->sampler &&
        gpu_layouts_init(gpu, bindings, count, constants, &programs->set_layout, &programs->layout))
        return true;
    programs_finish(programs, gpu);
    return false;
}

void programs_finish(struct programs *programs, const struct gpu *gpu)
{
    for (size_t i = 0; i < COUNT_OF(programs->pipelines); i++)
        gpu->DestroyPipeline(gpu->device, programs->pipelines[i], NULL);
    gpu->DestroyPipelineLayout(gpu->device, programs->layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, programs->set_layout, NULL);
    gpu->DestroySampler(gpu->device, programs->sampler, NULL);
    *programs = (struct programs){0};
}

VkPipeline programs_compile(const struct programs *programs, const struct gpu *gpu, const uint32_t *words,
                            size_t size_bytes)
{
    VkShaderModule module = gpu_shader(gpu, words, size_bytes);
    VkPipeline pipeline = module ? gpu_compute_pipeline(gpu, module, programs->layout, NULL) : VK_NULL_HANDLE;
    gpu->DestroyShaderModule(gpu->device, module, NULL);
    return pipeline;
}

bool program_set_init(struct program_set *set, const struct programs *programs, const struct gpu *gpu)
{
    return set->pool ||
           gpu_set_init(gpu, programs->set_layout, programs->kinds, programs->binding_count, &set->pool, &set->set);
}

void program_set_finish(struct program_set *set, const struct gpu *gpu)
{
    gpu->DestroyDescriptorPool(gpu->device, set->pool, NULL);
    *set = (struct program_set){0};
}
