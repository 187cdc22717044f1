/* SDL's gamepad mappings, run backwards. */
#include "mapping.h"

#include "base/util.h"

#include <stdio.h>

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

#define NO_BUTTON PAD_BUTTON_COUNT

static void each_form_of_binding(void **state)
{
    static const struct {
        const char *binding;
        int button, axis, value; /* the gamepad's */
        char kind;               /* the joystick's */
        int index, raw, rest;
    } rows[] = {
        {"b:b7", PAD_B, 0, 0, 'b', 7, 1},
        {"dpleft:h0.8", PAD_LEFT, 0, 0, 'h', 0, 8},
        {"dpup:-a7,dpdown:+a7", PAD_UP, 0, 0, 'a', 7, -32768},
        {"dpup:-a7,dpdown:+a7", PAD_DOWN, 0, 0, 'a', 7, 32767},
        {"righty:a4", NO_BUTTON, PAD_RIGHT_Y, -1000, 'a', 4, -1000},
        {"lefty:a1~", NO_BUTTON, PAD_LEFT_Y, -1000, 'a', 1, 1000},
        {"lefttrigger:a2", NO_BUTTON, PAD_LEFT_TRIGGER, 0, 'a', 2, -32768, -32768},
        {"lefttrigger:a2", NO_BUTTON, PAD_LEFT_TRIGGER, 32767, 'a', 2, 32767, -32768},
        {"lefttrigger:a2~", NO_BUTTON, PAD_LEFT_TRIGGER, 0, 'a', 2, 32767, 32767},
        {"lefttrigger:+a2,righttrigger:-a2", NO_BUTTON, PAD_LEFT_TRIGGER, 100, 'a', 2, 100},
        {"righttrigger:b9", NO_BUTTON, PAD_RIGHT_TRIGGER, 30000, 'b', 9, 1},
        {"paddle1:b3,a:b999,x:,y:q1,b:b-1", PAD_A, 0, 0, 'b', 3, 0},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char text[128];
        (void)snprintf(text, sizeof text, "030000005e0400008e02,Some pad,%s,platform:Linux", rows[i].binding);
        struct game_input input = {0};
        switch_set(&input.down, SWITCH_PAD + rows[i].button, true);
        input.axes[rows[i].axis] = (int16_t)rows[i].value;
        struct mapping mapping;
        struct raw_pad raw, wanted = {0};
        mapping_parse(&mapping, text);
        mapping_apply(&mapping, &input, &raw);
        if (rows[i].kind == 'b') {
            wanted.buttons[rows[i].index] = rows[i].raw;
        } else if (rows[i].kind == 'h') {
            wanted.hats[rows[i].index] = (uint8_t)rows[i].raw;
        } else {
            wanted.axes[rows[i].index] = (int16_t)rows[i].raw;
            wanted.rests[rows[i].index] = (int16_t)rows[i].rest;
        }
        assert_memory_equal(&raw, &wanted, sizeof raw);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_form_of_binding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
