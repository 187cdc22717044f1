/* Descriptor buffers hold opaque bytes, which are told apart by what vkGetDescriptorEXT gave. Any thread may call. */
#pragma once

#include "vulkan/object/layout.h"

#define MAX_DESCRIPTOR_BYTES 256

bool descriptor_buffer_init(struct device *device);
/* 0 for the kinds that are not followed. */
size_t descriptor_buffer_size(const struct device *device, VkDescriptorType type);
/* The size of the largest of its types. */
uint32_t descriptor_buffer_mutable_stride(const struct device *device, const VkMutableDescriptorTypeListEXT *list);
/* Empty if the bytes are not known. For a buffer, `resource` is its address. */
struct descriptor descriptor_buffer_find(const struct device *device, VkDescriptorType type, const void *bytes);

/* As it is destroyed. */
struct image_view;
void descriptor_buffer_forget_view(struct device *device, struct image_view *view);
