/* Chooses a device's stereo method, frame by frame. With `auto`, a rung that has failed is never tried again in the
 * run. It makes no system call. */
#pragma once

#include "base/options.h"
#include "ladder/history.h"
#include "ladder/status.h"

/* A frame that has ended. */
struct ladder_frame {
    int64_t now_ns;
    enum option_stereo_method chosen;
    bool is_watched; /* the player wants it in 3D */
    bool has_camera;
    bool has_depth_alone; /* it has no camera, but a depth that is worth 3D */
    bool is_from_depth;   /* it is 3D, and was drawn for that method */
    bool has_depth;       /* to hand over */
    bool has_eye_fault;   /* the layer knows that it cannot draw the eyes, but the game's own view is right */
    bool has_fault;       /* it knows that only the flat screen is right */
    bool misses_draws;    /* it has had to leave some out */
    bool is_found_wrong;  /* by the helper's check, on the rung in use */
    bool lacks_memory;
    bool uses_features; /* the game has recorded a command that geometry cannot carry */
};

/* Since when something has held. */
struct spell {
    int64_t start_ns, last_ns;
    uint32_t frames;
};

struct ladder {
    enum rung rung;              /* for the next frame */
    struct ladder_status status; /* the same, but it has the screen while faults or no depth keep the frames flat */
    uint32_t seen;               /* enum seen, in this run */

    uint32_t known; /* enum seen, before this device */
    enum ladder_cause untouched;
    enum ladder_cause failed[RUNG_SCREEN]; /* LADDER_BEST while the rung has not */
    bool has_features, misses_draws, lacks_camera;
    bool is_held_flat; /* the present spell of faults has one that spoils the game's own view too */
    bool was_wrong;    /* also with a method that the player has named */
    bool had_depth;    /* a frame of that method has */
    uint64_t told;     /* a bit for each status */
    struct spell fault, no_camera, no_depth;
    int64_t faults_forgotten_ns, returns_forgotten_ns;
    int64_t last_ns, played_ns;
    uint32_t frames_in_3d;
};

/* `untouched` is as in struct start_plan. With `has_features` the device has an extension that geometry cannot carry,
 * and is untouched too. */
void ladder_init(struct ladder *ladder, enum option_stereo_method chosen, enum ladder_cause untouched,
                 bool has_features, uint32_t known);
void ladder_step(struct ladder *ladder, const struct ladder_frame *frame);
/* What the game's history should learn from this run so far, as a set of enum seen. */
uint32_t ladder_lessons(const struct ladder *ladder);
