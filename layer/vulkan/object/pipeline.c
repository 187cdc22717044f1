#include "vulkan/object/pipeline.h"

#include "vulkan/object/variant_forecast.h"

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
    if (!pipeline_stage_is_readable(&asked->stage))
        return pipeline->is_opaque = true;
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

/* One of `graphics` and `compute` is NULL. On an untouched device the driver has made `*handle` already. */
static VkResult make_pipeline(struct device *device, VkPipelineCache cache,
                              const VkGraphicsPipelineCreateInfo *graphics, const VkComputePipelineCreateInfo *compute,
                              VkPipeline *handle)
{
    struct pipeline *pipeline = pipeline_create(device, graphics ? graphics->layout : compute->layout);
    bool described = pipeline && (graphics ? pipeline_describe(device, pipeline, graphics)
                                           : describe_compute(device, pipeline, compute));
    VkResult result = described ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (described && device->untouched) {
        pipeline->own = *handle;
        pipeline_build_remembered(device, pipeline);
    } else if (described && (result = pipeline_first_variants(device, pipeline, cache, handle)) == VK_SUCCESS) {
        variants_forecast(device, pipeline);
    }
    if (result == VK_SUCCESS && !OBJECT_PUT(device, OBJECT_PIPELINE, *handle, pipeline))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        *handle = VK_NULL_HANDLE;
        pipeline_release(device, pipeline);
    }
    return result;
}

static VkResult make_own_pipelines(struct device *device, VkPipelineCache cache, uint32_t count,
                                   const VkGraphicsPipelineCreateInfo *graphics,
                                   const VkComputePipelineCreateInfo *compute, VkPipeline *made)
{
    VkResult all = graphics ? device->vk.CreateGraphicsPipelines(device->handle, cache, count, graphics, NULL, made)
                            : device->vk.CreateComputePipelines(device->handle, cache, count, compute, NULL, made);
    for (uint32_t i = 0; i < count; i++) {
        VkPipeline own = made[i];
        if (own && make_pipeline(device, cache, graphics ? &graphics[i] : NULL, graphics ? NULL : &compute[i],
                                 &made[i]) != VK_SUCCESS) {
            device->vk.DestroyPipeline(device->handle, own, NULL);
            all = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return all;
}

static VkResult make_pipelines(struct device *device, VkPipelineCache cache, uint32_t count,
                               const VkGraphicsPipelineCreateInfo *graphics, const VkComputePipelineCreateInfo *compute,
                               VkPipeline *made)
{
    if (device->untouched)
        return make_own_pipelines(device, cache, count, graphics, compute, made);
    VkResult all = VK_SUCCESS;
    memset(made, 0, count * sizeof(VkPipeline));
    for (uint32_t i = 0; i < count; i++) {
        VkResult one =
            make_pipeline(device, cache, graphics ? &graphics[i] : NULL, graphics ? NULL : &compute[i], &made[i]);
        if (one == VK_SUCCESS)
            continue;
        /* An error outweighs VK_PIPELINE_COMPILE_REQUIRED. */
        all = all < 0 ? all : one;
        if ((graphics ? PIPELINE_FLAGS(&graphics[i]) : PIPELINE_FLAGS(&compute[i])) &
            VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return all;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache,
                                                                    uint32_t count,
                                                                    const VkGraphicsPipelineCreateInfo *infos,
                                                                    const VkAllocationCallbacks *allocator,
                                                                    VkPipeline *made)
{
    (void)allocator;
    return make_pipelines(device_of(handle), cache, count, infos, NULL, made);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateComputePipelines(VkDevice handle, VkPipelineCache cache,
                                                                   uint32_t count,
                                                                   const VkComputePipelineCreateInfo *infos,
                                                                   const VkAllocationCallbacks *allocator,
                                                                   VkPipeline *made)
{
    (void)allocator;
    return make_pipelines(device_of(handle), cache, count, NULL, infos, made);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyPipeline(VkDevice handle, VkPipeline pipeline,
                                                        const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct pipeline *record = OBJECT_TAKE(device, OBJECT_PIPELINE, pipeline);
    /* One that traces rays has no record, and was made with the game's allocator. */
    if (device->untouched)
        device->vk.DestroyPipeline(handle, pipeline, record ? NULL : allocator);
    pipeline_release(device, record);
}

const struct entry_point pipeline_entry_points[] = {
    ENTRY_POINT(CreateGraphicsPipelines), ENTRY_POINT(CreateComputePipelines), ENTRY_POINT(DestroyPipeline), {0}};
