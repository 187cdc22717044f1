/* What is known of the frame that is being submitted. All of it is under the frame lock. */
#pragma once

#include "camera/stereo.h"
#include "vulkan/cmd/event.h"
#include "vulkan/object/own_buffer.h"
#include "vulkan/object/render_size.h"
#include "vulkan/queue/depth_frame.h"
#include "vulkan/queue/dynamic_resolution.h"
#include "vulkan/queue/first_person.h"
#include "vulkan/queue/frame.h"
#include "vulkan/queue/hidden_area.h"
#include "vulkan/queue/solver.h"

struct frame {
    struct stereo *stereo;
    struct own_buffer block_buffer;
    struct eye_block block;
    size_t uploaded_bytes; /* the GPU has that much of it */

    uint64_t number;              /* from 1 */
    uint64_t fault_until;         /* frames before this one are drawn flat */
    VkExtent2D unadoptable_scene; /* of an array, say: see image_adopt_scene */
    const char *logged_fault;
    bool logged_stereo;
    uint32_t split_hud_frames;
    uint32_t one_eyed_frames; /* since `stereo` was turned on, in a row */

    struct solver solver;
    struct widening widening;
    struct depth_frame depth;
    struct hidden_area hidden;
    struct dynamic_resolution dynamic_resolution;

    /* Reset for each frame. */
    struct frame_progress {
        struct lost_vote {
            uint64_t shader;
            const char *why;
        } lost_vote; /* the latest, which is reported if the frame ends with no camera */
        bool latched;
        bool lacks_right_eye;
        bool has_fault, has_eye_fault, is_found_wrong;
        enum ipc_method method;
        struct ipc_poses poses;
        int64_t latch_ns;
        bool has_hud, hud_linear, hud_multisampled;
        enum spirv_culling light_lists;
        bool unscaled_moved, unscaled_stayed;
        uint32_t samples;
        uint32_t widening_uses;  /* enum widening_use */
        uint32_t compared_facts; /* the samples among this many have been compared with the world's camera */
        struct first_person first_person;
    } now;
};

/* What one submit needs done before it. */
struct preparation {
    struct render_size *render_size; /* of its first scaled target */
    struct render_size *main_size;   /* that its passes took for the main one */
    struct render_size *hud;         /* whose HUD image is yet to be cleared, with what is kept under it */
    bool needs_eyes;                 /* though it may have no such target */
};

/* Reads what a command buffer recorded: follows its uploads and looks at its sampled draws. */
void frame_read_commands(struct device *device, const struct command_buffer *cmd, struct preparation *preparation);
/* The game is shown flat until this has stayed away for a while. */
void frame_fault(struct frame *frame, const char *fault);
/* Latches the poses if need be, and fills `frame->block`. Returns how many of its bytes must be uploaded. */
size_t frame_update_block(struct device *device, const struct preparation *preparation);
