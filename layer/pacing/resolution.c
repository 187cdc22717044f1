#include "pacing/resolution.h"

#include "base/util.h"
#include "pacing/units.h"

#include <math.h>

/* A verdict rests on this many frames and this much time, so that a hitch or a shader's compile has no say. */
#define LEAST_FRAMES 12
#define LEAST_SPAN_NS MILLISECONDS(400)

/* Fractions of the budget; the rest is the helper's and the compositor's. Between the two, the size stays, unless
 * frames are late all the same: those others may take more. */
#define FULL_LOAD 0.85
#define AIMED_LOAD 0.75
#define LATE_INTERVAL 1.1 /* of the budget */
#define MOST_LATE_FRACTION 0.125

#define FIRST_PATIENCE_NS WHOLE_SECONDS(2)
#define LONGEST_PATIENCE_NS WHOLE_SECONDS(512)
/* A step down this soon after a step up shows that the step up was a mistake. */
#define REGRET_NS WHOLE_SECONDS(30)

/* A step down must save this much of what fewer pixels promise, or the game is slow for another reason. */
#define LEAST_GAIN 0.2
#define FIRST_FUTILE_NS WHOLE_SECONDS(8)

void resolution_init(struct resolution *resolution, unsigned step)
{
    *resolution = (struct resolution){.step = step, .patience_ns = FIRST_PATIENCE_NS};
}

static int64_t longer(int64_t hold_ns, int64_t first_ns)
{
    return CLAMP(4 * hold_ns, first_ns, LONGEST_PATIENCE_NS);
}

static bool was_futile(const struct resolution *resolution, int64_t gpu_ns)
{
    double promised = 1 - pow((double)resolution->step / resolution->former_step, 2);
    return (double)gpu_ns > (double)resolution->former_gpu_ns * (1 - LEAST_GAIN * promised);
}

static unsigned step_down(struct resolution *resolution, unsigned step, int64_t gpu_ns, int64_t now_ns)
{
    if (now_ns < resolution->futile_until_ns || step >= resolution->step)
        return resolution->step;
    if (resolution->raised_ns && now_ns - resolution->raised_ns < MAX(REGRET_NS, resolution->patience_ns))
        resolution->patience_ns = longer(resolution->patience_ns, FIRST_PATIENCE_NS);
    else if (resolution->raised_ns)
        resolution->patience_ns = FIRST_PATIENCE_NS;
    resolution->raised_ns = 0;
    resolution->former_step = resolution->step;
    resolution->former_gpu_ns = gpu_ns;
    return step;
}

static unsigned choose(struct resolution *resolution, const struct resolution_frame *frame, int64_t gpu_ns)
{
    unsigned former = resolution->former_step;
    bool futile = former && was_futile(resolution, gpu_ns);
    resolution->former_step = 0;
    if (futile) {
        resolution->futile_hold_ns = longer(resolution->futile_hold_ns, FIRST_FUTILE_NS);
        resolution->futile_until_ns = frame->now_ns + resolution->futile_hold_ns;
        return former;
    }
    double load = (double)gpu_ns / (double)frame->budget_ns;
    unsigned fitting = (unsigned)CLAMP(resolution->step * sqrt(AIMED_LOAD / load), frame->least, frame->most);
    if (fitting <= resolution->step) {
        resolution->roomy_since_ns = 0;
        bool late = load > AIMED_LOAD && resolution->late_frames > MOST_LATE_FRACTION * resolution->frames;
        return load > FULL_LOAD || late ? step_down(resolution, fitting, gpu_ns, frame->now_ns) : resolution->step;
    }
    if (!resolution->roomy_since_ns)
        resolution->roomy_since_ns = resolution->since_ns;
    if (frame->now_ns - resolution->roomy_since_ns < resolution->patience_ns)
        return resolution->step;
    resolution->raised_ns = frame->now_ns;
    return fitting;
}

bool resolution_note(struct resolution *resolution, const struct resolution_frame *frame)
{
    unsigned step = resolution->step;
    bool judged = false;
    if (frame->gpu_ns > 0 && frame->step == step) {
        if (!resolution->gpu_ns.count) {
            resolution->since_ns = resolution->last_ns = frame->now_ns;
            resolution->frames = resolution->late_frames = 0;
        }
        resolution->frames++;
        resolution->late_frames +=
            (double)(frame->now_ns - resolution->last_ns) > LATE_INTERVAL * (double)frame->budget_ns;
        resolution->last_ns = frame->now_ns;
        recent_add(&resolution->gpu_ns, frame->gpu_ns);
        judged = resolution->gpu_ns.count >= LEAST_FRAMES && frame->now_ns - resolution->since_ns >= LEAST_SPAN_NS;
    }
    if (judged)
        step = choose(resolution, frame, recent_percentile(&resolution->gpu_ns, 60));
    if (step < frame->least || step > frame->most) {
        step = CLAMP(step, frame->least, frame->most);
        resolution->former_step = 0;
    }
    bool changed = step != resolution->step;
    if (judged || changed)
        resolution->gpu_ns = (struct recent){0};
    if (changed)
        resolution->roomy_since_ns = 0;
    resolution->step = step;
    return changed;
}
