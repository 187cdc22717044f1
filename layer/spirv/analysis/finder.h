/* Finds where a fragment or compute shader turns screen position into world position, or the reverse.
 * Both go through the game's matrices, which know nothing of the eye. */
#pragma once

#include "spirv/analysis/shader.h"
#include "spirv/ir/form.h"

#define FINDER_MAX_SEARCH 64 /* nodes looked at on a way back from one use */

enum finder_mark {
    MARK_RAY = 1 << 0,
    MARK_NOT_A_POINT = 1 << 1,
    MARK_SEARCHED = 1 << 2,
    MARK_COORDINATE_TERM = 1 << 3, /* is added into a texture coordinate */
    MARK_DEPTH_READ = 1 << 4,      /* a texel that a distance is made from, or that is set against a depth */
    MARK_PROJECTED = 1 << 5,       /* a texel that is read at a projected coordinate */
    MARK_MARCHED = 1 << 6,         /* a texel that is read between two such coordinates, which are the eye's already */
};

struct finder {
    struct screen_space_plan *plan;
    const struct walk *walk;
    const struct reader *reader;
    struct graph *graph;
    uint32_t node_count;     /* those that the shader made; forms add more */
    uint8_t *marks;          /* by node */
    uint32_t *visit_patches; /* by visit: a bit for each kind of patch that it asked for */
    uint32_t divisor_count, fraction_count;
    uint32_t unprojected_texel; /* the depth of the latest point that was asked about */
    uint32_t pixel[2];          /* where a compute shader stores to its first image */
    const struct spirv_shader *shader;
    bool draws_at_id;   /* that is its GlobalInvocationId, and screen_space_plan.target is known */
    uint32_t abandoned; /* a set of enum spirv_give_up: half of a shader's patches would be worse than none */
};

/* Whether a way back from one use may take another step. */
static inline bool finder_may_search(const struct graph *graph, int step)
{
    if (step == FINDER_MAX_SEARCH)
        graph_give_up(graph, SPIRV_LONG_EXPRESSION);
    return step < FINDER_MAX_SEARCH;
}

static inline void finder_abandon(struct finder *finder, enum spirv_give_up why)
{
    finder->abandoned |= 1u << why;
}

/* The next of `count` variables. Past the last they are shared, which is right unless both values are needed at once.
 */
static inline uint8_t finder_next_variable(struct finder *finder, uint32_t *used, uint32_t count)
{
    if (*used == count)
        graph_give_up(finder->graph, SPIRV_MANY_PLACES);
    return (uint8_t)((*used)++ % count);
}

/* finder.c */

/* The run of an instruction that made a node, or NULL. */
const struct visit *finder_visit_of(const struct finder *finder, uint32_t node);
/* The word offset of the instruction that made a node, or 0. */
uint32_t finder_instruction_of(const struct finder *finder, uint32_t node);
/* Which component of an operand of the instruction that made `user` is `node`, or -1. */
int finder_component_of(const struct finder *finder, uint32_t user, uint32_t node);
/* The id of that operand, or 0. */
uint32_t finder_operand_id(const struct finder *finder, uint32_t user, uint32_t node, uint8_t *component);
/* The variable that an image read is from, if it is one plain 2D image; or 0. */
uint32_t finder_single_image(const struct finder *finder, uint32_t read_at);
void finder_add_patch(struct finder *finder, const struct patch *patch);
/* Patches a whole operand of one run of an instruction. */
void finder_patch_visit(struct finder *finder, const struct visit *visit, uint32_t operand, struct patch *patch);
/* Patches each place where the instruction that made `user` has `node` in a scalar or vector operand. */
bool finder_patch_operand(struct finder *finder, uint32_t user, uint32_t node, struct patch *patch);
bool finder_single_term(struct finder *finder, uint32_t node, unsigned options, struct form_term *term);
/* How many of a form's factors come from a buffer. */
uint32_t finder_matrix_terms(const struct graph *graph, const struct form *form);
/* The nodes that a node uses in a way that is not affine. */
uint32_t finder_consumed(const struct graph *graph, uint32_t node, uint32_t operands[3]);
/* The operands of arithmetic, affine or not. */
uint32_t finder_operands(const struct graph *graph, uint32_t node, uint32_t operands[3]);
/* The node without the uniform factors, uniform terms and conversions around it. */
uint32_t finder_core(const struct graph *graph, uint32_t node);
/* Of a node that is affine in one over something affine in a texel: that division, and that texel; or NODE_UNKNOWN. */
uint32_t finder_distance_division(const struct graph *graph, uint32_t node);
uint32_t finder_distance_texel(const struct graph *graph, uint32_t node);
/* The axis of the image size that a node is, as a float, or READER_NONE. */
uint32_t finder_size_axis(const struct graph *graph, uint32_t node);
struct leaf finder_leaf(struct finder *finder, struct form_term term);
/* The site of a depth value, and the cores of its texture coordinate. */
uint8_t finder_site(struct finder *finder, uint32_t depth, bool linear, uint32_t cores[2]);

/* find_unprojections.c */

/* Whether a node is a row of a matrix times (screen x, screen y, depth, 1). */
bool finder_point(struct finder *finder, uint32_t node, struct patch *patch);
void finder_find_unprojections(struct finder *finder);

/* find_points.c */

/* Takes each divisor in turn. `first` starts empty, and becomes the w of the first point that a depth read gives. */
void finder_consider_point(struct finder *finder, uint32_t w, struct patch *first);

/* find_projections.c, which comes after find_unprojections.c */

/* One axis of a position on the screen, from 0 to 1: factor * (numerator / w) + constant, give or take distortion. */
struct axis {
    uint32_t quotient;
    uint32_t numerator;
    uint32_t division;
    uint32_t factor;
    uint32_t constant;
};

/* Whether a divisor is a clip w: a varying, as the numerator is, or a row of the matrix that the numerator is from. */
bool finder_is_clip_w(struct finder *finder, uint32_t numerator, uint32_t divisor);
/* Whether a clip w is that of the pixel's own point, unprojected and projected again with nothing added. */
bool finder_is_reprojection(struct finder *finder, uint32_t divisor);
/* Returns the variable that the divisor is kept in, or -1. */
int finder_keep_divisor(struct finder *finder, uint32_t division, uint32_t read_at);
/* Moving the quotient itself puts clamps, distortion and tests for the screen's edge in the eye's view too. That takes
 * one instruction that divides both x and y. */
bool finder_quotient_patch(struct finder *finder, const struct axis axes[2], struct patch *patch);
void finder_find_projections(struct finder *finder);

/* find_marches.c, which comes before find_projections.c */

void finder_find_marches(struct finder *finder);

/* find_tiles.c: where a fragment shader looks up its list of lights. */

void finder_find_tiles(struct finder *finder);

/* find_lights.c: where a compute shader makes those lists. */

void finder_find_lights(struct finder *finder);

/* find_fetches.c */

/* Keeps the operand of a floor or of a conversion to an integer. Returns the variable that it is kept in, or -1. */
int finder_keep_position(struct finder *finder, uint32_t rounding);
void finder_find_fetches(struct finder *finder);

/* find_grids.c */

void finder_find_grids(struct finder *finder);

/* find_steps.c */

void finder_find_steps(struct finder *finder);

/* find_mutes.c, which comes last. The patches must be in order, and are not afterwards. */

void finder_find_mutes(struct finder *finder);

/* find_velocities.c. Returns whether it patched any. */

bool finder_find_velocities(struct finder *finder);
