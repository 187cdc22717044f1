#include "gpu/synthesiser.h"

#include "base/util.h"
#include "gpu/one_view.h"
#include "gpu/synthesis_parameters.h"

#include <stdlib.h>
#include <string.h>

#include "prepare_depth.comp.h"
#include "reduce.comp.h"
#include "remember.comp.h"
#include "search.comp.h"
#include "splat.comp.h"
#include "typical_depth.comp.h"
#include "warp.comp.h"
#include "warp.frag.h"
#include "warp_one_view.comp.h"
#include "warp_one_view.frag.h"

enum synthesis_pass {
    PASS_REDUCE,
    PASS_SPLAT,
    PASS_REMEMBER,
    PASS_TYPICAL_DEPTH,
    PASS_PREPARE_DEPTH,
    PASS_SEARCH, /* of level 0, and the others follow */
    PASS_COUNT = PASS_SEARCH + SYNTHESIS_LEVELS + 1
};

enum synthesis_binding {
    BINDING_PARAMETERS,
    BINDING_CURRENT_COLOUR,
    BINDING_CURRENT_DEPTH,
    BINDING_PREVIOUS_COLOUR,
    BINDING_CURRENT_PYRAMID,
    BINDING_PREVIOUS_PYRAMID,
    BINDING_CELLS,
    BINDING_PYRAMID_OUT,
    BINDING_TILES,
    BINDING_QUEUE,
    BINDING_MEMORY,
    BINDING_GAME_DEPTH,
    BINDING_DEPTH_OUT,
    BINDING_COUNT,
};

/* These mirror shaders/synthesis. */
#define COUNTS_BYTES 128
#define CELL_BYTES 16
#define TILE_BYTES 12
#define MEMORY_HEADER_BYTES 4
#define SIGHTING_BYTES 8

/* They share out a queue whose length only the GPU knows. */
#define SEARCH_GROUPS 8192

/* They are used in turn. A batch takes one for each of its two images, and one if the previous frame has no pyramid. */
#define SETS 3

struct synthesis_sizes {
    VkExtent2D frame;
    VkExtent2D tiled;
    VkBool32 is_one_view;
};

struct synthesiser {
    struct gpu gpu;
    const struct composer *composer;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[PASS_COUNT];
    struct compose_painter warp, warp_one_view;
    VkDescriptorPool pools[SETS];
    VkDescriptorSet sets[SETS];
    struct gpu_buffer uniforms[SETS];
    int set; /* the last one used */

    /* These depend on the sizes. */
    struct synthesis_parameters parameters;
    struct gpu_image pyramids[2]; /* a frame's is at its number modulo 2 */
    struct gpu_buffer cells;
    struct gpu_buffer tiles;
    struct gpu_buffer queue;
    struct gpu_buffer memory;     /* these two are for one view, and else next to empty */
    struct gpu_image depth;       /* of the frame that was reduced last */
    struct synthesis_sizes sizes; /* zero until they are all there */
    int32_t tile_count;           /* in each half of their buffer */

    /* The numbers of the frames that the pyramids, the cells' inverse depth and the cells' motions are of; 0 for none.
     */
    uint64_t in_pyramid[2];
    uint64_t reduced;
    uint64_t searched;
    struct ipc_frame remembered; /* the last that the memory holds */
};

static VkDescriptorType binding_type(enum synthesis_binding binding)
{
    switch (binding) {
    case BINDING_PARAMETERS:
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case BINDING_CELLS:
    case BINDING_TILES:
    case BINDING_QUEUE:
    case BINDING_MEMORY:
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case BINDING_PYRAMID_OUT:
    case BINDING_DEPTH_OUT:
        return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    default:
        return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    }
}

static bool make_sets(struct synthesiser *self)
{
    const struct gpu *gpu = &self->gpu;
    VkDescriptorSetLayoutBinding bindings[BINDING_COUNT];
    VkDescriptorPoolSize sizes[BINDING_COUNT];
    for (uint32_t i = 0; i < BINDING_COUNT; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, binding_type(i), 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT};
        if (binding_type(i) == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
            bindings[i].pImmutableSamplers = &self->sampler;
        sizes[i] = (VkDescriptorPoolSize){binding_type(i), 1};
    }
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    bool ok = gpu_layouts_init(gpu, bindings, BINDING_COUNT, range, &self->set_layout, &self->layout);
    for (int i = 0; ok && i < SETS; i++)
        ok = gpu_set_init(gpu, self->set_layout, sizes, BINDING_COUNT, &self->pools[i], &self->sets[i]) &&
             gpu_buffer_init(&self->uniforms[i], gpu, sizeof self->parameters, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    return ok;
}

static bool make_pipelines(struct synthesiser *self)
{
    static const struct compose_shader passes[] = {
        COMPOSE_SHADER(reduce_comp),        COMPOSE_SHADER(splat_comp),         COMPOSE_SHADER(remember_comp),
        COMPOSE_SHADER(typical_depth_comp), COMPOSE_SHADER(prepare_depth_comp), COMPOSE_SHADER(search_comp)};
    static const struct compose_shader warp[] = {COMPOSE_SHADER(warp_frag), COMPOSE_SHADER(warp_comp)};
    static const struct compose_shader warp_one_view[] = {COMPOSE_SHADER(warp_one_view_frag),
                                                          COMPOSE_SHADER(warp_one_view_comp)};
    const struct gpu *gpu = &self->gpu;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        const struct compose_shader *shader = &passes[MIN(pass, PASS_SEARCH)];
        int32_t level = MAX(pass - PASS_SEARCH, 0);
        VkSpecializationInfo specialization = {1, &(VkSpecializationMapEntry){0, 0, sizeof level}, sizeof level,
                                               &level};
        VkShaderModule module = gpu_shader(gpu, shader->words, shader->size_bytes);
        self->pipelines[pass] =
            module ? gpu_compute_pipeline(gpu, module, self->layout, &specialization) : VK_NULL_HANDLE;
        gpu->DestroyShaderModule(gpu->device, module, NULL);
        if (!self->pipelines[pass])
            return false;
    }
    return compose_painter_init(&self->warp, self->composer, self->set_layout, warp) &&
           compose_painter_init(&self->warp_one_view, self->composer, self->set_layout, warp_one_view);
}

bool synthesiser_is_possible(VkPhysicalDevice physical, PFN_vkGetPhysicalDeviceProperties2 get_properties,
                             PFN_vkGetPhysicalDeviceFeatures get_features)
{
    VkPhysicalDeviceSubgroupProperties subgroups = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    get_properties(physical,
                   &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups});
    VkPhysicalDeviceFeatures features;
    get_features(physical, &features);
    return (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_QUAD_BIT) && features.shaderStorageImageExtendedFormats;
}

struct synthesiser *synthesiser_create(const struct gpu *gpu, const struct composer *composer)
{
    struct synthesiser *self = aligned_alloc(alignof(struct synthesiser), sizeof *self);
    if (!self)
        return NULL;
    *self = (struct synthesiser){*gpu, composer, gpu_sampler(gpu, VK_FILTER_LINEAR)};
    if (self->sampler && make_sets(self) && make_pipelines(self))
        return self;
    synthesiser_destroy(self);
    return NULL;
}

static void drop_images(struct synthesiser *self)
{
    self->sizes = (struct synthesis_sizes){0};
    gpu_image_finish(&self->depth, &self->gpu);
    gpu_buffer_finish(&self->memory, &self->gpu);
    gpu_buffer_finish(&self->queue, &self->gpu);
    gpu_buffer_finish(&self->tiles, &self->gpu);
    gpu_buffer_finish(&self->cells, &self->gpu);
    for (int i = 0; i < 2; i++)
        gpu_image_finish(&self->pyramids[i], &self->gpu);
    self->in_pyramid[0] = self->in_pyramid[1] = self->reduced = self->searched = self->remembered.number = 0;
}

void synthesiser_destroy(struct synthesiser *synthesiser)
{
    if (!synthesiser)
        return;
    const struct gpu *gpu = &synthesiser->gpu;
    drop_images(synthesiser);
    for (int i = 0; i < SETS; i++) {
        gpu_buffer_finish(&synthesiser->uniforms[i], gpu);
        gpu->DestroyDescriptorPool(gpu->device, synthesiser->pools[i], NULL);
    }
    compose_painter_finish(&synthesiser->warp_one_view, synthesiser->composer);
    compose_painter_finish(&synthesiser->warp, synthesiser->composer);
    for (int pass = 0; pass < PASS_COUNT; pass++)
        gpu->DestroyPipeline(gpu->device, synthesiser->pipelines[pass], NULL);
    gpu->DestroyPipelineLayout(gpu->device, synthesiser->layout, NULL);
    gpu->DestroyDescriptorSetLayout(gpu->device, synthesiser->set_layout, NULL);
    gpu->DestroySampler(gpu->device, synthesiser->sampler, NULL);
    free(synthesiser);
}

VkDescriptorSetLayout synthesiser_set_layout(const struct synthesiser *synthesiser)
{
    return synthesiser->set_layout;
}

VkDescriptorSet synthesiser_set(const struct synthesiser *synthesiser)
{
    return synthesiser->sets[synthesiser->set];
}

static struct synthesis_sizes sizes_for(const struct synthesis_job *job)
{
    const struct ipc_image_info *colour = &job->current->images[IPC_PLANE_COLOUR].info;
    VkExtent2D frame = {colour->width, colour->height};
    bool is_one_view = frame_needs_warp(&job->current->frame);
    return (struct synthesis_sizes){frame, is_one_view ? job->eye_extent : frame, is_one_view};
}

/* For this frame and the last, two surfaces at half the size. */
static VkDeviceSize memory_bytes(const struct synthesis_sizes *sizes)
{
    VkDeviceSize texels = (VkDeviceSize)((sizes->frame.width + 1) / 2) * ((sizes->frame.height + 1) / 2);
    return MEMORY_HEADER_BYTES + (sizes->is_one_view ? 4 * texels : 1) * SIGHTING_BYTES;
}

static bool fit_images(struct synthesiser *self, VkCommandBuffer commands, const struct synthesis_sizes *sizes)
{
    if (memcmp(sizes, &self->sizes, sizeof *sizes) == 0)
        return true;
    drop_images(self);
    const struct gpu *gpu = &self->gpu;
    uint32_t size[2];
    VkDeviceSize cells = parameters_lay_out(&self->parameters, sizes->frame.width, sizes->frame.height, size);
    VkDeviceSize tiles = parameters_tile(&self->parameters, sizes->tiled.width, sizes->tiled.height);
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    VkBufferUsageFlags storage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    for (int i = 0; i < 2; i++)
        if (!gpu_image_init(&self->pyramids[i], gpu, VK_FORMAT_R16G16_SFLOAT, (VkExtent2D){size[0], size[1]},
                            sizes->is_one_view ? 1 : 2, usage))
            return false;
    VkExtent2D depth = sizes->is_one_view ? sizes->frame : (VkExtent2D){1, 1};
    if (!gpu_image_init(&self->depth, gpu, IPC_DEPTH_FORMAT, depth, 1, usage) ||
        !gpu_buffer_init(&self->cells, gpu, COUNTS_BYTES + cells * CELL_BYTES, storage) ||
        !gpu_buffer_init(&self->tiles, gpu, 2 * tiles * TILE_BYTES, storage) ||
        !gpu_buffer_init(&self->memory, gpu, memory_bytes(sizes), storage) ||
        !gpu_buffer_init(&self->queue, gpu,
                         sizeof(uint32_t) * SYNTHESIS_LEVELS * SYNTHESIS_TIERS * self->parameters.most_queued, storage))
        return false;
    gpu->CmdFillBuffer(commands, self->tiles.handle, 0, VK_WHOLE_SIZE, 0);
    gpu->CmdFillBuffer(commands, self->cells.handle, 0, COUNTS_BYTES, 0);
    gpu->CmdFillBuffer(commands, self->memory.handle, 0, MEMORY_HEADER_BYTES, 0);
    self->parameters.first_tile = 0;
    self->tile_count = (int32_t)tiles;
    for (int i = 0; i < 2; i++)
        gpu_transition(gpu, commands, self->pyramids[i].handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    gpu_transition(gpu, commands, self->depth.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    self->sizes = *sizes;
    return true;
}

/* Without depth the parameters make every inverse depth 0, whatever is read. */
static const struct ipc_image *depth_of(const struct ipc_slot *slot)
{
    return &slot->images[slot->frame.has_depth ? IPC_PLANE_DEPTH : IPC_PLANE_COLOUR];
}

static void bind(struct synthesiser *self, VkCommandBuffer commands, const struct synthesis_job *job)
{
    int set = self->set = (self->set + 1) % SETS;
    self->warp.set = self->warp_one_view.set = self->sets[set];
    const struct ipc_image *depth = depth_of(job->current);
    parameters_aim(&self->parameters, job->previous ? &job->previous->frame : NULL, &job->current->frame, &job->poses,
                   job->phase);
    memcpy(self->uniforms[set].bytes, &self->parameters, sizeof self->parameters);

    const struct ipc_slot *previous = job->previous ? job->previous : job->current;
    uint64_t number = job->current->frame.number;
    const VkBuffer buffers[BINDING_COUNT] = {[BINDING_PARAMETERS] = self->uniforms[set].handle,
                                             [BINDING_CELLS] = self->cells.handle,
                                             [BINDING_TILES] = self->tiles.handle,
                                             [BINDING_QUEUE] = self->queue.handle,
                                             [BINDING_MEMORY] = self->memory.handle};
    const VkImageView views[BINDING_COUNT] = {
        [BINDING_CURRENT_COLOUR] = job->current->images[IPC_PLANE_COLOUR].view,
        [BINDING_CURRENT_DEPTH] = self->sizes.is_one_view ? self->depth.view : depth->view,
        [BINDING_PREVIOUS_COLOUR] = previous->images[IPC_PLANE_COLOUR].view,
        [BINDING_CURRENT_PYRAMID] = self->pyramids[number % 2].view,
        [BINDING_PREVIOUS_PYRAMID] = self->pyramids[1 - number % 2].view,
        [BINDING_PYRAMID_OUT] = self->pyramids[number % 2].view,
        [BINDING_GAME_DEPTH] = depth->view,
        [BINDING_DEPTH_OUT] = self->depth.view,
    };
    VkDescriptorBufferInfo buffer_infos[BINDING_COUNT];
    VkDescriptorImageInfo image_infos[BINDING_COUNT];
    VkWriteDescriptorSet writes[BINDING_COUNT];
    for (uint32_t i = 0; i < BINDING_COUNT; i++) {
        buffer_infos[i] = (VkDescriptorBufferInfo){buffers[i], 0, VK_WHOLE_SIZE};
        image_infos[i] = (VkDescriptorImageInfo){.imageView = views[i], .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
        writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = self->sets[set],
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = binding_type(i),
                                           .pImageInfo = &image_infos[i],
                                           .pBufferInfo = &buffer_infos[i]};
    }
    self->gpu.UpdateDescriptorSets(self->gpu.device, BINDING_COUNT, writes, 0, NULL);
    self->gpu.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->layout, 0, 1, &self->sets[set], 0,
                                    NULL);
}

/* The barrier after the splat and the memory's pass, which only the warp reads from, is compose_open's. */
static void run(const struct synthesiser *self, VkCommandBuffer commands, enum synthesis_pass pass)
{
    const struct gpu *gpu = &self->gpu;
    const int32_t *blocks = self->parameters.regions[SYNTHESIS_LEVELS].cells; /* of four cells by four */
    uint32_t across = (uint32_t)blocks[0];
    uint32_t down = (uint32_t)blocks[1];
    uint32_t views = self->parameters.view_count;
    gpu->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->pipelines[pass]);
    if (pass == PASS_REDUCE)
        gpu->CmdDispatch(commands, across, down, views);
    else if (pass == PASS_SPLAT)
        gpu->CmdDispatch(commands, (across + 3) / 4, (down + 1) / 2, self->sizes.is_one_view ? 2 : views);
    else if (pass == PASS_REMEMBER || pass == PASS_PREPARE_DEPTH)
        gpu->CmdDispatch(commands, across, 2 * down, 1);
    else if (pass == PASS_TYPICAL_DEPTH)
        gpu->CmdDispatch(commands, 1, 1, 1);
    else
        gpu->CmdDispatch(commands, MIN(4 * across * down, SEARCH_GROUPS / (pass == PASS_COUNT - 1 ? 2 : 1)), 1, 1);

    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    if (pass != PASS_SPLAT && pass != PASS_REMEMBER)
        gpu->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0,
                                1, &barrier, 0, NULL, 0, NULL);
}

static bool has_pyramid(const struct synthesiser *self, const struct ipc_slot *slot)
{
    return self->in_pyramid[slot->frame.number % 2] == slot->frame.number;
}

static void reduce(struct synthesiser *self, VkCommandBuffer commands, const struct ipc_slot *slot, bool with_pyramid)
{
    if (self->sizes.is_one_view)
        run(self, commands, PASS_PREPARE_DEPTH);
    VkBool32 for_search = with_pyramid;
    self->gpu.CmdPushConstants(commands, self->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof for_search, &for_search);
    run(self, commands, PASS_REDUCE);
    self->reduced = slot->frame.number;
    self->searched = 0;
    if (with_pyramid)
        self->in_pyramid[slot->frame.number % 2] = slot->frame.number;
}

const struct compose_painter *synthesiser_record(struct synthesiser *synthesiser, VkCommandBuffer commands,
                                                 const struct synthesis_job *job)
{
    struct synthesiser *self = synthesiser;
    struct synthesis_sizes sizes = sizes_for(job);
    if (!fit_images(self, commands, &sizes))
        return NULL;
    self->parameters.first_tile = self->tile_count - self->parameters.first_tile;

    const struct ipc_frame *frame = &job->current->frame;
    uint64_t number = frame->number;
    bool to_remember = sizes.is_one_view && self->remembered.number != number;
    if (to_remember) {
        parameters_remember(&self->parameters, self->remembered.number ? &self->remembered : NULL, frame);
        self->remembered = *frame;
    }
    bool to_search = job->previous && self->searched != number;
    if (to_search && !has_pyramid(self, job->previous)) {
        self->parameters.turn ^= 1;
        bind(self, commands, &(struct synthesis_job){job->previous, NULL, job->poses, 1});
        reduce(self, commands, job->previous, true);
    }
    self->parameters.turn ^= to_search;
    bind(self, commands, job);
    if (to_remember && frame->guesses_projection)
        run(self, commands, PASS_TYPICAL_DEPTH);
    if (to_search || self->reduced != number)
        reduce(self, commands, job->current, to_search);
    if (to_search) {
        for (enum synthesis_pass pass = PASS_COUNT - 1; pass >= PASS_SEARCH; pass--)
            run(self, commands, pass);
        self->searched = number;
    }
    if (to_remember)
        run(self, commands, PASS_REMEMBER);
    run(self, commands, PASS_SPLAT);
    return sizes.is_one_view ? &self->warp_one_view : &self->warp;
}
