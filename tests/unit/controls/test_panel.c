/* The settings panel and its keyboard. */
#include "player.h"

#include "controls/panel_pages.h"

#include <stdlib.h>
#include <string.h>

#define TRIGGER (BUTTON_TRIGGER + RIGHT)

/* `along` counts widgets from the one with that text: a row is its name, less, the value, more and Reset. */
static const struct widget *find(const char *text, int along)
{
    const struct panel_layout *layout = &controls.panel.layout;
    for (int i = 0; i < layout->count; i++)
        if (strcmp(layout->widgets[i].text, text) == 0)
            return &layout->widgets[i + along];
    fail_msg("the panel does not show %s", text);
    return layout->widgets;
}

static void click(const char *text, int along, int held_ms)
{
    const struct widget *widget = find(text, along);
    point_at(&controls.panel_quad, ((float)widget->x + 20) / PANEL_WIDTH_PX,
             ((float)widget->y + 20) / (float)controls.panel.layout.height_px);
    tap(TRIGGER, held_ms);
}

static void open_page(const char *title)
{
    if (!controls.panel.open)
        tap(BUTTON_VIEW, 600);
    click(title, 0, 20);
}

static void values_step(void **state)
{
    static const struct {
        const char *option, *from;
        int steps;
        const char *to;
    } rows[] = {
        {"hud_distance", "1.5", 1, "1.6"},
        {"hud_distance", "1", -1, "0.95"},
        {"hud_distance", "0.95", 1, "1"},
        {"hud_distance", "1.53", -1, "1.5"},
        {"hud_distance", "0.2", -1, "0.2"},
        {"hud_distance", "50", 1, "50"},
        {"hud_height", "0.1", -1, "0"},
        {"hud_height", "-0.1", 1, "0"},
        {"hud_height", "0", -1, "-0.1"},
        {"world_scale", "auto", 0, "auto"},
        {"world_scale", "auto", 1, "42"},
        {"world_scale", "0.001", 1, "0.0011"},
        {"cinema_separation", "0.064", 0, "0.064"},
        {"cinema_separation", "0.064", 1, "0.065"},
        {"mode", "stereo", -1, "screen"},
        {"mode", "screen", 1, "stereo"},
        {"fade", "true", -1, "off"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char text[PANEL_VALUE_BYTES];
        set_option(rows[i].option, rows[i].from);
        value_stepped(option_find(rows[i].option), moment.options, rows[i].steps, 40, text);
        assert_string_equal(text, rows[i].to);
    }
}

static void every_row_changes_its_option_to_a_value_that_the_file_takes(void **state)
{
    static const struct {
        const char *title;
        int rows;
    } pages[] = {{"View", 7}, {"Layout", 8}, {"Cinema", 6}, {"Comfort", 6}, {"Hands", 8}};
    (void)state;
    for (size_t page = 0; page < COUNT_OF(pages); page++) {
        open_page(pages[page].title);
        const struct panel_layout before = controls.panel.layout;
        tally.saves = 0;
        for (int i = 0; i < before.count; i++) {
            if (before.widgets[i].deed != DEED_LESS)
                continue;
            const char *name = before.widgets[i - 1].text, *value = before.widgets[i + 1].text;
            /* One of the two ways is open. */
            click(name, strcmp(value, "0") == 0 ? 3 : 1, 20);
            assert_string_not_equal(find(name, 2)->text, value);
            assert_string_equal(find(name, 2)->text, tally.last_save.value);
            assert_int_equal(tally.last_save.option - option_table, before.widgets[i].argument);
        }
        assert_int_equal(tally.saves, pages[page].rows);
    }
}

static void presses_build_on_each_other_before_the_file_is_read_back(void **state)
{
    (void)state;
    open_page("Layout");
    click("HUD distance", 3, 20);
    click("HUD distance", 3, 700);
    assert_string_equal(tally.last_save.value, "1.9");
    click("HUD distance", 4, 20);
    assert_string_equal(tally.last_save.value, "");
    set_option("hud_distance", "4");
    pass_ms(STEP_MS);
    assert_string_equal(find("HUD distance", 2)->text, "4");
}

static void it_works_without_pointing(void **state)
{
    (void)state;
    moment.hands.hand[LEFT].tracked = moment.hands.hand[RIGHT].tracked = false;
    tap(BUTTON_VIEW, 600);
    const enum button path[] = {BUTTON_RIGHT, BUTTON_RIGHT, BUTTON_A, BUTTON_DOWN, BUTTON_DOWN, BUTTON_RIGHT, BUTTON_A};
    for (size_t i = 0; i < COUNT_OF(path); i++)
        tap(path[i], 20);
    assert_string_equal(tally.last_save.option->name, "hud_distance");
    assert_string_equal(tally.last_save.value, "1.6");
    tap(BUTTON_B, 300);
    assert_false(controls.panel.open);
    assert_memory_equal(tally.presses, (int[SWITCH_COUNT]){0}, sizeof tally.presses);
}

static void the_game_gets_nothing_while_it_is_open(void **state)
{
    (void)state;
    moment.game.display_mode = DISPLAY_SCREEN;
    hold(BUTTON_X, STEP_MS);
    tap(BUTTON_VIEW, 600);
    moment.hands.hand[RIGHT].stick[0] = 1;
    pass_ms(STEP_MS);
    assert_false(is_down(SWITCH_PAD + PAD_X) || controls.input.pointing);
    assert_int_equal(controls.input.axes[PAD_RIGHT_X], 0);
    tap(BUTTON_X, 0);
    pass_ms(1100);
    click("×", 0, 300);
    assert_false(controls.panel.open);
    assert_int_equal(tally.presses[SWITCH_MOUSE + MOUSE_LEFT], 0);
    assert_int_equal(tally.presses[SWITCH_PAD + PAD_X], 1);
}

static void the_keyboard_types(void **state)
{
    (void)state;
    open_page("Keys");
    const char *const keys[] = {"Shift", "T", "u", "u", "⌫", "x", "Space", "Shift", "?", "Enter"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        click(keys[i], 0, 20);
    assert_string_equal(tally.typed, "Tuux ?");
    assert_int_equal(tally.presses[USAGE_A + 'u' - 'a'], 2);
    assert_int_equal(tally.presses[USAGE_SHIFT], 2);
    assert_int_equal(tally.presses[USAGE_BACKSPACE], 1);
    assert_int_equal(tally.presses[USAGE_RETURN], 1);
    assert_memory_equal(&controls.input.down, &(struct switches){0}, sizeof(struct switches));
}

static void the_controls_page_shows_what_is_bound(void **state)
{
    (void)state;
    open_page("Buttons");
    assert_string_equal(find("Menu", 1)->text, "Pad start");
    set_option("controls", "vr");
    set_option("left_handed", "true");
    moment.hands.layout = LAYOUT_TOUCH;
    pass_ms(STEP_MS);
    assert_string_equal(find("Left trigger", 1)->text, "Fire");
    assert_string_equal(find("B", 1)->text, "Reload, use");
    assert_string_equal(find("≡ + A", 1)->text, "Pause");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(values_step),
        PLAYER_TEST(every_row_changes_its_option_to_a_value_that_the_file_takes),
        PLAYER_TEST(presses_build_on_each_other_before_the_file_is_read_back),
        PLAYER_TEST(it_works_without_pointing),
        PLAYER_TEST(the_game_gets_nothing_while_it_is_open),
        PLAYER_TEST(the_keyboard_types),
        PLAYER_TEST(the_controls_page_shows_what_is_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
