/* Which images get two eyes. Unless a row says otherwise, the game draws at 1920 x 1080 on a device with 8 GiB. */
#include "base/option_table.h"
#include "base/util.h"
#include "classify/image_kind.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <stdlib.h>

#define MIB (UINT64_C(1) << 20)
#define NO_RENDER_SIZE UINT32_MAX

/* Usages. Zink gives the third to textures too, and Direct3D's translators to every target. */
#define TARGET .is_attachment = true
#define COPY .is_copied_to = true
#define TRANSLATED TARGET, COPY
#define STORAGE .is_storage = true
#define DEPTH TRANSLATED, .is_depth = true

#define ZINK .textures_are_attachments = true

#define SINGLE IMAGE_SINGLE, RENDER_SIZE_NONE
#define UNSCALED IMAGE_UNSCALED, RENDER_SIZE_NONE
#define SCALED_AS(render_size) IMAGE_SCALED, RENDER_SIZE_##render_size

struct row {
    const char *name;
    enum image_kind kind;
    enum image_render_size render_size;
    struct image_request image;
    struct image_context context;
    const char *option, *value;
};

static struct image_choice choose(const struct row *row)
{
    struct image_request image = row->image;
    image.layers = MAX(image.layers, 1);
    image.levels = MAX(image.levels, 1);
    image.samples = MAX(image.samples, 1);

    struct options values = {0};
    void *storage = NULL;
    char why[OPTION_MESSAGE_BYTES];
    assert_true(!row->option || option_parse(option_find(row->option), row->value, &values, &storage, why));
    struct image_context context = row->context;
    context.options = &values;
    context.heap_bytes = 8192 * MIB;
    if (!context.render_size.width)
        context.render_size = (struct image_size){1920, 1080};
    else if (context.render_size.width == NO_RENDER_SIZE)
        context.render_size = (struct image_size){0};
    context.has_own_render_size |=
        image.size.width == context.render_size.width && image.size.height == context.render_size.height;

    struct image_choice choice = image_choose(&image, &context);
    free(storage);
    return choice;
}

static void check(const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        struct image_choice choice = choose(row);
        if (choice.kind != row->kind || choice.render_size != row->render_size)
            fail_msg("%s: kind %d and screen %d, as %s", row->name, choice.kind, choice.render_size, choice.reason);
    }
}

// clang-format off
static void what_has_the_render_sizes_shape_is_scaled(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"the scene", SCALED_AS(OWN), {{1920, 1080}, TRANSLATED}},
        {"half size", SCALED_AS(NEAREST), {{960, 540}, TRANSLATED}},
        {"padded", SCALED_AS(NEAREST), {{1920, 1088}, STORAGE}},
        {"storage atlas", SCALED_AS(NEAREST), {{1920, 1620}, STORAGE}},
        {"pooled target", SCALED_AS(NEAREST), {{1920, 1440}, TRANSLATED}},
        {"two thirds, padded", SCALED_AS(NEAREST), {{1288, 728}, TRANSLATED}, {ZINK}},
        {"a third, padded", SCALED_AS(NEAREST), {{648, 368}, TRANSLATED}, {ZINK}},
        {"console's target", SCALED_AS(NEAREST), {{512, 448}, TRANSLATED}},
        {"stored at the size of that", SCALED_AS(NEAREST), {{512, 448}, STORAGE}, {.has_scaled_twin = true}},
        {"upright, and large", SCALED_AS(NEAREST), {{1000, 1100}, TRANSLATED}},
        {"strip of data", UNSCALED, {{2560, 1024}, TRANSLATED}, {.render_size = {640, 480}}},
        {"a picture under Zink", UNSCALED, {{800, 600}, TRANSLATED}, {ZINK}},
        {"in a tiny window", SCALED_AS(LARGER), {{1920, 1080}, TRANSLATED}, {.render_size = {320, 180}}},
        {"emulator's target", SCALED_AS(LARGER), {{3840, 3168}, TRANSLATED}, {.render_size = {640, 480}}},
        {"wide shadow atlas", SCALED_AS(NEAREST), {{3072, 2048}, DEPTH}},
        {"supersampled", SCALED_AS(LARGER), {{7680, 4320}, TRANSLATED}},
        {"bloom's last level", SCALED_AS(NEAREST), {{15, 8}, TRANSLATED}},
        {"thumbnail of the screen's shape", UNSCALED, {{160, 90}, TRANSLATED}},
        {"quarter copy", SCALED_AS(NEAREST), {{480, 270}, COPY}},
        {"eighth copy", UNSCALED, {{240, 135}, COPY}},
        {"a window's shape, and no texture", SCALED_AS(NEAREST), {{800, 600}, TARGET}},
        {"the same, of depth", SCALED_AS(NEAREST), {{800, 600}, DEPTH}},
        {"the colour for that depth", SCALED_AS(NEAREST), {{800, 600}, TRANSLATED}, {.partner = IMAGE_SCALED}},
        {"before any screen", SCALED_AS(NEW), {{1280, 720}, TRANSLATED}, {.render_size = {NO_RENDER_SIZE}}},
        {"upright, before any screen", SCALED_AS(NEW), {{1080, 1920}, TRANSLATED}, {.render_size = {NO_RENDER_SIZE}}},
        {"square scene, once seen", SCALED_AS(NEAREST), {{2048, 2048}, TRANSLATED}, {.like_was_scene = true}},
        {"huge square scene", UNSCALED, {{2048, 2048}, TRANSLATED}, {.render_size = {640, 480}, .like_was_scene = true}},
        {"for an unscaled depth", UNSCALED, {{1024, 1024}, TRANSLATED}, {.partner = IMAGE_UNSCALED, .like_was_scene = true}},
        {"icon before any screen", UNSCALED, {{160, 100}, TRANSLATED}, {.render_size = {NO_RENDER_SIZE}}},
        {"for a resized window", SCALED_AS(NEW), {{1280, 720}, TRANSLATED}, {.surface = {1280, 720}}},
        {"for an older screen", SCALED_AS(OWN), {{800, 600}, TRANSLATED}, {.has_own_render_size = true}},
        {"half of a square window", SCALED_AS(NEAREST), {{250, 250}, TRANSLATED}, {.render_size = {500, 500}}},
        {"icon under a square window", SINGLE, {{16, 16}, TRANSLATED}, {.render_size = {500, 500}}},
        {"for a pass-through window", SINGLE, {{960, 540}, TARGET}, {.window = WINDOW_PASS_THROUGH}},
        {"for it, or a reflection", UNSCALED, {{512, 512}, TARGET}, {.window = WINDOW_PASS_THROUGH}},
        {"for either window", SCALED_AS(NEAREST), {{960, 540}, TARGET}, {.window = WINDOW_EITHER, .surface = {960, 540}}},
    };
    check(rows, COUNT_OF(rows));
}

static void what_the_scene_may_pass_through_has_eyes(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"square", UNSCALED, {{700, 700}, TRANSLATED}},
        {"with levels", UNSCALED, {{700, 700}, .levels = 10, TRANSLATED}},
        {"pyramid", UNSCALED, {{1024, 512}, .levels = 11, .is_float = true, TRANSLATED}},
        {"bloom in 8 bits", UNSCALED, {{512, 512}, .levels = 10, TRANSLATED}},
        {"bloom under Zink", UNSCALED, {{512, 512}, .levels = 5, TRANSLATED}, {ZINK}},
        {"stored to", UNSCALED, {{1280, 1080}, STORAGE}},
        {"blitted to", UNSCALED, {{700, 700}, COPY}},
        {"copy of a reflection", UNSCALED, {{512, 512}, COPY}},
        {"reflection", UNSCALED, {{2048, 2048}, TRANSLATED}, {.render_size = {640, 480}}},
        {"emulator's target under Zink", UNSCALED, {{3840, 3168}, TRANSLATED}, {.render_size = {640, 480}, ZINK}},
        {"its depth", UNSCALED, {{3840, 3168}, DEPTH}, {.render_size = {640, 480}, .partner = IMAGE_UNSCALED}},
        {"rounded-up screen", UNSCALED, {{4096, 2048}, TRANSLATED}, {.render_size = {2560, 1440}}},
        {"occlusion's array", UNSCALED, {{480, 270}, .layers = 16, STORAGE}},
    };
    check(rows, COUNT_OF(rows));
}

static void the_rest_is_single(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"compressed", SINGLE, {{1920, 1080}, .is_special = true, COPY}},
        {"never written", SINGLE, {{1920, 1080}}},
        {"texture under Zink", SINGLE, {{512, 512}, .levels = 10, TRANSLATED}, {ZINK}},
        {"texture under DXVK", SINGLE, {{512, 512}, .levels = 10, COPY}},
        {"texture with levels", SINGLE, {{700, 700}, .levels = 10, COPY}},
        {"icon", SINGLE, {{127, 100}, COPY}},
        {"brightness", SINGLE, {{16, 16}, TARGET}},
        {"shadow atlas", SINGLE, {{4096, 4096}, DEPTH}},
        {"its colour", SINGLE, {{4096, 4096}, TARGET}},
        {"huge atlas", SINGLE, {{6144, 6144}, DEPTH}},
        {"the game's own eyes", SINGLE, {{1920, 1080}, .layers = 2, STORAGE}},
        {"cascades", SINGLE, {{1920, 1080}, .layers = 3, DEPTH}},
        {"cube", SINGLE, {{250, 250}, .layers = 6, .is_cube = true, STORAGE}, {.render_size = {500, 500}}},
        {"long array", SINGLE, {{480, 270}, .layers = 17, STORAGE}},
        {"array of another shape", SINGLE, {{300, 300}, .layers = 16, STORAGE}},
        {"bindless array", SINGLE, {{480, 270}, .layers = 16, STORAGE}, {.is_bindless = true}},
    };
    check(rows, COUNT_OF(rows));
}

static void doubt_has_a_budget(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"copy within it", UNSCALED, {{700, 700}, COPY}, {.doubt_bytes = 124 * MIB}},
        {"copy past it", SINGLE, {{700, 700}, COPY}, {.doubt_bytes = 125 * MIB}},
        {"target within it", UNSCALED, {{700, 700}, TRANSLATED}, {.doubt_bytes = 1020 * MIB}},
        {"target past it", SINGLE, {{700, 700}, TRANSLATED}, {.doubt_bytes = 1021 * MIB}},
        {"remembered within it", UNSCALED, {{700, 700}, TRANSLATED}, {.doubt_bytes = 2044 * MIB, .like_needed_eyes = true}},
        {"remembered past it", SINGLE, {{700, 700}, TRANSLATED}, {.doubt_bytes = 2045 * MIB, .like_needed_eyes = true}},
        {"bloom past it", SINGLE, {{512, 512}, .levels = 10, TRANSLATED}, {.doubt_bytes = 510 * MIB}},
        {"no doubt", UNSCALED, {{700, 700}, TARGET}, {.doubt_bytes = 4096 * MIB}},
        {"the scene", SCALED_AS(OWN), {{1920, 1080}, TRANSLATED}, {.doubt_bytes = 4096 * MIB}},
    };
    check(rows, COUNT_OF(rows));
    assert_int_equal(choose(&rows[0]).doubt_bytes, 2 * 700 * 700 * 4);
    assert_true(choose(&rows[1]).is_refused);
    assert_int_equal(choose(&rows[7]).doubt_bytes, 0);
}

static void an_earlier_run_takes_eyes_only_from_a_lone_shadow_map(void **state)
{
    (void)state;
#define WAS_SAME .was_shadow_map = true
    static const struct row rows[] = {
        {"first run", UNSCALED, {{1024, 1024}, DEPTH}},
        {"second run", SINGLE, {{1024, 1024}, DEPTH}, {WAS_SAME}},
        {"its like has held the scene", UNSCALED, {{1024, 1024}, DEPTH}, {WAS_SAME, .like_needed_eyes = true}},
        {"a reflection may need it", UNSCALED, {{1024, 1024}, DEPTH}, {WAS_SAME, .partner = IMAGE_UNSCALED}},
        {"the scene may need it", SCALED_AS(NEAREST), {{960, 540}, DEPTH}, {WAS_SAME}},
        {"the scene has its own", SINGLE, {{960, 540}, DEPTH}, {WAS_SAME, .has_scaled_depth = true}},
        {"loading picture", UNSCALED, {{512, 512}, TRANSLATED}, {WAS_SAME}},
        {"texture that held the scene", UNSCALED, {{512, 512}, .levels = 10, TRANSLATED}, {ZINK, .like_needed_eyes = true}},
        {"array drawn in layers", SINGLE, {{480, 270}, .layers = 16, STORAGE}, {.like_drawn_in_layers = true}},
    };
    check(rows, COUNT_OF(rows));
    assert_true(choose(&rows[1]).is_remembered);
}

static void a_profile_overrules(void **state)
{
    (void)state;
    static const struct row rows[] = {
        {"the scene", SINGLE, {{1920, 1080}, TRANSLATED}, {0}, "images_single", "screen"},
        {"another", SCALED_AS(OWN), {{1920, 1080}, TRANSLATED}, {0}, "images_single", "screen:depth"},
        {"a table of the screen's shape", UNSCALED, {{960, 540}, TRANSLATED}, {0}, "images_unscaled", "960x540"},
        {"a remembered shadow map", UNSCALED, {{1024, 1024}, DEPTH}, {WAS_SAME}, "images_unscaled", "any:depth"},
        {"past the budget", UNSCALED, {{700, 700}, COPY}, {.doubt_bytes = 4096 * MIB}, "images_unscaled", "700x700"},
        {"a console's shape", SCALED_AS(NEAREST), {{640, 528}, .format = 37, TRANSLATED}, {0}, "images_scaled", "any:37"},
        {"before any screen", SCALED_AS(NEW), {{512, 512}, TRANSLATED}, {.render_size = {NO_RENDER_SIZE}}, "images_scaled", "any"},
        {"compressed", SINGLE, {{512, 512}, .is_special = true, COPY}, {0}, "images_unscaled", "any"},
        {"an array", UNSCALED, {{480, 270}, .layers = 16, STORAGE}, {0}, "images_scaled", "any"},
    };
    check(rows, COUNT_OF(rows));
}
// clang-format on

static void an_image_follows_the_back_buffer_and_not_the_window(void **state)
{
    (void)state;
    const struct image_known_size known[] = {{{3840, 2160}}, {{640, 528}, true}, {{1920, 1080}, true}};
    assert_int_equal(image_nearest_size((struct image_size){3840, 2160}, known, 3), 0);
    assert_int_equal(image_nearest_size((struct image_size){1288, 728}, known, 3), 2);
    assert_int_equal(image_nearest_size((struct image_size){2560, 1440}, known, 3), 0);
    assert_int_equal(image_nearest_size((struct image_size){320, 264}, known, 3), 1);
    assert_int_equal(image_nearest_size((struct image_size){700, 700}, known, 3), 0);
    assert_int_equal(image_nearest_size((struct image_size){1920, 1620}, known, 3), 2);
}

static void unscaled_depth_is_kept_unless_it_may_be_a_shadow_map(void **state)
{
    (void)state;
    const struct image_request unread = {{512, 512}, DEPTH}, sampled = {{512, 512}, DEPTH, .is_sampled = true};
    const struct image_context alone = {0}, with_colour = {.partner = IMAGE_UNSCALED};
    assert_true(image_may_be_world_depth(&sampled, &alone, IMAGE_SCALED));
    assert_true(image_may_be_world_depth(&sampled, &with_colour, IMAGE_UNSCALED));
    assert_true(image_may_be_world_depth(&unread, &alone, IMAGE_UNSCALED));
    assert_false(image_may_be_world_depth(&sampled, &alone, IMAGE_UNSCALED));
    assert_false(image_may_be_world_depth(&unread, &with_colour, IMAGE_SINGLE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_has_the_render_sizes_shape_is_scaled),
                                       cmocka_unit_test(what_the_scene_may_pass_through_has_eyes),
                                       cmocka_unit_test(the_rest_is_single),
                                       cmocka_unit_test(doubt_has_a_budget),
                                       cmocka_unit_test(an_earlier_run_takes_eyes_only_from_a_lone_shadow_map),
                                       cmocka_unit_test(an_image_follows_the_back_buffer_and_not_the_window),
                                       cmocka_unit_test(unscaled_depth_is_kept_unless_it_may_be_a_shadow_map),
                                       cmocka_unit_test(a_profile_overrules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
