#include "controls/panel_pages.h"

#include "base/text.h"
#include "base/util.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MARGIN_PX 24
#define INNER_PX (PANEL_WIDTH_PX - 2 * MARGIN_PX)
#define GAP_PX 6
#define BUTTON_PX 54
#define ROW_PX (BUTTON_PX + GAP_PX)
#define TOP_PX (MARGIN_PX + BUTTON_PX + 18)
#define STATUS_PX 30
#define ROWS_MAX 8
#define ROW(name) (&option_table[OPTION_ID_##name])

/* Only options that take effect while the game runs. */
static const struct page {
    const char *title;
    const struct option_info *options[ROWS_MAX];
} pages[] = {
    {"View",
     {ROW(mode), ROW(world_scale), ROW(stereo), ROW(whole_view), ROW(frame_interpolation), ROW(end_phase),
      ROW(stereo_method)}},
    {"Layout",
     {ROW(hud_anchor), ROW(hud_distance), ROW(hud_width), ROW(hud_height), ROW(hud_fit), ROW(screen_distance),
      ROW(screen_width), ROW(screen_height)}},
    {"Cinema",
     {ROW(mode), ROW(cinema_distance), ROW(cinema_width), ROW(cinema_separation), ROW(cinema_convergence),
      ROW(cinema_cutscenes)}},
    {"Comfort", {ROW(horizon_lock), ROW(vignette), ROW(turn), ROW(turn_angle), ROW(turn_speed), ROW(fade)}},
    {"Hands",
     {ROW(left_handed), ROW(controls), ROW(pointer), ROW(controller_models), ROW(rumble), ROW(aim), ROW(move_relative),
      ROW(gestures)}},
    {"Buttons"},
    {"Keys"},
};
#define KEYBOARD_PAGE ((int)COUNT_OF(pages) - 1)
#define CONTROLS_PAGE (KEYBOARD_PAGE - 1)

bool panel_shows_keyboard(const struct panel *panel)
{
    return panel->page == KEYBOARD_PAGE;
}

static struct widget *add(struct panel_layout *layout, struct widget widget, const char *text)
{
    struct widget *added = &layout->widgets[MIN(layout->count, PANEL_WIDGETS_MAX - 1)];
    layout->count = (int)(added - layout->widgets) + 1;
    *added = widget;
    (void)snprintf(added->text, sizeof added->text, "%s", text);
    return added;
}

static struct widget button(int x, int y, int width, enum widget_deed deed, int argument)
{
    return (struct widget){x, y, width, BUTTON_PX, WIDGET_BUTTON, .deed = deed, .argument = argument};
}

/* "hud_width" becomes "HUD width", and "pad_a" "Pad A". */
static void make_readable(char *name)
{
    for (char *at = strchr(name, '_'); at; at = strchr(at, '_'))
        *at = ' ';
    for (int i = 0; i < (text_after(name, "HUD ") ? 3 : 1); i++)
        name[i] = (char)toupper((unsigned char)name[i]);
    for (char *at = strchr(name, ' '); at && at[1]; at = strchr(at + 1, ' '))
        if (!isalpha((unsigned char)at[2]))
            at[1] = (char)toupper((unsigned char)at[1]);
}

static void add_tabs(struct panel *panel)
{
    int width = (INNER_PX - BUTTON_PX) / (int)COUNT_OF(pages);
    for (int i = 0; i < (int)COUNT_OF(pages); i++)
        add(&panel->layout, button(MARGIN_PX + i * width, MARGIN_PX, width - GAP_PX, DEED_PAGE, i), pages[i].title)
            ->chosen = i == panel->page;
    add(&panel->layout, button(PANEL_WIDTH_PX - MARGIN_PX - BUTTON_PX, MARGIN_PX, BUTTON_PX, DEED_CLOSE, 0), "×");
}

static void add_row(struct panel *panel, const struct option_info *option, int y)
{
    struct panel_layout *layout = &panel->layout;
    int id = (int)(option - option_table);
    bool is_number = option->type == OPTION_TYPE_FLOAT || option->type == OPTION_TYPE_FLOAT_AUTO;
    char value[PANEL_VALUE_BYTES];
    value_stepped(option, &panel->values, 0, 0, value);
    make_readable(
        add(layout, (struct widget){MARGIN_PX + GAP_PX, y, 400, BUTTON_PX, WIDGET_LABEL}, option->name)->text);
    add(layout, button(440, y, 90, DEED_LESS, id), is_number ? "−" : "◂");
    add(layout, (struct widget){530, y, 230, BUTTON_PX, WIDGET_VALUE}, value);
    add(layout, button(760, y, 90, DEED_MORE, id), is_number ? "+" : "▸");
    add(layout, button(PANEL_WIDTH_PX - MARGIN_PX - 120, y, 120, DEED_RESET, id), "Reset");
}

/* Under the row of `stereo_method`, which is the last of its page. */
static void add_method(struct panel_layout *layout, const char *method, int y)
{
    struct widget *line =
        add(layout,
            (struct widget){MARGIN_PX + GAP_PX, y, INNER_PX - 2 * GAP_PX, STATUS_PX, WIDGET_NOTE, .chosen = true}, "");
    if (method)
        (void)snprintf(line->text, sizeof line->text, "In use: %s.", method);
}

static void add_options(struct panel *panel, const struct panel_moment *moment, const struct option_info *explained)
{
    for (int i = 0; i < ROWS_MAX && pages[panel->page].options[i]; i++) {
        add_row(panel, pages[panel->page].options[i], TOP_PX + i * ROW_PX);
        if (pages[panel->page].options[i] == ROW(stereo_method))
            add_method(&panel->layout, moment->method, TOP_PX + (i + 1) * ROW_PX);
    }
    struct widget note = {MARGIN_PX + GAP_PX, TOP_PX + ROWS_MAX * ROW_PX + GAP_PX, INNER_PX - 2 * GAP_PX, 110,
                          WIDGET_NOTE};
    add(&panel->layout, note, explained ? explained->help : "Changes apply at once, and are saved for this game.");
}

static void add_controls(struct panel_layout *layout, const struct panel_moment *moment)
{
    const int line_px = 52;
    const int lines = BUTTON_COUNT / 2;
    int shown = 0;
    for (int i = 0; i < BUTTON_COUNT; i++) {
        const char *name = button_name(moment->layout, i);
        const char *does = moment->bindings->text[i];
        if (!name || !does[0])
            continue;
        int x = MARGIN_PX + GAP_PX + shown % 2 * INNER_PX / 2;
        int y = TOP_PX + shown++ / 2 * line_px;
        add(layout, (struct widget){x, y, 230, line_px, WIDGET_LABEL}, name);
        char *text = add(layout, (struct widget){x + 236, y, 240, line_px, WIDGET_LABEL, .chosen = true}, does)->text;
        text_make_printable(text);
        make_readable(text);
    }
    char note[sizeof layout->widgets->text];
    (void)snprintf(note, sizeof note,
                   "%s: hold half a second for this panel, one second to recentre, three to set your height too. "
                   "Pointing: trigger clicks, grip right-clicks, stick scrolls.",
                   button_name(moment->layout, BUTTON_VIEW));
    add(layout,
        (struct widget){MARGIN_PX + GAP_PX, TOP_PX + lines * line_px + 18, INNER_PX - 2 * GAP_PX, 110, WIDGET_NOTE},
        note);
}

char key_text(unsigned usage, bool shift)
{
    static const char plain[] = "1234567890-=[]\\;'`,./";
    static const char shifted[] = "!@#$%^&*()_+{}|:\"~<>?";
    char text = usage_character(usage);
    if (text < ' ')
        return '\0';
    const char *symbol = strchr(plain, text);
    return (char)(!shift ? text : symbol ? shifted[symbol - plain] : toupper(text));
}

static void add_keyboard(struct panel *panel)
{
    /* Capitals and control characters stand for the keys that type nothing. */
    static const char *const rows[] = {"`1234567890-=\b", "\tqwertyuiop[]\\", "\033asdfghjkl;'\r", "Szxcvbnm,./U",
                                       " LDR"};
    static const struct special {
        char sign;
        unsigned usage;
        const char *label;
        int width; /* in keys */
    } specials[] = {
        {'\b', USAGE_BACKSPACE, "⌫", 1},  {'\t', USAGE_TAB, "Tab", 1},    {'\033', USAGE_ESCAPE, "Esc", 1},
        {'\r', USAGE_RETURN, "Enter", 2}, {'S', USAGE_SHIFT, "Shift", 2}, {' ', USAGE_SPACE, "Space", 11},
        {'U', USAGE_UP, "↑", 1},          {'L', USAGE_LEFT, "←", 1},      {'D', USAGE_DOWN, "↓", 1},
        {'R', USAGE_RIGHT, "→", 1},
    };
    const int key_px = (INNER_PX + GAP_PX) / 14;
    for (int row = 0; row < (int)COUNT_OF(rows); row++) {
        int x = MARGIN_PX;
        for (const char *sign = rows[row]; *sign; sign++) {
            struct special key = {*sign, USAGE_A, NULL, 1};
            for (size_t i = 0; i < COUNT_OF(specials); i++)
                key = specials[i].sign == *sign ? specials[i] : key;
            while (!key.label && usage_character(key.usage) != *sign)
                key.usage++;
            char typed[] = {key_text(key.usage, panel->shift), '\0'};
            struct widget widget =
                button(x, TOP_PX + row * ROW_PX, key.width * key_px - GAP_PX, DEED_KEY, (int)key.usage);
            widget.chosen = key.usage == USAGE_SHIFT && panel->shift;
            add(&panel->layout, widget, key.label ? key.label : typed);
            x += key.width * key_px;
        }
    }
    panel->layout.height_px = TOP_PX + (int)COUNT_OF(rows) * ROW_PX + MARGIN_PX - GAP_PX;
}

void panel_lay_out(struct panel *panel, const struct panel_moment *moment, const struct option_info *explained)
{
    struct panel_layout *layout = &panel->layout;
    layout->height_px = PANEL_HEIGHT_PX;
    layout->count = 0;
    add_tabs(panel);
    if (panel->page == KEYBOARD_PAGE) {
        add_keyboard(panel);
        return;
    }
    if (panel->page == CONTROLS_PAGE)
        add_controls(layout, moment);
    else
        add_options(panel, moment, explained);
    add(layout,
        (struct widget){MARGIN_PX + GAP_PX, PANEL_HEIGHT_PX - MARGIN_PX - STATUS_PX, INNER_PX - 2 * GAP_PX, STATUS_PX,
                        WIDGET_NOTE, .chosen = true},
        moment->status);
}
