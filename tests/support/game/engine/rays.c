/* A ray-tracing pipeline over the graph's scenery. */
#include "engine/engine.h"

#include <string.h>

#define GROUP_COUNT 2    /* ray generation and the hit; a miss runs no shader */
#define RECORD_BYTES 256 /* of the shader binding table: a multiple of every device's alignments */

static struct {
    VkDeviceAddress top_level;
    VkStridedDeviceAddressRegionKHR generation, miss, hit;
} state;

static VkDeviceAddress aligned(VkDeviceAddress address)
{
    return (address + RECORD_BYTES - 1) / RECORD_BYTES * RECORD_BYTES;
}

static struct buffer addressed_buffer(VkDeviceSize size, VkBufferUsageFlags usage, bool mapped)
{
    return buffer_create(size + RECORD_BYTES, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, mapped);
}

static VkDeviceAddress build(VkAccelerationStructureTypeKHR type, const VkAccelerationStructureGeometryKHR *geometry,
                             uint32_t count)
{
    VkAccelerationStructureBuildGeometryInfoKHR info = {TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR),
                                                        .type = type, .geometryCount = 1, .pGeometries = geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes = {TYPE(ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR)};
    PFN_vkGetAccelerationStructureBuildSizesKHR get_sizes = PROC(vkGetAccelerationStructureBuildSizesKHR);
    get_sizes(gpu.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count, &sizes);
    struct buffer storage = addressed_buffer(sizes.accelerationStructureSize,
                                             VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR, false);
    VkAccelerationStructureCreateInfoKHR create = {TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
                                                   .buffer = storage.handle, .size = sizes.accelerationStructureSize,
                                                   .type = type};
    CHECK(PROC(vkCreateAccelerationStructureKHR)(gpu.device, &create, NULL, &info.dstAccelerationStructure));
    OWN(PROC(vkDestroyAccelerationStructureKHR), info.dstAccelerationStructure);
    info.scratchData.deviceAddress =
        aligned(addressed_buffer(sizes.buildScratchSize, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, false).address);

    VkCommandBuffer commands = gpu_once_begin();
    const VkAccelerationStructureBuildRangeInfoKHR *range = &(VkAccelerationStructureBuildRangeInfoKHR){count};
    PROC(vkCmdBuildAccelerationStructuresKHR)(commands, 1, &info, &range);
    memory_barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
    gpu_once_end(commands);
    VkAccelerationStructureDeviceAddressInfoKHR built = {TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR),
                                                         .accelerationStructure = info.dstAccelerationStructure};
    return PROC(vkGetAccelerationStructureDeviceAddressKHR)(gpu.device, &built);
}

static VkDeviceAddress build_input(const void *bytes, VkDeviceSize size)
{
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    return buffer_upload(bytes, size, usage).address;
}

static void build_scenery(void)
{
    const struct scenery_block *scenery = graph.scenery;
    VkAccelerationStructureGeometryKHR triangles = {
        TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR), .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {TYPE(ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR),
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = build_input(scenery->corners, sizeof scenery->corners),
                               .vertexStride = sizeof(struct vertex), .maxVertex = 3 * scenery->count - 1,
                               .indexType = VK_INDEX_TYPE_NONE_KHR}};
    VkAccelerationStructureInstanceKHR instance = {
        {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        .mask = 0xff,
        .accelerationStructureReference =
            build(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, &triangles, scenery->count)};
    VkAccelerationStructureGeometryKHR instances = {
        TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR), .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR),
                               .data.deviceAddress = build_input(&instance, sizeof instance)}};
    state.top_level = build(VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &instances, 1);
}

/* The record after the groups' stays zero, and is the miss's. */
static void fill_binding_table(VkPipeline pipeline)
{
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = {
        TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR)};
    vkGetPhysicalDeviceProperties2(
        gpu.physical, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &limits});
    const size_t size = (size_t)(GROUP_COUNT + 1) * RECORD_BYTES;
    struct buffer table = addressed_buffer(size, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, true);
    VkDeviceAddress start = aligned(table.address);
    char *record = memset(table.bytes + (start - table.address), 0, size);
    for (uint32_t i = 0; i < GROUP_COUNT; i++, record += RECORD_BYTES)
        CHECK(PROC(vkGetRayTracingShaderGroupHandlesKHR)(gpu.device, pipeline, i, 1, limits.shaderGroupHandleSize,
                                                         record));
    VkStridedDeviceAddressRegionKHR *regions[] = {&state.generation, &state.hit, &state.miss};
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        *regions[i] = (VkStridedDeviceAddressRegionKHR){start + i * RECORD_BYTES, RECORD_BYTES, RECORD_BYTES};
}

VkPipeline rays_create_pipeline(VkPipelineShaderStageCreateInfo stages[2])
{
    build_scenery();
    static const VkSpecializationMapEntry halves[] = {{0, 0, 4}, {1, 4, 4}};
    static const VkSpecializationInfo address = {2, halves, 8, &state.top_level};
    stages[0].pSpecializationInfo = &address;
    const uint32_t none = VK_SHADER_UNUSED_KHR;
    const VkRayTracingShaderGroupCreateInfoKHR groups[GROUP_COUNT] = {
        {TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, none,
         none, none},
        {TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR),
         .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, none, 1, none, none}};
    VkRayTracingPipelineCreateInfoKHR info = {TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
                                              .stageCount = 2,
                                              .pStages = stages,
                                              .groupCount = GROUP_COUNT,
                                              .pGroups = groups,
                                              .maxPipelineRayRecursionDepth = 1,
                                              .layout = pipeline_layout};
    VkPipeline pipeline;
    CHECK(PROC(vkCreateRayTracingPipelinesKHR)(gpu.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(vkDestroyPipeline, pipeline);
    fill_binding_table(pipeline);
    return pipeline;
}

void record_rays(struct recorder *recorder, const struct pass *pass)
{
    const VkPipelineStageFlags tracing = VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR;
    const VkPipelineStageFlags shading = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
    VkCommandBuffer commands = recorder->commands;
    memory_barrier(commands, tracing | shading, VK_ACCESS_SHADER_WRITE_BIT, tracing, VK_ACCESS_SHADER_WRITE_BIT);
    gpu.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pass->draws->material->pipeline);
    descriptors_bind_item(recorder, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pass->draws->item);
    PFN_vkCmdTraceRaysKHR trace = PROC(vkCmdTraceRaysKHR);
    trace(commands, &state.generation, &state.miss, &state.hit, &(VkStridedDeviceAddressRegionKHR){0}, pass->groups[0],
          pass->groups[1], 1);
    memory_barrier(commands, tracing, VK_ACCESS_SHADER_WRITE_BIT, shading, VK_ACCESS_SHADER_READ_BIT);
}
