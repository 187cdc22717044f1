/* The little of Vulkan that unflat needs for itself. It runs on the helper's own device, or on the game's below the
 * layer, so every call goes through a table. Needs Vulkan 1.1 and no feature or extension. */
#pragma once

#include "gpu/image_info.h"

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

// clang-format off
#define GPU_FUNCTIONS(X) \
    X(AllocateDescriptorSets) X(AllocateMemory) X(BindBufferMemory) X(BindImageMemory) X(CmdBeginRenderPass) \
    X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdBlitImage) X(CmdClearAttachments) X(CmdCopyBufferToImage) \
    X(CmdCopyImageToBuffer) X(CmdDispatch) X(CmdDraw) X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdPushConstants) \
    X(CmdSetScissor) X(CmdSetViewport) X(CmdFillBuffer) X(CreateBuffer) X(CreateComputePipelines) \
    X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
    X(CreateImage) X(CreateImageView) X(CreatePipelineLayout) X(CreateRenderPass) X(CreateSampler) \
    X(CreateShaderModule) X(DestroyBuffer) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) \
    X(DestroyFramebuffer) X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineLayout) \
    X(DestroyRenderPass) X(DestroySampler) X(DestroyShaderModule) X(FreeMemory) X(GetBufferMemoryRequirements) \
    X(GetImageMemoryRequirements) X(MapMemory) X(UpdateDescriptorSets) X(CreateCommandPool) X(CreateFence) \
    X(CreateQueryPool)
// clang-format on

struct gpu {
    VkDevice device;
    VkPhysicalDeviceMemoryProperties memory;
#define X(name) PFN_vk##name name;
    GPU_FUNCTIONS(X)
#undef X
};

/* Holds nothing that needs freeing. */
void gpu_init(struct gpu *gpu, VkDevice device, PFN_vkGetDeviceProcAddr get_proc_addr,
              const VkPhysicalDeviceMemoryProperties *memory);

/* Logs a failure of `what`. */
bool gpu_ok(VkResult result, const char *what);

/* Calls vkCreate`kind` and returns whether it worked. If not, it logs and leaves the handle null. */
#define GPU_MAKE(gpu, kind, info, handle)                                                                              \
    (gpu_ok((gpu)->Create##kind((gpu)->device, info, NULL, handle), "vkCreate" #kind) || (*(handle) = 0, false))

/* Memory with the `wanted` properties if there is such, else with the `needed` ones. `next` extends the allocation. On
 * failure the handle is null. */
VkResult gpu_allocate(const struct gpu *gpu, const VkMemoryRequirements *requirements, VkMemoryPropertyFlags needed,
                      VkMemoryPropertyFlags wanted, const void *next, VkDeviceMemory *memory);

/* Each `init` below leaves a zeroed structure when it fails, and each `finish` accepts one. */

struct gpu_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view; /* a 2D array of all layers; null for an image that is only copied */
    VkFormat format;
    VkExtent2D extent;
};
bool gpu_image_init(struct gpu_image *image, const struct gpu *gpu, VkFormat format, VkExtent2D extent, uint32_t layers,
                    VkImageUsageFlags usage);
/* The same from a description, with no view and no log. */
VkResult gpu_image_make(struct gpu_image *image, const struct gpu *gpu, const VkImageCreateInfo *info);
void gpu_image_finish(struct gpu_image *image, const struct gpu *gpu);

/* Mapped and coherent, but for a storage buffer, which only the GPU sees. */
struct gpu_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
};
bool gpu_buffer_init(struct gpu_buffer *buffer, const struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage);
/* Mapped whatever its usage: for the little that a shader stores for the host. */
bool gpu_buffer_init_mapped(struct gpu_buffer *buffer, const struct gpu *gpu, VkDeviceSize size,
                            VkBufferUsageFlags usage);
void gpu_buffer_finish(struct gpu_buffer *buffer, const struct gpu *gpu);

/* For a pipeline with one set. The caller destroys both, after a failure too. */
bool gpu_layouts_init(const struct gpu *gpu, const VkDescriptorSetLayoutBinding *bindings, uint32_t binding_count,
                      VkPushConstantRange constants, VkDescriptorSetLayout *set_layout, VkPipelineLayout *layout);
/* A descriptor set in a pool of its own, which is null on failure. */
bool gpu_set_init(const struct gpu *gpu, VkDescriptorSetLayout layout, const VkDescriptorPoolSize *sizes,
                  uint32_t size_count, VkDescriptorPool *pool, VkDescriptorSet *set);

/* These return null, and log, when they fail. A 2D view is of the first layer. */
VkImageView gpu_view(const struct gpu *gpu, VkImage image, VkFormat format, VkImageViewType type);
VkImageView gpu_view_aspects(const struct gpu *gpu, VkImage image, VkFormat format, VkImageAspectFlags aspects);
VkSampler gpu_sampler(const struct gpu *gpu, VkFilter filter); /* clamps to the edge */
VkShaderModule gpu_shader(const struct gpu *gpu, const uint32_t *words, size_t size_bytes);
/* `specialization` may be NULL. */
VkPipeline gpu_compute_pipeline(const struct gpu *gpu, VkShaderModule module, VkPipelineLayout layout,
                                const VkSpecializationInfo *specialization);
/* For triangles that the vertex shader makes up, with a dynamic viewport and scissor. The pass has one colour
 * attachment or, with `depth`, only a depth attachment. */
VkPipeline gpu_draw_pipeline(const struct gpu *gpu, const VkPipelineShaderStageCreateInfo stages[2],
                             VkPipelineLayout layout, VkRenderPass pass,
                             const VkPipelineDepthStencilStateCreateInfo *depth);

/* Each orders all earlier work before all later work. gpu_barrier includes the host's reads. The last two also change
 * the layout of an image's first level, if an image is given. */
void gpu_full_barrier(const struct gpu *gpu, VkCommandBuffer commands);
void gpu_barrier(const struct gpu *gpu, VkCommandBuffer commands);
void gpu_transition(const struct gpu *gpu, VkCommandBuffer commands, VkImage image, VkImageLayout from,
                    VkImageLayout to);
void gpu_transition_aspects(const struct gpu *gpu, VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
                            VkImageLayout from, VkImageLayout to);

/* Whether a shader sees the format's values as linear light, because the hardware converts them. */
bool gpu_format_is_srgb(VkFormat format);
