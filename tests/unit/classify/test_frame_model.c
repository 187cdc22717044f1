/* Frames as engines draw them, and what must be made of each once the model has settled. */
#include "script.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define SETTLING_FRAMES 5

#define PASS(colour, depth)                                                                                            \
    {                                                                                                                  \
        STEP_PASS, colour, depth                                                                                       \
    }
#define LOAD(colour, depth)                                                                                            \
    {                                                                                                                  \
        STEP_LOAD, colour, depth                                                                                       \
    }
#define BUFFER                                                                                                         \
    {                                                                                                                  \
        STEP_BUFFER                                                                                                    \
    }
#define WORLD                                                                                                          \
    {                                                                                                                  \
        STEP_WORLD, .expected = REASON_TESTED                                                                          \
    }
#define GLASS                                                                                                          \
    {                                                                                                                  \
        STEP_GLASS, .expected = REASON_TESTED                                                                          \
    }
#define HUD                                                                                                            \
    {                                                                                                                  \
        STEP_2D, .expected = REASON_OVER                                                                               \
    }
#define EFFECT(source)                                                                                                 \
    {                                                                                                                  \
        STEP_EFFECT, source, .expected = REASON_READS_SCENE                                                            \
    }
#define FLIP(source)                                                                                                   \
    {                                                                                                                  \
        STEP_EFFECT, source, .turned = true, .expected = REASON_READS_SCENE                                            \
    }
#define SCENE(colour) PASS(colour, DEPTH), WORLD

struct frame_case {
    const char *name;
    struct step steps[20];
    bool upside_down, hud_upside_down, turns_hud;
    bool depth_lost, strays, has_no_solids;
    bool clears_hud;
    const char *fault;
};

static const struct frame_case cases[] = {
    {"one pass",
     {PASS(WINDOW, DEPTH), {STEP_2D, .expected = REASON_BEHIND}, {STEP_GLASS, .expected = REASON_FIRST}, WORLD, HUD}},
    {"a model on the HUD", {SCENE(WINDOW), {STEP_WORLD, .small = true, .expected = REASON_INSET}}},
    {"the HUD in another command buffer",
     {SCENE(A), BUFFER, LOAD(A, NONE), HUD, BUFFER, PASS(WINDOW, NONE), EFFECT(A)}},
    {"a pass that is suspended before its sky",
     {PASS(WINDOW, DEPTH), {STEP_RESUME}, {STEP_GLASS, .expected = REASON_FIRST}, WORLD, HUD}},
    {"a pass in five parts, one of them empty",
     {PASS(WINDOW, DEPTH),
      {STEP_RESUME},
      {STEP_2D, .shader = 5, .expected = REASON_BEHIND},
      {STEP_RESUME},
      WORLD,
      {STEP_RESUME},
      {STEP_RESUME},
      HUD}},
    {"the HUD in its own target",
     {SCENE(WINDOW),
      BUFFER,
      PASS(A, NONE),
      {STEP_2D, .expected = REASON_BEHIND},
      BUFFER,
      LOAD(WINDOW, NONE),
      {STEP_2D, A, .expected = REASON_OVER}}},
    {"a target that holds the scene, and then the HUD",
     {SCENE(A),
      PASS(WINDOW, NONE),
      EFFECT(A),
      PASS(A, NONE),
      {STEP_2D, .expected = REASON_BEHIND},
      LOAD(WINDOW, NONE),
      {STEP_EFFECT, A, .expected = REASON_OVER}}},
    {"a target that holds a loading picture, and then the scene",
     {{STEP_UPLOAD, A}, BUFFER, SCENE(A), BUFFER, PASS(WINDOW, NONE), EFFECT(A)}},
    {"a shadow map of the window's shape",
     {PASS(NONE, HALF_DEPTH), {STEP_CASTER, .expected = REASON_SHADOW_MAP}, SCENE(WINDOW)}},
    {"a gun after a clear", {SCENE(WINDOW), WORLD, {STEP_CLEAR_DEPTH}, GLASS}, .depth_lost = true},
    {"2D over a world without depth",
     {PASS(WINDOW, DEPTH), {STEP_GLASS, .expected = REASON_FIRST}, HUD},
     .has_no_solids = true},

    {"a flip", {SCENE(A), PASS(WINDOW, NONE), FLIP(A), HUD}, .upside_down = true},
    {"a flip by a blit", {SCENE(A), HUD, {STEP_COPY, A, WINDOW, true}}, .upside_down = true, .hud_upside_down = true},
    {"a flip after compute", {SCENE(A), {STEP_COMPUTE, A, B}, PASS(WINDOW, NONE), FLIP(B)}, .upside_down = true},
    {"a flip that leaves the depth test on",
     {SCENE(A), LOAD(WINDOW, DEPTH), {STEP_EFFECT, A, .turned = true, .given = true, .expected = REASON_READS_SCENE}},
     .upside_down = true},
    {"two flips", {SCENE(A), PASS(B, NONE), FLIP(A), PASS(WINDOW, NONE), FLIP(B)}},
    {"one shader, upright and flipped",
     {SCENE(A), PASS(B, NONE), EFFECT(A), PASS(C, NONE), FLIP(B), PASS(WINDOW, NONE), EFFECT(C)},
     .upside_down = true},
    {"a pooled target that is loaded, of both orientations",
     {SCENE(A), LOAD(B, NONE), FLIP(A), LOAD(A, NONE), EFFECT(B), LOAD(WINDOW, NONE), EFFECT(A)},
     .upside_down = true},
    {"a flipped thumbnail",
     {SCENE(A),
      PASS(WINDOW, NONE),
      EFFECT(A),
      {STEP_EFFECT, A, .turned = true, .small = true, .expected = REASON_READS_SCENE}}},
    {"a flip through a target of another shape",
     {SCENE(A), PASS(UNSCALED, NONE), EFFECT(A), PASS(WINDOW, NONE), FLIP(UNSCALED)},
     .upside_down = true},
    {"a frame that is shown a frame late",
     {PASS(WINDOW, NONE), FLIP(A), SCENE(A), HUD},
     .upside_down = true,
     .hud_upside_down = true},
    {"a HUD of both orientations",
     {SCENE(A), HUD, PASS(WINDOW, NONE), FLIP(A), HUD},
     .upside_down = true,
     .turns_hud = true},

    {"shadow casters in the back buffer",
     {LOAD(WINDOW, DEPTH),
      {STEP_CASTER, .small = true, .expected = REASON_SMALL_VIEWPORT},
      {STEP_COPY, DEPTH, SINGLE},
      SCENE(WINDOW),
      HUD}},
    {"shadow casters in all of the back buffer",
     {PASS(WINDOW, DEPTH),
      {STEP_CASTER, .expected = REASON_NEVER_SHOWN},
      {STEP_CASTER, .expected = REASON_NEVER_SHOWN},
      {STEP_COPY, DEPTH, SINGLE},
      SCENE(WINDOW),
      HUD}},
    {"2D on a picture that only the world samples",
     {PASS(B, DEPTH),
      {STEP_WORLD, .shader = 7, .expected = REASON_TESTED},
      {STEP_2D, .expected = REASON_NEVER_SHOWN},
      SCENE(WINDOW),
      HUD}},
    {"a clear of a part of an effect's target", {LOAD(B, NONE), {STEP_CLEAR_PART}, SCENE(WINDOW), HUD}},
    {"a clear of a part of the window", {SCENE(WINDOW), {STEP_CLEAR_PART}}, .clears_hud = true},
    {"a sky after the scene",
     {SCENE(A),
      {STEP_TESTED_2D, .expected = REASON_IN_PROGRESS},
      GLASS,
      LOAD(A, DEPTH),
      GLASS,
      PASS(B, NONE),
      EFFECT(A),
      PASS(WINDOW, NONE),
      EFFECT(B),
      HUD}},
    {"a HUD that leaves the depth test on",
     {SCENE(A), {STEP_TESTED_2D, .expected = REASON_OVER}, LOAD(A, DEPTH), GLASS, PASS(WINDOW, NONE), EFFECT(A)}},

    {"a copy that is kept", {SCENE(WINDOW), {STEP_COPY, WINDOW, A}}, .strays = true},
    {"the scene through one layer",
     {SCENE(A),
      PASS(SINGLE, NONE),
      {STEP_EFFECT, A, .expected = REASON_ONE_LAYER},
      BUFFER,
      PASS(WINDOW, NONE),
      EFFECT(SINGLE)},
     .fault = "one eye"},
    {"the scene through a texture whose reads are not seen",
     {SCENE(A), {STEP_COPY, A, SINGLE}, PASS(WINDOW, NONE), {STEP_EFFECT, .expected = REASON_BEHIND}},
     .fault = "one eye"},
    {"exposure through one layer",
     {SCENE(A),
      {STEP_COPY, A, SINGLE},
      PASS(WINDOW, NONE),
      EFFECT(A),
      {STEP_2D, SINGLE, .expected = REASON_READS_SCENE}}},
};

static void check(const struct frame_case *frame, const char *what, bool found, bool expected)
{
    if (found != expected)
        fail_msg("%s: %s is %d", frame->name, what, found);
}

static void check_case(const struct frame_case *frame, const struct stage *stage)
{
    const struct solution *solution = &stage->solution;
    bool clears_hud = false;
    for (size_t i = 0; frame->steps[i].kind != STEP_END; i++) {
        const struct verdict *verdict = &stage->verdicts[i];
        if (verdict->reason != frame->steps[i].expected)
            fail_msg("%s: step %zu has reason %d, not %d", frame->name, i, verdict->reason, frame->steps[i].expected);
        check(frame, "still asking", verdict->asks, false);
        clears_hud |= verdict->hud_only;
    }
    check(frame, "a clear on the HUD", clears_hud, frame->clears_hud);
    check(frame, "the votes' orientation", stage->world_upside_down, frame->upside_down);
    check(frame, "the depth's orientation", solution->depth_upside_down, frame->upside_down);
    check(frame, "the HUD's orientation", solution->hud_upside_down, frame->hud_upside_down);
    check(frame, "turning the HUD", stage->turns_hud, frame->turns_hud);
    check(frame, "intact depth", solution->depth_intact, !frame->depth_lost && !frame->has_no_solids);
    check(frame, "a stray copy", solution->strays, frame->strays);
    check(frame, solution->mistake, solution->mistake, false);
    check(frame, "a fault", solution->fault, frame->fault);
    if (frame->fault)
        assert_non_null(strstr(solution->fault, frame->fault));
}

static int start(void **state)
{
    *state = calloc(1, sizeof(struct stage));
    return !*state;
}

static int stop(void **state)
{
    stage_finish(*state);
    free(*state);
    return 0;
}

static void settle(struct stage *stage, const struct step *steps)
{
    for (int i = 0; i < SETTLING_FRAMES; i++)
        stage_play(stage, steps, NULL);
}

static void test_each_frame_settles_and_then_stays(void **state)
{
    struct stage *stage = *state;
    for (const struct frame_case *frame = cases; frame < cases + COUNT_OF(cases); frame++) {
        stage_finish(stage);
        memset(stage, 0, sizeof *stage);
        settle(stage, frame->steps);
        uint32_t generation = stage->model.state.generation;
        stage_play(stage, frame->steps, NULL);
        check_case(frame, stage);
        check(frame, "a new generation", stage->model.state.generation != generation, false);
    }
}

/* A game goes from menu to level to menu, and its pool gives the same images new work. */
static void test_no_belief_outlives_its_evidence(void **state)
{
    struct stage *stage = *state;
    static const struct step upright[] = {SCENE(A), PASS(WINDOW, NONE), {STEP_EFFECT, A, .shader = 5}, {0}};
    static const struct step flipped[] = {SCENE(A), PASS(WINDOW, NONE), FLIP(A), {0}};
    static const struct step menu[] = {PASS(A, NONE), {STEP_2D}, BUFFER, PASS(WINDOW, NONE), {STEP_EFFECT, A}, {0}};
    settle(stage, flipped);
    assert_true(stage->world_upside_down);
    settle(stage, upright);
    assert_false(stage->world_upside_down);
    settle(stage, menu);
    assert_int_equal(stage->verdicts[4].reason, REASON_BEHIND);
}

static void test_a_draw_that_starts_to_flip_is_asked_again(void **state)
{
    struct stage *stage = *state;
    settle(stage, (struct step[]){SCENE(A), PASS(WINDOW, NONE), EFFECT(A), {0}});
    for (int i = 0; i < 140; i++)
        stage_play(stage, (struct step[]){SCENE(A), PASS(WINDOW, NONE), FLIP(A), {0}}, NULL);
    assert_true(stage->world_upside_down);
}

static void test_a_frame_on_a_wrong_belief_is_a_mistake(void **state)
{
    struct stage *stage = *state;
    static const struct step blit[] = {SCENE(A), {STEP_COPY, A, WINDOW, true}, {0}};
    stage_play(stage, blit, NULL);
    assert_false(stage->world_upside_down);
    assert_non_null(stage->solution.mistake);
    assert_null(stage->solution.fault);
    stage_play(stage, blit, NULL);
    assert_null(stage->solution.mistake);
}

static void test_a_mistake_in_commands_that_are_recorded_once_is_a_fault(void **state)
{
    struct stage *stage = *state;
    static const struct step steps[] = {SCENE(A), HUD, PASS(WINDOW, NONE), FLIP(A), HUD, {0}};
    const struct model empty = {0};
    for (int i = 0; i < 12; i++)
        stage_play(stage, steps, &empty);
    assert_string_equal(stage->solution.fault, "a part of the HUD is upside down");
}

static void test_a_dead_end_that_is_shown_is_never_one_again(void **state)
{
    struct stage *stage = *state;
    static const struct step hidden[] = {SCENE(A), HUD, PASS(WINDOW, DEPTH), WORLD, {0}};
    static const struct step shown[] = {SCENE(A), HUD, PASS(WINDOW, NONE), EFFECT(A), {0}};
    settle(stage, hidden);
    assert_int_equal(stage->verdicts[2].reason, REASON_NEVER_SHOWN);
    stage_play(stage, shown, NULL);
    assert_non_null(stage->solution.mistake);
    settle(stage, hidden);
    stage_play(stage, shown, NULL);
    assert_int_equal(stage->verdicts[2].reason, REASON_OVER);
    assert_null(stage->solution.mistake);
}

/* Seeded chains of effects between three targets, from two shaders, over any command buffers. */
static void test_any_chain_is_as_far_over_as_its_flips_add_up_to(void **state)
{
    struct stage *stage = *state;
    static struct step steps[MAX_STEPS];
    unsigned seed = 15;
    for (int round = 0; round < 60; round++) {
        stage_finish(stage);
        memset(stage, 0, sizeof *stage);
        size_t count = 0;
        bool upside_down = false;
        enum image_name at = A;
        steps[count++] = (struct step)PASS(A, DEPTH);
        steps[count++] = (struct step)WORLD;
        for (int left = round % 10 ? rand_r(&seed) % 8 : 200; left >= 0; left--) {
            enum image_name to = left ? A + (at - A + 1 + rand_r(&seed) % 2) % 3 : WINDOW;
            bool turned = rand_r(&seed) % 2;
            if (rand_r(&seed) % 4 == 0)
                steps[count++] = (struct step)BUFFER;
            steps[count++] = (struct step){rand_r(&seed) % 2 ? STEP_PASS : STEP_LOAD, to};
            steps[count++] = (struct step){STEP_EFFECT, at, .turned = turned, .shader = 1 + rand_r(&seed) % 2};
            upside_down ^= turned;
            at = to;
        }
        steps[count] = (struct step){STEP_END};
        settle(stage, steps);
        if (stage->world_upside_down != upside_down || stage->solution.mistake)
            fail_msg("round %d, of %zu steps", round, count);
    }
}

static void test_too_many_facts_are_a_fault(void **state)
{
    struct stage *stage = *state;
    while (facts_add(&stage->facts, &(struct fact){FACT_BEGIN}))
        continue;
    assert_int_equal(stage->facts.count, MAX_FACTS);
    struct solution solution = solve(&stage->model, &stage->facts, &stage->graph);
    assert_non_null(solution.give_up);
    assert_non_null(solution.fault);
}

/* As a game does that makes new targets for each frame. */
static void test_the_model_forgets_what_is_gone(void **state)
{
    struct stage *stage = *state;
    for (uint32_t frame = 1; frame < 12000; frame++) {
        facts_reset(&stage->facts);
        facts_add(&stage->facts, &(struct fact){FACT_TRANSFER, .transfer = {.to = {frame}, SOURCE_UPLOAD, true}});
        assert_null(solve(&stage->model, &stage->facts, &stage->graph).give_up);
    }
    assert_in_range(stage->model.beliefs.count, 2, 5000);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_each_frame_settles_and_then_stays),
        TEST(test_no_belief_outlives_its_evidence),
        TEST(test_a_draw_that_starts_to_flip_is_asked_again),
        TEST(test_a_frame_on_a_wrong_belief_is_a_mistake),
        TEST(test_a_mistake_in_commands_that_are_recorded_once_is_a_fault),
        TEST(test_a_dead_end_that_is_shown_is_never_one_again),
        TEST(test_any_chain_is_as_far_over_as_its_flips_add_up_to),
        TEST(test_too_many_facts_are_a_fault),
        TEST(test_the_model_forgets_what_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
