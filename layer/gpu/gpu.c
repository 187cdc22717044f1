#include "gpu/gpu.h"

#include "base/log.h"
#include "base/util.h"

void gpu_init(struct gpu *gpu, VkDevice device, PFN_vkGetDeviceProcAddr get_proc_addr,
              const VkPhysicalDeviceMemoryProperties *memory)
{
    gpu->device = device;
    gpu->memory = *memory;
#define X(name) gpu->name = (PFN_vk##name)get_proc_addr(device, "vk" #name);
    GPU_FUNCTIONS(X)
#undef X
}

bool gpu_ok(VkResult result, const char *what)
{
    if (result != VK_SUCCESS)
        log_warn("%s failed with Vulkan result %d", what, result);
    return result == VK_SUCCESS;
}

VkResult gpu_allocate(const struct gpu *gpu, const VkMemoryRequirements *requirements, VkMemoryPropertyFlags needed,
                      VkMemoryPropertyFlags wanted, const void *next, VkDeviceMemory *memory)
{
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkDeviceMemory made = VK_NULL_HANDLE;
    const VkMemoryPropertyFlags tries[] = {needed | wanted, needed};
    for (size_t t = 0; t < COUNT_OF(tries); t++) {
        for (uint32_t i = 0; i < gpu->memory.memoryTypeCount && result != VK_SUCCESS; i++) {
            if (!(requirements->memoryTypeBits >> i & 1) ||
                (gpu->memory.memoryTypes[i].propertyFlags & tries[t]) != tries[t])
                continue;
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, requirements->size, i};
            result = gpu->AllocateMemory(gpu->device, &info, NULL, &made);
        }
    }
    *memory = result == VK_SUCCESS ? made : VK_NULL_HANDLE;
    return result;
}

VkResult gpu_image_make(struct gpu_image *image, const struct gpu *gpu, const VkImageCreateInfo *info)
{
    *image = (struct gpu_image){0};
    VkImage handle;
    VkResult result = gpu->CreateImage(gpu->device, info, NULL, &handle);
    if (result != VK_SUCCESS)
        return result;
    *image = (struct gpu_image){
        .handle = handle, .format = info->format, .extent = {info->extent.width, info->extent.height}};
    VkMemoryRequirements requirements;
    gpu->GetImageMemoryRequirements(gpu->device, handle, &requirements);
    result = gpu_allocate(gpu, &requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL, &image->memory);
    if (result == VK_SUCCESS)
        result = gpu->BindImageMemory(gpu->device, handle, image->memory, 0);
    if (result != VK_SUCCESS)
        gpu_image_finish(image, gpu);
    return result;
}

bool gpu_image_init(struct gpu_image *image, const struct gpu *gpu, VkFormat format, VkExtent2D extent, uint32_t layers,
                    VkImageUsageFlags usage)
{
    VkImageCreateInfo info = gpu_image_info(format, extent, usage);
    info.arrayLayers = layers;
    if (!gpu_ok(gpu_image_make(image, gpu, &info), "making an image"))
        return false;
    bool only_copied = !(usage & ~(VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT));
    if (!only_copied && !(image->view = gpu_view(gpu, image->handle, format, VK_IMAGE_VIEW_TYPE_2D_ARRAY)))
        gpu_image_finish(image, gpu);
    return image->handle;
}

void gpu_image_finish(struct gpu_image *image, const struct gpu *gpu)
{
    if (!image->handle)
        return;
    gpu->DestroyImageView(gpu->device, image->view, NULL);
    gpu->DestroyImage(gpu->device, image->handle, NULL);
    gpu->FreeMemory(gpu->device, image->memory, NULL);
    *image = (struct gpu_image){0};
}

static bool make_buffer(struct gpu_buffer *buffer, const struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                        bool mapped)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    *buffer = (struct gpu_buffer){0};
    VkBuffer handle;
    if (!gpu_ok(gpu->CreateBuffer(gpu->device, &info, NULL, &handle), "making a buffer"))
        return false;
    buffer->handle = handle;

    VkMemoryRequirements requirements;
    gpu->GetBufferMemoryRequirements(gpu->device, handle, &requirements);
    VkMemoryPropertyFlags needed =
        mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryPropertyFlags wanted = mapped && !(usage & VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)
                                       ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                       : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (gpu_ok(gpu_allocate(gpu, &requirements, needed, wanted, NULL, &buffer->memory), "allocating a buffer") &&
        gpu_ok(gpu->BindBufferMemory(gpu->device, handle, buffer->memory, 0), "binding a buffer") &&
        (!mapped ||
         gpu_ok(gpu->MapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->bytes), "mapping a buffer")))
        return true;
    gpu_buffer_finish(buffer, gpu);
    return false;
}

bool gpu_buffer_init(struct gpu_buffer *buffer, const struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage)
{
    return make_buffer(buffer, gpu, size, usage, !(usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
}

bool gpu_buffer_init_mapped(struct gpu_buffer *buffer, const struct gpu *gpu, VkDeviceSize size,
                            VkBufferUsageFlags usage)
{
    return make_buffer(buffer, gpu, size, usage, true);
}

void gpu_buffer_finish(struct gpu_buffer *buffer, const struct gpu *gpu)
{
    if (!buffer->handle)
        return;
    gpu->DestroyBuffer(gpu->device, buffer->handle, NULL);
    gpu->FreeMemory(gpu->device, buffer->memory, NULL);
    *buffer = (struct gpu_buffer){0};
}

bool gpu_layouts_init(const struct gpu *gpu, const VkDescriptorSetLayoutBinding *bindings, uint32_t binding_count,
                      VkPushConstantRange constants, VkDescriptorSetLayout *set_layout, VkPipelineLayout *layout)
{
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = binding_count, .pBindings = bindings};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, set_layout, 1, &constants};
    return GPU_MAKE(gpu, DescriptorSetLayout, &set, set_layout) && GPU_MAKE(gpu, PipelineLayout, &info, layout);
}

bool gpu_set_init(const struct gpu *gpu, VkDescriptorSetLayout layout, const VkDescriptorPoolSize *sizes,
                  uint32_t size_count, VkDescriptorPool *pool, VkDescriptorSet *set)
{
    VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, size_count, sizes};
    if (!GPU_MAKE(gpu, DescriptorPool, &info, pool))
        return false;
    VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, *pool, 1, &layout};
    if (gpu_ok(gpu->AllocateDescriptorSets(gpu->device, &one, set), "vkAllocateDescriptorSets"))
        return true;
    gpu->DestroyDescriptorPool(gpu->device, *pool, NULL);
    *pool = VK_NULL_HANDLE;
    return false;
}

static VkImageView make_view(const struct gpu *gpu, VkImage image, VkFormat format, VkImageViewType type,
                             VkImageAspectFlags aspects, uint32_t layers)
{
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = type,
                                  .format = format, .subresourceRange = {aspects, 0, 1, 0, layers}};
    VkImageView view;
    return GPU_MAKE(gpu, ImageView, &info, &view) ? view : VK_NULL_HANDLE;
}

VkImageView gpu_view(const struct gpu *gpu, VkImage image, VkFormat format, VkImageViewType type)
{
    return make_view(gpu, image, format, type, VK_IMAGE_ASPECT_COLOR_BIT,
                     type == VK_IMAGE_VIEW_TYPE_2D ? 1 : VK_REMAINING_ARRAY_LAYERS);
}

VkImageView gpu_view_aspects(const struct gpu *gpu, VkImage image, VkFormat format, VkImageAspectFlags aspects)
{
    return make_view(gpu, image, format, VK_IMAGE_VIEW_TYPE_2D_ARRAY, aspects, VK_REMAINING_ARRAY_LAYERS);
}

VkSampler gpu_sampler(const struct gpu *gpu, VkFilter filter)
{
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    VkSampler sampler;
    return GPU_MAKE(gpu, Sampler, &info, &sampler) ? sampler : VK_NULL_HANDLE;
}

VkShaderModule gpu_shader(const struct gpu *gpu, const uint32_t *words, size_t size_bytes)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size_bytes,
                                     .pCode = words};
    VkShaderModule module;
    return GPU_MAKE(gpu, ShaderModule, &info, &module) ? module : VK_NULL_HANDLE;
}

VkPipeline gpu_compute_pipeline(const struct gpu *gpu, VkShaderModule module, VkPipelineLayout layout,
                                const VkSpecializationInfo *specialization)
{
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module,
                                                  .pName = "main", .pSpecializationInfo = specialization},
                                        .layout = layout};
    VkPipeline pipeline;
    VkResult result = gpu->CreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return gpu_ok(result, "compiling a compute shader") ? pipeline : VK_NULL_HANDLE;
}

VkPipeline gpu_draw_pipeline(const struct gpu *gpu, const VkPipelineShaderStageCreateInfo stages[2],
                             VkPipelineLayout layout, VkRenderPass pass,
                             const VkPipelineDepthStencilStateCreateInfo *depth)
{
    VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                       .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = 1, .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState opaque = {.colorWriteMask = 0xf};
    VkPipelineColorBlendStateCreateInfo blend = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = 1, .pAttachments = &opaque};
    VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                .dynamicStateCount = COUNT_OF(states), .pDynamicStates = states};
    VkGraphicsPipelineCreateInfo info = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = 2,
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = depth,
                                         .pColorBlendState = depth ? NULL : &blend,
                                         .pDynamicState = &dynamic,
                                         .layout = layout,
                                         .renderPass = pass};
    VkPipeline pipeline;
    VkResult result = gpu->CreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return gpu_ok(result, "compiling a drawing shader") ? pipeline : VK_NULL_HANDLE;
}

void gpu_barrier(const struct gpu *gpu, VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    gpu->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                            NULL);
}

void gpu_transition_aspects(const struct gpu *gpu, VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
                            VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = {aspects, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS}};
    VkMemoryBarrier rest = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, barrier.srcAccessMask, barrier.dstAccessMask};
    gpu->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                            &rest, 0, NULL, image ? 1 : 0, &barrier);
}

void gpu_transition(const struct gpu *gpu, VkCommandBuffer commands, VkImage image, VkImageLayout from,
                    VkImageLayout to)
{
    gpu_transition_aspects(gpu, commands, image, VK_IMAGE_ASPECT_COLOR_BIT, from, to);
}

void gpu_full_barrier(const struct gpu *gpu, VkCommandBuffer commands)
{
    gpu_transition(gpu, commands, VK_NULL_HANDLE, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_UNDEFINED);
}

bool gpu_format_is_srgb(VkFormat format)
{
    return format == VK_FORMAT_R8G8B8A8_SRGB || format == VK_FORMAT_B8G8R8A8_SRGB ||
           format == VK_FORMAT_A8B8G8R8_SRGB_PACK32;
}
