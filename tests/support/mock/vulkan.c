/* XR_KHR_vulkan_enable2, and the swapchains' images on the app's device. */
#include "mock.h"

#include <stb/stb_image_write.h>
#include <stdlib.h>

// clang-format off
#define VULKAN_FUNCTIONS(X) \
    X(EnumeratePhysicalDevices) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceMemoryProperties) \
    X(GetPhysicalDeviceImageFormatProperties) X(CreateDevice) X(GetDeviceQueue) X(CreateCommandPool) \
    X(DestroyCommandPool) X(AllocateCommandBuffers) X(FreeCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CmdPipelineBarrier) X(QueueSubmit) X(QueueWaitIdle) X(CreateImage) X(DestroyImage) X(GetImageMemoryRequirements) \
    X(GetImageSubresourceLayout) X(AllocateMemory) X(FreeMemory) X(BindImageMemory) X(MapMemory)
// clang-format on

static struct {
#define MEMBER(name) PFN_vk##name name;
    VULKAN_FUNCTIONS(MEMBER)
#undef MEMBER
    bool requirements_asked;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    /* On a software driver the mock sees the pixels without the app's queue, as a compositor does. */
    bool software;
} vk;

void gpu_reset(void)
{
    memset(&vk, 0, sizeof(vk));
}

XrResult mock_xrGetVulkanGraphicsRequirements2KHR(XrInstance instance, XrSystemId system,
                                                  XrGraphicsRequirementsVulkanKHR *requirements)
{
    ENTER_INSTANCE(instance);
    TRY(check_system(system));
    REQUIRE_TYPE(requirements, XR_TYPE_GRAPHICS_REQUIREMENTS_VULKAN_KHR);
    requirements->minApiVersionSupported = XR_MAKE_VERSION(1, 0, 0);
    requirements->maxApiVersionSupported = XR_MAKE_VERSION(1, 2, 0);
    vk.requirements_asked = true;
    return XR_SUCCESS;
}

XrResult mock_xrCreateVulkanInstanceKHR(XrInstance instance, const XrVulkanInstanceCreateInfoKHR *info,
                                        VkInstance *created, VkResult *result)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_VULKAN_INSTANCE_CREATE_INFO_KHR);
    TRY(check_system(info->systemId));
    const VkApplicationInfo *application = info->vulkanCreateInfo->pApplicationInfo;
    REQUIRE(!application || application->apiVersion < VK_API_VERSION_1_3, XR_ERROR_VALIDATION_FAILURE, "vulkan_version",
            "an instance newer than Vulkan 1.2");
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)info->pfnGetInstanceProcAddr(NULL, "vkCreateInstance");
    *result = create(info->vulkanCreateInfo, info->vulkanAllocator, created);
    if (*result != VK_SUCCESS)
        return XR_SUCCESS;
    vk.instance = *created;
#define LOAD(name) vk.name = (PFN_vk##name)info->pfnGetInstanceProcAddr(vk.instance, "vk" #name);
    VULKAN_FUNCTIONS(LOAD)
#undef LOAD
    return XR_SUCCESS;
}

XrResult mock_xrGetVulkanGraphicsDevice2KHR(XrInstance instance, const XrVulkanGraphicsDeviceGetInfoKHR *info,
                                            VkPhysicalDevice *device)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_VULKAN_GRAPHICS_DEVICE_GET_INFO_KHR);
    TRY(check_system(info->systemId));
    REQUIRE(vk.instance && info->vulkanInstance == vk.instance, XR_ERROR_VALIDATION_FAILURE, "graphics",
            "the VkInstance is not from xrCreateVulkanInstanceKHR");
    uint32_t count = 1;
    if (vk.EnumeratePhysicalDevices(vk.instance, &count, &vk.physical_device) < 0 || !count)
        return XR_ERROR_RUNTIME_FAILURE;
    *device = vk.physical_device;
    return XR_SUCCESS;
}

XrResult mock_xrCreateVulkanDeviceKHR(XrInstance instance, const XrVulkanDeviceCreateInfoKHR *info, VkDevice *created,
                                      VkResult *result)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_VULKAN_DEVICE_CREATE_INFO_KHR);
    TRY(check_system(info->systemId));
    REQUIRE(vk.physical_device && info->vulkanPhysicalDevice == vk.physical_device, XR_ERROR_HANDLE_INVALID, "graphics",
            "the physical device is not from xrGetVulkanGraphicsDevice2KHR");
    *result = vk.CreateDevice(vk.physical_device, info->vulkanCreateInfo, info->vulkanAllocator, created);
    if (*result == VK_SUCCESS)
        vk.device = *created;
    return XR_SUCCESS;
}

XrResult gpu_bind(const XrGraphicsBindingVulkanKHR *binding)
{
    if (mock.world.no_gpu)
        return XR_SUCCESS;
    REQUIRE(vk.requirements_asked, XR_ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING, "graphics",
            "xrGetVulkanGraphicsRequirements2KHR was not called");
    REQUIRE(vk.device && binding->device == vk.device && binding->instance == vk.instance &&
                binding->physicalDevice == vk.physical_device,
            XR_ERROR_GRAPHICS_DEVICE_INVALID, "graphics", "the device is not from xrCreateVulkanDeviceKHR");
    VkPhysicalDeviceProperties properties;
    vk.GetPhysicalDeviceProperties(vk.physical_device, &properties);
    vk.software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    vk.GetDeviceQueue(vk.device, binding->queueFamilyIndex, binding->queueIndex, &vk.queue);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = binding->queueFamilyIndex};
    return vk.CreateCommandPool(vk.device, &pool, NULL, &vk.pool) ? XR_ERROR_RUNTIME_FAILURE : XR_SUCCESS;
}

void gpu_unbind(void)
{
    gpu_wait_idle();
    if (vk.queue)
        vk.DestroyCommandPool(vk.device, vk.pool, NULL);
}

void gpu_submit(VkCommandBuffer commands)
{
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = commands != NULL,
                           .pCommandBuffers = &commands};
    if (vk.queue)
        vk.QueueSubmit(vk.queue, 1, &submit, VK_NULL_HANDLE);
}

void gpu_wait_idle(void)
{
    if (vk.queue)
        vk.QueueWaitIdle(vk.queue);
}

/* Takes the image from `from` to its attachment layout by way of another, so that Vulkan validation sees any app that
 * releases it in the wrong one. */
static VkCommandBuffer record_round_trip(const struct swapchain *swapchain, VkImage image, bool first_use)
{
    VkImageLayout attachment =
        swapchain->depth ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    VkImageAspectFlags aspect = swapchain->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    if (swapchain->depth && swapchain->info.format >= VK_FORMAT_D16_UNORM_S8_UINT)
        aspect |= VK_IMAGE_ASPECT_STENCIL_BIT;
    const VkImageLayout layouts[] = {first_use ? VK_IMAGE_LAYOUT_UNDEFINED : attachment, VK_IMAGE_LAYOUT_GENERAL,
                                     attachment};
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo allocate = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = vk.pool,
                                            .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    if (vk.AllocateCommandBuffers(vk.device, &allocate, &commands))
        return NULL;
    vk.BeginCommandBuffer(commands, &begin);
    for (int step = 0; step < 2; step++) {
        VkImageMemoryBarrier barrier = {
            VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
            .oldLayout = layouts[step],
            .newLayout = layouts[step + 1],
            .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
            .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
            .image = image,
            .subresourceRange = {aspect, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS},
        };
        vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                              NULL, 0, NULL, 1, &barrier);
    }
    vk.EndCommandBuffer(commands);
    return commands;
}

/* Only what the app asked for, so that Vulkan validation sees any other use. */
static VkImageUsageFlags image_usage(const struct swapchain *swapchain)
{
    static const struct {
        XrSwapchainUsageFlags xr;
        VkImageUsageFlags vk;
    } bits[] = {{XR_SWAPCHAIN_USAGE_UNORDERED_ACCESS_BIT, VK_IMAGE_USAGE_STORAGE_BIT},
                {XR_SWAPCHAIN_USAGE_TRANSFER_SRC_BIT, VK_IMAGE_USAGE_TRANSFER_SRC_BIT},
                {XR_SWAPCHAIN_USAGE_TRANSFER_DST_BIT, VK_IMAGE_USAGE_TRANSFER_DST_BIT},
                {XR_SWAPCHAIN_USAGE_SAMPLED_BIT, VK_IMAGE_USAGE_SAMPLED_BIT}};
    VkImageUsageFlags usage =
        swapchain->depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (swapchain->info.usageFlags & bits[i].xr)
            usage |= bits[i].vk;
    return usage;
}

bool gpu_image_create(const struct swapchain *swapchain, struct image *image)
{
    const XrSwapchainCreateInfo *info = &swapchain->info;
    if (!vk.queue)
        return true;
    VkImageCreateInfo create = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = info->usageFlags & XR_SWAPCHAIN_USAGE_MUTABLE_FORMAT_BIT ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = (VkFormat)info->format,
        .extent = {info->width, info->height, 1},
        .mipLevels = 1,
        .arrayLayers = info->arraySize,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = vk.software && !swapchain->depth ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
        .usage = image_usage(swapchain),
    };
    VkImageFormatProperties limits;
    if (vk.GetPhysicalDeviceImageFormatProperties(vk.physical_device, create.format, create.imageType, create.tiling,
                                                  create.usage, create.flags, &limits) ||
        vk.CreateImage(vk.device, &create, NULL, &image->image))
        return false;
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vk.GetImageMemoryRequirements(vk.device, image->image, &needs);
    vk.GetPhysicalDeviceMemoryProperties(vk.physical_device, &memory);
    VkMemoryPropertyFlags wanted =
        vk.software ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           !(needs.memoryTypeBits >> type & 1 && memory.memoryTypes[type].propertyFlags & wanted))
        type++;
    VkMemoryAllocateInfo allocate = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, type};
    if (vk.AllocateMemory(vk.device, &allocate, NULL, &image->memory) ||
        vk.BindImageMemory(vk.device, image->image, image->memory, 0))
        return false;
    void *bytes = NULL;
    /* A new image's contents are undefined, so they are made conspicuous. */
    if (vk.software && !vk.MapMemory(vk.device, image->memory, 0, VK_WHOLE_SIZE, 0, &bytes))
        image->bytes = memset(bytes, 0xcd, needs.size);
    image->size = needs.size;
    image->first_use = record_round_trip(swapchain, image->image, true);
    image->read = record_round_trip(swapchain, image->image, false);
    return image->first_use && image->read;
}

void gpu_image_destroy(struct image *image)
{
    if (!vk.queue)
        return;
    vk.FreeCommandBuffers(vk.device, vk.pool, 2, (VkCommandBuffer[]){image->first_use, image->read});
    vk.DestroyImage(vk.device, image->image, NULL);
    vk.FreeMemory(vk.device, image->memory, NULL);
}

bool gpu_image_save(const struct swapchain *swapchain, const XrSwapchainSubImage *part, const char *path)
{
    const struct image *image = &swapchain->images[(swapchain->released - 1) % swapchain->image_count];
    bool bgra = swapchain->info.format == VK_FORMAT_B8G8R8A8_SRGB;
    if (!image->bytes || (!bgra && swapchain->info.format != VK_FORMAT_R8G8B8A8_SRGB))
        return false;
    VkSubresourceLayout layout;
    vk.GetImageSubresourceLayout(vk.device, image->image,
                                 &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT, 0, part->imageArrayIndex}, &layout);
    const XrRect2Di *rect = &part->imageRect;
    size_t row_size = (size_t)rect->extent.width * 4;
    uint8_t *pixels = malloc(row_size * rect->extent.height);
    if (!pixels)
        return false;
    for (int y = 0; y < rect->extent.height; y++) {
        const uint8_t *row =
            image->bytes + layout.offset + (rect->offset.y + y) * layout.rowPitch + (size_t)rect->offset.x * 4;
        for (size_t i = 0; i < row_size; i++)
            pixels[y * row_size + i] = row[bgra && !(i & 1) ? i ^ 2 : i];
    }
    bool saved = stbi_write_png(path, rect->extent.width, rect->extent.height, 4, pixels, (int)row_size);
    free(pixels);
    return saved;
}
