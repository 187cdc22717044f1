/* A sentence for the player, which floats before the head for a few seconds. */
#pragma once

#include "controls/geometry.h"

#define NOTICE_WIDTH_PX 1024
#define NOTICE_HEIGHT_PX 120

/* Zero it to start. */
struct notice {
    bool shown;
    struct quad quad;

    uint32_t serial;
    float left_s, yaw_rad;
};

struct notice_moment {
    uint32_t serial; /* changes with each thing that is to be told; 0 says nothing */
    bool can_be_read;
    struct pose head;
    float step_s;
};

void notice_step(struct notice *notice, const struct notice_moment *moment);
