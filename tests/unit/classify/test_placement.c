/* Where the picture lies in a window of 1920 x 1080, from what the GPU says of the step that fills it. */
#include "base/util.h"
#include "classify/solve.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define SCALED (TRAIT_EYES | TRAIT_SCALED)
#define SPANNING                                                                                                       \
    {                                                                                                                  \
        0.0003f, 0.9997f, 0.0003f                                                                                      \
    }
#define PILLARS                                                                                                        \
    {                                                                                                                  \
        0.125f, 0.875f, 0                                                                                              \
    }

struct row {
    const char *name;
    uint16_t source[2];
    struct answer_span spans[2];
    int32_t bars[2]; /* in the window's pixels */
    enum cover cover;
    bool by_compute;
    bool over_scene; /* the window has the whole scene already */
};

static void add(struct frame_facts *frame, struct fact fact)
{
    assert_non_null(facts_add(frame, &fact));
}

static void add_pass(struct frame_facts *frame, struct image_facts target)
{
    add(frame, (struct fact){FACT_PASS, .pass = {target, .width = target.width, .height = target.height,
                                                 .kind = SPIRV_PASS_SCALED, .has_colour = true}});
}

static void add_copy(struct frame_facts *frame, struct image_facts source, uint64_t shader, enum cover cover,
                     uint32_t ticket)
{
    struct draw_facts draw = {.fragment = shader, .cover = (uint8_t)cover, .writes_colour = true};
    add(frame, (struct fact){FACT_ACCESS, .access = {source, ACCESS_READ}});
    add(frame, (struct fact){FACT_DRAW, 1, .draw = {draw, {.puts = CONTENT_SCENE, .reads_scene = true}, ticket}});
}

static void record(struct frame_facts *frame, const struct row *row)
{
    const struct image_facts scene = {1, row->source[0], row->source[1], SCALED};
    const struct image_facts window = {2, 1920, 1080, SCALED | TRAIT_SWAPCHAIN};
    add_pass(frame, scene);
    add(frame, (struct fact){FACT_DRAW, 1, .draw.verdict.puts = CONTENT_SCENE});
    if (row->by_compute) {
        add(frame, (struct fact){FACT_ACCESS, .access = {window, ACCESS_WRITE}});
        add(frame, (struct fact){FACT_ACCESS, .access = {scene, ACCESS_READ}});
        add(frame, (struct fact){FACT_DISPATCH, .dispatch = {{7}, .ticket = 1}});
        return;
    }
    add_pass(frame, window);
    if (row->over_scene)
        add_copy(frame, scene, 8, COVER_WHOLE, 0);
    add_copy(frame, scene, 7, row->cover, 1);
}

/* Plays a frame, and then one for each of `answers`, which brings the answer to the frame before. */
static struct placement play(const struct row *row, const struct answer_span (*answers)[2], size_t count)
{
    struct model model = {0};
    struct frame_graph graph = {0};
    struct frame_facts frame = {0};
    struct solution solution = {0};
    for (size_t i = 0; i <= count; i++) {
        facts_reset(&frame);
        frame.present.shown = true;
        record(&frame, row);
        for (const struct edge *edge = graph.edges; i && edge < graph.edges + graph.edge_count; edge++)
            if (edge->ticket)
                add(&frame,
                    (struct fact){FACT_ANSWER, .answer = {edge->key, .spans = {answers[i - 1][0], answers[i - 1][1]}}});
        solution = solve(&model, &frame, &graph);
    }
    facts_finish(&frame);
    frame_graph_finish(&graph);
    model_finish(&model);
    return solution.placement;
}

// clang-format off
static const struct row rows[] = {
    {"stretched", {640, 480}, {SPANNING, SPANNING}},
    {"pillarbox", {640, 480}, {PILLARS, SPANNING}, {240, 0}},
    {"letterbox", {2560, 1080}, {SPANNING, PILLARS}, {0, 135}},
    {"by compute", {640, 480}, {PILLARS, SPANNING}, {240, 0}, .by_compute = true},
    {"scaled by a whole number", {640, 360}, {{1 / 6.0f, 5 / 6.0f}, {1 / 6.0f, 5 / 6.0f}}, {320, 180}},
    {"without its overscan", {640, 480}, {{0.2f, 0.8f, 0.1f}, SPANNING}, {240, 0}},
    {"filtered", {1280, 720}, {{0.004f, 0.9997f}, {0.0005f, 0.993f}}},
    {"masked", {1280, 720}, {SPANNING, {0.125f, 0.875f, 0.125f}}},
    {"above a status bar", {1280, 720}, {SPANNING, {0, 0.84f}}},
    {"zoomed", {1280, 720}, {{0.05f, 0.95f}, {0.05f, 0.95f}}},
    {"an effect at one size", {1920, 1080}, {PILLARS, SPANNING}},
    {"by a viewport, which is widened", {640, 480}, {PILLARS, SPANNING}, .cover = COVER_BOXED},
    {"an inset", {640, 480}, {PILLARS, SPANNING}, .over_scene = true},
    {"nothing was read", {640, 480}},
    {"not numbers", {640, 480}, {{NAN, NAN, NAN}, {-INFINITY, INFINITY, 0}}},
};
// clang-format on

static void only_bars_that_squeeze_the_picture_are_cut_off(void **state)
{
    (void)state;
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        struct placement placement = play(row, &row->spans, 1);
        int32_t across = placement_bar_pixels(placement.bar[0], 1920),
                down = placement_bar_pixels(placement.bar[1], 1080);
        if (across != row->bars[0] || down != row->bars[1])
            fail_msg("%s: bars of %d and %d pixels", row->name, across, down);
    }
}

static void bars_go_with_the_next_answer(void **state)
{
    (void)state;
    const struct answer_span answers[][2] = {{PILLARS, SPANNING}, {SPANNING, SPANNING}};
    assert_true(play(&rows[0], answers, 1).bar[0] > 0);
    assert_true(play(&rows[0], answers, 2).bar[0] == 0);
}

static void half_a_pixel_leaves_rows_undrawn_only_when_it_is_enlarged(void **state)
{
    (void)state;
    const uint32_t heights[] = {240, 480, 544, 1440, 1920}, undrawn[] = {0, 0, 1, 1, 2};
    for (size_t i = 0; i < COUNT_OF(heights); i++)
        assert_int_equal(placement_undrawn_pixels(0.5f / 480, heights[i]), undrawn[i]);
    assert_int_equal(placement_undrawn_pixels(0, 1920), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_bars_that_squeeze_the_picture_are_cut_off),
                                       cmocka_unit_test(bars_go_with_the_next_answer),
                                       cmocka_unit_test(half_a_pixel_leaves_rows_undrawn_only_when_it_is_enlarged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
