#include "camera/stereo.h"

#include "base/util.h"
#include "camera/eyes.h"
#include "camera/hold.h"
#include "camera/light_lists.h"
#include "camera/marks.h"
#include "camera/motion.h"
#include "camera/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FRAMES_TO_LEAVE_STEREO 5
#define JITTER_PIXELS 1.1f
#define JITTER_FRAMES 4

struct jitter {
    struct projection projection;
    float centre[2];      /* that it jitters about */
    uint32_t frames_left; /* before the centre counts as steady */
};

struct stereo {
    struct vote votes[CAMERA_MAX_VOTES];
    uint32_t vote_count;
    bool votes_counted;
    bool has_camera; /* in this frame */
    const char *give_up;

    struct camera cameras[EYE_BLOCK_CAMERAS];
    uint32_t camera_count; /* 0 until there has been one */
    struct jitter jitter;  /* as the last frame ended */
    uint32_t frames_left;  /* before a game that draws no 3D goes back to the screen */

    bool filled_stereo;
    float to_eye[2][4][4];      /* eye_screen_space.to_eye, as last filled */
    float to_last_eye[2][4][4]; /* and as it was when the frame before ended */
    bool has_last_eye;
    float world_scale; /* as last filled */
    struct scale_guess guess;
    struct transforms transforms[2];
    uint32_t newest_transforms;
    struct camera_path path;
    struct hold hold, filled_hold; /* as the last frame ended, and as last filled */
    struct pose filled_origin;
    bool has_marks; /* as last filled */
    struct marks marks;
};

struct stereo *stereo_create(void)
{
    struct stereo *stereo = calloc(1, sizeof *stereo);
    if (stereo)
        stereo->world_scale = 1;
    return stereo;
}

void stereo_destroy(struct stereo *stereo)
{
    free(stereo);
}

bool stereo_last_camera(const struct stereo *stereo, struct camera *camera)
{
    *camera = stereo->cameras[0];
    return stereo->camera_count > 0;
}

void stereo_resume(struct stereo *stereo, const struct camera *camera)
{
    stereo->cameras[0] = *camera;
    stereo->camera_count = 1;
}

static bool are_alike(const struct vote *a, const struct vote *b)
{
    return !memcmp((const void *)a->placed, (const void *)b->placed, sizeof a->placed) &&
           a->camera.draw.writes_depth == b->camera.draw.writes_depth &&
           a->camera.draw.abstains == b->camera.draw.abstains;
}

bool stereo_vote(struct stereo *stereo, const struct spirv_matrices *matrices, const struct stereo_draw *draw)
{
    struct vote vote;
    if (!(draw->weight > 0) || !isnormal(draw->viewport[0]) || !isnormal(draw->viewport[1]) ||
        !vote_init(&vote, matrices, draw))
        return false;
    stereo->votes_counted = false;
    struct vote *last = &stereo->votes[stereo->vote_count ? stereo->vote_count - 1 : 0];
    if (stereo->vote_count && are_alike(last, &vote)) {
        last->camera.draw.weight += draw->weight;
        return true;
    }
    if (stereo->vote_count == CAMERA_MAX_VOTES) {
        /* Thins the votes evenly, so that late draws have their say too. */
        stereo->vote_count /= 2;
        for (uint32_t i = 0; i < stereo->vote_count; i++) {
            stereo->votes[i] = stereo->votes[stereo->votes[2 * i].camera.draw.abstains ? 2 * i + 1 : 2 * i];
            stereo->votes[i].camera.draw.weight *= 2;
        }
    }
    stereo->votes[stereo->vote_count++] = vote;
    return true;
}

static void count_votes(struct stereo *stereo)
{
    if (stereo->votes_counted)
        return;
    stereo->votes_counted = true;
    struct camera previous = stereo->cameras[0];
    uint32_t count = camera_elect(stereo->votes, stereo->vote_count, stereo->camera_count ? &previous : NULL,
                                  stereo->cameras, &stereo->give_up);
    if (!count)
        return;
    stereo->camera_count = count;
    stereo->has_camera = true;
    stereo->frames_left = FRAMES_TO_LEAVE_STEREO;
    scale_start(&stereo->guess, &stereo->cameras[0], stereo->votes, stereo->vote_count);
}

/* Anti-aliasing moves the projection's centre by less than a pixel from frame to frame. A steady offset, such as
 * Direct3D 9's half pixel, is no jitter, and neither is the drift of an off-centre view that zooms. */
static struct jitter next_jitter(const struct stereo *stereo)
{
    const struct camera *world = &stereo->cameras[0];
    const struct projection *now = &world->projection;
    const struct projection *before = &stereo->jitter.projection;
    struct jitter next = stereo->jitter;
    next.projection = *now;
    if (next.frames_left > 0)
        next.frames_left--;
    for (int axis = 0; axis < 2; axis++) {
        float pixel = 2 / fabsf(world->draw.viewport[axis]);
        if (before->scale[axis] > 0 && fabsf(now->centre[axis] - before->centre[axis]) > 0.02f * pixel)
            next.frames_left = JITTER_FRAMES;
    }
    for (int axis = 0; axis < 2; axis++) {
        float reach = JITTER_PIXELS * 2 / fabsf(world->draw.viewport[axis]);
        bool zooms = fabsf(before->scale[axis] / now->scale[axis] - 1) > 1e-5f;
        if (next.frames_left && fabsf(now->centre[axis]) < reach)
            next.centre[axis] = 0;
        else if (!next.frames_left || zooms || fabsf(now->centre[axis] - next.centre[axis]) > reach)
            next.centre[axis] = now->centre[axis];
    }
    return next;
}

static void copy_cameras(const struct stereo *stereo, struct camera cameras[EYE_BLOCK_CAMERAS])
{
    struct jitter jitter = next_jitter(stereo);
    memcpy(cameras, stereo->cameras, sizeof stereo->cameras);
    for (uint32_t i = 0; i < 2 * stereo->camera_count; i++) {
        float centre = jitter.projection.centre[i % 2];
        bool shares = fabsf(cameras[i / 2].projection.centre[i % 2] - centre) < 1e-5f;
        cameras[i / 2].jitter[i % 2] = shares ? centre - jitter.centre[i % 2] : 0;
    }
}

bool stereo_is_other_view(const struct stereo *stereo, const struct spirv_matrices *matrices)
{
    const float margin = 0.12f; /* water may be drawn from a slightly wider view */
    const struct projection *world = &stereo->cameras[0].projection;
    struct vote vote;
    if (!vote_init(&vote, matrices, &(struct stereo_draw){0}) || !vote.rigid || vote.camera.oblique ||
        vote_fits(&vote, world))
        return false;
    const float *scale = vote.camera.projection.scale;
    return fabsf(scale[0] / world->scale[0] - 1) > margin || fabsf(scale[1] / world->scale[1] - 1) > margin;
}

void stereo_sustain(struct stereo *stereo)
{
    stereo->frames_left = FRAMES_TO_LEAVE_STEREO;
}

float stereo_world_scale(const struct stereo *stereo)
{
    return stereo->world_scale;
}

bool stereo_wants_depth(const struct stereo *stereo)
{
    return stereo->frames_left && stereo->guess.depth_frames < SCALE_DEPTH_FRAMES;
}

void stereo_add_depth(struct stereo *stereo, const struct stereo_depths *depths)
{
    if (stereo->camera_count && stereo_wants_depth(stereo))
        scale_add_depth(&stereo->guess, &stereo->cameras[0], depths->stored, COUNT_OF(depths->stored));
    if (stereo->has_marks)
        marks_add_depth(&stereo->marks, depths);
}

static void lock_horizon(struct stereo *stereo, struct stereo_eyes *eyes)
{
    /* The yaw is kept through a menu, so that the world comes back where it was. */
    bool follows = eyes->horizon_lock || eyes->hold_world;
    stereo->filled_hold = follows ? stereo->hold : (struct hold){.yaw_rad = stereo->hold.yaw_rad};
    if (follows && stereo->has_camera) {
        struct transforms now;
        float motion[16];
        transforms_init(&now, stereo->votes, stereo->vote_count, &stereo->cameras[0]);
        bool known = motion_between(&stereo->transforms[stereo->newest_transforms], &now, stereo->world_scale, motion);
        stereo->filled_hold = eyes->hold_world
                                  ? hold_step(&stereo->hold, &now, known ? motion : NULL)
                                  : (struct hold){horizon_step(&stereo->hold.horizon, &now, known ? motion : NULL)};
    }
    if (eyes->hold_world)
        eyes->origin = hold_origin(&stereo->filled_hold, &eyes->origin, eyes->horizon_lock);
    else if (eyes->horizon_lock)
        eyes->origin = horizon_origin(&stereo->filled_hold.horizon, &eyes->origin);
    stereo->filled_origin = eyes->origin;
}

void stereo_fill_block(struct stereo *stereo, const struct stereo_eyes *given, struct eye_block *block)
{
    struct stereo_eyes levelled = *given;
    const struct stereo_eyes *eyes = &levelled;
    struct camera cameras[EYE_BLOCK_CAMERAS] = {{
        .projection = {.scale = {1, 1}, .depth_slope = 1, .depth_offset = -0.1f},
        .draw = {.viewport = {1, 1}, .up = -1},
    }};
    count_votes(stereo);
    if (stereo->camera_count) {
        copy_cameras(stereo, cameras);
        float scale = eyes->world_scale > 0 ? eyes->world_scale : stereo->guess.units_per_metre;
        stereo->world_scale = scale > 0 ? scale : stereo->world_scale;
    }
    lock_horizon(stereo, &levelled);
    if (eyes->scope) {
        levelled.views[1] = scope_view(&eyes->origin, 1 / cameras[0].projection.scale[1]);
        for (int i = 0; i < 3; i++)
            levelled.views[1].pose.position[i] += eyes->scope_offset_m[i];
    }
    stereo->filled_stereo = eyes->live && stereo->frames_left;
    bool moves = stereo->filled_stereo && !eyes->check;
    block->stereo = stereo->filled_stereo;
    stereo->has_marks = eyes->has_marks;
    if (eyes->has_marks)
        marks_fill_block(&stereo->marks, cameras[0].draw.up, stereo->world_scale, block);
    eyes_fill_block(cameras, moves ? stereo->camera_count : 1, moves ? eyes : NULL, stereo->world_scale, block);
    if (eyes->has_light_lists)
        light_lists_fill_block(&cameras[0], moves ? eyes : NULL, stereo->world_scale, block);
    memcpy(stereo->to_eye, block->screen.to_eye, sizeof stereo->to_eye);
    memcpy(block->screen.to_last_eye, stereo->has_last_eye ? stereo->to_last_eye : stereo->to_eye,
           sizeof stereo->to_eye);
}

static void describe_camera(struct stereo *stereo, struct stereo_frame *frame)
{
    struct camera cameras[EYE_BLOCK_CAMERAS];
    copy_cameras(stereo, cameras);
    camera_tangents(&cameras[0], frame->game_tangents);
    frame->game_fov[0] = atanf(frame->game_tangents[1]) - atanf(frame->game_tangents[0]);
    frame->game_fov[1] = atanf(frame->game_tangents[2]) - atanf(frame->game_tangents[3]);
    float ends[2];
    camera_stored_depth(&cameras[0], ends);
    frame->depth_to_inverse[0] = stereo->world_scale / ends[1];
    frame->depth_to_inverse[1] = -ends[0] * frame->depth_to_inverse[0];
}

void stereo_end_frame(struct stereo *stereo, struct stereo_frame *frame)
{
    count_votes(stereo);
    *frame = (struct stereo_frame){
        .stereo = stereo->filled_stereo,
        .has_camera = stereo->has_camera,
        .give_up = stereo->give_up,
        .origin = stereo->filled_origin,
        .camera_yaw_rad = stereo->filled_hold.yaw_rad,
        .world_scale = stereo->world_scale,
        .camera_motion = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
    };
    if (stereo->camera_count)
        describe_camera(stereo, frame);

    const struct transforms *before = &stereo->transforms[stereo->newest_transforms];
    stereo->newest_transforms ^= 1;
    struct transforms *now = &stereo->transforms[stereo->newest_transforms];
    transforms_init(now, stereo->votes, stereo->has_camera ? stereo->vote_count : 0, &stereo->cameras[0]);
    frame->has_motion = motion_between(before, now, stereo->world_scale, frame->camera_motion);
    motion_extend_path(&stereo->path, frame->has_motion ? frame->camera_motion : NULL);
    frame->camera_path = stereo->path;

    if (stereo->has_camera) {
        scale_end_frame(&stereo->guess, &stereo->cameras[0]);
        stereo->jitter = next_jitter(stereo);
    } else if (stereo->frames_left) {
        stereo->frames_left--;
    }
    memcpy(stereo->to_last_eye, stereo->to_eye, sizeof stereo->to_eye);
    stereo->has_last_eye = stereo->filled_stereo;
    stereo->hold = stereo->filled_hold;
    if (stereo->has_marks)
        marks_step(&stereo->marks);
    stereo->vote_count = 0;
    stereo->give_up = NULL;
    stereo->has_camera = false;
}
