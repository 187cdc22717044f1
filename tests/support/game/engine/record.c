/* Records one pass, inline or in secondary command buffers that threads share out. */
#include "engine/engine.h"

#include <pthread.h>
#include <time.h>

#define MAX_THREADS 8

struct job {
    struct recorder recorder;
    const struct pass *pass;
    uint32_t subpass, first, end;
    int64_t cpu_ns;
};

static struct {
    bool secondary, ahead, early, suspends;
    float suspend_share;
    VkCommandBufferUsageFlags usage;
    uint32_t threads;
    VkCommandPool pools[MAX_THREADS];
    /* The last two places are the part of the pass and the thread. */
    VkCommandBuffer secondaries[MAX_SLOTS][MAX_PASSES][2][2][MAX_THREADS];
} state;

int64_t thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void record_init(void)
{
    state.ahead = chosen("commands", "ahead");
    state.secondary = chosen("commands", "secondary") || state.ahead;
    state.suspends = numbers("suspend", &state.suspend_share, 1);
    state.usage = chosen("commands", "prerecorded") ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    state.early = enabled("early_state") && !state.secondary;
    state.threads = (uint32_t)CLAMP(number("threads"), 1, MAX_THREADS);
    VkCommandPoolCreateInfo info = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    for (uint32_t i = 0; state.secondary && i < state.threads; i++)
        CREATE(CommandPool, &info, &state.pools[i]);
}

void record_begin(VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo info = {TYPE(COMMAND_BUFFER_BEGIN_INFO), .flags = state.usage};
    CHECK(vkBeginCommandBuffer(commands, &info));
}

static void *run_job(void *argument)
{
    struct job *job = argument;
    int64_t start_ns = thread_cpu_ns();
    pass_begin_secondary(job->recorder.commands, job->pass, job->subpass);
    descriptors_begin(&job->recorder);
    record_draws(&job->recorder, job->pass, job->first, job->end);
    CHECK(vkEndCommandBuffer(job->recorder.commands));
    job->cpu_ns = thread_cpu_ns() - start_ns;
    return NULL;
}

static VkCommandBuffer *secondaries_of(const struct recorder *recorder, const struct pass *pass, uint32_t part)
{
    return state.secondaries[recorder->slot][pass - graph.passes][recorder->eye][part];
}

/* A pass has a second part if it has two subpasses or is suspended. `bounds` divide its draws between them. */
static int64_t record_secondaries(const struct recorder *recorder, const struct pass *pass, uint32_t part,
                                  const uint32_t bounds[3])
{
    VkCommandBuffer *buffers = secondaries_of(recorder, pass, part);
    uint32_t first = bounds[part], end = bounds[part + 1];
    struct job jobs[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    uint32_t count = state.threads;
    /* Last first, so that the HUD tends to be recorded before the world. */
    for (uint32_t i = count; i-- > 0;) {
        if (!buffers[i])
            buffers[i] = gpu_commands(state.pools[i], VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        jobs[i] = (struct job){{buffers[i], recorder->slot, recorder->eye},
                               pass,
                               pass->two_subpasses ? part : 0,
                               first + (end - first) * i / count,
                               first + (end - first) * (i + 1) / count};
        if (i == 0)
            run_job(&jobs[i]);
        else if (pthread_create(&threads[i], NULL, run_job, &jobs[i]))
            die("cannot start a thread");
    }
    int64_t others_ns = 0;
    for (uint32_t i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
        others_ns += jobs[i].cpu_ns;
    }
    return others_ns;
}

static int64_t record_part(struct recorder *recorder, const struct pass *pass, uint32_t part, const uint32_t bounds[3])
{
    if (!state.secondary) {
        record_draws(recorder, pass, bounds[part], bounds[part + 1]);
        return 0;
    }
    int64_t others_ns = state.ahead ? 0 : record_secondaries(recorder, pass, part, bounds);
    vkCmdExecuteCommands(recorder->commands, state.threads, secondaries_of(recorder, pass, part));
    return others_ns;
}

static void forget_state(struct recorder *recorder)
{
    *recorder = (struct recorder){recorder->commands, recorder->slot, recorder->eye, .next = recorder->next};
    if (!state.secondary)
        descriptors_begin(recorder);
}

static void resume_in_next_buffer(struct recorder *recorder, const struct pass *pass, VkRenderingFlags contents)
{
    vkCmdEndRendering(recorder->commands);
    CHECK(vkEndCommandBuffer(recorder->commands));
    recorder->commands = *recorder->next++;
    record_begin(recorder->commands);
    pass_begin(recorder->commands, pass, recorder->slot, contents | VK_RENDERING_RESUMING_BIT);
    forget_state(recorder);
}

static uint32_t first_part_end(const struct pass *pass)
{
    if (state.suspends)
        return (uint32_t)(state.suspend_share * (float)pass->draw_count);
    uint32_t end = pass->draw_count;
    while (pass->two_subpasses && pass->draws[end - 1].material->subpass)
        end--;
    return end;
}

static int64_t record_rendering(struct recorder *recorder, const struct pass *pass)
{
    if (pass->draw_count && pass->draws->material->feedback == FEEDBACK_REPLAY)
        memory_barrier(recorder->commands, VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT, VK_ACCESS_MEMORY_WRITE_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
    if (state.early && pass->draw_count)
        record_state(recorder, pass->draws);
    const uint32_t bounds[] = {0, first_part_end(pass), pass->draw_count};
    uint32_t part_count = pass->two_subpasses || state.suspends ? 2 : 1;
    int64_t others_ns = 0;
    for (uint32_t part = 0; state.ahead && part < part_count; part++)
        others_ns += record_secondaries(recorder, pass, part, bounds);

    VkRenderingFlags contents = state.secondary ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0;
    pass_begin(recorder->commands, pass, recorder->slot, contents | (state.suspends ? VK_RENDERING_SUSPENDING_BIT : 0));
    /* Multiview leaves all state undefined. */
    if (graph.multiview || state.secondary)
        forget_state(recorder);
    others_ns += record_part(recorder, pass, 0, bounds);
    if (state.suspends)
        resume_in_next_buffer(recorder, pass, contents);
    else if (pass->two_subpasses)
        vkCmdNextSubpass(recorder->commands,
                         state.secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE);
    if (part_count > 1)
        others_ns += record_part(recorder, pass, 1, bounds);
    pass_end(recorder->commands, pass);
    return others_ns;
}

int64_t record_pass(struct recorder *recorder, const struct pass *pass)
{
    if (pass->kind == PASS_DRAW)
        return record_rendering(recorder, pass);
    if (pass->kind == PASS_COMPUTE)
        record_dispatch(recorder, pass);
    else if (pass->kind == PASS_RAYS)
        record_rays(recorder, pass);
    else
        record_transfer(recorder->commands, pass);
    return 0;
}
