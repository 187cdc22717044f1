#include "compositor/overlay/panel_paint.h"

#include <string.h>

#define TEXT_PX 28
#define SMALLEST_TEXT_PX 18
#define NOTE_PX 22
#define NOTE_LINE_PX 30
#define NOTICE_LINE_PX 42
#define NOTICE_MARGIN_PX 24

static const struct colour ground = {24, 27, 34, 255};
static const struct colour key = {52, 58, 72, 255};
static const struct colour chosen_key = {38, 104, 190, 255};
static const struct colour accent = {130, 190, 255, 255};
static const struct colour ink = {236, 239, 244, 255};
static const struct colour dim_ink = {170, 178, 192, 255};

/* In bytes; at least one word. */
static int words_that_fit(const char *text, int size_px, int width_px)
{
    int length = (int)strcspn(text, " ");
    while (text[length]) {
        int longer = length + 1 + (int)strcspn(text + length + 1, " ");
        if (text_width_px(size_px, text, longer) > width_px)
            break;
        length = longer;
    }
    return length;
}

/* Help marks names with backticks, for the documents. */
static void paint_note(const struct canvas *area, const struct widget *widget)
{
    char plain[sizeof widget->text] = "";
    for (size_t from = 0, to = 0; widget->text[from]; from++)
        if (widget->text[from] != '`')
            plain[to++] = widget->text[from];
    int y = NOTE_LINE_PX / 2;
    for (const char *line = plain; *line; y += NOTE_LINE_PX) {
        int length = words_that_fit(line, NOTE_PX, area->width);
        canvas_text(area, 0, y, NOTE_PX, line, length, widget->chosen ? accent : dim_ink);
        line += length + strspn(line + length, " ");
    }
}

static void paint_widget(const struct canvas *canvas, const struct widget *widget)
{
    struct canvas area = canvas_part(canvas, widget->x, widget->y, widget->width, widget->height);
    canvas_clear(&area, ground);
    if (widget->look == WIDGET_NOTE) {
        paint_note(&area, widget);
        return;
    }
    bool is_button = widget->look == WIDGET_BUTTON;
    if (widget->focused)
        canvas_box(&area, 0, 10, ink);
    if (is_button)
        canvas_box(&area, widget->focused ? 3 : 0, widget->focused ? 7 : 10, widget->chosen ? chosen_key : key);

    int length = (int)strlen(widget->text);
    int size_px = widget->deed == DEED_PAGE ? TEXT_PX - 2 : TEXT_PX;
    while (size_px > SMALLEST_TEXT_PX &&
           text_width_px(size_px, widget->text, length) > area.width - (is_button ? 10 : 0))
        size_px -= 2;
    int x = widget->look == WIDGET_LABEL ? 0 : (area.width - text_width_px(size_px, widget->text, length)) / 2;
    canvas_text(&area, x, area.height / 2, size_px, widget->text, length, widget->chosen && !is_button ? accent : ink);
}

static bool same_rect(const struct widget *a, const struct widget *b)
{
    return a->x == b->x && a->y == b->y && a->width == b->width && a->height == b->height && a->look == b->look;
}

void panel_paint(const struct canvas *canvas, struct panel_layout *painted, const struct panel_layout *wanted)
{
    bool same_page = painted->count == wanted->count && painted->height_px == wanted->height_px;
    for (int i = 0; same_page && i < wanted->count; i++)
        same_page = same_rect(&painted->widgets[i], &wanted->widgets[i]);
    if (!same_page) {
        struct canvas whole = canvas_part(canvas, 0, 0, PANEL_WIDTH_PX, wanted->height_px);
        canvas_clear(&whole, (struct colour){0});
        /* A clear rim lets the runtime's filter smooth the quad's edge. */
        canvas_box(&whole, 2, 22, ground);
    }
    for (int i = 0; i < wanted->count; i++) {
        const struct widget *old = &painted->widgets[i];
        const struct widget *widget = &wanted->widgets[i];
        if (!same_page || old->chosen != widget->chosen || old->focused != widget->focused ||
            strcmp(old->text, widget->text) != 0)
            paint_widget(canvas, widget);
    }
    *painted = *wanted;
}

static void paint_centred(const struct canvas *canvas, int y, const char *text, int length)
{
    canvas_text(canvas, (canvas->width - text_width_px(TEXT_PX, text, length)) / 2, y, TEXT_PX, text, length, ink);
}

void notice_paint(const struct canvas *canvas, const char *text)
{
    canvas_clear(canvas, (struct colour){0});
    canvas_box(canvas, 2, 22, ground);
    int first = words_that_fit(text, TEXT_PX, canvas->width - 2 * NOTICE_MARGIN_PX);
    const char *rest = text + first + strspn(text + first, " ");
    int y = (canvas->height - (*rest ? NOTICE_LINE_PX : 0)) / 2;
    paint_centred(canvas, y, text, first);
    paint_centred(canvas, y + NOTICE_LINE_PX, rest, (int)strlen(rest));
}
