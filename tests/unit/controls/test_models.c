/* Controller models: reading OBJ text, cutting it down, and drawing it for an eye. */
#include "base/util.h"
#include "compositor/overlay/mesh_paint.h"
#include "compositor/overlay/obj.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

static const struct colour texels[] = {{200, 0, 0, 255}, {0, 0, 200, 255}};
static const struct obj_texture red_above_blue = {texels, 1, 2};
static struct mesh mesh;
static struct mesh_painter painter;
static struct colour pixels[MESH_IMAGE_PX][MESH_IMAGE_PX];
static const struct canvas canvas = {pixels[0], MESH_IMAGE_PX, MESH_IMAGE_PX, MESH_IMAGE_PX};

/* Returns the number of triangles read, or -1. */
static long read_and_cut(const char *text, bool *cut)
{
    struct big_mesh big = {0};
    bool read = obj_add(&big, text, &red_above_blue);
    *cut = read && mesh_reduce(&mesh, &big);
    free(big.vertices);
    free((void *)big.triangles);
    return read ? (long)big.triangle_count : -1;
}

/* Of 5 cm radius, red above and blue below. */
static char *sphere_text(int rings)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    for (int i = 0; i < (rings + 1) * rings; i++) {
        int ring = i / rings;
        double down = M_PI * ring / rings, turn = 2 * M_PI * (i % rings) / rings;
        (void)fprintf(file, "v %f %f %f\nvt 0.5 %f\n", 0.05 * sin(down) * sin(turn), 0.05 * cos(down),
                      0.05 * sin(down) * cos(turn), 0.5 + 0.4 * cos(down));
    }
    for (int i = rings; i < (rings + 1) * rings; i++) {
        int here = i + 1, next = i / rings * rings + (i + 1) % rings + 1;
        (void)fprintf(file, "f %d/%d %d/%d %d/%d %d/%d\n", here - rings, here - rings, here, here, next, next,
                      next - rings, next - rings);
    }
    assert_int_equal(fclose(file), 0);
    return text;
}

static void obj_as_it_is_really_written(void **state)
{
#define CORNERS "v 0 0 0\nv .1 0 0\nv 0 1e-1 0\n"
    static const struct {
        const char *text;
        long triangles;
    } rows[] = {
        {CORNERS "f 1 2 3", 1},
        {"\xef\xbb\xbfv 0 0 0\r\n  v\t0.1 0 0 1\r\n# note\r\nv 0 0.1 0\r\ng a\r\nf -3 -2 -1 # note\r\n", 1},
        {CORNERS "v .1 .1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 4//1 3/1\n", 2},
        {CORNERS "f 1 2 4", -1},
        {CORNERS "f 0 1 2", -1},
        {CORNERS "f -4 1 2", -1},
        {CORNERS "f 1 2 99999999999999999999", -1},
        {"v 0 0\n1\n", -1},
        {"v nan 0 0\n", -1},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool cut;
        assert_int_equal(read_and_cut(rows[i].text, &cut), rows[i].triangles);
        assert_int_equal(cut, rows[i].triangles > 0);
    }
}

static void a_large_model_is_cut_and_keeps_its_shape_and_colours(void **state)
{
    (void)state;
    char *text = sphere_text(305);
    bool cut;
    assert_int_equal(read_and_cut(text, &cut), 186050);
    free(text);
    assert_true(cut);
    assert_in_range(mesh.triangle_count, 3400, 4000);

    /* From 0.4 m a sphere fills the circle in its quad, whose centre is the sphere's. */
    struct pose eye = POSE_IDENTITY, pose = pose_moved(&eye, 0, -0.24F, -0.32F);
    struct quad quad;
    assert_true(mesh_paint(&painter, &canvas, &mesh, &pose, &eye, &quad));
    float edge_px = 0.4F * tanf(asinf(0.05F / 0.4F)) / quad.size_m[0] * MESH_IMAGE_PX;
    for (int y = 0; y < MESH_IMAGE_PX; y++)
        for (int x = 0; x < MESH_IMAGE_PX; x++) {
            float out_px = hypotf((float)x - 127.5F, (float)y - 127.5F) - edge_px;
            assert_true(fabsf(out_px) < 2.5F || pixels[y][x].alpha == (out_px < 0 ? 255 : 0));
        }
    /* Seen from above, the equator is below the middle. */
    assert_true(pixels[170][128].red > 2 * pixels[170][128].blue);
    assert_true(pixels[240][128].blue > 2 * pixels[240][128].red);
    pose = pose_moved(&eye, 0, 0, 0.4F);
    assert_false(mesh_paint(&painter, &canvas, &mesh, &pose, &eye, &quad));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obj_as_it_is_really_written),
        cmocka_unit_test(a_large_model_is_cut_and_keeps_its_shape_and_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
