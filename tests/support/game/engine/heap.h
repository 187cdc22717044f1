/* heap=on: one array of mutable descriptors that push constants index, as vkd3d-proton has. It is set 2. */
#pragma once

#include "engine/engine.h"

/* Four words, after the materials' own push constants. */
#define HEAP_PUSH_OFFSET (2 * sizeof(mat4s))
#define HEAP_PUSH_BYTES 16

VkDescriptorSetLayout heap_create_layout(VkSampler repeat, VkSampler clamp, VkSampler nearest);
/* With descriptors=buffer the heap is in `buffer` from `place` on. */
VkDeviceSize heap_buffer_bytes(void);
void heap_init(const struct buffer *buffer, VkDeviceSize place);

/* Around the recording of a slot's frame. With heap=late, its images are wrong in between. */
void heap_before_recording(uint32_t slot);
void heap_after_recording(uint32_t slot);

void heap_bind(const struct recorder *recorder);
void heap_push_item(const struct recorder *recorder, const struct item *item);
void heap_push_material(const struct recorder *recorder, const struct material *material);
