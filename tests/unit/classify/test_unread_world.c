/* Which depth is worth 3D in a frame that has no camera. */
#include "base/util.h"
#include "classify/solve.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define WORLD_DEPTH 2
#define OTHER_DEPTH 4

struct row {
    const char *name;
    uint32_t expected; /* the depth's id, or 0 */
    struct draw_facts draw;
    bool has_flat_sample, has_reflection;
};

static void add_pass(struct frame_facts *frame, uint32_t depth, uint16_t colour_traits, struct draw_facts draw,
                     uint32_t count)
{
    const uint16_t traits = TRAIT_EYES | TRAIT_SCALED | TRAIT_WINDOW_SIZED;
    struct pass_facts pass = {.colour = {depth - 1, 1280, 720, traits | colour_traits},
                              .depth = {depth, 1280, 720, traits | TRAIT_DEPTH},
                              .width = 1280,
                              .height = 720,
                              .kind = SPIRV_PASS_SCALED,
                              .has_colour = true,
                              .has_depth = true};
    assert_non_null(facts_add(frame, &(struct fact){FACT_PASS, .pass = pass}));
    assert_non_null(facts_add(frame, &(struct fact){FACT_DRAW, count, .draw = {draw}}));
}

static void finds_the_depth(void **state)
{
    (void)state;
#define SOLID .tested = true, .writes_depth = true
    static const struct row rows[] = {
        {"mesh shaders", WORLD_DEPTH, {SOLID, .position = SPIRV_POSITION_NONE}},
        {"reversed", WORLD_DEPTH, {SOLID, .position = SPIRV_POSITION_UNKNOWN, .tests_greater = true}},
        {"unreadable matrices", WORLD_DEPTH, {SOLID, .position = SPIRV_POSITION_MATRIX}},
        {"visibility buffer", WORLD_DEPTH, {SOLID, .position = SPIRV_POSITION_FLAT, .computes_depth = true}},
        {"reflection", WORLD_DEPTH, {SOLID, .position = SPIRV_POSITION_NONE}, .has_reflection = true},
        {"orthographic", 0, {SOLID, .position = SPIRV_POSITION_MATRIX}, .has_flat_sample = true},
        {"menu", 0, {SOLID, .position = SPIRV_POSITION_FLAT}},
        {"menu of given vertices", 0, {SOLID, .position = SPIRV_POSITION_GIVEN}},
        {"untested", 0, {.writes_depth = true, .position = SPIRV_POSITION_NONE}},
        {"unwritten", 0, {.tested = true, .position = SPIRV_POSITION_NONE}},
    };
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        struct frame_facts frame = {.present.shown = true};
        struct frame_graph graph = {0};
        struct model model = {0};
        if (row->has_reflection)
            add_pass(&frame, OTHER_DEPTH, 0, row->draw, 100);
        add_pass(&frame, WORLD_DEPTH, TRAIT_SWAPCHAIN, row->draw, 1);
        if (row->has_flat_sample)
            facts_add(&frame, &(struct fact){FACT_SAMPLE, .sample = {.writes_depth = true, .reading.view = VIEW_2D}});
        struct solution solution = solve(&model, &frame, &graph);
        if (solution.world_depth.id != row->expected || solution.depth_is_unread != (row->expected != 0) ||
            solution.depth_is_reversed != row->draw.tests_greater)
            fail_msg("%s: depth %u, reversed %d", row->name, solution.world_depth.id, solution.depth_is_reversed);
        frame_graph_finish(&graph);
        model_finish(&model);
        facts_finish(&frame);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_depth)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
