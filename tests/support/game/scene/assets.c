/* Meshes and textures. */
#include "scene/scene.h"

#define BALL_RINGS 16
#define BALL_SECTORS 32
#define TEXTURE_SIZE 64

static struct vertex vertices[6 * (8 + BALL_RINGS * BALL_SECTORS)];
static const vec2s corners[] = {{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 0}}, {{1, 1}}, {{0, 1}}};

static struct mesh add_face(vec3s origin, vec3s across, vec3s up)
{
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        vec3s position = glms_vec3_muladds(up, corners[i].y, glms_vec3_muladds(across, corners[i].x, origin));
        vertices[graph.vertex_count++] = (struct vertex){position, glms_cross(across, up), corners[i]};
    }
    return (struct mesh){graph.vertex_count - 6, 6};
}

static struct mesh add_box(void)
{
    uint32_t first = graph.vertex_count;
    for (int face = 0; face < 6; face++) {
        vec3s across = {0}, up = {0};
        across.raw[face % 3] = face < 3 ? 1 : -1;
        up.raw[(face + 1) % 3] = 1;
        add_face(glms_vec3_scale(glms_vec3_sub(glms_cross(across, up), glms_vec3_add(across, up)), 0.5f), across, up);
    }
    return (struct mesh){first, graph.vertex_count - first};
}

static struct mesh add_ball(void)
{
    uint32_t first = graph.vertex_count;
    for (int ring = 0; ring < BALL_RINGS; ring++) {
        for (int i = 0; i < 6 * BALL_SECTORS; i++) {
            int sector = i / 6;
            vec2s uv = {
                {((float)sector + corners[i % 6].x) / BALL_SECTORS, ((float)ring + corners[i % 6].y) / BALL_RINGS}};
            float around = 2 * GLM_PIf * uv.x, up = GLM_PIf * (uv.y - 0.5f);
            vec3s normal = {{cosf(up) * sinf(around), sinf(up), cosf(up) * cosf(around)}};
            vertices[graph.vertex_count++] = (struct vertex){glms_vec3_scale(normal, 0.5f), normal, uv};
        }
    }
    return (struct mesh){first, graph.vertex_count - first};
}

static struct image *add_texture(const uint32_t *pixels, uint32_t size, uint32_t levels)
{
    return add_image((struct image){VK_FORMAT_R8G8B8A8_UNORM, {size, size}, .levels = levels, .pixels = pixels});
}

void assets_build(void)
{
    graph.vertices = vertices;
    scene.quad = add_face(XYZ(0, 0, 0), XYZ(1, 0, 0), XYZ(0, 1, 0));
    scene.floor = add_face(XYZ(-0.5f, 0, 0.5f), XYZ(1, 0, 0), XYZ(0, 0, -1));
    scene.box = add_box();
    scene.ball = add_ball();
    scene.triangle = (struct mesh){0, 3};

    static uint32_t pattern[TEXTURE_SIZE][TEXTURE_SIZE], icon[TEXTURE_SIZE][TEXTURE_SIZE], white = UINT32_MAX;
    for (uint32_t y = 0; y < TEXTURE_SIZE; y++) {
        for (uint32_t x = 0; x < TEXTURE_SIZE; x++) {
            /* Tiles of uneven grey, so that no shift maps the pattern onto itself. */
            uint32_t tile = x / 8 + y / 8 * 8;
            pattern[y][x] = 0xff000000 | 0x010101 * (128 + (tile * tile * 2654435761u >> 25));
            float radius = hypotf((float)x - 31.5f, (float)y - 31.5f);
            icon[y][x] = (uint32_t)glm_clamp((30 - radius) * 32, 0, 255) << 24 | 0x80ff00 | (y * 2 + 128);
        }
    }
    scene.pattern = add_texture(pattern[0], TEXTURE_SIZE, 7);
    scene.icon = add_texture(icon[0], TEXTURE_SIZE, 1);
    scene.white = add_texture(&white, 1, 1);
}
