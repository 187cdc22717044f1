#include "vulkan/wsi/output.h"

#include "base/log.h"
#include "base/options.h"
#include "gpu/checker.h"
#include "ipc/runtime.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/object/memory_budget.h"
#include "vulkan/object/objects.h"
#include "vulkan/wsi/frame_images.h"
#include "vulkan/wsi/in_flight_frame.h"
#include "vulkan/wsi/probe.h"
#include "vulkan/wsi/session.h"
#include "vulkan/wsi/surface.h"
#include "vulkan/wsi/swapchain.h"
#include "vulkan/wsi/window_warp.h"

#include <stdlib.h>
#include <string.h>

#define REMEMBERED_PIPELINES 16

struct cached_composer {
    struct cached_composer *next;
    VkFormat format;
    bool linear;
    struct composer *composer;
    struct game_cache *game_cache;
};

bool output_possible(void)
{
    char path[PATH_MAX];
    if (options()->output == OUTPUT_WINDOW || runtime_manifest(path))
        return true;
    log_start();
    log_warn_once("no OpenXR runtime is active, so the game plays flat. Start SteamVR, Monado or WiVRn first, or set "
                  "`output = window`");
    return false;
}

bool output_init(struct device *device)
{
    struct queue *graphics_queue = NULL;
    for (uint32_t i = device->queue_count; i--;) {
        if (device->queues[i].flags & VK_QUEUE_GRAPHICS_BIT)
            graphics_queue = &device->queues[i];
    }
    struct output *output = graphics_queue ? calloc(1, sizeof *output) : NULL;
    if (!output)
        return false;
    output->device = device;
    output->graphics_queue = graphics_queue;
    output->ipc_gpu = (struct ipc_gpu){device->handle, memory_budget_link_proc_addr, device->memory};
    output->ipc_gpu.id = ipc_gpu_identify(device->physical, device->instance->vk.GetPhysicalDeviceProperties2);
    pthread_rwlock_init(&output->submitting, NULL);
    pthread_mutex_init(&output->record_lock, NULL);
    pthread_mutex_init(&output->lock, NULL);
    pthread_cond_init(&output->changed, NULL);
    device->output = output;
    copier_init(&output->copier, device);
    probe_run(output);
    depth_prepare(&output->depth, &device->gpu);
    hidden_area_fill_prepare(&output->hidden_area_fill, &device->gpu);
    return true;
}

void output_finish(struct device *device)
{
    struct output *output = device->output;
    if (!output)
        return;
    /* The game does not know of the layer's commands, so it has not waited for them. */
    device->vk.DeviceWaitIdle(device->handle);
    fence_thread_stop(output);
    session_leave(output);
    probe_finish(output);
    checker_destroy(output->checker);
    window_warp_finish(output);
    for (int slot = 0; slot < IPC_SLOTS; slot++)
        frame_images_finish(&output->slots[slot], output);
    programs_finish(&output->copier, &device->gpu);
    programs_finish(&output->depth, &device->gpu);
    programs_finish(&output->hidden_area_fill, &device->gpu);
    for (struct cached_composer *cached = output->composers, *next; cached; cached = next) {
        next = cached->next;
        composer_destroy(cached->composer);
        free(cached);
    }
    pthread_cond_destroy(&output->changed);
    pthread_mutex_destroy(&output->lock);
    pthread_mutex_destroy(&output->record_lock);
    pthread_rwlock_destroy(&output->submitting);
    free(output);
    device->output = NULL;
}

static bool copies_by_compute(const struct device *device)
{
    return device->output->copier.layout;
}

static bool take_depth_samples(struct device *device, struct stereo_depths *depths)
{
    struct output *output = device->output;
    pthread_mutex_lock(&output->lock);
    output->wants_depth_samples = true;
    bool has = output->has_depth_samples;
    if (has)
        *depths = output->depth_samples;
    output->has_depth_samples = false;
    pthread_mutex_unlock(&output->lock);
    return has;
}

static void leave_headset(struct device *device)
{
    struct output *output = device->output;
    session_end();
    /* No present takes a slot after this. */
    in_flight_frames_drain(device);
    session_leave(output);
    for (int slot = 0; slot < IPC_SLOTS; slot++)
        frame_images_finish(&output->slots[slot], output);
}

const struct output_calls wsi_output_calls = {
    .window_extent = surfaces_extent,
    .swapchain_image = swapchain_backbuffer,
    .drain = in_flight_frames_drain,
    .leave_headset = leave_headset,
    .target_claim = role_target_claim,
    .stores = copies_by_compute,
    .eye_extent = session_eye_extent,
    .latch = session_latch,
    .hidden_area_mesh = session_hidden_area_mesh,
    .frame_interval_ns = session_frame_interval_ns,
    .depth_samples = take_depth_samples,
};

static uint64_t cache_key(const struct cached_composer *cached, unsigned index)
{
    return CACHE_COMPOSER_PIPELINES + (2 * (uint64_t)cached->format + cached->linear) * REMEMBERED_PIPELINES + index;
}

static void remember_pipeline(void *context, uint64_t number)
{
    const struct cached_composer *cached = context;
    for (unsigned i = 0; i < REMEMBERED_PIPELINES; i++)
        if (game_cache_keep(cached->game_cache, cache_key(cached, i), number))
            return;
}

struct composer *output_composer(struct output *output, VkFormat format, bool linear)
{
    for (struct cached_composer *cached = output->composers; cached; cached = cached->next) {
        if (cached->format == format && cached->linear == linear)
            return cached->composer;
    }
    struct cached_composer *cached = malloc(sizeof *cached);
    struct composer *composer = cached ? composer_create(&output->device->gpu, format, linear) : NULL;
    if (!composer) {
        free(cached);
        return NULL;
    }
    *cached =
        (struct cached_composer){output->composers, format, linear, composer, output->device->objects->game_cache};
    for (unsigned i = 0; i < REMEMBERED_PIPELINES; i++)
        composer_prepare(composer, game_cache_get(cached->game_cache, cache_key(cached, i)));
    composer_watch(composer, remember_pipeline, cached);
    output->composers = cached;
    return composer;
}

static bool commands_make(struct commands *commands, struct device *device, uint32_t family)
{
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    VkCommandPool pool;
    if (!gpu_ok(device->vk.CreateCommandPool(device->handle, &pool_info, NULL, &pool), "vkCreateCommandPool"))
        return false;
    *commands = (struct commands){.pool = pool, .family = family};
    VkCommandBufferAllocateInfo buffer_info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                               .commandBufferCount = 1};
    VkFenceCreateInfo fence_info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    if (!gpu_ok(device->vk.AllocateCommandBuffers(device->handle, &buffer_info, &commands->buffer),
                "vkAllocateCommandBuffers") ||
        device->set_loader_data(device->handle, commands->buffer) != VK_SUCCESS ||
        !gpu_ok(device->vk.CreateFence(device->handle, &fence_info, NULL, &fence), "vkCreateFence"))
        return false;
    commands->fence = fence;
    return true;
}

bool commands_begin(struct commands *commands, struct device *device, uint32_t family)
{
    if (commands->family != family)
        commands_finish(commands, device);
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if ((commands->pool || commands_make(commands, device, family)) &&
        gpu_ok(device->vk.ResetCommandPool(device->handle, commands->pool, 0), "vkResetCommandPool") &&
        gpu_ok(device->vk.ResetFences(device->handle, 1, &commands->fence), "vkResetFences") &&
        gpu_ok(device->vk.BeginCommandBuffer(commands->buffer, &info), "vkBeginCommandBuffer"))
        return true;
    commands_finish(commands, device);
    return false;
}

void commands_finish(struct commands *commands, struct device *device)
{
    if (commands->pool) {
        device->vk.DestroyFence(device->handle, commands->fence, NULL);
        device->vk.DestroyCommandPool(device->handle, commands->pool, NULL);
    }
    *commands = (struct commands){0};
}

VkResult queue_submit_one(struct queue *queue, const VkSubmitInfo *batch, VkFence fence)
{
    pthread_mutex_lock(&queue->lock);
    VkResult result = queue->device->vk.QueueSubmit(queue->handle, 1, batch, fence);
    pthread_mutex_unlock(&queue->lock);
    return result;
}
