/* What the layer itself keeps for a converted device, beside its records of the game's objects. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

/* How commands are recorded. What the game's images and draws mean is in the frame model. */
struct device_modes {
    uint32_t view_mask;
    bool has_dynamic_resolution; /* `resolution_scale` was `auto` when the device was made */
    _Atomic uint32_t recordings;
    _Atomic uint32_t clashes;        /* how often a pass-through image could not be used together with a scaled one */
    _Atomic uint64_t layered_passes; /* see layered_expect */
    _Atomic bool layers_all_passes;  /* see layered_for_both_eyes */
    _Atomic uint8_t main_size_slot;  /* see render_size_note_world */
    _Atomic bool has_pixel_samplers, has_eye_arrays, has_light_lists;
    _Atomic bool has_deep_dispatches; /* an indirect one's z count had no room for its repeats */
    /* As of the last frame. Commands that cannot leave the choice to the GPU are recorded on these. */
    _Atomic bool draws_mask, watches_reads;
    _Atomic bool keeps_framing;       /* widening.is_off */
    _Atomic uint32_t resolution_step; /* for drawn_extent */
    _Atomic uint32_t hand_clearance;  /* enum clearance, from the last frame that has retired */
};

/* See cmd/own_dispatch.h. */
enum own_program {
    PROGRAM_QUERY_COPY,
    PROGRAM_DISPATCH_DEPTH,
    OWN_PROGRAM_COUNT
};

/* The layer's own Vulkan objects and choices. */
struct device_resources {
    uint64_t block_address;
    VkBuffer answers; /* a struct answers */
    uint64_t answers_address;
    VkFormat hud_depth_format;
    VkPipelineLayout empty_layout;
    VkPhysicalDeviceDescriptorBufferPropertiesEXT descriptor_sizes;
    /* Made on first use, under objects->lock. */
    VkPipelineLayout program_layout;
    _Atomic VkPipeline programs[OWN_PROGRAM_COUNT];
    struct own_buffer *_Atomic turn_tables;
};
