/* The entry points that the layer takes over, by file. */
#pragma once

#include "vulkan/core/device.h"

/* Always. */
extern const struct entry_point instance_entry_points[];
extern const struct entry_point device_entry_points[];
/* For an active instance. */
extern const struct entry_point capability_entry_points[];
extern const struct entry_point surface_entry_points[];

/* For both of these. */
extern const struct entry_point queue_label_entry_points[];
/* For an untouched device, before the next. */
extern const struct entry_point untouched_entry_points[];
extern const struct entry_point uncarried_entry_points[];
/* For a converted device, untouched or not. */
extern const struct entry_point queue_entry_points[];
extern const struct entry_point buffer_entry_points[];
extern const struct entry_point image_entry_points[];
extern const struct entry_point image_memory_entry_points[];
extern const struct entry_point sampler_entry_points[];
extern const struct entry_point descriptor_entry_points[];
extern const struct entry_point descriptor_buffer_entry_points[];
extern const struct entry_point layout_entry_points[];
extern const struct entry_point render_pass_entry_points[];
extern const struct entry_point shader_entry_points[];
extern const struct entry_point pipeline_entry_points[];
extern const struct entry_point query_pool_entry_points[];
extern const struct entry_point query_entry_points[];
extern const struct entry_point query_copy_entry_points[];
extern const struct entry_point condition_entry_points[];
extern const struct entry_point command_entry_points[];
extern const struct entry_point generated_entry_points[];
extern const struct entry_point device_generated_entry_points[];
extern const struct entry_point state_entry_points[];
extern const struct entry_point viewport_entry_points[];
extern const struct entry_point clear_entry_points[];
extern const struct entry_point binding_entry_points[];
extern const struct entry_point push_descriptor_entry_points[];
extern const struct entry_point pass_entry_points[];
extern const struct entry_point rendering_entry_points[];
extern const struct entry_point draw_entry_points[];
extern const struct entry_point dispatch_entry_points[];
extern const struct entry_point barrier_entry_points[];
extern const struct entry_point transfer_entry_points[];
extern const struct entry_point upload_entry_points[];
extern const struct entry_point submit_entry_points[];
extern const struct entry_point swapchain_entry_points[];
