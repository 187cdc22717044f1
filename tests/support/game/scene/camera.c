/* Cameras and motion: fills the graph's uniforms for a time. With eye=, every camera that looks from the player's
 * head is moved to that eye. That is the ground truth, and it shares no arithmetic with the layer. */
#include "scene/scene.h"

#include <string.h>

#define NEAR_M 0.1f
#define FAR_M 200.0f
#define SLIDE_M_PER_S 1.5f
#define SLIDE_RANGE_M 6.0f
#define JITTER 0.0015f /* of the picture: under half a pixel of the default window */
#define EYE_SPACING_M 0.064f
#define SUN ((vec3s){{0.8f, 0.576f, 0.168f}})

/* Tangents; or metres, when orthographic. */
struct lens {
    float left, right, up, down;
    bool orthographic;
};

static mat4s to_game; /* from the world's axes and metres */

static mat4s mul(mat4s a, mat4s b)
{
    return glms_mat4_mul(a, b);
}

static mat4s scaled(float x, float y, float z)
{
    return glms_scale_make(XYZ(x, y, z));
}

static mat4s axes(void)
{
    return scaled(1, chosen("hand", "y_down") ? -1 : 1, chosen("hand", "left") ? -1 : 1);
}

mat4s camera_pose(float time)
{
    float seconds = time / 60, yaw = 0.1f;
    vec3s place = {{0.2f, 1.6f, 0.5f}};
    if (chosen("motion", "walk") || chosen("motion", "drive")) {
        place.x += 1.2f * sinf(seconds);
        place.z -= 2 * sinf(seconds * 0.9f);
    }
    if (chosen("motion", "turn") || chosen("motion", "drive"))
        yaw += 0.5f * seconds;
    if (number("cut") > 0 && time >= number("cut")) {
        place.x += 2;
        yaw += 2;
    }
    if (has_sprites())
        return glms_translate_make(place);
    return glms_rotate_x(glms_rotate_y(glms_translate_make(place), yaw), -0.12f);
}

static struct lens centred(float vertical_degrees, float aspect)
{
    float up = tanf(glm_rad(vertical_degrees) / 2);
    return (struct lens){-up * aspect, up * aspect, up, -up};
}

static struct lens shifted(struct lens lens, float x, float y)
{
    return (struct lens){lens.left + x, lens.right + x, lens.up + y, lens.down + y};
}

/* Temporal anti-aliasing needs it in an eye as much as in the window. */
static struct lens jittered(struct lens lens, float time)
{
    float amount = chosen("lens", "jittered") ? JITTER : 0;
    return shifted(lens, amount * (lens.right - lens.left) * sinf(time * 2.4f),
                   amount * (lens.up - lens.down) * cosf(time * 1.7f));
}

static struct lens game_lens(float time, float aspect)
{
    if (chosen("lens", "orthographic"))
        return (struct lens){-3 * aspect, 3 * aspect, 3, -3, true};
    struct lens lens = centred(number("fov") + (chosen("lens", "zooming") ? 15 * sinf(time * 0.7f) : 0), aspect);
    return chosen("lens", "off_centre") ? shifted(lens, 0.2f, -0.15f) : jittered(lens, time);
}

/* From the game's view space to clip space, with depth from 0 to 1. */
static mat4s projection_of(struct lens lens, float near_m, bool y_up)
{
    float units = number("units"), near = near_m * units, far = FAR_M * units;
    float width = lens.right - lens.left, height = lens.up - lens.down;
    mat4s p = {0};
    p.m00 = 2 / width;
    p.m11 = 2 / height;
    if (lens.orthographic) {
        p.m00 /= units;
        p.m11 /= units;
        p.m22 = -1 / far;
        p.m33 = 1;
    } else {
        p.m20 = (lens.right + lens.left) / width;
        p.m21 = (lens.up + lens.down) / height;
        p.m22 = strstr(setting("depth"), "infinite") ? -1 : far / (near - far);
        p.m32 = p.m22 * near;
        p.m23 = -1;
    }
    for (int column = 0; graph.reversed_depth && column < 4; column++)
        p.raw[column][2] = p.raw[column][3] - p.raw[column][2];
    return mul(scaled(1, y_up ? 1 : -1, 1), mul(p, axes()));
}

/* Undoes what the shader or the device does to a position after the multiply. */
static mat4s before_fixups(mat4s projection)
{
    if (chosen("shader", "gl") || chosen("depth", "clip_control"))
        projection = mul(glms_scale(glms_translate_make(XYZ(0, 0, -1)), XYZ(1, 1, 2)), projection);
    return chosen("shader", "gl") ? mul(scaled(1, -1, 1), projection) : projection;
}

static mat4s view_of(mat4s pose)
{
    return mul(to_game, mul(glms_mat4_inv(pose), glms_mat4_inv(to_game)));
}

static void fill_block(struct camera_block *block, mat4s view, mat4s projection)
{
    block->view = view;
    block->projection = before_fixups(projection);
    block->view_projection = mul(block->projection, view);
    block->inverse_view = glms_mat4_inv(view);
    block->inverse_projection = glms_mat4_inv(projection);
    block->inverse_view_projection = mul(block->inverse_view, block->inverse_projection);
    block->position = block->inverse_view.col[3];
    block->sun = glms_vec4_normalize(glms_mat4_mulv(to_game, glms_vec4(SUN, 0)));
    float width = (float)scene.extent.width, height = (float)scene.extent.height;
    block->size = (vec4s){{width, height, 1 / width, 1 / height}};
    block->depth = (vec4s){{block->inverse_projection.m23, block->inverse_projection.m33}};
    vec4s rays[] = {{{-1, -1, 0, 1}}, {{2, 0, 0, 0}}, {{0, 2, 0, 0}}};
    for (size_t i = 0; i < COUNT_OF(rays); i++)
        block->rays[i] = glms_mat4_mulv(block->inverse_view,
                                        glms_vec4(glms_vec3(glms_mat4_mulv(block->inverse_projection, rays[i])), 0));
}

static mat4s looking(vec3s from, vec3s direction, vec3s up)
{
    return glms_mat4_inv(glms_look(from, direction, up));
}

static void fill_shared_cameras(int side, float aspect)
{
    struct camera_block(*blocks)[2] = graph.uniforms.cameras;
    for (int i = 0; i < 3; i++) {
        float reach_m = chosen("shadow", "cascades") ? 4.0f * (float)(1 << i) : 14;
        struct lens lens =
            chosen("shadow", "spot") ? centred(70, 1) : (struct lens){-reach_m, reach_m, reach_m, -reach_m, true};
        mat4s view = view_of(looking(glms_vec3_scale(SUN, 20), glms_vec3_negate(SUN), XYZ(0, 1, 0)));
        mat4s projection = projection_of(lens, 5, false);
        fill_block(&blocks[CAMERA_SUN + i][side], view, projection);
        blocks[CAMERA_MAIN][side].shadow[i] =
            mul(glms_scale(glms_translate_make(XYZ(0.5f, 0.5f, 0)), XYZ(0.5f, 0.5f, 1)), mul(projection, view));
    }
    for (int face = 0; face < 6; face++) {
        vec3s ahead = {0};
        ahead.raw[face / 2] = face % 2 ? -1 : 1;
        vec3s up = face / 2 == 1 ? XYZ(0, 0, ahead.y) : XYZ(0, -1, 0);
        fill_block(&blocks[CAMERA_CUBE + face][side], view_of(looking(BALL_PLACE, ahead, up)),
                   projection_of(centred(90, 1), NEAR_M, true));
    }
    fill_block(&blocks[CAMERA_MONITOR][side], view_of(looking(XYZ(3, 2.5f, 1), XYZ(-1, -0.2f, -1), XYZ(0, 1, 0))),
               projection_of(centred(50, chosen("monitor", "wide")   ? 2
                                         : chosen("monitor", "half") ? 4.0f / 3
                                                                     : 1),
                             NEAR_M, true));
    bool y_up = chosen("y", "viewport") || (chosen("y", "last_pass") && has_hud_in_scene());
    fill_block(&blocks[CAMERA_INSET][side], view_of(glms_translate_make(XYZ(0, 0, 3))),
               projection_of(centred(35, aspect), NEAR_M, y_up));
    mat4s hud = glms_scale(glms_translate_make(XYZ(-1, -1, graph.reversed_depth)), XYZ(2, 2, 1));
    hud = mul(scaled(1, y_up ? -1 : 1, 1), hud);
    fill_block(&blocks[CAMERA_HUD][side], glms_mat4_identity(), hud);
    /* The HUD's own shaders do nothing after the multiply. */
    if (!chosen("hud_shader", "world"))
        blocks[CAMERA_HUD][side].projection = blocks[CAMERA_HUD][side].view_projection = hud;
}

/* The switch that gives the eye at that time. */
static const char *eye_at(float time)
{
    return time < number("time") && *setting("eye_before") ? "eye_before" : "eye";
}

/* Returns the game's own view and projection. */
static mat4s fill_cameras(int side, float time, mat4s pose)
{
    float aspect = (float)scene.picture.width / (float)scene.picture.height, given[11];
    aspect = number("aspect") > 0 ? number("aspect") : aspect;
    bool y_up = !chosen("y", "matrix");
    struct lens lens = game_lens(time, aspect), gun_lens = centred(45, aspect);
    mat4s eye = glms_mat4_identity();
    if (numbers(eye_at(time), given, COUNT_OF(given))) {
        eye = mul(glms_translate_make(XYZ(given[0], given[1], given[2])),
                  glms_quat_mat4(glms_quat_normalize(glms_quat_init(given[3], given[4], given[5], given[6]))));
        lens = gun_lens = (struct lens){tanf(given[7]), tanf(given[8]), tanf(given[9]), tanf(given[10])};
        lens = jittered(lens, time);
    } else if (enabled("stereo")) {
        eye = glms_translate_make(XYZ(((float)side - 0.5f) * EYE_SPACING_M, 0, 0));
    }
    mat4s head = mul(pose, eye), turned = head, projection = projection_of(lens, NEAR_M, y_up);
    turned.col[3] = (vec4s){{0, 0, 0, 1}};
    mat4s mirror = glms_scale(glms_translate_make(XYZ(0, 2 * WATER_LEVEL_M, 0)), XYZ(1, -1, 1));

    struct camera_block(*blocks)[2] = graph.uniforms.cameras, *own = &blocks[CAMERA_MAIN][side];
    fill_block(own, view_of(head), projection);
    fill_block(&blocks[CAMERA_SKY][side], view_of(turned), projection);
    fill_block(&blocks[CAMERA_GUN][side], view_of(eye), projection_of(gun_lens, NEAR_M / 2, y_up));
    fill_block(&blocks[CAMERA_MIRROR][side], view_of(mul(mirror, head)), projection);
    if (chosen("mirror_view", "wider"))
        fill_block(&blocks[CAMERA_MIRROR][side], view_of(mul(mirror, pose)),
                   projection_of(centred(1.05f * number("fov"), aspect), NEAR_M, y_up));
    own->mirror = blocks[CAMERA_MIRROR][side].view_projection;
    fill_shared_cameras(side, aspect);
    own->player = glms_mat4_mulv(to_game, pose.col[3]);
    own->correction = mul(own->view_projection, blocks[CAMERA_MAIN][0].inverse_view_projection);
    return mul(projection_of(game_lens(time, aspect), NEAR_M, y_up), view_of(pose));
}

static mat4s model_of(const struct item *item, float time, mat4s pose)
{
    mat4s model = item->model;
    if (item->motion == MOTION_SLIDE)
        model.m30 += fmodf(time / 60 * SLIDE_M_PER_S, SLIDE_RANGE_M);
    if (item->motion == MOTION_SPIN)
        model = glms_rotate_x(glms_rotate_y(model, time / 40), 0.4f);
    if (item->motion == MOTION_CAMERA)
        model = mul(pose, model);
    return item->camera == CAMERA_HUD ? model : mul(to_game, model);
}

/* The game projects the point itself and draws in 2D. Its truth is that rectangle, standing at the point's depth. */
static mat4s tag_transform(mat4s model, mat4s game_camera)
{
    vec4s clip = glms_mat4_mulv(game_camera, model.col[3]);
    mat4s flat = glms_scale(glms_translate_make(glms_vec3_divs(glms_vec3(clip), clip.w)), XYZ(0.2f, 0.06f, 0));
    if (!*setting("eye")) {
        flat.m32 = chosen("hud", "tags") ? flat.m32 : 0;
        return flat;
    }
    return mul(graph.uniforms.cameras[CAMERA_MAIN][0].view_projection, mul(glms_mat4_inv(game_camera), flat));
}

static void fill_pushes(struct item *item, const struct item_block *block)
{
    item->push[0] = chosen("shader", "push_model") ? block->model : block->transform;
    item->push[1] = block->model;
    if (item == scene.whole) {
        item->push[0] = graph.uniforms.cameras[CAMERA_MAIN][0].inverse_view_projection;
    } else if (chosen("shader", "address")) {
        VkDeviceAddress offsets[] = {(const char *)graph.uniforms.cameras[item->camera] - (const char *)&graph.uniforms,
                                     (const char *)block - (const char *)&graph.uniforms};
        memcpy(item->push, offsets, sizeof offsets);
    }
}

mat4s scene_update(float time)
{
    static float steps;
    steps++;
    float units = number("units");
    to_game = mul(scaled(units, units, units), axes());
    float before = time - number("step");
    struct camera_block *own = graph.uniforms.cameras[CAMERA_MAIN];
    fill_cameras(0, before, camera_pose(before));
    own->previous_view_projection = own->view_projection;
    mat4s pose = camera_pose(time), game_camera = fill_cameras(0, time, pose);
    fill_cameras(1, time, pose);

    bool rows = chosen("shader", "row_major"), dots = chosen("shader", "dots");
    bool offset = chosen("shader", "half_pixel") && !*setting("eye");
    for (struct item *item = graph.items; item < graph.items + graph.item_count; item++) {
        struct item_block *block = &graph.uniforms.items[item->index];
        const struct camera_block *camera = graph.uniforms.cameras[item->camera];
        block->model = model_of(item, time, pose);
        block->transform = item->motion == MOTION_TAG ? tag_transform(block->model, game_camera)
                                                      : mul(camera->view_projection, block->model);
        block->color = item->color;
        block->values = item->values;
        block->camera = 2 * item->camera;
        block->index = item->index;
        if (item->part == PART_BACKDROP)
            numbers("backdrop", block->color.raw, 3);
        if (item->motion == MOTION_STEPS)
            block->values.z = steps;
        if (item->camera == CAMERA_HUD) {
            mat4s flat = block->transform;
            block->rectangle = (vec4s){{flat.m00, flat.m11, flat.m30, flat.m31}};
        } else {
            block->rectangle = (vec4s){{offset ? camera->size.z : 0, offset ? camera->size.w : 0}};
        }
        fill_pushes(item, block);
        if (rows) {
            block->extra[0] = glms_mat4_transpose(mul(camera->view, block->model));
            block->extra[1] = glms_mat4_transpose(camera->projection);
        } else if (dots) {
            block->extra[0] = glms_mat4_transpose(block->transform);
        }
    }
    return pose;
}
