/* An SDL gamepad mapping, run backwards: which of a joystick's own axes, hats and buttons a gamepad's state means. */
#pragma once

#include "base/game_input.h"

#define RAW_AXES 16
#define RAW_HATS 4
#define RAW_BUTTONS 64

struct mapping {
    struct binding {
        char kind; /* 'a', 'h' or 'b'; 0 where the pad lacks the control */
        uint8_t index;
        uint8_t hat_mask;
        int16_t from, to; /* an axis's values at the two ends of the control's travel */
    } buttons[PAD_BUTTON_COUNT], axes[PAD_AXIS_COUNT];
};

struct raw_pad {
    int16_t axes[RAW_AXES];
    int16_t rests[RAW_AXES]; /* a trigger's is one end of its axis */
    uint8_t hats[RAW_HATS];
    bool buttons[RAW_BUTTONS];
};

/* Reads "guid,name,a:b0,leftx:a0,dpup:h0.1,...". What it does not know is left out. */
void mapping_parse(struct mapping *mapping, const char *text);
void mapping_apply(const struct mapping *mapping, const struct game_input *input, struct raw_pad *raw);
