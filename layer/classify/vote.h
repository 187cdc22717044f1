/* Reads sampled matrices as their commands are submitted, and offers the world's to the election of the camera. */
#pragma once

#include "camera/stereo.h"
#include "classify/model.h"

/* Follows one frame's facts. Set the first three fields, and zero the rest for each frame. */
struct voter {
    struct stereo *stereo;
    const struct model *model;
    const float *signature; /* of the world's camera as last filled, or NULL in a flat frame */

    struct pass_facts pass;
    uint32_t write; /* enum belief, of the current one */
    bool has_solid_sample;
    float world_weight;
};

/* Takes each fact in turn but for samples. */
void vote_follow(struct voter *voter, const struct fact *fact);
/* Fills `sample->reading`. */
void vote_sample(struct voter *voter, struct sample_facts *sample, const struct spirv_matrices *matrices);
/* Completes the readings, once a frame with a camera has ended. */
void vote_end(const struct stereo *stereo, struct frame_facts *frame);

/* Whether the window's picture is believed to be made from the current write. */
static inline bool voter_is_shown(const struct voter *voter)
{
    return voter->write & BELIEF_SHOWN || (!voter->write && voter->pass.colour.traits & TRAIT_SWAPCHAIN);
}
