#include "pacing/pacer.h"

#include "base/util.h"
#include "pacing/grid.h"
#include "pacing/units.h"

/* For a thread to wake, and for a frame a little slower than the recent ones. */
#define MARGIN_NS MICROSECONDS(400)
/* From publishing poses until the game may start on them. */
#define PUBLISH_NS MICROSECONDS(200)
#define FIRST_TRIAL_NS WHOLE_SECONDS(2)
#define MOST_RETREATS 8
#define FORGIVEN_NS WHOLE_SECONDS(300)
/* Three misses within this time are more than one image in 1,000 at any rate up to 144 Hz. */
#define MISS_MEMORY_NS WHOLE_SECONDS(20)

void pacer_game_frame(struct pacer *pacer, int64_t start_ns, int64_t latch_ns, int64_t ready_ns)
{
    if (start_ns <= 0 || ready_ns < start_ns)
        return;
    recent_add(&pacer->game_ns, MIN(ready_ns - start_ns, WHOLE_SECONDS(1)));
    recent_add(&pacer->latch_ns, MIN(CLAMP(latch_ns, start_ns, ready_ns) - start_ns, WHOLE_SECONDS(1)));
}

void pacer_composed(struct pacer *pacer, int64_t duration_ns)
{
    recent_add(&pacer->compose_ns, duration_ns);
}

void pacer_missed(struct pacer *pacer, int64_t now_ns)
{
    if (!pacer->is_inline || now_ns == pacer->misses_ns[2])
        return;
    pacer->misses_ns[0] = pacer->misses_ns[1];
    pacer->misses_ns[1] = pacer->misses_ns[2];
    pacer->misses_ns[2] = now_ns;
}

/* Each retreat from inline doubles the time for which it must seem to fit before it is tried again. */
static void choose_mode(struct pacer *pacer, int64_t now_ns, int64_t need_ns, int64_t room_ns)
{
    if (pacer->is_inline) {
        bool missing = pacer->misses_ns[0] > pacer->since_ns && now_ns - pacer->misses_ns[0] < MISS_MEMORY_NS;
        if (need_ns <= room_ns && !missing)
            return;
        pacer->retreats = now_ns - pacer->since_ns > FORGIVEN_NS ? 1 : MIN(pacer->retreats + 1, MOST_RETREATS);
        pacer->is_inline = false;
        pacer->since_ns = now_ns;
    } else if (pacer->game_ns.count < RECENT_SIZE || need_ns > room_ns * 9 / 10) {
        pacer->since_ns = now_ns;
    } else if (now_ns - pacer->since_ns >= FIRST_TRIAL_NS << pacer->retreats) {
        pacer->is_inline = true;
        pacer->since_ns = now_ns;
    }
}

/* A game animates by its own clock, so a start that jumped about would show as judder. */
static void follow_game(struct pacer *pacer, const struct frame_timing *frame_timing)
{
    int64_t period_ns = frame_timing->period_ns;
    int64_t usual_ns = recent_percentile(&pacer->game_ns, 50);
    /* Room for the slow frames, but not so much that the quick ones would sometimes be in time for the wake before. */
    int64_t most_ns = MAX(recent_percentile(&pacer->game_ns, 5) + period_ns * 3 / 4, usual_ns + MARGIN_NS);
    int64_t wanted_ns = MIN(recent_percentile(&pacer->game_ns, 99) + MARGIN_NS, most_ns);
    /* Any earlier, and the game's work reaches the GPU just ahead of the last refresh's composing. On a GPU that lets
     * nothing overtake, that costs the image, where a slow frame would only have been made up for. */
    int64_t clear_ns = recent_percentile(&pacer->latch_ns, 1) + period_ns - MARGIN_NS;
    if (pacer->lead_ns > clear_ns && recent_percentile(&pacer->compose_ns, 100) > period_ns / 2)
        pacer->keep_clear_until_ns = frame_timing->wake_ns + FORGIVEN_NS;
    if (frame_timing->wake_ns < pacer->keep_clear_until_ns && usual_ns + MARGIN_NS < clear_ns)
        wanted_ns = MIN(wanted_ns, clear_ns);
    /* A frame that spans several refreshes spans no more than it must, as each may have an image to make. */
    int64_t latch_ns = recent_percentile(&pacer->latch_ns, 10);
    int64_t spanned = (usual_ns - latch_ns + 2 * MARGIN_NS) / period_ns + 1;
    int64_t composed_ns = latch_ns + spanned * period_ns - MARGIN_NS - recent_percentile(&pacer->compose_ns, 5);
    if (spanned > 1)
        wanted_ns = MIN(wanted_ns, MAX(composed_ns, usual_ns + MARGIN_NS));
    pacer->lead_ns += CLAMP(wanted_ns - pacer->lead_ns, -period_ns / 128, period_ns / 16);
}

struct pacer_plan pacer_plan(struct pacer *pacer, const struct frame_timing *frame_timing,
                             const struct pacer_request *request)
{
    int64_t period_ns = frame_timing->period_ns;
    int64_t earliest_ns = frame_timing->steady_ns + PUBLISH_NS;
    /* A runtime with no known grid needs the rest of the refresh for itself. */
    int64_t finish_ns = request->target_ns ? request->target_ns : frame_timing->steady_ns + period_ns * 2 / 3;
    int64_t last_take_ns = finish_ns - recent_percentile(&pacer->compose_ns, 95) - MARGIN_NS;

    follow_game(pacer, frame_timing);
    if (request->mode == PACER_AUTO && !request->half_rate && !request->capped) {
        choose_mode(pacer, frame_timing->wake_ns, recent_percentile(&pacer->game_ns, 95) + MARGIN_NS,
                    last_take_ns - earliest_ns);
    } else {
        pacer->is_inline = request->mode == PACER_INLINE;
        pacer->since_ns = frame_timing->wake_ns;
    }

    struct pacer_plan plan = {pacer->is_inline, frame_timing->wake_ns, frame_timing->wake_ns, .interval_ns = period_ns};
    if (plan.is_inline) {
        plan.take_ns = CLAMP(last_take_ns, frame_timing->wake_ns, phase_deadline(frame_timing->wake_ns, period_ns));
        plan.start_ns = request->target_ns ? MAX(last_take_ns - pacer->lead_ns, earliest_ns) : earliest_ns;
        plan.locate_ns = CLAMP(plan.start_ns - PUBLISH_NS, frame_timing->wake_ns, plan.take_ns);
    } else {
        int64_t latch_lead_ns = pacer->lead_ns - recent_percentile(&pacer->latch_ns, 50);
        plan.start_ns = frame_timing->steady_ns - pacer->lead_ns;
        plan.ahead = (unsigned)CLAMP(latch_lead_ns / period_ns + 1, 1, 4);
    }
    if (request->half_rate) {
        plan.interval_ns *= 2;
        plan.start_ns -= (int64_t)(frame_timing->count % 2) * period_ns;
    }
    return plan;
}
