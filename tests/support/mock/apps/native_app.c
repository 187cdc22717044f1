/* A native OpenXR app for the API layer to serve. It runs until the runtime ends it, then prints what a frame cost.
 *
 *   swapchains=2    one for each eye, or 1 for both
 *   work_ms=0       from wake to release, give or take spread_ms
 *   openvr=0        1: shut OpenVR down once it is connected, as an app that shares that library may
 *   ahead=0          1: keep a second image acquired
 *   gpu_ms=0        above 0: draw the first frame with Vulkan, and keep the GPU from starting it for that long, or
 * until xrEndFrame has returned */
#include "client.h"

#include "base/clock.h"
#include "pacing/live/openvr_abi.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

#ifdef VIRTUAL_CLOCK
#include "virtual_clock.h"
#endif

static struct client client;
static struct {
    pthread_t thread;
    VkSemaphore gate;
    sem_t frame_ended;
    int64_t until_ns;
} slow;

static void *let_go(void *unused)
{
    sem_clockwait(&slow.frame_ended, CLOCK_MONOTONIC,
                  &(struct timespec){slow.until_ns / 1000000000, slow.until_ns % 1000000000});
    client_let_go(&client, slow.gate);
    return unused;
}

static void draw_slowly(XrSwapchain swapchain, uint32_t index, double gpu_ms)
{
    slow.gate = client_clear_later(&client, swapchain, index);
    slow.until_ns = clock_now_ns() + (int64_t)(gpu_ms * 1e6);
    sem_init(&slow.frame_ended, 0, 0);
    MUST(-pthread_create(&slow.thread, NULL, let_go, NULL));
}

static void finish_drawing(void)
{
    sem_post(&slow.frame_ended);
    pthread_join(slow.thread, NULL);
    vkQueueWaitIdle(client.queue);
    vkDestroySemaphore(client.device, slow.gate, NULL);
}

static void work(double usual_ms, double spread_ms)
{
#ifdef VIRTUAL_CLOCK
    virtual_clock_spend((int64_t)((usual_ms + (2 * virtual_random() - 1) * spread_ms) * 1e6));
#else
    (void)spread_ms;
    if (usual_ms > 0)
        clock_sleep_until(clock_now_ns() + (int64_t)(usual_ms * 1e6));
#endif
}

static bool shut_openvr_down(void)
{
    void *library = dlopen("libopenvr_api.so", RTLD_NOW | RTLD_NOLOAD);
    int error = 1;
    if (library)
        ((openvr_interface_function *)dlsym(library, "VR_GetGenericInterface"))(OPENVR_SYSTEM, &error);
    if (!error)
        ((openvr_shutdown_function *)dlsym(library, "VR_ShutdownInternal"))();
    return !error;
}

/* Both eyes may name one swapchain. With `gpu_ms`, the first is drawn to, slowly. */
static void end_frame(const struct client_frame *frame, const XrSwapchain eyes[2], bool ahead, double gpu_ms)
{
    int swapchain_count = eyes[0] == eyes[1] ? 1 : 2;
    for (int i = 0; i < swapchain_count; i++) {
        uint32_t index = client_acquire(eyes[i]);
        if (gpu_ms > 0 && i == 0)
            draw_slowly(eyes[0], ahead ? 0 : index, gpu_ms);
        MUST(xrReleaseSwapchainImage(eyes[i], NULL));
    }
    MUST(xrEndFrame(client.session, &frame->end));
    if (gpu_ms > 0)
        finish_drawing();
}

int main(int count, char **arguments)
{
    (void)count;
    int swapchain_count = (int)client_argument(arguments, "swapchains", 2);
    double work_ms = client_argument(arguments, "work_ms", 0), spread_ms = client_argument(arguments, "spread_ms", 0);
    double gpu_ms = client_argument(arguments, "gpu_ms", 0);
    bool ahead = client_argument(arguments, "ahead", 0) != 0;
    bool shares_openvr = client_argument(arguments, "openvr", 0) != 0;
#ifdef VIRTUAL_CLOCK
    virtual_clock_start();
#endif
    client_connect(&client, "native-app");
    if (gpu_ms > 0)
        client_make_device(&client);
    client_make_session(&client);
    XrSwapchain eyes[2] = {client_swapchain(&client)};
    eyes[1] = swapchain_count == 2 ? client_swapchain(&client) : eyes[0];
    for (int i = 0; ahead && i < swapchain_count && i < 2; i++)
        MUST(xrAcquireSwapchainImage(eyes[i], NULL, &(uint32_t){0}));

    unsigned frames = 0;
    struct timespec before, after;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    while (client_poll(&client)) {
        if (!client.running) {
            clock_sleep_until(clock_now_ns() + 10000000);
            continue;
        }
        struct client_frame frame;
        client_begin(&client, eyes, &frame);
        work(work_ms, spread_ms);
        end_frame(&frame, eyes, ahead, frames == 0 ? gpu_ms : 0);
        frames++;
        if (shares_openvr && frames % 8 == 0)
            shares_openvr = !shut_openvr_down();
    }
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
    double cpu_us = (double)(after.tv_sec - before.tv_sec) * 1e6 + (double)(after.tv_nsec - before.tv_nsec) / 1e3;
    printf("frames=%u cpu_us_per_frame=%.3f\n", frames, frames ? cpu_us / frames : 0);
    client_close(&client);
    return 0;
}
