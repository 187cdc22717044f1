/* One profile is put on this very program, and each test looks at some of its hooks. */
#include "game.h"
#include "host.h"

#include "base/util.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *plugin_path;
static double mixed_before;

static const char *const profile[][2] = {
    {"fov.symbol", "game_set_fov"},
    {"fov.builds", "0123, FEEDBEEF"},
    {"fov.signature", "void set_fov(float fov);"},
    {"fov.before", "state.zoomed = fov < 45, fov = max(fov, needed_fov_x)"},
    {"again.builds", "any"},
    {"again.symbol", "game_set_fov"},
    {"again.signature", "void (float fov)"},
    {"again.before", "fov = 1"},
    {"cull.symbol", "game_is_culled"},
    {"cull.signature", "bool (int distance)"},
    {"cull.before", "if state.everything: result = false"},
    {"many.symbol", "game_many"},
    {"many.signature",
     "double (int a, long, int, int, int, int, int, int, int, int, int, int, int, int, short o, long)"},
    {"many.before", "a = 101, o = -o"},
    {"many.after", "result = result * 2"},
    {"floats.symbol", "game_floats"},
    {"floats.signature",
     "float (float a, double, int c, float, float, float, float, float, float i, float j, double k)"},
    {"floats.before", "a = i + c, j = j / 2, k = -k"},
    {"floats.after", "result = result + j"},
    {"keeps.symbol", "game_keeps"},
    {"keeps.signature", "void (int value, int *at)"},
    {"keeps.before",
     "value = value + 1, int[at] = max(char[at], short[at]) & 7 | min(int[at], 1) + 8 * cos(value - 6)"},
    {"narrow.symbol", "game_narrow"},
    {"narrow.signature", "int8_t (int8_t a, double b, unsigned short c)"},
    {"narrow.before", "state.sum = a + c, b = 10"},
    {"narrow.after", "result = result - 1"},
    {"render.symbol", "game_render"},
    {"render.signature", "float (const struct camera *camera)"},
    {"render.before", "state.own = float[camera + 4], if int[camera] & 2 == 0: float[camera + 4] = 50"},
    {"render.after", "float[camera + 4] = state.own"},
    {"camera.symbol", "game_camera"},
    {"camera.each_frame", "state.flags = int[pointer[address]], float[pointer[address] + 4] = 75"},
    {"mix.signature", "long (long value)"},
    {"mix.after", "state.mixes = state.mixes + 1 + 0 * sin(value)"},
    {"unwinds.symbol", "game_unwinds"},
    {"unwinds.signature", "int (void *)"},
    {"unwinds.after", "result = result + 100"},
    {"plugin.module", "libplug*.so"},
    {"plugin.builds", "c0ffee01"},
    {"plugin.symbol", "doubled"},
    {"plugin.signature", "int (int points)"},
    {"plugin.before", "points = points + 10"},
    {"absent.pattern", "de ad ?? ef de ad be ef 12 34"},
    {"nameless.symbol", "mix"},
    {"other_build.symbol", "game_tiny"},
    {"other_build.builds", "feedbee, feedbeef0"},
    {"data.symbol", "game_camera"},
    {"off.enabled", "no"},
    {"loads.symbol", "game_loads"},
    {"tests.symbol", "game_tests"},
    {"jumps.symbol", "game_jumps"},
    {"loops.symbol", "game_loops"},
    {"tiny.symbol", "game_tiny"},
};

static struct rules rules;

static void add(const char *name, const char *field, const char *value)
{
    char key[128], why[OPTION_MESSAGE_BYTES];
    snprintf(key, sizeof key, "hook.%s%s", name, field);
    assert_true(rules_add(&rules, key, value, key, 0, why));
}

static void add_pattern(const char *name, const void *code, size_t length)
{
    char text[128] = "";
    for (size_t i = 0; i < length; i++)
        snprintf(text + 3 * i, 4, i == 5 ? "?? " : "%02x ", ((const uint8_t *)code)[i]);
    add(name, ".pattern", text);
}

static int start(void **state)
{
    (void)state;
    static const char *const plain[] = {"absent", "nameless", "other_build", "data",  "off",   "twin",
                                        "inside", "loads",    "tests",       "jumps", "loops", "tiny"};
    static const char *const any_build[] = {"cull", "many",    "narrow", "render", "camera",
                                            "mix",  "unwinds", "floats", "keeps"};
    mixed_before = call_mix(20);
    for (size_t i = 0; i < COUNT_OF(any_build); i++)
        add(any_build[i], ".builds", "any");
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        add(plain[i], ".builds", "any");
        add(plain[i], ".signature", "int (int)");
        add(plain[i], ".after", "result = result + 10");
    }
    add_pattern("mix", game_mix, 20);
    add_pattern("twin", game_twins[0], 16);
    add_pattern("inside", (const uint8_t *)game_mix + 4, 16);
    for (size_t i = 0; i < COUNT_OF(profile); i++)
        add(profile[i][0], "", profile[i][1]);
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    assert_int_equal(
        mprotect((void *)((uintptr_t)game_tiny / page_size * page_size), page_size, PROT_READ | PROT_WRITE | PROT_EXEC),
        0);
    unflat_hooks_start(&test_host, &rules);
    return 0;
}

static double state_of(const char *name)
{
    return *test_host.state(name);
}

static void an_argument_becomes_a_live_value_and_a_state(void **state)
{
    (void)state;
    assert_float_equal(call_set_fov(90), 120, 1e-3);
    assert_true(state_of("zoomed") == 0 && state_of("fov") == 1);
    needed_fov_x = NAN;
    assert_float_equal(call_set_fov(30), 30, 1e-3);
    assert_true(state_of("zoomed") == 1);
}

static void a_result_set_before_the_call_replaces_it(void **state)
{
    (void)state;
    assert_true(call_is_culled(500));
    *test_host.state("everything") = 1;
    assert_false(call_is_culled(500));
    assert_int_equal(game_cull_count, 1);
}

static void arguments_of_every_width_and_place_arrive(void **state)
{
    (void)state;
    assert_true(call_many() == (205 - 15000 + 0.5) * 2 + 0.25);
    assert_true(call_floats() == 12 + 2 + 3 + 39 + 500 - 11000 + 5 + 1);
    assert_int_equal(call_narrow(), -100 + 10 + 60 - 1);
    assert_true(state_of("sum") == 59900);
}

static void a_field_is_changed_for_the_length_of_a_call(void **state)
{
    (void)state;
    struct camera camera = {1, 90};
    assert_true(call_render(&camera) == 101 && camera.fov == 90);
    camera.flags = 2;
    assert_true(call_render(&camera) == 181);
    assert_true(call_render(NULL) == 0);
}

static void a_variable_is_followed_each_frame_even_while_it_dangles(void **state)
{
    (void)state;
    static const struct camera constant = {6, 90};
    struct camera camera = {5, 90};
    struct camera *const targets[] = {NULL, (struct camera *)0x20000, &camera, (struct camera *)&constant, &camera};
    const double flags[] = {0, 0, 5, 6, 5};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        game_camera = targets[i];
        unflat_hooks_frame();
        assert_true(state_of("flags") == flags[i]);
    }
    game_camera = NULL;
    assert_true(camera.fov == 75);
}

static void a_pattern_finds_a_static_function_whose_caller_keeps_its_registers(void **state)
{
    (void)state;
    assert_true(call_mix(20) == mixed_before);
    assert_true(state_of("mixes") == 20);
}

static void the_caller_keeps_a_changed_argument_and_its_wide_registers(void **state)
{
    (void)state;
    int memory = 2;
    assert_int_equal(game_is_kept(5, &memory), 0);
    assert_int_equal(memory, 2 | 9);
    /* A sanitizer adds calls of its own to the handler. */
#if defined __x86_64__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
    if (__builtin_cpu_supports("avx"))
        assert_int_equal(game_wide_is_kept(1, &memory), 0xff);
#endif
}

static void *mix_often(void *wrong)
{
    for (int i = 0; i < 500; i++)
        *(atomic_int *)wrong += call_mix(20) != mixed_before;
    return NULL;
}

static void threads_share_a_hook(void **state)
{
    (void)state;
    atomic_int wrong = 0;
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, mix_often, (void *)&wrong), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(wrong, 0);
}

static void *outermost;

static int find_outermost(void)
{
    void *frames[64];
    outermost = frames[backtrace(frames, COUNT_OF(frames)) - 1];
    return 0;
}

static void the_stack_unwinds_through_a_hook(void **state)
{
    (void)state;
    find_outermost();
    void *expected = outermost;
    outermost = NULL;
    assert_int_equal(game_unwinds(find_outermost), 101);
    assert_ptr_equal(outermost, expected);
}

static void instructions_that_depend_on_their_place_are_moved(void **state)
{
    (void)state;
    for (int value = 0; value < 2; value++) {
        assert_int_equal(game_loads(value), 17 + 2 * value);
        assert_int_equal(game_tests(value), 17 + 2 * value);
        assert_int_equal(game_jumps(value), 27 + 2 * value);
        assert_int_equal(game_tiny(value), 17 + value);
    }
}

__attribute__((no_sanitize("thread"))) static void code_that_the_game_can_write_stays_so(void **state)
{
    (void)state;
    volatile uint8_t *code = (uint8_t *)game_tiny;
    code[0] = code[0];
    assert_int_equal(game_tiny(0), 17);
}

static void a_hook_that_cannot_be_placed_says_why_and_changes_nothing(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"absent", "hook.absent.pattern: hook absent is off: the pattern is not in the executable"},
        {"twin", "hook twin is off: the pattern is in the executable more than once, at 0x"},
        {"inside", "hook inside is off: the match is 4 bytes into a function"},
        {"nameless", "hook nameless is off: the symbol is not in the executable"},
        {"other_build", "the executable is build feedbeef, which hook.other_build.builds does not name"},
        {"data", "hook data is off: that is not a function"},
        {"loops", "hook loops is off: the function loops back to its start"},
        {"again", "hook again is off: hook fov has the same function"},
        {"off", "hook off is turned off"},
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        assert_has(test_log, refusals[i][1]);
        assert_true(state_of(refusals[i][0]) == 0);
    }
    assert_int_equal(call_twins(5), 0);
    assert_int_equal(game_loops(12), 19);
}

static void a_library_is_hooked_each_time_it_is_loaded(void **state)
{
    (void)state;
    assert_has(test_log, "hook plugin waits for the game to load libplug*.so");
    for (int round = 0; round < 4; round++) {
        void *plugin = dlopen(plugin_path, RTLD_NOW);
        int (*score)(int) = (int (*)(int))dlsym(plugin, "plugin_score");
        assert_int_equal(score(1), 1003);
        unflat_hooks_frame();
        dlclose(dlopen("libresolv.so.2", RTLD_NOW));
        unflat_hooks_frame();
        assert_true(score(1) == 1023 && state_of("plugin") == 1);
        dlclose(plugin);
        if (round % 2) {
            unflat_hooks_frame();
            assert_true(state_of("plugin") == 0);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_argument_becomes_a_live_value_and_a_state),
        cmocka_unit_test(a_result_set_before_the_call_replaces_it),
        cmocka_unit_test(arguments_of_every_width_and_place_arrive),
        cmocka_unit_test(a_field_is_changed_for_the_length_of_a_call),
        cmocka_unit_test(a_variable_is_followed_each_frame_even_while_it_dangles),
        cmocka_unit_test(a_pattern_finds_a_static_function_whose_caller_keeps_its_registers),
        cmocka_unit_test(the_caller_keeps_a_changed_argument_and_its_wide_registers),
        cmocka_unit_test(threads_share_a_hook),
        cmocka_unit_test(the_stack_unwinds_through_a_hook),
        cmocka_unit_test(instructions_that_depend_on_their_place_are_moved),
        cmocka_unit_test(code_that_the_game_can_write_stays_so),
        cmocka_unit_test(a_hook_that_cannot_be_placed_says_why_and_changes_nothing),
        cmocka_unit_test(a_library_is_hooked_each_time_it_is_loaded),
    };
    plugin_path = argv[argc - 1];
    return cmocka_run_group_tests(tests, start, NULL);
}
