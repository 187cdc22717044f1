#include "compositor/synthesis/parameters.h"

#include "base/util.h"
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

bool frames_continue(const struct ipc_frame *previous, const struct ipc_frame *current)
{
    struct stride before = stride_of(previous);
    struct stride now = stride_of(current);
    return previous->mode == IPC_MODE_STEREO && current->mode == IPC_MODE_STEREO &&
           current->number == previous->number + 1 && current->view_count == previous->view_count &&
           current->has_depth == previous->has_depth &&
           now.turn < MIN(LARGEST_TURN, SUDDEN_TURN + SUDDEN_TIMES * before.turn) &&
           now.step_m < MIN(LARGEST_STEP_M, SUDDEN_STEP_M + SUDDEN_TIMES * before.step_m);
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

/* From a point of one image, through a motion in the camera's space, to the other image. */
static void between(const struct ipc_poses *from, int from_eye, mat4 motion, const struct ipc_poses *to, int to_eye,
                    mat4 out)
{
    mat4 from_rays;
    mat4 to_image;
    view_rays(&from->views[from_eye], &from->origin, from_rays);
    view_rays(&to->views[to_eye], &to->origin, to_image);
    glm_mat4_inv(to_image, to_image);
    glm_mat4_mulN((mat4 *[]){&to_image, (mat4 *)motion, &from_rays}, 3, out);
}

void parameters_aim(struct synthesis_parameters *parameters, const struct ipc_frame *previous,
                    const struct ipc_frame *current, const struct ipc_poses *poses, float phase)
{
    parameters->paired = previous != NULL;
    parameters->back = previous ? 1 - phase : 0;
    parameters->view_count = current->view_count > 1 ? 2 : 1;
    parameters->most_inverse_depth = current->has_depth ? 1 / NEAREST_M : 0;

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
    const struct ipc_poses *now = &current->poses;
    const struct ipc_poses *before = previous ? &previous->poses : now;
    for (int eye = 0; eye < 2; eye++) {
        typeof(parameters->eyes[0]) *out = &parameters->eyes[eye];
        for (int base = 0; base < 2; base++) {
            between(now, eye, current_to_previous[base], before, eye, out->to_previous[base]);
            between(poses, eye, target_to_current[base], now, eye, out->from_target[base]);
            between(poses, eye, target_to_current[base], now, 1 - eye, out->other_eye[base]);
            glm_mat4_inv(out->from_target[base], out->to_target[base]);
        }
        between(poses, eye, target_to_previous, before, eye, out->previous_of_target);
    }
}
