/* The passes that draw and light the world, in order. */
#include "scene/scene.h"

#include "engine/display.h"

#include <stdio.h>
#include <string.h>

#define HDR VK_FORMAT_R16G16B16A16_SFLOAT
#define LIGHT_COUNT 8 /* these two are as in shaders/lights.glsl */
#define TILE_PIXELS 8
#define GROUP_SIZE 8
#define SHADOW_IMAGE (MATERIAL_IMAGES - 1)

struct scene scene;

static const VkClearColorValue sky_color = {{0.45f, 0.6f, 0.8f, 0}};

struct image *add_target(VkFormat format, uint32_t divisor)
{
    return add_image(
        (struct image){format, {scene.extent.width / divisor, scene.extent.height / divisor}, .eyes = true});
}

struct pass *add_scene_pass(struct pass pass)
{
    pass.flipped = chosen("y", "viewport");
    return add_pass(pass);
}

struct pass *add_filter(struct image *target, struct material material)
{
    struct pass *pass = add_scene_pass((struct pass){.color = {target}});
    material.vertex = material.vertex ? material.vertex : "fullscreen.vert";
    material.no_vertices = true;
    add_draw(add_material(pass, material), scene.whole);
    return pass;
}

static uint32_t groups_for(uint32_t count, uint32_t size)
{
    return (count + size - 1) / size;
}

void add_dispatch(struct material material, uint32_t width, uint32_t height)
{
    struct pass pass = {PASS_COMPUTE, .groups = {groups_for(width, GROUP_SIZE), groups_for(height, GROUP_SIZE)}};
    add_draw(add_material(add_pass(pass), material), scene.whole);
}

static struct image *add_shadow_map(void)
{
    struct image map = {VK_FORMAT_D32_SFLOAT, {256, 256}, .layers = chosen("shadow", "cascades") ? 3 : 1};
    if (chosen("shadow", "small"))
        map.extent = (VkExtent2D){128, 128}; /* as with mirror_size=square */
    if (chosen("shadow", "screen_sized"))
        map.extent = (VkExtent2D){320, 240}; /* the default window's, and the same in the ground truth */
    if (chosen("shadow", "window_sized"))
        map.extent = scene.extent;
    struct image *image = add_image(map);
    for (uint32_t layer = 0; layer < image->layers; layer++) {
        struct pass *pass = add_pass((struct pass){.depth = image, .layer = layer, .shared = true});
        add_objects(add_material(pass, world_material(NULL)), CAMERA_SUN + layer);
    }
    return image;
}

static void add_plain_world(struct pass *pass, enum camera camera)
{
    const struct material *material = add_material(pass, world_material("world.frag"));
    add_objects(material, camera);
    if (camera != CAMERA_MIRROR)
        add_ground(material, camera);
}

static struct image *add_cube_map(void)
{
    struct image *image = add_image((struct image){VK_FORMAT_R8G8B8A8_UNORM, {64, 64}, .layers = 6, .cube = true});
    struct image *depth = add_image((struct image){VK_FORMAT_D32_SFLOAT, image->extent, .layers = 6});
    for (uint32_t face = 0; face < 6; face++)
        add_plain_world(add_pass((struct pass){
                            .color = {image}, .depth = depth, .layer = face, .shared = true, .clear = sky_color}),
                        CAMERA_CUBE + face);
    return image;
}

static struct image *add_monitor_image(void)
{
    VkExtent2D extent = chosen("monitor", "wide") ? (VkExtent2D){200, 100} : (VkExtent2D){128, 128};
    if (chosen("monitor", "half"))
        extent = (VkExtent2D){scene.extent.width / 2, scene.extent.height / 2};
    struct image *image = add_image((struct image){VK_FORMAT_R8G8B8A8_UNORM, extent});
    if (chosen("monitor", "back_buffer")) {
        add_plain_world(add_pass((struct pass){.color = {graph.screen}, .depth = scene.depth, .clear = sky_color}),
                        CAMERA_SUN);
        add_pass((struct pass){PASS_BLIT, {image}, .source = graph.screen});
        return image;
    }
    struct image *depth = add_image((struct image){VK_FORMAT_D32_SFLOAT, extent});
    add_plain_world(add_pass((struct pass){.color = {image}, .depth = depth, .shared = true, .clear = sky_color}),
                    CAMERA_MONITOR);
    return image;
}

static void add_prepass(void)
{
    const struct material *material =
        add_material(add_scene_pass((struct pass){.depth = scene.depth}), world_material(NULL));
    add_objects(material, CAMERA_MAIN);
    add_ground(material, CAMERA_MAIN);
}

static struct image *add_small_target(VkFormat format, bool square)
{
    return square ? add_image((struct image){format, {128, 128}}) : add_target(format, 2);
}

static struct image *add_second_view(enum camera camera, bool square)
{
    struct image *image = add_small_target(VK_FORMAT_R8G8B8A8_UNORM, square);
    struct image *depth = add_small_target(VK_FORMAT_D32_SFLOAT, square);
    add_plain_world(add_scene_pass((struct pass){.color = {image}, .depth = depth, .clear = sky_color}), camera);
    return image;
}

static bool has_mirror(void)
{
    return chosen("water", "mirror") || chosen("water", "waves");
}

static bool is_deferred(void)
{
    return !chosen("lighting", "forward");
}

static bool world_stores_depth(void)
{
    return chosen("lit_from", "drawn_distance") || chosen("lit_from", "drawn_depth");
}

/* Adds the passes that the world's material reads from. */
static struct material prepare_material(void)
{
    struct material material = world_material(is_deferred() ? "world.frag-gbuffer" : "world.frag");
    if (world_stores_depth()) {
        material.vertex = "world.vert-projected";
        material.fragment =
            chosen("lit_from", "drawn_depth") ? "world.frag-gbuffer-drawn_depth" : "world.frag-gbuffer-drawn_distance";
    }
    if (chosen("upscaler", "temporal")) {
        material.vertex = "world.vert-projected";
        material.fragment = "world.frag-velocity";
    }
    if (enabled("shadow")) {
        material.images[SHADOW_IMAGE] = add_shadow_map();
        material.fragment = chosen("shadow", "cascades") ? "world.frag-cascades" : "world.frag-shadow";
    }
    if (chosen("shadow", "spot")) {
        material.vertex = "world.vert-spot";
        material.fragment = "world.frag-spot";
    }
    if (enabled("table")) {
        material.images[1] = add_image((struct image){VK_FORMAT_R8G8B8A8_UNORM, {64, 16}});
        material.fragment = "world.frag-table";
        add_filter(material.images[1], (struct material){.fragment = "post.frag-table"})->shared = true;
    }
    if (enabled("light_lists") && !is_deferred())
        material.fragment = chosen("light_lists", "slices") ? "world.frag-clustered-slices" : "world.frag-clustered";
    if (chosen("particles", "simulated"))
        add_dispatch((struct material){.compute = "simulate.comp"}, 1, 1);
    return material;
}

static void add_water(struct pass *pass, struct image *seen)
{
    struct material material = {"world.vert-projected", .fragment = "water.frag", .depth = DEPTH_WRITE,
                                .images = {seen}};
    if (chosen("mirror_view", "wider"))
        material.vertex = "world.vert-projected-mirror";
    if (chosen("water", "sliced"))
        material.fragment = "water.frag-sliced";
    if (chosen("water", "waves"))
        material.fragment = "water.frag-waves";
    if (chosen("water", "velocity"))
        material.fragment = "water.frag-velocity";
    if (chosen("water", "pixel_velocity"))
        material.fragment = "water.frag-pixel_velocity";
    add_draw(add_material(pass, material),
             add_item((struct item){scene.floor, .model = placed(XYZ(0, WATER_LEVEL_M, -2), XYZ(9, 9, 9)),
                                    RGB(0.75f, 0.85f, 0.95f)}));
}

static struct image *add_multisampled(const struct image *like)
{
    return add_image((struct image){like->format, like->extent, .samples = 4, .eyes = true});
}

static struct pass describe_world_pass(struct image *target)
{
    struct pass pass = {.color = {target},
                        .depth = scene.depth,
                        .clear = sky_color,
                        .clear_by_command = chosen("clears", "attachments")};
    if (chosen("lighting", "subpass")) {
        pass.color[1] = add_target(VK_FORMAT_R8G8B8A8_UNORM, 1);
        pass.color[2] = add_target(HDR, 1);
        pass.two_subpasses = true;
    } else if (is_deferred()) {
        pass.color[0] = add_target(VK_FORMAT_R8G8B8A8_UNORM, 1);
        pass.color[1] = add_target(HDR, 1);
        pass.color[2] = world_stores_depth() ? add_target(VK_FORMAT_R32_SFLOAT, 1) : NULL;
    } else if (enabled("velocities") || chosen("upscaler", "temporal")) {
        pass.color[1] = scene.velocities = add_target(VK_FORMAT_R16G16_SFLOAT, 1);
    } else if (enabled("msaa")) {
        pass.color[0] = add_multisampled(target);
        pass.depth = add_multisampled(scene.depth);
        pass.resolve = chosen("msaa", "attachment") ? target : NULL;
    }
    pass.keep_depth = enabled("prepass");
    if (chosen("post", "region"))
        pass.region = scene_region();
    if (enabled("letterbox"))
        pass.region = (struct area){0, 0.125f, 1, 0.75f};
    if (chosen("clears", "image")) {
        add_pass((struct pass){PASS_CLEAR, {pass.color[0]}, .clear = sky_color});
        pass.keep_color = true;
    }
    return pass;
}

static void add_light_lists(void)
{
    static char compute[64];
    snprintf(compute, sizeof compute, "clusters.comp-%s", setting("light_lists"));
    struct material material = {.compute = compute};
    uint32_t tile_invocations = 1;
    if (chosen("light_lists", "depth_bounds") || chosen("light_lists", "world_boxes")) {
        material.images[0] = scene.depth;
        tile_invocations = TILE_PIXELS;
    }
    add_dispatch(material, groups_for(scene.extent.width, TILE_PIXELS) * tile_invocations,
                 groups_for(scene.extent.height, TILE_PIXELS) * tile_invocations);
}

static void add_effect_mask(void)
{
    struct pass *pass = add_scene_pass((struct pass){.color = {add_target(VK_FORMAT_R8G8B8A8_UNORM, 1)},
                                                     .depth = add_target(VK_FORMAT_D32_SFLOAT, 1),
                                                     .clear = {{1, 1, 1, 1}},
                                                     .keep_color = true});
    add_draw(add_material(pass, world_material("world.frag")),
             add_item((struct item){scene.ball, .viewport = {0.25f, 0.5f, 0.25f, 0.125f}, .clears_depth = true,
                                    .clears_color = true, .model = placed(BALL_PLACE, XYZ(1, 1, 1)), RGB(1, 1, 1)}));
}

static void add_world(struct image *target)
{
    struct material material = prepare_material();
    struct image *cube = enabled("cube") ? add_cube_map() : NULL;
    struct image *mirror = has_mirror() ? add_second_view(CAMERA_MIRROR, chosen("mirror_size", "square")) : NULL;
    struct image *monitor = enabled("monitor") ? add_monitor_image() : NULL;
    if (enabled("mask"))
        add_effect_mask();
    if (enabled("prepass")) {
        add_prepass();
        material.depth = DEPTH_EQUAL;
    }
    if (enabled("light_lists") && !is_deferred())
        add_light_lists();
    add_scenery_passes();
    struct pass *pass = scene.pass = add_scene_pass(describe_world_pass(target));
    scene.opaque = add_material(pass, material);
    if (chosen("sky", "box"))
        add_sky(pass);
    add_scenery_draw(pass);
    add_objects(scene.opaque, CAMERA_MAIN);
    add_ground(scene.opaque, CAMERA_MAIN);
    if (cube) {
        material = world_material("world.frag-cube");
        material.images[1] = cube;
        add_draw(add_material(pass, material),
                 add_item((struct item){scene.ball, .model = placed(BALL_PLACE, XYZ(1.4f, 1.4f, 1.4f)), RGB(1, 1, 1)}));
    }
    if (monitor) {
        material = world_material("world.frag");
        material.images[0] = monitor;
        add_draw(
            add_material(pass, material),
            add_item((struct item){
                scene.quad, .model = placed(XYZ(-2.6f, 0.3f, -2.5f), XYZ(1.6f, 1.6f, 1.6f)), RGB(1, 1, 1), {{0, 1}}}));
    }
    if (mirror)
        add_water(pass, mirror);
    add_extras(pass);
    if (enabled("sky") && !chosen("sky", "box"))
        add_sky(pass);
    if (chosen("msaa", "shader"))
        scene.pass = add_filter(target, (struct material){.fragment = "post.frag-resolve", .images = {pass->color[0]}});
    if (chosen("msaa", "command")) {
        add_pass((struct pass){PASS_RESOLVE, {target}, .source = pass->color[0]});
        scene.pass = NULL;
    }
}

static bool lit_from_distance(void)
{
    return chosen("lit_from", "distance") || chosen("lit_from", "drawn_distance");
}

static void add_light_volumes(struct material material)
{
    material.vertex = "volume.vert";
    material.fragment = "deferred.frag-volume";
    if (chosen("lighting", "view_rays")) {
        material.vertex = "volume.vert-view_ray";
        material.fragment =
            lit_from_distance() ? "deferred.frag-volume-view_ray-distance" : "deferred.frag-volume-view_ray";
    }
    material.blend = BLEND_ADD;
    const struct material *volume = add_material(scene.pass, material);
    for (int i = 0; i < LIGHT_COUNT; i++)
        add_draw(volume, add_item((struct item){scene.ball, .values.x = (float)i}));
}

static void add_lighting(struct image *target)
{
    static char fragment[64];
    bool has_volumes = chosen("lighting", "volumes") || chosen("lighting", "view_rays");
    snprintf(fragment, sizeof fragment, "deferred.frag-%s%s", has_volumes ? "volumes" : setting("lighting"),
             lit_from_distance() && !has_volumes ? "-distance" : "");
    struct image *const *stored = scene.pass->color;
    struct material material = {
        .fragment = fragment,
        .images = {stored[0], stored[1], world_stores_depth() ? stored[2] : scene.depth, scene.pattern}};
    if (chosen("lit_from", "distance")) {
        material.images[2] = add_target(VK_FORMAT_R32_SFLOAT, 1);
        add_filter(material.images[2], (struct material){.fragment = "post.frag-distance", .images = {scene.depth}});
    }
    if (chosen("lighting", "subpass")) {
        material = (struct material){"fullscreen.vert", .fragment = fragment, .no_vertices = true, .subpass = 1};
        add_draw(add_material(scene.pass, material), scene.whole);
    } else if (chosen("lighting", "compute")) {
        material.fragment = NULL;
        material.compute = !enabled("light_lists")                ? "deferred.comp"
                           : chosen("light_lists", "world_boxes") ? "deferred.comp-world_boxes"
                                                                  : "deferred.comp-depth_bounds";
        material.storage = target;
        add_dispatch(material, scene.extent.width, scene.extent.height);
        scene.pass = NULL;
    } else {
        material.vertex = chosen("lighting", "ray") ? "fullscreen.vert-ray" : NULL;
        scene.pass = add_filter(target, material);
        if (has_volumes)
            add_light_volumes(material);
    }
}

static struct pass *resume(struct image *depth)
{
    scene.pass =
        add_scene_pass((struct pass){.color = {scene.color}, .depth = depth, .keep_color = true, .keep_depth = true});
    return scene.pass;
}

/* What needs the finished opaque scene. */
static void add_second_passes(void)
{
    if (chosen("stage", "feedback")) {
        struct material material = {"world.vert-replay",         .fragment = "world.frag",  .depth = DEPTH_WRITE,
                                    .feedback = FEEDBACK_REPLAY, .images = {scene.pattern}, .no_vertices = true};
        add_draw(add_material(resume(scene.depth), material),
                 add_item((struct item){.color = RGB(0.6f, 0.6f, 0.9f), .values.y = 1}));
    }
    if (enabled("water") && !has_mirror()) {
        struct image *copy = add_target(scene.color->format, 1);
        copy->is_array = chosen("water", "sliced");
        add_pass((struct pass){PASS_COPY, {copy}, .source = scene.color});
        add_water(resume(scene.depth), copy);
    }
    if (enabled("glow")) {
        struct material material = {"fullscreen.vert", .fragment = "post.frag-bright", .blend = BLEND_ADD,
                                    .images = {add_second_view(CAMERA_MAIN, true)}, .no_vertices = true};
        add_draw(add_material(resume(NULL), material), scene.whole);
    }
    if (chosen("particles", "soft") || chosen("particles", "soft_view_z")) {
        bool projected = chosen("particles", "soft");
        struct material material = {projected ? "world.vert-projected" : "world.vert-view_z",
                                    .fragment = projected ? "smoke.frag" : "smoke.frag-view_z", .blend = BLEND_ALPHA,
                                    .images = {scene.depth}};
        const struct material *smoke = add_material(resume(NULL), material);
        for (int i = -1; i < 2; i++)
            add_draw(smoke, add_item((struct item){
                                scene.quad, .model = placed(XYZ(2.2f * (float)i - 1, -0.6f, -3.8f), XYZ(2, 2, 2)),
                                RGB(0.9f, 0.9f, 0.9f)}));
    }
}

static void add_computed_icon(void)
{
    scene.icon = add_image((struct image){HDR, scene.pattern->extent});
    add_dispatch((struct material){.compute = "post.comp", .images = {scene.pattern}, .storage = scene.icon},
                 scene.icon->extent.width, scene.icon->extent.height);
}

static VkExtent2D scene_extent(void)
{
    float sizes[4];
    if (!numbers("scene_size", sizes, 4))
        return (VkExtent2D){(uint32_t)((float)scene.picture.width * number("scene_scale")),
                            (uint32_t)((float)scene.picture.height * number("scene_scale"))};
    const float *size = *setting("png") ? sizes + 2 : sizes;
    return (VkExtent2D){(uint32_t)size[0], (uint32_t)size[1]};
}

static void add_stray_store(void)
{
    struct image *stored = add_target(HDR, 1);
    add_filter(add_image((struct image){HDR, {8, 8}}),
               (struct material){.fragment = "post.frag-store", .storage = stored});
}

void scene_build(void)
{
    graph.multiview = !strncmp(setting("stereo"), "multiview", strlen("multiview"));
    graph.reversed_depth = !strncmp(setting("depth"), "reversed", strlen("reversed"));
    struct image screen = {.kept = true, .eyes = chosen("surface", "none") && !*setting("png")};
    display_describe(&screen);
    graph.screen = add_image(screen);
    scene.picture = screen.extent;
    scene.extent = scene_extent();
    assets_build();
    scene.whole = add_item((struct item){scene.triangle});
    if (chosen("icon", "computed"))
        add_computed_icon();
    if (enabled("stray_store"))
        add_stray_store();
    scene.depth = add_target(chosen("hud", "stencil") ? VK_FORMAT_D32_SFLOAT_S8_UINT : VK_FORMAT_D32_SFLOAT, 1);
    if (*setting("depth_file")) {
        scene.depth->usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
        scene.depth->kept = true;
    }

    bool post = enabled("post") || chosen("y", "last_pass") || chosen("lighting", "compute") ||
                graph.multiview != graph.screen->eyes;
    struct image *last =
        post ? add_target(chosen("post", "copy") || chosen("target", "screen") ? screen.format : HDR, 1) : graph.screen;
    scene.color = enabled("effect") ? add_target(HDR, 1) : last;
    add_world(scene.color);
    if (is_deferred())
        add_lighting(scene.color);
    add_second_passes();
    if (enabled("effect")) {
        static char fragment[64];
        snprintf(fragment, sizeof fragment, "effect.frag-%s", setting("effect"));
        scene.pass = add_filter(last, (struct material){.fragment = fragment, .images = {scene.color, scene.depth}});
        scene.color = last;
    }
    bool hud_first = has_hud_in_scene();
    if (hud_first) {
        add_hud();
        scene.whole->part |= PART_HUD | PART_MENU;
    }
    if (post)
        add_post();
    if (!hud_first)
        add_hud();
    if (chosen("hud_pass", "both"))
        add_status_bar();
    add_window();
}
