#include "vulkan/output/flight.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "base/units.h"
#include "vulkan/object/objects.h"
#include "vulkan/output/picture.h"
#include "vulkan/output/session.h"

#include <string.h>

/* Longer than a GPU's driver lets it hang before it reports the device lost. */
#define GPU_PATIENCE_NS WHOLE_SECONDS(30)
#define FENCE_SLICE_NS MILLISECONDS(100)

/* False if the device is lost. Vulkan promises the one or the other in a finite time. To give up sooner would let the
 * game free what the GPU has yet to read, as after a process was stopped for a while. */
static bool await_gpu(struct flight *flight, struct output *output)
{
    struct device *device = output->device;
    for (int64_t start_ns = clock_now_ns();;) {
        VkResult result = device->vk.WaitForFences(device->handle, 1, &flight->commands.fence, VK_TRUE, FENCE_SLICE_NS);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
            return result == VK_SUCCESS;
        if (result != VK_TIMEOUT)
            clock_sleep_until(clock_now_ns() + FENCE_SLICE_NS);
        if (clock_now_ns() - start_ns > GPU_PATIENCE_NS)
            log_warn_once("the GPU has not finished the game's frame in 30 s");
    }
}

static void hand_on(struct flight *flight, struct output *output, bool ran)
{
    if (flight->slot >= 0) {
        bool sent = ran && picture_send(&output->slots[flight->slot], output, &flight->frame);
        session_publish(flight->slot, sent ? &flight->frame : NULL, flight->dump);
    }
    flight->slot = -1;
    window_dump_finish(&flight->window_dump, output, ran);
}

static void read_sight(struct flight *flight, const struct output *output)
{
    const struct depth_reader *reader = &flight->depth;
    const float *depths = reader->samples.bytes, *inverse_depth = reader->inverse_depth;
    const size_t on_line = OUTPUT_DEPTH_SAMPLES - REACH_SAMPLES;
    if (reader->sight.slope > 0)
        flight->frame.aim_distance_m = sight_distance(&reader->sight, depths, on_line, inverse_depth);
    output->device->objects->hand_clearance =
        reach_clearance(&reader->reach, depths + on_line, REACH_SAMPLES, inverse_depth);
}

static void describe_depths(const struct flight *flight, struct stereo_depths *depths)
{
    const struct link_frame *frame = &flight->frame;
    depths->view = frame->poses.views[0];
    depths->origin = frame->poses.origin;
    memcpy(depths->stored, flight->depth.samples.bytes, sizeof depths->stored);
    memcpy(depths->game_tangents, frame->game_tangents, sizeof depths->game_tangents);
    memcpy(depths->inverse_depth, flight->depth.inverse_depth, sizeof depths->inverse_depth);
}

static void *land_flights(void *context)
{
    struct output *output = context;
    pthread_mutex_lock(&output->lock);
    while (output->flying || !output->stopping) {
        struct flight *flight = output->flying;
        if (!flight) {
            pthread_cond_wait(&output->changed, &output->lock);
            continue;
        }
        pthread_mutex_unlock(&output->lock);
        bool ran = await_gpu(flight, output);
        if (ran && flight->gathers_depth && flight->depth.on_sight)
            read_sight(flight, output);
        hand_on(flight, output, ran);
        session_count_flight(-1, flight->dump);

        pthread_mutex_lock(&output->lock);
        if (ran && flight->gathers_depth && !flight->depth.on_sight) {
            describe_depths(flight, &output->depth_samples);
            output->has_depth_samples = true;
        }
        *flight->presented_id = MAX(*flight->presented_id, flight->present_id);
        flight->flying = false;
        output->flying = flight->next;
        output->landed++;
        pthread_cond_broadcast(&output->changed);
    }
    pthread_mutex_unlock(&output->lock);
    return NULL;
}

bool flights_start(struct output *output)
{
    pthread_mutex_lock(&output->lock);
    if (!output->lander_runs)
        output->lander_runs = thread_start(&output->lander, "unflat-lander", land_flights, output);
    bool runs = output->lander_runs;
    pthread_mutex_unlock(&output->lock);
    return runs;
}

void flights_stop(struct output *output)
{
    if (!output->lander_runs)
        return;
    pthread_mutex_lock(&output->lock);
    output->stopping = true;
    pthread_cond_broadcast(&output->changed);
    pthread_mutex_unlock(&output->lock);
    pthread_join(output->lander, NULL);
}

void flight_launch(struct flight *flight, struct output *output)
{
    session_count_flight(1, flight->dump);
    pthread_mutex_lock(&output->lock);
    struct flight **last = &output->flying;
    while (*last)
        last = &(*last)->next;
    *last = flight;
    flight->next = NULL;
    flight->flying = true;
    output->launched++;
    pthread_mutex_unlock(&output->lock);
    /* Only now, or the lander would wake just to wait for the lock. */
    pthread_cond_broadcast(&output->changed);
}

void flight_await(struct flight *flight, struct output *output)
{
    pthread_mutex_lock(&output->lock);
    while (flight->flying)
        pthread_cond_wait(&output->changed, &output->lock);
    pthread_mutex_unlock(&output->lock);
}

void flights_await(struct output *output)
{
    pthread_mutex_lock(&output->lock);
    for (uint64_t launched = output->launched; output->landed < launched;)
        pthread_cond_wait(&output->changed, &output->lock);
    pthread_mutex_unlock(&output->lock);
}

void output_drain(struct device *device)
{
    struct output *output = device->output;
    if (!output)
        return;
    pthread_rwlock_wrlock(&output->launching);
    pthread_rwlock_unlock(&output->launching);
    flights_await(output);
}

void flight_cancel(struct flight *flight, struct output *output)
{
    hand_on(flight, output, false);
}

void flight_finish(struct flight *flight, struct output *output)
{
    commands_finish(&flight->commands, output->device);
    depth_reader_finish(&flight->depth, &output->device->gpu);
    program_set_finish(&flight->rim, &output->device->gpu);
    picture_finish(&flight->picture, output);
}
