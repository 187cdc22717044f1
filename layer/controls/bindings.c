#include "controls/bindings.h"

#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define WORD_BYTES 48
#define SEPARATORS ", \t+"
/* A worn stick rests a little off centre, and mouse look would creep. */
#define LOOK_DEAD_ZONE 0.15F

_Static_assert(OPTION_ID_button_view - OPTION_ID_button_left_trigger == BUTTON_VIEW, "an option for each button");
_Static_assert((int)RIGHT_STICK_MOUSE == (int)STICK_MOUSE, "the sticks have the same choices");

static const struct named_switch {
    const char *name;
    unsigned number;
} named[] = {
    {"pad_a", SWITCH_PAD + PAD_A},
    {"pad_b", SWITCH_PAD + PAD_B},
    {"pad_x", SWITCH_PAD + PAD_X},
    {"pad_y", SWITCH_PAD + PAD_Y},
    {"pad_back", SWITCH_PAD + PAD_BACK},
    {"pad_guide", SWITCH_PAD + PAD_GUIDE},
    {"pad_start", SWITCH_PAD + PAD_START},
    {"pad_left_stick", SWITCH_PAD + PAD_LEFT_STICK},
    {"pad_right_stick", SWITCH_PAD + PAD_RIGHT_STICK},
    {"pad_left_bumper", SWITCH_PAD + PAD_LEFT_BUMPER},
    {"pad_right_bumper", SWITCH_PAD + PAD_RIGHT_BUMPER},
    {"pad_up", SWITCH_PAD + PAD_UP},
    {"pad_down", SWITCH_PAD + PAD_DOWN},
    {"pad_left", SWITCH_PAD + PAD_LEFT},
    {"pad_right", SWITCH_PAD + PAD_RIGHT},
    {"mouse_left", SWITCH_MOUSE + MOUSE_LEFT},
    {"mouse_middle", SWITCH_MOUSE + MOUSE_MIDDLE},
    {"mouse_right", SWITCH_MOUSE + MOUSE_RIGHT},
    {"mouse_back", SWITCH_MOUSE + MOUSE_BACK},
    {"mouse_forward", SWITCH_MOUSE + MOUSE_FORWARD},
    {"key_enter", USAGE_RETURN},
    {"key_return", USAGE_RETURN},
    {"key_escape", USAGE_ESCAPE},
    {"key_backspace", USAGE_BACKSPACE},
    {"key_tab", USAGE_TAB},
    {"key_space", USAGE_SPACE},
    {"key_right", USAGE_RIGHT},
    {"key_left", USAGE_LEFT},
    {"key_down", USAGE_DOWN},
    {"key_up", USAGE_UP},
    {"key_ctrl", USAGE_CTRL},
    {"key_shift", USAGE_SHIFT},
    {"key_alt", USAGE_ALT},
    {"key_minus", 45},
    {"key_equals", 46},
    {"key_left_bracket", 47},
    {"key_right_bracket", 48},
    {"key_backslash", 49},
    {"key_semicolon", 51},
    {"key_apostrophe", 52},
    {"key_grave", 53},
    {"key_comma", 54},
    {"key_period", 55},
    {"key_slash", 56},
    {"key_caps_lock", 57},
    {"key_f1", 58},
    {"key_f2", 59},
    {"key_f3", 60},
    {"key_f4", 61},
    {"key_f5", 62},
    {"key_f6", 63},
    {"key_f7", 64},
    {"key_f8", 65},
    {"key_f9", 66},
    {"key_f10", 67},
    {"key_f11", 68},
    {"key_f12", 69},
    {"key_pause", 72},
    {"key_insert", 73},
    {"key_home", 74},
    {"key_page_up", 75},
    {"key_delete", 76},
    {"key_end", 77},
    {"key_page_down", 78},
};
static const char *const trigger_names[] = {"pad_left_trigger", "pad_right_trigger"};
static const char *const wheel_names[] = {"wheel_down", "wheel_up"};

struct parser {
    const struct options *options;
    bindings_report report;
};

static const char *option_text(const struct options *options, const struct option_info *option)
{
    return *(const char *const *)((const char *)options + option->offset);
}

static bool add_press(struct presses *presses, const char *word, struct text_guess *guess)
{
    for (int i = 0; i < 2; i++) {
        bool trigger = text_same(word, trigger_names[i]);
        bool wheel = text_same(word, wheel_names[i]);
        presses->trigger[i] |= trigger;
        presses->wheel += wheel ? 2 * i - 1 : 0;
        if (trigger || wheel)
            return true;
        text_guess_offer(guess, trigger_names[i]);
        text_guess_offer(guess, wheel_names[i]);
    }
    const char *key = text_after(word, "key_");
    for (unsigned usage = USAGE_A; key && usage < USAGE_RETURN; usage++)
        if (text_same(key, (char[]){usage_character(usage), '\0'})) {
            switch_set(&presses->switches, usage, true);
            return true;
        }
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (text_same(word, named[i].name)) {
            switch_set(&presses->switches, named[i].number, true);
            return true;
        }
        text_guess_offer(guess, named[i].name);
    }
    return word[0] == '\0' || text_same(word, "none");
}

static const char *next_word(const char *text, char word[WORD_BYTES])
{
    text += strspn(text, SEPARATORS);
    size_t length = strcspn(text, SEPARATORS);
    (void)snprintf(word, WORD_BYTES, "%.*s", (int)MIN(length, WORD_BYTES), text);
    for (char *hyphen = strchr(word, '-'); hyphen; hyphen = strchr(hyphen, '-'))
        *hyphen = '_';
    return text + length;
}

static const struct option_info *find_action(const char *word, struct text_guess *guess)
{
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const char *action = text_after(option_table[i].name, "action_");
        if (action && text_same(action, word))
            return &option_table[i];
        if (action)
            text_guess_offer(guess, action);
    }
    return NULL;
}

static void complain(const struct parser *parser, const struct option_info *option, const struct text_guess *guess,
                     const char *expected)
{
    char message[OPTION_MESSAGE_BYTES];
    (void)snprintf(message, sizeof message, "`%s` is not %s%s%s%s", guess->typed, expected,
                   guess->best ? "; did you mean `" : "", guess->best ? guess->best : "", guess->best ? "`?" : "");
    if (parser->report)
        parser->report(option, message);
}

static void add_action(const struct parser *parser, const struct option_info *action, struct presses *presses)
{
    char word[WORD_BYTES];
    for (const char *text = option_text(parser->options, action); *text;) {
        text = next_word(text, word);
        struct text_guess guess = {.typed = word};
        if (!add_press(presses, word, &guess))
            complain(parser, action, &guess, "a pad button, key or mouse button");
    }
}

static void add_button(const struct parser *parser, const struct option_info *button, struct presses *presses)
{
    char word[WORD_BYTES];
    for (const char *text = option_text(parser->options, button); *text;) {
        text = next_word(text, word);
        struct text_guess guess = {.typed = word};
        const struct option_info *action = find_action(word, &guess);
        if (action) {
            add_action(&(struct parser){parser->options}, action, presses);
            presses->actions |= 1U << (unsigned)(action - &option_table[OPTION_ID_action_fire]) % 32;
        } else if (!add_press(presses, word, &guess)) {
            complain(parser, button, &guess, "an action, pad button, key or mouse button");
        }
    }
}

void bindings_for_vr(struct bindings *bindings, const struct options *options, bindings_report report)
{
    const struct parser parser = {options, report};
    *bindings = (struct bindings){.sticks = {options->stick_left, (enum option_stick_left)options->stick_right}};
    /* Each action's mistakes are told once, however many buttons have it. */
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (text_after(option_table[i].name, "action_"))
            add_action(&parser, &option_table[i], &(struct presses){0});
    for (int i = 0; i < BUTTON_COUNT; i++) {
        const struct option_info *option = &option_table[OPTION_ID_button_left_trigger + i];
        int button = options->left_handed && i < BUTTON_A ? i ^ 1 : i;
        bindings->text[button] = option_text(options, option);
        add_button(&parser, option, &bindings->buttons[button]);
    }
    for (int i = 0; i < GESTURE_COUNT; i++) {
        bool mirrored = options->left_handed && i >= GESTURE_SHOULDER && i <= GESTURE_SHOULDER + RIGHT;
        int other_shoulder = GESTURE_SHOULDER + (i == GESTURE_SHOULDER + LEFT ? RIGHT : LEFT);
        int gesture = mirrored ? other_shoulder : i;
        add_button(&parser, &option_table[OPTION_ID_gesture_swing + i], &bindings->buttons[BUTTON_COUNT + gesture]);
    }
}

void bindings_for_pad(struct bindings *bindings)
{
    *bindings =
        (struct bindings){.text = {"pad_left_trigger", "pad_right_trigger", "pad_left_bumper", "pad_right_bumper", "",
                                   "", "pad_left_stick", "pad_right_stick", "pad_a", "pad_b", "pad_x", "pad_y",
                                   "pad_up", "pad_down", "pad_left", "pad_right", "pad_start", "pad_back"}};
    for (int i = 0; i < BUTTON_COUNT; i++)
        add_press(&bindings->buttons[i], bindings->text[i], &(struct text_guess){.typed = ""});
}

static int16_t to_axis(float value)
{
    return (int16_t)lroundf(fminf(fmaxf(value, -1), 1) * PAD_AXIS_MAX);
}

static void look(struct bindings_state *state, const float stick[2], float look_px, struct game_input *input)
{
    float tilt = hypotf(stick[0], stick[1]);
    if (tilt <= LOOK_DEAD_ZONE)
        return;
    /* Squared, for fine aim near the centre. */
    float speed = powf((fminf(tilt, 1) - LOOK_DEAD_ZONE) / (1 - LOOK_DEAD_ZONE), 2) * look_px / tilt;
    for (int i = 0; i < 2; i++) {
        float whole_px;
        state->motion_px[i] = modff(state->motion_px[i] + stick[i] * (i ? -speed : speed), &whole_px);
        input->motion_px[i] += (uint32_t)(int32_t)whole_px;
    }
}

static void apply_stick(enum option_stick_left use, enum side side, struct bindings_state *state, const float stick[2],
                        float look_px, struct game_input *input)
{
    static const unsigned keys[][4] = {
        [STICK_WASD] = {USAGE_A + 'w' - 'a', USAGE_A + 's' - 'a', USAGE_A, USAGE_A + 'd' - 'a'},
        [STICK_ARROWS] = {USAGE_UP, USAGE_DOWN, USAGE_LEFT, USAGE_RIGHT},
    };
    if (use == STICK_PAD) {
        input->axes[side == LEFT ? PAD_LEFT_X : PAD_RIGHT_X] = to_axis(stick[0]);
        input->axes[side == LEFT ? PAD_LEFT_Y : PAD_RIGHT_Y] = to_axis(-stick[1]);
    } else if (use == STICK_MOUSE) {
        look(state, stick, look_px, input);
    } else {
        state->directions[side] = stick_directions(stick, state->directions[side]);
        for (int i = 0; i < 4; i++)
            if (state->directions[side] & BUTTON_BIT(BUTTON_UP + i))
                switch_set(&input->down, keys[use][i], true);
    }
}

void bindings_apply(const struct bindings *bindings, struct bindings_state *state, const struct game_hands *hands,
                    float look_px, struct game_input *input)
{
    input->down = (struct switches){0};
    input->player.actions = 0;
    memset(input->axes, 0, sizeof input->axes);
    for (int i = 0; i < BUTTON_COUNT + GESTURE_COUNT; i++) {
        const struct presses *presses = &bindings->buttons[i];
        bool down = hands->down & BUTTON_BIT(i);
        int16_t travel = to_axis(i < BUTTON_BUMPER ? hands->trigger[i] : (float)down);
        for (int side = LEFT; side <= RIGHT; side++)
            if (presses->trigger[side] && travel > input->axes[PAD_LEFT_TRIGGER + side])
                input->axes[PAD_LEFT_TRIGGER + side] = travel;
        for (size_t word = 0; down && word < COUNT_OF(input->down.words); word++)
            input->down.words[word] |= presses->switches.words[word];
        input->player.actions |= down ? presses->actions : 0;
        if (down && !(state->down & BUTTON_BIT(i)))
            input->wheel += (uint32_t)presses->wheel;
    }
    state->down = hands->down;
    for (enum side side = LEFT; side <= RIGHT; side++)
        apply_stick(bindings->sticks[side], side, state, hands->stick[side], look_px, input);
}
