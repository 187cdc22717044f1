#include "engine/frame.h"

#include "engine/display.h"
#include "engine/heap.h"

#include <string.h>

#define UPDATE_BYTES 65536 /* the most that vkCmdUpdateBuffer takes */
/* One is spare: after multiview dynamic rendering, lavapipe still writes a timestamp for each view. */
#define TIMESTAMPS 3
#define SHADER_STAGES                                                                                                  \
    (VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT)

struct slot {
    VkFence fence;
    /* The first uploads uniforms. Then comes one for the frame, or one for each pass or part of one. */
    VkCommandBuffer commands[2 + MAX_PASSES];
    VkSemaphore done[MAX_PASSES];
    uint32_t count;
    enum part recorded;
};

static struct {
    struct slot slots[MAX_SLOTS];
    struct buffer staging;
    VkQueryPool timestamps;
    bool staged, updated, remapped, late, prerecorded, per_pass, many_submits, two_queues, suspends;
    uint32_t eyes;
} state;

static void create_buffers(void)
{
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    if (chosen("shader", "address") || chosen("descriptors", "buffer") || chosen("stereo", "multiview_address"))
        usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkDeviceSize size = graph.slot_count * sizeof(struct uniforms);
    bool mapped = !state.staged && !state.updated && !uploads_are_apart();
    graph.uniform_buffer = buffer_create(
        size, usage | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | (mapped ? 0 : VK_BUFFER_USAGE_TRANSFER_DST_BIT), mapped);
    if (state.remapped)
        vkUnmapMemory(gpu.device, graph.uniform_buffer.memory);
    if (state.staged)
        state.staging = buffer_create(size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, true);
    if (uploads_are_apart())
        uploads_init();
    if (chosen("stage", "feedback"))
        usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT;
    if (!graph.scenery)
        graph.work_bytes = WORK_BYTES;
    graph.work_buffer =
        buffer_upload(graph.scenery ? graph.scenery : gpu_calloc(1, WORK_BYTES), graph.work_bytes, usage);
}

static void slot_init(uint32_t index)
{
    struct slot *slot = &state.slots[index];
    display_select(graph.screen, index);
    for (uint32_t i = 0; i < graph.pass_count; i++)
        pass_init(&graph.passes[i], index);
    VkFenceCreateInfo fence = {TYPE(FENCE_CREATE_INFO), .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    CREATE(Fence, &fence, &slot->fence);
    slot->count = 1 + (state.per_pass ? graph.pass_count : 1);
    for (uint32_t i = 0; state.suspends && i < graph.pass_count; i++)
        if (graph.passes[i].kind == PASS_DRAW)
            slot->count++;
    for (uint32_t i = 0; i < slot->count; i++)
        slot->commands[i] = gpu_commands(gpu.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkSemaphoreCreateInfo semaphore = {TYPE(SEMAPHORE_CREATE_INFO)};
    for (uint32_t i = 0; state.two_queues && i + 1 < slot->count; i++)
        CREATE(Semaphore, &semaphore, &slot->done[i]);
}

static void create_images(void)
{
    for (uint32_t i = 0; i < graph.image_count; i++) {
        struct image *image = &graph.images[chosen("made_first", "colour") ? graph.image_count - 1 - i : i];
        if (image != graph.screen && image->usage && !image->is_early)
            image_init(image);
    }
}

int64_t frame_init(void)
{
    state.staged = chosen("memory", "staged");
    state.updated = chosen("memory", "update");
    state.remapped = chosen("memory", "remapped");
    state.late = chosen("memory", "late") || state.staged;
    state.prerecorded = chosen("commands", "prerecorded");
    state.two_queues = chosen("commands", "queues");
    state.many_submits = chosen("commands", "submits") || state.two_queues;
    state.per_pass = chosen("commands", "reversed") || state.many_submits;
    state.eyes = chosen("stereo", "two_passes") ? 2 : 1;
    if (state.eyes > 1 && state.per_pass)
        die("stereo=two_passes needs one command buffer");
    state.suspends = *setting("suspend");
    if (state.suspends && (state.per_pass || state.eyes > 1 || !chosen("passes", "dynamic")))
        die("suspend= needs passes=dynamic, and the frame recorded in order for one eye");

    for (struct image *image = graph.images; image < graph.images + graph.image_count; image++)
        if (image->is_early)
            image_init(image);
    graph.slot_count = display_init(graph.screen);
    create_images();
    create_buffers();
    for (uint32_t i = 0; i < graph.slot_count; i++)
        slot_init(i);
    descriptors_init();
    draws_init();
    record_init();
    VkQueryPoolCreateInfo timestamps = {TYPE(QUERY_POOL_CREATE_INFO), .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = TIMESTAMPS};
    if (enabled("timings"))
        CREATE(QueryPool, &timestamps, &state.timestamps);
    int64_t start_ns = thread_cpu_ns();
    pipelines_init();
    return thread_cpu_ns() - start_ns;
}

static VkDeviceSize used_bytes(void)
{
    return offsetof(struct uniforms, items) + graph.item_count * sizeof(struct item_block);
}

static void write_uniforms(uint32_t slot)
{
    VkDeviceSize base = slot * sizeof(struct uniforms);
    if (uploads_are_apart()) {
        uploads_submit(slot, used_bytes());
    } else if (state.remapped) {
        void *bytes;
        CHECK(vkMapMemory(gpu.device, graph.uniform_buffer.memory, base, used_bytes(), 0, &bytes));
        memcpy(bytes, &graph.uniforms, used_bytes());
        vkUnmapMemory(gpu.device, graph.uniform_buffer.memory);
    } else if (!state.updated) {
        memcpy((state.staged ? state.staging : graph.uniform_buffer).bytes + base, &graph.uniforms, used_bytes());
    }
}

static void record_upload(VkCommandBuffer commands, uint32_t slot)
{
    VkDeviceSize base = slot * sizeof(struct uniforms), size = used_bytes();
    record_begin(commands);
    if (state.staged)
        vkCmdCopyBuffer(commands, state.staging.handle, graph.uniform_buffer.handle, 1,
                        &(VkBufferCopy){base, base, size});
    for (VkDeviceSize at = 0; state.updated && at < size; at += UPDATE_BYTES)
        vkCmdUpdateBuffer(commands, graph.uniform_buffer.handle, base + at, MIN(size - at, UPDATE_BYTES),
                          (const char *)&graph.uniforms + at);
    memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, SHADER_STAGES,
                   VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_READ_BIT);
    CHECK(vkEndCommandBuffer(commands));
}

static int64_t record_passes(const VkCommandBuffer *buffers, uint32_t slot, uint32_t first, uint32_t end)
{
    int64_t others_ns = 0;
    VkCommandBuffer commands = buffers[0];
    struct recorder recorder = {commands, slot, .next = buffers + 1};
    record_begin(commands);
    descriptors_begin(&recorder);
    if (first == 0)
        record_resets(&recorder);
    if (first == 0 && state.timestamps) {
        vkCmdResetQueryPool(commands, state.timestamps, 0, TIMESTAMPS);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, state.timestamps, 0);
    }
    for (; recorder.eye < state.eyes; recorder.eye++) {
        recorder.item = NULL;
        for (const struct pass *pass = graph.passes + first; pass < graph.passes + end; pass++)
            if ((!pass->shared || !recorder.eye) && (!graph.frozen || pass == graph.passes + graph.pass_count - 1))
                others_ns += record_pass(&recorder, pass);
    }
    if (end == graph.pass_count && state.timestamps)
        vkCmdWriteTimestamp(recorder.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, state.timestamps, 1);
    CHECK(vkEndCommandBuffer(recorder.commands));
    return others_ns;
}

static int64_t record(uint32_t index)
{
    struct slot *slot = &state.slots[index];
    if (state.prerecorded && slot->recorded == graph.parts)
        return 0;
    slot->recorded = graph.parts;
    int64_t start_ns = thread_cpu_ns(), others_ns = 0;
    for (uint32_t i = state.per_pass ? graph.pass_count : 1; i > 0; i--)
        others_ns += record_passes(&slot->commands[i], index, i - 1, state.per_pass ? i : graph.pass_count);
    if (state.staged || state.updated)
        record_upload(slot->commands[0], index);
    return thread_cpu_ns() - start_ns + others_ns;
}

struct batch {
    const VkCommandBuffer *commands;
    uint32_t count;
    VkSemaphore wait, signal;
    VkPipelineStageFlags wait_stage;
    VkFence fence;
};

static void submit_batch(VkQueue queue, const struct batch *batch)
{
    if (!gpu.synchronization2) {
        VkSubmitInfo info = {TYPE(SUBMIT_INFO), .waitSemaphoreCount = !!batch->wait,
                             &batch->wait,      &batch->wait_stage,
                             batch->count,      batch->commands,
                             !!batch->signal,   &batch->signal};
        CHECK(vkQueueSubmit(queue, 1, &info, batch->fence));
        return;
    }
    VkCommandBufferSubmitInfo commands[2 + MAX_PASSES];
    for (uint32_t i = 0; i < batch->count; i++)
        commands[i] =
            (VkCommandBufferSubmitInfo){TYPE(COMMAND_BUFFER_SUBMIT_INFO), .commandBuffer = batch->commands[i]};
    VkSemaphoreSubmitInfo wait = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = batch->wait,
                                  .stageMask = batch->wait_stage};
    VkSemaphoreSubmitInfo signal = {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = batch->signal,
                                    .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    VkSubmitInfo2 info = {TYPE(SUBMIT_INFO_2),
                          .waitSemaphoreInfoCount = !!batch->wait,
                          &wait,
                          batch->count,
                          commands,
                          !!batch->signal,
                          &signal};
    CHECK(vkQueueSubmit2(queue, 1, &info, batch->fence));
}

static void submit(const struct slot *slot, VkSemaphore acquired, VkSemaphore drawn)
{
    struct batch batch = {.wait = acquired, .wait_stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT};
    uint32_t first = state.staged || state.updated ? 0 : 1;
    for (uint32_t i = first; i < slot->count; i += batch.count) {
        batch.commands = &slot->commands[i];
        batch.count = state.many_submits ? 1 : slot->count - i;
        bool last = i + batch.count == slot->count;
        batch.signal = last ? drawn : slot->done[i];
        batch.fence = last ? slot->fence : VK_NULL_HANDLE;
        /* A frame starts and ends on the first queue, which orders it after the one before. */
        submit_batch(gpu.queues[!last && (i - first) % 2], &batch);
        batch.wait = batch.signal;
        batch.wait_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    }
}

static int64_t wait_for_gpu_ns(const struct slot *slot)
{
    uint64_t ticks[2];
    CHECK(vkWaitForFences(gpu.device, 1, &slot->fence, true, UINT64_MAX));
    CHECK(vkGetQueryPoolResults(gpu.device, state.timestamps, 0, 2, sizeof ticks, ticks, sizeof ticks[0],
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return (int64_t)((double)(ticks[1] - ticks[0]) * gpu.properties.limits.timestampPeriod);
}

struct frame_times frame_draw(void)
{
    struct frame_times times = {.submit_ns = -thread_cpu_ns()};
    VkSemaphore acquired, drawn;
    uint32_t index = display_acquire(&acquired, &drawn);
    times.submit_ns += thread_cpu_ns();

    struct slot *slot = &state.slots[index];
    CHECK(vkWaitForFences(gpu.device, 1, &slot->fence, true, UINT64_MAX));
    CHECK(vkResetFences(gpu.device, 1, &slot->fence));
    if (slot->recorded == graph.parts)
        draws_check_queries(index);
    display_select(graph.screen, index);
    if (!state.late)
        write_uniforms(index);
    heap_before_recording(index);
    times.record_ns = record(index);
    heap_after_recording(index);
    if (state.late)
        write_uniforms(index);

    times.submit_ns -= thread_cpu_ns();
    submit(slot, acquired, drawn);
    display_present(index);
    times.submit_ns += thread_cpu_ns();
    if (state.timestamps)
        times.gpu_ns = wait_for_gpu_ns(slot);
    return times;
}
