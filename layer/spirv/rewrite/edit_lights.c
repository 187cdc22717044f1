#include "spirv/rewrite/edit_lights.h"

#define LIGHT_LISTS(member) offsetof(struct eye_block, light_lists.member)

/* The point that a site saw, in the lists' view: (u, v, depth, 1), times that view's w over the eye's. */
static struct ssa point_in_light_lists(struct edit *edit, struct ssa point)
{
    struct emitter *out = &edit->out;
    return emit_block_transform(out, LIGHT_LISTS(from_eye), edit_eye_rows(edit),
                                emit_with_component(out, point, 3, emit_float(out, 1)));
}

/* FragCoord as it would be in the lists' view, and kept within it: no list exists beyond. */
static struct ssa tile_coordinate(struct edit *edit, const struct patch *patch)
{
    struct emitter *out = &edit->out;
    struct ssa point = point_in_light_lists(edit, emit_load(out, edit_site_variables(edit, patch->site)->point));
    struct ssa w = emit_glsl2(out, GLSLstd450FMax, emit_pick(out, point, "w"), emit_float(out, 1e-6f));
    unsigned axis = patch->leaves[0].axis;
    struct ssa moved = emit_divide(out, emit_component(out, point, axis), w);
    moved = emit_glsl2(out, GLSLstd450FMax, moved, emit_float(out, 0));
    moved = emit_glsl2(out, GLSLstd450FMin, moved, emit_float(out, axis == 2 ? 1 : 0.9999f));
    return axis == 2 ? moved : emit_multiply(out, moved, emit_component(out, edit_screen_sizes(edit), axis));
}

struct ssa edit_tile(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct ssa pixel = tile_coordinate(edit, patch);
    struct ssa moved;
    if (patch->kind == PATCH_TILE_INDEX) {
        moved = emit_bitcast(out, emit_convert(out, pixel, SCALAR_INT), value.kind);
    } else {
        struct ssa own = emit_component(out, edit_game_frag_coord(edit), patch->leaves[0].axis);
        moved = emit_fma(out, edit_uniform(edit, patch->leaves[0].factor), emit_subtract(out, pixel, own), value);
    }
    return emit_select(out, edit_stereo(edit), moved, value);
}

struct ssa edit_slice(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    const struct site_variables *variables = edit_site_variables(edit, patch->site);
    struct ssa point = emit_load(out, variables->point);
    struct ssa ratios = emit_join(out, emit_pick(out, emit_load(out, variables->change), "w"),
                                  emit_pick(out, point_in_light_lists(edit, point), "w"));
    struct ssa units = edit_uniform(edit, patch->leaves[0].factor);
    struct ssa distances = emit_divide(out, ratios, emit_pick(out, point, "w"));
    distances = emit_glsl1(out, GLSLstd450FAbs, emit_multiply(out, distances, units));
    /* Only its value tells whether it is the game's w. Behind the game's camera it is negative. */
    struct ssa moved = emit_pick(out, distances, "y");
    struct ssa is_w = emit_near(out, emit_glsl1(out, GLSLstd450FAbs, value), emit_pick(out, distances, "x"),
                                emit_multiply(out, moved, emit_float(out, 0.02f)));
    return emit_select(out, emit_and(out, is_w, edit_stereo(edit)), moved, value);
}

/* The rows of a view matrix are at right angles, so a step in view space is undone by those same rows. */
struct ssa edit_light(struct edit *edit, struct ssa point)
{
    struct emitter *out = &edit->out;
    struct ssa rows[3];
    struct ssa in_view = point;
    for (unsigned row = 0; row < 3; row++) {
        const uint32_t *nodes = edit->shader->screen.view[row];
        rows[row] = edit_uniform(edit, nodes[0]);
        for (unsigned column = 1; column < 4; column++)
            rows[row] = emit_join(out, rows[row], edit_uniform(edit, nodes[column]));
        in_view = emit_with_component(out, in_view, row, emit_dot(out, rows[row], point));
    }
    struct ssa moved = edit_runs_in_phases(edit)
                           ? emit_block_transform(out, LIGHT_LISTS(lights_to_eye), edit_eye_rows(edit), in_view)
                           : emit_block_transform(out, LIGHT_LISTS(lights_to_shared), NO_ROWS, in_view);
    struct ssa step = emit_subtract(out, moved, in_view);
    struct ssa result = emit_pick(out, point, "xyz");
    for (unsigned row = 0; row < 3; row++) {
        struct ssa axis = emit_pick(out, rows[row], "xyz");
        result =
            emit_fma(out, axis, emit_divide(out, emit_component(out, step, row), emit_dot(out, axis, axis)), result);
    }
    return emit_select(out, edit_stereo(edit), emit_join(out, result, emit_pick(out, point, "w")), point);
}

struct ssa edit_corner(struct edit *edit, const struct patch *patch, struct ssa clip)
{
    struct emitter *out = &edit->out;
    struct ssa half = emit_float(out, 0.5f);
    struct ssa down = emit_glsl1(out, GLSLstd450FSign, edit_uniform(edit, patch->leaves[0].factor));
    struct ssa steps = emit_multiply(out, emit_join(out, emit_float(out, 1), down), half);
    struct ssa w = emit_pick(out, clip, "w");
    struct ssa uv = emit_fma(out, emit_pick(out, clip, "xy"), steps, emit_multiply(out, w, half));
    struct ssa point = emit_join(out, uv, emit_pick(out, clip, "zw"));
    /* A corner at a fixed depth only gives a direction: the game takes its planes to meet at its own camera. */
    size_t from_eye = patch->leaves[1].kind == LEAF_DEPTH ? offsetof(struct eye_block, screen.to_game)
                                                          : offsetof(struct eye_block, screen.sky_to_game);
    struct ssa game = edit_runs_in_phases(edit)
                          ? emit_block_transform(out, from_eye, edit_eye_rows(edit), point)
                          : emit_block_transform(out, LIGHT_LISTS(shared_to_game), NO_ROWS, point);
    struct ssa centred =
        emit_subtract(out, emit_pick(out, game, "xy"), emit_multiply(out, emit_pick(out, game, "w"), half));
    struct ssa moved = emit_join(out, emit_divide(out, centred, steps), emit_pick(out, game, "zw"));
    return emit_select(out, edit_stereo(edit), moved, clip);
}

/* No depth buffer shows the shared view, so each tile is told that it reaches from the nearest depth to the farthest.
 * The parity of the pixel's set bits picks one: it changes between neighbours at any stride of a power of two. */
void edit_bound(struct edit *edit, struct draft *draft)
{
    const float margin = 0x1p-22f; /* a depth of just 0 or 1 is taken for the sky's, and left out */
    struct emitter *out = &edit->out;
    struct draft read = *draft;
    struct ssa texel = ssa_typed(edit->reader, emit_id(out), draft->words[1]);
    if (!texel.id || texel.kind != SCALAR_FLOAT) {
        edit_image(edit, draft);
        return;
    }
    struct image_shape shape = edit_image_shape(edit, draft->words[3]);
    struct ssa pixel = emit_pick(out, draft_operand(edit, draft, 4), "xy");
    if (pixel.kind == SCALAR_FLOAT) {
        struct ssa size = emit_divide(out, shape.size, shape.scale);
        pixel = emit_convert(out, emit_fma(out, pixel, size, emit_float(out, 0.25f)), SCALAR_INT);
    }
    struct ssa counts = emit_unary(out, SpvOpBitCount, emit_bitcast(out, pixel, SCALAR_UINT));
    struct ssa count = emit_add(out, emit_pick(out, counts, "x"), emit_pick(out, counts, "y"));
    struct ssa even =
        emit_binary(out, SpvOpIEqual, emit_binary(out, SpvOpBitwiseAnd, count, emit_uint(out, 1)), emit_uint(out, 0));
    read.words[2] = texel.id;
    edit_image(edit, &read);
    struct ssa depth = emit_component(out, texel, 0);
    struct ssa is_distance = emit_binary(out, SpvOpFOrdGreaterThan, depth, emit_float(out, 1));
    struct ssa largest = emit_select(out, is_distance, emit_float(out, 1e9f), emit_float(out, 1 - margin));
    struct ssa bound = emit_select(out, even, emit_float(out, margin), largest);
    bound = emit_select(out, emit_and(out, shape.scaled, edit_stereo(edit)), bound, depth);
    draft_replace(edit, draft, emit_with_component(out, texel, 0, bound));
}
