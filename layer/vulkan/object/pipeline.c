#include "vulkan/object/pipeline.h"

#include "vulkan/hooks.h"

#include <stdlib.h>
#include <string.h>

static struct pipeline *pipeline_create(struct device *device, VkPipelineLayout layout)
{
    struct pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    pipeline->references = 1;
    pipeline->facts.role = NO_ROLE;
    pthread_mutex_init(&pipeline->lock, NULL);
    if ((pipeline->layout = OBJECT_GET(device, OBJECT_PIPELINE_LAYOUT, layout)))
        pipeline->layout->references++;
    return pipeline;
}

static void pipeline_release(struct device *device, struct pipeline *pipeline)
{
    if (!pipeline || --pipeline->references)
        return;
    for (const struct variant *variant = pipeline->variants; variant; variant = variant->next)
        device->vk.DestroyPipeline(device->handle, variant->handle, NULL);
    for (size_t i = 0; i < MAX_LIBRARIES; i++)
        pipeline_release(device, pipeline->libraries[i]);
    for (size_t i = 0; i < MAX_STAGES; i++)
        shader_release(device, pipeline->shaders[i]);
    render_pass_release(device, pipeline->render_pass);
    pipeline_layout_release(device, pipeline->layout);
    arena_finish(&pipeline->arena);
    free(pipeline);
}

static bool describe_compute(struct device *device, struct pipeline *pipeline, const VkComputePipelineCreateInfo *asked)
{
    if (!(pipeline->shaders[0] = shader_get(device, &asked->stage)))
        return false;
    VkComputePipelineCreateInfo info = *asked;
    info.stage.pNext = chain_copy(&pipeline->arena, info.stage.pNext);
    chain_remove(&info.stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    pipeline->compute = DEEP_COPY(&pipeline->arena, VkComputePipelineCreateInfo, &info);
    pipeline->facts.reader = pipeline->shaders[0];
    pipeline->facts.role = pipeline->shaders[0]->role;
    pipeline->hash = pipeline->shaders[0]->key;
    return !pipeline->arena.failed;
}

static VkResult publish(struct device *device, struct pipeline *pipeline, bool described, VkPipelineCache cache,
                        VkPipeline *handle)
{
    VkResult result =
        described ? pipeline_first_variants(device, pipeline, cache, handle) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS && !OBJECT_PUT(device, OBJECT_PIPELINE, *handle, pipeline))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        *handle = VK_NULL_HANDLE;
        pipeline_release(device, pipeline);
    }
    return result;
}

/* An error outweighs VK_PIPELINE_COMPILE_REQUIRED. */
static VkResult worse(VkResult a, VkResult b)
{
    return a < 0 || b == VK_SUCCESS ? a : b;
}

/* Whether the game wants no more of its pipelines made once this one has failed. */
static bool ends_call(const void *chain, VkPipelineCreateFlags flags, VkPipeline made)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return !made && (wide ? wide->flags : flags) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache,
                                                                   uint32_t count,
                                                                   const VkGraphicsPipelineCreateInfo *infos,
                                                                   const VkAllocationCallbacks *allocator,
                                                                   VkPipeline *made)
{
    (void)allocator;
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    memset(made, 0, count * sizeof(VkPipeline));
    for (uint32_t i = 0; i < count; i++) {
        struct pipeline *pipeline = pipeline_create(device, infos[i].layout);
        bool described = pipeline && pipeline_describe(device, pipeline, &infos[i]);
        result = worse(result, publish(device, pipeline, described, cache, &made[i]));
        if (ends_call(infos[i].pNext, infos[i].flags, made[i]))
            break;
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache,
                                                                  uint32_t count,
                                                                  const VkComputePipelineCreateInfo *infos,
                                                                  const VkAllocationCallbacks *allocator,
                                                                  VkPipeline *made)
{
    (void)allocator;
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    memset(made, 0, count * sizeof(VkPipeline));
    for (uint32_t i = 0; i < count; i++) {
        struct pipeline *pipeline = pipeline_create(device, infos[i].layout);
        bool described = pipeline && describe_compute(device, pipeline, &infos[i]);
        result = worse(result, publish(device, pipeline, described, cache, &made[i]));
        if (ends_call(infos[i].pNext, infos[i].flags, made[i]))
            break;
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL hook_DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                                                       const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    struct device *device = device_of(handle);
    pipeline_release(device, OBJECT_TAKE(device, OBJECT_PIPELINE, pipeline));
}

const struct hook pipeline_hooks[] = {
    HOOK(CreateGraphicsPipelines), HOOK(CreateComputePipelines), HOOK(DestroyPipeline), {0}};
