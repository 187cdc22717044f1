/* The things in the world. Only markers have pure colours: red and magenta stand still, near and far; green slides;
 * blue is fixed to the camera; yellow stands far to the left. */
#include "scene/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUILDINGS 28
#define CROWD_ITEMS 1024
#define UNLIT ((vec4s){{1, 1}}) /* an item's values: how unlit it is, and how often its texture repeats */
#define LIT(repeats) ((vec4s){{0, repeats}})

mat4s placed(vec3s centre, vec3s size)
{
    return glms_scale(glms_translate_make(centre), size);
}

bool has_sprites(void)
{
    return !strncmp(setting("shader"), "sprite", strlen("sprite"));
}

static mat4s cube(float x, float y, float z, float size)
{
    return placed(XYZ(x, y, z), XYZ(size, size, size));
}

struct material world_material(const char *fragment)
{
    static char vertex[64];
    snprintf(vertex, sizeof vertex, "world.vert-%s", setting("shader"));
    struct material material = {vertex, .fragment = fragment, .depth = DEPTH_WRITE, .images = {scene.pattern}};
    if (!chosen("solid", "on")) {
        material.depth = chosen("solid", "tested") ? DEPTH_TEST : DEPTH_NONE;
        material.blend = BLEND_ALPHA;
    }
    if (chosen("shader", "push") || chosen("shader", "push_model"))
        material.push_bytes = (chosen("shader", "push") ? 2 : 1) * sizeof(mat4s);
    if (chosen("shader", "address")) {
        material.push_bytes = 2 * sizeof(VkDeviceAddress);
        material.push_addresses = true;
    }
    return material;
}

static void add(const struct material *material, struct item item)
{
    if (!item.mesh.count)
        item.mesh = has_sprites() ? scene.quad : scene.box;
    if (item.camera == CAMERA_MIRROR && chosen("mirror_view", "scissored") && !*setting("png"))
        item.scissor = (struct area){0, 0.55f, 1, 0.45f};
    if ((chosen("band", "world") || chosen("band", "shifted")) && !*setting("png"))
        item.scissor = (struct area){0, 0, 1, 0.8f};
    if (chosen("band", "shifted") && !*setting("png"))
        item.viewport = (struct area){0, -0.1f, 1, 1};
    if (item.motion != MOTION_STILL && !enabled("movers"))
        return;
    const struct item *added = add_item(item);
    if (material != scene.opaque || !scenery_takes(added))
        add_draw(material, added);
}

static float between(unsigned short *state, float low, float high)
{
    return glm_lerp(low, high, (float)erand48(state));
}

static vec4s pale_color(unsigned short *state)
{
    vec4s color = {.w = 1};
    for (int i = 0; i < 3; i++)
        color.raw[i] = between(state, 0.55f, 0.95f);
    return color;
}

void add_objects(const struct material *material, enum camera camera)
{
    unsigned short state[] = {0x330e, (unsigned short)number("seed"), 7};
    for (int i = 0; i < BUILDINGS; i++) {
        float around = 2 * GLM_PIf * (float)i / BUILDINGS, away = between(state, 6, 13);
        float width = between(state, 0.8f, 1.8f), height = i % 2 ? width : between(state, 2, 5);
        mat4s model = glms_translate_make(XYZ(away * sinf(around), height / 2 - 0.01f, away * cosf(around)));
        float turn = between(state, 0, has_sprites() ? 0 : 1.5f);
        model = glms_scale(glms_rotate_y(model, turn), XYZ(width, height, width));
        add(material, (struct item){.camera = camera, .model = model, pale_color(state), LIT(0.5f)});
    }
    const struct item things[] = {
        {.model = cube(1.6f, 0.8f, -4, 0.9f), RGB(0.9f, 0.75f, 0.55f), LIT(0.5f), MOTION_SPIN},
        {.model = cube(-0.5f, 1.7f, -1.5f, 0.15f), RGB(1, 0, 0), UNLIT},
        {.model = cube(-3, 9, -24, 1.5f), RGB(1, 0, 1), UNLIT},
        {.model = cube(-3.2f, 1.4f, 2.4f, 0.3f), RGB(1, 1, 0), UNLIT},
        {.model = cube(-2, 2.2f, -3.5f, 0.3f), RGB(0, 1, 0), UNLIT, MOTION_SLIDE},
        {.model = cube(0.1f, -0.35f, -1.3f, 0.12f), RGB(0, 0, 1), UNLIT, MOTION_CAMERA},
    };
    for (size_t i = 0; i < COUNT_OF(things); i++) {
        struct item item = things[i];
        item.camera = camera;
        if (has_sprites() && item.motion == MOTION_SPIN)
            item.motion = MOTION_STILL;
        add(material, item);
    }
}

void add_ground(const struct material *material, enum camera camera)
{
    /* A 2.5D world has none. This sprite is one unit ahead instead, so its w is 1, as that of 2D is. */
    if (has_sprites()) {
        add(material,
            (struct item){.camera = camera, .model = cube(-0.25f, 1.25f, -0.5f, 0.25f), RGB(1, 1, 1), LIT(1)});
        return;
    }
    add(material,
        (struct item){scene.floor, .camera = camera, .model = cube(0, 0, 0, 60), RGB(0.6f, 0.7f, 0.55f), LIT(12)});
}

void add_sky(struct pass *pass)
{
    struct material material = {"sky.vert", .fragment = "sky.frag"};
    struct item *item = scene.whole;
    if (chosen("sky", "triangle")) {
        material = (struct material){"fullscreen.vert-far", .fragment = "sky.frag-triangle", .depth = DEPTH_EQUAL,
                                     .no_vertices = true, .push_bytes = sizeof(mat4s)};
    } else if (chosen("sky", "ray")) {
        material = (struct material){"sky.vert-ray", .fragment = "sky.frag", .depth = DEPTH_TEST, .no_vertices = true};
    } else if (chosen("sky", "pixel") || chosen("sky", "plain")) {
        material = (struct material){"fullscreen.vert-by_item",
                                     .fragment = chosen("sky", "pixel") ? "sky.frag-pixel" : "hud.frag",
                                     .depth = DEPTH_TEST, .images = {scene.white}, .no_vertices = true};
        item = add_item((struct item){scene.triangle, .color = RGB(0.8f, 0.5f, 0.3f), .values.y = 1});
    } else if (chosen("sky", "given")) {
        material = (struct material){"sky.vert-ray-given", .fragment = "sky.frag", .depth = DEPTH_WRITE};
        item = add_item((struct item){scene.quad});
    } else {
        item = add_item((struct item){scene.box, .camera = CAMERA_SKY, .model = cube(0, 0, 0, 2)});
        if (chosen("sky", "far_box"))
            material = (struct material){"sky.vert-far", .fragment = "sky.frag", .depth = DEPTH_TEST};
    }
    add_draw(add_material(pass, material), item);
}

static void add_stages(struct pass *pass)
{
    struct material material = world_material("world.frag");
    struct item item = {.model = cube(-1, 0.9f, -3, 0.7f), RGB(0.9f, 0.6f, 0.6f), LIT(0.5f), MOTION_SPIN};
    material.vertex = "stage.vert";
    if (chosen("stage", "tessellation")) {
        material.control = "stage.tesc";
        material.evaluation = "stage.tese";
    } else if (chosen("stage", "geometry")) {
        material.geometry = "stage.geom";
    } else {
        material.vertex = "world.vert-capture";
        material.feedback = FEEDBACK_CAPTURE;
    }
    add(add_material(pass, material), item);
}

static void add_queries(void)
{
    add(scene.opaque, (struct item){.query = 1, .model = cube(-1.5f, 0.5f, -2, 0.4f), RGB(1, 1, 1), LIT(1)});
    add(scene.opaque, (struct item){.query = 2, .model = cube(-1, -2, -4, 1), RGB(1, 1, 1), LIT(1)});
    add(scene.opaque, (struct item){.query = 3, .model = cube(-0.8f, 0.5f, -2.5f, 0.4f), RGB(1, 1, 1), LIT(1)});
}

static void add_gun(struct pass *pass)
{
    struct material untested = *scene.opaque;
    untested.depth = DEPTH_NONE;
    add(chosen("gun", "untested") ? add_material(pass, untested) : scene.opaque,
        (struct item){.camera = CAMERA_GUN,
                      .max_depth = chosen("gun", "on") ? 0.3f : 0,
                      .clears_depth = chosen("gun", "cleared"),
                      .model = cube(0.18f, -0.16f, -0.65f, 0.1f),
                      RGB(0.6f, 0.6f, 0.7f),
                      LIT(0.5f)});
}

static void add_crowd(struct pass *pass, uint32_t count)
{
    const struct material *materials[] = {scene.opaque, chosen("change", "pipeline") ? add_material(pass, *scene.opaque)
                                                                                     : scene.opaque};
    struct item item = {chosen("crowd_mesh", "quad")  ? scene.quad
                        : chosen("crowd_mesh", "box") ? scene.box
                                                      : scene.ball,
                        .values = LIT(1)};
    unsigned short state[] = {1, 2, 3};
    const struct item *first = &graph.items[graph.item_count];
    for (uint32_t i = 0; i < MIN(count, CROWD_ITEMS); i++) {
        float x = between(state, -3, 2), y = between(state, 0, 3.5f), z = between(state, -6, -4.5f);
        item.model = cube(x, y, z, chosen("crowd_mesh", "ball") ? 0.3f : 0.05f);
        item.color = pale_color(state);
        item.like_previous = i > 0 && chosen("shader", "push_model");
        add_item(item);
    }
    for (uint32_t i = 0; i < count; i++)
        add_draw(materials[i % 2], &first[i % CROWD_ITEMS]);
}

static void add_overdraw(struct pass *pass, int layers)
{
    struct material blended = *scene.opaque;
    blended.blend = BLEND_ALPHA;
    blended.depth = DEPTH_TEST;
    const struct material *material = add_material(pass, blended);
    for (int i = 0; i < layers; i++)
        add(material, (struct item){scene.quad, .model = cube(-4, -4, -1 + 0.5f * (float)i / (float)layers, 8),
                                    RGBA(1, 1, 1, 0.02f), LIT(8), MOTION_CAMERA});
}

void add_extras(struct pass *pass)
{
    if (enabled("stage"))
        add_stages(pass);
    if (enabled("queries"))
        add_queries();
    if (enabled("gun"))
        add_gun(pass);
    if (chosen("particles", "simulated"))
        add(add_material(pass, (struct material){"world.vert-simulated", .fragment = "world.frag", .depth = DEPTH_WRITE,
                                                 .images = {scene.pattern}}),
            (struct item){.model = cube(-1, 1, -3, 0.5f), RGB(0.9f, 0.6f, 0.6f), LIT(1), MOTION_STEPS});
    if (chosen("particles", "points")) {
        struct material points = {"world.vert-points", .fragment = "world.frag", .depth = DEPTH_WRITE, .points = true,
                                  .images = {scene.pattern}};
        add(add_material(pass, points), (struct item){.model = cube(-1, 1, -3, 1), RGB(1, 1, 1), UNLIT, MOTION_SPIN});
    }
    if (number("crowd") > 0)
        add_crowd(pass, (uint32_t)number("crowd"));
    if (number("overdraw") > 0)
        add_overdraw(pass, (int)number("overdraw"));
}
