/* The one button that is unflat's own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum view_event {
    VIEW_NOTHING,
    VIEW_BACK,            /* released within half a second */
    VIEW_OPEN_PANEL,      /* released within a second */
    VIEW_RECENTRE,        /* held for a second */
    VIEW_RECENTRE_HEIGHT, /* held for three */
    VIEW_CLOSE_PANEL,     /* pressed while the panel is open */
};

/* Zero it to start. */
struct view_button {
    enum {
        VIEW_UP,
        VIEW_DOWN,
        VIEW_DOWN_CLOSED,
        VIEW_DOWN_RECENTRED,
        VIEW_DOWN_SPENT,
    } state;
    int64_t pressed_ns;
};

struct view_input {
    bool down;
    bool cancelled; /* the press means nothing more: it served as a shift, or its controller is gone */
    bool panel_open;
};
enum view_event view_button_step(struct view_button *button, struct view_input input, int64_t now_ns);
