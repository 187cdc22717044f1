#include "compositor/synthesis/scheduler.h"

#include "base/log.h"
#include "base/options.h"
#include "base/process.h"
#include "base/util.h"
#include "controls/aim.h"
#include "gpu/one_view.h"
#include "gpu/rays.h"
#include "gpu/synthesis_parameters.h"

#include <errno.h>
#include <string.h>

/* Less than this is about half a pixel, for an object a metre away. */
#define STILL_M 0.0005F
#define STILL_RADIANS 0.0005F
/* A spare may be this far off, which a brisk nod stays within: a new image might be late, and a repeat is further off
 * still. The runtime makes up for a turn. */
#define SPARE_M 0.01F
#define SPARE_RADIANS 0.05F
#define SPARE_PHASE 0.04F
/* What a batch with a spare costs, in batches without. */
#define SPARE_COST 1.5
/* The quality limiter takes an image with no synthesis for a quarter of one with `head`, but a warped one is all of it.
 */
#define WARP_COST 4
#define WITHOUT_SYNTHESIS "so late frames are repeated, and stereo from depth gives way to the flat screen"

static const char *const names[] = {[EFFORT_FULL] = "full", [EFFORT_HEAD] = "head", [EFFORT_OFF] = "off"};

static void *compile(void *context)
{
    struct scheduler *scheduler = context;
    scheduler->synthesiser = scheduler->gpu ? synthesiser_create(scheduler->gpu, scheduler->composer) : NULL;
    scheduler->has_failed = !scheduler->synthesiser;
    if (scheduler->has_failed)
        log_warn("frame synthesis cannot be set up%s, " WITHOUT_SYNTHESIS,
                 scheduler->gpu ? "" : " on a GPU without quad operations or extended storage formats");
    sem_post(&scheduler->compiled);
    return NULL;
}

enum readiness scheduler_readiness(struct scheduler *scheduler)
{
    pthread_t thread;
    if (!scheduler->compiler_started && sem_init(&scheduler->compiled, 0, 0) == 0 &&
        thread_start(&thread, "unflat-compile", compile, scheduler)) {
        /* A helper whose runtime hangs ends without its teardown, so nothing could be sure to join it. */
        pthread_detach(thread);
        scheduler->compiler_started = true;
    }
    if (scheduler->has_failed)
        return SYNTHESIS_IMPOSSIBLE;
    return scheduler->synthesiser ? SYNTHESIS_READY : SYNTHESIS_COMPILING;
}

void scheduler_finish(struct scheduler *scheduler)
{
    while (scheduler->compiler_started && sem_wait(&scheduler->compiled) != 0 && errno == EINTR)
        continue;
    synthesiser_destroy(scheduler->synthesiser);
}

static bool differ_by(const struct ipc_poses *from, const struct ipc_poses *to, float radians, float metres)
{
    for (int eye = 0; eye < 2; eye++) {
        mat4 a;
        mat4 b;
        view_rays(&from->views[eye], &from->origin, a);
        view_rays(&to->views[eye], &to->origin, b);
        for (int column = 0; column < 4; column++)
            if (glm_vec3_distance(a[column], b[column]) > (column < 3 ? 2 * radians : metres))
                return true;
    }
    return false;
}

static bool has_moved(const struct ipc_poses *from, const struct ipc_poses *to)
{
    return differ_by(from, to, STILL_RADIANS, STILL_M);
}

static bool can_pair(const struct ipc_slot *previous, const struct ipc_slot *current)
{
    if (!previous || !frames_continue(&previous->frame, &current->frame))
        return false;
    const struct ipc_image_info *a = &previous->images[IPC_PLANE_COLOUR].info;
    const struct ipc_image_info *b = &current->images[IPC_PLANE_COLOUR].info;
    return a->width == b->width && a->height == b->height;
}

static enum effort allowed_effort(const struct scheduler *scheduler)
{
    enum option_frame_interpolation chosen = options()->frame_interpolation;
    enum effort effort = chosen == INTERPOLATION_FULL   ? EFFORT_FULL
                         : chosen == INTERPOLATION_HEAD ? EFFORT_HEAD
                                                        : EFFORT_OFF;
    return MAX(effort, scheduler->quality_limiter.allowed);
}

/* The origin's tilt cancels the camera's, so it must be taken at the same moment. */
static void blend_tilt(struct synthesis_job *job)
{
    versor from;
    versor to;
    memcpy(from, job->previous->frame.poses.origin.orientation, sizeof from);
    memcpy(to, job->current->frame.poses.origin.orientation, sizeof to);
    if (glm_quat_dot(from, to) < 0)
        glm_vec4_negate(from);
    glm_vec4_lerp(from, to, job->phase, to);
    glm_quat_normalize(to);
    memcpy(job->poses.origin.orientation, to, sizeof to);
}

static void make_plain(struct shot *shot)
{
    const struct ipc_frame *frame = &shot->job.current->frame;
    shot->job.previous = NULL;
    shot->job.poses = frame_needs_warp(frame) ? shot->asked : frame->poses;
    shot->job.phase = 1;
    shot->effort = EFFORT_OFF;
}

/* For that many refreshes `ahead` of this one. */
static struct shot choose(struct scheduler *scheduler, const struct shot_request *request, int ahead)
{
    const struct ipc_frame *frame = &request->current->frame;
    const struct take *last = &scheduler->last;
    bool is_new = frame->number != last->number;
    enum effort allowed = allowed_effort(scheduler);
    struct shot shot = {{request->current, NULL, request->poses, 1, request->eye_extent}, EFFORT_OFF, request->poses};
    /* A game that keeps up has drawn each new frame for the very refresh that shows it. */
    bool wanted = frame->mode == IPC_MODE_STEREO && !request->plain && (!is_new || scheduler->cadence.slow);
    if (wanted && allowed == EFFORT_FULL && can_pair(request->previous, request->current))
        shot.job.phase = MAX(cadence_phase(&scheduler->cadence, ahead), is_new ? 0 : last->phase);
    if (request->previous && shot.job.phase < 1) {
        shot.job.previous = request->previous;
        shot.effort = EFFORT_FULL;
        if (origin_follows_camera(options()))
            blend_tilt(&shot.job);
    } else if (wanted && allowed != EFFORT_OFF &&
               (frame_needs_warp(frame) || has_moved(&frame->poses, &request->poses))) {
        shot.effort = EFFORT_HEAD;
    }
    if (shot.effort == EFFORT_OFF || scheduler_readiness(scheduler) != SYNTHESIS_READY)
        make_plain(&shot);
    /* With no synthesis, a frame is warped for the head's pose once, and then repeated. */
    if (shot.effort == EFFORT_OFF && frame_needs_warp(frame) && !is_new)
        shot.job.poses = last->poses;
    shot.fresh = is_new || shot.job.phase != last->phase || has_moved(&last->poses, &shot.job.poses);
    return shot;
}

struct shot scheduler_plan(struct scheduler *scheduler, const struct shot_request *request)
{
    const struct ipc_frame *frame = &request->current->frame;
    scheduler->period_ns = scheduler->period_ns ? MIN(scheduler->period_ns, request->period_ns) : request->period_ns;
    cadence_tick(&scheduler->cadence, request->now_ns, request->period_ns);
    cadence_frame(&scheduler->cadence, frame->number, frame->latch_ns);
    return choose(scheduler, request, 0);
}

static const struct compose_painter *record(struct scheduler *scheduler, VkCommandBuffer commands, struct shot *shot)
{
    const struct compose_painter *painter = NULL;
    bool is_warped = shot->effort != EFFORT_OFF || frame_needs_warp(&shot->job.current->frame);
    if (is_warped && !scheduler->has_failed &&
        !(painter = synthesiser_record(scheduler->synthesiser, commands, &shot->job))) {
        log_warn("there is no GPU memory for frame synthesis, " WITHOUT_SYNTHESIS);
        scheduler->has_failed = true;
        make_plain(shot);
    }
    return painter;
}

static struct take take_of(const struct shot *shot)
{
    return (struct take){shot->job.current->frame.number, shot->job.phase, shot->job.poses, shot->effort,
                         frame_needs_warp(&shot->job.current->frame)};
}

static void show(struct scheduler *scheduler, struct take take, bool is_spare)
{
    scheduler->last = take;
    scheduler->spare.number = 0;
    if (options()->log_frames)
        log_info("vr image: t=%.4f frame=%llu phase=%.3f synthesis=%s ahead=%d",
                 (double)scheduler->cadence.tick_ns / 1e9, (unsigned long long)take.number, (double)take.phase,
                 names[take.effort], is_spare);
}

const struct compose_painter *scheduler_record(struct scheduler *scheduler, VkCommandBuffer commands, struct shot *shot)
{
    const struct compose_painter *painter = record(scheduler, commands, shot);
    show(scheduler, take_of(shot), false);
    return painter;
}

/* A plain image goes to the runtime with its depth, which would not fit the spare. */
bool scheduler_wants_spare(const struct scheduler *scheduler, const struct shot *shot)
{
    return options()->synthesis_ahead && shot->effort != EFFORT_OFF && cadence_next_is_crowded(&scheduler->cadence);
}

bool scheduler_record_spare(struct scheduler *scheduler, VkCommandBuffer commands, const struct shot *shot,
                            struct ipc_poses *poses, const struct compose_painter **painter)
{
    struct shot_request request = {.current = shot->job.current,
                                   .previous = shot->job.previous,
                                   .poses = *poses,
                                   .eye_extent = shot->job.eye_extent};
    struct shot spare = choose(scheduler, &request, 1);
    if (!spare.fresh || scheduler->has_failed)
        return false;
    gpu_full_barrier(scheduler->gpu, commands);
    *painter = record(scheduler, commands, &spare);
    *poses = spare.job.poses;
    scheduler->spare = take_of(&spare);
    scheduler->spare_asked = spare.asked;
    return true;
}

bool scheduler_take_spare(struct scheduler *scheduler, const struct shot *shot, struct ipc_poses *poses)
{
    const struct take *spare = &scheduler->spare;
    /* No runtime makes up for a turn of the origin. */
    struct ipc_poses turned = shot->asked;
    turned.origin = scheduler->spare_asked.origin;
    if (spare->number != shot->job.current->frame.number || fabsf(spare->phase - shot->job.phase) > SPARE_PHASE ||
        has_moved(&turned, &shot->asked) || differ_by(&scheduler->spare_asked, &turned, SPARE_RADIANS, SPARE_M))
        return false;
    *poses = spare->poses;
    show(scheduler, *spare, true);
    return true;
}

void scheduler_measured(struct scheduler *scheduler, int64_t gpu_ns)
{
    if (scheduler->spare.number)
        gpu_ns = (int64_t)((double)gpu_ns / SPARE_COST);
    if (scheduler->last.effort == EFFORT_OFF && scheduler->last.is_from_one_view)
        gpu_ns /= WARP_COST;
    int64_t budget_ns = (int64_t)((double)scheduler->period_ns * options()->synthesis_budget);
    enum effort before = scheduler->quality_limiter.allowed;
    if (quality_limiter_note(&scheduler->quality_limiter, scheduler->last.effort, gpu_ns, budget_ns,
                             scheduler->cadence.tick_ns))
        log_info(
            "frame_interpolation steps %s to %s: an image takes %.2f ms of the GPU, and synthesis_budget allows %.2f",
            scheduler->quality_limiter.allowed > before ? "down" : "up", names[scheduler->quality_limiter.allowed],
            (double)gpu_ns / 1e6, (double)budget_ns / 1e6);
}
