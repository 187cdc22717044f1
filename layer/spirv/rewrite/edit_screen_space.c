/* Applies the finder's patches. A value that is affine in screen position and depth becomes
 *     rho * value + the sum over its leaves of factor * rho * (the leaf in the game's view - the leaf in the eye's),
 * which is the same matrix applied to the game's clip position over the eye's w. Nothing is divided by the game's w, so
 * it holds beside and behind the game's camera too. */
#include "spirv/rewrite/edit_lights.h"

static bool finds_real_pixel(const struct patch *patch)
{
    return patch->kind == PATCH_ROUNDING || patch->kind == PATCH_FETCH;
}

static bool moves_grid(const struct patch *patch)
{
    return patch->kind == PATCH_GRID_WEIGHT || patch->kind == PATCH_GRID_READ;
}

static bool applies(const struct edit *edit, const struct patch *patch)
{
    if (finds_real_pixel(patch))
        return true;
    if (edit->how->role == SPIRV_ROLE_STILL)
        return false;
    if (patch_makes_lists(patch))
        return true;
    if (edit->how->pass != SPIRV_PASS_SCALED)
        return false;
    if (patch->kind == PATCH_STEP || moves_grid(patch))
        return edit->how->role == SPIRV_ROLE_FULLSCREEN;
    if (patch->kind == PATCH_RESCALE)
        return edit->used_sites >> edit->shader->screen.sites[patch->site].slot & 1;
    return !patch_has_leaf(patch, LEAF_VARYING) || edit_follows_varyings(edit);
}

void edit_plan_screen_space(struct edit *edit)
{
    const struct screen_space_plan *plan = &edit->shader->screen;
    _Static_assert(SHADER_MAX_SITES <= 64, "used_sites has a bit for each");
    for (uint32_t i = 0; i < plan->patch_count; i++)
        if (applies(edit, &plan->patches[i]) && !patch_makes_lists(&plan->patches[i]) &&
            !finds_real_pixel(&plan->patches[i]) && !moves_grid(&plan->patches[i]))
            edit->used_sites |= UINT64_C(1) << plan->sites[plan->patches[i].site].slot;
}

bool edit_has_patch(struct edit *edit, uint32_t at)
{
    const struct screen_space_plan *plan = &edit->shader->screen;
    while (edit->next_patch < plan->patch_count && plan->patches[edit->next_patch].at < at)
        edit->next_patch++;
    return edit->next_patch < plan->patch_count && plan->patches[edit->next_patch].at == at;
}

const struct patch *edit_patch_at(const struct edit *edit, uint32_t at, enum patch_kind kind)
{
    const struct screen_space_plan *plan = &edit->shader->screen;
    for (uint32_t i = edit->next_patch; i < plan->patch_count && plan->patches[i].at == at; i++) {
        const struct patch *patch = &plan->patches[i];
        if (patch->kind == kind && applies(edit, patch))
            return patch;
    }
    return NULL;
}

static struct ssa leaf_change(struct edit *edit, const struct leaf *leaf, const struct site_variables *site,
                              struct ssa *valid)
{
    struct emitter *out = &edit->out;
    switch (leaf->kind) {
    case LEAF_DEPTH:
        return emit_pick(out, site->change, "z");
    case LEAF_FRACTION:
        return emit_component(out, site->change, leaf->axis);
    case LEAF_COORDINATE:
        return emit_component(out, site->leaves, leaf->axis);
    case LEAF_PIXEL:
        return emit_component(out, site->leaves, 2u + leaf->axis);
    case LEAF_VIEW_RAY:
        return edit_view_ray_change(edit, leaf, site, valid);
    default:
        break;
    }
    const struct varying_gradient *gradient = edit_gradient(edit, leaf);
    if (!gradient) {
        *valid = emit_constant(out, SCALAR_BOOL, false);
        return emit_float(out, 0);
    }
    *valid = emit_and(out, *valid, emit_load(out, gradient->follows_screen));
    struct ssa across = emit_component(out, emit_load(out, gradient->across), leaf->axis);
    struct ssa down = emit_component(out, emit_load(out, gradient->down), leaf->axis);
    return emit_dot(out, emit_join(out, across, down), emit_pick(out, site->leaves, "zw"));
}

struct ssa edit_away_from_zero(struct edit *edit, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct ssa least = emit_float(out, 1e-5f);
    return emit_select(out, emit_near(out, value, emit_float(out, 0), least), least, value);
}

/* The site's rho, kept away from 0. What is divided by it is multiplied by it again, so the error cancels. */
static struct ssa safe_rho(struct edit *edit, uint32_t site)
{
    struct emitter *out = &edit->out;
    return edit_away_from_zero(edit, emit_pick(out, emit_load(out, edit_site_variables(edit, site)->change), "w"));
}

/* A constant part of the factor goes to the term, where the rows of a matrix share it. */
static struct ssa add_term(struct edit *edit, uint32_t factor, struct ssa term, struct ssa sum)
{
    const struct graph *graph = &edit->shader->uniforms;
    struct node node = graph->nodes[factor];
    if (node.op == SpvOpFMul && (graph_is(graph, node.a, NODE_CONSTANT) || graph_is(graph, node.b, NODE_CONSTANT))) {
        bool first = graph_is(graph, node.a, NODE_CONSTANT);
        term = emit_multiply(&edit->out, term, edit_uniform(edit, first ? node.a : node.b));
        factor = first ? node.b : node.a;
    }
    return emit_fma(&edit->out, edit_uniform(edit, factor), term, sum);
}

struct ssa edit_add_leaves(struct edit *edit, const struct leaf leaves[PATCH_LEAVES], const struct site_variables *site,
                           struct ssa sum, struct ssa *valid)
{
    for (int i = 0; i < PATCH_LEAVES && leaves[i].kind != LEAF_NONE; i++)
        sum = add_term(edit, leaves[i].factor, leaf_change(edit, &leaves[i], site, valid), sum);
    return sum;
}

static struct ssa unproject(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    const struct site_variables *variables = edit_site_variables(edit, patch->site);
    struct site_variables site = {emit_load(out, variables->change), emit_load(out, variables->leaves),
                                  emit_load(out, variables->point)};
    struct ssa valid = emit_constant(out, SCALAR_BOOL, true);
    struct ssa sum = emit_multiply(out, value, emit_pick(out, site.change, "w"));
    sum = edit_add_leaves(edit, patch->leaves, &site, sum, &valid);
    if (patch->kind == PATCH_SLOPE)
        sum = emit_divide(out, sum, safe_rho(edit, patch->site));
    return emit_select(out, valid, sum, value);
}

/* The shader may have either sign of w, or something else altogether: only its value tells. */
static struct ssa eye_distance(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct ssa probe = emit_load(out, edit_site_variables(edit, patch->site)->probe);
    struct ssa game = emit_pick(out, probe, "x");
    struct ssa eye = emit_pick(out, probe, "y");
    struct ssa opposite = emit_binary(out, SpvOpFOrdLessThan, emit_multiply(out, value, game), emit_float(out, 0));
    struct ssa sign = emit_select(out, opposite, emit_float(out, -1), emit_float(out, 1));
    struct ssa is_w =
        emit_near(out, emit_multiply(out, value, sign), game, emit_multiply(out, eye, emit_float(out, 0.05f)));
    return emit_select(out, is_w, emit_fma(out, sign, emit_subtract(out, eye, game), value), value);
}

static struct ssa eye_depth(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct ssa probe = emit_load(out, edit_site_variables(edit, patch->site)->probe);
    struct ssa inverse_w = emit_divide(out, emit_float(out, 1), probe);
    struct ssa change = emit_subtract(out, emit_pick(out, inverse_w, "y"), emit_pick(out, inverse_w, "x"));
    change = emit_divide(out, change, emit_pick(out, edit_screen_sizes(edit), "z"));
    struct ssa known = emit_binary(out, SpvOpFOrdGreaterThan, emit_pick(out, probe, "y"), emit_float(out, 0));
    return emit_select(out, known, emit_add(out, value, change), value);
}

static struct ssa march_end(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    const struct reader *reader = edit->reader;
    struct ssa parts[3];
    for (int i = 0; i < 3; i++) {
        uint32_t id = patch->leaves[i].variable;
        struct ssa operand = ssa_typed(reader, id, reader_id(reader, id)->type);
        if (!operand.id || operand.kind != SCALAR_FLOAT) {
            edit->give_ups |= 1u << SPIRV_UNFIT_OPERAND;
            return value;
        }
        parts[i] = emit_component(out, operand, patch->leaves[i].axis);
    }
    struct ssa game = emit_join(out, emit_join(out, parts[0], parts[1]), emit_join(out, parts[2], emit_float(out, 1)));
    struct ssa eye =
        emit_block_transform(out, offsetof(struct eye_block, cameras[0].to_eye), edit_eye_rows(edit), game);
    eye = emit_select(out, edit_image_shape(edit, patch->leaves[3].variable).scaled, emit_pick(out, eye, "xyw"),
                      emit_pick(out, game, "xyz"));
    struct ssa ends = emit_load(out, emit_private(out, &edit->ends, SCALAR_FLOAT, 4));
    struct ssa known = emit_binary(out, SpvOpFOrdEqual, emit_pick(out, ends, "x"), parts[2]);
    struct ssa newest = emit_join(out, emit_join(out, parts[2], emit_pick(out, eye, "z")), emit_pick(out, ends, "xy"));
    emit_store(out, edit->ends, emit_select(out, known, ends, newest));
    return emit_component(out, eye, patch->leaves[3].axis);
}

static struct ssa march_end_w(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct ssa ends = emit_load(out, emit_private(out, &edit->ends, SCALAR_FLOAT, 4));
    struct ssa otherwise = value;
    if (patch->leaves[0].kind == LEAF_DEPTH) {
        struct ssa slope = emit_pick(out, emit_block(out, offsetof(struct eye_block, depth_slope), NO_ROWS), "x");
        otherwise =
            emit_fma(out, slope, emit_subtract(out, emit_pick(out, ends, "y"), emit_pick(out, ends, "x")), value);
    }
    struct ssa game = emit_pick(out, ends, "xz");
    struct ssa size = emit_glsl1(out, GLSLstd450FAbs, game);
    struct ssa is_w =
        emit_near(out, emit_glsl1(out, GLSLstd450FAbs, value), size, emit_multiply(out, size, emit_float(out, 1e-5f)));
    struct ssa moved = emit_multiply(out, value, emit_divide(out, emit_pick(out, ends, "yw"), game));
    return emit_select(out, emit_pick(out, is_w, "x"), emit_pick(out, moved, "x"),
                       emit_select(out, emit_pick(out, is_w, "y"), emit_pick(out, moved, "y"), otherwise));
}

static struct ssa unless_muted(struct edit *edit, const struct patch *patch, struct ssa patched, struct ssa otherwise)
{
    struct emitter *out = &edit->out;
    if (!patch->gated)
        return patched;
    struct ssa muted = emit_load(out, emit_private(out, &edit->muted, SCALAR_UINT, 1));
    muted = emit_binary(out, SpvOpBitwiseAnd, muted, emit_uint(out, 1u << patch->kind));
    return emit_select(out, emit_binary(out, SpvOpIEqual, muted, emit_uint(out, 0)), patched, otherwise);
}

struct ssa edit_mute(struct edit *edit, uint32_t at)
{
    struct emitter *out = &edit->out;
    const struct screen_space_plan *plan = &edit->shader->screen;
    if (!edit_has_patch(edit, at))
        return (struct ssa){0};
    uint32_t kinds = 0;
    for (uint32_t i = edit->next_patch; i < plan->patch_count && plan->patches[i].at == at; i++)
        kinds |= 1u << plan->patches[i].component;
    struct ssa before = emit_load(out, emit_private(out, &edit->muted, SCALAR_UINT, 1));
    emit_store(out, edit->muted, emit_binary(out, SpvOpBitwiseOr, before, emit_uint(out, kinds)));
    return before;
}

static void keep_divisor(struct edit *edit, const struct patch *patch, struct ssa w)
{
    struct emitter *out = &edit->out;
    w = unless_muted(edit, patch, w, emit_float(out, 1));
    struct ssa weight = emit_float(out, 1);
    if (patch->site != SITE_SKY)
        weight = emit_pick(out, emit_load(out, edit_site_variables(edit, patch->site)->point), "w");
    emit_store(out, emit_private(out, &edit->divisors[patch->divisor], SCALAR_FLOAT, 4),
               emit_pick(out, emit_join(out, w, weight), "xyxx"));
}

/* The real pixel's centre, less a half, in the game's pixels. */
static struct ssa pixel_in_phase(struct edit *edit, const struct patch *patch, struct ssa pixel)
{
    struct emitter *out = &edit->out;
    struct ssa scale = edit_scale(edit);
    struct ssa half = emit_float(out, 0.5f);
    struct ssa real;
    struct ssa next;
    edit_phase_pixel(edit, pixel, scale, &real, &next);
    real = emit_glsl2(out, GLSLstd450FMin, real, emit_subtract(out, next, emit_float(out, 1)));
    struct ssa centre = emit_subtract(out, emit_divide(out, emit_add(out, real, half), scale), half);
    return emit_component(out, centre, patch->leaves[0].axis);
}

static void patch_operand(struct edit *edit, struct draft *draft, const struct patch *patch)
{
    struct emitter *out = &edit->out;
    const struct reader *reader = edit->reader;
    uint32_t type = reader_id(reader, inst_word(draft->original, patch->word))->type;
    struct ssa operand = ssa_typed(reader, draft->words[patch->word], type);
    if (!operand.id)
        edit->give_ups |= 1u << SPIRV_UNFIT_OPERAND;
    if (!operand.id || operand.kind == SCALAR_BOOL ||
        (operand.kind == SCALAR_FLOAT) == (patch->kind == PATCH_TILE_INDEX))
        return;
    if (patch_makes_lists(patch)) {
        struct ssa moved = patch->kind == PATCH_LIGHT ? edit_light(edit, operand) : edit_corner(edit, patch, operand);
        draft->words[patch->word] = unless_muted(edit, patch, moved, operand).id;
        return;
    }
    if (patch->kind == PATCH_POINT) {
        draft->words[patch->word] = unless_muted(edit, patch, edit_point(edit, patch, operand), operand).id;
        return;
    }
    struct ssa own = emit_component(out, operand, patch->component);
    struct ssa value = own;
    switch (patch->kind) {
    case PATCH_DIVISOR:
        keep_divisor(edit, patch, value);
        return;
    case PATCH_ROUNDING:
        emit_store(out, emit_private(out, &edit->fractions[patch->divisor], SCALAR_FLOAT, 1), value);
        return;
    case PATCH_UNPROJECT:
    case PATCH_SLOPE:
        value = unproject(edit, patch, value);
        break;
    case PATCH_DISTANCE:
        value = eye_distance(edit, patch, value);
        break;
    case PATCH_DEPTH:
        value = eye_depth(edit, patch, value);
        break;
    case PATCH_RESCALE:
        value = emit_divide(out, value, safe_rho(edit, patch->site));
        break;
    case PATCH_END:
        value = march_end(edit, patch, value);
        break;
    case PATCH_END_W:
        value = march_end_w(edit, patch, value);
        break;
    case PATCH_SLICE:
        value = edit_slice(edit, patch, value);
        break;
    default:
        value = edit_tile(edit, patch, value);
        break;
    }
    draft->words[patch->word] =
        emit_with_component(out, operand, patch->component, unless_muted(edit, patch, value, own)).id;
}

static struct ssa move_quotient(struct edit *edit, const struct patch *patch, struct ssa result)
{
    struct emitter *out = &edit->out;
    const struct leaf *leaves = patch->leaves;
    /* A velocity reads no image, and always moves. */
    struct ssa always = emit_constant(out, SCALAR_BOOL, !leaves[0].variable);
    struct image_shape shape = {.has_eyes = always, .scaled = always};
    for (int i = 0; i < PATCH_LEAVES && leaves[i].variable; i++) {
        struct image_shape own = edit_image_shape(edit, leaves[i].variable);
        shape.has_eyes = emit_or(out, shape.has_eyes, own.has_eyes);
        shape.scaled = emit_or(out, shape.scaled, own.scaled);
    }
    struct ssa pairs[2];
    for (size_t i = 0; i < 2; i++) {
        struct ssa first = edit_uniform(edit, leaves[2 * i].factor);
        pairs[i] = emit_join(out, first, edit_uniform(edit, leaves[2 * i + 1].factor));
    }
    if (patch->y_as_clip) {
        struct ssa down = emit_pick(out, emit_block(out, offsetof(struct eye_block, depth_slope), NO_ROWS), "w");
        pairs[0] = emit_multiply(out, pairs[0], emit_join(out, emit_float(out, 1), down));
    }
    const char letters[] = {"xyzw"[leaves[0].axis], "xyzw"[leaves[1].axis], 0};
    struct ssa quotient = emit_pick(out, result, letters);
    struct ssa change = edit_project(edit, patch, emit_fma(out, quotient, pairs[0], pairs[1]), &shape);
    quotient = emit_add(out, quotient, emit_divide(out, change, pairs[0]));
    for (unsigned i = 0; i < 2; i++)
        result = emit_with_component(out, result, leaves[i].axis, emit_component(out, quotient, i));
    return result;
}

static bool changes_result(const struct patch *patch)
{
    return patch->kind == PATCH_QUOTIENT || patch->kind == PATCH_PHASE || patch->kind == PATCH_GRID_WEIGHT;
}

bool edit_apply_patches(struct edit *edit, struct draft *draft)
{
    struct emitter *out = &edit->out;
    const struct screen_space_plan *plan = &edit->shader->screen;
    uint32_t end = edit->next_patch;
    edit_forget_uniforms(edit);
    for (; end < plan->patch_count && plan->patches[end].at == draft->at; end++) {
        const struct patch *patch = &plan->patches[end];
        if (patch->kind < PATCH_QUOTIENT && applies(edit, patch))
            patch_operand(edit, draft, patch);
    }

    struct ssa result = {0};
    for (const struct patch *patch = plan->patches + edit->next_patch; patch < plan->patches + end; patch++) {
        struct ssa type = ssa_typed(edit->reader, draft->words[2], draft->words[1]);
        if (!changes_result(patch) || !type.id || !applies(edit, patch))
            continue;
        if (!result.id)
            result = emit_value(out, draft->op, type.kind, type.size, draft->words + 3, draft->count - 3);
        if (patch->kind == PATCH_QUOTIENT) {
            result = move_quotient(edit, patch, result);
        } else {
            struct ssa value = emit_component(out, result, patch->component);
            value = patch->kind == PATCH_PHASE ? pixel_in_phase(edit, patch, value)
                                               : edit_grid_weight(edit, patch, draft, value);
            result = emit_with_component(out, result, patch->component, value);
        }
    }
    if (result.id)
        draft_replace(edit, draft, result);
    return !result.id;
}
