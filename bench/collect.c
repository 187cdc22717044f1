/* A Vulkan layer that adds to the file $RECIPES_FILE each whole pipeline of a vertex and a fragment shader. */
#include "bottom.h"
#include "recipe.h"

#include "base/map.h"

#include <stdio.h>
#include <stdlib.h>

#define KEY(handle) ((uint64_t)(handle))
#define COPY(to, from, count) copy(to, sizeof(to), from, (count) * sizeof *(from))

static struct map objects; /* what each module and layout was made from */
static FILE *file;

static void copy(void *to, size_t room, const void *from, size_t size)
{
    if (size > room)
        abort();
    if (size)
        memcpy(to, from, size);
}

static void *record_of(uint64_t handle, size_t size)
{
    void *record = calloc(1, size);
    if (!record || !map_put(&objects, handle, record))
        abort();
    return record;
}

static VkResult layer_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                         const VkAllocationCallbacks *allocator, VkShaderModule *made)
{
    VkResult result = NEXT(CreateShaderModule)(device, info, allocator, made);
    VkShaderModuleCreateInfo *kept = record_of(KEY(*made), sizeof *kept + info->codeSize);
    kept->codeSize = info->codeSize;
    kept->pCode = memcpy(kept + 1, info->pCode, info->codeSize);
    return result;
}

static VkResult layer_CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                                const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *made)
{
    VkResult result = NEXT(CreateDescriptorSetLayout)(device, info, allocator, made);
    struct recipe_set *set = record_of(KEY(*made), sizeof *set);
    *set = (struct recipe_set){info->flags, info->bindingCount};
    COPY(set->bindings, info->pBindings, set->count);
    for (uint32_t i = 0; i < set->count; i++)
        set->bindings[i].pImmutableSamplers = NULL;
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags = info->pNext;
    if (flags && flags->sType == VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO)
        COPY(set->binding_flags, flags->pBindingFlags, flags->bindingCount);
    return result;
}

static VkResult layer_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                           const VkAllocationCallbacks *allocator, VkPipelineLayout *made)
{
    VkResult result = NEXT(CreatePipelineLayout)(device, info, allocator, made);
    struct recipe_layout *layout = record_of(KEY(*made), sizeof *layout);
    if (info->setLayoutCount > RECIPE_SETS)
        abort();
    *layout = (struct recipe_layout){info->setLayoutCount, info->pushConstantRangeCount};
    for (uint32_t i = 0; i < layout->set_count; i++)
        layout->sets[i] = *(const struct recipe_set *)map_get(&objects, KEY(info->pSetLayouts[i]));
    COPY(layout->ranges, info->pPushConstantRanges, layout->range_count);
    return result;
}

/* Returns its code. */
static const uint32_t *describe_stage(struct recipe_stage *stage, const VkPipelineShaderStageCreateInfo *info)
{
    const VkShaderModuleCreateInfo *module = map_get(&objects, KEY(info->module));
    const VkSpecializationInfo *given = info->pSpecializationInfo;
    *stage = (struct recipe_stage){info->stage, module->codeSize};
    if (given) {
        stage->constants = (VkSpecializationInfo){given->mapEntryCount, NULL, given->dataSize};
        COPY(stage->entries, given->pMapEntries, given->mapEntryCount);
        COPY(stage->values, (const char *)given->pData, given->dataSize);
    }
    return module->pCode;
}

static void collect(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineVertexInputStateCreateInfo *input = info->pVertexInputState;
    struct recipe recipe = {
        .layout = *(const struct recipe_layout *)map_get(&objects, KEY(info->layout)),
        .buffer_count = input->vertexBindingDescriptionCount,
        .attribute_count = input->vertexAttributeDescriptionCount,
        .colour_count = info->pColorBlendState->attachmentCount,
        .assembly = *info->pInputAssemblyState,
        .raster = *info->pRasterizationState,
        .depth = *info->pDepthStencilState,
    };
    recipe.raster.pNext = NULL;
    COPY(recipe.buffers, input->pVertexBindingDescriptions, recipe.buffer_count);
    COPY(recipe.attributes, input->pVertexAttributeDescriptions, recipe.attribute_count);
    COPY(recipe.blends, info->pColorBlendState->pAttachments, recipe.colour_count);
    const uint32_t *codes[] = {describe_stage(&recipe.stages[0], &info->pStages[0]),
                               describe_stage(&recipe.stages[1], &info->pStages[1])};
    flockfile(file);
    if (!fwrite(&recipe, sizeof recipe, 1, file) || !fwrite(codes[0], recipe.stages[0].code_bytes, 1, file) ||
        !fwrite(codes[1], recipe.stages[1].code_bytes, 1, file) || fflush(file))
        abort();
    funlockfile(file);
}

static VkResult layer_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                              const VkGraphicsPipelineCreateInfo *infos,
                                              const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    for (const VkGraphicsPipelineCreateInfo *info = infos; info < infos + count; info++)
        if (info->stageCount == 2 && info->pVertexInputState && info->pColorBlendState && info->pDepthStencilState)
            collect(info);
    return NEXT(CreateGraphicsPipelines)(device, cache, count, infos, allocator, made);
}

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    const char *path = getenv("RECIPES_FILE");
    if (!file && path && map_init(&objects, 10))
        file = fopen(path, "we");
    return file ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED;
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    OFFER(CreateShaderModule);
    OFFER(CreateDescriptorSetLayout);
    OFFER(CreatePipelineLayout);
    OFFER(CreateGraphicsPipelines);
    return NULL;
}
