#include "vulkan/object/layout.h"

#include "vulkan/core/give_up.h"
#include "vulkan/object/descriptor_buffer.h"
#include "vulkan/object/sampler.h"

#include <stdlib.h>
#include <string.h>

#define BINDLESS_DESCRIPTORS 64

static bool holds_images(VkDescriptorType type)
{
    return (type >= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) ||
           type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
}

static int compare_bindings(const void *a, const void *b)
{
    uint32_t left = ((const struct set_binding *)a)->number, right = ((const struct set_binding *)b)->number;
    return (left > right) - (left < right);
}

const struct set_binding *set_layout_binding(const struct set_layout *layout, uint32_t number)
{
    if (number < layout->binding_count && layout->bindings[number].number == number)
        return &layout->bindings[number];
    return bsearch(&(struct set_binding){number}, layout->bindings, layout->binding_count, sizeof *layout->bindings,
                   compare_bindings);
}

bool set_layout_is_like(const struct set_layout *a, const struct set_layout *b)
{
    if (a->binding_count != b->binding_count)
        return false;
    for (uint32_t i = 0; a != b && i < a->binding_count; i++) {
        const struct set_binding *one = &a->bindings[i], *other = &b->bindings[i];
        bool has_same_place = one->number == other->number && one->count == other->count;
        if (!has_same_place || one->type != other->type || one->has_immutable_samplers != other->has_immutable_samplers)
            return false;
    }
    return true;
}

void set_layout_release(struct set_layout *layout)
{
    if (layout && --layout->references == 0)
        free(layout);
}

static void note_immutable_samplers(const struct device *device, struct set_layout *layout, struct set_binding *binding,
                                    const VkSampler *samplers)
{
    binding->has_immutable_samplers = true;
    for (uint32_t i = 0; i < binding->count; i++) {
        if (!sampler_is_in_pixels(device, KEY(samplers[i])))
            continue;
        layout->has_immutable_pixel_sampler = true;
        if (i < IMMUTABLE_SAMPLERS_KNOWN)
            binding->immutable_pixel_samplers |= UINT64_C(1) << i;
        else
            give_up(NO_SHADER,
                    "a sampler with unnormalised coordinates is far down an immutable array, and is misread");
    }
}

static void place_in_buffer(const struct device *device, const VkDescriptorSetLayoutCreateInfo *info,
                            VkDescriptorSetLayout handle, uint32_t index, struct set_binding *binding)
{
    device->vk.GetDescriptorSetLayoutBindingOffsetEXT(device->handle, handle, binding->number, &binding->buffer_offset);
    const VkMutableDescriptorTypeCreateInfoEXT *lists =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    if (binding->type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT && lists && index < lists->mutableDescriptorTypeListCount)
        binding->mutable_stride = descriptor_buffer_mutable_stride(device, &lists->pMutableDescriptorTypeLists[index]);
}

static struct set_layout *set_layout_create(struct device *device, const VkDescriptorSetLayoutCreateInfo *info,
                                            VkDescriptorSetLayout handle)
{
    struct set_layout *layout = calloc(1, sizeof *layout + info->bindingCount * sizeof *layout->bindings);
    if (!layout)
        return NULL;
    layout->references = 1;
    layout->binding_count = info->bindingCount;
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *asked = &info->pBindings[i];
        struct set_binding *binding = &layout->bindings[i];
        *binding = (struct set_binding){asked->binding, asked->descriptorType, asked->descriptorCount};
        if (binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
            binding->count = (binding->count + sizeof(struct descriptor) - 1) / sizeof(struct descriptor);
        if (binding->count >= BINDLESS_DESCRIPTORS && holds_images(binding->type))
            device->is_bindless = true;
        if (descriptor_has_sampler(binding->type) && binding->count && asked->pImmutableSamplers)
            note_immutable_samplers(device, layout, binding, asked->pImmutableSamplers);
        if (info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)
            place_in_buffer(device, info, handle, i, binding);
        VkDescriptorBindingFlags own_flags = flags && flags->bindingCount ? flags->pBindingFlags[i] : 0;
        binding->is_updated_after_bind = own_flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
        if (own_flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)
            layout->variable_count = binding->type != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    }
    qsort(layout->bindings, layout->binding_count, sizeof *layout->bindings, compare_bindings);
    for (struct set_binding *binding = layout->bindings; binding < layout->bindings + layout->binding_count;
         binding++) {
        binding->first = layout->descriptor_count;
        binding->first_dynamic = layout->dynamic_count;
        layout->descriptor_count += binding->count;
        layout->dynamic_count += descriptor_is_dynamic(binding->type) ? binding->count : 0;
    }
    return layout;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateDescriptorSetLayout(VkDevice handle,
                                                                      const VkDescriptorSetLayoutCreateInfo *info,
                                                                      const VkAllocationCallbacks *allocator,
                                                                      VkDescriptorSetLayout *made)
{
    struct device *device = device_of(handle);
    VkResult result = device->vk.CreateDescriptorSetLayout(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    bool kept = object_keep(device, OBJECT_SET_LAYOUT, KEY(*made), set_layout_create(device, info, *made));
    return OR_UNDO(kept, device, DescriptorSetLayout, *made, allocator);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyDescriptorSetLayout(VkDevice handle, VkDescriptorSetLayout layout,
                                                                   const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    set_layout_release(OBJECT_TAKE(device, OBJECT_SET_LAYOUT, layout));
    device->vk.DestroyDescriptorSetLayout(handle, layout, allocator);
}

void pipeline_layout_release(struct device *device, struct pipeline_layout *layout)
{
    if (!layout || --layout->references)
        return;
    OBJECT_TAKE(device, OBJECT_PIPELINE_LAYOUT, layout->handle);
    for (uint32_t i = 0; i < layout->set_count; i++)
        set_layout_release(layout->sets[i]);
    device->vk.DestroyPipelineLayout(device->handle, layout->handle, NULL);
    free(layout);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreatePipelineLayout(VkDevice handle,
                                                                 const VkPipelineLayoutCreateInfo *info,
                                                                 const VkAllocationCallbacks *allocator,
                                                                 VkPipelineLayout *made)
{
    (void)allocator;
    struct device *device = device_of(handle);
    struct pipeline_layout *layout = calloc(1, sizeof *layout + info->setLayoutCount * sizeof(struct set_layout *));
    VkResult result = layout ? device->vk.CreatePipelineLayout(handle, info, NULL, made) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        free(layout);
        return result;
    }
    layout->references = 1;
    layout->handle = *made;
    layout->set_count = info->setLayoutCount;
    for (uint32_t i = 0; i < layout->set_count; i++)
        if ((layout->sets[i] = OBJECT_GET(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i])))
            layout->sets[i]->references++;
    if (OBJECT_PUT(device, OBJECT_PIPELINE_LAYOUT, *made, layout))
        return VK_SUCCESS;
    pipeline_layout_release(device, layout);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyPipelineLayout(VkDevice handle, VkPipelineLayout layout,
                                                              const VkAllocationCallbacks *allocator)
{
    (void)allocator;
    struct device *device = device_of(handle);
    pipeline_layout_release(device, OBJECT_GET(device, OBJECT_PIPELINE_LAYOUT, layout));
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateDescriptorUpdateTemplate(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkDescriptorUpdateTemplate *made)
{
    struct device *device = device_of(handle);
    VkResult result = device->vk.CreateDescriptorUpdateTemplate(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    size_t size = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    struct update_template *record = malloc(sizeof *record + size);
    if (record) {
        *record = (struct update_template){info->pipelineBindPoint, info->descriptorUpdateEntryCount};
        memcpy(record->entries, info->pDescriptorUpdateEntries, size);
    }
    return OR_UNDO(object_keep(device, OBJECT_TEMPLATE, KEY(*made), record), device, DescriptorUpdateTemplate, *made,
                   allocator);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyDescriptorUpdateTemplate(VkDevice handle,
                                                                        VkDescriptorUpdateTemplate update,
                                                                        const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    free(OBJECT_TAKE(device, OBJECT_TEMPLATE, update));
    device->vk.DestroyDescriptorUpdateTemplate(handle, update, allocator);
}

const struct entry_point layout_entry_points[] = {ENTRY_POINT(CreateDescriptorSetLayout),
                                                  ENTRY_POINT(DestroyDescriptorSetLayout),
                                                  ENTRY_POINT(CreatePipelineLayout),
                                                  ENTRY_POINT(DestroyPipelineLayout),
                                                  ENTRY_POINT(CreateDescriptorUpdateTemplate),
                                                  ENTRY_POINT(DestroyDescriptorUpdateTemplate),
                                                  {0}};
