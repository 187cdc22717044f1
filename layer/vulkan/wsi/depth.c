#include "vulkan/wsi/depth.h"

#include "vulkan/core/game_cache.h"
#include "vulkan/core/output.h"
#include "vulkan/object/image.h"

#include "depth_copy.h"
#include "depth_copy_multisampled.h"
#include "depth_grid.h"
#include "depth_grid_multisampled.h"

#include <assert.h>
#include <string.h>

/* As in depth.comp. */
#define GROUP_WIDTH 16
#define GROUP_HEIGHT 8
#define BLOCK_SIDE 2

#define GRID_BYTES (OUTPUT_DEPTH_SAMPLES * sizeof(float))
static_assert(STEREO_DEPTHS_SIDE * STEREO_DEPTHS_SIDE == OUTPUT_DEPTH_SAMPLES, "the grid is square");

struct depth_constants {
    float line[2][2], square[2][2];
    float depth_to_inverse[2];
    int32_t size[2];
    int32_t upside_down;
    float mask;
    VkOffset2D offset;
    float weapon_slice[2];
    uint32_t has_weapon;
};

static const VkDescriptorType binding_types[] = {
    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
};
#define BINDINGS COUNT_OF(binding_types)

static VkPipeline get_pipeline(struct programs *programs, const struct gpu *gpu, bool multisampled, bool grid)
{
    static const struct {
        const uint32_t *words;
        size_t size;
    } shaders[2][2] = {
        {{depth_copy, sizeof depth_copy}, {depth_grid, sizeof depth_grid}},
        {{depth_copy_multisampled, sizeof depth_copy_multisampled},
         {depth_grid_multisampled, sizeof depth_grid_multisampled}},
    };
    unsigned index = 2 * multisampled + grid;
    VkPipeline *pipeline = &programs->pipelines[index];
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct depth_constants)};
    if (*pipeline || !programs_init(programs, gpu, binding_types, BINDINGS, range))
        return *pipeline;
    *pipeline = programs_compile(programs, gpu, shaders[multisampled][grid].words, shaders[multisampled][grid].size);
    game_cache_add(device_of(gpu->device)->objects->game_cache, CACHE_DEPTH_PIPELINES, 1u << index);
    return *pipeline;
}

void depth_prepare(struct programs *programs, const struct gpu *gpu)
{
    uint64_t needed = game_cache_get(device_of(gpu->device)->objects->game_cache, CACHE_DEPTH_PIPELINES);
    for (unsigned i = 0; i < COUNT_OF(programs->pipelines); i++)
        if (needed >> i & 1)
            get_pipeline(programs, gpu, i / 2, i % 2);
}

static bool make_reader(struct depth_reader *reader, const struct programs *programs, const struct gpu *gpu)
{
    if (program_set_init(&reader->set, programs, gpu) &&
        gpu_buffer_init(&reader->grid, gpu, GRID_BYTES,
                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT) &&
        gpu_buffer_init(&reader->samples, gpu, GRID_BYTES, VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return true;
    depth_reader_finish(reader, gpu);
    return false;
}

void depth_reader_finish(struct depth_reader *reader, const struct gpu *gpu)
{
    gpu_buffer_finish(&reader->samples, gpu);
    gpu_buffer_finish(&reader->grid, gpu);
    program_set_finish(&reader->set, gpu);
    *reader = (struct depth_reader){0};
}

static void write_set(const struct depth_reader *reader, const struct gpu *gpu, VkDescriptorImageInfo source,
                      VkDescriptorImageInfo weapon, const struct ipc_image *target)
{
    VkDescriptorImageInfo images[] = {source, {VK_NULL_HANDLE, target->view, IPC_LAYOUT}, {0}, weapon};
    VkDescriptorBufferInfo buffer = {reader->grid.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet writes[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = reader->set.set,
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = binding_types[i],
                                           .pImageInfo = &images[i],
                                           .pBufferInfo = &buffer};
    }
    gpu->UpdateDescriptorSets(gpu->device, BINDINGS, writes, 0, NULL);
}

static void change_layout(const struct gpu *gpu, VkCommandBuffer commands, const struct finished_frame *frame,
                          VkImageLayout from, VkImageLayout to)
{
    bool is_read = !frame->depth.kept || frame->depth.has_weapon_over_kept;
    if (from != to && is_read)
        gpu_transition_aspects(gpu, commands, frame->depth.image, frame->depth.aspects, from, to);
}

static VkDescriptorImageInfo copy_or(VkImageView copy, VkDescriptorImageInfo live)
{
    return copy ? (VkDescriptorImageInfo){live.sampler, copy, KEPT_DEPTH_LAYOUT} : live;
}

bool depth_record(struct programs *programs, struct depth_reader *reader, const struct gpu *gpu,
                  VkCommandBuffer commands, const struct finished_frame *frame, const struct ipc_image *target,
                  bool grid)
{
    bool multisampled = frame->depth.samples > VK_SAMPLE_COUNT_1_BIT;
    VkPipeline copier = get_pipeline(programs, gpu, multisampled, false);
    VkPipeline gatherer = grid ? get_pipeline(programs, gpu, multisampled, true) : VK_NULL_HANDLE;
    if (!copier || (grid && !gatherer) || (!reader->set.pool && !make_reader(reader, programs, gpu)))
        return false;

    VkImageLayout own = frame->depth.layout;
    bool readable = own == VK_IMAGE_LAYOUT_GENERAL || own == VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
    VkImageLayout reading = readable ? own : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    const VkDescriptorImageInfo live = {programs->sampler, frame->depth.view, reading};
    const VkDescriptorImageInfo world = copy_or(frame->depth.kept, live);
    write_set(reader, gpu, world, frame->depth.has_weapon_over_kept ? copy_or(frame->depth.kept_weapon, live) : world,
              target);

    VkExtent2D size = frame->depth.extent;
    struct depth_constants constants = {{{0}},
                                        {{0}},
                                        {frame->depth.inverse[0], frame->depth.inverse[1]},
                                        {(int32_t)size.width, (int32_t)size.height},
                                        frame->depth.upside_down,
                                        frame->masked ? frame->depth.mask : -1,
                                        frame->depth.offset,
                                        {frame->depth.weapon_slice[0], frame->depth.weapon_slice[1]},
                                        frame->depth.has_weapon_over_kept};
    memcpy(reader->depth_to_inverse, frame->depth.inverse, sizeof reader->depth_to_inverse);
    if (reader->on_sight)
        memcpy(constants.line, reader->sight.uv, sizeof constants.line);
    memcpy(constants.square, reader->hand_region.corners, sizeof constants.square);
    change_layout(gpu, commands, frame, own, reading);
    gpu->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, programs->layout, 0, 1, &reader->set.set, 0,
                               NULL);
    gpu->CmdPushConstants(commands, programs->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier);
    gpu->CmdDispatch(commands, (size.width - 1) / (GROUP_WIDTH * BLOCK_SIDE) + 1,
                     (size.height - 1) / (GROUP_HEIGHT * BLOCK_SIDE) + 1, frame->link.view_count > 1 ? 2 : 1);
    if (grid) {
        gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gatherer);
        gpu->CmdDispatch(commands, STEREO_DEPTHS_SIDE / GROUP_WIDTH, STEREO_DEPTHS_SIDE / GROUP_HEIGHT, 1);
        gpu_barrier(gpu, commands);
        device_of(commands)->vk.CmdCopyBuffer(commands, reader->grid.handle, reader->samples.handle, 1,
                                              &(VkBufferCopy){.size = GRID_BYTES});
    }
    change_layout(gpu, commands, frame, reading, own);
    return true;
}
