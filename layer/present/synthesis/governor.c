#include "present/synthesis/governor.h"

#include "base/units.h"
#include "base/util.h"

#define STRIKES_OUT 18
#define FIRST_HOLD_NS WHOLE_SECONDS(10)
#define LONGEST_HOLD_NS WHOLE_SECONDS(3600)

/* Roughly what each effort costs, in plain images. */
static const double weights[] = {[EFFORT_FULL] = 10, [EFFORT_HEAD] = 4, [EFFORT_OFF] = 1};

bool governor_note(struct governor *governor, enum effort effort, int64_t cost_ns, int64_t budget_ns, int64_t now_ns)
{
    double plain_ns = (double)cost_ns / weights[effort];
    governor->plain_ns += governor->plain_ns ? (plain_ns - governor->plain_ns) / 32 : plain_ns;

    /* Up to one image in four may run over, which lets shader compiles and other programs' spikes pass. */
    if (effort != EFFORT_OFF && cost_ns > budget_ns)
        governor->strikes += 3;
    else if (effort != EFFORT_OFF && effort <= governor->allowed)
        governor->strikes = MAX(governor->strikes - 1, 0);

    if (governor->strikes >= STRIKES_OUT) {
        governor->allowed = effort == EFFORT_FULL ? EFFORT_HEAD : EFFORT_OFF;
        governor->strikes = 0;
        governor->hold_ns = CLAMP(governor->hold_ns * 4, FIRST_HOLD_NS, LONGEST_HOLD_NS);
        governor->held_until_ns = now_ns + governor->hold_ns;
        return true;
    }
    if (governor->allowed == EFFORT_FULL || now_ns < governor->held_until_ns ||
        governor->plain_ns * weights[governor->allowed - 1] > 0.7 * (double)budget_ns)
        return false;
    governor->allowed--;
    governor->strikes = 0;
    governor->held_until_ns = now_ns + FIRST_HOLD_NS;
    return true;
}
