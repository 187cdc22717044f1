/* Moves a filter that weighs texels itself from the game's grid to the real one: see analysis/find_grids.c. */
#include "spirv/rewrite/edit.h"

/* A position is often a whole number but for rounding, which a driver may do differently in each place. */
#define TIE_BREAK (1.0f / 512)
/* In texels from the position. A shared function may be asked for any place. */
#define WIDEST_KERNEL 8.0f

/* One axis of a position, in real texels. */
struct real_grid {
    struct ssa applies;
    struct ssa base, fraction;
};

static struct real_grid real_grid_of(struct edit *edit, const struct leaf *leaf, struct ssa position,
                                     const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    struct real_grid grid = {shape->scaled};
    struct ssa scale = emit_component(out, shape->scale, leaf->axis);
    if (leaf->factor) {
        /* Unlike the render size's scale, this allows for how the image's size was rounded. */
        struct ssa own =
            emit_multiply(out, emit_component(out, shape->size, leaf->axis), edit_uniform(edit, leaf->factor));
        struct ssa is_texel = emit_near(out, emit_divide(out, own, scale), emit_float(out, 1), emit_float(out, 0.02f));
        grid.applies = emit_and(out, grid.applies, is_texel);
        scale = own;
    }
    struct ssa origin = emit_float(out, leaf->kind == LEAF_CENTRED_GRID ? 0.5f : 0);
    struct ssa real = emit_subtract(out, emit_multiply(out, emit_add(out, position, origin), scale), origin);
    grid.base = emit_glsl1(out, GLSLstd450Floor, emit_add(out, real, emit_float(out, TIE_BREAK)));
    grid.fraction = emit_glsl2(out, GLSLstd450FMax, emit_subtract(out, real, grid.base), emit_float(out, 0));
    return grid;
}

struct ssa edit_kept_position(struct edit *edit, uint32_t variable)
{
    return emit_load(&edit->out, emit_private(&edit->out, &edit->fractions[variable], SCALAR_FLOAT, 1));
}

struct ssa edit_grid_weight(struct edit *edit, const struct patch *patch, const struct draft *draft, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct image_shape shape = edit_image_shape(edit, patch->leaves[0].variable);
    uint32_t factor = patch->leaves[1].factor;
    /* A fract may come before the floor that keeps the position. */
    struct ssa position = factor ? edit_kept_position(edit, patch->divisor)
                                 : emit_component(out, draft_operand(edit, draft, 5), patch->component);
    struct real_grid grid = real_grid_of(edit, &patch->leaves[0], position, &shape);
    struct ssa moved = grid.fraction;
    if (factor) {
        struct ssa change = emit_subtract(out, emit_glsl1(out, GLSLstd450Fract, position), grid.fraction);
        moved = emit_fma(out, edit_uniform(edit, factor), change, value);
    }
    return emit_select(out, grid.applies, moved, value);
}

struct ssa edit_grid_read(struct edit *edit, const struct patch *patch, struct ssa asked, struct ssa otherwise,
                          const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    for (unsigned axis = 0; axis < 2; axis++) {
        const struct leaf *leaf = &patch->leaves[axis];
        if (leaf->kind == LEAF_NONE)
            continue;
        struct ssa position = edit_kept_position(edit, leaf->variable);
        struct real_grid grid = real_grid_of(edit, leaf, position, shape);
        struct ssa texel = emit_component(out, asked, axis), zero = emit_float(out, 0);
        if (leaf->factor)
            texel = emit_divide(out, texel, edit_uniform(edit, leaf->factor));
        struct ssa tap = emit_subtract(out, texel, emit_glsl1(out, GLSLstd450Floor, position));
        struct ssa real = emit_add(out, grid.base, tap);
        if (leaf->factor)
            real = emit_divide(out, real, emit_component(out, shape->size, axis));
        else /* what the game has kept inside the image stays there */
            real = emit_glsl2(out, GLSLstd450FMax, real, emit_glsl2(out, GLSLstd450FMin, texel, zero));
        struct ssa applies = emit_and(out, grid.applies, emit_near(out, tap, zero, emit_float(out, WIDEST_KERNEL)));
        real = emit_select(out, applies, real, emit_component(out, otherwise, axis));
        otherwise = emit_with_component(out, otherwise, axis, real);
    }
    return otherwise;
}
