/* The two controllers, whatever their make, as a Steam Frame's. */
#pragma once

#include "base/view.h"

#include <stdbool.h>

enum side {
    LEFT,
    RIGHT,
};

enum controller_layout {
    LAYOUT_NONE,
    LAYOUT_FRAME,
    LAYOUT_TOUCH,
    LAYOUT_INDEX,
    LAYOUT_SIMPLE,
    LAYOUT_COUNT,
};

/* Those that both hands have come first, as BUTTON_TRIGGER + side and so on. */
enum button {
    BUTTON_TRIGGER = 0,
    BUTTON_BUMPER = 2,
    BUTTON_GRIP = 4,
    BUTTON_STICK = 6,
    BUTTON_A = 8,
    BUTTON_B,
    BUTTON_X,
    BUTTON_Y,
    BUTTON_UP,
    BUTTON_DOWN,
    BUTTON_LEFT,
    BUTTON_RIGHT,
    BUTTON_MENU,
    BUTTON_VIEW,
    BUTTON_COUNT,
};
#define BUTTON_BIT(button) (1U << (button))

struct hand {
    bool present; /* its buttons can be read */
    bool tracked; /* its poses are set */
    struct pose grip, aim;
    float stick[2]; /* right and up are positive */
};

/* As the runtime reports them. All of a lost controller is zero. */
struct hands {
    enum controller_layout layout;
    bool focused;
    float travel[BUTTON_COUNT]; /* 0 to 1 */
    struct hand hand[2];
};

#define FOCUS_GRACE_NS INT64_C(1000000000)

/* The reports made steady. Zero it to start. */
struct steady_hands {
    struct hands hands; /* `layout` is the last one reported, and `focused` lasts through a short loss */
    uint32_t down;      /* BUTTON_BITs */
    uint32_t pressed;   /* those that have just gone down */
    bool frozen;        /* the runtime has taken the focus, and the rest is as it last was */
    bool view_shifts;   /* this press of View has served to reach Menu or the D-pad */
    uint32_t held;      /* `down` before the stand-ins */
    uint32_t shifted;
    int64_t focused_ns;
};
void hands_steady(struct steady_hands *steady, const struct hands *reported, int64_t now_ns);

/* The directions that a stick is pushed in, as the D-pad's BUTTON_BITs. `before` is the last result. */
uint32_t stick_directions(const float stick[2], uint32_t before);

const char *layout_name(enum controller_layout layout);
/* What a player calls the button, or its stand-in, on their controllers. NULL if they have none. */
const char *button_name(enum controller_layout layout, enum button button);
