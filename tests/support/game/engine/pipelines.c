#include "engine/engine.h"
#include "engine/shaders.h"

#include <stdio.h>
#include <string.h>

#define MAX_STAGES 5

struct stages {
    VkPipelineShaderStageCreateInfo infos[MAX_STAGES];
    VkShaderModuleCreateInfo code[MAX_STAGES];
    uint32_t count;
};

/* The variant that is named after the value of one of these switches, where there is one, else the plain shader. */
static const struct shader *find_shader(const char *name, bool multiview)
{
    const char *variants[] = {enabled("heap") ? "heap"
                              : multiview     ? setting("stereo")
                                              : setting("descriptors"),
                              multiview                 ? "multiview"
                              : chosen("y", "viewport") ? "viewport"
                                                        : NULL,
                              chosen("spirv", "modern") ? "modern" : NULL, ""};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        if (!variants[i])
            continue;
        char full[128];
        snprintf(full, sizeof full, "%s%s%s%s", name, *variants[i] ? "-" : "", variants[i],
                 chosen("spirv", "optimised") ? "-optimised" : "");
        for (const struct shader *shader = shaders; shader->name; shader++)
            if (!strcmp(shader->name, full))
                return shader;
    }
    die("there is no shader %s", name);
}

/* Still valid, but nothing can be added to it. */
static const uint32_t *with_largest_bound(const struct shader *shader)
{
    static uint32_t words[4096];
    if (shader->size > sizeof words)
        die("%s is too long to copy", shader->name);
    memcpy(words, shader->words, shader->size);
    words[3] = 4194303;
    return words;
}

/* Before SPIR-V 1.4 an entry point may name a variable again and again, until its instruction is full. */
static void fill_entry_point(VkShaderModuleCreateInfo *code)
{
    const uint32_t op_entry_point = 15, most_words = 0xffff;
    const uint32_t *from = code->pCode;
    size_t at = 5;
    while ((from[at] & 0xffff) != op_entry_point)
        at += from[at] >> 16;
    size_t end = at + (from[at] >> 16), added = most_words - (end - at);
    uint32_t *words = gpu_calloc(code->codeSize / 4 + added, sizeof *words);
    memcpy(words, from, end * sizeof *words);
    for (size_t i = 0; i < added; i++)
        words[end + i] = from[end - 1];
    memcpy(words + end + added, from + end, code->codeSize - end * sizeof *words);
    words[at] = most_words << 16 | op_entry_point;
    code->pCode = words;
    code->codeSize += added * sizeof *words;
}

static void add_stage(struct stages *stages, const struct material *material, VkShaderStageFlagBits stage,
                      const char *name)
{
    if (!name)
        return;
    /* The constant of stereo=multiview_address; other shaders do not have it. */
    static const VkSpecializationMapEntry halves[] = {{0, 0, 4}, {1, 4, 4}};
    static const VkSpecializationInfo address = {2, halves, 8, &graph.uniform_buffer.address};

    const struct shader *shader = find_shader(name, graph.multiview && !material->pass->shared);
    VkShaderModuleCreateInfo *code = &stages->code[stages->count];
    VkPipelineShaderStageCreateInfo *info = &stages->infos[stages->count++];
    *code =
        (VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = shader->size, .pCode = shader->words};
    if (chosen("spirv", "no_spare_ids") && !strcmp(name, "world.frag"))
        code->pCode = with_largest_bound(shader);
    if (!strcmp(name, setting("crowded")))
        fill_entry_point(code);
    *info = (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage, .pName = "main",
                                              .pSpecializationInfo =
                                                  chosen("stereo", "multiview_address") ? &address : NULL};
    if (chosen("pipelines", "no_module") || chosen("pipelines", "library"))
        info->pNext = code;
    else
        CHECK(vkCreateShaderModule(gpu.device, code, NULL, &info->module));
}

VkCompareOp depth_compare(enum depth depth)
{
    if (depth == DEPTH_EQUAL)
        return VK_COMPARE_OP_EQUAL;
    return graph.reversed_depth ? VK_COMPARE_OP_GREATER_OR_EQUAL : VK_COMPARE_OP_LESS_OR_EQUAL;
}

static VkPipelineColorBlendAttachmentState blend_state(enum blend blend)
{
#define FACTORS(color, below, alpha, alpha_below)                                                                      \
    {                                                                                                                  \
        true, VK_BLEND_FACTOR_##color, VK_BLEND_FACTOR_##below, VK_BLEND_OP_ADD, VK_BLEND_FACTOR_##alpha,              \
            VK_BLEND_FACTOR_##alpha_below, VK_BLEND_OP_ADD, 0xf                                                        \
    }
    static const VkPipelineColorBlendAttachmentState states[] = {
        [BLEND_NONE] = {.colorWriteMask = 0xf},
        [BLEND_ALPHA] = FACTORS(SRC_ALPHA, ONE_MINUS_SRC_ALPHA, ONE, ONE_MINUS_SRC_ALPHA),
        [BLEND_PREMULTIPLIED] = FACTORS(ONE, ONE_MINUS_SRC_ALPHA, ONE, ONE_MINUS_SRC_ALPHA),
        [BLEND_ADD] = FACTORS(SRC_ALPHA, ONE, ZERO, ONE),
        [BLEND_MULTIPLY] = FACTORS(DST_COLOR, ZERO, ZERO, ONE),
        [BLEND_NO_COLOR] = {0},
    };
#undef FACTORS
    return states[blend];
}

VkCullModeFlags cull_mode(const struct material *material)
{
    return material->depth == DEPTH_WRITE && enabled("cull") ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE;
}

static VkPipelineDepthStencilStateCreateInfo depth_state(const struct material *material)
{
    VkStencilOpState stencil = {
        .passOp = material->stencil == STENCIL_WRITE ? VK_STENCIL_OP_REPLACE : VK_STENCIL_OP_KEEP,
        .compareOp = material->stencil == STENCIL_TEST ? VK_COMPARE_OP_EQUAL : VK_COMPARE_OP_ALWAYS,
        .compareMask = 1,
        .writeMask = 1,
        .reference = 1};
    return (VkPipelineDepthStencilStateCreateInfo){TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
                                                   .depthTestEnable = material->depth != DEPTH_NONE,
                                                   .depthWriteEnable = material->depth == DEPTH_WRITE,
                                                   .depthCompareOp = depth_compare(material->depth),
                                                   .stencilTestEnable = material->stencil != STENCIL_NONE,
                                                   .front = stencil,
                                                   .back = stencil};
}

static VkPrimitiveTopology topology_of(const struct material *material)
{
    if (material->points)
        return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    return material->control ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

static VkPipeline create(const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    OWN(vkDestroyPipeline, pipeline);
    return pipeline;
}

/* As DXVK does it: the shader parts are compiled without knowing the attachments' formats. */
static VkPipeline ipc_libraries(const VkGraphicsPipelineCreateInfo *whole, bool has_fragment)
{
    VkPipeline parts[4];
    for (uint32_t i = 0; i < COUNT_OF(parts); i++) {
        VkGraphicsPipelineLibraryCreateInfoEXT part = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                       .pNext = whole->pNext, .flags = 1u << i};
        VkPipelineRenderingCreateInfo no_formats = {TYPE(PIPELINE_RENDERING_CREATE_INFO)};
        if (whole->pNext && part.flags != VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT)
            part.pNext = &no_formats;
        VkGraphicsPipelineCreateInfo info = *whole;
        info.pNext = &part;
        info.flags |= VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.stageCount = 0;
        if (part.flags == VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)
            info.stageCount = whole->stageCount - has_fragment;
        if (part.flags == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT && has_fragment) {
            info.stageCount = 1;
            info.pStages += whole->stageCount - 1;
        }
        parts[i] = create(&info);
    }
    VkPipelineLibraryCreateInfoKHR libraries = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = COUNT_OF(parts),
                                                .pLibraries = parts};
    return create(&(VkGraphicsPipelineCreateInfo){TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &libraries,
                                                  .flags = whole->flags, .layout = whole->layout,
                                                  .renderPass = whole->renderPass, .subpass = whole->subpass});
}

static VkPipeline create_graphics(const struct material *material, const struct stages *stages,
                                  VkPipelineCreateFlags flags)
{
    static const VkVertexInputBindingDescription binding = {0, sizeof(struct vertex)};
    static const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(struct vertex, position)},
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(struct vertex, normal)},
        {2, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(struct vertex, uv)}};
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    static const VkDynamicState more_dynamic[] = {
        VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
        VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,  VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,   VK_DYNAMIC_STATE_CULL_MODE,
        VK_DYNAMIC_STATE_FRONT_FACE};
    bool more = chosen("pipelines", "dynamic_state");
    const struct pass *pass = material->pass;

    VkFormat formats[3];
    VkPipelineRenderingCreateInfo rendering = pass_formats(pass, formats);
    VkPipelineColorBlendAttachmentState blend = blend_state(material->blend), blends[] = {blend, blend, blend};
    VkPipelineDepthStencilStateCreateInfo depth = depth_state(material);
    VkPipelineViewportDepthClipControlCreateInfoEXT clip = {TYPE(PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT),
                                                            .negativeOneToOne = true};
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = pass->render_pass ? NULL : &rendering,
        .flags = flags,
        .stageCount = stages->count,
        .pStages = stages->infos,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
                                                    .vertexBindingDescriptionCount = !material->no_vertices,
                                                    .pVertexBindingDescriptions = &binding,
                                                    .vertexAttributeDescriptionCount = material->no_vertices ? 0 : 3,
                                                    .pVertexAttributeDescriptions = attributes},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                      .topology = topology_of(material)},
        .pTessellationState = &(VkPipelineTessellationStateCreateInfo){TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
                                                                       .patchControlPoints = 3},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                               .pNext = chosen("depth", "clip_control") ? &clip : NULL,
                                                               .viewportCount = !more, .scissorCount = !more},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                      .cullMode = cull_mode(material), .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                                     .rasterizationSamples = pass_samples(pass)},
        .pDepthStencilState = &depth,
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                   .attachmentCount = pass_color_count(pass, material->subpass),
                                                   .pAttachments = blends},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                .dynamicStateCount = more ? COUNT_OF(more_dynamic) : COUNT_OF(dynamic),
                                                .pDynamicStates = more ? more_dynamic : dynamic},
        .layout = pipeline_layout,
        .renderPass = pass->render_pass,
        .subpass = material->subpass};
    return chosen("pipelines", "library") ? ipc_libraries(&info, material->fragment) : create(&info);
}

static VkPipeline create_pipeline(const struct material *material)
{
    struct stages stages = {0};
    add_stage(&stages, material, VK_SHADER_STAGE_VERTEX_BIT, material->vertex);
    add_stage(&stages, material, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, material->control);
    add_stage(&stages, material, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, material->evaluation);
    add_stage(&stages, material, VK_SHADER_STAGE_GEOMETRY_BIT, material->geometry);
    add_stage(&stages, material, VK_SHADER_STAGE_MESH_BIT_EXT, material->mesh);
    add_stage(&stages, material, VK_SHADER_STAGE_FRAGMENT_BIT, material->fragment);
    add_stage(&stages, material, VK_SHADER_STAGE_COMPUTE_BIT, material->compute);
    add_stage(&stages, material, VK_SHADER_STAGE_RAYGEN_BIT_KHR, material->ray_generation);
    add_stage(&stages, material, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, material->closest_hit);
    VkPipelineCreateFlags flags = chosen("descriptors", "buffer") ? VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT : 0;
    VkPipeline pipeline;
    if (material->compute) {
        VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = flags,
                                            .stage = stages.infos[0], .layout = pipeline_layout};
        CHECK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
        OWN(vkDestroyPipeline, pipeline);
    } else if (material->ray_generation) {
        pipeline = rays_create_pipeline(stages.infos);
    } else {
        pipeline = create_graphics(material, &stages, flags);
    }
    /* Games free their modules at once, so a layer cannot count on them later. */
    for (uint32_t i = 0; i < stages.count; i++)
        vkDestroyShaderModule(gpu.device, stages.infos[i].module, NULL);
    return pipeline;
}

static bool same_name(const char *a, const char *b)
{
    return a == b || (a && b && !strcmp(a, b));
}

/* With a dynamic depth test, materials that differ only in that or in their images have one pipeline. */
static VkPipeline find_shared(const struct material *material)
{
    for (const struct material *other = graph.materials; other != material; other = other->next)
        if (other->pass == material->pass && other->subpass == material->subpass && other->blend == material->blend &&
            other->stencil == material->stencil && same_name(other->vertex, material->vertex) &&
            same_name(other->fragment, material->fragment))
            return other->pipeline;
    return VK_NULL_HANDLE;
}

void pipelines_init(void)
{
    for (struct material *material = graph.materials; material; material = material->next) {
        if (chosen("pipelines", "dynamic_state"))
            material->pipeline = find_shared(material);
        if (!material->pipeline)
            material->pipeline = create_pipeline(material);
    }
}
