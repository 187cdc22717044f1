/* Cases with several threads, each of which keeps to Vulkan's rules of external synchronisation. */
#include "scripted_app.h"

#include <stdatomic.h>
#include <unistd.h>

#define MOST_THREADS 16
#define ROUNDS 6

pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static atomic_int working;

/* Makes its own targets and pipelines, draws the scene with them and destroys them, again and again. */
static void *draw_aside(void *context)
{
    struct window window = *(const struct window *)context;
    struct device device = *window.device;
    window.device = &device;
    device_init_commands(&device);
    for (int round = 0; round < ROUNDS; round++) {
        VkImageCreateInfo info =
            gpu_image_info(window.view_format, window.chain.extent, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
        struct image target = image_make(device.handle, info, VK_IMAGE_ASPECT_COLOR_BIT);
        window.chain = (struct chain){.extent = window.chain.extent, .count = 1, .images = {target.handle}};
        scene_init(&window);
        commands_begin(&device);
        scene_record(&window, 0);
        commands_run(&device);
        scene_finish(&device, &window.chain);
        image_free(device.handle, target);
    }
    device_finish_commands(&device);
    working--;
    return NULL;
}

void threads_draw(struct window *window, int count)
{
    const struct window model = *window;
    pthread_t threads[MOST_THREADS];
    working = count;
    for (int i = 0; i < count; i++) {
        if (i == MOST_THREADS || pthread_create(&threads[i], NULL, draw_aside, (void *)&model))
            die("no thread");
    }
    while (working)
        window_draw(window);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

#define INSTANCE_CALL(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

static void *label_queue(void *queue)
{
    const VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "a label"};
    while (working) {
        INSTANCE_CALL(vkQueueBeginDebugUtilsLabelEXT)(queue, &label);
        INSTANCE_CALL(vkQueueInsertDebugUtilsLabelEXT)(queue, &label);
        INSTANCE_CALL(vkQueueEndDebugUtilsLabelEXT)(queue);
    }
    return NULL;
}

/* An acquire does not use the queue, so another thread may. */
void threads_label(struct window *window, int rounds)
{
    pthread_t thread;
    working = 1;
    if (pthread_create(&thread, NULL, label_queue, window->device->queue))
        die("no thread");
    while (rounds--)
        window_take_and_release(window);
    working = 0;
    pthread_join(thread, NULL);
}

static void *wait_for_queue(void *device)
{
    CHECK(vkQueueWaitIdle(((const struct device *)device)->queue));
    return NULL;
}

static void *wait_for_device(void *device)
{
    CHECK(vkDeviceWaitIdle(((const struct device *)device)->handle));
    return NULL;
}

/* One thread waits for the queue, which cannot go on until another has acquired an image. */
void threads_idle(struct window *window, int whole_device)
{
    struct device *device = window->device;
    VkSemaphore gate = gate_close(device);
    pthread_t thread;
    uint32_t index;
    if (pthread_create(&thread, NULL, whole_device ? wait_for_device : wait_for_queue, device))
        die("no thread");
    /* Nothing tells that the wait has begun. If it has not, the case only proves less. */
    usleep(100000);
    CHECK(
        vkAcquireNextImageKHR(device->handle, window->chain.handle, UINT64_MAX, VK_NULL_HANDLE, device->fence, &index));
    gate_open(device->handle, gate);
    pthread_join(thread, NULL);
    await_fence(device);
    window_rebuild(window, false);
    vkDestroySemaphore(device->handle, gate, NULL);
}
