/* What is decided before the game has drawn anything: which extensions it is offered, and what kind of device it gets.
 * Neither can change in the run. */
#pragma once

#include "base/options.h"
#include "ladder/history.h"
#include "ladder/status.h"

/* Translators turn on whatever they are offered, whether or not the game will use it. */
enum engine_kind {
    ENGINE_NATIVE,
    ENGINE_OLD_API,     /* OpenGL, or Direct3D up to 11: no game needs what is hidden */
    ENGINE_DIRECT3D_12, /* a few games do */
};

enum offer_level {
    LEVEL_CARRIED,   /* what geometry can carry */
    LEVEL_ESSENTIAL, /* and what a game may draw its world with: mesh shaders, ray tracing and generated commands */
    LEVEL_ALL,
};

struct start_request {
    enum option_stereo_method chosen;
    enum option_gpu_features features;
    enum engine_kind engine;
    struct history history;
    bool lacks_headset;
};

struct start_plan {
    enum offer_level level;
    enum ladder_cause untouched; /* why every device is; LADDER_BEST if that depends on what it enables */
    bool after_failed_start;     /* that is why the level is LEVEL_ALL */
    /* The game is offered more than it would be by itself, so what it uses says nothing of what it needs. */
    bool offers_extra;
    /* If something is hidden that the game has not yet started without: what its first present shows. */
    uint32_t trial_passed;
};

struct start_plan start_plan(const struct start_request *request);
