/* What it takes to build one of a game's pipelines again, on any driver. collect.c writes each to a file, followed by
 * its two shaders' code, and rebuild.c reads them. */
#pragma once

#include <vulkan/vulkan.h>

#define RECIPE_SETS 8
#define RECIPE_ITEMS 32

/* No pointer in these is set. */

struct recipe_set {
    VkDescriptorSetLayoutCreateFlags flags;
    uint32_t count;
    VkDescriptorSetLayoutBinding bindings[RECIPE_ITEMS];
    VkDescriptorBindingFlags binding_flags[RECIPE_ITEMS];
};

struct recipe_layout {
    uint32_t set_count, range_count;
    struct recipe_set sets[RECIPE_SETS];
    VkPushConstantRange ranges[RECIPE_ITEMS];
};

struct recipe_stage {
    VkShaderStageFlagBits stage;
    size_t code_bytes;
    VkSpecializationInfo constants;
    VkSpecializationMapEntry entries[RECIPE_ITEMS];
    uint64_t values[RECIPE_ITEMS];
};

struct recipe {
    struct recipe_stage stages[2];
    struct recipe_layout layout;
    uint32_t buffer_count, attribute_count, colour_count;
    VkVertexInputBindingDescription buffers[RECIPE_ITEMS];
    VkVertexInputAttributeDescription attributes[RECIPE_ITEMS];
    VkPipelineColorBlendAttachmentState blends[RECIPE_ITEMS];
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineRasterizationStateCreateInfo raster;
    VkPipelineDepthStencilStateCreateInfo depth;
};
