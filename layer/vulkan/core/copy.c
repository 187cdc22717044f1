#include "vulkan/core/copy.h"

#include "vk_tables.h"

#include <string.h>
#include <vulkan/vk_layer.h>

static const struct layout *chained_layout(VkStructureType type)
{
    static const struct layout_member none[] = {{MEMBER_END}};
    static const struct layout loader_link = {sizeof(VkLayerDeviceCreateInfo), true, none};
    return type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ? &loader_link : layout_of(type);
}

void *chain_copy(struct arena *arena, const void *chain)
{
    VkBaseOutStructure head = {0}, *last = &head;
    for (const VkBaseInStructure *item = chain; item; item = item->pNext) {
        const struct layout *layout = chained_layout(item->sType);
        VkBaseOutStructure *copy = layout ? arena_copy(arena, item, layout->size) : NULL;
        if (copy)
            last = last->pNext = copy;
    }
    last->pNext = NULL;
    return head.pNext;
}

static size_t element_count(const struct layout_member *member, const char *structure)
{
    if (!member->count_size)
        return 1;
    const void *count_field = structure + member->count_offset;
    size_t count =
        member->count_size == sizeof(uint32_t) ? *(const uint32_t *)count_field : *(const size_t *)count_field;
    return (count + member->count_divisor - 1) / member->count_divisor;
}

static void own(struct arena *arena, const struct layout *layout, char *structure);

static void own_members(struct arena *arena, const struct layout *layout, char *structure)
{
    for (const struct layout_member *member = layout->members; member->kind != MEMBER_END; member++) {
        char **pointer = (char **)(structure + member->offset);
        if (member->kind == MEMBER_INLINE) {
            own(arena, member->layout, structure + member->offset);
        } else if (member->kind == MEMBER_STRING) {
            *pointer = *pointer ? arena_copy(arena, *pointer, strlen(*pointer) + 1) : NULL;
        } else {
            size_t count = element_count(member, structure);
            *pointer = count ? arena_copy(arena, *pointer, count * member->element_size) : NULL;
            for (size_t i = 0; *pointer && member->layout && i < count; i++)
                own(arena, member->layout, *pointer + i * member->element_size);
        }
    }
}

/* Replaces each pointer of a structure that is already a copy. */
static void own(struct arena *arena, const struct layout *layout, char *structure)
{
    own_members(arena, layout, structure);
    if (!layout->chained)
        return;
    VkBaseOutStructure *head = (VkBaseOutStructure *)structure;
    head->pNext = chain_copy(arena, head->pNext);
    for (VkBaseOutStructure *item = head->pNext; item; item = item->pNext)
        own_members(arena, chained_layout(item->sType), (char *)item);
}

void *deep_copy(struct arena *arena, const struct layout *layout, const void *source)
{
    char *copy = arena_copy(arena, source, layout->size);
    if (copy)
        own(arena, layout, copy);
    return copy;
}

void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *item = chain;
    while (item && item->sType != type)
        item = item->pNext;
    return (void *)item;
}

void chain_add(void *head, void *structure)
{
    VkBaseOutStructure *first = head, *added = structure;
    added->pNext = first->pNext;
    first->pNext = added;
}

void chain_remove(void *head, VkStructureType type)
{
    for (VkBaseOutStructure *item = head; item && item->pNext; item = item->pNext)
        if (item->pNext->sType == type)
            item->pNext = item->pNext->pNext;
}
