/* Damaged profiles, through the options, the states and the hooks' declarations, patterns and scripts. */
#include "../base/scratch.h"
#include "../hooks/host.h"
#include "hook.h"
#include "mutate.h"

#include "base/settings.h"

#include <fcntl.h>

static const char sample[] =
    "[exe:game]\n"
    "world_scale = 40\nenv.A = 1\nwhen.zoomed.mode = cinema\nwhen.zoomed.dump_frames = 1,2\n"
    "draw_rules = hud: vertex a1 pass 320 x 240 blend add, hidden: fragment 0xb2 texture 8x8 order 2-5\n"
    "corrections_off = sky, a1:projection\n"
    "hook.wide.builds = any\nhook.wide.symbol = fov\nhook.wide.signature = float fov(const struct view *view, int n)\n"
    "hook.wide.before = if n > 2 && !state.zoomed: n = min(n, 3) & 0xf, float[view + 8] = degrees(hand_yaw)\n"
    "hook.wide.after = result = max(result, needed_fov_x) / -(1 + uint8_t[view])\n"
    "hook.flag.pattern = 48 8b 05 ?? ?? ?? ?? 85 c0\nhook.flag.module = libgame.so\nhook.flag.enabled = true\n"
    "hook.flag.each_frame = state.zoomed = int[address + 4] == 1, double[base + 16] = sqrt(2)\n";

// clang-format off
static const char *const pieces[] = {
    "\n", " ", "=", ".", ",", ":", "(", ")", "[", "]", "*", "-", "!", "?? ", "0x", "ff ", "1e308", "99999999999999999999",
    "if ", "result", "state.", "min(", "int64_t[", "unsigned ", "long ", "void", "::", "&", "\"", "\xc2\xa0", "hook.x.",
    "when.", "\nhook.wide.before = ", "\nhook.flag.pattern = ", NULL};
// clang-format on

static unsigned long count;
static hooks_value any_state;

static hooks_value *find_state(const char *name)
{
    (void)name;
    return &any_state;
}

/* Returns whether the hook was accepted. One that is not must have been explained. */
static bool try_hook(const struct rules *rules, const char *name, const int *pipe)
{
    struct hooks_host host = test_host;
    host.state = find_state;
    test_log[0] = '\0';
    struct hook *hook = hook_create(name, rules, &host);
    assert_true(!hook == !!test_log[0]);
    if (!hook)
        return false;
    uint64_t arguments[PARAMETERS_MAX] = {0};
    struct script *scripts[] = {hook->intercept.before, hook->intercept.after, hook->each_frame};
    for (int i = 0; i < 3; i++) {
        script_run(scripts[i], &(struct call){arguments, .pipe = pipe});
        script_destroy(scripts[i]);
    }
    free(hook);
    return true;
}

static void ignore(const char *message, void *context)
{
    (void)message, (void)context;
}

static void a_hook_is_run_or_explained(void **state)
{
    (void)state;
    struct settings_sources sources = {.config = "user.ini", .identity.exe = "game", .report = ignore};
    unsigned long accepted = 0;
    int ends[2];
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    for (unsigned long i = 0; i < count; i++) {
        const struct input file = mutated(sample, strlen(sample), pieces);
        input_save(&file, sources.config);
        struct settings *settings = settings_create(&sources);
        assert_non_null(settings_in_states(settings, "zoomed wide "));
        accepted += try_hook(&settings->rules, "wide", ends) + try_hook(&settings->rules, "flag", ends);
        settings_destroy(settings);
    }
    assert_in_range(accepted, count / 4, 2 * count - count / 4);
}

int main(int argc, char **argv)
{
    count = fuzz_start(argc, argv, 3000);
    const struct CMUnitTest tests[] = {scratch_test(a_hook_is_run_or_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
