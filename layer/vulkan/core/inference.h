/* Hands the frame model from the thread that solves it to those that record. A recording holds one snapshot at a
 * time, which never changes under it. Nothing here takes a lock. */
#pragma once

#include "classify/model.h"

#include <stdatomic.h>

struct snapshot {
    struct model model;
    _Atomic uint32_t readers;
    struct snapshot *next;
};

#define SCENE_IMAGE_WORDS 64

/* Zeroed, it has an empty model. */
struct inference {
    struct snapshot *_Atomic current;
    struct snapshot *all; /* reused once nothing reads them, and freed only with the device */
    _Atomic uint32_t image_ids, tickets;
    _Atomic bool is_captured; /* so every draw is classified, as for `inspect` */
    /* A bit for each id, modulo their number, of an image with one layer that the scene has reached. */
    _Atomic bool has_single_scene;
    _Atomic uint64_t single_scenes[SCENE_IMAGE_WORDS];
};

/* Makes a copy of the model current, unless it is already. Under the frame's lock. False when memory is short. */
bool inference_publish(struct inference *inference, const struct model *model);

/* Makes `*held` the current snapshot, and returns its model. `*held` starts as NULL. */
const struct model *inference_hold(struct inference *inference, struct snapshot **held);
/* Returns an empty model. */
const struct model *inference_release(struct snapshot **held);

void inference_note_single_scene(struct inference *inference, uint32_t image_id);
bool inference_may_be_single_scene(const struct inference *inference, uint32_t image_id);

void inference_finish(struct inference *inference);
