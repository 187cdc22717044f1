/* Still scenery that no vertex shader draws: mesh shaders do, or a compute shader or rays find the triangle that each
 * pixel sees, and a full-screen draw shades it and writes its depth. */
#include "scene/scene.h"

static bool is_by_vertices(void)
{
    return chosen("scenery", "vertices");
}

void add_scenery_passes(void)
{
    if (is_by_vertices())
        return;
    graph.work_bytes = sizeof *graph.scenery + sizeof(uint32_t) * scene.extent.width * scene.extent.height;
    graph.scenery = gpu_calloc(1, graph.work_bytes);
    if (chosen("scenery", "compute")) {
        add_dispatch((struct material){.compute = "scenery.comp-clear"}, scene.extent.width, scene.extent.height);
        struct pass *pass = add_pass((struct pass){PASS_COMPUTE, .groups = {MAX_SCENERY_TRIANGLES, 1}});
        add_draw(add_material(pass, (struct material){.compute = "scenery.comp"}), scene.whole);
    } else if (chosen("scenery", "rays")) {
        struct pass *pass = add_pass((struct pass){PASS_RAYS, .groups = {scene.extent.width, scene.extent.height}});
        add_draw(
            add_material(pass, (struct material){.ray_generation = "scenery.rgen", .closest_hit = "scenery.rchit"}),
            scene.whole);
    }
}

void add_scenery_draw(struct pass *pass)
{
    if (is_by_vertices())
        return;
    struct material material = {"fullscreen.vert", .fragment = "scenery.frag", .depth = DEPTH_WRITE,
                                .no_vertices = true, .images = {scene.pattern}};
    if (chosen("scenery", "mesh")) {
        material.vertex = NULL;
        material.mesh = "scenery.mesh";
        material.fragment = "scenery.frag-mesh";
    }
    add_draw(add_material(pass, material), scene.whole);
}

bool scenery_takes(const struct item *item)
{
    if (is_by_vertices() || item->camera != CAMERA_MAIN || item->motion != MOTION_STILL)
        return false;
    struct scenery_block *scenery = graph.scenery;
    if (scenery->count + item->mesh.count / 3 > MAX_SCENERY_TRIANGLES)
        die("too much scenery");
    for (uint32_t first = item->mesh.first; first < item->mesh.first + item->mesh.count; first += 3) {
        for (uint32_t i = 0; i < 3; i++) {
            struct vertex vertex = graph.vertices[first + i];
            vertex.position = glms_mat4_mulv3(item->model, vertex.position, 1);
            vertex.normal = glms_mat4_mulv3(item->model, vertex.normal, 0);
            scenery->corners[scenery->count][i] = vertex;
        }
        scenery->owners[scenery->count++] = item->index;
    }
    return true;
}
