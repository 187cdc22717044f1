/* Builds a pipeline's variants. */
#include "base/eye_block.h"
#include "base/log.h"
#include "base/options.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/backbuffer.h"
#include "vulkan/object/hidden_area_pipelines.h"
#include "vulkan/object/hud_blend.h"
#include "vulkan/object/sampler.h"
#include "vulkan/object/turn_tables.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A pipeline's verdicts are digests of its variants' keys. A key's own words are kept under its digest. */
#define REMEMBERED_VARIANTS 32
#define KEY_WORDS (sizeof(struct variant_key) / sizeof(uint64_t))

_Static_assert(sizeof(struct variant_key) % sizeof(uint64_t) == 0, "a variant's key is remembered in whole words");

struct build {
    struct device *device;
    struct pipeline *pipeline;
    struct variant *variant;
    struct arena arena;
    bool for_game; /* in the game's own call, whose cache, feedback and flags apply */
    VkPipelineCache cache;
    VkShaderModule modules[MAX_STAGES];
};

/* A library may be linked with any topology. Where that is dynamic, the pipeline still names its class. */
static bool may_draw_points(const struct pipeline *pipeline)
{
    const VkPipelineInputAssemblyStateCreateInfo *input =
        pipeline->graphics ? pipeline->graphics->pInputAssemblyState : NULL;
    return !input || input->topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
}

static VkResult build_stage(struct build *build, uint32_t index, VkPipelineShaderStageCreateInfo *stage)
{
    const struct variant_key *key = &build->variant->key;
    const struct shader *shader = build->pipeline->shaders[index];
    bool reader = shader == build->pipeline->facts.reader;
    struct spirv_rewrite rewrite = {
        .block_address = build->device->own.block_address,
        .pass = key->pass,
        .is_extra = build->device->untouched,
        .role = key->role,
        .may_draw_points = may_draw_points(build->pipeline),
        .last_before_raster = shader == build->pipeline->facts.last,
        .fixed_view = key->flags & VARIANT_LEFT    ? 0
                      : key->flags & VARIANT_RIGHT ? 1
                                                   : -1,
        .alpha_from_colour = key->flags & VARIANT_MULTIPLIES,
        .tint = options()->inspect && key->pass != SPIRV_PASS_SINGLE,
        .has_dynamic_resolution = build->device->modes.has_dynamic_resolution,
        .bound = reader ? key->bound : (struct spirv_bound){0},
        .size_slot = key->size_slot,
        .feedback_images = key->reported_images,
        .phases = {key->phases[0], key->phases[1]},
    };
    if (reader)
        memcpy(rewrite.image_slots, key->image_slots, sizeof rewrite.image_slots);
    rewrite.bound.pixel_samplers = sampler_mask_of(key->bound.pixel_samplers, shader->facts.stage);
    if (reader && key->flags & VARIANT_REPORTS)
        rewrite.feedback_address =
            build->device->own.answers_address + sizeof(struct spirv_report) * pipeline_answer_lane(build->pipeline);
    if (key->flags & VARIANT_IN_TURNS) {
        rewrite.turn_address = turn_table_for(build->device, build->pipeline, key).address;
        rewrite.full_table_address = build->device->own.answers_address + offsetof(struct answers, has_full_turn_table);
        if (!rewrite.turn_address)
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkResult result = shader_build(build->device, shader, &rewrite, &stage->module, &build->variant->rewritten);
    if (result == VK_SUCCESS)
        build->modules[index] = stage->module;
    return result;
}

static void adjust_flags(const struct build *build, void *info, VkPipelineCreateFlags *flags)
{
    VkPipelineCreateFlags dropped = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    if (!build->for_game) {
        dropped |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
        chain_remove(info, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
        chain_remove(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    }
    if (build->variant->key.pass == SPIRV_PASS_HUD)
        dropped |= VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT |
                   VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
    VkPipelineCreateFlags2CreateInfo *wide = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    if (wide)
        wide->flags &= ~(VkPipelineCreateFlags2)dropped;
    *flags &= ~dropped;
}

static bool is_replaced(VkDynamicState state, bool hud)
{
    switch (state) {
    case VK_DYNAMIC_STATE_VIEWPORT:
    case VK_DYNAMIC_STATE_SCISSOR:
    case VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT:
    case VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT:
        return true;
    case VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE:
    case VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE:
    case VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT:
    case VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT:
    case VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_MASK_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT:
    case VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT:
    case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT:
    case VK_DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE_EXT:
        return hud;
    default:
        return false;
    }
}

/* Viewports and scissors are always dynamic, as the layer scales them. So are the HUD's tests: its pass has depth and
 * stencil where the game's may have neither. */
static void adjust_dynamic_state(struct build *build, VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineDynamicStateCreateInfo *old = info->pDynamicState;
    uint32_t old_count = old ? old->dynamicStateCount : 0, count = 0;
    VkPipelineDynamicStateCreateInfo *dynamic = ARENA_NEW(&build->arena, VkPipelineDynamicStateCreateInfo, 1);
    VkDynamicState *states = ARENA_NEW(&build->arena, VkDynamicState, old_count + 4);
    if (!dynamic || !states)
        return;
    const bool hud = build->variant->key.pass == SPIRV_PASS_HUD;
    for (uint32_t i = 0; i < old_count; i++)
        if (!is_replaced(old->pDynamicStates[i], hud))
            states[count++] = old->pDynamicStates[i];
    if (build->pipeline->parts & PART_PRE_RASTER) {
        states[count++] = VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT;
        states[count++] = VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT;
    }
    if (hud && build->pipeline->parts & PART_FRAGMENT) {
        states[count++] = VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE;
        states[count++] = VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE;
    }
    *dynamic = (VkPipelineDynamicStateCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, count,
                                                  states};
    info->pDynamicState = dynamic;
    VkPipelineViewportStateCreateInfo *viewport = (VkPipelineViewportStateCreateInfo *)info->pViewportState;
    if (viewport)
        *viewport = (VkPipelineViewportStateCreateInfo){viewport->sType, viewport->pNext, viewport->flags};
}

static VkPipelineRenderingCreateInfo *rendering_info(struct build *build, VkGraphicsPipelineCreateInfo *info)
{
    VkPipelineRenderingCreateInfo *rendering = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!rendering && (rendering = ARENA_NEW(&build->arena, VkPipelineRenderingCreateInfo, 1))) {
        *rendering = (VkPipelineRenderingCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
        chain_add(info, rendering);
    }
    return rendering;
}

static void aim_at_hud(struct build *build, VkGraphicsPipelineCreateInfo *info)
{
    static const VkFormat formats[] = {HUD_FORMAT, VK_FORMAT_R8G8B8A8_SRGB};
    static const VkPipelineMultisampleStateCreateInfo one_sample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    static const VkPipelineDepthStencilStateCreateInfo no_tests = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    const struct variant_key *key = &build->variant->key;
    VkPipelineColorBlendAttachmentState wanted = hud_blend_state(key);
    VkPipelineColorBlendStateCreateInfo blend = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1,
                                                 .pAttachments = ARENA_COPY(&build->arena, &wanted, 1)};
    if (info->pColorBlendState)
        memcpy(blend.blendConstants, info->pColorBlendState->blendConstants, sizeof blend.blendConstants);
    info->renderPass = VK_NULL_HANDLE;
    info->subpass = 0;
    chain_remove(info, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO);
    chain_remove(info, VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO);
    VkPipelineRenderingCreateInfo *rendering = rendering_info(build, info);
    VkFormat depth = build->device->own.hud_depth_format;
    if (rendering)
        *rendering = (VkPipelineRenderingCreateInfo){
            rendering->sType, rendering->pNext, 0, 1, &formats[key->flags & VARIANT_LINEAR], depth, depth};
    if (build->pipeline->parts & PART_OUTPUT)
        info->pColorBlendState = ARENA_COPY(&build->arena, &blend, 1);
    if (build->pipeline->parts & (PART_FRAGMENT | PART_OUTPUT))
        info->pMultisampleState = &one_sample;
    if (build->pipeline->parts & PART_FRAGMENT && !info->pDepthStencilState)
        info->pDepthStencilState = &no_tests;
}

static void aim_at_pass(struct build *build, VkGraphicsPipelineCreateInfo *info)
{
    const struct variant_key *key = &build->variant->key;
    bool multiview = key->pass != SPIRV_PASS_SINGLE && !(key->flags & (VARIANT_LEFT | VARIANT_RIGHT));
    if (key->pass == SPIRV_PASS_HUD) {
        aim_at_hud(build, info);
    } else if (build->pipeline->render_pass) {
        info->renderPass = render_pass_for(build->pipeline->render_pass, multiview);
    } else if (multiview) {
        VkPipelineRenderingCreateInfo *rendering = rendering_info(build, info);
        if (rendering)
            rendering->viewMask = build->device->modes.view_mask;
    }
}

/* Leaves out what does not concern a library's parts, so that its variants are shared. */
static struct variant_key key_for_library(const struct pipeline *library, struct variant_key key)
{
    if (!(library->all_parts & ~PART_VERTEX_INPUT))
        return (struct variant_key){0};
    if (!(library->all_parts & PART_OUTPUT)) {
        key.source_factor = key.target_factor = key.write_mask = 0;
        key.flags &= ~VARIANT_LINEAR;
    }
    if (!(library->all_parts & PART_FRAGMENT)) {
        bool has_shaders = library->all_parts & PART_PRE_RASTER;
        key.bound = (struct spirv_bound){.pixel_samplers = has_shaders ? key.bound.pixel_samplers : 0};
        key.flags &= ~(VARIANT_MULTIPLIES | VARIANT_REPORTS);
        key.reported_images = 0;
        memset(key.image_slots, 0, sizeof key.image_slots);
    }
    if (!(library->all_parts & (PART_PRE_RASTER | PART_FRAGMENT))) {
        key.role = SPIRV_ROLE_WORLD;
        key.size_slot = 0;
    }
    return key;
}

static VkResult link_libraries(struct build *build, VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineLibraryCreateInfoKHR *linked = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (uint32_t i = 0; linked && i < MAX_LIBRARIES; i++) {
        struct pipeline *library = build->pipeline->libraries[i];
        if (!library)
            continue;
        struct variant_key key = key_for_library(library, build->variant->key);
        const struct variant *variant = pipeline_variant(build->device, library, &key);
        if (!variant || !variant->handle)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        ((VkPipeline *)linked->pLibraries)[i] = variant->handle;
        build->variant->rewritten &= variant->rewritten;
    }
    return VK_SUCCESS;
}

static VkResult build_graphics(struct build *build)
{
    if (build->variant->key.flags & VARIANT_MASK)
        return hidden_area_build_mask(build->device, build->pipeline, build->cache, &build->variant->handle);
    VkGraphicsPipelineCreateInfo *info =
        DEEP_COPY(&build->arena, VkGraphicsPipelineCreateInfo, build->pipeline->graphics);
    if (build->arena.failed)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = link_libraries(build, info);
    for (uint32_t i = 0; i < info->stageCount && result == VK_SUCCESS; i++)
        result = build_stage(build, i, (VkPipelineShaderStageCreateInfo *)&info->pStages[i]);
    adjust_flags(build, info, &info->flags);
    VkPipelineRasterizationStateCreateInfo *raster =
        (VkPipelineRasterizationStateCreateInfo *)info->pRasterizationState;
    if (raster && build->variant->key.role == SPIRV_ROLE_MIRRORED_WEAPON)
        raster->frontFace = (VkFrontFace)!raster->frontFace;
    if (build->pipeline->parts && (!build->device->untouched || build->variant->key.pass == SPIRV_PASS_HUD))
        adjust_dynamic_state(build, info);
    if (build->pipeline->all_parts & ~PART_VERTEX_INPUT)
        aim_at_pass(build, info);
    if (result != VK_SUCCESS || build->arena.failed)
        return result != VK_SUCCESS ? result : VK_ERROR_OUT_OF_HOST_MEMORY;
    return build->device->vk.CreateGraphicsPipelines(build->device->handle, build->cache, 1, info, NULL,
                                                     &build->variant->handle);
}

static VkResult build_compute(struct build *build)
{
    VkComputePipelineCreateInfo *info = DEEP_COPY(&build->arena, VkComputePipelineCreateInfo, build->pipeline->compute);
    VkResult result = build->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : build_stage(build, 0, &info->stage);
    if (result != VK_SUCCESS)
        return result;
    adjust_flags(build, info, &info->flags);
    return build->device->vk.CreateComputePipelines(build->device->handle, build->cache, 1, info, NULL,
                                                    &build->variant->handle);
}

static struct variant *find_variant(const struct pipeline *pipeline, const struct variant_key *key)
{
    struct variant *variant = atomic_load_explicit(&pipeline->variants, memory_order_acquire);
    while (variant && memcmp(&variant->key, key, sizeof *key) != 0)
        variant = variant->next;
    return variant;
}

/* With the pipeline's lock held, or before the game has it. A variant that fails is kept, so that it is tried once. */
static VkResult add_variant(struct build *build, const struct variant_key *key)
{
    struct pipeline *pipeline = build->pipeline;
    struct variant *variant = build->variant = ARENA_NEW(&pipeline->arena, struct variant, 1);
    if (!variant)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *variant = (struct variant){pipeline->variants, *key, VK_NULL_HANDLE, true};
    VkResult result = pipeline->compute ? build_compute(build) : build_graphics(build);
    for (size_t i = 0; i < MAX_STAGES; i++)
        build->device->vk.DestroyShaderModule(build->device->handle, build->modules[i], NULL);
    arena_finish(&build->arena);
    if (result < 0)
        log_warn("pipeline %016" PRIx64 " could not be built for pass kind %d (error %d)", pipeline->hash, key->pass,
                 result);
    if (result != VK_SUCCESS)
        variant->handle = VK_NULL_HANDLE;
    atomic_store_explicit(&pipeline->variants, variant, memory_order_release);
    return result;
}

static bool is_depth_only(const struct pipeline *pipeline)
{
    return pipeline->parts & PART_OUTPUT &&
           (!pipeline->graphics->pColorBlendState || !pipeline->graphics->pColorBlendState->attachmentCount);
}

static uint64_t cache_value_of(const struct pipeline *pipeline, uint32_t index)
{
    return ~pipeline->hash + index;
}

/* A remembered key comes from a file, and from any pipeline with the same hash. */
static bool is_in_range(const struct pipeline *pipeline, const struct variant_key *key)
{
    if (key->pass > SPIRV_PASS_HUD || key->role >= SPIRV_ROLE_COUNT ||
        (key->reported_images && !(key->flags & VARIANT_REPORTS)))
        return false;
    if (MAX(key->source_factor, key->target_factor) > VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA)
        return false;
    if (key->write_mask >= 2 * VK_COLOR_COMPONENT_A_BIT || key->size_slot >= EYE_BLOCK_SIZES)
        return false;
    if (!pipeline->compute)
        return !key->phases[0] && !key->phases[1] && !(key->flags & VARIANT_IN_TURNS);
    bool has_phases = key->phases[0] && key->phases[1];
    return key->pass == SPIRV_PASS_SINGLE || (key->pass == SPIRV_PASS_SCALED && has_phases);
}

/* False unless the digest is of a key that the pipeline can use. */
static bool recall(const struct device *device, const struct pipeline *pipeline, uint64_t digest,
                   struct variant_key *key)
{
    uint64_t words[KEY_WORDS];
    for (size_t i = 0; i < KEY_WORDS; i++)
        words[i] = game_cache_get(device->objects->game_cache, digest + i);
    memcpy(key, words, sizeof words);
    bool is_whole = digest == XXH3_64bits(words, sizeof words);
    return is_whole && is_in_range(pipeline, key) && pipeline_can_draw(device, pipeline, key);
}

/* Returns how many keys earlier runs needed. */
static uint32_t recall_all(const struct device *device, const struct pipeline *pipeline,
                           struct variant_key keys[REMEMBERED_VARIANTS])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < REMEMBERED_VARIANTS; i++) {
        uint64_t digest = game_cache_get(device->objects->game_cache, cache_value_of(pipeline, i));
        if (!digest)
            break;
        if (recall(device, pipeline, digest, &keys[count]))
            count++;
    }
    return count;
}

static void remember(struct device *device, struct pipeline *pipeline, struct variant_key key)
{
    /* A shadow map has one layer from the next run on. If it turns out not to have, the run after that knows. */
    if (key.role == SPIRV_ROLE_STILL && key.pass != SPIRV_PASS_HUD && !pipeline->was_remembered &&
        is_depth_only(pipeline))
        key = (struct variant_key){SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD};
    uint64_t words[KEY_WORDS], digest = XXH3_64bits(&key, sizeof key);
    memcpy(words, &key, sizeof key);
    for (size_t i = 0; i < KEY_WORDS; i++)
        game_cache_add(device->objects->game_cache, digest + i, words[i]);
    /* Pipelines that look alike share their verdicts, and each run adds to the last. */
    for (uint32_t i = 0; i < REMEMBERED_VARIANTS; i++)
        if (game_cache_keep(device->objects->game_cache, cache_value_of(pipeline, i), digest))
            return;
    const struct shader *shader = pipeline->facts.reader ? pipeline->facts.reader : pipeline->facts.position;
    give_up(shader ? shader->hash : NO_SHADER,
            "a pipeline has more variants than the cache keeps, so some are built during play in each run");
}

const struct variant *pipeline_variant(struct device *device, struct pipeline *pipeline, const struct variant_key *key)
{
    struct variant *variant = find_variant(pipeline, key);
    if (LIKELY(variant && atomic_load_explicit(&variant->used, memory_order_relaxed)))
        return variant;
    pthread_mutex_lock(&pipeline->lock);
    struct build build = {device, pipeline, find_variant(pipeline, key)};
    if (!build.variant) {
        log_debug("pipeline %016" PRIx64 " gets a variant for pass kind %d, role %d%s", pipeline->hash, key->pass,
                  key->role, key->flags & (VARIANT_LEFT | VARIANT_RIGHT) ? ", in one eye's layer" : "");
        add_variant(&build, key);
    }
    if (build.variant) {
        build.variant->used = true;
        remember(device, pipeline, *key);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return build.variant;
}

bool pipeline_can_draw(const struct device *device, const struct pipeline *pipeline, const struct variant_key *key)
{
    if (key->flags & VARIANT_MASK)
        return !pipeline->compute && !pipeline->has_own_views && hidden_area_can_mask(pipeline);
    if (pipeline->compute || key->pass == SPIRV_PASS_SINGLE || key->pass == SPIRV_PASS_HUD)
        return true;
    if (key->flags & (VARIANT_LEFT | VARIANT_RIGHT))
        return !pipeline->has_own_views && device->has_layer_output;
    return !pipeline->has_own_views && !(pipeline->facts.stages & device->stages_without_multiview);
}

static struct variant_key guess_key(struct device *device, const struct pipeline *pipeline)
{
    struct variant_key key = {SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD};
    if (pipeline->compute || !(pipeline->all_parts & ~PART_VERTEX_INPUT))
        return key;
    key.pass = is_depth_only(pipeline) ? SPIRV_PASS_SINGLE : SPIRV_PASS_SCALED;
    pthread_mutex_lock(&device->objects->lock);
    if (pipeline->render_pass && pipeline->render_pass->guess.game.width)
        key.pass = pipeline->render_pass->guess.kind;
    pthread_mutex_unlock(&device->objects->lock);
    return pipeline_can_draw(device, pipeline, &key) ? key : (struct variant_key){SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD};
}

void pipeline_build_remembered(struct device *device, struct pipeline *pipeline)
{
    /* Its variants are not those that it would have on a converted device. */
    pipeline->hash = ~pipeline->hash;
    struct variant_key keys[REMEMBERED_VARIANTS];
    uint32_t count = pipeline->graphics && !pipeline->is_opaque ? recall_all(device, pipeline, keys) : 0;
    for (uint32_t i = 0; i < count; i++)
        add_variant(&(struct build){device, pipeline}, &keys[i]);
}

VkResult pipeline_first_variants(struct device *device, struct pipeline *pipeline, VkPipelineCache cache,
                                 VkPipeline *handle)
{
    if (pipeline->facts.stages & device->stages_without_multiview) {
        layered_expect(device, pipeline->render_pass ? pipeline->render_pass->layered_bit : 0);
        pipeline_classify_always(pipeline);
    }
    struct variant_key keys[REMEMBERED_VARIANTS];
    uint32_t count = recall_all(device, pipeline, keys);
    pipeline->was_remembered = count > 0;
    if (!count)
        keys[count++] = guess_key(device, pipeline);
    struct build first = {device, pipeline, .for_game = true, .cache = cache};
    VkResult result = add_variant(&first, &keys[0]);
    /* The game must not lose its pipeline to a variant that only another driver could build. */
    if (result < 0 && pipeline->was_remembered) {
        for (uint32_t i = 0; i < REMEMBERED_VARIANTS; i++)
            game_cache_forget(device->objects->game_cache, cache_value_of(pipeline, i));
        count = 1;
        keys[0] = guess_key(device, pipeline);
        first = (struct build){device, pipeline, .for_game = true, .cache = cache};
        result = add_variant(&first, &keys[0]);
    }
    if (result != VK_SUCCESS)
        return result;
    *handle = first.variant->handle;
    for (uint32_t i = 1; i < count; i++)
        add_variant(&(struct build){device, pipeline, .cache = cache}, &keys[i]);
    return VK_SUCCESS;
}
