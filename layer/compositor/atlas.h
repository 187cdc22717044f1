/* The one swapchain. SteamVR picks each swapchain's newest image up at a moment of its own, so everything that is shown
 * together is a rectangle of the same image. */
#pragma once

#include "compositor/graphics.h"
#include "compositor/swapchain.h"
#include "gpu/compose.h"

/* A runtime's filter reads a little past a rectangle, so each is drawn this much larger, with its edge stretched. */
#define ATLAS_BLEED 4

struct atlas_format {
    VkFormat format;
    bool linear;
    bool stored; /* by compute shaders */
};
/* Chooses the best one that the runtime offers, and returns a composer for it. NULL, and logs, if none will do. */
struct composer *atlas_choose(XrSession session, struct graphics *graphics, struct atlas_format *format);

struct atlas_layout {
    VkRect2D eyes[2];
    VkRect2D flat; /* the HUD or the screen */
    VkRect2D ui_atlas;
    VkRect2D spare_eyes[2]; /* for the next refresh */
    VkExtent2D extent;      /* holds them all */
};
/* Places the parts, each with its bleed. The eyes and the flat image shrink if they must to stay within `limit`. */
struct atlas_layout atlas_lay_out(VkExtent2D eye, VkExtent2D flat, VkExtent2D ui_atlas, VkExtent2D limit);
/* Adds the spare eyes below the rest. False if they do not fit. */
bool atlas_add_spare(struct atlas_layout *layout, VkExtent2D limit);
VkRect2D atlas_with_bleed(VkRect2D rect);

struct atlas {
    struct swapchain swapchain;
    struct compose_target targets[SWAPCHAIN_IMAGES_MAX];
    bool readable; /* for dumps */
};

/* Leaves a zeroed atlas on failure. One may be finished. */
bool atlas_init(struct atlas *atlas, XrSession session, struct composer *composer, const struct atlas_format *format,
                VkExtent2D extent, bool readable);
void atlas_finish(struct atlas *atlas, struct composer *composer);
