/* The controllers through OpenXR: actions, their bindings for each make, poses and haptics. */
#pragma once

#include "controls/hands.h"

#include <openxr/openxr.h>

/* The instance is to have it, if the runtime lists it. */
#define FRAME_CONTROLLER_EXTENSION "XR_VALVE_frame_controller_interaction"

struct runtime;

struct controllers {
    XrInstance instance;
    XrSession session;
    XrActionSet set; /* null if the controllers cannot be had */
    XrAction buttons[BUTTON_COUNT];
    struct controller {
        XrAction stick, grip, aim, haptic;
        XrSpace grip_space, aim_space;
    } sides[2];
    enum controller_layout layout;
    bool layout_stale;
};

/* On failure it logs why, and the other calls find no controllers. */
void controllers_init(struct controllers *controllers, const struct runtime *runtime, XrSession session);
void controllers_finish(struct controllers *controllers);

void controllers_read(struct controllers *controllers, XrSpace space, XrTime time, struct hands *hands);
/* Replaces whatever the hand was doing. A strength of 0 stops it. */
void controllers_vibrate(struct controllers *controllers, enum side side, float strength, int64_t duration_ns);
