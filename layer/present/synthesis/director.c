#include "present/synthesis/director.h"

#include "base/log.h"
#include "base/options.h"
#include "base/process.h"
#include "base/util.h"
#include "controls/aim.h"
#include "present/compose/rays.h"
#include "present/synthesis/parameters.h"

#include <string.h>

/* Less than this is about half a pixel, for a thing a metre away. */
#define STILL_M 0.0005F
#define STILL_RADIANS 0.0005F

static const char *const names[] = {[EFFORT_FULL] = "full", [EFFORT_HEAD] = "head", [EFFORT_OFF] = "off"};

static void *compile(void *context)
{
    struct director *director = context;
    director->synthesiser = director->gpu ? synthesiser_create(director->gpu, director->composer) : NULL;
    if (!director->synthesiser)
        log_warn("frame synthesis cannot be set up, so late frames are repeated");
    return NULL;
}

static bool is_ready(struct director *director)
{
    if (!director->compiler_started)
        director->compiler_started = thread_start(&director->compiler, "unflat-compile", compile, director);
    return director->synthesiser && !director->out_of_memory;
}

void director_finish(struct director *director)
{
    if (director->compiler_started)
        pthread_join(director->compiler, NULL);
    synthesiser_destroy(director->synthesiser);
}

static bool has_moved(const struct link_poses *from, const struct link_poses *to)
{
    for (int eye = 0; eye < 2; eye++) {
        mat4 a;
        mat4 b;
        view_rays(&from->views[eye], &from->origin, a);
        view_rays(&to->views[eye], &to->origin, b);
        for (int column = 0; column < 4; column++)
            if (glm_vec3_distance(a[column], b[column]) > (column < 3 ? 2 * STILL_RADIANS : STILL_M))
                return true;
    }
    return false;
}

static bool can_pair(const struct link_slot *previous, const struct link_slot *current)
{
    if (!previous || !frames_continue(&previous->frame, &current->frame))
        return false;
    const struct link_image_info *a = &previous->images[LINK_PLANE_COLOUR].info;
    const struct link_image_info *b = &current->images[LINK_PLANE_COLOUR].info;
    return a->width == b->width && a->height == b->height;
}

static enum effort allowed_effort(const struct director *director)
{
    enum option_frame_interpolation chosen = options()->frame_interpolation;
    enum effort effort = chosen == INTERPOLATION_FULL   ? EFFORT_FULL
                         : chosen == INTERPOLATION_HEAD ? EFFORT_HEAD
                                                        : EFFORT_OFF;
    return MAX(effort, director->governor.allowed);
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
    shot->job = (struct synthesis_job){shot->job.current, NULL, shot->job.current->frame.poses, 1};
    shot->effort = EFFORT_OFF;
}

struct shot director_plan(struct director *director, const struct shot_request *request)
{
    const struct link_frame *frame = &request->current->frame;
    bool is_new = frame->number != director->number;
    director->period_ns = director->period_ns ? MIN(director->period_ns, request->period_ns) : request->period_ns;
    cadence_tick(&director->cadence, request->now_ns, request->period_ns);
    cadence_frame(&director->cadence, frame->number, frame->latch_ns);

    enum effort allowed = allowed_effort(director);
    struct shot shot = {{request->current, NULL, request->poses, 1}, EFFORT_OFF};
    /* A game that keeps up has drawn each new frame for the very refresh that shows it. */
    bool wanted = frame->mode == LINK_MODE_STEREO && !request->plain && (!is_new || director->cadence.slow);
    if (wanted && allowed == EFFORT_FULL && can_pair(request->previous, request->current))
        shot.job.phase = MAX(cadence_phase(&director->cadence), is_new ? 0 : director->phase);
    if (request->previous && shot.job.phase < 1) {
        shot.job.previous = request->previous;
        shot.effort = EFFORT_FULL;
        if (origin_follows_camera(options()))
            blend_tilt(&shot.job);
    } else if (wanted && allowed != EFFORT_OFF && has_moved(&frame->poses, &request->poses)) {
        shot.effort = EFFORT_HEAD;
    }
    if (shot.effort == EFFORT_OFF || !is_ready(director))
        make_plain(&shot);
    shot.fresh = is_new || shot.job.phase != director->phase || has_moved(&director->poses, &shot.job.poses);
    return shot;
}

const struct compose_painter *director_record(struct director *director, VkCommandBuffer commands, struct shot *shot)
{
    const struct compose_painter *painter = NULL;
    if (shot->effort != EFFORT_OFF && !(painter = synthesiser_record(director->synthesiser, commands, &shot->job))) {
        log_warn("there is no GPU memory for frame synthesis, so late frames are repeated");
        director->out_of_memory = true;
        make_plain(shot);
    }
    director->number = shot->job.current->frame.number;
    director->phase = shot->job.phase;
    director->poses = shot->job.poses;
    director->effort = shot->effort;
    if (options()->log_frames)
        log_info("vr image: t=%.4f frame=%llu phase=%.3f synthesis=%s", (double)director->cadence.tick_ns / 1e9,
                 (unsigned long long)director->number, (double)director->phase, names[shot->effort]);
    return painter;
}

void director_measured(struct director *director, int64_t gpu_ns)
{
    int64_t budget_ns = (int64_t)((double)director->period_ns * options()->synthesis_budget);
    enum effort before = director->governor.allowed;
    if (governor_note(&director->governor, director->effort, gpu_ns, budget_ns, director->cadence.tick_ns))
        log_info(
            "frame_interpolation steps %s to %s: an image takes %.2f ms of the GPU, and synthesis_budget allows %.2f",
            director->governor.allowed > before ? "down" : "up", names[director->governor.allowed],
            (double)gpu_ns / 1e6, (double)budget_ns / 1e6);
}
