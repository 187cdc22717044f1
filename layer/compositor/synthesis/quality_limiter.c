#include "compositor/synthesis/quality_limiter.h"

#include "base/units.h"
#include "base/util.h"

#define STRIKES_OUT 18
#define FIRST_HOLD_NS WHOLE_SECONDS(10)
#define LONGEST_HOLD_NS WHOLE_SECONDS(3600)

/* Roughly what each effort costs, in plain images. */
static const double weights[] = {[EFFORT_FULL] = 10, [EFFORT_HEAD] = 4, [EFFORT_OFF] = 1};

bool quality_limiter_note(struct quality_limiter *quality_limiter, enum effort effort, int64_t cost_ns,
                          int64_t budget_ns, int64_t now_ns)
{
    double plain_ns = (double)cost_ns / weights[effort];
    quality_limiter->plain_ns += quality_limiter->plain_ns ? (plain_ns - quality_limiter->plain_ns) / 32 : plain_ns;

    /* Up to one image in four may run over, which lets shader compiles and other programs' spikes pass. */
    if (effort != EFFORT_OFF && cost_ns > budget_ns)
        quality_limiter->strikes += 3;
    else if (effort != EFFORT_OFF && effort <= quality_limiter->allowed)
        quality_limiter->strikes = MAX(quality_limiter->strikes - 1, 0);

    if (quality_limiter->strikes >= STRIKES_OUT) {
        quality_limiter->allowed = effort == EFFORT_FULL ? EFFORT_HEAD : EFFORT_OFF;
        quality_limiter->strikes = 0;
        quality_limiter->hold_ns = CLAMP(quality_limiter->hold_ns * 4, FIRST_HOLD_NS, LONGEST_HOLD_NS);
        quality_limiter->held_until_ns = now_ns + quality_limiter->hold_ns;
        return true;
    }
    if (quality_limiter->allowed == EFFORT_FULL || now_ns < quality_limiter->held_until_ns ||
        quality_limiter->plain_ns * weights[quality_limiter->allowed - 1] > 0.7 * (double)budget_ns)
        return false;
    quality_limiter->allowed--;
    quality_limiter->strikes = 0;
    quality_limiter->held_until_ns = now_ns + FIRST_HOLD_NS;
    return true;
}
