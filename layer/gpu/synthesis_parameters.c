#include "gpu/synthesis_parameters.h"

#include "base/util.h"
#include "gpu/one_view.h"
#include "gpu/rays.h"

#include <string.h>

/* More than this in one frame is a cut or a teleport. */
#define LARGEST_TURN 0.5F
#define LARGEST_STEP_M 10.0F
/* So is a shorter one that comes out of nowhere: more than this, beyond a few times the frame before's. */
#define SUDDEN_TURN 0.15F
#define SUDDEN_STEP_M 0.5F
#define SUDDEN_TIMES 3
/* The search's queues hold both surfaces of every coarsest cell, and in a small image this many. */
#define LEAST_QUEUE 12288
/* A weapon that is drawn with a depth range of its own can seem nearer than this. */
#define NEAREST_M 0.1F
/* From one view such a weapon would be where the eyes cannot fuse it, with a hole beside it as wide as itself. */
#define ONE_VIEW_NEAREST_M 0.5F
/* Over a few frames that were skipped, as at a hitch of the helper's, the camera is taken to have gone on evenly. */
#define LONGEST_REMEMBERED_GAP 4

uint32_t parameters_lay_out(struct synthesis_parameters *parameters, uint32_t width, uint32_t height,
                            uint32_t pyramid_size[2])
{
    int32_t across = (int32_t)(width + SYNTHESIS_CELL - 1) / SYNTHESIS_CELL;
    int32_t down = (int32_t)(height + SYNTHESIS_CELL - 1) / SYNTHESIS_CELL;
    int32_t x = 0;
    int32_t cells = 0;
    for (int region = 0; region <= SYNTHESIS_LEVELS; region++) {
        int32_t span = 1 << MAX(region - 1, 0);
        struct synthesis_region *out = &parameters->regions[region];
        *out = (struct synthesis_region){x, cells, {(across + span - 1) / span, (down + span - 1) / span}};
        cells += 2 * out->cells[0] * out->cells[1];
        x += region ? across * SYNTHESIS_CELL >> region : 0;
    }
    const int32_t *coarsest = parameters->regions[SYNTHESIS_LEVELS].cells;
    parameters->most_queued = (uint32_t)MAX(2 * 2 * coarsest[0] * coarsest[1], LEAST_QUEUE);
    parameters->size[0] = (float)width;
    parameters->size[1] = (float)height;
    pyramid_size[0] = (uint32_t)x;
    pyramid_size[1] = (uint32_t)down * SYNTHESIS_CELL / 2;
    for (int i = 0; i < 2; i++) {
        parameters->pixel_uv[i] = 1 / parameters->size[i];
        parameters->pyramid_texel[i] = 1 / (float)pyramid_size[i];
    }
    return (uint32_t)cells;
}

uint32_t parameters_tile(struct synthesis_parameters *parameters, uint32_t width, uint32_t height)
{
    const uint32_t size[] = {width, height};
    for (int i = 0; i < 2; i++) {
        parameters->target_size[i] = (float)size[i];
        parameters->tile_count[i] = (int32_t)(size[i] + SYNTHESIS_CELL - 1) / SYNTHESIS_CELL;
    }
    return (uint32_t)(2 * parameters->tile_count[0] * parameters->tile_count[1]);
}

static void camera_motion(const struct ipc_frame *frame, mat4 motion)
{
    glm_mat4_identity(motion);
    if (frame->has_motion)
        memcpy(motion, frame->camera_motion, sizeof(mat4));
}

struct stride {
    float turn;
    float step_m;
};

static struct stride stride_of(const struct ipc_frame *frame)
{
    mat4 motion;
    camera_motion(frame, motion);
    return (struct stride){acosf(CLAMP((glm_mat4_trace3(motion) - 1) / 2, -1, 1)), glm_vec3_norm(motion[3])};
}

static bool camera_goes_on(const struct ipc_frame *previous, const struct ipc_frame *current)
{
    struct stride before = stride_of(previous);
    struct stride now = stride_of(current);
    return now.turn < MIN(LARGEST_TURN, SUDDEN_TURN + SUDDEN_TIMES * before.turn) &&
           now.step_m < MIN(LARGEST_STEP_M, SUDDEN_STEP_M + SUDDEN_TIMES * before.step_m);
}

static bool are_drawn_alike(const struct ipc_frame *a, const struct ipc_frame *b)
{
    return a->method == b->method && a->view_count == b->view_count && a->has_depth == b->has_depth;
}

bool frames_continue(const struct ipc_frame *previous, const struct ipc_frame *current)
{
    bool are_in_stereo = previous->mode == IPC_MODE_STEREO && current->mode == IPC_MODE_STEREO;
    return are_in_stereo && current->number == previous->number + 1 && are_drawn_alike(previous, current) &&
           camera_goes_on(previous, current);
}

/* That part of a motion, with the camera turning evenly and going straight. */
static void part_of(mat4 motion, float part, mat4 out)
{
    versor turn;
    glm_mat4_quat(motion, turn);
    glm_vec4_scale(turn, turn[3] < 0 ? -1 : 1, turn);
    float sine = glm_vec3_norm(turn);
    float half_angle = part * atan2f(sine, turn[3]);
    glm_vec3_scale(turn, sine > 0 ? sinf(half_angle) / sine : 0, turn);
    turn[3] = cosf(half_angle);
    glm_quat_mat4(turn, out);

    mat4 camera;
    glm_mat4_copy(motion, camera);
    glm_inv_tr(camera);
    glm_mat4_mulv3(out, camera[3], 0, out[3]);
    glm_vec3_scale(out[3], -part, out[3]);
}

static void layer_rays(const struct ipc_frame *frame, uint32_t layer, mat4 rays)
{
    struct view view = frame_layer_view(frame, layer);
    view_rays(&view, &frame->poses.origin, rays);
}

/* From a point of the image with those rays, through a motion in the camera's space, to a layer of a frame. */
static void between(mat4 from_rays, mat4 motion, const struct ipc_frame *to, uint32_t layer, mat4 out)
{
    mat4 to_image;
    layer_rays(to, layer, to_image);
    glm_mat4_inv(to_image, to_image);
    glm_mat4_mulN((mat4 *[]){&to_image, (mat4 *)motion, (mat4 *)from_rays}, 3, out);
}

void parameters_remember(struct synthesis_parameters *parameters, const struct ipc_frame *remembered,
                         const struct ipc_frame *current)
{
    uint64_t gap = remembered ? current->number - remembered->number : 0;
    bool knows_motion = current->has_motion && !current->guesses_projection;
    parameters->memory_half ^= 1;
    parameters->remembers =
        knows_motion && gap > 0 && gap <= LONGEST_REMEMBERED_GAP && camera_goes_on(remembered, current);
    if (!parameters->remembers)
        return;
    mat4 step, back, rays;
    camera_motion(current, step);
    part_of(step, (float)gap, back);
    glm_inv_tr(back);
    layer_rays(current, 0, rays);
    between(rays, back, remembered, 0, parameters->to_remembered);
    glm_mat4_inv(parameters->to_remembered, parameters->from_remembered);
}

static void set_footprint(struct synthesis_parameters *parameters, const struct view *source, const struct view *target)
{
    for (int axis = 0; axis < 2; axis++) {
        const float *from = &source->fov[axis ? 2 : 0], *to = &target->fov[axis ? 2 : 0];
        parameters->footprint[axis] = (tanf(to[1]) - tanf(to[0])) / (tanf(from[1]) - tanf(from[0])) *
                                      parameters->size[axis] / parameters->target_size[axis];
    }
}

void parameters_aim(struct synthesis_parameters *parameters, const struct ipc_frame *previous,
                    const struct ipc_frame *current, const struct ipc_poses *poses, float phase)
{
    parameters->paired = previous != NULL;
    parameters->back = previous ? 1 - phase : 0;
    parameters->view_count = frame_layer_count(current);
    parameters->depth_is_relative = frame_needs_warp(current) && current->guesses_projection;
    if (parameters->depth_is_relative)
        parameters->most_inverse_depth = one_view_nearest_guess(current, options());
    else if (frame_needs_warp(current))
        parameters->most_inverse_depth = 1 / ONE_VIEW_NEAREST_M;
    else
        parameters->most_inverse_depth = current->has_depth ? 1 / NEAREST_M : 0;
    struct view source = frame_layer_view(current, 0);
    set_footprint(parameters, &source, &poses->views[0]);

    /* How a still point moves in the camera's space, between the three times. */
    mat4 current_to_previous[2] = {GLM_MAT4_IDENTITY_INIT, GLM_MAT4_IDENTITY_INIT};
    mat4 target_to_current[2] = {GLM_MAT4_IDENTITY_INIT, GLM_MAT4_IDENTITY_INIT};
    mat4 target_to_previous = GLM_MAT4_IDENTITY_INIT;
    if (previous) {
        mat4 motion;
        camera_motion(current, motion);
        glm_mat4_inv(motion, current_to_previous[SYNTHESIS_WORLD]);
        part_of(motion, phase, target_to_previous);
        glm_inv_tr(target_to_previous);
        glm_mat4_mul(motion, target_to_previous, target_to_current[SYNTHESIS_WORLD]);
    }
    const struct ipc_frame *before = previous ? previous : current;
    for (uint32_t eye = 0; eye < 2; eye++) {
        mat4 drawn, target;
        layer_rays(current, eye, drawn);
        view_rays(&poses->views[eye], &poses->origin, target);
        typeof(parameters->eyes[0]) *out = &parameters->eyes[eye];
        for (int base = 0; base < 2; base++) {
            between(drawn, current_to_previous[base], before, eye, out->to_previous[base]);
            between(target, target_to_current[base], current, eye, out->from_target[base]);
            between(target, target_to_current[base], current, 1 - eye, out->other_eye[base]);
            glm_mat4_inv(out->from_target[base], out->to_target[base]);
        }
        between(target, target_to_previous, before, eye, out->previous_of_target);
    }
}
