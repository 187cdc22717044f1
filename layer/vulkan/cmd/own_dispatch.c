#include "vulkan/cmd/own_dispatch.h"

#include "vulkan/cmd/condition.h"
#include "vulkan/cmd/state.h"

#include "dispatch_depth_compute.h"
#include "query_copy_compute.h"

#define MOST_CONSTANT_BYTES 64

static void build(struct device *device, enum own_program program)
{
    static const struct {
        const uint32_t *words;
        size_t size_bytes;
    } code[OWN_PROGRAM_COUNT] = {
        [PROGRAM_QUERY_COPY] = {query_copy_compute, sizeof query_copy_compute},
        [PROGRAM_DISPATCH_DEPTH] = {dispatch_depth_compute, sizeof dispatch_depth_compute},
    };
    const struct gpu *gpu = &device->gpu;
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, MOST_CONSTANT_BYTES};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    if (!device->own.program_layout && !GPU_MAKE(gpu, PipelineLayout, &layout, &device->own.program_layout))
        return;
    VkShaderModule module = gpu_shader(gpu, code[program].words, code[program].size_bytes);
    if (module)
        device->own.programs[program] = gpu_compute_pipeline(gpu, module, device->own.program_layout, NULL);
    gpu->DestroyShaderModule(gpu->device, module, NULL);
}

bool own_dispatch_begin(struct command_buffer *cmd, enum own_program program)
{
    struct device *device = cmd->device;
    if (!device->own.programs[program]) {
        pthread_mutex_lock(&device->objects->lock);
        if (!device->own.programs[program])
            build(device, program);
        pthread_mutex_unlock(&device->objects->lock);
    }
    if (!device->own.programs[program])
        return false;
    condition_suspend(cmd);
    cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, device->own.programs[program]);
    return true;
}

void own_dispatch(const struct command_buffer *cmd, uint32_t group_count, const void *constants, uint32_t size_bytes)
{
    const struct device *device = cmd->device;
    gpu_full_barrier(&device->gpu, cmd->handle);
    cmd->vk->CmdPushConstants(cmd->handle, device->own.program_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, size_bytes,
                              constants);
    cmd->vk->CmdDispatch(cmd->handle, group_count, 1, 1);
    gpu_full_barrier(&device->gpu, cmd->handle);
}

void own_dispatch_end(struct command_buffer *cmd)
{
    condition_resume(cmd);
    state_restore(cmd);
}
