/* Copies a graphics pipeline's description, and reads from it what the layer needs to know about its draws. */
#include "vulkan/object/pipeline.h"

#include "base/options.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ALL_PARTS (PART_VERTEX_INPUT | PART_PRE_RASTER | PART_FRAGMENT | PART_OUTPUT)

bool pipeline_is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

VkPipelineCreateFlags2 pipeline_flags(const void *chain, VkPipelineCreateFlags flags)
{
    const VkPipelineCreateFlags2CreateInfo *wide =
        chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO);
    return wide ? wide->flags : flags;
}

static VkGraphicsPipelineLibraryFlagsEXT own_parts(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkPipelineLibraryCreateInfoKHR *linked =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (library)
        return library->flags;
    bool is_library = PIPELINE_FLAGS(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    return is_library || (linked && linked->libraryCount) ? 0 : ALL_PARTS;
}

static void find_attachments(const struct pipeline *pipeline, const VkGraphicsPipelineCreateInfo *info, bool *colour,
                             bool *depth)
{
    if (pipeline->render_pass) {
        const VkSubpassDescription2 *subpass = &pipeline->render_pass->info->pSubpasses[info->subpass];
        for (uint32_t i = 0; i < subpass->colorAttachmentCount; i++)
            *colour |= subpass->pColorAttachments[i].attachment != VK_ATTACHMENT_UNUSED;
        *depth =
            subpass->pDepthStencilAttachment && subpass->pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED;
        return;
    }
    const VkPipelineRenderingCreateInfo *rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    *colour = rendering && rendering->colorAttachmentCount;
    *depth = !(pipeline->parts & PART_OUTPUT) ||
             (rendering && (rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat));
}

/* Vulkan ignores these pointers, so games may leave anything in them. */
static void clear_ignored_states(const struct pipeline *pipeline, VkGraphicsPipelineCreateInfo *info)
{
    VkGraphicsPipelineLibraryFlagsEXT parts = pipeline->parts;
    if (!(parts & (PART_PRE_RASTER | PART_FRAGMENT)))
        info->stageCount = 0;
    VkShaderStageFlags stages = 0;
    for (uint32_t i = 0; i < info->stageCount; i++)
        stages |= info->pStages[i].stage;
    bool colour = false, depth = false;
    find_attachments(pipeline, info, &colour, &depth);
    if (!(parts & PART_PRE_RASTER))
        info->pRasterizationState = NULL;
    bool discards = info->pRasterizationState && info->pRasterizationState->rasterizerDiscardEnable &&
                    !pipeline_is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    bool has_vertices = parts & PART_VERTEX_INPUT && !(stages & VK_SHADER_STAGE_MESH_BIT_EXT);
    if (!has_vertices || pipeline_is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT))
        info->pVertexInputState = NULL;
    if (!has_vertices)
        info->pInputAssemblyState = NULL;
    if (!(parts & PART_PRE_RASTER) || !(stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT))
        info->pTessellationState = NULL;
    if (!(parts & PART_PRE_RASTER) || discards)
        info->pViewportState = NULL;
    if (!(parts & (PART_FRAGMENT | PART_OUTPUT)) || discards)
        info->pMultisampleState = NULL;
    if (!(parts & PART_FRAGMENT) || discards || !depth)
        info->pDepthStencilState = NULL;
    if (!(parts & PART_OUTPUT) || discards || !colour)
        info->pColorBlendState = NULL;
}

static uint32_t dynamic_parts(const VkGraphicsPipelineCreateInfo *info, VkGraphicsPipelineLibraryFlagsEXT parts)
{
    static const struct {
        VkDynamicState state;
        VkGraphicsPipelineLibraryFlagsEXT part;
        uint32_t bits;
    } states[] = {
        {VK_DYNAMIC_STATE_VIEWPORT, PART_PRE_RASTER, DYNAMIC_VIEWPORT},
        {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, PART_PRE_RASTER, DYNAMIC_VIEWPORT | DYNAMIC_VIEWPORT_COUNT},
        {VK_DYNAMIC_STATE_SCISSOR, PART_PRE_RASTER, DYNAMIC_SCISSOR},
        {VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, PART_PRE_RASTER, DYNAMIC_SCISSOR},
        {VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT, PART_PRE_RASTER, DYNAMIC_DEPTH_RANGE},
        {VK_DYNAMIC_STATE_FRONT_FACE, PART_PRE_RASTER, DYNAMIC_FRONT_FACE},
        {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, PART_FRAGMENT, DYNAMIC_DEPTH_TEST},
        {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, PART_FRAGMENT, DYNAMIC_STENCIL_TEST},
        {VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, PART_FRAGMENT, DYNAMIC_DEPTH_WRITE},
        {VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, PART_FRAGMENT, DYNAMIC_DEPTH_COMPARE},
        {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, PART_OUTPUT, DYNAMIC_BLEND_ENABLE},
        {VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, PART_OUTPUT, DYNAMIC_BLEND_EQUATION},
        {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, PART_OUTPUT, DYNAMIC_WRITE_MASK},
    };
    uint32_t bits = 0;
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (parts & states[i].part && pipeline_is_dynamic(info, states[i].state))
            bits |= states[i].bits;
    return bits;
}

/* The same for pointers one level down, in shallow copies. */
static void clear_ignored_arrays(struct pipeline *pipeline, VkGraphicsPipelineCreateInfo *info)
{
    uint32_t dynamic = pipeline->facts.dynamic;
    VkPipelineViewportStateCreateInfo *viewport = ARENA_COPY(&pipeline->arena, info->pViewportState, 1);
    if (viewport && dynamic & DYNAMIC_VIEWPORT)
        viewport->pViewports = NULL;
    if (viewport && dynamic & DYNAMIC_SCISSOR)
        viewport->pScissors = NULL;
    info->pViewportState = viewport;

    const uint32_t all_blending = DYNAMIC_BLEND_ENABLE | DYNAMIC_BLEND_EQUATION | DYNAMIC_WRITE_MASK;
    VkPipelineColorBlendStateCreateInfo *blend = ARENA_COPY(&pipeline->arena, info->pColorBlendState, 1);
    if (blend && (dynamic & all_blending) == all_blending)
        blend->pAttachments = NULL;
    info->pColorBlendState = blend;

    info->pNext = chain_copy(&pipeline->arena, info->pNext);
    VkPipelineRenderingCreateInfo *rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (info->renderPass)
        chain_remove(info, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    else if (rendering && !(pipeline->parts & PART_OUTPUT))
        rendering->colorAttachmentCount = 0;
}

bool pipeline_stage_is_readable(const VkPipelineShaderStageCreateInfo *stage)
{
    return stage->stage <= VK_SHADER_STAGE_COMPUTE_BIT &&
           (stage->module || chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO));
}

/* Shaders are kept apart from the description, which would otherwise hold a second copy of inline code. */
static bool take_shaders(struct device *device, struct pipeline *pipeline, VkGraphicsPipelineCreateInfo *info)
{
    VkPipelineShaderStageCreateInfo *stages = ARENA_NEW(&pipeline->arena, VkPipelineShaderStageCreateInfo, MAX_STAGES);
    uint32_t count = 0;
    for (uint32_t i = 0; stages && i < MIN(info->stageCount, MAX_STAGES); i++) {
        if (!(pipeline->parts &
              (info->pStages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT ? PART_FRAGMENT : PART_PRE_RASTER)))
            continue;
        if (!pipeline_stage_is_readable(&info->pStages[i])) {
            pipeline->is_opaque = true;
            continue;
        }
        if (!(pipeline->shaders[count] = shader_get(device, &info->pStages[i])))
            return false;
        stages[count] = info->pStages[i];
        stages[count].pNext = chain_copy(&pipeline->arena, stages[count].pNext);
        chain_remove(&stages[count++], VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    }
    info->pStages = stages;
    info->stageCount = count;
    return stages != NULL;
}

static void read_shaders(struct pipeline *pipeline)
{
    const VkGraphicsPipelineCreateInfo *info = pipeline->graphics;
    struct pipeline_facts *facts = &pipeline->facts;
    for (uint32_t stage = VK_SHADER_STAGE_VERTEX_BIT; stage <= VK_SHADER_STAGE_FRAGMENT_BIT; stage <<= 1) {
        for (uint32_t i = 0; i < info->stageCount; i++) {
            const struct shader *shader = pipeline->shaders[i];
            if (info->pStages[i].stage != stage)
                continue;
            facts->stages |= stage;
            facts->role = shader->role == NO_ROLE ? facts->role : shader->role;
            pipeline->hash = XXH3_64bits_withSeed(&shader->key, sizeof shader->key, pipeline->hash);
            if (stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
                facts->reader = shader;
                continue;
            }
            facts->last = shader;
            if (!facts->position || shader->facts.position == SPIRV_POSITION_MATRIX)
                facts->position = shader;
        }
    }
}

static void read_states(struct pipeline *pipeline)
{
    const VkGraphicsPipelineCreateInfo *info = pipeline->graphics;
    struct pipeline_facts *facts = &pipeline->facts;
    if (info->pViewportState) {
        const VkPipelineViewportDepthClipControlCreateInfoEXT *clip = chain_find(
            info->pViewportState->pNext, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT);
        facts->fixed.depth_from_minus_one = clip && clip->negativeOneToOne;
        facts->viewport_count = info->pViewportState->viewportCount;
        facts->viewports = info->pViewportState->pViewports;
        facts->scissors = info->pViewportState->pScissors;
    }
    if (info->pDepthStencilState) {
        facts->fixed.depth_test = info->pDepthStencilState->depthTestEnable;
        facts->fixed.stencil_test = info->pDepthStencilState->stencilTestEnable;
        facts->fixed.depth_write = info->pDepthStencilState->depthWriteEnable;
        facts->fixed.depth_compare = info->pDepthStencilState->depthCompareOp;
    }
    if (info->pColorBlendState && info->pColorBlendState->pAttachments)
        facts->fixed.blend = info->pColorBlendState->pAttachments[0];
}

static void read_library(struct pipeline *pipeline, const struct pipeline *library)
{
    const struct pipeline_facts *from = &library->facts;
    struct pipeline_facts *facts = &pipeline->facts;
    facts->dynamic |= from->dynamic;
    facts->stages |= from->stages;
    facts->role = from->role == NO_ROLE ? facts->role : from->role;
    if (library->all_parts & PART_PRE_RASTER) {
        facts->fixed.depth_from_minus_one = from->fixed.depth_from_minus_one;
        facts->viewport_count = from->viewport_count;
        facts->viewports = from->viewports;
        facts->scissors = from->scissors;
        facts->last = from->last;
        facts->position = from->position;
    }
    if (library->all_parts & PART_FRAGMENT) {
        facts->fixed.depth_test = from->fixed.depth_test;
        facts->fixed.stencil_test = from->fixed.stencil_test;
        facts->fixed.depth_write = from->fixed.depth_write;
        facts->fixed.depth_compare = from->fixed.depth_compare;
        facts->reader = from->reader;
    }
    if (library->all_parts & PART_OUTPUT)
        facts->fixed.blend = from->fixed.blend;
    pipeline->has_own_views |= library->has_own_views;
    pipeline->is_opaque |= library->is_opaque;
    pipeline->all_parts |= library->all_parts;
    pipeline->hash = XXH3_64bits_withSeed(&library->hash, sizeof library->hash, pipeline->hash);
}

static void read_profile(struct pipeline_facts *facts)
{
    const struct options *chosen = options();
    uint64_t vertex = facts->position ? facts->position->hash : 0, fragment = facts->reader ? facts->reader->hash : 0;
    facts->has_rules = draw_rules_name(&chosen->draw_rules, vertex, fragment);
    facts->has_camera =
        option_list_has(&chosen->shaders_camera, vertex) || option_list_has(&chosen->shaders_camera, fragment);
}

static uint64_t signature_of(const struct pipeline_facts *facts)
{
    const uint32_t traits[] = {
        facts->dynamic,
        facts->fixed.depth_test,
        facts->fixed.depth_write,
        facts->fixed.depth_compare == VK_COMPARE_OP_ALWAYS,
        facts->viewport_count,
        facts->stages & ~(VkShaderStageFlags)VK_SHADER_STAGE_FRAGMENT_BIT,
        facts->position ? facts->position->facts.position : 0,
        (uint32_t)facts->role,
        facts->has_rules,
        facts->has_camera,
        facts->reader && facts->reader->facts.reads_depth,
        facts->reader && facts->reader->facts.reads_layers,
    };
    uint64_t hash = XXH3_64bits(traits, sizeof traits);
    if (facts->viewports)
        hash = XXH3_64bits_withSeed(facts->viewports, facts->viewport_count * sizeof *facts->viewports, hash);
    if (facts->scissors)
        hash = XXH3_64bits_withSeed(facts->scissors, facts->viewport_count * sizeof *facts->scissors, hash);
    return hash;
}

bool pipeline_describe(struct device *device, struct pipeline *pipeline, const VkGraphicsPipelineCreateInfo *asked)
{
    VkGraphicsPipelineCreateInfo info = *asked;
    pipeline->all_parts = pipeline->parts = own_parts(asked);
    if (!(pipeline->parts & ~PART_VERTEX_INPUT))
        info.renderPass = VK_NULL_HANDLE;
    if ((pipeline->render_pass = OBJECT_GET(device, OBJECT_RENDER_PASS, info.renderPass)))
        pipeline->render_pass->references++;
    pipeline->facts.dynamic = dynamic_parts(&info, pipeline->parts);
    clear_ignored_states(pipeline, &info);
    clear_ignored_arrays(pipeline, &info);
    if (!take_shaders(device, pipeline, &info))
        return false;
    pipeline->graphics = DEEP_COPY(&pipeline->arena, VkGraphicsPipelineCreateInfo, &info);
    if (pipeline->arena.failed)
        return false;

    const VkPipelineRenderingCreateInfo *rendering =
        chain_find(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    pipeline->has_own_views =
        pipeline->render_pass ? pipeline->render_pass->has_own_views : rendering && rendering->viewMask;
    read_shaders(pipeline);
    read_states(pipeline);
    const VkPipelineLibraryCreateInfoKHR *linked =
        chain_find(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (uint32_t i = 0; linked && i < MIN(linked->libraryCount, MAX_LIBRARIES); i++) {
        if ((pipeline->libraries[i] = OBJECT_GET(device, OBJECT_PIPELINE, linked->pLibraries[i]))) {
            pipeline->libraries[i]->references++;
            read_library(pipeline, pipeline->libraries[i]);
        }
    }
    read_profile(&pipeline->facts);
    pipeline->signature = signature_of(&pipeline->facts);
    pipeline->hash = XXH3_64bits_withSeed(&pipeline->facts.fixed, sizeof pipeline->facts.fixed,
                                          pipeline->hash + pipeline->parts + (info.pColorBlendState != NULL));
    return true;
}
