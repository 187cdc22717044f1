/* A function may be called once with the scene's depth and once with a constant, or once for the screen and once for a
 * shadow map. Its patches are then switched off around the calls that they are not meant for. */
#include "spirv/analysis/finder.h"

#define MAX_RUNS 512 /* of patched instructions, in functions other than the entry point */

struct run {
    uint32_t patch; /* the first of its instruction's */
    uint32_t call;
    uint32_t kinds;
};

static uint32_t first_patch_at(const struct screen_space_plan *plan, uint32_t at)
{
    uint32_t low = 0;
    for (uint32_t high = plan->patch_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (plan->patches[middle].at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return low < plan->patch_count && plan->patches[low].at == at ? low : READER_NONE;
}

static bool comes_through(const struct walk *walk, uint32_t call, uint32_t at)
{
    for (; call; call = walk->call_sites[call].caller)
        if (walk->call_sites[call].at == at)
            return true;
    return false;
}

/* The innermost call on the way to `run` that no run with such a patch comes through, or 0. */
static uint32_t own_call(const struct walk *walk, const struct run *runs, uint32_t count, struct run run, unsigned kind)
{
    for (uint32_t call = run.call; call; call = walk->call_sites[call].caller) {
        uint32_t at = walk->call_sites[call].at;
        bool shared = false;
        for (uint32_t i = 0; i < count && !shared; i++)
            shared = runs[i].patch == run.patch && runs[i].kinds >> kind & 1 && comes_through(walk, runs[i].call, at);
        if (!shared)
            return at;
    }
    return 0;
}

static uint32_t list_runs(const struct finder *finder, struct run runs[MAX_RUNS])
{
    const struct walk *walk = finder->walk;
    const struct screen_space_plan *plan = finder->plan;
    uint32_t count = 0;
    for (uint32_t i = 0; i < walk->visit_count; i++) {
        uint32_t patch = walk->visits[i].call > 1 ? first_patch_at(plan, walk->visits[i].at) : READER_NONE;
        if (patch != READER_NONE && count == MAX_RUNS)
            graph_give_up(finder->graph, SPIRV_SHARED_FUNCTION);
        else if (patch != READER_NONE)
            runs[count++] = (struct run){patch, walk->visits[i].call, finder->visit_patches[i]};
    }
    return count;
}

void finder_find_mutes(struct finder *finder)
{
    const struct walk *walk = finder->walk;
    struct screen_space_plan *plan = finder->plan;
    struct run runs[MAX_RUNS];
    uint32_t count = list_runs(finder, runs);
    uint32_t end = plan->patch_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = plan->patches[runs[i].patch].at;
        for (uint32_t k = runs[i].patch; k < end && plan->patches[k].at == at; k++) {
            struct patch *patch = &plan->patches[k];
            /* A rescaled distance is to be the game's wherever it is used. */
            if (patch->kind > PATCH_DIVISOR || patch->kind == PATCH_RESCALE || runs[i].kinds >> patch->kind & 1)
                continue;
            uint32_t call = own_call(walk, runs, count, runs[i], patch->kind);
            patch->gated |= call != 0;
            if (call)
                finder_add_patch(finder, &(struct patch){.at = call, .kind = PATCH_MUTE, .component = patch->kind});
            else
                graph_give_up(finder->graph, SPIRV_SHARED_FUNCTION);
        }
    }
}
