/* What the swapchain needs from the stereo conversion. */
#pragma once

#include "ipc/frame.h"
#include "vulkan/object/backbuffer.h"

bool frame_init(struct device *device);
/* Also after a frame_init that failed, or none. */
void frame_finish(struct device *device);

/* The images beside the presented one. They may be read on the presenting queue once the present's semaphores have been
 * waited on, must be left in the layouts given, and are written again by the game's next submit. */
struct finished_frame {
    struct ipc_frame link;
    bool has_camera;                   /* one was recognised in this very frame */
    bool withheld;                     /* it would look wrong, so the one before stays */
    bool has_stale_commands;           /* a new swapchain would make the game record them again */
    VkExtent2D extent;                 /* of the part of the presented image that holds the picture */
    VkOffset2D offset;                 /* of that part */
    VkOffset2D undrawn;                /* its first columns and rows that no draw reached */
    VkExtent2D unscaled_scene;         /* for frame_follow_up */
    bool masked;                       /* what the lenses hide was not drawn */
    VkImageView colour_view;           /* a 2D array view of the presented image, or NULL */
    VkImage hud;                       /* with link.has_hud; can be sampled and copied from */
    VkImageView hud_view;              /* a 2D array, for storage too if output_stores */
    _Atomic uint64_t *hud_wiped_frame; /* to be set to `number` by one that leaves the HUD clear */
    /* With `hud_is_in_picture`, the presented image has the HUD on it too. `under_hud` is like `hud_view` and has what
     * the HUD covers. */
    bool hud_is_in_picture;
    bool hud_multisampled; /* there, unlike in its own image */
    VkImageView under_hud;
    VkRect2D hud_place; /* in the presented image */
    uint64_t number;
    VkExtent2D hud_extent;
    bool hud_upside_down; /* the game drew it on a target that is turned over later */
    struct {
        VkImage image;    /* with link.has_depth; two layers */
        VkImageView view; /* a 2D array of the depth aspect, for sampling */
        VkImageAspectFlags aspects;
        VkImageLayout layout;
        VkSampleCountFlagBits samples;
        VkOffset2D offset;
        VkExtent2D extent;
        VkImageView kept; /* unless NULL, a copy like `view` in KEPT_DEPTH_LAYOUT, which holds the world instead */
        bool has_weapon_over_kept; /* in `kept_weapon`, or in the image itself if that is NULL */
        VkImageView kept_weapon;
        float weapon_slice[2]; /* stored values between these are a weapon's, squeezed; or 0 and 0 */
        bool upside_down;
        float inverse[2]; /* a stored z means 1 / metres = [0] * z + [1] */
        float mask;       /* with `masked`: what it holds where the lenses hide it */
    } depth;
};

/* Ends the game's frame, in vkQueuePresentKHR. Fills all of `link` but `number` and `present_ns`. */
void frame_end(struct device *device, VkImage presented, struct finished_frame *finished);
/* The part of frame_end that may wait for presents, and so comes once this one has been submitted. */
void frame_follow_up(struct device *device, const struct finished_frame *finished);
/* In place of that, for a window that the frame was not drawn for: gives its flat image. With `scene_pending`, the
 * window that it was drawn for has yet to present. */
void frame_pass_by(struct device *device, VkImage presented, bool scene_pending, struct finished_frame *finished);

/* Whether a swapchain's image is converted, and 3D has ever reached it. */
bool backbuffer_has_scene(const struct backbuffer *backbuffer, struct device *device);
