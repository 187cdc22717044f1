/* The entry points that the layer takes over, by file. */
#pragma once

#include "vulkan/core/device.h"

/* Always. */
extern const struct hook instance_hooks[];
extern const struct hook device_hooks[];
/* For an active instance. */
extern const struct hook capability_hooks[];
extern const struct hook surface_hooks[];

/* For both of these. */
extern const struct hook queue_label_hooks[];
/* For a converted device. */
extern const struct hook queue_hooks[];
extern const struct hook buffer_hooks[];
extern const struct hook image_hooks[];
extern const struct hook image_memory_hooks[];
extern const struct hook sampler_hooks[];
extern const struct hook descriptor_hooks[];
extern const struct hook descriptor_buffer_hooks[];
extern const struct hook layout_hooks[];
extern const struct hook render_pass_hooks[];
extern const struct hook shader_hooks[];
extern const struct hook pipeline_hooks[];
extern const struct hook query_pool_hooks[];
extern const struct hook query_hooks[];
extern const struct hook query_copy_hooks[];
extern const struct hook condition_hooks[];
extern const struct hook command_hooks[];
extern const struct hook generated_hooks[];
extern const struct hook state_hooks[];
extern const struct hook viewport_hooks[];
extern const struct hook clear_hooks[];
extern const struct hook binding_hooks[];
extern const struct hook pass_hooks[];
extern const struct hook draw_hooks[];
extern const struct hook dispatch_hooks[];
extern const struct hook barrier_hooks[];
extern const struct hook transfer_hooks[];
extern const struct hook upload_hooks[];
extern const struct hook submit_hooks[];
extern const struct hook swapchain_hooks[];
