/* A frame as data: passes of draws. The scene builds it once and moves its items; the engine records it in whichever
 * style of Vulkan the switches ask for. */
#pragma once

#include "engine/gpu.h"

#include <cglm/struct.h>

#define MAX_PASSES 176
#define MAX_ITEMS 2048
#define MAX_IMAGES 40
#define MATERIAL_IMAGES 4
#define CAMERA_COUNT 16
#define QUERY_COUNT 3
#define WORK_BYTES (1 << 20)
#define MAX_SCENERY_TRIANGLES 512
#define MESH_GROUP_TRIANGLES 32

/* The next two are as in shaders/common.glsl. */
struct camera_block {
    mat4s view, projection, view_projection;
    mat4s inverse_view, inverse_projection, inverse_view_projection;
    mat4s correction, previous_view_projection, mirror, padding[2];
    mat4s shadow[3];
    vec4s position, player, sun;
    vec4s size;    /* of the scene's targets, and its inverse */
    vec4s depth;   /* 1 / distance ahead = x * stored depth + y */
    vec4s rays[3]; /* to the top left corner at distance 1, and the steps to the right and bottom edges */
};

struct item_block {
    mat4s transform, model, extra[2];
    vec4s color, values;
    vec4s rectangle;                     /* the scale and offset of a 2D item; the half-pixel offset of a 3D one */
    uint32_t images[MATERIAL_IMAGES];    /* places in the bindless array */
    uint32_t camera, index, padding[46]; /* to a size that every device can bind at */
};

struct uniforms {
    struct camera_block cameras[CAMERA_COUNT][2]; /* the second serves the right eye of the game's own stereo */
    struct item_block items[MAX_ITEMS];
};

struct vertex {
    vec3s position, normal;
    vec2s uv;
};

/* As in shaders/scenery.glsl. A word for each pixel follows it. */
struct scenery_block {
    struct vertex corners[MAX_SCENERY_TRIANGLES][3];
    uint32_t owners[MAX_SCENERY_TRIANGLES];
    uint32_t count;
};

struct mesh {
    uint32_t first, count;
};

enum blend {
    BLEND_NONE,
    BLEND_ALPHA,
    BLEND_PREMULTIPLIED,
    BLEND_ADD,
    BLEND_MULTIPLY,
    BLEND_NO_COLOR,
};

enum depth {
    DEPTH_NONE,
    DEPTH_WRITE,
    DEPTH_TEST,
    DEPTH_EQUAL,
};

enum stencil {
    STENCIL_NONE,
    STENCIL_WRITE,
    STENCIL_TEST,
};

enum feedback {
    FEEDBACK_NONE,
    FEEDBACK_CAPTURE, /* appends its vertices to the work buffer */
    FEEDBACK_REPLAY,  /* draws as many as were captured */
};

struct material {
    const char *vertex, *control, *evaluation, *geometry, *fragment, *compute;
    const char *mesh, *ray_generation, *closest_hit; /* these draw the graph's scenery */
    enum blend blend;
    enum depth depth;
    enum stencil stencil;
    enum feedback feedback;
    bool points;
    bool no_vertices; /* the vertex shader has no inputs */
    uint32_t push_bytes;
    bool push_addresses; /* the item's two 64-bit offsets into the uniforms are pushed as addresses */
    struct image *images[MATERIAL_IMAGES], *storage;

    struct pass *pass;
    uint32_t subpass, index;
    VkPipeline pipeline;
    VkDescriptorSet set;
    struct material *next;
};

enum part {
    PART_WORLD = 1,
    PART_HUD = 2,
    PART_MENU = 4,
    PART_BACKDROP = 8,
};

/* A rectangle in fractions of the target; all zero is the whole. */
struct area {
    float x, y, width, height;
};

struct item {
    struct mesh mesh;
    uint32_t index, camera;
    enum part part;
    uint32_t query; /* from 1 */
    bool own_view;  /* has any of the next three */
    struct area viewport, scissor;
    float max_depth;
    bool like_previous; /* differs from the draw before it only in what is pushed */
    bool clears_depth;  /* within its viewport, first */
    bool clears_color;  /* with it */
    VkDescriptorSet sets[MAX_SLOTS];
    mat4s push[2];

    /* What the scene makes its block from. */
    mat4s model;
    vec4s color, values;
    int motion;
};

struct draw {
    const struct material *material;
    const struct item *item;
};

enum pass_kind {
    PASS_DRAW,
    PASS_COMPUTE, /* its one draw, over `groups` */
    PASS_RAYS,    /* the same */
    PASS_BLIT,    /* these three go from `source` to color[0] */
    PASS_COPY,
    PASS_RESOLVE,
    PASS_LEVELS, /* these two work on color[0] */
    PASS_CLEAR,
};

struct pass {
    enum pass_kind kind;
    struct image *color[3], *depth, *resolve, *source;
    uint32_t layer;
    bool keep_color, keep_depth;
    bool clear_by_command;
    bool shared;  /* the same for both eyes */
    bool flipped; /* a blit that turns the picture over, or a pass with a negative viewport */
    /* Subpass 0 writes color[1], color[2] and depth; subpass 1 reads them as input attachments and writes color[0]. */
    bool two_subpasses;
    struct area region; /* that draws without a viewport of their own fill */
    VkClearColorValue clear;
    uint32_t groups[2];

    struct draw *draws;
    uint32_t draw_count, draw_capacity;
    VkRenderPass render_pass;
    VkFramebuffer framebuffers[MAX_SLOTS];
};

struct graph {
    struct image *screen;
    struct image images[MAX_IMAGES];
    struct pass passes[MAX_PASSES];
    struct item items[MAX_ITEMS];
    struct material *materials;
    uint32_t image_count, pass_count, item_count, material_count, slot_count;
    const struct vertex *vertices;
    uint32_t vertex_count;
    bool multiview, reversed_depth;

    bool frozen;     /* only the last pass is drawn */
    enum part parts; /* shown in this frame */
    struct uniforms uniforms;
    struct buffer uniform_buffer; /* a struct uniforms for each slot */
    struct buffer work_buffer;    /* only the GPU writes it */
    size_t work_bytes;
    struct scenery_block *scenery; /* unless NULL, what the work buffer starts as */
};
extern struct graph graph;

/* Each copies its description into the graph, and notes how images are used. */
struct image *add_image(struct image image);
struct pass *add_pass(struct pass pass);
struct material *add_material(struct pass *pass, struct material material);
struct item *add_item(struct item item);
void add_draw(const struct material *material, const struct item *item);

VkExtent2D pass_extent(const struct pass *pass);
