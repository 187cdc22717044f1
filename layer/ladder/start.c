#include "ladder/start.h"

static enum ladder_cause untouched_because(const struct start_request *request)
{
    if (request->chosen != STEREO_METHOD_AUTO)
        return request->chosen == STEREO_METHOD_DEPTH ? LADDER_CHOSEN : LADDER_BEST;
    if (request->seen & SEEN_FEATURES_USED && request->features != GPU_FEATURES_STEREO)
        return LADDER_FEATURES;
    if (request->seen & SEEN_WRONG_PICTURE)
        return LADDER_WRONG_PICTURE;
    if (request->seen & SEEN_NO_MEMORY)
        return LADDER_NO_MEMORY;
    if (request->seen & SEEN_LASTING_FAULT)
        return LADDER_FAULT;
    return request->lacks_headset ? LADDER_NO_HEADSET : LADDER_BEST;
}

/* A game that lacks an extension just ends, and no Vulkan call says why. So a start with something hidden is noted as
 * a trial, which the first present passes. */
static struct start_plan plan_trial(const struct start_request *request)
{
    struct start_plan plan = {request->engine == ENGINE_NATIVE ? LEVEL_ESSENTIAL : LEVEL_CARRIED,
                              .trial = SEEN_FIRST_TRIAL, .trial_passed = SEEN_FIRST_TRIAL_PASSED};
    if (request->seen & SEEN_FEATURES_IDLE)
        plan = (struct start_plan){LEVEL_CARRIED, .trial = SEEN_SECOND_TRIAL, .trial_passed = SEEN_SECOND_TRIAL_PASSED};
    if (request->seen & plan.trial && !(request->seen & plan.trial_passed))
        return (struct start_plan){LEVEL_ALL, .after_failed_start = true};
    return plan;
}

struct start_plan start_plan(const struct start_request *request)
{
    const enum ladder_cause untouched = untouched_because(request);
    if (request->features == GPU_FEATURES_STEREO)
        return (struct start_plan){LEVEL_CARRIED, untouched};
    if (request->features == GPU_FEATURES_ALL || untouched != LADDER_BEST)
        return (struct start_plan){LEVEL_ALL, untouched};
    if (request->chosen == STEREO_METHOD_GEOMETRY || request->engine == ENGINE_OLD_API)
        return (struct start_plan){LEVEL_CARRIED};
    return plan_trial(request);
}
