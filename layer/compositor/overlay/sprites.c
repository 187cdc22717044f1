#include "compositor/overlay/sprites.h"

#include "base/util.h"
#include "compositor/overlay/mesh_paint.h"
#include "compositor/overlay/panel_paint.h"

#include <cglm/cglm.h>
#include <stdlib.h>

#define DOT_RAD RADIANS(0.9F)
#define RETICLE_RAD RADIANS(1.1F)
#define CURSOR_RAD RADIANS(2)
#define RAY_WIDTH_M 0.005F
#define GUTTER_PX 16

static const XrRect2Di dot_rect = {{PANEL_WIDTH_PX + GUTTER_PX, 0}, {32, 32}};
static const XrRect2Di cursor_rect = {{PANEL_WIDTH_PX + GUTTER_PX, 48}, {48, 48}};
static const XrRect2Di reticle_rect = {{PANEL_WIDTH_PX + GUTTER_PX, 192}, {40, 40}};
static const XrRect2Di ray_rect = {{PANEL_WIDTH_PX + GUTTER_PX, 112}, {8, 64}};
static const XrRect2Di notice_rect = {{0, OVERLAY_UI_ATLAS_HEIGHT - NOTICE_HEIGHT_PX},
                                      {NOTICE_WIDTH_PX, NOTICE_HEIGHT_PX}};

_Static_assert(4 * (MESH_IMAGE_PX + GUTTER_PX) <= OVERLAY_UI_ATLAS_WIDTH &&
                   PANEL_HEIGHT_PX + 2 * GUTTER_PX + MESH_IMAGE_PX + NOTICE_HEIGHT_PX <= OVERLAY_UI_ATLAS_HEIGHT,
               "the UI atlas has room");

struct sprites {
    struct colour pixels[OVERLAY_UI_ATLAS_WIDTH * OVERLAY_UI_ATLAS_HEIGHT];
    struct panel_layout panel;
    uint32_t notice_serial; /* of the one that is painted */
    struct mesh_painter painter;
};

static struct canvas canvas_at(struct sprites *sprites, XrRect2Di rect)
{
    struct canvas ui_atlas = {sprites->pixels, OVERLAY_UI_ATLAS_WIDTH, OVERLAY_UI_ATLAS_HEIGHT, OVERLAY_UI_ATLAS_WIDTH};
    return canvas_part(&ui_atlas, rect.offset.x, rect.offset.y, rect.extent.width, rect.extent.height);
}

static uint8_t to_byte(float value)
{
    return (uint8_t)lroundf(CLAMP(value, 0, 1) * 255);
}

/* An arrowhead, white with a black rim, whose tip is the canvas's top left corner. */
static void paint_cursor(const struct canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++) {
            float right = (float)x + 0.5F, down = (float)y + 0.5F;
            float tail = fmaxf((46 - down - right) * 0.707F, 32 - down);
            float inside_px = fminf(fminf(right, (down - right) * 0.707F), tail);
            uint8_t grey = to_byte(inside_px - 2);
            canvas->pixels[(ptrdiff_t)y * canvas->stride + x] =
                (struct colour){grey, grey, grey, to_byte(inside_px + 0.5F)};
        }
}

/* It fades towards its far end, the top, so as not to hide what it points at. */
static void paint_ray(const struct canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++) {
            float across = sinf(GLM_PIf * ((float)x + 0.5F) / (float)canvas->width);
            float along = 0.15F + 0.75F * (float)y / (float)canvas->height;
            canvas->pixels[(ptrdiff_t)y * canvas->stride + x] = (struct colour){130, 190, 255, to_byte(across * along)};
        }
}

/* A white ring with dark edges, which shows on anything and hides nothing. */
static void paint_reticle(const struct canvas *canvas)
{
    float middle = (float)canvas->width / 2;
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++) {
            float off_px = fabsf(hypotf((float)x + 0.5F - middle, (float)y + 0.5F - middle) - 0.7F * middle);
            uint8_t grey = to_byte(3 - off_px);
            canvas->pixels[(ptrdiff_t)y * canvas->stride + x] =
                (struct colour){grey, grey, grey, to_byte(5.5F - off_px)};
        }
}

struct sprites *sprites_create(void)
{
    struct sprites *sprites = calloc(1, sizeof *sprites);
    if (!sprites)
        return NULL;
    struct canvas dot = canvas_at(sprites, dot_rect);
    canvas_box(&dot, 1, 15, (struct colour){10, 30, 60, 255});
    canvas_box(&dot, 6, 10, (struct colour){255, 255, 255, 255});
    struct canvas cursor = canvas_at(sprites, cursor_rect);
    paint_cursor(&cursor);
    struct canvas ray = canvas_at(sprites, ray_rect);
    paint_ray(&ray);
    struct canvas reticle = canvas_at(sprites, reticle_rect);
    paint_reticle(&reticle);
    return sprites;
}

void sprites_destroy(struct sprites *sprites)
{
    free(sprites);
}

static void add(struct overlay_scene *scene, XrRect2Di rect, struct quad quad, XrEyeVisibility eyes)
{
    if (scene->sprite_count < OVERLAY_SPRITES_MAX)
        scene->sprites[scene->sprite_count++] =
            (struct overlay_sprite){rect, quad.pose, {quad.size_m[0], quad.size_m[1]}, eyes};
}

static float size_to_seem(float angle_rad, const struct pose *object, const struct pose *head)
{
    return angle_rad * fmaxf(glm_vec3_distance((float *)object->position, (float *)head->position), 0.1F);
}

static void add_cursor(struct overlay_scene *scene, const struct quad *quad, const float at[2], const struct pose *head)
{
    struct pose tip = quad_point(quad, at);
    float size_m = size_to_seem(CURSOR_RAD, &tip, head);
    add(scene, cursor_rect, (struct quad){pose_moved(&tip, size_m / 2, -size_m / 2, 0), {size_m, size_m}},
        XR_EYE_VISIBILITY_BOTH);
}

static void add_pointer(struct overlay_scene *scene, const struct controls *controls, const struct pose *head)
{
    const struct pointer *pointer = &controls->pointer;
    struct pose dot = quad_point(controls->panel.open ? &controls->panel_quad : &controls->stage.quad, pointer->at);
    const float *hand = controls->hands.hands.hand[pointer->side].aim.position;

    /* A strip along the ray, turned about it to face the head. */
    vec3 along, middle, to_head, viewer;
    glm_vec3_sub(dot.position, (float *)hand, along);
    glm_vec3_center(dot.position, (float *)hand, middle);
    glm_vec3_sub((float *)head->position, middle, to_head);
    float length_m = glm_vec3_norm(along);
    if (length_m > 0.01F) {
        glm_vec3_copy((float *)head->position, viewer);
        glm_vec3_muladds(along, -glm_vec3_dot(to_head, along) / (length_m * length_m), viewer);
        if (glm_vec3_distance(viewer, middle) > 0.01F)
            add(scene, ray_rect, (struct quad){pose_facing(middle, viewer, along), {RAY_WIDTH_M, length_m}},
                XR_EYE_VISIBILITY_BOTH);
    }
    float size_m = size_to_seem(pointer->buttons ? 0.7F * DOT_RAD : DOT_RAD, &dot, head);
    add(scene, dot_rect, (struct quad){dot, {size_m, size_m}}, XR_EYE_VISIBILITY_BOTH);
}

static void add_controllers(struct sprites *sprites, const struct sprites_moment *moment, const struct pose *head,
                            struct overlay_scene *scene)
{
    const struct hand *hands = moment->controls->hands.hands.hand;
    int farther = glm_vec3_distance2((float *)hands[RIGHT].grip.position, (float *)head->position) >
                  glm_vec3_distance2((float *)hands[LEFT].grip.position, (float *)head->position);
    for (int i = 0; i < 4; i++) {
        int side = i / 2 ^ farther;
        int eye = i % 2;
        const struct mesh *mesh = moment->meshes[side];
        if (!mesh || !hands[side].tracked)
            continue;
        XrRect2Di rect = {{i * (MESH_IMAGE_PX + GUTTER_PX), PANEL_HEIGHT_PX + GUTTER_PX},
                          {MESH_IMAGE_PX, MESH_IMAGE_PX}};
        struct canvas canvas = canvas_at(sprites, rect);
        struct quad quad;
        if (mesh_paint(&sprites->painter, &canvas, mesh, mesh->follows_aim ? &hands[side].aim : &hands[side].grip,
                       &moment->views[eye].pose, &quad))
            add(scene, rect, quad, eye ? XR_EYE_VISIBILITY_RIGHT : XR_EYE_VISIBILITY_LEFT);
    }
}

/* It has the panel's rectangle in the UI atlas, as nothing is aimed while that is open. */
static void add_scope(struct overlay_scene *scene, const struct controls *controls)
{
    const struct scope *scope = &controls->scope;
    const float *target = controls->reticle.position;
    int height_px = MIN(options()->scope_size, PANEL_HEIGHT_PX);
    int width_px = (int)lroundf((float)height_px * scope->quad.size_m[0] / scope->quad.size_m[1]);
    add(scene, (XrRect2Di){{0, 0}, {width_px, height_px}}, scope->quad, XR_EYE_VISIBILITY_BOTH);
    __auto_type added = &scene->sprites[scene->sprite_count - 1].scope;
    *added = (__typeof__(*added)){{target[0], target[1], target[2]}, scope->tangent, scope->round};
}

static void add_notice(struct sprites *sprites, const struct sprites_moment *moment, struct overlay_scene *scene)
{
    const struct notice *notice = &moment->controls->notice;
    if (sprites->notice_serial != notice->serial) {
        struct canvas canvas = canvas_at(sprites, notice_rect);
        notice_paint(&canvas, moment->notice);
        sprites->notice_serial = notice->serial;
    }
    add(scene, notice_rect, notice->quad, XR_EYE_VISIBILITY_BOTH);
}

void sprites_draw(struct sprites *sprites, const struct sprites_moment *moment, struct overlay_scene *scene)
{
    const struct controls *controls = moment->controls;
    struct pose head = head_of(moment->views);
    scene->ui_atlas = (const uint8_t *)sprites->pixels;
    scene->sprite_count = 0;
    if (controls->shows_reticle) {
        float size_m = size_to_seem(RETICLE_RAD, &controls->reticle, &head);
        struct pose facing = pose_facing(controls->reticle.position, head.position, GLM_YUP);
        add(scene, reticle_rect, (struct quad){facing, {size_m, size_m}}, XR_EYE_VISIBILITY_BOTH);
    }
    if (controls->scope.shown)
        add_scope(scene, controls);
    if (moment->cursor)
        add_cursor(scene, &controls->stage.quad, moment->cursor, &head);
    if (controls->notice.shown)
        add_notice(sprites, moment, scene);
    if (controls->panel.open) {
        XrRect2Di rect = {{0, 0}, {PANEL_WIDTH_PX, controls->panel.layout.height_px}};
        struct canvas canvas = canvas_at(sprites, rect);
        panel_paint(&canvas, &sprites->panel, &controls->panel.layout);
        add(scene, rect, controls->panel_quad, XR_EYE_VISIBILITY_BOTH);
    }
    if (controls->pointer.shown)
        add_pointer(scene, controls, &head);
    add_controllers(sprites, moment, &head, scene);
}
