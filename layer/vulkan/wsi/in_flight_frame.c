#include "vulkan/wsi/in_flight_frame.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "base/units.h"
#include "gpu/one_view.h"
#include "vulkan/object/objects.h"
#include "vulkan/wsi/frame_images.h"
#include "vulkan/wsi/session.h"
#include "vulkan/wsi/window_check.h"

#include <string.h>

/* Longer than a GPU's driver lets it hang before it reports the device lost. */
#define GPU_PATIENCE_NS WHOLE_SECONDS(30)
#define FENCE_SLICE_NS MILLISECONDS(100)

/* False if the device is lost. Vulkan promises the one or the other in a finite time. To give up sooner would let the
 * game free what the GPU has yet to read, as after a process was stopped for a while. */
static bool await_gpu(struct in_flight_frame *in_flight, struct output *output)
{
    struct device *device = output->device;
    for (int64_t start_ns = clock_now_ns();;) {
        VkResult result =
            device->vk.WaitForFences(device->handle, 1, &in_flight->commands.fence, VK_TRUE, FENCE_SLICE_NS);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
            return result == VK_SUCCESS;
        if (result != VK_TIMEOUT)
            clock_sleep_until(clock_now_ns() + FENCE_SLICE_NS);
        if (clock_now_ns() - start_ns > GPU_PATIENCE_NS)
            log_warn_once("the GPU has not finished the game's frame in 30 s");
    }
}

static void hand_on(struct in_flight_frame *in_flight, struct output *output, bool ran)
{
    if (in_flight->slot >= 0) {
        bool sent = ran && frame_images_send(&output->slots[in_flight->slot], output, &in_flight->frame);
        session_publish(in_flight->slot, sent ? &in_flight->frame : NULL, in_flight->dump);
    }
    in_flight->slot = -1;
    if (in_flight->is_checked)
        window_check_collect(output, in_flight->window_dump.dump, ran);
    in_flight->is_checked = false;
    window_dump_finish(&in_flight->window_dump, output, ran);
    window_dump_finish(&in_flight->capture_dump, output, ran);
}

static void read_sight(struct in_flight_frame *in_flight, const struct output *output)
{
    const struct depth_reader *reader = &in_flight->depth;
    const float *depths = reader->samples.bytes, *depth_to_inverse = reader->depth_to_inverse;
    const size_t on_line = OUTPUT_DEPTH_SAMPLES - HAND_REGION_SAMPLES;
    if (reader->sight.slope > 0)
        in_flight->frame.aim_distance_m = sight_distance(&reader->sight, depths, on_line, depth_to_inverse);
    output->device->modes.hand_clearance =
        hand_region_clearance(&reader->hand_region, depths + on_line, HAND_REGION_SAMPLES, depth_to_inverse);
}

static void describe_depths(const struct in_flight_frame *in_flight, struct stereo_depths *depths)
{
    const struct ipc_frame *frame = &in_flight->frame;
    depths->view = frame_layer_view(frame, 0);
    depths->origin = frame->poses.origin;
    memcpy(depths->stored, in_flight->depth.samples.bytes, sizeof depths->stored);
    memcpy(depths->game_tangents, frame->game_tangents, sizeof depths->game_tangents);
    memcpy(depths->depth_to_inverse, in_flight->depth.depth_to_inverse, sizeof depths->depth_to_inverse);
}

static void *run_fence_thread(void *context)
{
    struct output *output = context;
    pthread_mutex_lock(&output->lock);
    while (output->in_flight || !output->stopping) {
        struct in_flight_frame *in_flight = output->in_flight;
        if (!in_flight) {
            pthread_cond_wait(&output->changed, &output->lock);
            continue;
        }
        pthread_mutex_unlock(&output->lock);
        bool ran = await_gpu(in_flight, output);
        if (ran && in_flight->gathers_depth && in_flight->depth.on_sight)
            read_sight(in_flight, output);
        hand_on(in_flight, output, ran);
        session_count_in_flight(-1, in_flight->dump);

        pthread_mutex_lock(&output->lock);
        if (ran && in_flight->gathers_depth && !in_flight->depth.on_sight) {
            describe_depths(in_flight, &output->depth_samples);
            output->has_depth_samples = true;
        }
        *in_flight->presented_id = MAX(*in_flight->presented_id, in_flight->present_id);
        in_flight->is_pending = false;
        output->in_flight = in_flight->next;
        output->retired++;
        pthread_cond_broadcast(&output->changed);
    }
    pthread_mutex_unlock(&output->lock);
    return NULL;
}

bool fence_thread_start(struct output *output)
{
    pthread_mutex_lock(&output->lock);
    if (!output->fence_thread_runs)
        output->fence_thread_runs = thread_start(&output->fence_thread, "unflat-fences", run_fence_thread, output);
    bool runs = output->fence_thread_runs;
    pthread_mutex_unlock(&output->lock);
    return runs;
}

void fence_thread_stop(struct output *output)
{
    if (!output->fence_thread_runs)
        return;
    pthread_mutex_lock(&output->lock);
    output->stopping = true;
    pthread_cond_broadcast(&output->changed);
    pthread_mutex_unlock(&output->lock);
    pthread_join(output->fence_thread, NULL);
}

void in_flight_frame_submit(struct in_flight_frame *in_flight, struct output *output)
{
    session_count_in_flight(1, in_flight->dump);
    pthread_mutex_lock(&output->lock);
    struct in_flight_frame **last = &output->in_flight;
    while (*last)
        last = &(*last)->next;
    *last = in_flight;
    in_flight->next = NULL;
    in_flight->is_pending = true;
    output->submitted++;
    pthread_mutex_unlock(&output->lock);
    /* Only now, or the fence thread would wake just to wait for the lock. */
    pthread_cond_broadcast(&output->changed);
}

void in_flight_frame_await(struct in_flight_frame *in_flight, struct output *output)
{
    pthread_mutex_lock(&output->lock);
    while (in_flight->is_pending)
        pthread_cond_wait(&output->changed, &output->lock);
    pthread_mutex_unlock(&output->lock);
}

void in_flight_frames_await(struct output *output)
{
    pthread_mutex_lock(&output->lock);
    for (uint64_t submitted = output->submitted; output->retired < submitted;)
        pthread_cond_wait(&output->changed, &output->lock);
    pthread_mutex_unlock(&output->lock);
}

void in_flight_frames_drain(struct device *device)
{
    struct output *output = device->output;
    if (!output)
        return;
    pthread_rwlock_wrlock(&output->submitting);
    pthread_rwlock_unlock(&output->submitting);
    in_flight_frames_await(output);
}

void in_flight_frame_cancel(struct in_flight_frame *in_flight, struct output *output)
{
    hand_on(in_flight, output, false);
}

void in_flight_frame_finish(struct in_flight_frame *in_flight, struct output *output)
{
    commands_finish(&in_flight->commands, output->device);
    depth_reader_finish(&in_flight->depth, &output->device->gpu);
    program_set_finish(&in_flight->hidden_area_fill, &output->device->gpu);
    frame_images_finish(&in_flight->images, output);
}
