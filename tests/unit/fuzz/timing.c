/* Damaged logs, damaged SteamVR settings and absurd frame times. */
#include "mutate.h"
#include "report.h"
#include "steamvr.h"

#include "base/util.h"
#include "pacing/frame_timing.h"
#include "pacing/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define LINE                                                                                                           \
    "09:00:00.000 helper info: vr pacing: t=1.0 hz=120.0 mode=inline ticks=120 rendered=110 interpolated=8 late=1 "    \
    "missed=1 repeats=1 gpu_ms=0.60 encode_ms=0.25 end_phase=after:300 grid=yes wanted_fps=120.0 game_gpu_ms=2.0\n"

// clang-format off
static const char *const pieces[] = {
    "=", " ", "\n", "-", "e38", "e-45", "nan", "inf", "999999999", "0", "0x1p", "hz=1 ", "\"", "{", "}", "[[[[[[[[[[[[[[[[",
    "null", "\\u", ":", ",", "vr pacing: ", "\xef\xbb\xbf", NULL};
// clang-format on

static long rounds;

static void any_log_that_is_read_can_be_plotted(void **state)
{
    (void)state;
    size_t read = 0, broken = 0;
    for (long round = 0; round < rounds; round++) {
        struct input text = mutated(LINE LINE LINE, 3 * strlen(LINE), pieces);
        char *plot = NULL;
        size_t size = 0;
        struct report_log log = {0};
        FILE *in = fmemopen(text.data, text.size, "r"), *out = open_memstream(&plot, &size);
        assert_true(report_read(&log, in));
        if (log.count)
            report_plot(&log, out);
        fclose(in);
        fclose(out);
        assert_true(!strstr(plot, "nan") && !strstr(plot, "inf"));
        read += log.count;
        broken += log.broken;
        free(plot);
        free(log.lines);
    }
    assert_true(read > 0 && broken > 0);
}

static void a_setting_matches_only_if_its_number_is_there(void **state)
{
    (void)state;
    long matched = 0;
    for (long round = 0; round < rounds; round++) {
        static const char sample[] =
            "{\"other\": [1, {\"a\": \"b\"}], \"steam.app.1\": {\"rate\": 120, \"size\": 1728.0}}";
        const struct input text = mutated(sample, strlen(sample), pieces);
        struct steamvr_setting setting = {"rate", 120};
        steamvr_compare(text.data, "steam.app.1", &setting, 1);
        assert_true(!setting.matches || strtod(setting.found, NULL) == 120);
        matched += setting.matches;
    }
    assert_in_range(matched, 1, rounds - 1);
}

static int64_t absurd(void)
{
    static const int64_t edges[] = {0, -1, 1, INT64_MIN, INT64_MAX, 8333333};
    return pick(2) ? edges[pick(COUNT_OF(edges))] : (int64_t)((uint64_t)random() << pick(40));
}

static void no_answer_of_a_runtime_moves_a_time_far(void **state)
{
    (void)state;
    struct frame_timing frame_timing = {0};
    for (int64_t round = 0, now_ns = WHOLE_SECONDS(1); round < rounds; round++, now_ns += (int64_t)pick(30000000)) {
        frame_timing_wake(&frame_timing, now_ns, absurd(), absurd(), absurd());
        assert_in_range(frame_timing.period_ns, MILLISECONDS(1), MILLISECONDS(100));
        assert_in_range(frame_timing.display_ns, now_ns, now_ns + MILLISECONDS(250));
        assert_in_range(frame_timing.steady_ns, now_ns - frame_timing.period_ns, now_ns + frame_timing.period_ns);
    }
}

int main(int count, char **arguments)
{
    rounds = (long)fuzz_start(count, arguments, 5000);
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_log_that_is_read_can_be_plotted),
                                       cmocka_unit_test(a_setting_matches_only_if_its_number_is_there),
                                       cmocka_unit_test(no_answer_of_a_runtime_moves_a_time_far)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
