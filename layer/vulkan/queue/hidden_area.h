/* Decides for each submit whether the mask of cmd/hidden_area.h hides anything. It may only where nothing can carry
 * hidden pixels into sight: as bloom, exposure, a reflection or last frame's image would. Under the frame's lock. */
#pragma once

#include "base/eye_block.h"
#include "classify/solve.h"
#include "classify/vote.h"
#include "vulkan/cmd/event.h"
#include "vulkan/queue/frame.h"

struct hidden_area {
    struct hidden_area_mesh hidden_area_mesh;
    float fov[2][4];
    struct eye_hidden_area outline; /* from those two */
    float fraction;                 /* of the image, that it hides */

    float orientation[4];           /* of the left eye, in the last frame */
    float turn_rad;                 /* from one frame to the next: the most of late */
    struct eye_hidden_area widened; /* by what reprojection may then bring into sight */

    uint32_t plain_frames, obstructed_frames; /* in a row */
    bool given_up;
    bool hid;             /* in the last frame */
    uint32_t world_depth; /* the id of the last frame's */
    bool logged_hiding, logged_obstacle;

    /* Reset for each frame. */
    struct hidden_progress {
        const char *obstacle;
        bool for_lenses; /* the views are the headset's own */
        bool spreads;    /* the obstacle would be there without the mask too */
        bool looks_back; /* it reads what an earlier frame drew */
        uint32_t masks, submitted_masks;
        bool hides, upside_down;
        float depth;
    } now;
};

void hidden_area_latch(struct hidden_area *hidden, struct device *device, const struct ipc_poses *poses);
/* Before the image is marked as written in this frame. */
void hidden_area_note_use(struct hidden_area *hidden, const struct model *model, const struct use *use, uint64_t frame);
/* A mask is drawn in the voter's current pass. */
void hidden_area_note_mask(struct hidden_area *hidden, const struct voter *voter, float mask_depth);
/* After the rest of the block. `drawn` is an eye's size. */
void hidden_area_fill_block(struct hidden_area *hidden, VkExtent2D drawn, struct eye_block *block);
void hidden_area_end(struct hidden_area *hidden, struct device *device, const struct solution *solution,
                     struct finished_frame *finished);
