#include "vulkan/object/descriptor.h"

#include "vulkan/object/sampler.h"

#include <stdlib.h>
#include <string.h>

/* Engines allocate a set for each draw, so a pool keeps its small records: for 8 descriptors, for 16, and so on. */
#define SMALLEST_SET 8u
#define SET_SIZES 6u

struct descriptor_pool {
    struct descriptor_set *sets;
    struct descriptor_set *spares[SET_SIZES];
};

struct descriptor descriptor_from(VkDescriptorType type, const void *info)
{
    if (descriptor_is_buffer(type)) {
        VkDescriptorBufferInfo buffer;
        memcpy(&buffer, info, sizeof buffer);
        return (struct descriptor){KEY(buffer.buffer), buffer.offset};
    }
    if (descriptor_is_image(type)) {
        VkDescriptorImageInfo image;
        memcpy(&image, info, sizeof image);
        return (struct descriptor){type == VK_DESCRIPTOR_TYPE_SAMPLER ? 0 : KEY(image.imageView),
                                   type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ? KEY(image.sampler) : 0};
    }
    return (struct descriptor){0};
}

const void *write_infos(const VkWriteDescriptorSet *write, size_t *stride)
{
    if (descriptor_is_buffer(write->descriptorType)) {
        *stride = sizeof *write->pBufferInfo;
        return write->pBufferInfo;
    }
    if (descriptor_is_image(write->descriptorType)) {
        *stride = sizeof *write->pImageInfo;
        return write->pImageInfo;
    }
    *stride = sizeof(uint64_t);
    const VkWriteDescriptorSetInlineUniformBlock *block =
        chain_find(write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    const VkWriteDescriptorSetAccelerationStructureKHR *structures =
        chain_find(write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
    if (block)
        return block->pData;
    return structures ? (const void *)structures->pAccelerationStructures : write->pTexelBufferView;
}

/* The address of `count` descriptors, or bytes of an inline block, in a set. They may run on into the next bindings. */
static char *find_range(struct descriptor_set *set, uint32_t number, uint32_t element, uint32_t count, size_t *size)
{
    const struct set_binding *binding = set ? set_layout_binding(set->layout, number) : NULL;
    if (!binding)
        return NULL;
    size_t unit = binding->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : sizeof(struct descriptor);
    size_t start = binding->first * sizeof(struct descriptor) + element * unit;
    *size = count * unit;
    return start + *size <= set->count * sizeof(struct descriptor) ? (char *)set->descriptors + start : NULL;
}

/* Several threads may write to a set that is updated after binding. */
static void note_written(struct descriptor_set *set, const char *end)
{
    uint32_t written = (uint32_t)((end - (char *)set->descriptors) / sizeof(struct descriptor));
    for (uint32_t known = set->written_end; known < written;)
        if (atomic_compare_exchange_weak(&set->written_end, &known, written))
            break;
    atomic_store_explicit(&set->has_scene, 0, memory_order_relaxed);
}

static void mark_pixel_sampler(struct device *device, struct descriptor_set *set)
{
    if (!atomic_exchange(&set->had_pixel_sampler, true) &&
        !OBJECT_PUT(device, OBJECT_PIXEL_SAMPLER_SET, set->handle, set))
        set->had_pixel_sampler = false;
}

static void look_for_pixel_samplers(struct device *device, struct descriptor_set *set,
                                    const struct descriptor *descriptors, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (sampler_is_in_pixels(device, descriptors[i].detail))
            mark_pixel_sampler(device, set);
}

static void store(struct device *device, struct descriptor_set *set, const VkDescriptorUpdateTemplateEntry *entry,
                  const char *data)
{
    size_t size;
    char *destination = find_range(set, entry->dstBinding, entry->dstArrayElement, entry->descriptorCount, &size);
    if (!destination)
        return;
    if (entry->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
        memcpy(destination, data + entry->offset, size);
    else
        for (uint32_t i = 0; i < entry->descriptorCount; i++)
            ((struct descriptor *)destination)[i] =
                descriptor_from(entry->descriptorType, data + entry->offset + i * entry->stride);
    note_written(set, destination + size);
    if (pixel_samplers_may_exist() && descriptor_has_sampler(entry->descriptorType))
        look_for_pixel_samplers(device, set, (struct descriptor *)destination, entry->descriptorCount);
}

static VKAPI_ATTR void VKAPI_CALL layer_UpdateDescriptorSets(VkDevice handle, uint32_t write_count,
                                                             const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                                             const VkCopyDescriptorSet *copies)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < write_count; i++) {
        const VkWriteDescriptorSet *write = &writes[i];
        VkDescriptorUpdateTemplateEntry entry = {write->dstBinding, write->dstArrayElement, write->descriptorCount,
                                                 write->descriptorType};
        const void *infos = write_infos(write, &entry.stride);
        store(device, OBJECT_GET(device, OBJECT_SET, write->dstSet), &entry, infos);
    }
    for (uint32_t i = 0; i < copy_count; i++) {
        const VkCopyDescriptorSet *copy = &copies[i];
        struct descriptor_set *target = OBJECT_GET(device, OBJECT_SET, copy->dstSet);
        size_t from_size, to_size;
        char *from = find_range(OBJECT_GET(device, OBJECT_SET, copy->srcSet), copy->srcBinding, copy->srcArrayElement,
                                copy->descriptorCount, &from_size);
        char *to = find_range(target, copy->dstBinding, copy->dstArrayElement, copy->descriptorCount, &to_size);
        if (from && to) {
            memmove(to, from, MIN(from_size, to_size));
            note_written(target, to + to_size);
            if (OBJECT_GET(device, OBJECT_PIXEL_SAMPLER_SET, copy->srcSet))
                mark_pixel_sampler(device, target);
        }
    }
    device->vk.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
}

static VKAPI_ATTR void VKAPI_CALL layer_UpdateDescriptorSetWithTemplate(VkDevice handle, VkDescriptorSet set,
                                                                        VkDescriptorUpdateTemplate update,
                                                                        const void *data)
{
    struct device *device = device_of(handle);
    const struct update_template *entries = OBJECT_GET(device, OBJECT_TEMPLATE, update);
    struct descriptor_set *record = OBJECT_GET(device, OBJECT_SET, set);
    for (uint32_t i = 0; i < entries->entry_count; i++)
        store(device, record, &entries->entries[i], data);
    device->vk.UpdateDescriptorSetWithTemplate(handle, set, update, data);
}

/* SET_SIZES for a set that is too large to keep. */
static unsigned size_of_set(uint32_t count)
{
    unsigned size = 0;
    while (size < SET_SIZES && SMALLEST_SET << size < count)
        size++;
    return size;
}

/* Its descriptors are empty. */
static struct descriptor_set *take_record(struct descriptor_pool *pool, uint32_t count)
{
    unsigned size = size_of_set(count);
    struct descriptor_set *set = size < SET_SIZES ? pool->spares[size] : NULL;
    if (!set)
        return calloc(1, sizeof *set + (size < SET_SIZES ? SMALLEST_SET << size : count) * sizeof *set->descriptors);
    pool->spares[size] = set->next;
    memset(set->descriptors, 0, count * sizeof *set->descriptors);
    return set;
}

static void forget_set(struct device *device, struct descriptor_pool *pool, struct descriptor_set *set)
{
    if (!set)
        return;
    OBJECT_TAKE(device, OBJECT_SET, set->handle);
    if (set->had_pixel_sampler)
        OBJECT_TAKE(device, OBJECT_PIXEL_SAMPLER_SET, set->handle);
    *set->link = set->next;
    if (set->next)
        set->next->link = set->link;
    set_layout_release(set->layout);
    unsigned size = size_of_set(set->count);
    if (size == SET_SIZES) {
        free(set);
        return;
    }
    set->next = pool->spares[size];
    pool->spares[size] = set;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_AllocateDescriptorSets(VkDevice handle,
                                                                   const VkDescriptorSetAllocateInfo *info,
                                                                   VkDescriptorSet *made)
{
    struct device *device = device_of(handle);
    VkResult result = device->vk.AllocateDescriptorSets(handle, info, made);
    struct descriptor_pool *pool = OBJECT_GET(device, OBJECT_DESCRIPTOR_POOL, info->descriptorPool);
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *variable =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->descriptorSetCount; i++) {
        struct set_layout *layout = OBJECT_GET(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]);
        if (!layout)
            continue;
        uint32_t count = layout->descriptor_count;
        if (layout->variable_count)
            count = layout->bindings[layout->binding_count - 1].first +
                    (variable && variable->descriptorSetCount ? variable->pDescriptorCounts[i] : 0);
        /* Without a record its contents are merely unknown. */
        struct descriptor_set *set = take_record(pool, count);
        if (!set)
            continue;
        layout->references++;
        *set = (struct descriptor_set){made[i], pool->sets, &pool->sets, layout, count};
        if (set->next)
            set->next->link = &set->next;
        pool->sets = set;
        if (layout->has_immutable_pixel_sampler)
            mark_pixel_sampler(device, set);
        if (!OBJECT_PUT(device, OBJECT_SET, made[i], set))
            forget_set(device, pool, set);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                                                               const VkDescriptorSet *sets)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        forget_set(device, OBJECT_GET(device, OBJECT_DESCRIPTOR_POOL, pool), OBJECT_GET(device, OBJECT_SET, sets[i]));
    return device->vk.FreeDescriptorSets(handle, pool, count, sets);
}

static void forget_sets(struct device *device, struct descriptor_pool *pool)
{
    for (struct descriptor_set *set = pool ? pool->sets : NULL, *next; set; set = next) {
        next = set->next;
        forget_set(device, pool, set);
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateDescriptorPool(VkDevice handle,
                                                                 const VkDescriptorPoolCreateInfo *info,
                                                                 const VkAllocationCallbacks *allocator,
                                                                 VkDescriptorPool *made)
{
    struct device *device = device_of(handle);
    VkResult result = device->vk.CreateDescriptorPool(handle, info, allocator, made);
    if (result == VK_SUCCESS)
        object_keep(device, OBJECT_DESCRIPTOR_POOL, KEY(*made), NEW_RECORD(struct descriptor_pool, NULL));
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                                                VkDescriptorPoolResetFlags flags)
{
    struct device *device = device_of(handle);
    forget_sets(device, OBJECT_GET(device, OBJECT_DESCRIPTOR_POOL, pool));
    return device->vk.ResetDescriptorPool(handle, pool, flags);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                                              const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct descriptor_pool *record = OBJECT_TAKE(device, OBJECT_DESCRIPTOR_POOL, pool);
    forget_sets(device, record);
    for (unsigned size = 0; record && size < SET_SIZES; size++)
        while (record->spares[size])
            free(take_record(record, SMALLEST_SET << size));
    free(record);
    device->vk.DestroyDescriptorPool(handle, pool, allocator);
}

const struct entry_point descriptor_entry_points[] = {ENTRY_POINT(CreateDescriptorPool),
                                                      ENTRY_POINT(ResetDescriptorPool),
                                                      ENTRY_POINT(DestroyDescriptorPool),
                                                      ENTRY_POINT(AllocateDescriptorSets),
                                                      ENTRY_POINT(FreeDescriptorSets),
                                                      ENTRY_POINT(UpdateDescriptorSets),
                                                      ENTRY_POINT(UpdateDescriptorSetWithTemplate),
                                                      {0}};
