#include "compositor/synthesis/cadence.h"

#include "base/util.h"

#include <stdlib.h>

/* Across more refreshes than this (30 frames a second at 144 Hz are 4.8), too much changes for the motion to be found.
 */
#define LONGEST_GAP_PERIODS 5.5

void cadence_tick(struct cadence *cadence, int64_t now_ns, int64_t period_ns)
{
    int64_t periods = (now_ns - cadence->tick_ns + period_ns / 2) / period_ns;
    int64_t expected_ns = cadence->tick_ns + periods * period_ns;
    cadence->tick_ns = cadence->period_ns ? expected_ns + (now_ns - expected_ns) / 8 : now_ns;
    cadence->period_ns = period_ns;
}

static bool is_stall(const struct cadence *cadence, int64_t gap_ns)
{
    return gap_ns <= 0 || (double)gap_ns > LONGEST_GAP_PERIODS * (double)cadence->period_ns;
}

/* The delay that serves every recent frame, but at most 0.6 refreshes more than serves the average one: rates that do
 * not divide need half a refresh, and one late frame must not delay the rest. */
static void note_need(struct cadence *cadence, int64_t need_ns)
{
    if (cadence->need_count >= CADENCE_MEMORY)
        need_ns = MIN(need_ns, cadence->delay_ns + cadence->period_ns);
    cadence->needs_ns[cadence->need_count++ % CADENCE_MEMORY] = need_ns;
    int64_t count = CLAMP(cadence->need_count, 1, CADENCE_MEMORY);
    int64_t sum_ns = 0;
    for (int i = 0; i < count; i++) {
        sum_ns += cadence->needs_ns[i];
        need_ns = MAX(need_ns, cadence->needs_ns[i]);
    }
    cadence->delay_ns = MIN(need_ns, sum_ns / count + cadence->period_ns * 3 / 5);
}

void cadence_frame(struct cadence *cadence, uint64_t number, int64_t latch_ns)
{
    if (number == cadence->number)
        return;
    int64_t frames = cadence->number && number > cadence->number ? (int64_t)(number - cadence->number) : 0;
    int64_t gap_ns = frames ? (latch_ns - cadence->latch_ns) / frames : 0;
    cadence->number = number;
    cadence->latch_ns = latch_ns;
    cadence->stamps_ns[0] = cadence->stamps_ns[1];
    cadence->stamps_ns[1] = latch_ns;
    if (gap_ns <= 0)
        return;

    /* One long frame must not make a game that keeps up look slow. */
    int64_t step_ns = cadence->interval_ns        ? MIN(gap_ns, 2 * cadence->interval_ns)
                      : is_stall(cadence, gap_ns) ? cadence->period_ns
                                                  : gap_ns;
    if (!is_stall(cadence, gap_ns)) {
        /* A steady game starts its frames more evenly than it submits them. */
        int64_t error_ns = latch_ns - (cadence->stamps_ns[0] + cadence->interval_ns);
        if (llabs(error_ns) < cadence->interval_ns / 8)
            cadence->stamps_ns[1] -= error_ns - error_ns / 4;
        note_need(cadence, cadence->tick_ns - cadence->period_ns - cadence->stamps_ns[0]);
    }
    cadence->interval_ns += cadence->interval_ns ? (step_ns - cadence->interval_ns) / 12 : step_ns;
    cadence->slow = cadence->interval_ns * 100 > cadence->period_ns * (cadence->slow ? 107 : 115);
}

bool cadence_next_is_crowded(const struct cadence *cadence)
{
    int64_t next_ns = cadence->tick_ns + cadence->period_ns, slack_ns = cadence->period_ns / 4;
    bool drawing = cadence->latch_ns + cadence->interval_ns < next_ns + slack_ns;
    return cadence->slow && drawing && next_ns - slack_ns < cadence->stamps_ns[1] + cadence->delay_ns;
}

float cadence_phase(const struct cadence *cadence, int ahead)
{
    int64_t gap_ns = cadence->stamps_ns[1] - cadence->stamps_ns[0];
    if (!cadence->slow || !cadence->need_count || is_stall(cadence, gap_ns))
        return 1;
    int64_t tick_ns = cadence->tick_ns + ahead * cadence->period_ns;
    float phase = (float)(tick_ns - cadence->delay_ns - cadence->stamps_ns[0]) / (float)gap_ns;
    /* So near, the game's own image is the better one. */
    bool arrived = (1 - phase) * (float)gap_ns < 0.05F * (float)cadence->period_ns;
    /* A new frame always shows a little, however uneven the game: the delay stays under one frame. */
    return arrived ? 1 : MAX(phase, 1.0F / 32);
}
