#include "gpu/one_view.h"

#include "controls/cinema.h"

#include <string.h>

uint32_t frame_layer_count(const struct ipc_frame *frame)
{
    return frame->view_count > 1 ? 2 : 1;
}

struct view frame_layer_view(const struct ipc_frame *frame, uint32_t layer)
{
    if (frame->method != IPC_METHOD_DEPTH)
        return frame->poses.views[layer < frame_layer_count(frame) ? layer : 0];
    struct view own = {frame->poses.origin};
    for (int edge = 0; edge < 4; edge++)
        own.fov[edge] = atanf(frame->game_tangents[edge]);
    return own;
}

static bool has_view(const struct ipc_frame *frame)
{
    const float *tangents = frame->game_tangents;
    return tangents[1] > tangents[0] && tangents[2] > tangents[3];
}

void one_view_settle(struct ipc_frame *frame, const struct options *options, bool can_warp)
{
    if (!frame_needs_warp(frame))
        return;
    /* The cinema's cameras keep the picture's shape, whatever angle it is taken to have. */
    if (frame->guesses_projection && !has_view(frame))
        memcpy(frame->game_tangents, (float[]){-1, 1, 1, -1}, sizeof frame->game_tangents);
    if (!can_warp || !frame->has_depth || !has_view(frame))
        frame->mode = IPC_MODE_SCREEN;
    if (frame->mode != IPC_MODE_CINEMA)
        return;
    float convergence_m = frame->guesses_projection ? cinema_nearest_convergence_m(options, frame->game_tangents)
                                                    : cinema_convergence_m(options, frame->game_tangents);
    cinema_views(&frame->poses.origin, frame->game_tangents, options->stereo ? options->cinema_separation : 0,
                 convergence_m, frame->poses.views);
}

float one_view_nearest_guess(const struct ipc_frame *frame, const struct options *options)
{
    return 1 / cinema_nearest_convergence_m(options, frame->game_tangents);
}
