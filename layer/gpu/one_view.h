/* Frames whose one layer is not an eye's image, so that the synthesiser must make both eyes from it. */
#pragma once

#include "base/options.h"
#include "ipc/frame.h"

static inline bool frame_needs_warp(const struct ipc_frame *frame)
{
    return frame->method == IPC_METHOD_DEPTH && frame->view_count == 1 && frame->mode != IPC_MODE_SCREEN;
}

/* Whether both eyes are shown its one layer as it is. */
static inline bool frame_is_monoscopic(const struct ipc_frame *frame)
{
    return frame->mode == IPC_MODE_STEREO && frame->view_count == 1 && !frame_needs_warp(frame);
}

/* How many layers of a frame's colour and depth are in use, and the view that each was drawn from. */
uint32_t frame_layer_count(const struct ipc_frame *frame);
struct view frame_layer_view(const struct ipc_frame *frame, uint32_t layer);

/* Before a frame is shown. It changes only one that needs the warp. That goes to the flat screen if it lacks depth or a
 * field of view, or without `can_warp`. In the cinema it gets the cinema's cameras for its views. */
void one_view_settle(struct ipc_frame *frame, const struct options *options, bool can_warp);

/* With `guesses_projection`, the inverse depth that the nearest things are given: they lie on the cinema's screen. */
float one_view_nearest_guess(const struct ipc_frame *frame, const struct options *options);
