/* How much of the GPU's memory stereo may take. The eye's size is fixed when the game makes its first target, long
 * before it has loaded its world, so the plan goes by what the game is expected to need. */
#pragma once

#include "classify/image_kind.h"

/* What a game needs in stereo, but for the images that may be only textures and for the way to the headset. */
struct memory_demand {
    uint64_t fixed_bytes;
    uint32_t bytes_per_eye_pixel; /* of its scaled images, both eyes together */
};

struct memory_situation {
    uint64_t budget_bytes; /* what other programs leave of the GPU's memory */
    struct memory_demand demand;
    struct image_size window;
    struct image_size recommended; /* an eye, by the runtime */
    struct image_size wanted;      /* with `resolution_scale` */
    bool has_helper;               /* else the eyes are shown in the window */
    bool upscales;                 /* the helper's images keep the recommended size */
    bool has_one_view;             /* the game keeps its own size, and only the helper has the eye's */
};

struct memory_plan {
    struct image_size eye;
    uint64_t link_bytes;   /* that frames cross in */
    uint64_t helper_bytes; /* with the runtime's swapchains */
    uint64_t spare_bytes;  /* for the eyes of images that may be only textures */
    bool fits;             /* else the eyes are as small as is worth playing with, and still too large */
};

/* With the largest eyes that fit. */
struct memory_plan memory_plan_make(const struct memory_situation *situation);
struct memory_plan memory_plan_with(const struct memory_situation *situation, struct image_size eye);

/* For a game that has not been played on this GPU. */
struct memory_demand memory_demand_guess(uint64_t budget_bytes);
/* What the same game needs when it draws one view, at the window's size. */
struct memory_demand memory_demand_of_one_view(struct memory_demand stereo, struct image_size window);
/* What the next run should expect. This one expected `expected`, and has needed at most `peak`. */
struct memory_demand memory_demand_revise(struct memory_demand expected, struct memory_demand peak, bool ran_short);

/* As in VK_EXT_memory_budget. */
struct memory_figures {
    uint64_t budget_bytes, usage_bytes;
};

/* Whether a refusal of that much is for lack of room. Drivers also refuse what is too large for one allocation. */
bool memory_is_full(struct memory_figures driver, uint64_t refused_bytes);

/* What the game is told, given the driver's: the layer's memory is no part of its usage, and not its to spend, nor is
 * what the layer and the helper have yet to allocate. */
struct memory_figures memory_figures_for_game(struct memory_figures driver, uint64_t layer_bytes,
                                              uint64_t pending_bytes);
