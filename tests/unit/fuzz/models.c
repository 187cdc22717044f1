/* A damaged controller model: SteamVR's paths, the list of parts, their OBJ text, and the cached result. */
#include "../base/scratch.h"
#include "mutate.h"

#include "base/util.h"
#include "compositor/overlay/mesh_paint.h"
#include "compositor/overlay/model_file.h"

#include <glob.h>
#include <stb/stb_image_write.h>

#define FOLDER "vr/drivers/a/resources/rendermodels/hand/"

static struct {
    const char *path;
    char text[PATH_MAX + 32];
} files[] = {
    {".config/openvr/openvrpaths.vrpath"},
    {FOLDER "hand.json",
     "{\"components\": {\"body\": {\"filename\": \"a.obj\", \"visibility\": {\"default\": true}},"
     "\"openxr_grip\": {\"component_local\": {\"origin\": [0, 0.01, 0.1], \"rotate_xyz\": [20, 0, 5]}}}}"},
    {FOLDER "a.obj", "# a\nv 0 0 0\nv 0.05 0 0\nv 0 0.05 0\nv 0 0 -5e-2\nvt 0 0\nvt 0.5 1.5\nvn 0 0 1\n"
                     "f 1/1/1 2/2/1 3/1/1\r\nf -1 -2 -3 -4\nf 1//1 4//1 2//1\nf 3/2 4/1 1/2\n"},
};

// clang-format off
static const char *const pieces[] = {
    "\n", " ", "-", "/", ".", "0", "9", "e38", "e-45", "e308", "nan", "inf", "99999999999999999999", "\nv 1 1 1", "\nf 1 2 3",
    "\nvt ", " 2", "\"", "{", "}", "[", "]", ",", ":", "null", "\\u0000", "../", "\xef\xbb\xbf", NULL};
// clang-format on

static unsigned long count;
static struct mesh mesh;

static bool load_and_draw(void)
{
    static struct mesh_painter painter;
    static struct colour pixels[MESH_IMAGE_PX * MESH_IMAGE_PX];
    if (!model_file_load(&mesh, "hand"))
        return false;
    for (uint32_t i = 0; i < mesh.triangle_count; i++)
        assert_true(MAX(mesh.triangles[i][0], MAX(mesh.triangles[i][1], mesh.triangles[i][2])) < mesh.vertex_count);
    struct pose eye = POSE_IDENTITY, pose = pose_moved(&eye, 0, 0, -0.5F);
    struct quad quad = {0};
    const struct canvas canvas = {pixels, MESH_IMAGE_PX, MESH_IMAGE_PX, MESH_IMAGE_PX};
    if (mesh_paint(&painter, &canvas, &mesh, &pose, &eye, &quad))
        assert_true(isfinite(quad.size_m[0]) && isfinite(quad.pose.position[2]));
    return true;
}

/* Leaves a sound model, and the path of its cached form. */
static void make_model(char cache[PATH_MAX])
{
    snprintf(files[0].text, sizeof files[0].text, "{\"runtime\": [\"%s/vr\"]}", scratch);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put(files[i].path, files[i].text);
    assert_true(stbi_write_png(FOLDER "hand_color.png", 2, 2, 3, "abcdefghijkl", 0));
    assert_true(load_and_draw());
    glob_t found;
    assert_int_equal(glob(".cache/unflat/models/*", 0, NULL, &found), 0);
    path_format(cache, "%s", found.gl_pathv[0]);
    globfree(&found);
}

static void damaged_files_are_refused_or_drawn(void **state)
{
    (void)state;
    char cache[PATH_MAX];
    make_model(cache);
    unsigned long drawn = 0;
    for (unsigned long i = 0; i < count; i++) {
        const size_t which = pick(2) ? pick(COUNT_OF(files)) : COUNT_OF(files) - 1;
        const struct input file = mutated(files[which].text, strlen(files[which].text), pieces);
        input_save(&file, files[which].path);
        nftw(".cache", scratch_remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        drawn += load_and_draw();
        put(files[which].path, files[which].text);
    }
    assert_in_range(drawn, count / 20, count - count / 20);
}

/* The counts, the first vertices and the first triangles are what a small model uses. */
static void a_damaged_cache_is_refused_or_drawn(void **state)
{
    (void)state;
    char cache[PATH_MAX];
    make_model(cache);
    static struct mesh sound, damaged;
    sound = mesh;
    for (unsigned long i = 0; i < count; i++) {
        damaged = sound;
        for (size_t steps = 1 + pick(4); steps; steps--)
            ((char *)&damaged)[pick(4) ? pick(80) : offsetof(struct mesh, triangles) + pick(30)] = (char)pick(256);
        assert_true(file_save(cache, &damaged, offsetof(struct mesh, normals)));
        assert_true(load_and_draw());
    }
}

int main(int argc, char **argv)
{
    count = fuzz_start(argc, argv, 500);
    const struct CMUnitTest tests[] = {scratch_test(damaged_files_are_refused_or_drawn),
                                       scratch_test(a_damaged_cache_is_refused_or_drawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
