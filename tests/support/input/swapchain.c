#include "swapchain.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_IMAGES 8
#define CHECK(call) check(call, #call)

static VkInstance instance;
static VkDevice device;
static VkQueue queue;
static VkSwapchainKHR swapchain;
static VkFence acquired;
static VkCommandBuffer clears[MOST_IMAGES];

static void check(VkResult result, const char *call)
{
    if (result < 0) {
        (void)fprintf(stderr, "%s: %d\n", call, result);
        exit(1);
    }
}

VkInstance swapchain_instance(void)
{
    const char *const extensions[] = {"VK_KHR_surface", "VK_KHR_xlib_surface", "VK_KHR_xcb_surface"};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledExtensionCount = 3,
                                 .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateInstance(&info, NULL, &instance));
    return instance;
}

static void record_clear(VkCommandBuffer commands, VkImage image)
{
    VkImageSubresourceRange all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image, .subresourceRange = all};
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    vkCmdPipelineBarrier(commands, stage, stage, 0, 0, NULL, 0, NULL, 1, &barrier);
    vkCmdClearColorImage(commands, image, barrier.newLayout, &(VkClearColorValue){{0.1F, 0.4F, 0.1F, 1}}, 1, &all);
    barrier.srcAccessMask = barrier.dstAccessMask;
    barrier.oldLayout = barrier.newLayout;
    barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    vkCmdPipelineBarrier(commands, stage, stage, 0, 0, NULL, 0, NULL, 1, &barrier);
    CHECK(vkEndCommandBuffer(commands));
}

void swapchain_open(VkSurfaceKHR surface, VkExtent2D extent)
{
    VkPhysicalDevice physical;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                      .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &(const char *){"VK_KHR_swapchain"}};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &acquired));

    VkSwapchainCreateInfoKHR chain = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                      .surface = surface,
                                      .minImageCount = 3,
                                      .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                      .imageExtent = extent,
                                      .imageArrayLayers = 1,
                                      .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                      .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    CHECK(vkCreateSwapchainKHR(device, &chain, NULL, &swapchain));
    VkImage images[MOST_IMAGES];
    uint32_t count = MOST_IMAGES;
    CHECK(vkGetSwapchainImagesKHR(device, swapchain, &count, images));

    VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = count};
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, NULL,
                              &buffers.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &buffers, clears));
    for (uint32_t i = 0; i < count; i++)
        record_clear(clears[i], images[i]);
}

void swapchain_present(void)
{
    uint32_t index;
    CHECK(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, VK_NULL_HANDLE, acquired, &index));
    CHECK(vkWaitForFences(device, 1, &acquired, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(device, 1, &acquired));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &clears[index]};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    CHECK(vkQueuePresentKHR(queue, &(VkPresentInfoKHR){VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                                       .pSwapchains = &swapchain, .pImageIndices = &index}));
}
