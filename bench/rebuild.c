/* rebuild FILE: builds the pipelines that collect.c has saved, and prints how long that took. A game's shaders can so
 * be timed on a machine that has no display and not the game. */
#include "recipe.h"

#include "base/util.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) check((call) >= VK_SUCCESS, #call)

static VkInstance instance;
static VkDevice device;

static void check(bool held, const char *what)
{
    if (held)
        return;
    (void)fprintf(stderr, "rebuild: %s failed\n", what);
    exit(1);
}

/* With every core feature, and a swapchain's extension: the layer leaves other devices alone. */
static void open_device(void)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo asked = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = (const char *[]){VK_KHR_SURFACE_EXTENSION_NAME}};
    CHECK(vkCreateInstance(&asked, NULL, &instance));
    VkPhysicalDevice physical;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkPhysicalDeviceVulkan13Features third = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features second = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &third};
    VkPhysicalDeviceVulkan11Features first = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &second};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), &first};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = third.robustImageAccess = VK_FALSE;
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),   &features,
        .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
        .enabledExtensionCount = 1, .ppEnabledExtensionNames = (const char *[]){VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

static VkPipelineLayout make_layout(const struct recipe_layout *recipe)
{
    VkDescriptorSetLayout sets[RECIPE_SETS];
    for (uint32_t i = 0; i < recipe->set_count; i++) {
        const struct recipe_set *set = &recipe->sets[i];
        VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
                                                             NULL, set->count, set->binding_flags};
        VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), &flags, set->flags, set->count,
                                                set->bindings};
        CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &sets[i]));
    }
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = recipe->set_count, sets,
                                       recipe->range_count, recipe->ranges};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
    return layout;
}

static VkPipelineShaderStageCreateInfo read_stage(struct recipe_stage *stage, FILE *file)
{
    uint32_t *code = malloc(stage->code_bytes);
    check(code && fread(code, stage->code_bytes, 1, file), "reading a shader");
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = stage->code_bytes, code};
    stage->constants.pMapEntries = stage->entries;
    stage->constants.pData = stage->values;
    VkPipelineShaderStageCreateInfo info = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage->stage,
                                            .pName = "main", &stage->constants};
    CHECK(vkCreateShaderModule(device, &module, NULL, &info.module));
    free(code);
    return info;
}

static void build(struct recipe *recipe, FILE *file)
{
    static const VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkFormat formats[RECIPE_ITEMS];
    VkPipelineShaderStageCreateInfo stages[COUNT_OF(recipe->stages)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        formats[i] = VK_FORMAT_R8G8B8A8_UNORM;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        stages[i] = read_stage(&recipe->stages[i], file);
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        &(VkPipelineRenderingCreateInfo){TYPE(PIPELINE_RENDERING_CREATE_INFO), NULL, 0, recipe->colour_count, formats,
                                         VK_FORMAT_D32_SFLOAT},
        .stageCount = COUNT_OF(stages),
        .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
                                                                     NULL, 0, recipe->buffer_count, recipe->buffers,
                                                                     recipe->attribute_count, recipe->attributes},
        .pInputAssemblyState = &recipe->assembly,
        .pViewportState = &(VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                               .viewportCount = 1, .scissorCount = 1},
        .pRasterizationState = &recipe->raster,
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState = &recipe->depth,
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                   .attachmentCount = recipe->colour_count, recipe->blends},
        .pDynamicState = &(VkPipelineDynamicStateCreateInfo){TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                             .dynamicStateCount = COUNT_OF(states), states},
        .layout = make_layout(&recipe->layout),
    };
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
}

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "re") : NULL;
    check(file, "opening the file");
    open_device();
    static struct recipe recipe;
    size_t count = 0, code_bytes = 0;
    double begun_ms = cpu_ms();
    for (; fread(&recipe, sizeof recipe, 1, file); count++) {
        build(&recipe, file);
        code_bytes += recipe.stages[0].code_bytes + recipe.stages[1].code_bytes;
    }
    printf("{\"pipelines\": %zu, \"code_bytes\": %zu, \"pipelines_ms\": %g}\n", count, code_bytes, cpu_ms() - begun_ms);
    /* A driver may write its cache only now. */
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return fclose(file);
}
