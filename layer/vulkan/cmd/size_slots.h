/* A frame may draw at several render sizes, so a variant says where in the eye block each image's scale is. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* What a variant has for a target at the render size in `slot`. */
static inline uint8_t size_slot_for_key(const struct device *device, uint8_t slot)
{
    return slot == device->modes.main_size_slot ? 0 : slot;
}

/* Names the images whose scale is not that of the target, whose slot `key` has already. */
static inline void size_slots_of_images(const struct device *device, const struct accesses *accesses,
                                        struct variant_key *key)
{
    uint32_t target = key->size_slot ? key->size_slot : device->modes.main_size_slot;
    uint32_t named = 0;
    for (const struct access_facts *access = accesses->all; access < accesses->all + accesses->count; access++) {
        uint32_t slot = access->image.size_slot, image = 1u << access->index % 32;
        /* One slot serves all elements of an array. */
        if (!slot || named & image)
            continue;
        named |= image;
        for (unsigned bit = 0; slot != target && bit < COUNT_OF(key->image_slots); bit++)
            if (slot & 1u << bit)
                key->image_slots[bit] |= image;
    }
}
