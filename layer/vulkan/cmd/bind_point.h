/* For the commands that bind. Their newer forms name stages and not a bind point, and are turned into the older, which
 * is the one that games call for each draw. */
#pragma once

#include "vulkan/cmd/state.h"

static inline uint32_t point_flag(VkPipelineBindPoint point)
{
    return point == VK_PIPELINE_BIND_POINT_COMPUTE ? PACKET_COMPUTE_BINDING : PACKET_GRAPHICS_BINDING;
}

/* The layer neither reads nor disturbs what is bound for tracing rays, which only an untouched device can. */
static inline bool point_is_followed(VkPipelineBindPoint point)
{
    return point <= VK_PIPELINE_BIND_POINT_COMPUTE;
}

#define GRAPHICS_STAGES (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT)
#define RAY_STAGES (2 * VK_SHADER_STAGE_CALLABLE_BIT_KHR - VK_SHADER_STAGE_RAYGEN_BIT_KHR)
#define NO_POINT VK_PIPELINE_BIND_POINT_MAX_ENUM

/* Takes the stages of one bind point out of `stages`. */
static inline VkPipelineBindPoint take_point(VkShaderStageFlags *stages)
{
    static const struct {
        VkShaderStageFlags stages;
        VkPipelineBindPoint point;
    } points[] = {{GRAPHICS_STAGES, VK_PIPELINE_BIND_POINT_GRAPHICS},
                  {VK_SHADER_STAGE_COMPUTE_BIT, VK_PIPELINE_BIND_POINT_COMPUTE},
                  {RAY_STAGES, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        if (*stages & points[i].stages) {
            *stages &= ~points[i].stages;
            return points[i].point;
        }
    }
    return NO_POINT;
}

/* VK_SHADER_STAGE_ALL names the stages of rays too, on a device that has none. */
static inline VkShaderStageFlags stages_of_device(VkCommandBuffer handle, VkShaderStageFlags stages)
{
    return command_buffer_of(handle)->vk->CmdTraceRaysKHR ? stages : stages & ~(VkShaderStageFlags)RAY_STAGES;
}

#define FOR_EACH_POINT(point, stages)                                                                                  \
    VkShaderStageFlags stages_left = stages_of_device(handle, stages);                                                 \
    for (VkPipelineBindPoint point; ((point) = take_point(&stages_left)) != NO_POINT;)
