/* vkQueuePresentKHR: one command buffer copies the frame for the headset and draws the window. */
#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "base/units.h"
#include "gpu/one_view.h"
#include "vulkan/queue/capture.h"
#include "vulkan/wsi/frame_images.h"
#include "vulkan/wsi/role.h"
#include "vulkan/wsi/session.h"
#include "vulkan/wsi/swapchain.h"
#include "vulkan/wsi/window_check.h"
#include "vulkan/wsi/window_warp.h"

#include <string.h>

#define DUMP_SLOT_WAIT_NS WHOLE_SECONDS(20)
#define UNABLE_NS WHOLE_SECONDS(2)

/* One swapchain's part of a present. */
struct present {
    struct swapchain *swapchain;
    struct output *output;
    struct queue *queue;
    uint32_t wait_count;
    const VkSemaphore *waits;
    uint64_t id;

    unsigned in_flight_index;
    struct in_flight_frame *in_flight;
    struct colour_source colour;
    struct finished_frame frame;
    struct plan plan;
    struct frame_images *images; /* or NULL */
    bool mirrored;
    bool goes_straight; /* the window gets the game's own image, and not what is made of the frame's */
    bool wipes_hud;
    bool captured; /* a capture wants its pictures */
};

static int claim_slot(struct present *present)
{
    int slot = session_claim(0);
    if (slot >= 0)
        return slot;
    /* The helper leaves two slots, and the previous frame frees one of them when it retires. */
    in_flight_frames_await(present->output);
    slot = session_claim(present->plan.dump ? clock_now_ns() + DUMP_SLOT_WAIT_NS : 0);
    if (slot < 0 && present->plan.dump)
        log_warn("frame %llu is not dumped: the helper takes no frames",
                 (unsigned long long)present->frame.link.number);
    return slot;
}

static bool fit_slot(struct present *present, int slot, bool host_copied)
{
    unsigned remade = 0;
    struct frame_images *images = &present->output->slots[slot];
    images->host_copied = host_copied;
    if (frame_images_fit(images, present->output, &present->colour, &present->frame, true, &remade) &&
        session_offer(present->output, slot, remade))
        return true;
    frame_images_finish(images, present->output);
    return false;
}

static void find_slot(struct present *present)
{
    struct output *output = present->output;
    int slot = claim_slot(present);
    if (slot < 0)
        return;
    bool direct = output->device->has_memory_fd && !session_uses_host_copy() && fit_slot(present, slot, false);
    if (direct || fit_slot(present, slot, true)) {
        if (!direct)
            session_begin_host_copy();
        present->in_flight->slot = slot;
        present->images = &output->slots[slot];
        frame_images_finish(&present->in_flight->images, output);
        return;
    }
    log_warn_once("cannot share the game's frames with the helper: the game plays flat while that lasts");
    session_publish(slot, NULL, false);
    output->unable_until_ns = clock_now_ns() + UNABLE_NS;
}

/* For a frame that does not go to the headset. */
static void use_own_images(struct present *present)
{
    unsigned remade = 0;
    if (present->plan.route == ROUTE_MIRROR)
        present->frame.link.has_depth = false;
    if (frame_images_fit(&present->in_flight->images, present->output, &present->colour, &present->frame, false,
                         &remade))
        present->images = &present->in_flight->images;
}

/* Decides where the frame is copied to, and whether the window shows it. */
static void choose_destinations(struct present *present)
{
    struct mirror *mirror = &present->swapchain->mirror;
    if (present->plan.route == ROUTE_HEADSET)
        find_slot(present);
    bool is_aside = present->swapchain->pass_through && !present->plan.chosen;
    bool is_games_own = present->output->device->untouched && present->plan.route != ROUTE_SIDE_BY_SIDE;
    struct colour_source whole = present->colour;
    whole.extent = is_games_own ? present->swapchain->extent : whole.extent;
    present->goes_straight = (is_aside || is_games_own) && mirror_is_like(mirror, &whole);
    if (!present->images && !present->plan.paced && !present->goes_straight)
        use_own_images(present);
    present->mirrored = (present->images || present->goes_straight) &&
                        mirror_acquire(mirror, present->in_flight_index, present->plan.paced);
}

static bool take_wish_for_depth(struct output *output)
{
    pthread_mutex_lock(&output->lock);
    bool wanted = output->wants_depth_samples;
    output->wants_depth_samples = false;
    pthread_mutex_unlock(&output->lock);
    return wanted;
}

static bool plan_sight(struct depth_reader *reader, const struct ipc_frame *frame)
{
    struct view drawn = frame_layer_view(frame, 0);
    struct pose shot = frame->poses.origin;
    memcpy(shot.position, frame->shot_start, sizeof shot.position);
    reader->hand_region = frame->watches_hand ? hand_region_around(&drawn, frame->hand) : (struct hand_region){0};
    bool seen = sight_init(&reader->sight, &drawn, &shot);
    if (!seen)
        reader->sight = (struct sight){.uv = {{1, 1}}};
    return seen || frame->watches_hand;
}

static bool warps_here(const struct present *present)
{
    return present->plan.route == ROUTE_SIDE_BY_SIDE && frame_needs_warp(&present->frame.link);
}

/* And the dumps of what it shows. Eyes that only the helper makes are not to be had here. */
static void record_window(struct present *present)
{
    struct output *output = present->output;
    struct in_flight_frame *in_flight = present->in_flight;
    VkCommandBuffer commands = in_flight->commands.buffer;
    bool side_by_side = present->plan.route == ROUTE_SIDE_BY_SIDE;
    struct ipc_frame frame = present->frame.link;
    const struct frame_images *images = present->images;
    if (side_by_side)
        in_flight->is_checked = window_check_record(output, commands, images, &frame, present->plan.dump);
    if (warps_here(present))
        images = window_warp_record(output, commands, images, &frame);
    else
        one_view_settle(&frame, options(), false);
    if (present->mirrored && !present->goes_straight)
        mirror_record(&present->swapchain->mirror, present->in_flight_index, commands, images, &frame, side_by_side);
    if (side_by_side && present->plan.dump)
        window_dump_record(&in_flight->window_dump, DUMP_TO_FOLDER, output, commands, images, &frame);
    if (present->captured)
        window_dump_record(&in_flight->capture_dump, DUMP_TO_CAPTURE, output, commands, images, &frame);
}

static void record(struct present *present)
{
    struct output *output = present->output;
    struct in_flight_frame *in_flight = present->in_flight;
    const struct ipc_frame *frame = &present->frame.link;
    VkCommandBuffer commands = in_flight->commands.buffer;
    bool gather = frame->has_depth && take_wish_for_depth(output);
    in_flight->depth.on_sight =
        !gather && frame->has_depth && options()->aim != AIM_GAME && plan_sight(&in_flight->depth, frame);
    gather |= in_flight->depth.on_sight;

    /* The warp serves one frame at a time, and so does the check, which a dump is not to go without. The GPU has this
     * frame's work by now, so it does not run dry. */
    bool is_dumped_here = present->plan.route == ROUTE_SIDE_BY_SIDE && present->plan.dump;
    if (warps_here(present) || is_dumped_here)
        in_flight_frames_await(output);
    pthread_mutex_lock(&output->record_lock);
    present->wipes_hud = frame_images_fill(present->images, output, commands, &present->colour, &present->frame,
                                           &in_flight->depth, gather);
    if (present->frame.masked) {
        output->cannot_fill_hidden_area |=
            !hidden_area_fill_record(&output->hidden_area_fill, &in_flight->hidden_area_fill, &output->device->gpu,
                                     commands, &present->frame, &present->images->planes[IPC_PLANE_COLOUR]);
        gpu_barrier(&output->device->gpu, commands);
    }
    record_window(present);
    pthread_mutex_unlock(&output->record_lock);
    if (in_flight->slot >= 0)
        frame_images_hand_over(present->images, output, commands, frame, present->queue->family);
    in_flight->gathers_depth = gather && frame->has_depth;
}

/* Without `commands` it only consumes the game's semaphores. */
static VkResult submit(const struct present *present, const struct commands *commands)
{
    const struct mirror *mirror = &present->swapchain->mirror;
    bool mirrored = commands && present->mirrored;
    uint32_t count = present->wait_count;
    VkSemaphore waits[count + 1];
    VkPipelineStageFlags stages[count + 1];
    for (uint32_t i = 0; i < count; i++) {
        waits[i] = present->waits[i];
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    }
    /* The copy for the headset does not wait for the window. */
    waits[count] = mirror->acquired[present->in_flight_index];
    stages[count] =
        present->goes_straight ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT : VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    VkSubmitInfo batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = mirrored ? count + 1 : count,
        .pWaitSemaphores = waits,
        .pWaitDstStageMask = stages,
        .commandBufferCount = commands ? 1 : 0,
        .pCommandBuffers = commands ? &commands->buffer : NULL,
        .signalSemaphoreCount = mirrored ? 1 : 0,
        .pSignalSemaphores = mirrored ? &mirror->images[mirror->index].drawn : NULL,
    };
    return queue_submit_one(present->queue, &batch, commands ? commands->fence : VK_NULL_HANDLE);
}

static bool submit_frame(struct present *present)
{
    struct device *device = present->output->device;
    struct in_flight_frame *in_flight = present->in_flight;
    in_flight_frame_await(in_flight, present->output);
    if (!commands_begin(&in_flight->commands, device, present->queue->family))
        return false;
    in_flight->slot = -1;
    in_flight->gathers_depth = false;
    if (!present->frame.withheld || present->plan.dump)
        choose_destinations(present);
    if (present->captured && !present->images)
        use_own_images(present);
    if (present->images)
        record(present);
    if (present->mirrored && present->goes_straight)
        mirror_record_copy(&present->swapchain->mirror, in_flight->commands.buffer, present->colour.image);
    if (device->vk.EndCommandBuffer(in_flight->commands.buffer) != VK_SUCCESS ||
        submit(present, &in_flight->commands) != VK_SUCCESS) {
        log_warn_once("the driver refuses the commands that show a frame");
        in_flight_frame_cancel(in_flight, present->output);
        if (present->mirrored)
            mirror_reset(&present->swapchain->mirror, present->in_flight_index, present->queue);
        return false;
    }
    if (present->wipes_hud)
        *present->frame.hud_wiped_frame = present->frame.number;
    in_flight->frame = present->frame.link;
    in_flight->dump = present->plan.dump;
    in_flight->present_id = present->id;
    in_flight->presented_id = &present->swapchain->presented_id;
    in_flight_frame_submit(in_flight, present->output);
    if (present->mirrored)
        mirror_present(&present->swapchain->mirror, present->queue);
    return true;
}

/* Once the image's last read has been submitted. A frame that was not submitted counts as presented at once. */
static void give_back(const struct present *present, struct swapchain_image *image, bool submitted)
{
    struct swapchain *swapchain = present->swapchain;
    struct output *output = present->output;
    pthread_mutex_lock(&output->lock);
    image->acquired = false;
    image->presented = ++swapchain->presents;
    image->queue = present->queue;
    if (!submitted)
        swapchain->presented_id = MAX(swapchain->presented_id, present->id);
    pthread_cond_broadcast(&output->changed);
    pthread_mutex_unlock(&output->lock);
}

/* A tool window is often presented between the scene's submit and its present. */
static void end_frame(struct present *present, const struct backbuffer *image)
{
    struct device *device = present->output->device;
    bool scene_pending = swapchains_hold_scene(present->output, present->swapchain->surface);
    if (present->swapchain->pass_through || (scene_pending && !backbuffer_has_scene(image, device)))
        frame_pass_by(device, image->handle, scene_pending, &present->frame);
    else
        frame_end(device, image->handle, &present->frame);
}

static void review_role(struct present *present)
{
    struct swapchain *swapchain = present->swapchain;
    VkResult result = swapchain->retired ? VK_SUCCESS : role_review(present->output->device, swapchain->surface);
    mirror_note(&swapchain->mirror, result);
    present->frame.withheld |= result < 0;
    if (present->frame.has_stale_commands)
        mirror_note(&swapchain->mirror, VK_ERROR_OUT_OF_DATE_KHR);
}

static VkResult present_image(struct present *present, uint32_t index)
{
    struct swapchain *swapchain = present->swapchain;
    struct swapchain_image *image = &swapchain->images[index];
    present->output = swapchain->output;
    present->in_flight_index = swapchain->presents % FRAMES_IN_FLIGHT;
    present->in_flight = &swapchain->in_flight_frames[present->in_flight_index];

    pthread_rwlock_rdlock(&present->output->submitting);
    end_frame(present, &image->backbuffer);
    present->colour = (struct colour_source){
        image->backbuffer.handle,   swapchain->format,     swapchain->linear,     present->frame.extent,
        present->frame.colour_view, present->frame.offset, present->frame.undrawn};
    present->plan = session_plan(present->output, swapchain->surface, &present->frame.link, present->frame.has_camera);
    present->captured = present->plan.chosen && capture_present(present->output->device);
    review_role(present);
    bool submitted = submit_frame(present);
    pthread_rwlock_unlock(&present->output->submitting);
    /* Else the frame is lost, but the game need not notice. */
    VkResult result = submitted ? VK_SUCCESS : submit(present, NULL);
    give_back(present, image, submitted);
    frame_follow_up(present->output->device, &present->frame);
    return result == VK_SUCCESS ? swapchain->mirror.status : result;
}

/* Presents to swapchain `i` of the call, with what the extensions in its chain ask for that one. */
static VkResult present_one(struct queue *queue, const VkPresentInfoKHR *info, uint32_t i, struct plan *plan)
{
    const VkPresentIdKHR *ids = chain_find(info->pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
    const VkSwapchainPresentFenceInfoEXT *fences =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    const VkSwapchainPresentModeInfoEXT *modes =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
    struct present present = {
        .swapchain = swapchain_of(info->pSwapchains[i]),
        .queue = queue,
        .wait_count = i ? 0 : info->waitSemaphoreCount,
        .waits = info->pWaitSemaphores,
        .id = ids && ids->pPresentIds ? ids->pPresentIds[i] : 0,
    };
    pthread_mutex_lock(&present.swapchain->lock);
    /* gamescope's layer adds one that is empty. */
    if (modes && i < modes->swapchainCount && modes->pPresentModes)
        present.swapchain->mirror.game_mode = modes->pPresentModes[i];
    VkResult result = present_image(&present, info->pImageIndices[i]);
    pthread_mutex_unlock(&present.swapchain->lock);
    *plan = present.plan;
    if (!fences || !fences->pFences[i])
        return result;
    VkResult signalled = queue_submit_one(queue, &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO}, fences->pFences[i]);
    return signalled < 0 ? signalled : result;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct queue *queue = queue_of(handle);
    /* Some games present from a compute queue, which cannot draw the window. */
    if (!(queue->flags & VK_QUEUE_GRAPHICS_BIT))
        queue = queue->device->output->graphics_queue;

    VkResult worst = VK_SUCCESS;
    struct plan pacing = {0};
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        struct plan plan;
        VkResult result = present_one(queue, info, i, &plan);
        if (info->pResults)
            info->pResults[i] = result;
        if (result == VK_ERROR_DEVICE_LOST || (worst >= 0 && result != VK_SUCCESS))
            worst = result;
        if (plan.chosen)
            pacing = plan;
    }
    session_pace(&pacing);
    return worst;
}
