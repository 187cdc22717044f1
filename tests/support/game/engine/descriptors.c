/* Set 0 holds buffers and set 1 images. Set 2 is the bindless array, the heap, or the matrices of stereo=multiview_set.
 */
#include "engine/heap.h"

#include <stddef.h>

#define BUFFER_BINDINGS 4
#define STORAGE_BINDING MATERIAL_IMAGES
#define INPUT_BINDING (STORAGE_BINDING + 1)
#define IMAGE_BINDINGS (INPUT_BINDING + 3)

VkPipelineLayout pipeline_layout;

union descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
};

/* The contents of one set. */
struct contents {
    union descriptor descriptors[IMAGE_BINDINGS];
    VkWriteDescriptorSet writes[IMAGE_BINDINGS];
    uint32_t count;
};

static struct {
    bool dynamic, templates, pushed[2], in_buffer, heap;
    VkDescriptorSetLayout layouts[3];
    VkDescriptorType types[2][IMAGE_BINDINGS];
    VkDescriptorPool pool;
    VkDescriptorSet slot_sets[MAX_SLOTS], third_set;
    VkDescriptorUpdateTemplate push_template;
    VkSampler repeat, clamp, nearest, compare;
    struct buffer buffer;
    VkDeviceSize stride;
} state;

static const VkBufferUsageFlags buffer_usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
                                               VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT |
                                               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

static void put(struct contents *contents, uint32_t set, uint32_t binding, union descriptor descriptor)
{
    union descriptor *kept = &contents->descriptors[contents->count];
    *kept = descriptor;
    contents->writes[contents->count++] =
        (VkWriteDescriptorSet){TYPE(WRITE_DESCRIPTOR_SET),   .dstBinding = binding,
                               .descriptorCount = 1,         .descriptorType = state.types[set][binding],
                               .pBufferInfo = &kept->buffer, .pImageInfo = &kept->image};
}

static uint32_t camera_offset(uint32_t camera, uint32_t eye)
{
    return (2 * camera + eye) * sizeof(struct camera_block);
}

static uint32_t item_offset(uint32_t index)
{
    return offsetof(struct uniforms, items) + index * sizeof(struct item_block);
}

static void item_contents(struct contents *contents, uint32_t slot, uint32_t camera_at, uint32_t item_at)
{
    VkBuffer uniforms = graph.uniform_buffer.handle;
    VkDeviceSize base = slot * sizeof(struct uniforms);
    contents->count = 0;
    put(contents, 0, 0, (union descriptor){{uniforms, base + camera_at, 2 * sizeof(struct camera_block)}});
    put(contents, 0, 1, (union descriptor){{uniforms, base + item_at, sizeof(struct item_block)}});
    put(contents, 0, 2, (union descriptor){{uniforms, base, sizeof(struct uniforms)}});
    put(contents, 0, 3, (union descriptor){{graph.work_buffer.handle, 0, graph.work_bytes}});
}

static VkDescriptorImageInfo sampled(const struct image *image, uint32_t binding)
{
    VkSampler sampler = image->pixels ? state.repeat : state.clamp;
    /* The last binding is the shadow map's. */
    if (image_aspects(image) & VK_IMAGE_ASPECT_DEPTH_BIT)
        sampler = binding == MATERIAL_IMAGES - 1 ? state.compare : state.nearest;
    return (VkDescriptorImageInfo){sampler, image->view, image->rest};
}

static void material_contents(struct contents *contents, const struct material *material)
{
    contents->count = 0;
    for (uint32_t i = 0; i < MATERIAL_IMAGES; i++)
        if (material->images[i])
            put(contents, 1, i, (union descriptor){.image = sampled(material->images[i], i)});
    if (material->storage)
        put(contents, 1, STORAGE_BINDING,
            (union descriptor){.image = {VK_NULL_HANDLE, material->storage->view, VK_IMAGE_LAYOUT_GENERAL}});
    const struct image *inputs[] = {material->pass->color[1], material->pass->color[2], material->pass->depth};
    for (uint32_t i = 0; material->subpass && i < COUNT_OF(inputs); i++)
        put(contents, 1, INPUT_BINDING + i,
            (union descriptor){.image = {VK_NULL_HANDLE, inputs[i]->view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}});
}

static VkDescriptorUpdateTemplate create_template(const struct contents *contents, uint32_t set)
{
    VkDescriptorUpdateTemplateEntry entries[IMAGE_BINDINGS];
    for (uint32_t i = 0; i < contents->count; i++)
        entries[i] = (VkDescriptorUpdateTemplateEntry){
            contents->writes[i].dstBinding, 0, 1, contents->writes[i].descriptorType, i * sizeof(union descriptor),
            sizeof(union descriptor)};
    VkDescriptorUpdateTemplateCreateInfo info = {
        TYPE(DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO),
        .descriptorUpdateEntryCount = contents->count,
        .pDescriptorUpdateEntries = entries,
        .templateType = state.pushed[set] ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                                          : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = state.layouts[set],
        .pipelineLayout = pipeline_layout,
        .set = set};
    VkDescriptorUpdateTemplate template;
    CREATE(DescriptorUpdateTemplate, &info, &template);
    return template;
}

static VkDeviceSize place_of_item(const struct item *item, uint32_t slot)
{
    return (graph.material_count + slot * graph.item_count + item->index) * state.stride;
}

static void write_to_buffer(const struct contents *contents, uint32_t set, VkDeviceSize place)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {TYPE(PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT)};
    vkGetPhysicalDeviceProperties2(gpu.physical,
                                   &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &sizes});
    const size_t size_of[] = {[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = sizes.combinedImageSamplerDescriptorSize,
                              [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = sizes.storageImageDescriptorSize,
                              [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] = sizes.uniformBufferDescriptorSize,
                              [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] = sizes.storageBufferDescriptorSize,
                              [VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT] = sizes.inputAttachmentDescriptorSize};
    for (uint32_t i = 0; i < contents->count; i++) {
        const VkWriteDescriptorSet *write = &contents->writes[i];
        VkDescriptorGetInfoEXT info = {TYPE(DESCRIPTOR_GET_INFO_EXT), .type = write->descriptorType,
                                       .data.pCombinedImageSampler = write->pImageInfo};
        VkDescriptorAddressInfoEXT range = {TYPE(DESCRIPTOR_ADDRESS_INFO_EXT)};
        if (set == 0) {
            bool work = write->pBufferInfo->buffer == graph.work_buffer.handle;
            range.address = (work ? graph.work_buffer : graph.uniform_buffer).address + write->pBufferInfo->offset;
            range.range = write->pBufferInfo->range;
            info.data.pUniformBuffer = &range;
        }
        VkDeviceSize offset;
        PROC(vkGetDescriptorSetLayoutBindingOffsetEXT)(gpu.device, state.layouts[set], write->dstBinding, &offset);
        PROC(vkGetDescriptorEXT)(gpu.device, &info, size_of[info.type], state.buffer.bytes + place + offset);
    }
}

static VkDescriptorSet allocate_set(uint32_t set)
{
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = state.pool,
                                        .descriptorSetCount = 1, .pSetLayouts = &state.layouts[set]};
    VkDescriptorSet handle;
    CHECK(vkAllocateDescriptorSets(gpu.device, &info, &handle));
    return handle;
}

static VkDescriptorSet store(struct contents *contents, uint32_t set, VkDeviceSize place)
{
    if (state.in_buffer)
        write_to_buffer(contents, set, place);
    if (state.in_buffer || state.pushed[set] || !contents->count)
        return VK_NULL_HANDLE;
    VkDescriptorSet handle = allocate_set(set);
    for (uint32_t i = 0; i < contents->count; i++)
        contents->writes[i].dstSet = handle;
    if (state.templates)
        vkUpdateDescriptorSetWithTemplate(gpu.device, handle, create_template(contents, set), contents->descriptors);
    else
        vkUpdateDescriptorSets(gpu.device, contents->count, contents->writes, 0, NULL);
    return handle;
}

static void create_samplers(void)
{
    VkSamplerCreateInfo info = {TYPE(SAMPLER_CREATE_INFO), .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR,
                                .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .maxLod = VK_LOD_CLAMP_NONE};
    CREATE(Sampler, &info, &state.repeat);
    info.addressModeU = info.addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    CREATE(Sampler, &info, &state.clamp);
    info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_NEAREST;
    info.compareEnable = true;
    info.compareOp = VK_COMPARE_OP_LESS_OR_EQUAL;
    CREATE(Sampler, &info, &state.compare);
    info.compareEnable = false;
    info.magFilter = info.minFilter = VK_FILTER_NEAREST;
    CREATE(Sampler, &info, &state.nearest);
}

static void create_set_layout(uint32_t set, uint32_t count)
{
    VkDescriptorSetLayoutBinding bindings[IMAGE_BINDINGS];
    for (uint32_t i = 0; i < count; i++) {
        VkDescriptorType type = state.types[set][i];
        bindings[i] = (VkDescriptorSetLayoutBinding){
            i, type, 1,
            type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL};
    }
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
                                            .pBindings = bindings};
    if (state.pushed[set])
        info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    if (state.in_buffer)
        info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    CREATE(DescriptorSetLayout, &info, &state.layouts[set]);
}

static void create_bindless_set(void)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, MAX_IMAGES,
                                            VK_SHADER_STAGE_ALL};
    VkDescriptorBindingFlags flags =
        VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
    VkDescriptorSetLayoutBindingFlagsCreateInfo more = {TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
                                                        .bindingCount = 1, .pBindingFlags = &flags};
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .pNext = &more,
                                            .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                                            .bindingCount = 1, .pBindings = &binding};
    CREATE(DescriptorSetLayout, &info, &state.layouts[2]);
    state.third_set = allocate_set(2);
    for (uint32_t i = 0; i < graph.image_count; i++) {
        VkDescriptorImageInfo image = sampled(&graph.images[i], 0);
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = state.third_set,
                                      .dstArrayElement = i,
                                      .descriptorCount = 1,
                                      .descriptorType = binding.descriptorType,
                                      .pImageInfo = &image};
        if (graph.images[i].usage & VK_IMAGE_USAGE_SAMPLED_BIT)
            vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    }
}

static void create_spare_set(void)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT};
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
                                            .pBindings = &binding};
    CREATE(DescriptorSetLayout, &info, &state.layouts[2]);
    state.third_set = allocate_set(2);
    VkDescriptorBufferInfo buffer = {graph.uniform_buffer.handle, 0, 2 * sizeof(struct camera_block)};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = state.third_set, .descriptorCount = 1,
                                  .descriptorType = binding.descriptorType, .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
}

static void create_pool(void)
{
    uint32_t sets = graph.slot_count * graph.item_count + graph.material_count + MAX_IMAGES;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 2 * sets},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 2 * MAX_SLOTS},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * sets},
                                    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, MATERIAL_IMAGES * sets},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, sets},
                                    {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 3 * sets}};
    VkDescriptorPoolCreateInfo info = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = sets,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    if (chosen("descriptors", "bindless"))
        info.flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
    CREATE(DescriptorPool, &info, &state.pool);
}

static void create_layouts(void)
{
    for (uint32_t i = 0; i < BUFFER_BINDINGS; i++)
        state.types[0][i] = i >= 2          ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                            : state.dynamic ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                                            : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    for (uint32_t i = 0; i < IMAGE_BINDINGS; i++)
        state.types[1][i] = i < STORAGE_BINDING ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                            : i < INPUT_BINDING ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                                : VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    create_set_layout(0, BUFFER_BINDINGS);
    create_set_layout(1, IMAGE_BINDINGS);
    if (state.heap)
        state.layouts[2] = heap_create_layout(state.repeat, state.clamp, state.nearest);
    else if (chosen("descriptors", "bindless"))
        create_bindless_set();
    else if (chosen("stereo", "multiview_set"))
        create_spare_set();
    VkPushConstantRange pushes[] = {{VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                                     HEAP_PUSH_OFFSET + (state.heap ? HEAP_PUSH_BYTES : 0)},
                                    {VK_SHADER_STAGE_COMPUTE_BIT, HEAP_PUSH_OFFSET, HEAP_PUSH_BYTES}};
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = state.layouts[2] ? 3 : 2,
                                       .pSetLayouts = state.layouts, .pushConstantRangeCount = state.heap ? 2 : 1,
                                       .pPushConstantRanges = pushes};
    CREATE(PipelineLayout, &info, &pipeline_layout);
}

static VkDeviceSize place_of_heap(void)
{
    return (graph.material_count + graph.slot_count * graph.item_count) * state.stride;
}

static void create_descriptor_buffer(void)
{
    for (int set = 0; set < 2; set++) {
        VkDeviceSize size;
        PROC(vkGetDescriptorSetLayoutSizeEXT)(gpu.device, state.layouts[set], &size);
        state.stride = MAX(state.stride, (size + 255) / 256 * 256);
    }
    state.buffer = buffer_create(place_of_heap() + heap_buffer_bytes(), buffer_usage, true);
}

void descriptors_init(void)
{
    state.dynamic = chosen("descriptors", "dynamic") || chosen("descriptors", "bindless");
    state.templates = chosen("descriptors", "template") || chosen("descriptors", "push_template");
    state.pushed[0] = chosen("descriptors", "push") || chosen("descriptors", "push_template");
    state.pushed[1] = chosen("descriptors", "push_images");
    state.in_buffer = chosen("descriptors", "buffer");
    if (!state.dynamic && chosen("stereo", "two_passes"))
        die("stereo=two_passes needs descriptors=dynamic");
    state.heap = enabled("heap");
    if (state.heap && (chosen("descriptors", "bindless") || enabled("stereo")))
        die("heap needs set 2 for itself, and one eye");
    create_samplers();
    create_pool();
    create_layouts();
    if (state.in_buffer)
        create_descriptor_buffer();
    if (state.heap)
        heap_init(&state.buffer, place_of_heap());

    struct contents contents = {0};
    for (struct material *material = graph.materials; material; material = material->next) {
        material_contents(&contents, material);
        material->set = store(&contents, 1, material->index * state.stride);
    }
    for (uint32_t slot = 0; slot < graph.slot_count; slot++) {
        item_contents(&contents, slot, 0, 0);
        if (state.dynamic)
            state.slot_sets[slot] = store(&contents, 0, 0);
        for (struct item *item = graph.items; !state.dynamic && item < graph.items + graph.item_count; item++) {
            item_contents(&contents, slot, camera_offset(item->camera, 0), item_offset(item->index));
            item->sets[slot] = store(&contents, 0, place_of_item(item, slot));
        }
    }
    if (state.templates && state.pushed[0])
        state.push_template = create_template(&contents, 0);
}

void descriptors_begin(const struct recorder *recorder)
{
    VkDescriptorBufferBindingInfoEXT binding = {TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                .address = state.buffer.address, .usage = buffer_usage};
    if (state.in_buffer)
        PROC(vkCmdBindDescriptorBuffersEXT)(recorder->commands, 1, &binding);
    if (state.heap)
        heap_bind(recorder);
    if (state.third_set)
        gpu.CmdBindDescriptorSets(recorder->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_layout, 2, 1,
                                  &state.third_set, 0, NULL);
}

static void bind_without_set(VkCommandBuffer commands, VkPipelineBindPoint point, uint32_t set,
                             const struct contents *contents, VkDeviceSize place)
{
    if (state.in_buffer) {
        PROC(vkCmdSetDescriptorBufferOffsetsEXT)(commands, point, pipeline_layout, set, 1, &(uint32_t){0}, &place);
    } else if (state.push_template && point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
        PFN_vkCmdPushDescriptorSetWithTemplateKHR push = PROC(vkCmdPushDescriptorSetWithTemplateKHR);
        push(commands, state.push_template, pipeline_layout, set, contents->descriptors);
    } else {
        PROC(vkCmdPushDescriptorSetKHR)(commands, point, pipeline_layout, set, contents->count, contents->writes);
    }
}

void descriptors_bind_item(const struct recorder *recorder, VkPipelineBindPoint point, const struct item *item)
{
    uint32_t offsets[] = {camera_offset(item->camera, recorder->eye), item_offset(item->index)};
    if (state.heap)
        heap_push_item(recorder, item);
    if (state.dynamic) {
        gpu.CmdBindDescriptorSets(recorder->commands, point, pipeline_layout, 0, 1, &state.slot_sets[recorder->slot], 2,
                                  offsets);
    } else if (item->sets[recorder->slot]) {
        gpu.CmdBindDescriptorSets(recorder->commands, point, pipeline_layout, 0, 1, &item->sets[recorder->slot], 0,
                                  NULL);
    } else {
        struct contents contents;
        item_contents(&contents, recorder->slot, offsets[0], offsets[1]);
        bind_without_set(recorder->commands, point, 0, &contents, place_of_item(item, recorder->slot));
    }
}

void descriptors_bind_material(const struct recorder *recorder, VkPipelineBindPoint point,
                               const struct material *material)
{
    if (state.heap)
        heap_push_material(recorder, material);
    if (material->set) {
        gpu.CmdBindDescriptorSets(recorder->commands, point, pipeline_layout, 1, 1, &material->set, 0, NULL);
        return;
    }
    struct contents contents;
    material_contents(&contents, material);
    if (contents.count)
        bind_without_set(recorder->commands, point, 1, &contents, material->index * state.stride);
}
