/* The HUD and the menu. The HUD's marker is cyan; the menu's are red, green and blue. */
#include "scene/scene.h"

static struct pass *pass;

static struct material *flat_material(struct image *texture, enum blend blend)
{
    const char *vertex = chosen("hud_shader", "pixels") ? "hud.vert" : "hud.vert-matrix";
    return add_material(pass, (struct material){vertex, .fragment = "hud.frag", .blend = blend, .images = {texture},
                                                .subpass = pass->two_subpasses});
}

static struct item rectangle(enum part part, struct area area, vec4s color)
{
    return (struct item){scene.quad,   .camera = CAMERA_HUD,
                         .part = part, .model = placed(XYZ(area.x, area.y, 0), XYZ(area.width, area.height, 1)),
                         color,        {{1, 1}}};
}

static void add(const struct material *material, enum part part, struct area area, vec4s color)
{
    add_draw(material, add_item(rectangle(part, area, color)));
}

static void add_backdrop(void)
{
    if (*setting("png"))
        add(flat_material(scene.white, BLEND_NONE), PART_BACKDROP, (struct area){0, 0, 1, 1}, RGBA(0, 0, 0, 0));
}

static void add_menu(const struct material *solid, const struct material *icon)
{
    add(solid, PART_MENU, (struct area){0, 0, 1, 1}, RGB(0.15f, 0.2f, 0.3f));
    for (int i = 0; i < 8; i++)
        add(solid, PART_MENU, (struct area){(float)i / 8, 0.875f, 0.125f, 0.125f},
            RGB((float)i / 7, (float)i / 7, (float)i / 7));
    for (int i = 0; i < 3; i++)
        add(solid, PART_MENU, (struct area){0.375f, 0.125f + 0.25f * (float)i, 0.25f, 0.125f},
            RGB(i == 0, i == 1, i == 2));
    add(icon, PART_MENU, (struct area){0.125f, 0.125f, 0.1875f, 0.25f}, RGB(1, 1, 1));
}

static void add_blends(void)
{
    add(flat_material(scene.icon, BLEND_ADD), PART_HUD, (struct area){0.25f, 0.0625f, 0.1875f, 0.25f},
        RGBA(0.4f, 0.3f, 0.2f, 1));
    add(flat_material(scene.white, BLEND_PREMULTIPLIED), PART_HUD, (struct area){0.375f, 0.125f, 0.25f, 0.125f},
        RGBA(0.3f, 0.1f, 0.2f, 0.5f));
    add(flat_material(scene.white, BLEND_MULTIPLY), PART_HUD, (struct area){0.5f, 0.1875f, 0.25f, 0.125f},
        RGB(0.5f, 0.5f, 0.5f));
}

static void add_clipped(void)
{
    const struct area window = {0.625f, 0.625f, 0.25f, 0.25f};
    struct material *material = flat_material(scene.pattern, BLEND_ALPHA);
    struct item large = rectangle(PART_HUD, (struct area){0.5f, 0.5f, 0.5f, 0.5f}, RGB(0.9f, 0.8f, 0.6f));
    if (chosen("hud", "stencil")) {
        struct material *mask = flat_material(scene.white, BLEND_NO_COLOR);
        mask->stencil = STENCIL_WRITE;
        material->stencil = STENCIL_TEST;
        add(mask, PART_HUD, window, RGB(1, 1, 1));
    } else {
        large.scissor = window;
    }
    add_draw(material, add_item(large));
}

static void add_inset(void)
{
    add_draw(add_material(pass, world_material("world.frag")),
             add_item((struct item){scene.box,
                                    .camera = CAMERA_INSET,
                                    .part = PART_HUD,
                                    .viewport = {0.75f, 0.75f, 0.125f, 0.125f},
                                    .clears_depth = true,
                                    .model = glms_mat4_identity(),
                                    RGB(0.9f, 0.7f, 0.5f),
                                    {{0, 0.25f}},
                                    MOTION_SPIN}));
}

/* A tag with no depth of its own is on a board that faces the camera, and so has the board's depth. */
static void add_tag_on_board(const struct material *material)
{
    struct item board = {scene.box,
                         .model = placed(XYZ(-0.5f, 0.3f, -2.005f), XYZ(1.8f, 1.4f, 0.01f)),
                         RGB(0.5f, 0.4f, 0.3f),
                         {{1, 1}},
                         MOTION_CAMERA};
    add_draw(scene.opaque, add_item(board));
    mat4s place = glms_translate(camera_pose(0), XYZ(-0.6f, 0.4f, -2));
    add_draw(material, add_item((struct item){scene.quad, .model = place, RGB(1, 1, 1), .motion = MOTION_TAG}));
}

static void add_tags(void)
{
    struct material *material = flat_material(scene.white, BLEND_ALPHA);
    material->vertex = "hud.vert-tag";
    if (chosen("hud", "tags_without_depth")) {
        add_tag_on_board(material);
        return;
    }
    const vec3s places[] = {{{1.2f, 1.7f, -4}}, {{-0.7f, 1.9f, -1.5f}}};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        add_draw(material, add_item((struct item){scene.quad, .model = glms_translate_make(places[i]), RGB(1, 1, 1),
                                                  .motion = MOTION_TAG}));
}

/* The world's own pipeline; with a dynamic depth test, that is off. */
static const struct material *world_pipeline(void)
{
    if (pass != scene.opaque->pass)
        die("hud_shader=world needs the HUD in the world's pass");
    if (!chosen("pipelines", "dynamic_state"))
        return scene.opaque;
    struct material material = *scene.opaque;
    material.depth = DEPTH_NONE;
    return add_material(pass, material);
}

static void add_elements(void)
{
    const struct material *solid = flat_material(scene.white, BLEND_NONE);
    const struct material *glass = flat_material(scene.white, BLEND_ALPHA);
    const struct material *icon = flat_material(scene.icon, BLEND_ALPHA);
    add_menu(solid, icon);
    if (!enabled("hud"))
        return;

    /* These belong in the eyes. */
    if (chosen("hud", "fade"))
        add(glass, PART_WORLD, (struct area){0, 0, 1, 1}, RGBA(0, 0, 0, 0.25f));
    if (chosen("hud", "flash"))
        add(flat_material(scene.white, BLEND_ADD), PART_WORLD, (struct area){0, 0, 1, 1}, RGB(0.2f, 0.15f, 0.1f));
    if (chosen("hud", "tags") || chosen("hud", "tags_without_depth"))
        add_tags();

    add(glass, PART_HUD, (struct area){0.0625f, 0.75f, 0.375f, 0.1875f}, RGBA(0.1f, 0.1f, 0.2f, 0.6f));
    add(chosen("hud_shader", "world") ? world_pipeline() : solid, PART_HUD,
        (struct area){0.0625f, 0.0625f, 0.0625f, 0.0625f}, RGB(0, 1, 1));
    add(solid, PART_HUD, (struct area){0.125f, 0.8125f, 0.25f, 0.0625f}, RGB(0.9f, 0.6f, 0.5f));
    add(icon, PART_HUD, (struct area){0.8125f, 0.0625f, 0.125f, 0.1875f}, RGB(1, 1, 1));
    if (chosen("hud", "blends"))
        add_blends();
    if (chosen("hud", "scissor") || chosen("hud", "stencil"))
        add_clipped();
    if (chosen("hud", "inset"))
        add_inset();
}

bool has_hud_in_scene(void)
{
    return chosen("hud_pass", "scene") || chosen("hud_pass", "both");
}

/* Half way up, so that the HUD's camera serves whichever way up it is. */
void add_status_bar(void)
{
    pass = scene.pass;
    add(flat_material(scene.white, BLEND_ALPHA), PART_HUD, (struct area){0.25f, 0.4375f, 0.5f, 0.125f},
        RGBA(0.9f, 0.4f, 0.2f, 0.8f));
}

static struct pass *add_screen_pass(void)
{
    bool needs_depth = chosen("hud", "stencil") || chosen("hud", "inset");
    if (scene.pass && (chosen("hud_pass", "shared") || has_hud_in_scene()) && (!needs_depth || scene.pass->depth))
        return scene.pass;
    struct image *depth = needs_depth ? add_image((struct image){scene.depth->format, graph.screen->extent}) : NULL;
    return add_scene_pass((struct pass){.color = {scene.color}, .depth = depth, .keep_color = true});
}

void add_hud(void)
{
    if (!chosen("hud_pass", "texture")) {
        pass = add_screen_pass();
        add_backdrop();
        add_elements();
        return;
    }
    struct image *texture = add_image((struct image){VK_FORMAT_R8G8B8A8_UNORM, graph.screen->extent});
    pass = add_scene_pass((struct pass){.color = {texture}});
    add_elements();
    pass = add_screen_pass();
    add_backdrop();
    add(flat_material(texture, BLEND_PREMULTIPLIED), PART_HUD | PART_MENU, (struct area){0, 0, 1, 1}, RGB(1, 1, 1));
}
