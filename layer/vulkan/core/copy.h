/* Deep copies of Vulkan structures, from layouts that are generated out of vk.xml, and edits of their chains. */
#pragma once

#include "base/arena.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

enum member_kind {
    MEMBER_END,
    MEMBER_INLINE,
    MEMBER_STRING,
    MEMBER_ARRAY,
};

struct layout_member {
    enum member_kind kind;
    uint16_t offset;
    uint16_t element_size;
    const struct layout *layout; /* of an element that is a structure */
    uint16_t count_offset;
    uint8_t count_size; /* 0: one element */
    uint8_t count_divisor;
};

struct layout {
    uint16_t size;
    bool chained;
    const struct layout_member *members;
};

/* Follows every pointer that is not NULL, so pointers that Vulkan would ignore must be cleared first. Chained
 * structures of unknown types are left out: they belong to extensions that the game cannot have enabled. The copy is
 * whole only if `arena->failed` stays false. */
void *deep_copy(struct arena *arena, const struct layout *layout, const void *source);
#define DEEP_COPY(arena, type, source) ((type *)deep_copy(arena, &layout_##type, source))

/* Copies the structures of a chain, but not what they point to. */
void *chain_copy(struct arena *arena, const void *chain);
/* The first structure of that type in a pNext chain, or NULL. */
void *chain_find(const void *chain, VkStructureType type);
/* These edit the chain that follows `head`, which must be the layer's own copy. */
void chain_add(void *head, void *structure);
void chain_remove(void *head, VkStructureType type);
