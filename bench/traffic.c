/* A Vulkan layer for the bottom of the chain. It counts, as the test game and unflat record them, the passes and the
 * bytes that a tiled GPU would move for their loads and stores and for copies. Texture reads are not counted. It knows
 * dynamic rendering only, and one device on one thread. */
#include "bottom.h"

#include "base/map.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define KEY(handle) ((uint64_t)(handle))

static struct map texel_sizes; /* of images and views */
static struct {
    double passes, loaded, stored, copies, copied, late_pipelines, descriptor_buffers;
} counts;

static double texel_bytes(uint64_t key)
{
    return (double)(uintptr_t)map_get(&texel_sizes, key);
}

static VkResult layer_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkImage *image)
{
    VkResult result = NEXT(CreateImage)(device, info, allocator, image);
    uintptr_t bytes = (info->format == VK_FORMAT_R16G16B16A16_SFLOAT ? 8 : 4) * info->samples;
    map_put(&texel_sizes, KEY(*image), (void *)bytes);
    return result;
}

static VkResult layer_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkImageView *view)
{
    VkResult result = NEXT(CreateImageView)(device, info, allocator, view);
    map_put(&texel_sizes, KEY(*view), map_get(&texel_sizes, KEY(info->image)));
    return result;
}

static void count_attachment(const VkRenderingAttachmentInfo *attachment, double pixels)
{
    if (!attachment)
        return;
    double bytes = pixels * texel_bytes(KEY(attachment->imageView));
    counts.loaded += attachment->loadOp == VK_ATTACHMENT_LOAD_OP_LOAD ? bytes : 0;
    counts.stored += attachment->storeOp == VK_ATTACHMENT_STORE_OP_STORE ? bytes : 0;
    counts.stored += attachment->resolveMode ? pixels * texel_bytes(KEY(attachment->resolveImageView)) : 0;
}

static void layer_CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    double pixels = (double)info->renderArea.extent.width * info->renderArea.extent.height *
                    MAX(__builtin_popcount(info->viewMask), 1);
    counts.passes++;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        count_attachment(&info->pColorAttachments[i], pixels);
    count_attachment(info->pDepthAttachment, pixels);
    NEXT(CmdBeginRendering)(commands, info);
}

static void layer_CmdCopyImage(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
                               VkImageLayout to_layout, uint32_t count, const VkImageCopy *regions)
{
    counts.copies++;
    for (const VkImageCopy *region = regions; region < regions + count; region++)
        counts.copied +=
            2 * texel_bytes(KEY(to)) * region->extent.width * region->extent.height * region->dstSubresource.layerCount;
    NEXT(CmdCopyImage)(commands, from, from_layout, to, to_layout, count, regions);
}

static void layer_CmdBlitImage(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
                               VkImageLayout to_layout, uint32_t count, const VkImageBlit *regions, VkFilter filter)
{
    counts.copies++;
    for (const VkImageBlit *region = regions; region < regions + count; region++) {
        const VkOffset3D *ends = region->dstOffsets;
        counts.copied += (texel_bytes(KEY(from)) + texel_bytes(KEY(to))) * abs(ends[1].x - ends[0].x) *
                         abs(ends[1].y - ends[0].y) * region->dstSubresource.layerCount;
    }
    NEXT(CmdBlitImage)(commands, from, from_layout, to, to_layout, count, regions, filter);
}

/* The test game makes all of its own before it draws. */
static VkResult layer_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                              const VkGraphicsPipelineCreateInfo *infos,
                                              const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    counts.late_pipelines += counts.passes ? count : 0;
    return NEXT(CreateGraphicsPipelines)(device, cache, count, infos, allocator, made);
}

static VkResult layer_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                             const VkComputePipelineCreateInfo *infos,
                                             const VkAllocationCallbacks *allocator, VkPipeline *made)
{
    counts.late_pipelines += counts.passes ? count : 0;
    return NEXT(CreateComputePipelines)(device, cache, count, infos, allocator, made);
}

static void layer_CmdBindDescriptorBuffersEXT(VkCommandBuffer commands, uint32_t count,
                                              const VkDescriptorBufferBindingInfoEXT *buffers)
{
    counts.descriptor_buffers += count;
    NEXT(CmdBindDescriptorBuffersEXT)(commands, count, buffers);
}

static void layer_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    printf("{\"passes\": %.0f, \"loaded\": %.0f, \"stored\": %.0f, \"copies\": %.0f, \"copied\": %.0f, "
           "\"late_pipelines\": %.0f, \"descriptor_buffers\": %.0f}\n",
           counts.passes, counts.loaded, counts.stored, counts.copies, counts.copied, counts.late_pipelines,
           counts.descriptor_buffers);
    NEXT(DestroyDevice)(device, allocator);
}

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    return map_init(&texel_sizes, 8) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    if (!strcmp(program_invocation_short_name, "test-game")) {
        OFFER(CreateImage);
        OFFER(CreateImageView);
        OFFER(CreateGraphicsPipelines);
        OFFER(CreateComputePipelines);
        OFFER(CmdBeginRendering);
        OFFER(CmdBindDescriptorBuffersEXT);
        OFFER(CmdCopyImage);
        OFFER(CmdBlitImage);
        OFFER(DestroyDevice);
    }
    return NULL;
}
