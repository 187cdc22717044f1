#include "classify/vote.h"

#include <math.h>

/* A target that is not known to be shown may hold a reflection or another camera's view. */
#define UNSHOWN_WEIGHT 0.25f
/* An arm and a rifle. */
#define WEAPON_REACH_M 2.0f

static void open_write(struct voter *voter, const struct draw_facts *first, const struct verdict *verdict)
{
    voter->write = model_write(voter->model, write_key_of(&voter->pass, first, verdict), pass_target(&voter->pass));
}

void vote_follow(struct voter *voter, const struct fact *fact)
{
    if (fact->kind == FACT_PASS) {
        voter->pass = fact->pass;
        voter->has_solid_sample = false;
        voter->write = 0;
    } else if (fact->kind == FACT_DRAW && fact->draw.verdict.opens_write) {
        open_write(voter, &fact->draw.facts, &fact->draw.verdict);
    } else if (fact->kind == FACT_CLEAR && fact->clear.verdict.opens_write) {
        open_write(voter, NULL, &fact->clear.verdict);
    }
}

static void read_off_screen(const struct voter *voter, struct sample_facts *sample,
                            const struct spirv_matrices *matrices)
{
    struct sample_reading *reading = &sample->reading;
    reading->y_scale = voter->signature ? stereo_like_view(matrices, voter->signature) : 0;
    if (reading->y_scale > 0) {
        reading->view = VIEW_LIKE_WORLD;
    } else if (sample->writes_depth) {
        reading->aspect = stereo_view_aspect(matrices);
        reading->view = reading->aspect > 0 ? VIEW_OFF_SCREEN : VIEW_UNKNOWN;
    }
}

static void read_perspective(struct voter *voter, struct sample_facts *sample, const struct spirv_matrices *matrices)
{
    struct sample_reading *reading = &sample->reading;
    const struct image_facts *depth = &voter->pass.depth;
    reading->upside_down = believed_upside_down(voter->write);
    reading->weight = sample->draw_count * (voter_is_shown(voter) ? 1 : UNSHOWN_WEIGHT);
    if (sample->writes_depth && !voter->has_solid_sample) {
        voter->has_solid_sample = true;
        reading->may_be_other_view = (depth->traits & (TRAIT_SCALED | TRAIT_WINDOW_SIZED)) == TRAIT_SCALED;
    }
    struct stereo_draw draw = {
        .weight = reading->weight,
        .viewport = {sample->viewport[0], sample->viewport[1]},
        .up = (sample->viewport[1] < 0) != reading->upside_down ? 1 : -1,
        .depth_from_minus_one = sample->depth_from_minus_one,
        .writes_depth = sample->writes_depth,
        .abstains = sample->abstains,
    };
    if (!sample->named && model_image(voter->model, KEY_CAMERA, depth) & BELIEF_OTHER_CAMERA)
        reading->view = VIEW_OTHER_CAMERA;
    else if (stereo_vote(voter->stereo, matrices, &draw))
        reading->view = VIEW_PERSPECTIVE;
    else
        return;
    /* Clip x and y grow with a zoom, so only w says where the model's origin is. */
    float distance = fabsf(matrices->matrix[matrices->count - 1][3][3]);
    reading->out_of_reach = distance > WEAPON_REACH_M * stereo_world_scale(voter->stereo);
    if (sample->writes_depth)
        voter->world_weight += reading->weight;
}

void vote_sample(struct voter *voter, struct sample_facts *sample, const struct spirv_matrices *matrices)
{
    sample->reading = (struct sample_reading){0};
    if (voter->pass.kind != SPIRV_PASS_SCALED)
        read_off_screen(voter, sample, matrices);
    else if (!stereo_is_2d(matrices))
        read_perspective(voter, sample, matrices);
    else if (!sample->guessed)
        sample->reading.view = VIEW_2D;
}

void vote_end(const struct stereo *stereo, struct frame_facts *frame)
{
    for (struct fact *fact = frame->facts; fact < frame->facts + frame->count; fact++)
        if (fact->kind == FACT_SAMPLE && fact->sample.reading.may_be_other_view)
            fact->sample.reading.is_other_view = stereo_is_other_view(stereo, &frame->matrices[fact->sample.matrices]);
}
