/* The settings panel: its pages as a list of widgets, and what pointing at them or stepping through them does. */
#pragma once

#include "controls/bindings.h"

#define PANEL_WIDTH_PX 1024
#define PANEL_HEIGHT_PX 768
#define PANEL_WIDGETS_MAX 96
#define PANEL_VALUE_BYTES 32

enum widget_look {
    WIDGET_LABEL, /* text from the left */
    WIDGET_VALUE, /* centred text */
    WIDGET_NOTE,  /* small dim text, wrapped */
    WIDGET_BUTTON,
};

struct widget {
    int x, y, width, height;
    enum widget_look look;
    bool chosen; /* the page that is open, or Shift while it is on */
    bool focused;
    char text[256];

    enum widget_deed {
        DEED_NONE,
        DEED_PAGE,
        DEED_CLOSE,
        DEED_LESS,
        DEED_MORE,
        DEED_RESET,
        DEED_KEY,
    } deed;
    int argument; /* the page, the key's usage, or the option's id */
};

struct panel_layout {
    int height_px;
    int count;
    struct widget widgets[PANEL_WIDGETS_MAX];
};

/* Zero it to start. */
struct panel {
    bool open;
    struct panel_layout layout; /* while it is open */

    int page;
    int focus_px[2]; /* the button that holds this point has the focus */
    bool shift;
    uint32_t directions;
    bool was_pressed;
    int64_t repeat_ns;
    /* A change takes a moment to come back through the file, and a second press must build on the first. */
    struct options values;
    int64_t values_own_until_ns;
};

struct panel_moment {
    const struct options *options;
    const struct bindings *bindings;
    enum controller_layout layout;
    const char *status; /* the live timing */
    float world_scale;  /* what `auto` stands at */
    const char *method; /* the stereo method and its reason, or NULL */

    const float *pointer; /* 0 to 1 across the image; NULL without one */
    uint32_t directions;  /* the D-pad's BUTTON_BITs */
    bool pressed;
    int64_t now_ns;
};

struct panel_deeds {
    const struct option_info *option; /* to be saved, or NULL */
    char value[PANEL_VALUE_BYTES];    /* empty: the player's own value is to be removed */
    unsigned key;                     /* to be tapped in the game, or 0 */
    bool shift;
    char text;
    bool clicked;
};

struct panel_deeds panel_step(struct panel *panel, const struct panel_moment *moment);
/* The keyboard lies low, so that the game's text field can be seen above it. */
bool panel_shows_keyboard(const struct panel *panel);
