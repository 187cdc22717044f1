/* The outline of a lens, against the geometry that its mask was made from. */
#include "camera/hidden_area_mesh.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define SEGMENTS 48

struct lens {
    float fov[4], centre[2], radii[2];
    float vertices[2 * SEGMENTS][2];
    uint32_t indices[6 * SEGMENTS];
};

static float between(float low, float high)
{
    return low + (high - low) * (float)rand() / (float)RAND_MAX;
}

/* It hides all outside an ellipse, with triangles that face either way. */
static void make_mask(struct lens *lens)
{
    for (uint32_t i = 0; i < SEGMENTS; i++) {
        float angle = 2 * (float)M_PI * (float)i / SEGMENTS;
        for (size_t outer = 0; outer < 2; outer++) {
            float *vertex = lens->vertices[(size_t)2 * i + outer];
            vertex[0] = lens->centre[0] + (outer ? 9.0f : 1.0f) * lens->radii[0] * cosf(angle);
            vertex[1] = lens->centre[1] + (outer ? 9.0f : 1.0f) * lens->radii[1] * sinf(angle);
        }
        for (uint32_t corner = 0; corner < 6; corner++)
            lens->indices[6 * i + corner] = (2 * i + corner % 3 + corner / 3) % (2 * SEGMENTS);
    }
}

static bool find_outline(const struct lens *lens, float reach[HIDDEN_AREA_SIDES])
{
    return hidden_area_from_triangles(lens->vertices, (size_t)2 * SEGMENTS, lens->indices, (size_t)6 * SEGMENTS,
                                      lens->fov, reach);
}

static bool is_inside(float corners[HIDDEN_AREA_SIDES][2], float x, float y)
{
    for (int i = 0; i < HIDDEN_AREA_SIDES; i++) {
        const float *from = corners[i], *to = corners[(i + 1) % HIDDEN_AREA_SIDES];
        if ((to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]) > 1e-6f)
            return false;
    }
    return true;
}

static void all_that_is_seen_is_inside_and_little_else(void **state)
{
    (void)state;
    srand(1);
    for (int round = 0; round < 100; round++) {
        struct lens lens = {{-between(0.6f, 1), between(0.6f, 1), between(0.6f, 1), -between(0.6f, 1)},
                            {between(-0.2f, 0.2f), between(-0.2f, 0.2f)},
                            {between(0.6f, 1.4f), between(0.6f, 1.4f)}};
        float reach[HIDDEN_AREA_SIDES], corners[HIDDEN_AREA_SIDES][2];
        make_mask(&lens);
        assert_true(find_outline(&lens, reach));
        hidden_area_corners(reach, lens.fov, corners);
        int hidden = 0, outside = 0;
        const int points = 4000;
        for (int i = 0; i < points; i++) {
            float u = between(0, 1), v = between(0, 1);
            float x = (1 - u) * tanf(lens.fov[0]) + u * tanf(lens.fov[1]);
            float y = (1 - v) * tanf(lens.fov[2]) + v * tanf(lens.fov[3]);
            bool seen = hypotf((x - lens.centre[0]) / lens.radii[0], (y - lens.centre[1]) / lens.radii[1]) <= 1;
            bool inside = is_inside(corners, 2 * u - 1, 2 * v - 1);
            assert_true(inside || !seen);
            hidden += !seen;
            outside += !inside;
        }
        assert_true(hidden - outside < 0.05 * points);
        assert_float_equal(hidden_area_fraction(reach, lens.fov), (float)outside / (float)points, 0.03);
    }
}

static void nonsense_hides_nothing_that_is_seen(void **state)
{
    (void)state;
    const struct lens sound = {{-0.8f, 0.8f, 0.8f, -0.8f}, {0, 0}, {1, 1}};
    const float spoilers[] = {NAN, INFINITY, -INFINITY, 3e38f};
    float reach[HIDDEN_AREA_SIDES];
    for (size_t i = 0; i < sizeof spoilers / sizeof *spoilers; i++) {
        struct lens lens = sound;
        make_mask(&lens);
        lens.vertices[13][0] = lens.vertices[40][1] = spoilers[i];
        assert_true(find_outline(&lens, reach));
        for (int side = 0; side < HIDDEN_AREA_SIDES; side++)
            assert_true(reach[side] >= 1 && reach[side] < 1.5f);
    }
    struct lens lens = sound;
    make_mask(&lens);
    lens.indices[7] = 2 * SEGMENTS;
    assert_false(find_outline(&lens, reach));
    lens = (struct lens){{-0.8f, 0.8f, 0.8f, -0.8f}, {0.6f, 0.6f}, {0.3f, 0.3f}};
    make_mask(&lens);
    assert_false(find_outline(&lens, reach));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_is_seen_is_inside_and_little_else),
        cmocka_unit_test(nonsense_hides_nothing_that_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
