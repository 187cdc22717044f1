/* Plays a frame, written as a list of steps, through the classifier and the solver, as the layer and a GPU would. */
#pragma once

#include "classify/classify.h"
#include "classify/solve.h"

enum image_name {
    NONE,
    WINDOW,
    A, /* these three have the window's size */
    B,
    C,
    DEPTH,
    HALF,
    HALF_DEPTH,
    UNSCALED,
    SINGLE,
    IMAGE_NAMES,
};

enum step_kind {
    STEP_END,
    STEP_PASS,
    STEP_LOAD,   /* a pass that keeps what its attachments hold */
    STEP_RESUME, /* suspends the pass, and resumes it in a new command buffer */
    STEP_BUFFER, /* a new command buffer */
    STEP_WORLD,  /* solid, and in perspective */
    STEP_GLASS,  /* tested, but blended and without writing depth */
    STEP_CASTER, /* as STEP_WORLD, but orthographic */
    STEP_2D,
    STEP_TESTED_2D,
    STEP_EFFECT, /* an opaque full-screen draw that reads `image` */
    STEP_CLEAR,
    STEP_CLEAR_DEPTH,
    STEP_CLEAR_PART,
    STEP_COPY, /* from `image` to `other` */
    STEP_UPLOAD,
    STEP_COMPUTE,
};

struct step {
    enum step_kind kind;
    enum image_name image, other; /* of a pass: colour and depth */
    bool turned, small;
    bool given;      /* it is tested against depth, and its w is an attribute */
    uint64_t shader; /* 0: one for each kind of step */
    enum reason expected;
};

#define MAX_STEPS 700

struct stage {
    struct model model;
    struct frame_facts facts;
    struct frame_graph graph;
    struct classifier classifier;
    struct fact answers[MAX_STEPS]; /* to the last frame's questions */
    uint32_t answer_count;

    /* Of the last frame. */
    struct verdict verdicts[MAX_STEPS];
    struct solution solution;
    bool world_upside_down; /* as the votes were cast */
    bool turns_hud;
};

/* `recorded_with` is NULL for the newest model, or the one that a game's commands were recorded with once. */
void stage_play(struct stage *stage, const struct step *steps, const struct model *recorded_with);
void stage_finish(struct stage *stage);
