#include "compositor/synthesis/quality_limiter.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define HZ 120
#define PERIOD_NS (INT64_C(1000000000) / HZ)
#define BUDGET_NS 4000000

struct run {
    struct quality_limiter quality_limiter;
    int64_t now_ns;
    int changes;
};

/* Costs are for each effort, in budgets. Every other image is a plain one, as at 60 frames a second. */
static void play(struct run *run, int seconds, const double costs[3], double spikes)
{
    for (int i = 0; i < seconds * HZ; i++) {
        enum effort effort = i % 2 ? EFFORT_OFF : run->quality_limiter.allowed;
        double cost = drand48() < spikes ? 3 : costs[effort];
        run->now_ns += PERIOD_NS;
        run->changes +=
            quality_limiter_note(&run->quality_limiter, effort, (int64_t)(cost * BUDGET_NS), BUDGET_NS, run->now_ns);
    }
}

static void spikes_change_nothing(void **state)
{
    (void)state;
    struct run run = {0};
    play(&run, 3600, (double[]){0.8, 0.3, 0.08}, 0.01);
    assert_int_equal(run.changes, 0);
}

static void steps_down_within_a_second_and_stays(void **state)
{
    (void)state;
    struct run some = {0};
    struct run none = {0};
    for (int seconds = 1; seconds <= 3600; seconds *= 3600) {
        play(&some, seconds, (double[]){1.1, 0.45, 0.11}, 0);
        play(&none, seconds, (double[]){5, 2, 0.5}, 0);
        assert_true(some.quality_limiter.allowed == EFFORT_HEAD && some.changes == 1);
        assert_true(none.quality_limiter.allowed == EFFORT_OFF && none.changes == 2);
    }
}

static void steps_up_when_there_is_time_again(void **state)
{
    (void)state;
    struct run run = {0};
    play(&run, 5, (double[]){5, 2, 0.5}, 0);
    play(&run, 60, (double[]){0.5, 0.2, 0.05}, 0);
    assert_true(run.quality_limiter.allowed == EFFORT_FULL && run.changes == 4);
}

static void misleading_costs_are_tried_ever_more_rarely(void **state)
{
    (void)state;
    struct run run = {0};
    play(&run, 3600, (double[]){1.5, 0.1, 0.02}, 0);
    assert_in_range(run.changes, 3, 11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spikes_change_nothing),
        cmocka_unit_test(steps_down_within_a_second_and_stays),
        cmocka_unit_test(steps_up_when_there_is_time_again),
        cmocka_unit_test(misleading_costs_are_tried_ever_more_rarely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
