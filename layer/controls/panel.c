#include "controls/geometry.h"
#include "controls/panel_pages.h"

#include <limits.h>
#include <stdlib.h>

#define FIRST_REPEAT_NS MILLISECONDS(500)
#define REPEAT_NS MILLISECONDS(150)
#define OWN_VALUES_NS MILLISECONDS(700)

static struct widget *focused_button(struct panel *panel)
{
    for (int i = 0; i < panel->layout.count; i++) {
        struct widget *widget = &panel->layout.widgets[i];
        int x = panel->focus_px[0] - widget->x;
        int y = panel->focus_px[1] - widget->y;
        if (widget->deed != DEED_NONE && x >= 0 && x < widget->width && y >= 0 && y < widget->height)
            return widget;
    }
    return NULL;
}

/* To the nearest button that lies wholly that way: along the row, or in the next row. */
static void move_focus(struct panel *panel, uint32_t directions)
{
    int down = !!(directions & BUTTON_BIT(BUTTON_DOWN)) - !!(directions & BUTTON_BIT(BUTTON_UP));
    int right = down ? 0 : !!(directions & BUTTON_BIT(BUTTON_RIGHT)) - !!(directions & BUTTON_BIT(BUTTON_LEFT));
    const struct widget *from = focused_button(panel);
    const struct widget *best = NULL;
    int best_cost = INT_MAX;
    for (int i = 0; i < panel->layout.count; i++) {
        const struct widget *widget = &panel->layout.widgets[i];
        int x = widget->x + widget->width / 2 - panel->focus_px[0];
        int y = widget->y + widget->height / 2 - panel->focus_px[1];
        bool that_way = !from || (down ? (widget->y - from->y) * down > 0
                                       : widget->y == from->y && (widget->x - from->x) * right > 0);
        int cost = abs(y) * PANEL_WIDTH_PX + abs(x);
        if (widget->deed != DEED_NONE && that_way && cost < best_cost) {
            best = widget;
            best_cost = cost;
        }
    }
    if (best) {
        panel->focus_px[0] = best->x + best->width / 2;
        panel->focus_px[1] = best->y + best->height / 2;
    }
}

static void change(struct panel *panel, const struct panel_moment *moment, const struct widget *widget,
                   struct panel_deeds *deeds)
{
    deeds->option = &option_table[widget->argument];
    panel->values_own_until_ns = 0;
    if (widget->deed == DEED_RESET)
        return;
    float automatic = widget->argument == OPTION_ID_world_scale ? moment->world_scale : panel->values.cinema_distance;
    value_stepped(deeds->option, &panel->values, widget->deed == DEED_MORE ? 1 : -1, automatic, deeds->value);
    void *storage = NULL;
    char why[OPTION_MESSAGE_BYTES];
    if (option_parse(deeds->option, deeds->value, &panel->values, &storage, why))
        panel->values_own_until_ns = moment->now_ns + OWN_VALUES_NS;
    free(storage);
}

static void press(struct panel *panel, const struct panel_moment *moment, const struct widget *widget,
                  struct panel_deeds *deeds)
{
    deeds->clicked = true;
    if (widget->deed == DEED_PAGE) {
        panel->page = widget->argument;
    } else if (widget->deed == DEED_CLOSE) {
        panel->open = false;
    } else if (widget->deed != DEED_KEY) {
        change(panel, moment, widget, deeds);
    } else if (widget->argument == USAGE_SHIFT) {
        panel->shift = !panel->shift;
    } else {
        deeds->key = (unsigned)widget->argument;
        deeds->shift = panel->shift;
        deeds->text = key_text(deeds->key, panel->shift);
        panel->shift = false;
    }
}

/* Holding a choice would spin through modes, and a letter is seldom wanted many times. */
static bool repeats(const struct widget *widget)
{
    if (widget->deed == DEED_KEY)
        return widget->argument == USAGE_BACKSPACE || (widget->argument >= USAGE_RIGHT && widget->argument <= USAGE_UP);
    if (widget->deed != DEED_LESS && widget->deed != DEED_MORE)
        return false;
    enum option_type type = option_table[widget->argument].type;
    return type == OPTION_TYPE_FLOAT || type == OPTION_TYPE_FLOAT_AUTO;
}

struct panel_deeds panel_step(struct panel *panel, const struct panel_moment *moment)
{
    struct panel_deeds deeds = {0};
    if (moment->now_ns >= panel->values_own_until_ns)
        panel->values = *moment->options;
    panel_lay_out(panel, moment, NULL);

    bool newly_pressed = moment->pressed && !panel->was_pressed;
    bool newly_moved = moment->directions & ~panel->directions;
    bool again = moment->now_ns >= panel->repeat_ns;
    if (newly_pressed || newly_moved || again)
        panel->repeat_ns = moment->now_ns + (newly_pressed || newly_moved ? FIRST_REPEAT_NS : REPEAT_NS);
    panel->was_pressed = moment->pressed;
    panel->directions = moment->directions;

    if (moment->pointer) {
        panel->focus_px[0] = (int)(moment->pointer[0] * PANEL_WIDTH_PX);
        panel->focus_px[1] = (int)(moment->pointer[1] * (float)panel->layout.height_px);
    } else if (moment->directions && (newly_moved || again)) {
        move_focus(panel, moment->directions);
    }
    const struct widget *widget = focused_button(panel);
    bool is_held = moment->pressed && again;
    if (widget && (newly_pressed || (is_held && repeats(widget))))
        press(panel, moment, widget, &deeds);

    bool on_option = widget && widget->deed >= DEED_LESS && widget->deed <= DEED_RESET;
    panel_lay_out(panel, moment, on_option ? &option_table[widget->argument] : NULL);
    struct widget *focused = focused_button(panel);
    if (focused)
        focused->focused = true;
    return deeds;
}
