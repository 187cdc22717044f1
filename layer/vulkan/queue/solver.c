#include "vulkan/queue/solver.h"

#include "base/list.h"
#include "base/log.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/answers.h"
#include "vulkan/queue/capture.h"
#include "vulkan/queue/frame_state.h"
#include "vulkan/queue/inspect.h"

#include <string.h>

/* Longer than any frame is in flight. A question that is dropped is asked again. */
#define ANSWER_PATIENCE_FRAMES 16

bool solver_init(struct solver *solver, struct device *device, struct stereo *stereo)
{
    solver->voter = (struct voter){stereo, &solver->model};
    if (!own_buffer_init(&solver->answers, device, sizeof(struct answers), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, true))
        return false;
    device->own.answers = solver->answers.handle;
    device->own.answers_address = solver->answers.address;
    return true;
}

void solver_finish(struct solver *solver, struct device *device)
{
    own_buffer_finish(&solver->answers, device);
    model_finish(&solver->model);
    facts_finish(&solver->facts);
    frame_graph_finish(&solver->graph);
    free(solver->awaited);
    free(solver->depths);
    inference_finish(&device->inference);
}

void solver_add(struct solver *solver, const struct fact *fact)
{
    vote_follow(&solver->voter, fact);
    facts_add(&solver->facts, fact);
}

void solver_name_depth(struct solver *solver, const struct image *depth)
{
    if (solver->depth_count && solver->depths[solver->depth_count - 1].id == depth->id)
        return;
    if (LIST_RESERVE(solver->depths, solver->depth_count, solver->depth_capacity))
        solver->depths[solver->depth_count++] = (struct named_depth){depth->id, depth->handle};
    else
        solver->facts.incomplete = true;
}

struct sample_reading solver_add_sample(struct solver *solver, struct sample_facts sample,
                                        const struct spirv_matrices *matrices)
{
    vote_sample(&solver->voter, &sample, matrices);
    facts_add_sample(&solver->facts, &sample, matrices);
    return sample.reading;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static struct fact answer_of(const struct awaited *question, struct spirv_report report)
{
    struct fact fact = {FACT_ANSWER, .answer = {question->edge, (uint8_t)report.orientation}};
    for (size_t axis = 0; axis < 2 && report.last_pixel[axis]; axis++) {
        float side = question->target_size[axis], rim = question->real_pixel[axis];
        float first = float_of(~report.inverted_first_pixel[axis]), last = float_of(report.last_pixel[axis]);
        /* In a small target, the half pixel before the first centre would pass for a bar. */
        fact.answer.spans[axis] =
            (struct answer_span){first < rim ? 0 : first / side, last > side - rim ? 1 : last / side,
                                 float_of(~report.inverted_least_uv[axis])};
    }
    return fact;
}

static void collect_answers(struct solver *solver)
{
    struct answers *answers = solver->answers.mapped;
    uint32_t kept = 0;
    for (const struct awaited *each = solver->awaited; each < solver->awaited + solver->awaited_count; each++) {
        volatile struct answer_slot *slot = &answers->slots[each->ticket % ANSWER_SLOTS];
        if (slot->ticket == each->ticket) {
            atomic_thread_fence(memory_order_acquire);
            struct fact answer = answer_of(each, slot->report);
            facts_add(&solver->facts, &answer);
        } else if (solver->model.state.frame - each->frame < ANSWER_PATIENCE_FRAMES) {
            solver->awaited[kept++] = *each;
        }
    }
    solver->awaited_count = kept;
}

static void collect_limits(const struct solver *solver, struct device *device)
{
    const volatile struct answers *answers = solver->answers.mapped;
    if (answers->has_full_turn_table)
        give_up(NO_SHADER,
                "a compute shader is steered by more counters than can be kept for each eye, so part of what "
                "it draws may be missing from the right eye");
    if (answers->has_deep_dispatch && !atomic_exchange(&device->modes.has_deep_dispatches, true))
        give_up(NO_SHADER, "an indirect dispatch was too deep to run for both eyes at once, and was cut short; those "
                           "that are recorded from now on run for one eye after the other");
}

static void await_answers(struct solver *solver, const struct eye_block *block)
{
    const struct frame_graph *graph = &solver->graph;
    for (const struct edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        const struct image_facts *target = &graph->writes[edge->to].image;
        if (!edge->ticket || !LIST_RESERVE(solver->awaited, solver->awaited_count, solver->awaited_capacity))
            continue;
        const float *scale = target->traits & TRAIT_SCALED ? block->scales[target->size_slot].drawn : (float[]){1, 1};
        solver->awaited[solver->awaited_count++] = (struct awaited){edge->key,
                                                                    edge->ticket,
                                                                    solver->model.state.frame,
                                                                    {target->width, target->height},
                                                                    {1 / scale[0], 1 / scale[1]}};
    }
}

static struct image *find_depth(const struct solver *solver, const struct device *device, uint32_t id)
{
    for (uint32_t i = 0; i < solver->depth_count; i++) {
        struct image *image =
            solver->depths[i].id == id ? OBJECT_GET(device, OBJECT_IMAGE, solver->depths[i].handle) : NULL;
        if (image && image->id == id)
            return image;
    }
    return NULL;
}

static void report(struct solver *solver, const struct solution *solution, uint64_t number)
{
    if (solution->give_up)
        give_up(NO_SHADER, solution->give_up);
    if (solution->mistake && solution->mistake != solver->logged_mistake && solver->facts.present.stereo) {
        log_info("frame %llu is not shown: %s", (unsigned long long)number, solution->mistake);
        solver->logged_mistake = solution->mistake;
    }
}

struct solution solver_end_frame(struct solver *solver, struct device *device, const struct present_facts *present,
                                 uint64_t number, struct image **world_depth)
{
    solver->facts.present = *present;
    if (present->has_camera)
        vote_end(solver->voter.stereo, &solver->facts);
    collect_answers(solver);
    collect_limits(solver, device);
    struct solution solution = solve(&solver->model, &solver->facts, &solver->graph);
    await_answers(solver, &device->frame->block);
    if (!inference_publish(&device->inference, &solver->model))
        give_up(NO_SHADER, "there is no memory for the frame model");
    report(solver, &solution, number);
    if (present->shown)
        inspect_frame(number, &solver->facts, &solver->graph, &solution);
    capture_frame(device, solver, number);
    *world_depth = find_depth(solver, device, solution.world_depth.id);
    facts_reset(&solver->facts);
    solver->depth_count = 0;
    solver->voter = (struct voter){solver->voter.stereo, &solver->model};
    return solution;
}

void solver_make_room(struct solver *solver, struct device *device)
{
    if (solver->facts.count < MAX_FACTS / 2 && solver->facts.matrices_count < MAX_SAMPLES / 2)
        return;
    give_up(NO_SHADER, "the game draws for long without presenting, so those commands are followed apart");
    struct image *depth;
    solver_end_frame(solver, device, &(struct present_facts){0}, 0, &depth);
}
