/* Which unscaled target is taken for the scene. One pass draws 3D to it, and a copy may take that to the window. */
#include "base/util.h"
#include "classify/solve.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define WINDOW_TRAITS (TRAIT_EYES | TRAIT_SCALED | TRAIT_WINDOW_SIZED)
#define WIDE (16 / 9.0f)

struct row {
    const char *name;
    bool is_scene;
    uint16_t target[2], window[2];
    float camera_aspect; /* 0: the target gets a copy of a scaled scene instead */
    bool has_camera, is_never_shown;
};

static void add(struct frame_facts *frame, struct fact fact)
{
    assert_non_null(facts_add(frame, &fact));
}

static void add_world(struct frame_facts *frame, struct image_facts target, struct sample_reading reading)
{
    add(frame, (struct fact){FACT_PASS, .pass = {.colour = target, .has_colour = true}});
    add(frame, (struct fact){FACT_SAMPLE, .sample = {.draw_count = 1, .writes_depth = true, .reading = reading}});
}

static bool is_taken_for_scene(const struct row *row)
{
    const struct image_facts target = {1, row->target[0], row->target[1], TRAIT_EYES};
    const struct image_facts window = {2, row->window[0], row->window[1], WINDOW_TRAITS | TRAIT_SWAPCHAIN};
    const struct image_facts scaled = {3, row->window[0], row->window[1], WINDOW_TRAITS};
    struct frame_facts frame = {.present = {.shown = true, .has_camera = row->has_camera}};
    if (row->camera_aspect > 0) {
        add_world(&frame, target, (struct sample_reading){.aspect = row->camera_aspect, .view = VIEW_OFF_SCREEN});
    } else {
        add_world(&frame, scaled, (struct sample_reading){.weight = 1, .view = VIEW_PERSPECTIVE});
        add(&frame, (struct fact){FACT_TRANSFER, .transfer = {scaled, target, SOURCE_IMAGE, true}});
    }
    add(&frame,
        (struct fact){FACT_TRANSFER, .transfer = {row->is_never_shown ? scaled : target, window, SOURCE_IMAGE, true}});

    struct model model = {0};
    struct frame_graph graph = {0};
    struct solution solution = solve(&model, &frame, &graph);
    frame_graph_finish(&graph);
    model_finish(&model);
    facts_finish(&frame);
    return solution.unscaled_scene.id == target.id;
}

// clang-format off
static const struct row rows[] = {
    {"stretched square", true, {1024, 1024}, {1280, 720}, WIDE},
    {"console", true, {1024, 1024}, {1280, 720}, 4 / 3.0f},
    {"in a square window", true, {512, 512}, {700, 700}, 1},
    {"portrait", false, {512, 512}, {1280, 720}, 1},
    {"wide portrait", false, {512, 256}, {1280, 720}, 2},
    {"reflection", false, {512, 512}, {1280, 720}, WIDE, .has_camera = true},
    {"a picture for a saved game", false, {512, 512}, {1280, 720}, WIDE, .is_never_shown = true},
    {"back buffer", true, {700, 700}, {700, 700}, .has_camera = true},
    {"a filter's square", false, {700, 700}, {1280, 720}, .has_camera = true},
    {"a small copy", false, {160, 90}, {1280, 720}, .has_camera = true},
};
// clang-format on

static void only_the_world_and_its_back_buffer_are_the_scene(void **state)
{
    (void)state;
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (is_taken_for_scene(row) != row->is_scene)
            fail_msg("%s", row->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_world_and_its_back_buffer_are_the_scene)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
