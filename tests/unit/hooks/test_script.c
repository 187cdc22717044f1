#include "host.h"
#include "script.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNTOUCHED (-99)

static char why[MESSAGE_BYTES];

/* Runs it before a call of `int (int count, float size)` with 3 and 0.5. */
static bool run(const char *text)
{
    struct signature signature;
    assert_true(signature_parse(&signature, "int (int count, float size)", why));
    struct script *script = script_create(text, &(struct scope){&test_host, &signature}, why);
    *test_host.state("x") = UNTOUCHED;
    script_run(script, &(struct call){(uint64_t[]){3, type_bits(TYPE_FLOAT, 0.5)}});
    bool compiled = script != NULL;
    script_destroy(script);
    return compiled;
}

static void scripts_give_what_they_say(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double x;
    } cases[] = {
        {"state.x = 1 + 2 * 3 - 8 / 4 / 2", 6},
        {"state.x=-(1+count)*size", -2},
        {"state.x = 10 - 3 - 2,", 5},
        {"state.x = 0x1f & 6 | 8", 14},
        {"state.x = count & 2 == 2 && !(count > 3) && count >= 3 && count <= 3 && size != 1", 1},
        {"state.x = false || size < 0.25", 0},
        {"state.x = min(count, 2) + max(-1, abs(-4)) + sqrt(9)", 9},
        {"state.x = degrees(atan(tan(radians(30)))) + sin(0) + cos(0)", 31},
        {"count = 6.6, state.x = count", 7},
        {"count = -6.5, state.x = count", -7},
        {"count = 0.49999999999999994, state.x = count", 0},
        {"count = 0x180000001, state.x = count + 0x80000000", 1},
        {"state.x = -1 & -4", -4},
        {"if count == 3: state.x = 1, if count == 4: state.x = 2", 1},
        {"state.x = needed_fov_x", 120},
        {"state.x = min(hand_yaw, 1)", UNTOUCHED},
        {"if hand_yaw < 1: state.x = 1, if !hand_yaw: state.x = 2", UNTOUCHED},
        {"state.x = true || hand_yaw", 1},
        {"state.x = 1 / 0", UNTOUCHED},
        {"state.x = int[count], int[count] = 1", UNTOUCHED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (!run(cases[i].text))
            fail_msg("%s: %s", cases[i].text, why);
        assert_float_equal(*test_host.state("x"), cases[i].x, 1e-5);
    }
}

static void a_mistake_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"count = ", "expected a number or a name at the end"},
        {"count 4", "expected '=' at '4'"},
        {"count = 1; size = 2", "expected ',' at '; size = 2'"},
        {"size = 0,5", "expected '=' at the end"},
        {"count = (1 + 2", "expected ')' at the end"},
        {"zoomed = 1", "'zoomed' is no parameter, result or live value"},
        {"needed_fov_x = 1", "expected a parameter, the result, a state or memory at 'needed_fov_x = 1'"},
        {"count = result", "the result can be read only after the call"},
        {"count = floor(size)", "there is no function 'floor'"},
        {"if count count = 1", "expected ':'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(run(cases[i][0]));
        assert_has(why, cases[i][1]);
    }
}

static void a_script_past_the_limits_is_refused(void **state)
{
    (void)state;
    static char text[100000] = "count = ";
    memset(text + 8, '(', sizeof text - 9);
    assert_false(run(text));
    assert_has(why, "32 levels");
    for (size_t i = 8; i < sizeof text - 1; i++)
        text[i] = i % 2 ? '+' : '1';
    assert_false(run(text));
    assert_has(why, "512 terms");
}

static void any_jumble_compiles_or_is_explained(void **state)
{
    (void)state;
    static const char *const pieces[] = {"count", "state.x", "=", "= ", ",", "(", ")", "if ",  ":", "-",      "!",
                                         "min(",  "result",  "1", "&&", "<", " ", "]", "sin(", "*", "size = "};
    unsigned seed = 1, compiled = 0;
    for (int round = 0; round < 20000; round++) {
        char text[128] = "count = ", *end = text + (round % 2 ? 8 : 0);
        for (int i = rand_r(&seed) % 9; i >= 0; i--)
            end = stpcpy(end, pieces[rand_r(&seed) % COUNT_OF(pieces)]);
        bool good = run(text);
        compiled += good;
        assert_true(good == !why[0]);
    }
    assert_in_range(compiled, 100, 19000);
}

static void signatures_are_read_as_c_has_them(void **state)
{
    (void)state;
    struct signature signature;
    assert_true(signature_parse(
        &signature, "unsigned GE::cull(const irr::box &box, unsigned char, long long int n, char **) const;", why));
    assert_true(signature.result == TYPE_UINT32 && signature.count == 4);
    assert_true(signature.types[0] == TYPE_UINT64 && signature.types[1] == TYPE_UINT8);
    assert_true(signature.types[2] == TYPE_INT64 && signature.types[3] == TYPE_UINT64);
    assert_string_equal(signature.names[0], "box");
    assert_string_equal(signature.names[2], "n");
    assert_true(signature_parse(&signature, "void *(void)", why) && signature.count == 0);

    static const char *const mistakes[][2] = {
        {"void (struct vec3 where)", "expected a number's type or a pointer at 'struct vec3"},
        {"void (const char *, ...)", "at '...)'"},
        {"long double (int)", "long double is not supported"},
        {"int", "expected '('"},
        {"int (int", "expected ',' or ')'"},
        {"int (int,int,int,int,int,int,int,int,int,int,int,int,int,int,int,int,int)", "16 parameters at most"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(signature_parse(&signature, mistakes[i][0], why));
        assert_has(why, mistakes[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_give_what_they_say),          cmocka_unit_test(a_mistake_is_named),
        cmocka_unit_test(a_script_past_the_limits_is_refused), cmocka_unit_test(any_jumble_compiles_or_is_explained),
        cmocka_unit_test(signatures_are_read_as_c_has_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
