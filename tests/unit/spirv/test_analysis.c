/* What analysis finds in the shaders of shaders/, however they were compiled. */
#include "support.h"

#include "spirv/analysis/shader.h"

#include <cglm/cglm.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define ADDRESS 0x1234500000040u
#define INSTANCE 2

static const char *const builds[] = {"plain", "optimised"};

/* As in position.vert. */
static struct {
    mat4 projection, view, model, view_projection, all, all_by_rows;
    vec4 lens;
    uint64_t address, address_bits;
    uint32_t one, zero, mode, bits;
} camera = {
    .lens = {0.5f, -0.25f, 1.01f, -0.2f}, .address = ADDRESS, .address_bits = ADDRESS, .one = 1, .bits = 0xabcdef12};
static mat4 instances[INSTANCE + 2];
static mat4 pushed[2];
static mat4 remapped, without_z, through_lens, sky, directions, at_depth, sized, homography;

static int fill_buffers(void **state)
{
    (void)state;
    glm_perspective(1, 1.5f, 0.1f, 100, camera.projection);
    glm_lookat((vec3){1, 2, 3}, (vec3){-4, 1, 0}, GLM_YUP, camera.view);
    glm_rotate_make(camera.model, 0.7f, (vec3){1, 2, 3});
    glm_translate(camera.model, (vec3){5, 6, 7});
    glm_mat4_mul(camera.projection, camera.view, camera.view_projection);
    glm_mat4_mul(camera.view_projection, camera.model, camera.all);
    glm_mat4_transpose_to(camera.all, camera.all_by_rows);
    glm_mat4_copy(camera.model, instances[INSTANCE + 1]);
    glm_mat4_copy(camera.all, pushed[1]);
    glm_mat4_mul((mat4){{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 0.5f, 0}, {0.5f, -0.25f, 0.5f, 1}}, camera.all, remapped);
    glm_mat4_mul((mat4){{0.5f, 0, 0, 0}, {0, -0.25f, 0, 0}, {0, 0, -1.01f, -1}, {0, 0, -0.2f, 0}}, camera.view,
                 through_lens);
    glm_mat4_mul((mat4){{1, 0, 0, 0}, {0, 1, 0, 0}, {0}, {0, 0, 1, 1}}, camera.all, sky);
    glm_mat4_mul((mat4){{1, 0, 0, 0}, {0, 1, 0, 0}, {0}, {0, 0, 0, 1}}, camera.all, without_z);
    glm_mat4_copy(camera.view_projection, directions);
    glm_vec4_zero(directions[3]);
    glm_translate_to(camera.projection, (vec3){0, 0, -0.2f}, at_depth);
    glm_mat4_mul(camera.projection, (mat4){{0.5f, 0, 0, 0}, {0, -0.25f, 0, 0}, {0, 0, -1, 0}, {0, 0, -0.2f, 1}}, sized);
    glm_mat4_mul(camera.all, (mat4){{1, 0, 0, 0}, {0, 1, 0, 0}, {0}, {0, 0, 1, 0}}, homography);
    glm_mat4_mul((mat4){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 1}, {0}}, homography, homography);
    return 0;
}

/* With a context, the instances are in memory that only the GPU sees. */
static bool read_buffer(void *context, uint32_t set, uint32_t binding, uint32_t element, uint64_t offset, void *bytes,
                        size_t size)
{
    const struct {
        uint32_t set, binding, element;
        uint64_t start;
        const void *bytes;
        size_t size;
    } buffers[] = {
        {0, 0, 0, 0, &camera, sizeof camera},
        {0, 1, 0, 0, instances, context ? 0 : sizeof instances},
        {0, 2, 0, 0, camera.all, sizeof camera.all},
        {1, 2, 1, 0, camera.all, sizeof camera.all},
        {SPIRV_SET_PUSH_CONSTANTS, 0, 0, 0, pushed, sizeof pushed},
        {SPIRV_SET_ADDRESS, 0, 0, ADDRESS, camera.all, sizeof camera.all},
    };
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        if (buffers[i].set != set || buffers[i].binding != binding || buffers[i].element != element ||
            offset < buffers[i].start || offset - buffers[i].start + size > buffers[i].size)
            continue;
        memcpy(bytes, (const char *)buffers[i].bytes + (offset - buffers[i].start), size);
        return true;
    }
    return false;
}

static struct spirv_shader *analyse(const char *name, const char *build, const struct spirv_constant *constant)
{
    char path[4096];
    struct sample sample;
    const char *why;
    snprintf(path, sizeof path, "%s/%s-%s.spv", SAMPLES_DIR, name, build);
    sample_load(&sample, path);
    assert_non_null(sample.source.words);
    sample.source.constants = constant;
    sample.source.constant_count = constant != NULL;
    struct spirv_shader *shader = spirv_shader_create(&sample.source, &why);
    sample_free(&sample);
    assert_non_null(shader);
    return shader;
}

static void expect_matrix(const char *name, const char *build, const float rows[4][4], mat4 expected)
{
    for (int i = 0; i < 16; i++)
        if (fabsf(rows[i / 4][i % 4] - expected[i % 4][i / 4]) > 1e-4f)
            fail_msg("%s-%s: row %d, column %d is %g, not %g", name, build, i / 4, i % 4, rows[i / 4][i % 4],
                     expected[i % 4][i / 4]);
}

static void matrices_are_found_however_they_are_applied(void **state)
{
    (void)state;
    const struct {
        const char *name;
        vec4 *matrices[SPIRV_MATRICES + 1];
    } cases[] = {
        {"position.vert-separate", {camera.projection, camera.view_projection, camera.all}},
        {"position.vert-left", {camera.all}},
        {"position.vert-row_major", {camera.all}},
        {"position.vert-pushed", {camera.all}},
        {"position.vert-address", {camera.all}},
        {"position.vert-address_bits", {camera.all}},
        {"position.vert-instanced", {camera.view_projection, camera.all}},
        {"position.vert-own_model", {camera.projection, camera.view_projection}},
        {"position.vert-skinned", {camera.view_projection}},
        {"position.vert-calls", {camera.view_projection, camera.all}},
        {"position.vert-copied", {camera.all}},
        {"position.vert-clamped", {camera.all}},
        {"position.vert-words", {camera.all}},
        {"position.vert-registers", {camera.all}},
        {"position.vert-legacy", {camera.all}},
        {"position.vert-remapped", {remapped}},
        {"position.vert-mirrored", {remapped}},
        {"position.vert-lens", {through_lens}},
        {"position.vert-branches", {camera.all}},
        {"position.vert-clipped", {camera.all}},
        {"position.vert-in_struct", {camera.all}},
        {"position.vert-packed", {camera.all}},
        {"position.vert-culled", {camera.all}},
        {"position.vert-specialised", {camera.all}},
        {"position.vert-billboard", {camera.all}},
        {"position.vert-logarithmic", {without_z}},
        {"position.vert-sky", {sky}},
        {"position.vert-direction", {camera.projection, directions}},
        {"position.vert-sprite", {camera.projection, camera.view_projection, camera.all}},
        {"position.vert-sprite_floor", {camera.all}},
        {"position.vert-sprite_wall", {camera.all}},
        {"position.vert-sprite_words", {camera.all}},
        {"position.vert-sprite_indexed", {camera.all}},
        {"position.vert-sprite_sized", {at_depth, sized}},
        {"position.vert-sprite_homography", {homography}},
        {"captured.geom-all", {camera.projection}},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(builds); i++) {
        const char *name = cases[i / COUNT_OF(builds)].name;
        const char *build = builds[i % COUNT_OF(builds)];
        vec4 *const *expected = cases[i / COUNT_OF(builds)].matrices;
        struct spirv_shader *shader = analyse(name, build, &(struct spirv_constant){7, 0});
        struct spirv_matrices found;
        if (!spirv_evaluate(shader, &(struct spirv_uniforms){read_buffer, NULL, INSTANCE}, &found) ||
            expected[found.count] || !expected[found.count - 1])
            fail_msg("%s-%s: %u matrices", name, build, found.count);
        for (uint32_t level = 0; level < found.count; level++)
            expect_matrix(name, build, found.matrix[level], expected[level]);
        assert_int_equal(spirv_shader_facts(shader)->position, SPIRV_POSITION_MATRIX);
        assert_true(shader->position.safe_on_gpu);
        assert_int_equal(shader->position.own_depth, expected[0] == without_z);
        assert_int_equal(shader->position.fixed_depth, expected[0] == sky || expected[0] == homography);
        assert_int_equal(shader->position.direction, expected[1] == directions);
        spirv_shader_destroy(shader);
    }
}

static void each_mode_of_a_shader_has_its_own_matrix(void **state)
{
    (void)state;
    mat4 identity = GLM_MAT4_IDENTITY_INIT;
    /* The mode's bits, from the lowest: tweened, blended, transformed already. */
    vec4 *const expected[] = {camera.all, camera.all, camera.projection, camera.projection, identity, identity};
    for (size_t build = 0; build < COUNT_OF(builds); build++) {
        struct spirv_shader *shader = analyse("position.vert-modes", builds[build], NULL);
        for (camera.mode = 0; camera.mode < COUNT_OF(expected); camera.mode++) {
            struct spirv_matrices found;
            assert_true(spirv_evaluate(shader, &(struct spirv_uniforms){read_buffer}, &found));
            for (uint32_t level = 0; level < found.count; level++)
                expect_matrix("modes", builds[build], found.matrix[level], expected[camera.mode]);
        }
        assert_true(shader->position.safe_on_gpu);
        spirv_shader_destroy(shader);
    }
}

static void an_unreadable_model_leaves_the_camera(void **state)
{
    struct spirv_shader *shader = analyse("position.vert-instanced", "plain", NULL);
    struct spirv_matrices found;
    assert_true(spirv_evaluate(shader, &(struct spirv_uniforms){read_buffer, state, INSTANCE}, &found));
    assert_int_equal(found.count, 1);
    expect_matrix("instanced", "plain", found.matrix[0], camera.view_projection);
    spirv_shader_destroy(shader);

    shader = analyse("position.vert-address", "plain", NULL);
    camera.address = 0;
    assert_false(spirv_evaluate(shader, &(struct spirv_uniforms){read_buffer}, &found));
    camera.address = ADDRESS;
    spirv_shader_destroy(shader);
}

static void positions_without_a_matrix_are_told_apart(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        enum spirv_position position;
    } cases[] = {
        {"position.vert-flat", SPIRV_POSITION_FLAT},
        {"position.vert-specialised", SPIRV_POSITION_FLAT},
        {"position.vert-far", SPIRV_POSITION_FAR},
        {"position.vert-unknown", SPIRV_POSITION_GIVEN},
        {"position.vert-blended", SPIRV_POSITION_UNKNOWN},
        {"images.frag-all", SPIRV_POSITION_NONE},
        {"position.vert-pretransformed", SPIRV_POSITION_GIVEN},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(builds); i++) {
        struct spirv_shader *shader = analyse(cases[i / COUNT_OF(builds)].name, builds[i % COUNT_OF(builds)], NULL);
        assert_int_equal(spirv_shader_facts(shader)->position, cases[i / COUNT_OF(builds)].position);
        spirv_shader_destroy(shader);
    }
}

static void screen_uses_are_found_and_look_alikes_are_not(void **state)
{
    (void)state;
#define HAS(kind) (1u << PATCH_##kind)
#define HISTORY HAS(KINDS)
    static const struct {
        const char *name;
        unsigned kinds;
        bool sky;
    } cases[] = {
        {"screen.frag-point", HAS(UNPROJECT)},
        {"screen.frag-clouds", HAS(UNPROJECT)},
        {"screen.frag-inverted", HAS(UNPROJECT)},
        {"screen.frag-fetched", HAS(UNPROJECT)},
        {"screen.frag-attached", HAS(UNPROJECT)},
        {"screen.frag-own_point", HAS(UNPROJECT)},
        {"screen.frag-neighbours", HAS(UNPROJECT)},
        {"screen.frag-volume", HAS(UNPROJECT) | HAS(DIVISOR) | HAS(QUOTIENT) | HAS(PROJECT)},
        {"screen.frag-ray", HAS(UNPROJECT)},
        {"screen.frag-slopes", HAS(SLOPE) | HAS(RESCALE)},
        {"screen.frag-either_view", HAS(SLOPE) | HAS(RESCALE)},
        {"screen.frag-sky", HAS(UNPROJECT), true},
        {"screen.frag-sky_ray", HAS(UNPROJECT), true},
        {"screen.frag-water", HAS(DIVISOR) | HAS(QUOTIENT) | HAS(PROJECT)},
        {"screen.frag-projective", HAS(DIVISOR) | HAS(PROJECT)},
        {"screen.frag-mirror", HAS(DIVISOR) | HAS(PROJECT)},
        {"screen.frag-soft", HAS(DISTANCE)},
        {"screen.frag-occluded", HAS(DEPTH) | HAS(DIVISOR) | HAS(QUOTIENT) | HAS(PROJECT)},
        {"screen.frag-history", HAS(UNPROJECT) | HAS(DIVISOR) | HAS(QUOTIENT) | HAS(PROJECT) | HISTORY},
        {"screen.frag-tiles", HAS(TILE)},
        {"screen.frag-slices", HAS(TILE_INDEX) | HAS(SLICE)},
        {"lights.comp-boxes", HAS(LIGHT)},
        {"lights.comp-rows", HAS(LIGHT)},
        {"lights.comp-corners", HAS(UNPROJECT) | HAS(CORNER) | HAS(BOUND)},
        {"lights.comp-plain_colliders"},
        {"lights.comp-plain_instances"},
        {"lights.comp-plain_terrain"},
        {"effects.comp-all", HAS(PHASE)},
        {"screen.frag-velocity", HAS(UNPROJECT) | HAS(DIVISOR) | HAS(QUOTIENT) | HISTORY},
        {"screen.frag-drawn_velocity", HAS(DIVISOR) | HAS(QUOTIENT) | HISTORY},
        {"screen.frag-pixel_velocity", HAS(DIVISOR) | HAS(QUOTIENT) | HISTORY},
        {"effects.comp-sky", HAS(UNPROJECT) | HAS(PHASE), true},
        {"screen.frag-plain_velocity"},
        {"screen.frag-steps", HAS(STEP)},
        {"screen.frag-filtered", HAS(ROUNDING) | HAS(GRID_WEIGHT) | HAS(GRID_READ)},
        {"screen.frag-plain_blocks"},
        {"screen.frag-plain_shift"},
        {"screen.frag-plain_fog"},
        {"screen.frag-plain_grade"},
        {"screen.frag-plain_blur"},
        {"screen.frag-plain_refraction"},
        {"screen.frag-plain_per_pixel"},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(builds); i++) {
        size_t which = i / COUNT_OF(builds);
        struct spirv_shader *shader = analyse(cases[which].name, builds[i % COUNT_OF(builds)], NULL);
        unsigned kinds = 0;
        for (uint32_t k = 0; k < shader->screen.patch_count; k++)
            kinds |= 1u << shader->screen.patches[k].kind | (shader->screen.patches[k].history ? HISTORY : 0);
        if (kinds != cases[which].kinds || shader->facts.has_sky_ray != cases[which].sky)
            fail_msg("%s-%s: patches %#x, not %#x", cases[which].name, builds[i % COUNT_OF(builds)], kinds,
                     cases[which].kinds);
        spirv_shader_destroy(shader);
    }
}

static void a_function_is_patched_only_for_the_call_with_depth(void **state)
{
    (void)state;
    struct spirv_shader *shader = analyse("screen.frag-two_calls", "plain", NULL);
    unsigned muted_calls = 0;
    for (uint32_t i = 0; i < shader->screen.patch_count; i++) {
        const struct patch *patch = &shader->screen.patches[i];
        muted_calls += patch->kind == PATCH_MUTE;
        assert_int_equal(patch->gated, patch->site >= SITE_FIRST_READ);
    }
    assert_int_equal(muted_calls, 1);
    spirv_shader_destroy(shader);
}

static void facts_list_what_the_entry_point_uses(void **state)
{
    (void)state;
    struct spirv_shader *shader = analyse("images.frag-all", "plain", NULL);
    const struct spirv_facts *facts = spirv_shader_facts(shader);
    assert_int_equal(facts->image_count, 10);
    for (uint32_t i = 0; i < facts->image_count; i++) {
        const struct spirv_image *image = &facts->images[i];
        assert_int_equal(image->written, i < 2);
        assert_int_equal(image->written, image->set == 2);
        assert_int_equal(image->array, image->set == 1);
        assert_int_equal(image->layered, image->set == 0 && (image->binding == 1 || image->binding == 3));
        assert_true(image->binding < 8);
    }
    assert_false(facts->has_transform_feedback || facts->give_ups);
    spirv_shader_destroy(shader);

    shader = analyse("effects.comp-all", "plain", &(struct spirv_constant){0, 4});
    assert_int_equal(shader->local_size_z, 4);
    spirv_shader_destroy(shader);

    shader = analyse("captured.geom-all", "plain", NULL);
    assert_true(spirv_shader_facts(shader)->has_transform_feedback);
    assert_true(shader->position.sizes_points);
    spirv_shader_destroy(shader);
}

static void a_shader_is_steered_if_an_atomic_on_lasting_memory_decides_what_it_draws(void **state)
{
    (void)state;
    const struct {
        const char *name;
        bool is_steered;
    } cases[] = {
        {"steering.comp-last_group", true}, {"steering.comp-address", true},     {"steering.comp-queue", true},
        {"steering.comp-lock", true},       {"steering.comp-plain_list", false}, {"steering.comp-plain_shared", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(builds); i++) {
        const char *name = cases[i / COUNT_OF(builds)].name, *build = builds[i % COUNT_OF(builds)];
        struct spirv_shader *shader = analyse(name, build, NULL);
        if (shader->facts.is_steered != cases[i / COUNT_OF(builds)].is_steered)
            fail_msg("%s-%s is taken for %s", name, build, shader->facts.is_steered ? "steered" : "plain");
        spirv_shader_destroy(shader);
    }
}

static void each_stage_of_a_fixed_function_shader_has_an_image_while_it_samples(void **state)
{
    (void)state;
    const uint32_t none = SPIRV_NO_ELEMENT;
    const struct {
        const char *name;
        uint32_t types; /* two bits for each stage: off, cube, plane */
        uint32_t elements[3];
    } cases[] = {
        {"stages.frag-apart", 0, {none, none, none}},
        {"stages.frag-apart", 2 | 1 << 2 | 2 << 4, {0, none, 2}},
        {"stages.frag-apart", 2 << 2, {none, 1, none}},
        {"stages.frag-falling", 1 | 1 << 2 | 2 << 4, {0, 1, 2}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct spirv_shader *shader = analyse(cases[i].name, "plain", NULL);
        uint32_t elements[SPIRV_MAX_IMAGES];
        camera.mode = cases[i].types;
        assert_int_equal(spirv_evaluate_elements(shader, &(struct spirv_uniforms){read_buffer}, elements), 0);
        assert_int_equal(shader->facts.image_count, 3);
        assert_true(shader->images[0].fixed && shader->images[2].fixed);
        assert_memory_equal(elements, cases[i].elements, sizeof cases[i].elements);
        spirv_shader_destroy(shader);
    }
    camera.mode = 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_are_found_however_they_are_applied),
        cmocka_unit_test(a_shader_is_steered_if_an_atomic_on_lasting_memory_decides_what_it_draws),
        cmocka_unit_test(each_mode_of_a_shader_has_its_own_matrix),
        cmocka_unit_test(an_unreadable_model_leaves_the_camera),
        cmocka_unit_test(positions_without_a_matrix_are_told_apart),
        cmocka_unit_test(screen_uses_are_found_and_look_alikes_are_not),
        cmocka_unit_test(a_function_is_patched_only_for_the_call_with_depth),
        cmocka_unit_test(each_stage_of_a_fixed_function_shader_has_an_image_while_it_samples),
        cmocka_unit_test(facts_list_what_the_entry_point_uses),
    };
    return cmocka_run_group_tests(tests, fill_buffers, NULL);
}
