/* What analysis leaves for evaluation and rewriting. Nodes are those of spirv_shader.uniforms. */
#pragma once

#include "spirv/analysis/walk.h"

#define SHADER_MAX_NODES 2048
#define SHADER_MAX_IMAGES SPIRV_MAX_IMAGES
#define SHADER_MAX_SAMPLERS 32

struct position_plan {
    uint32_t levels;
    uint32_t matrix[SPIRV_MATRICES][4][4];
    bool safe_on_gpu;     /* the matrices can be read again wherever the shader ends */
    bool direction;       /* no translation reaches Position */
    bool fixed_depth;     /* z is a constant times w */
    uint32_t depth_ratio; /* that constant's bits */
    bool own_depth;       /* z is not from the matrix, as with logarithmic depth */
    bool sizes_points;    /* PointSize is written */
    bool points_shrink;   /* it is something over w */
    uint32_t w_variable;  /* the vec4 attribute whose w is the homogeneous coordinate, or 0 */
};

/* A run of bytes that evaluation reads at once. A load node's c is its range << 16 | its offset within. */
#define RANGE_BYTES 256
/* Zink indexes each word of `matrices[i]` apart, so that one such matrix takes 16 and its index another. */
#define SHADER_MAX_RANGES 64
#define RANGE_INDICES 3
struct range {
    uint32_t root; /* a buffer or address node */
    uint32_t set;
    uint32_t binding;
    uint32_t element; /* a node, or NODE_UNKNOWN for `fixed_element` */
    uint32_t fixed_element;
    struct {
        uint32_t node;
        uint32_t stride;
    } indices[RANGE_INDICES];
    uint32_t start;
    uint32_t end;
};

/* Where a shader learns the screen position or the depth that it unprojects. */
enum leaf_kind {
    LEAF_NONE,
    LEAF_DEPTH,
    LEAF_COORDINATE, /* what the depth's own texture coordinate is made from */
    LEAF_FRACTION,   /* a pixel coordinate over an image's size */
    LEAF_PIXEL,      /* FragCoord */
    LEAF_VARYING,
    LEAF_VIEW_RAY,     /* x or y over z, of a varying that may be the fragment's position in view space */
    LEAF_GRID,         /* a position in texels, from the first one's edge */
    LEAF_CENTRED_GRID, /* the same, from its centre */
};

struct leaf {
    uint8_t kind;
    uint8_t axis;    /* for a varying, its component */
    uint16_t vector; /* of a varying: where its vector starts among the variable's scalars */
    uint32_t variable;
    uint32_t factor;
};

#define PATCH_LEAVES 5

/* An instruction that reads the scene's depth. The first two sites are not instructions. */
enum {
    SITE_SKY,
    SITE_FRAGMENT,
    SITE_FIRST_READ,
    SHADER_MAX_SITES = 64
};
struct depth_site {
    uint32_t at;
    uint32_t slot;              /* the site whose variables it shares: one patch may serve several reads */
    bool linear;                /* it reads a distance, or nothing */
    bool rescaled;              /* the distance made from it becomes the game's */
    struct leaf coordinates[2]; /* the texture coordinate is factor * leaf + a constant */
    /* Of a linear site: the ray that (factor * texel + constant) multiplies. How fast it turns across the screen gives
     * its length, and so the distance. Without one, only the direction is mapped. */
    struct leaf ray[3][PATCH_LEAVES];
    uint32_t factor, constant;
};

/* An instruction's patches are applied in this order. */
enum patch_kind {
    PATCH_UNPROJECT,  /* the operand is affine in the leaves: it takes its value in the game's view, times rho */
    PATCH_SLOPE,      /* the same without rho, for x or y over distance */
    PATCH_POINT,      /* the operand is (x, y, depth, 1) of a position in the eye's view that no depth read has seen */
    PATCH_TILE,       /* the operand picks a screen tile: it follows the game's pixel, kept on the screen */
    PATCH_TILE_INDEX, /* the same for an integer pixel coordinate */
    PATCH_SLICE,      /* the operand picks a slice of the light lists: a game's w becomes that of the lists' view */
    PATCH_LIGHT,      /* the operand is a light's position, on its way to view space to be set against a tile */
    PATCH_CORNER,     /* the operand is the clip position of a tile's corner, on its way to the lights' space */
    PATCH_DISTANCE,   /* the operand is set against the eye's distance to the scene: a game's w becomes the eye's */
    PATCH_DEPTH,      /* the same for a depth */
    PATCH_RESCALE,    /* the operand divides to give the eye's distance to the scene: it gives the game's */
    PATCH_END,        /* the operand is the clip x, y or w of one end of a march: it becomes the eye's */
    PATCH_END_W,    /* the operand may be the w of one of the last two ends, or else with LEAF_DEPTH the last one's z */
    PATCH_DIVISOR,  /* the operand is the w of a projected position in the game's view: it is kept for what follows */
    PATCH_ROUNDING, /* the operand is rounded down to a texel to read: it is kept */
    PATCH_QUOTIENT, /* the result has that position's x and y over w: they move to the eye's view */
    PATCH_PROJECT,  /* the image is read at such a position: it moves here, unless its quotient did */
    PATCH_STEP,  /* the image is read some of the game's texels from the pixel's own position: they become real ones */
    PATCH_FETCH, /* the image is read at such a pixel */
    PATCH_GRID_WEIGHT, /* the result is how far such a position is from that texel: both become real ones */
    PATCH_GRID_READ,   /* the image is read some texels from that one */
    PATCH_PHASE,       /* the result is a compute shader's pixel coordinate, as a float */
    PATCH_BOUND,       /* the image is read to find the nearest and the farthest depth of a tile */
    PATCH_MUTE, /* a call of a function whose `gated` patches, of the kind in `component`, are meant for other calls */
    PATCH_KINDS,
};

#define SHADER_DIVISORS 64
#define SHADER_FRACTIONS 64
#define SHADER_MAX_PATCHES 1024
struct patch {
    uint32_t at;
    uint8_t kind;
    uint8_t word; /* of the operand within the instruction */
    uint8_t component;
    uint8_t site;
    uint8_t divisor; /* which variable a divisor or a fraction is kept in */
    bool gated;      /* see PATCH_MUTE */
    bool history;    /* the position is in the frame before */
    bool own_point;  /* the position comes from the vertices: in the view of a light, unless its w is the fragment's */
    bool y_as_clip;  /* of PATCH_QUOTIENT: v runs the way that the viewport turns clip y */
    bool moved;      /* of PATCH_PROJECT: its quotient has a patch */
    /* PATCH_QUOTIENT has components, not leaves: u and v are [0] and [1]'s `factor` times the result's `axis`, plus
     * [2] and [3]'s `factor`. The `variable`s are the images that are read there.
     * PATCH_STEP has the own place in [0] and [1], and the size of a step in [2] and [3]: a LEAF_PIXEL's `factor`,
     * which may or may not be a texel's, or a LEAF_FRACTION of the image's size.
     * PATCH_FETCH has an axis in each of [0] and [1]: the fraction's `variable`, and its sign as `factor`.
     * PATCH_GRID_READ has the same, but `factor` is a texel's size in the coordinate, and none for a fetch.
     * PATCH_GRID_WEIGHT has one such axis in [0], with the image as `variable`; [1]'s `factor` is the floor's, if any.
     * PATCH_END has the ids and components of x, y and w in [0] to [2]; [3] has its own axis and the image read.
     * PATCH_POINT has x, y and z in [0] to [2]: a LEAF_COORDINATE is `factor` * (u, v or depth - 0.5).
     * PATCH_SLICE has the operand over the distance as [0]'s `factor`.
     * PATCH_CORNER has clip y's step down the screen as [0]'s `factor`, and a LEAF_DEPTH in [1] unless z is fixed. */
    struct leaf leaves[PATCH_LEAVES];
};

static inline bool patch_has_leaf(const struct patch *patch, enum leaf_kind kind)
{
    for (int i = 0; i < PATCH_LEAVES; i++)
        if (patch->leaves[i].kind == kind)
            return true;
    return false;
}

struct screen_space_plan {
    struct depth_site *sites;
    uint32_t site_count;
    struct patch *patches; /* in the module's order */
    uint32_t patch_count;
    uint32_t target;     /* the image variable that a compute shader draws to, or 0 */
    uint32_t view[3][4]; /* nodes: the rows of the matrix that PATCH_LIGHT's operands go through */
};

/* Which elements of arrays of descriptors the images are. Zeroed, they are not told apart. */
struct element_plan {
    struct graph graph;
    struct range *ranges;
    uint32_t nodes[SHADER_MAX_IMAGES]; /* in this plan's own graph */
    uint32_t gates[SHADER_MAX_IMAGES]; /* the same: where one is false, the draw does not use that image */
    /* For those that a rewritten shader can pick again anywhere: an access chain that picks it, or else 0; and its
     * index in the walk's graph, and then in spirv_shader.uniforms. */
    uint32_t chains[SHADER_MAX_IMAGES], gpu_nodes[SHADER_MAX_IMAGES];
    uint32_t *images_by_chain; /* by an access chain's id: a bit for each of spirv_facts.images that it picks */
};

struct spirv_shader {
    struct reader reader;
    struct spirv_facts facts;
    struct spirv_image images[SHADER_MAX_IMAGES];
    uint32_t image_variables[SHADER_MAX_IMAGES];
    struct spirv_sampler samplers[SHADER_MAX_SAMPLERS];
    struct element_plan elements;
    uint32_t local_size_z;
    struct graph uniforms;
    struct position_plan position;
    struct range *ranges;
    uint32_t range_count;
    struct screen_space_plan screen;
};

/* facts.c. False when out of memory. */
bool shader_find_facts(struct spirv_shader *shader);
/* The index in facts.samplers of the one that an instruction reads with, or -1. */
int shader_sampler_index(const struct spirv_shader *shader, struct inst inst);

/* position.c and screen_space.c fill their plans and shader->uniforms from a finished walk. */
void shader_find_position(struct spirv_shader *shader, const struct walk *walk);
void shader_find_screen_space_uses(struct spirv_shader *shader, const struct walk *walk, uint32_t corrections_off);

/* elements.c. The first comes before anything that marks facts.images. */
void shader_find_elements(struct spirv_shader *shader, const struct walk *walk);
void element_plan_finish(struct element_plan *plan);
/* A bit for each of facts.images that an image, a sampled image or a pointer to one may be. */
uint32_t shader_image_set(const struct spirv_shader *shader, uint32_t image);
/* The index of the first of those, or -1. */
int shader_image_index(const struct spirv_shader *shader, uint32_t image);
/* A name by which edit_image_shape finds that image anywhere in the shader: its variable or its chain. Or 0. */
uint32_t shader_image_name(const struct spirv_shader *shader, uint32_t image);

/* corrections.c. Both deal in sets of enum correction. */
uint32_t shader_corrections(const struct screen_space_plan *plan);
void shader_drop_corrections(struct screen_space_plan *plan, uint32_t corrections);

/* third_column.c. `matrix` has the columns of two inputs, and a translation. The first gives it the column that lies
 * with them in memory, and puts all in their order; it returns false if there is none. The second takes the mesh to
 * face the camera of `outer`, which is the matrix that is applied after this one's own factor. */
bool shader_find_third_column(struct graph *graph, const struct reader *reader, uint32_t matrix[4][4]);
void shader_assume_third_column(struct graph *graph, const uint32_t outer[4][4], uint32_t matrix[4][4]);

/* evaluate.c */
bool shader_locate_load(const struct graph *graph, const struct reader *reader, uint32_t load, struct range *range);
/* Gathers the graph's loads into ranges, for the caller to free. */
bool graph_plan_reads(struct graph *graph, const struct reader *reader, struct range **kept, uint32_t *kept_count);
bool shader_plan_reads(struct spirv_shader *shader);
