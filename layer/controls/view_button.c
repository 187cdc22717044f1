#include "controls/view_button.h"

#include "base/units.h"

#define PANEL_NS MILLISECONDS(500)
#define RECENTRE_NS WHOLE_SECONDS(1)
#define HEIGHT_NS WHOLE_SECONDS(3)

enum view_event view_button_step(struct view_button *button, struct view_input input, int64_t now_ns)
{
    if (button->state == VIEW_UP) {
        if (!input.down)
            return VIEW_NOTHING;
        button->pressed_ns = now_ns;
        button->state = input.panel_open ? VIEW_DOWN_CLOSED : VIEW_DOWN;
        return input.panel_open ? VIEW_CLOSE_PANEL : VIEW_NOTHING;
    }
    if (input.cancelled)
        button->state = VIEW_DOWN_SPENT;

    int64_t held_ns = now_ns - button->pressed_ns;
    enum view_event event = VIEW_NOTHING;
    if (button->state == VIEW_DOWN_RECENTRED && held_ns >= HEIGHT_NS) {
        button->state = VIEW_DOWN_SPENT;
        event = VIEW_RECENTRE_HEIGHT;
    } else if ((button->state == VIEW_DOWN || button->state == VIEW_DOWN_CLOSED) && held_ns >= RECENTRE_NS) {
        button->state = VIEW_DOWN_RECENTRED;
        event = VIEW_RECENTRE;
    } else if (button->state == VIEW_DOWN && !input.down) {
        event = held_ns >= PANEL_NS ? VIEW_OPEN_PANEL : VIEW_BACK;
    }
    if (!input.down)
        button->state = VIEW_UP;
    return event;
}
