#include "ladder/start.h"

static enum ladder_cause untouched_because(const struct start_request *request)
{
    const struct history *history = &request->history;
    if (request->chosen != STEREO_METHOD_AUTO)
        return request->chosen == STEREO_METHOD_DEPTH ? LADDER_CHOSEN : LADDER_BEST;
    if (history->seen & SEEN_FEATURES_USED && request->features != GPU_FEATURES_STEREO)
        return LADDER_FEATURES;
    if (setback_holds(&history->geometry))
        return history->cause;
    return request->lacks_headset ? LADDER_NO_HEADSET : LADDER_BEST;
}

/* A game that lacks an extension just ends, and no Vulkan call says why. So a start with something hidden is noted as
 * a trial, which the first present passes. */
static struct start_plan plan_trial(const struct start_request *request)
{
    const struct history *history = &request->history;
    const bool is_native = request->engine == ENGINE_NATIVE;
    struct start_plan plan = {LEVEL_CARRIED, .trial_passed = SEEN_CARRIED_PASSED};
    if (is_native && !(history->seen & SEEN_FEATURES_IDLE))
        plan = (struct start_plan){LEVEL_ESSENTIAL, .trial_passed = SEEN_ESSENTIAL_PASSED};
    if (history->seen & plan.trial_passed)
        return (struct start_plan){plan.level};
    /* What counts as a use is among the essential extensions, which a native game had from the first. */
    if (setback_holds(&history->hiding))
        return (struct start_plan){LEVEL_ALL, .after_failed_start = true, .offers_extra = !is_native};
    return plan;
}

struct start_plan start_plan(const struct start_request *request)
{
    const enum ladder_cause untouched = untouched_because(request);
    if (request->features == GPU_FEATURES_STEREO)
        return (struct start_plan){LEVEL_CARRIED, untouched};
    if (request->features == GPU_FEATURES_ALL || untouched != LADDER_BEST)
        return (struct start_plan){LEVEL_ALL, untouched, .offers_extra = true};
    if (request->chosen == STEREO_METHOD_GEOMETRY || request->engine == ENGINE_OLD_API)
        return (struct start_plan){LEVEL_CARRIED};
    return plan_trial(request);
}
