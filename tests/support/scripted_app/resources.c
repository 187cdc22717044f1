/* Images, buffers and one-off commands, for the rare cases. */
#include "scripted_app.h"

VkDeviceMemory allocate(VkDevice device, VkMemoryRequirements needs, const void *next)
{
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, needs.size,
                                 __builtin_ctz(needs.memoryTypeBits)};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device, &info, NULL, &memory));
    return memory;
}

VkImageView make_view(VkDevice device, VkImage image, VkFormat format, VkImageAspectFlags aspect)
{
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                  .subresourceRange = {aspect, 0, 1, 0, 1}};
    VkImageView view;
    CHECK(vkCreateImageView(device, &info, NULL, &view));
    return view;
}

struct image image_make(VkDevice device, VkImageCreateInfo info, VkImageAspectFlags aspect)
{
    struct image image;
    CHECK(vkCreateImage(device, &info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image.handle, &needs);
    image.memory = allocate(device, needs, NULL);
    CHECK(vkBindImageMemory(device, image.handle, image.memory, 0));
    image.view = make_view(device, image.handle, info.format, aspect);
    return image;
}

void image_free(VkDevice device, struct image image)
{
    vkDestroyImageView(device, image.view, NULL);
    vkDestroyImage(device, image.handle, NULL);
    vkFreeMemory(device, image.memory, NULL);
}

struct buffer buffer_make(VkDevice device, VkBufferCreateInfo info)
{
    struct buffer buffer;
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    CHECK(vkCreateBuffer(device, &info, NULL, &buffer.handle));
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        if (!(memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
            needs.memoryTypeBits &= ~(1U << i);
    }
    buffer.memory = allocate(device, needs, info.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : NULL);
    CHECK(vkBindBufferMemory(device, buffer.handle, buffer.memory, 0));
    CHECK(vkMapMemory(device, buffer.memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.words));
    return buffer;
}

void buffer_free(VkDevice device, struct buffer buffer)
{
    vkDestroyBuffer(device, buffer.handle, NULL);
    vkFreeMemory(device, buffer.memory, NULL);
}

VkShaderModule module_make(VkDevice device, const uint32_t *words, size_t size_bytes)
{
    VkShaderModule module;
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size_bytes, words};
    CHECK(vkCreateShaderModule(device, &code, NULL, &module));
    return module;
}

VkPipeline compute_pipeline_make(VkDevice device, VkPipelineLayout layout, VkShaderModule module,
                                 const VkSpecializationInfo *constants)
{
    VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
                                        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0,
                                                  VK_SHADER_STAGE_COMPUTE_BIT, module, "main", constants}};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, module, NULL);
    return pipeline;
}

void wait_for_all(VkCommandBuffer commands)
{
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, all, all, 0, 1, &memory, 0, NULL, 0, NULL);
}

void transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect, VkImageLayout from,
                VkImageLayout to)
{
    transition_range(commands, image, (VkImageSubresourceRange){aspect, 0, 1, 0, 1}, from, to);
}

void transition_range(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange range, VkImageLayout from,
                      VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    from,
                                    to,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    VK_QUEUE_FAMILY_IGNORED,
                                    image,
                                    range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
}

VkSemaphore gate_close(const struct device *device)
{
    VkSemaphore gate;
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE};
    CHECK(vkCreateSemaphore(device->handle, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                            NULL, &gate));
    VkTimelineSemaphoreSubmitInfo value = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, 1, &(uint64_t){1}};
    VkSubmitInfo wait = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &value, 1, &gate,
                         &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}};
    CHECK(vkQueueSubmit(device->queue, 1, &wait, VK_NULL_HANDLE));
    return gate;
}

void gate_open(VkDevice device, VkSemaphore gate)
{
    CHECK(vkSignalSemaphore(device, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, gate, 1}));
}

VkCommandBuffer commands_begin(const struct device *device)
{
    CHECK(vkBeginCommandBuffer(device->commands,
                               &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    return device->commands;
}

void commands_run(const struct device *device)
{
    CHECK(vkEndCommandBuffer(device->commands));
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &device->commands};
    pthread_mutex_lock(&queue_lock);
    CHECK(vkQueueSubmit(device->queue, 1, &batch, device->fence));
    pthread_mutex_unlock(&queue_lock);
    await_fence(device);
}
