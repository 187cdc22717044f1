/* Where the world is in its target. The window has 1280 x 720. */
#include "base/util.h"
#include "classify/framing.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum verdict_on_view {
    WHOLE,
    CORNER,
    BARS
};

struct row {
    const char *name;
    enum verdict_on_view expected;
    uint16_t target[2];
    struct view_rect view;
    float camera_aspect; /* 0: the view has no vote */
    struct view_rect second_view;
    bool has_status_bar;
};

static void add_draw(struct frame_facts *frame, const struct row *row, struct view_rect view, enum reason reason)
{
    bool is_3d = reason == REASON_TESTED;
    struct draw_facts draw = {
        .viewport = {view.width, view.height},
        .position = is_3d ? SPIRV_POSITION_MATRIX : SPIRV_POSITION_FLAT,
        .cover = (uint8_t)framing_cover(view, row->target[0], row->target[1]),
        .tested = is_3d,
        .writes_depth = is_3d,
        .writes_colour = true,
        .in_corner = framing_is_corner(view, row->target[0], row->target[1]),
    };
    assert_non_null(facts_add(frame, &(struct fact){FACT_DRAW, 1, .draw = {draw, {.reason = (uint8_t)reason}}}));
}

static struct framing find(const struct row *row)
{
    struct frame_facts frame = {.present.signature = {1, -row->camera_aspect}};
    struct pass_facts pass = {.colour = {1, row->target[0], row->target[1]},
                              .width = row->target[0],
                              .height = row->target[1],
                              .kind = SPIRV_PASS_SCALED,
                              .has_colour = true};
    assert_non_null(facts_add(&frame, &(struct fact){FACT_PASS, .pass = pass}));
    add_draw(&frame, row, row->view, REASON_TESTED);
    struct sample_reading vote = {.weight = 1, .view = VIEW_PERSPECTIVE};
    if (row->camera_aspect > 0)
        assert_non_null(facts_add(&frame, &(struct fact){FACT_SAMPLE, .sample.reading = vote}));
    if (row->second_view.width > 0)
        add_draw(&frame, row, row->second_view, REASON_TESTED);
    if (row->has_status_bar)
        add_draw(&frame, row, (struct view_rect){0, 0, row->target[0], row->target[1]}, REASON_OVER);

    struct write writes[] = {{{0}}, {{2, 1280, 720, TRAIT_SWAPCHAIN}}};
    struct framing framing = framing_find(&frame, &(struct frame_graph){writes, 2}, row->camera_aspect > 0);
    facts_finish(&frame);
    return framing;
}

// clang-format off
static const struct row rows[] = {
    {"all of the target", WHOLE, {1280, 720}, {0, 0, 1280, 720}, 16 / 9.0f},
    {"letterbox", BARS, {1280, 720}, {0, 90, 1280, 540}, 1280 / 540.0f},
    {"above a status bar", BARS, {1280, 720}, {0, 0, 1280, 600}, 1280 / 600.0f},
    {"the same, in a stretched back buffer", BARS, {640, 480}, {0, 0, 640, 400}, 1.6f, .has_status_bar = true},
    {"pooled", CORNER, {1280, 1080}, {0, 0, 1280, 720}, 16 / 9.0f},
    {"fewer rows", CORNER, {1280, 720}, {0, 0, 1280, 640}, 16 / 9.0f},
    {"rounded", CORNER, {1280, 720}, {0, 0, 856, 488}, 856 / 488.0f},
    {"console", CORNER, {640, 528}, {0, 0, 640, 480}, 4 / 3.0f},
    {"a third", CORNER, {1288, 728}, {0, 0, 427, 240}},
    {"a third, with a model on the HUD", CORNER, {1280, 720}, {0, 0, 427, 240}, 0, {300, 100, 64, 64}},
    {"a model in the corner of a menu", WHOLE, {1280, 720}, {0, 0, 427, 240}, .has_status_bar = true},
    {"split screen", WHOLE, {1280, 720}, {0, 0, 1280, 360}, 0, {0, 360, 1280, 360}},
};
// clang-format on

static void a_view_is_whole_or_in_a_corner_or_between_bars(void **state)
{
    (void)state;
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        struct framing framing = find(row);
        if (framing.in_corner != (row->expected == CORNER) || framing.has_bars != (row->expected == BARS))
            fail_msg("%s: in a corner %d, with bars %d", row->name, framing.in_corner, framing.has_bars);
        float height = row->expected == CORNER ? row->view.height / (float)row->target[1] : 1;
        assert_float_equal(framing.fraction[1], height, 1e-6f);
    }
}

static void a_corner_that_was_widened_is_a_mistake(void **state)
{
    (void)state;
    assert_non_null(find(&(struct row){"", CORNER, {1280, 720}, {0, 0, 1280, 640}, 16 / 9.0f}).mistake);
    assert_null(find(&(struct row){"", CORNER, {1280, 720}, {0, 0, 960, 540}, 16 / 9.0f}).mistake);
}

static void only_a_viewport_that_is_well_beyond_its_target_overhangs(void **state)
{
    (void)state;
    static const struct {
        struct view_rect view;
        bool overhangs;
    } cases[] = {
        {{0, 0, 640, 480}, false},  {{0.5f, 0.5f, 640, 480}, false}, {{-0.9f, 0.9f, 640, 480}, false},
        {{0, 60, 640, 360}, false}, {{0, -38, 640, 480}, true},      {{0, 38, 640, 480}, true},
        {{-2, 0, 640, 480}, true},  {{0, 0, 1280, 480}, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(framing_overhangs(cases[i].view, 640, 480), cases[i].overhangs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_view_is_whole_or_in_a_corner_or_between_bars),
                                       cmocka_unit_test(a_corner_that_was_widened_is_a_mistake),
                                       cmocka_unit_test(only_a_viewport_that_is_well_beyond_its_target_overhangs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
