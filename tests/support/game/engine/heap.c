#include "engine/heap.h"

#include <stddef.h>

#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)
#define SAMPLERS 3
/* A material's table: its images, and then the one that it stores to. */
#define TABLE (MATERIAL_IMAGES + 1)

enum binding {
    BINDING_SAMPLERS,
    BINDING_HEAP,
};

static struct {
    bool in_buffer;
    VkSampler samplers[SAMPLERS];
    VkDescriptorSetLayout layout;
    VkDescriptorSet set;
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes;
    char *bytes;
    VkDeviceSize place;
} heap;

/* Each slot has its cameras, and then its materials' tables. */
static uint32_t camera_element(uint32_t slot, uint32_t camera)
{
    return slot * (CAMERA_COUNT + graph.material_count * TABLE) + camera;
}

static uint32_t table_element(uint32_t slot, const struct material *material)
{
    return camera_element(slot, CAMERA_COUNT) + material->index * TABLE;
}

static void allocate_set(void)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_SAMPLER, SAMPLERS},
                                    {VK_DESCRIPTOR_TYPE_MUTABLE_EXT, camera_element(graph.slot_count, 0)}};
    VkDescriptorPoolCreateInfo pool_info = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                            .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, .maxSets = 1,
                                            .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                        .pSetLayouts = &heap.layout};
    CREATE(DescriptorPool, &pool_info, &info.descriptorPool);
    CHECK(vkAllocateDescriptorSets(gpu.device, &info, &heap.set));
}

VkDescriptorSetLayout heap_create_layout(VkSampler repeat, VkSampler clamp, VkSampler nearest)
{
    if (gpu.properties.limits.maxPushConstantsSize < HEAP_PUSH_OFFSET + HEAP_PUSH_BYTES)
        unsupported("room for the heap's push constants");
    heap.in_buffer = chosen("descriptors", "buffer");
    heap.samplers[0] = repeat;
    heap.samplers[1] = clamp;
    heap.samplers[2] = nearest;
    static const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                             VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
    VkMutableDescriptorTypeListEXT lists[] = {{0}, {COUNT_OF(types), types}};
    VkMutableDescriptorTypeCreateInfoEXT mutable = {TYPE(MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT),
                                                    .mutableDescriptorTypeListCount = 2, lists};
    VkDescriptorBindingFlags flags[] = {0, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT};
    if (!heap.in_buffer)
        flags[BINDING_HEAP] |=
            VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT;
    VkDescriptorSetLayoutBindingFlagsCreateInfo more = {TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO), &mutable,
                                                        2, flags};
    VkDescriptorSetLayoutBinding bindings[] = {
        {BINDING_SAMPLERS, VK_DESCRIPTOR_TYPE_SAMPLER, SAMPLERS, STAGES},
        {BINDING_HEAP, VK_DESCRIPTOR_TYPE_MUTABLE_EXT, camera_element(graph.slot_count, 0), STAGES}};
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), &more,
                                            heap.in_buffer ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT
                                                           : VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                                            2, bindings};
    CREATE(DescriptorSetLayout, &info, &heap.layout);
    if (!heap.in_buffer)
        allocate_set();
    return heap.layout;
}

VkDeviceSize heap_buffer_bytes(void)
{
    VkDeviceSize size = 0;
    if (heap.in_buffer)
        PROC(vkGetDescriptorSetLayoutSizeEXT)(gpu.device, heap.layout, &size);
    return size;
}

static void put_in_buffer(const VkWriteDescriptorSet *write)
{
    const size_t sizes[] = {[VK_DESCRIPTOR_TYPE_SAMPLER] = heap.sizes.samplerDescriptorSize,
                            [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = heap.sizes.sampledImageDescriptorSize,
                            [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = heap.sizes.storageImageDescriptorSize,
                            [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] = heap.sizes.storageBufferDescriptorSize};
    size_t stride = MAX(heap.sizes.sampledImageDescriptorSize, heap.sizes.storageImageDescriptorSize);
    stride = MAX(stride, heap.sizes.storageBufferDescriptorSize);
    VkDescriptorGetInfoEXT info = {TYPE(DESCRIPTOR_GET_INFO_EXT), .type = write->descriptorType,
                                   .data.pSampledImage = write->pImageInfo};
    VkDescriptorAddressInfoEXT range = {TYPE(DESCRIPTOR_ADDRESS_INFO_EXT)};
    if (write->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER) {
        info.data.pSampler = &write->pImageInfo->sampler;
        stride = heap.sizes.samplerDescriptorSize;
    } else if (write->pBufferInfo) {
        range.address = graph.uniform_buffer.address + write->pBufferInfo->offset;
        range.range = write->pBufferInfo->range;
        info.data.pStorageBuffer = &range;
    }
    VkDeviceSize offset;
    PROC(vkGetDescriptorSetLayoutBindingOffsetEXT)(gpu.device, heap.layout, write->dstBinding, &offset);
    char *place = heap.bytes + offset + write->dstArrayElement * stride;
    PROC(vkGetDescriptorEXT)(gpu.device, &info, sizes[info.type], place);
}

static void put(uint32_t element, VkDescriptorType type, const VkDescriptorImageInfo *image,
                const VkDescriptorBufferInfo *buffer)
{
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                  .dstSet = heap.set,
                                  .dstBinding = type == VK_DESCRIPTOR_TYPE_SAMPLER ? BINDING_SAMPLERS : BINDING_HEAP,
                                  .dstArrayElement = element,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pImageInfo = image,
                                  .pBufferInfo = buffer};
    if (heap.in_buffer)
        put_in_buffer(&write);
    else
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
}

static void put_sampled(uint32_t element, const struct image *image)
{
    if (image)
        put(element, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, &(VkDescriptorImageInfo){0, image->view, image->rest}, NULL);
}

static void put_tables(uint32_t slot)
{
    for (const struct material *material = graph.materials; material; material = material->next) {
        uint32_t table = table_element(slot, material);
        for (uint32_t i = 0; i < MATERIAL_IMAGES; i++)
            put_sampled(table + i, material->images[i]);
        if (material->storage)
            put(table + MATERIAL_IMAGES, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                &(VkDescriptorImageInfo){0, material->storage->view, VK_IMAGE_LAYOUT_GENERAL}, NULL);
    }
}

/* Drivers may give like views the same descriptor. */
static VkImageView describe_second_view(struct image image)
{
    if (!(image.usage & VK_IMAGE_USAGE_SAMPLED_BIT))
        return VK_NULL_HANDLE;
    const VkImageViewCreateInfo info = image_view_info(&image);
    CHECK(vkCreateImageView(gpu.device, &info, NULL, &image.view));
    put_sampled(camera_element(0, 0), &image);
    return image.view;
}

void heap_init(const struct buffer *buffer, VkDeviceSize place)
{
    if (heap.in_buffer) {
        heap.sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT;
        VkPhysicalDeviceProperties2 properties = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &heap.sizes};
        vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
        heap.bytes = buffer->bytes + place;
        heap.place = place;
    }
    for (uint32_t i = 0; i < SAMPLERS; i++)
        put(i, VK_DESCRIPTOR_TYPE_SAMPLER, &(VkDescriptorImageInfo){heap.samplers[i]}, NULL);
    VkImageView second_views[MAX_IMAGES] = {0};
    for (uint32_t i = 0; chosen("heap", "reused") && i < graph.image_count; i++)
        second_views[i] = describe_second_view(graph.images[i]);
    for (uint32_t slot = 0; slot < graph.slot_count; slot++) {
        for (uint32_t camera = 0; camera < CAMERA_COUNT; camera++) {
            VkDeviceSize offset = slot * sizeof(struct uniforms) + camera * sizeof graph.uniforms.cameras[0];
            put(camera_element(slot, camera), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL,
                &(VkDescriptorBufferInfo){graph.uniform_buffer.handle, offset, sizeof(struct camera_block)});
        }
        put_tables(slot);
    }
    for (uint32_t i = 0; i < graph.image_count; i++)
        vkDestroyImageView(gpu.device, second_views[i], NULL);
}

/* An uploaded texture, or a target that is sampled. */
static const struct image *find_image(bool uploaded)
{
    for (const struct image *image = graph.images; image < graph.images + graph.image_count; image++)
        if (image->usage & VK_IMAGE_USAGE_SAMPLED_BIT && (image->pixels != NULL) == uploaded)
            return image;
    return NULL;
}

/* As in a ring of descriptors, what an earlier draw left is there: a target for a texture, and a texture for the rest.
 */
void heap_before_recording(uint32_t slot)
{
    if (!chosen("heap", "late"))
        return;
    for (const struct material *material = graph.materials; material; material = material->next) {
        for (uint32_t i = 0; i < TABLE; i++) {
            bool is_texture = i < MATERIAL_IMAGES && material->images[i] && material->images[i]->pixels;
            put_sampled(table_element(slot, material) + i, find_image(!is_texture));
        }
    }
}

void heap_after_recording(uint32_t slot)
{
    if (chosen("heap", "late"))
        put_tables(slot);
}

void heap_bind(const struct recorder *recorder)
{
    for (VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS; point <= VK_PIPELINE_BIND_POINT_COMPUTE;
         point++) {
        if (heap.in_buffer) {
            PFN_vkCmdSetDescriptorBufferOffsetsEXT set_offsets = PROC(vkCmdSetDescriptorBufferOffsetsEXT);
            set_offsets(recorder->commands, point, pipeline_layout, 2, 1, &(uint32_t){0}, &heap.place);
        } else {
            gpu.CmdBindDescriptorSets(recorder->commands, point, pipeline_layout, 2, 1, &heap.set, 0, NULL);
        }
    }
}

void heap_push_item(const struct recorder *recorder, const struct item *item)
{
    uint32_t words[2] = {camera_element(recorder->slot, item->camera)};
    gpu.CmdPushConstants(recorder->commands, pipeline_layout, STAGES, HEAP_PUSH_OFFSET, sizeof words, words);
}

void heap_push_material(const struct recorder *recorder, const struct material *material)
{
    const struct image *first = material->images[0];
    uint32_t words[2] = {table_element(recorder->slot, material), first && first->pixels ? 0 : 1};
    gpu.CmdPushConstants(recorder->commands, pipeline_layout, STAGES, HEAP_PUSH_OFFSET + sizeof words, sizeof words,
                         words);
}
