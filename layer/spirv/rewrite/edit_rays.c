/* Unprojections that do not start from the depth buffer at a known pixel. Each is brought back to that case: the eye's
 * place and depth, from which edit_sites.c finds the game's. */
#include "spirv/rewrite/edit.h"

#define TO_GAME offsetof(struct eye_block, screen.to_game)

static bool is_drawn(const struct edit *edit, const struct depth_site *site)
{
    return site->at &&
           edit_is_listed(edit, inst_word(reader_at(edit->reader, site->at), 3), edit->how->bound.drawn_depths);
}

static struct ssa world_scales(struct edit *edit)
{
    return emit_pick(&edit->out, emit_block(&edit->out, offsetof(struct eye_block, cameras[0].signature), NO_ROWS),
                     "xy");
}

static struct ssa to_game(struct edit *edit, struct ssa point)
{
    struct emitter *out = &edit->out;
    return emit_block_transform(out, TO_GAME, edit_eye_rows(edit), emit_join(out, point, emit_float(out, 1)));
}

/* How far ahead a site's ray reaches, in the game's units; 0 if it does not turn as the camera's rays do. */
static struct ssa ray_length(struct edit *edit, const struct depth_site *site, const struct depth_read *read)
{
    struct emitter *out = &edit->out;
    struct ssa zero = emit_float(out, 0);
    struct ssa valid = emit_constant(out, SCALAR_BOOL, true);
    struct ssa squares[] = {zero, zero};
    for (int axis = 0; axis < 2; axis++) {
        struct ssa step = emit_join(out, emit_float(out, (float)!axis), emit_float(out, (float)axis));
        struct site_variables moved = {.change = emit_join(out, step, emit_join(out, zero, zero))};
        moved.leaves = edit_leaf_changes(edit, site, read, step, step);
        moved.point = moved.change;
        for (int member = 0; member < 3; member++) {
            struct ssa rate = edit_add_leaves(edit, site->ray[member], &moved, zero, &valid);
            squares[axis] = emit_fma(out, rate, rate, squares[axis]);
        }
    }
    struct ssa lengths = emit_glsl1(out, GLSLstd450Sqrt, emit_join(out, squares[0], squares[1]));
    lengths = emit_multiply(out, lengths, emit_multiply(out, world_scales(edit), emit_float(out, 0.5f)));
    struct ssa length = emit_pick(out, lengths, "x");
    struct ssa tolerance = emit_multiply(out, length, emit_float(out, 0.05f));
    return emit_select(out, emit_and(out, valid, emit_near(out, emit_pick(out, lengths, "y"), length, tolerance)),
                       length, zero);
}

/* The game's w over the eye's, along one of the eye's rays, is far + offset * (1 / the eye's w). */
struct rho {
    struct ssa far, offset;
};

static struct ssa eye_inverse_depth(struct edit *edit, struct rho rho, struct ssa game_w)
{
    return emit_divide(&edit->out, rho.far, edit_away_from_zero(edit, emit_subtract(&edit->out, game_w, rho.offset)));
}

/* Returns the texel that the shader is to see: the game's distance where that is the third coordinate too. */
static struct ssa read_distance(struct edit *edit, const struct depth_site *site, struct depth_read *read,
                                struct rho rho, struct ssa *inverse_w)
{
    struct emitter *out = &edit->out;
    struct ssa length = ray_length(edit, site, read);
    struct ssa factor = edit_uniform(edit, site->factor);
    struct ssa constant = edit_uniform(edit, site->constant);
    struct ssa stored = emit_fma(out, factor, read->depth, constant);
    struct ssa w = emit_glsl1(out, GLSLstd450FAbs, emit_multiply(out, stored, length));
    if (is_drawn(edit, site))
        *inverse_w = eye_inverse_depth(edit, rho, emit_multiply(out, w, emit_glsl1(out, GLSLstd450FSign, rho.far)));
    else
        *inverse_w = emit_divide(out, emit_float(out, 1), edit_away_from_zero(edit, w));
    struct ssa is_ray = emit_binary(out, SpvOpFOrdGreaterThan, length, emit_float(out, 0));
    *inverse_w = emit_select(out, is_ray, *inverse_w, emit_float(out, 0));
    if (site->rescaled)
        read->valid = emit_and(out, read->valid, is_ray);
    if (site->rescaled == is_drawn(edit, site))
        return read->depth;
    struct ssa ratio = edit_away_from_zero(edit, emit_fma(out, rho.offset, *inverse_w, rho.far));
    stored = site->rescaled ? emit_multiply(out, stored, ratio) : emit_divide(out, stored, ratio);
    return emit_select(out, is_ray, emit_divide(out, emit_subtract(out, stored, constant), factor), read->depth);
}

bool edit_converts_depth(const struct edit *edit, const struct depth_site *site)
{
    return site->linear ? site->factor != NODE_UNKNOWN : is_drawn(edit, site);
}

struct ssa edit_convert_depth(struct edit *edit, const struct depth_site *site, struct depth_read *read)
{
    struct emitter *out = &edit->out;
    struct ssa texel = read->depth;
    struct ssa zero = emit_float(out, 0);
    struct ssa sizes = edit_screen_sizes(edit);
    struct ssa slope = emit_pick(out, sizes, "z");
    struct ssa far_depth = emit_divide(out, emit_unary(out, SpvOpFNegate, emit_pick(out, sizes, "w")), slope);
    struct ssa by_depth = emit_block(out, TO_GAME + 2 * sizeof(float[4]), edit_eye_rows(edit));
    struct rho rho = {emit_pick(out, to_game(edit, emit_join(out, read->uv, far_depth)), "w"),
                      emit_divide(out, emit_pick(out, by_depth, "w"), slope)};
    read->valid = emit_and(out, read->valid, emit_binary(out, SpvOpFOrdNotEqual, slope, zero));

    struct ssa inverse_w;
    struct ssa seen = {0};
    if (site->linear)
        seen = read_distance(edit, site, read, rho, &inverse_w);
    else
        inverse_w = eye_inverse_depth(
            edit, rho,
            emit_divide(out, emit_float(out, 1), edit_away_from_zero(edit, edit_inverse_depth(edit, texel))));
    read->depth = emit_add(out, emit_divide(out, inverse_w, slope), far_depth);
    /* Shaders know the sky by what the target was cleared to. */
    struct ssa drawn = emit_and(out, emit_binary(out, SpvOpFOrdNotEqual, texel, zero),
                                emit_binary(out, SpvOpFOrdNotEqual, texel, emit_float(out, 1)));
    if (!site->linear)
        seen = read->depth = emit_select(out, drawn, read->depth, texel);
    return emit_select(out, emit_and(out, read->valid, drawn), seen, texel);
}

struct ssa edit_view_ray_change(struct edit *edit, const struct leaf *leaf, const struct site_variables *site,
                                struct ssa *valid)
{
    struct emitter *out = &edit->out;
    const struct leaf *first = edit->view_ray_leaf ? edit->view_ray_leaf : leaf;
    edit->view_ray_leaf = first;
    struct ssa ray = emit_load(out, emit_private(out, &edit->view_ray, SCALAR_FLOAT, 4));
    struct ssa unit = emit_component(out, ray, leaf->axis);
    struct ssa known = emit_binary(out, SpvOpFOrdNotEqual, unit, emit_float(out, 0));
    if (first->variable != leaf->variable || first->vector != leaf->vector) {
        known = emit_constant(out, SCALAR_BOOL, false);
        edit->give_ups |= 1u << SPIRV_MANY_RAYS;
    }
    *valid = emit_and(out, *valid, known);
    struct ssa rho = emit_pick(out, site->change, "w");
    struct ssa from_centre = emit_subtract(out, emit_component(out, site->point, leaf->axis), emit_float(out, 0.5f));
    struct ssa game = emit_fma(out, from_centre, rho, emit_component(out, site->change, leaf->axis));
    return emit_subtract(out, emit_multiply(out, game, unit),
                         emit_multiply(out, rho, emit_component(out, ray, 2u + leaf->axis)));
}

/* a * b, with the same for their steps to far across the primitive: a value may be 0 just here, but not all over it. */
static struct ssa product_around(struct emitter *out, struct ssa a, struct ssa b)
{
    const float pixels = 100;
    struct ssa steps = emit_multiply(out, emit_unary(out, SpvOpDPdx, a), emit_unary(out, SpvOpDPdx, b));
    steps = emit_fma(out, emit_unary(out, SpvOpDPdy, a), emit_unary(out, SpvOpDPdy, b), steps);
    return emit_fma(out, steps, emit_float(out, pixels * pixels), emit_multiply(out, a, b));
}

/* Setting the varying against the fragment's position in the game's view tells whether it is a view ray, and which way
 * its axes run. */
void edit_measure_view_ray(struct edit *edit)
{
    struct emitter *out = &edit->out;
    const struct leaf *leaf = edit->view_ray_leaf;
    struct ssa fragment = edit_game_frag_coord(edit);
    struct ssa uv = emit_divide(out, emit_pick(out, fragment, "xy"), emit_pick(out, edit_screen_sizes(edit), "xy"));
    struct ssa game = emit_pick(out, to_game(edit, emit_join(out, uv, emit_pick(out, fragment, "z"))), "xyw");
    game = emit_select(out, edit_fragment_is_2d(edit), emit_join(out, uv, emit_float(out, 1)), game);
    struct ssa rho = emit_pick(out, game, "z");
    struct ssa point = emit_join(out, emit_fma(out, rho, emit_float(out, -0.5f), emit_pick(out, game, "xy")), rho);

    struct ssa ray = emit_pick(out, edit_load_varying(edit, leaf->variable, leaf->vector), "xyz");
    struct ssa on_screen = emit_multiply(out, ray, emit_pick(out, fragment, "w"));
    struct ssa ratios = emit_divide(out, product_around(out, on_screen, point), product_around(out, point, point));
    ratios = emit_divide(out, emit_pick(out, ratios, "xy"), emit_pick(out, ratios, "z"));
    struct ssa units = emit_divide(out, emit_float(out, 2), world_scales(edit));
    struct ssa fits = emit_near(out, emit_glsl1(out, GLSLstd450FAbs, ratios), units,
                                emit_multiply(out, units, emit_float(out, 0.1f)));
    units = emit_multiply(out, units, emit_glsl1(out, GLSLstd450FSign, ratios));
    units =
        emit_select(out, emit_or(out, emit_pick(out, fits, "x"), emit_pick(out, fits, "y")), units, emit_float(out, 0));
    emit_store(out, edit->view_ray,
               emit_join(out, units, emit_divide(out, emit_pick(out, ray, "xy"), emit_pick(out, ray, "z"))));
}

struct ssa edit_point(struct edit *edit, const struct patch *patch, struct ssa operand)
{
    struct emitter *out = &edit->out;
    struct ssa factors = {0};
    struct ssa centres = {0};
    for (int axis = 0; axis < 3; axis++) {
        bool centred = patch->leaves[axis].kind == LEAF_COORDINATE;
        struct ssa factor = centred ? edit_uniform(edit, patch->leaves[axis].factor) : emit_float(out, 1);
        struct ssa centre = emit_float(out, centred ? 0.5f : 0);
        factors = axis ? emit_join(out, factors, factor) : factor;
        centres = axis ? emit_join(out, centres, centre) : centre;
    }
    struct ssa point = emit_add(out, emit_divide(out, emit_pick(out, operand, "xyz"), factors), centres);
    struct ssa game = to_game(edit, point);
    struct ssa rho = emit_pick(out, game, "w");
    game =
        emit_multiply(out, emit_subtract(out, emit_pick(out, game, "xyz"), emit_multiply(out, centres, rho)), factors);
    /* A true clip position, so that it can be projected again. */
    struct ssa inverse_w =
        emit_glsl2(out, GLSLstd450FMax, edit_inverse_depth(edit, emit_pick(out, point, "z")), emit_float(out, 1e-6f));
    game = emit_divide(out, emit_join(out, game, rho), inverse_w);

    /* The site stays as it was unless it read the scene. */
    struct ssa change = emit_pick(out, emit_load(out, edit_site_variables(edit, patch->site)->change), "xyz");
    return emit_select(out, emit_all(out, emit_binary(out, SpvOpFOrdEqual, change, emit_float(out, 0))), operand, game);
}
