/* Reads, analyses and rewrites shaders: words in, words out. No Vulkan calls. Any thread may call; a shader is
 * immutable once analysed.
 *
 * Every 2D image view that the game makes is really a 2D array view, so every shader of every stage is rewritten to
 * read arrays. The view's layer count tells the shader what it has: one layer serves both eyes; two are the eyes of a
 * *scaled* image, larger or smaller than the game believes by eye_block.scale; three are two eyes at the game's own
 * size, and a spare. Where the game's own array has eyes, spirv_bound.eye_arrays says so. */
#pragma once

#include "base/corrections.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum spirv_stage {
    SPIRV_VERTEX,
    SPIRV_TESS_CONTROL,
    SPIRV_TESS_EVALUATION,
    SPIRV_GEOMETRY,
    SPIRV_FRAGMENT,
    SPIRV_COMPUTE,
};

/* A specialization constant's value. */
struct spirv_constant {
    uint32_t id;
    uint32_t bits;
};

struct spirv_source {
    const uint32_t *words; /* copied */
    size_t word_count;
    const char *entry_point;
    enum spirv_stage stage;
    const struct spirv_constant *constants;
    size_t constant_count;
    uint32_t corrections_off; /* a set of enum correction */
};

enum spirv_position {
    SPIRV_POSITION_NONE,   /* this stage does not write Position */
    SPIRV_POSITION_FLAT,   /* w is a constant */
    SPIRV_POSITION_FAR,    /* w is a constant and z is the constant w: a full-screen sky, or a pass behind everything */
    SPIRV_POSITION_MATRIX, /* spirv_evaluate can give its matrix */
    SPIRV_POSITION_GIVEN,  /* w is an attribute as it stands, which is nearly always 1 */
    SPIRV_POSITION_UNKNOWN, /* w varies in a way that was not understood */
};

/* An image descriptor that the entry point uses. */
struct spirv_image {
    uint32_t set;
    uint32_t binding;
    bool array;   /* an array of descriptors, indexed at run time or not */
    bool fixed;   /* this is one element of it, the same for a whole draw: see spirv_evaluate_elements */
    bool storage; /* a storage image */
    bool layered; /* the game itself declared it as a 2D array image */
    bool written; /* a storage image that is stored to */
    bool input;   /* an input attachment */
    bool depth;   /* the scene's depth or distance is read from it */
};

#define SPIRV_MAX_IMAGES 32
#define SPIRV_ANY_ELEMENT UINT32_MAX
#define SPIRV_NO_ELEMENT (UINT32_MAX - 1)

/* A sampler, separate or combined, that the entry point uses as one with unnormalised coordinates may be used. */
struct spirv_sampler {
    uint32_t set;
    uint32_t binding;
    uint32_t element; /* SPIRV_ANY_ELEMENT if it is picked at run time */
};

/* What a compute shader that culls lights is made to move, to do so for another view than the game's. */
enum spirv_culling {
    SPIRV_CULLING_NONE,
    SPIRV_CULLING_LIGHTS,
    SPIRV_CULLING_CORNERS, /* of its tiles: that view must have the game camera's place */
};

/* A set of these has bit 1 << X for each. */
enum spirv_give_up {
#define GIVE_UP(constant, name, text) constant,
#include "spirv/give_ups.def"
    SPIRV_GIVE_UP_COUNT
};

/* Its cause and its cost, as a static string for the log. */
const char *spirv_give_up_text(enum spirv_give_up give_up);

struct spirv_facts {
    enum spirv_stage stage;
    enum spirv_position position;
    enum spirv_culling culling;
    const struct spirv_image *images; /* 2D, 2D array and input attachments, 32 at most; the written ones first */
    uint32_t image_count;
    const struct spirv_sampler *samplers; /* 32 at most */
    uint32_t sampler_count;
    bool has_sky_ray;  /* if it draws 2D, this fragment shader turns screen position into a direction, without depth */
    bool reads_depth;  /* of the scene, even if it draws 3D: a light's volume, a decal, smoke */
    bool reads_layers; /* one of its images is `layered` */
    bool reads_widely; /* it has a loop, or more reads than images: it may gather from far around its own pixel */
    bool uses_light_lists; /* it makes or reads light lists, so its rewrites read eye_block.light_lists */
    bool has_transform_feedback;
    bool computes_depth;  /* a fragment shader that writes FragDepth */
    bool is_steered;      /* compute in which an atomic's result decides what is done: see analysis/steering.c */
    uint32_t corrections; /* a set of enum correction: those that its rewrites make */
    uint32_t corrections_dropped; /* those that it would have had but for spirv_source.corrections_off */
    uint32_t give_ups;            /* a set of enum spirv_give_up. It moves with the eye in spite of any */
};

struct spirv_shader;

/* NULL, with a static string in `why`, for words that are malformed, past the limits, or when memory is short. */
struct spirv_shader *spirv_shader_create(const struct spirv_source *source, const char **why);
void spirv_shader_destroy(struct spirv_shader *shader);
const struct spirv_facts *spirv_shader_facts(const struct spirv_shader *shader);

#define SPIRV_DESCRIPTION_BYTES 640

/* One line that says what analysis found, such as "vertex position=matrix" or "fragment corrects=unprojection,sky
 * gave_up=many_images". It has no counts or ids, so it stays the same however the shader was compiled. */
void spirv_describe(const struct spirv_shader *shader, char text[SPIRV_DESCRIPTION_BYTES]);

/* NULL if `replacement` fits wherever `game` does, or else why not, as a static string. */
const char *spirv_check_replacement(const struct spirv_source *game, const struct spirv_source *replacement);

/* Evaluating Position for one draw. */

#define SPIRV_SET_PUSH_CONSTANTS UINT32_MAX
#define SPIRV_SET_ADDRESS (UINT32_MAX - 1) /* `offset` is a buffer device address */

struct spirv_uniforms {
    /* Copies bytes of element `element` of a buffer binding. False where they cannot be known. May read memory that is
     * slow (uncached), so it is called for few, whole ranges. */
    bool (*read)(void *context, uint32_t set, uint32_t binding, uint32_t element, uint64_t offset, void *bytes,
                 size_t size);
    void *context;
    uint32_t instance; /* InstanceIndex and BaseInstance */
};

#define SPIRV_MATRICES 3

/* What Position is, as rows x, y, z, w applied to (a, b, c, 1). matrix[0] is the last matrix that the shader multiplies
 * by, with all that follows it; each next one takes in the multiplication before (P, then PV, then PVM). */
struct spirv_matrices {
    float matrix[SPIRV_MATRICES][4][4];
    uint32_t count;
};

/* No allocation. False when a value could not be read. */
bool spirv_evaluate(const struct spirv_shader *shader, const struct spirv_uniforms *uniforms,
                    struct spirv_matrices *matrices);

/* For each of spirv_facts.images, its element: 0 outside an array, and unless it is `fixed`, the first that it may be.
 * SPIRV_ANY_ELEMENT where a value could not be read, and SPIRV_NO_ELEMENT where the uniforms turn the image off.
 * Returns a bit for each that they may turn off, as far as they could be read. No allocation. */
uint32_t spirv_evaluate_elements(const struct spirv_shader *shader, const struct spirv_uniforms *uniforms,
                                 uint32_t elements[SPIRV_MAX_IMAGES]);

/* Rewriting. */

enum spirv_pass {
    SPIRV_PASS_SINGLE,    /* no multiview, real size: reads the left eye of whatever has two */
    SPIRV_PASS_SCALED,    /* multiview on scaled targets; for compute, a dispatch that writes scaled images */
    SPIRV_PASS_OFFSCREEN, /* multiview on unscaled targets: only draws with the world camera's signature move */
    SPIRV_PASS_HUD,       /* no multiview, on the HUD image */
};

/* What a draw is. Where two things are named, the GPU has the last word. Whenever eye_block.stereo is 0, every role
 * draws in the eyes as the game meant, and none draws in SPIRV_PASS_HUD. */
enum spirv_role {
    SPIRV_ROLE_WORLD,      /* perspective moves with the eye; 2D stays where it is */
    SPIRV_ROLE_BACKDROP,   /* as FULLSCREEN, but perspective that is centred on the camera is at infinity */
    SPIRV_ROLE_SKY,        /* at infinity, whether perspective or 2D */
    SPIRV_ROLE_FULLSCREEN, /* as WORLD, for 2D that reads the scene or is a sky: its varyings follow the screen */
    SPIRV_ROLE_OVERLAY,    /* drawn in both passes: perspective only in the eyes, 2D only on the HUD */
    SPIRV_ROLE_MIXED,      /* as OVERLAY, but a 2D fragment that read a scaled image is only in the eyes */
    SPIRV_ROLE_HUD,        /* drawn in both passes: only on the HUD */
    SPIRV_ROLE_ANCHORED,   /* 2D that moves with the eye as the point of the world at its x, y and z does */
    SPIRV_ROLE_STILL,      /* never moves: a shadow map that has two layers */
    SPIRV_ROLE_HIDDEN,
    SPIRV_ROLE_WEAPON,          /* as WORLD, by eye_camera.weapon_to_eye */
    SPIRV_ROLE_MIRRORED_WEAPON, /* and with left and right exchanged, even in a flat frame */
    SPIRV_ROLE_COUNT,
};

/* Which way up a draw copies the scene. */
enum spirv_orientation {
    SPIRV_SAME_WAY_UP = 1,
    SPIRV_TURNED_OVER
};

/* What is bound to a shader's images. Bit i is for spirv_facts.images[i]. */
struct spirv_bound {
    uint32_t pixel_samplers; /* by spirv_facts.samplers instead: it counts in pixels, but was made normalised */
    uint32_t eye_arrays;     /* it is `layered`, and each layer has two eyes */
    uint32_t drawn_depths;   /* it is `depth`, but colour that the world's shaders wrote, and so in the game's view */
};

struct spirv_rewrite {
    uint64_t block_address; /* of the struct eye_block */
    enum spirv_pass pass;
    enum spirv_role role;
    bool last_before_raster; /* this stage's Position is the one that is rasterised */
    int fixed_view; /* -1: ViewIndex; 0 or 1: no multiview, and the last stage before rasterisation sets Layer */
    struct spirv_bound bound;
    uint32_t size_slot;      /* the index in eye_block.scales of what it draws or stores to */
    uint32_t image_slots[3]; /* the same for each of spirv_facts.images, bit by bit; 0: as the target */
    /* Compute in SPIRV_PASS_SCALED: the dispatch's z count is multiplied by 2 * phases[0] * phases[1], so that each of
     * the game's invocations runs for each eye and for each real pixel within its own. phases = ceil(scale).
     * With a fixed view there is no factor of 2. */
    uint32_t phases[2];
    /* Unless 0, the counts stay the game's, and the dispatch is made that many times instead. This is the address of
     * its struct turn_table. When that is full, the shader stores 1, as 32 bits, at the other. */
    uint64_t turn_address, full_table_address;
    /* Unless 0, a dispatch or a 2D draw in SPIRV_ROLE_FULLSCREEN or SPIRV_ROLE_MIXED that reads one of
     * `feedback_images` fills the struct spirv_report at this address. A draw needs fragmentStoresAndAtomics. */
    uint64_t feedback_address;
    uint32_t feedback_images; /* bit i is for spirv_facts.images[i] */
    /* Mixes a colour into the first output: green for the world, blue for skies and backdrops, yellow for the HUD,
     * red for what stays still, magenta for what is anchored and cyan for the weapon. */
    bool tint;
    /* For a command that is made once more on an untouched device. Its images stay as the game declared them, and it
     * is refused if it writes memory. With `feedback_address` it draws nothing, and a dispatch stores to no image. */
    bool is_extra;
    bool has_dynamic_resolution; /* eye_block.drawn_share may be less than 1 */
    bool alpha_from_colour;      /* the first output's alpha becomes the mean of its colour */
    bool may_draw_points;        /* so a vertex shader that gives no PointSize gets one */
};

/* Returns words for the caller to free, or NULL with a static string in `why`. The result needs the device features
 * multiview and bufferDeviceAddress, and no other that the input did not, but for
 * VK_EXT_shader_viewport_index_layer with a fixed view. Adds to the set `give_ups`, unless that is NULL. */
uint32_t *spirv_rewrite(const struct spirv_shader *shader, const struct spirv_rewrite *rewrite, size_t *word_count,
                        uint32_t *give_ups, const char **why);
