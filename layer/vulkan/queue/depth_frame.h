/* Ends a frame for stereo from depth: finds the world's depth, the part of the picture that it belongs to, and a
 * projection where none could be read. */
#pragma once

#include "camera/stereo.h"
#include "classify/solve.h"
#include "vulkan/cmd/event.h"
#include "vulkan/queue/frame.h"

/* All of it is under the frame lock. */
struct depth_frame {
    uint32_t camera_depth;     /* the id of the world's depth in the last frame that had a camera */
    bool had_unread_world;     /* the last frame did */
    uint32_t frames_to_bridge; /* that may lack a depth before the game goes to the flat screen */
    const char *logged;

    /* Reset for each frame. */
    struct depth_progress {
        struct picture_part view; /* of its target, that the heaviest vote's viewport takes */
        float view_weight;
        struct picture_part scissor; /* that all of the world's votes share; else the whole target */
        struct picture_part box;     /* of the window, that a copy of the scene fills between bars; or empty */
        float weapon_slice[2];       /* the range of depth that keeps a weapon in front; or empty */
        /* The latest copy of a depth image, unless 3D has been drawn into that image since. */
        const struct image *copied;
        const struct kept_depth *copy;
    } now;
};

void depth_frame_note_sample(struct frame *frame, const struct sample *sample, const struct pass_facts *pass,
                             const struct sample_reading *reading);

/* For EVENT_KEPT_DEPTH. */
void depth_frame_note_copy(struct frame *frame, const struct image *depth, struct kept_depth *copy);

/* After the rest of `finished`, in any method. `depth` is the solution's, or NULL. */
void depth_frame_end(struct device *device, const struct stereo_frame *camera, const struct solution *solution,
                     struct image *depth, const struct image *presented, struct finished_frame *finished);
