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
    bool secondary, early;
    uint32_t threads;
    VkCommandPool pools[MAX_THREADS];
    /* The last two places are the subpass and the thread. */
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
    state.secondary = chosen("commands", "secondary");
    state.early = enabled("early_state") && !state.secondary;
    state.threads = (uint32_t)CLAMP(number("threads"), 1, MAX_THREADS);
    VkCommandPoolCreateInfo info = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    for (uint32_t i = 0; state.secondary && i < state.threads; i++)
        CREATE(CommandPool, &info, &state.pools[i]);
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

static int64_t record_secondaries(struct recorder *recorder, const struct pass *pass, uint32_t subpass, uint32_t first,
                                  uint32_t end)
{
    VkCommandBuffer *buffers = state.secondaries[recorder->slot][pass - graph.passes][recorder->eye][subpass];
    struct job jobs[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    uint32_t count = state.threads;
    /* Last first, so that the HUD tends to be recorded before the world. */
    for (uint32_t i = count; i-- > 0;) {
        if (!buffers[i])
            buffers[i] = gpu_commands(state.pools[i], VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        jobs[i] = (struct job){{buffers[i], recorder->slot, recorder->eye},
                               pass,
                               subpass,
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
    vkCmdExecuteCommands(recorder->commands, count, buffers);
    return others_ns;
}

static int64_t record_subpass(struct recorder *recorder, const struct pass *pass, uint32_t subpass, uint32_t first,
                              uint32_t end)
{
    if (state.secondary)
        return record_secondaries(recorder, pass, subpass, first, end);
    record_draws(recorder, pass, first, end);
    return 0;
}

static int64_t record_rendering(struct recorder *recorder, const struct pass *pass)
{
    if (pass->draw_count && pass->draws->material->feedback == FEEDBACK_REPLAY)
        memory_barrier(recorder->commands, VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT, VK_ACCESS_MEMORY_WRITE_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
    if (state.early && pass->draw_count)
        record_state(recorder, pass->draws);
    pass_begin(recorder->commands, pass, recorder->slot, state.secondary);
    /* Multiview leaves all state undefined. */
    if (graph.multiview || state.secondary)
        *recorder = (struct recorder){recorder->commands, recorder->slot, recorder->eye};
    if (graph.multiview && !state.secondary)
        descriptors_begin(recorder);

    uint32_t split = pass->draw_count;
    while (pass->two_subpasses && pass->draws[split - 1].material->subpass)
        split--;
    int64_t others_ns = record_subpass(recorder, pass, 0, 0, split);
    if (pass->two_subpasses) {
        vkCmdNextSubpass(recorder->commands,
                         state.secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE);
        others_ns += record_subpass(recorder, pass, 1, split, pass->draw_count);
    }
    pass_end(recorder->commands, pass);
    return others_ns;
}

int64_t record_pass(struct recorder *recorder, const struct pass *pass)
{
    if (pass->kind == PASS_DRAW)
        return record_rendering(recorder, pass);
    if (pass->kind == PASS_COMPUTE)
        record_dispatch(recorder, pass);
    else
        record_transfer(recorder->commands, pass);
    return 0;
}
