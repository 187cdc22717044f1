/* Applies screen.c's patches. A value that is affine in screen position and depth becomes
 *     rho * value + the sum over its leaves of factor * rho * (the leaf in the game's view - the leaf in the eye's),
 * which is the same matrix applied to the game's clip position over the eye's w. Nothing is divided by the game's w, so
 * it holds beside and behind the game's camera too. */
#include "spirv/edit.h"

#define SCREEN(member) offsetof(struct eye_block, screen.member)

static bool patches_apply(const struct edit *edit)
{
    return edit->how->pass == SPIRV_PASS_SCREEN && edit->how->role != SPIRV_ROLE_STILL;
}

bool edit_has_patch(struct edit *edit, uint32_t at)
{
    const struct screen_plan *plan = &edit->shader->screen;
    while (edit->next_patch < plan->patch_count && plan->patches[edit->next_patch].at < at)
        edit->next_patch++;
    return edit->next_patch < plan->patch_count && plan->patches[edit->next_patch].at == at && patches_apply(edit);
}

bool edit_is_projected(const struct edit *edit, uint32_t at)
{
    const struct screen_plan *plan = &edit->shader->screen;
    for (uint32_t i = edit->next_patch; i < plan->patch_count && plan->patches[i].at == at; i++)
        if (plan->patches[i].kind == PATCH_PROJECT)
            return patches_apply(edit);
    return false;
}

const struct depth_site *edit_site_at(const struct edit *edit, uint32_t at)
{
    const struct screen_plan *plan = &edit->shader->screen;
    for (uint32_t i = SITE_FIRST_READ; i < plan->site_count; i++)
        if (plan->sites[i].at == at)
            return patches_apply(edit) ? &plan->sites[i] : NULL;
    return NULL;
}

static const struct site_variables *variables_of(struct edit *edit, uint32_t site)
{
    struct site_variables *variables = &edit->sites[edit->shader->screen.sites[site].slot];
    emit_private(&edit->out, &variables->change, SCALAR_FLOAT, 4);
    emit_private(&edit->out, &variables->leaves, SCALAR_FLOAT, 4);
    emit_private(&edit->out, &variables->place, SCALAR_FLOAT, 4);
    return variables;
}

/* NULL where varyings do not follow the screen, or too many do. */
static const struct varying_gradient *gradient_of(struct edit *edit, uint32_t variable)
{
    struct emitter *out = &edit->out;
    struct ssa type = ssa_typed(edit->reader, variable, reader_pointee(edit->reader, variable));
    if (edit->how->role != SPIRV_ROLE_SCREEN || edit->reader->stage != SPIRV_FRAGMENT || !type.id)
        return NULL;
    for (int i = 0; i < EDIT_MAX_VARYINGS; i++) {
        struct varying_gradient *gradient = &edit->gradients[i];
        if (gradient->variable && gradient->variable != variable)
            continue;
        gradient->variable = variable;
        emit_private(out, &gradient->across, SCALAR_FLOAT, type.size);
        emit_private(out, &gradient->down, SCALAR_FLOAT, type.size);
        emit_private(out, &gradient->follows_screen, SCALAR_BOOL, 1);
        return gradient;
    }
    return NULL;
}

static struct ssa eye_rows(struct edit *edit)
{
    return emit_multiply(&edit->out, edit_view(edit), emit_uint(&edit->out, 4));
}

static struct ssa screen_sizes(struct edit *edit)
{
    return emit_block(&edit->out, SCREEN(size), NO_ROWS);
}

/* How far the target's pixel moves when the depth's texture coordinate does. The target may be smaller than the depth
 * image, or upside down beside it. */
static struct ssa pixel_change(struct edit *edit, const struct leaf *leaf, int axis, struct ssa leaf_change,
                               struct ssa fallback)
{
    struct emitter *out = &edit->out;
    if (leaf->kind == LEAF_PIXEL)
        return leaf_change;
    const struct varying_gradient *gradient = leaf->kind == LEAF_VARYING ? gradient_of(edit, leaf->variable) : NULL;
    if (!gradient)
        return fallback;
    struct ssa rate = emit_component(out, emit_load(out, axis ? gradient->down : gradient->across), leaf->axis);
    return emit_select(out, emit_near(out, rate, emit_float(out, 0), emit_float(out, 1e-7f)), fallback,
                       emit_divide(out, leaf_change, rate));
}

void edit_note_depth(struct edit *edit, const struct depth_site *site, const struct depth_read *read)
{
    struct emitter *out = &edit->out;
    struct ssa zero = emit_float(out, 0);
    struct ssa place = emit_join(out, read->uv, read->depth);
    struct ssa eye = emit_join(out, place, emit_float(out, 1));
    struct ssa game =
        emit_block_transform(out, site->linear ? SCREEN(sky_to_game) : SCREEN(to_game), eye_rows(edit), eye);
    struct ssa rho = emit_select(out, read->valid, emit_pick(out, game, "w"), emit_float(out, 1));
    struct ssa change = emit_subtract(out, emit_pick(out, game, "xyz"), emit_multiply(out, place, rho));
    change = emit_select(out, read->valid, change, zero);

    struct ssa moved = emit_multiply(out, emit_subtract(out, read->uv, read->asked), rho);
    struct ssa coordinates = emit_multiply(out, emit_add(out, emit_pick(out, change, "xy"), moved), read->units);
    struct ssa leaves = emit_join(out, coordinates, emit_multiply(out, emit_pick(out, change, "xy"), read->game_size));
    edit_forget_uniforms(edit);
    for (int axis = 0; axis < 2; axis++) {
        const struct leaf *leaf = &site->coordinates[axis];
        if (leaf->kind == LEAF_NONE)
            continue;
        struct ssa leaf_change = emit_divide(out, emit_component(out, leaves, axis), edit_uniform(edit, leaf->factor));
        struct ssa pixels = pixel_change(edit, leaf, axis, leaf_change, emit_component(out, leaves, 2 + axis));
        leaves = emit_with_component(out, emit_with_component(out, leaves, axis, leaf_change), 2 + axis, pixels);
    }

    struct ssa sizes = screen_sizes(edit);
    struct ssa nearness = emit_fma(out, emit_pick(out, sizes, "z"), read->depth, emit_pick(out, sizes, "w"));
    const struct site_variables *variables = variables_of(edit, (uint32_t)(site - edit->shader->screen.sites));
    emit_store(out, variables->change, emit_join(out, change, rho));
    emit_store(out, variables->leaves, leaves);
    emit_store(out, variables->place, emit_join(out, place, nearness));
}

void edit_note_input_depth(struct edit *edit, const struct depth_site *site, struct ssa depth)
{
    struct emitter *out = &edit->out;
    struct depth_read read = {.depth = depth, .valid = emit_constant(out, SCALAR_BOOL, true)};
    read.units = read.game_size = emit_pick(out, screen_sizes(edit), "xy");
    read.asked = read.uv = emit_divide(out, emit_pick(out, edit_game_frag_coord(edit), "xy"), read.game_size);
    edit_note_depth(edit, site, &read);
}

/* Returns none where the leaf cannot be followed, and narrows `valid` where only the GPU can tell. */
static struct ssa leaf_change(struct edit *edit, const struct leaf *leaf, struct ssa change, struct ssa leaves,
                              struct ssa *valid)
{
    struct emitter *out = &edit->out;
    switch (leaf->kind) {
    case LEAF_DEPTH:
        return emit_pick(out, change, "z");
    case LEAF_FRACTION:
        return emit_component(out, change, leaf->axis);
    case LEAF_COORDINATE:
        return emit_component(out, leaves, leaf->axis);
    case LEAF_PIXEL:
        return emit_component(out, leaves, 2u + leaf->axis);
    default:
        break;
    }
    const struct varying_gradient *gradient = gradient_of(edit, leaf->variable);
    if (!gradient)
        return (struct ssa){0};
    *valid = emit_and(out, *valid, emit_load(out, gradient->follows_screen));
    struct ssa across = emit_component(out, emit_load(out, gradient->across), leaf->axis);
    struct ssa down = emit_component(out, emit_load(out, gradient->down), leaf->axis);
    return emit_dot(out, emit_join(out, across, down), emit_pick(out, leaves, "zw"));
}

static struct ssa unproject(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    for (int i = 0; i < PATCH_LEAVES; i++)
        if (patch->leaves[i].kind == LEAF_VARYING && !gradient_of(edit, patch->leaves[i].variable))
            return value;
    const struct site_variables *variables = variables_of(edit, patch->site);
    struct ssa change = emit_load(out, variables->change);
    struct ssa leaves = emit_load(out, variables->leaves);
    struct ssa valid = emit_constant(out, SCALAR_BOOL, true);
    struct ssa sum = emit_multiply(out, value, emit_pick(out, change, "w"));
    for (int i = 0; i < PATCH_LEAVES && patch->leaves[i].kind != LEAF_NONE; i++) {
        struct ssa term = leaf_change(edit, &patch->leaves[i], change, leaves, &valid);
        sum = emit_fma(out, edit_uniform(edit, patch->leaves[i].factor), term, sum);
    }
    return emit_select(out, valid, sum, value);
}

/* The game's FragCoord for this fragment's point, kept within the game's view: no list exists beyond it. */
static struct ssa tile_coordinate(struct edit *edit, const struct patch *patch)
{
    struct emitter *out = &edit->out;
    const struct site_variables *variables = variables_of(edit, patch->site);
    struct ssa change = emit_load(out, variables->change);
    struct ssa rho = emit_glsl2(out, GLSLstd450FMax, emit_pick(out, change, "w"), emit_float(out, 1e-6f));
    unsigned axis = patch->leaves[0].axis;
    struct ssa game = emit_add(out, emit_component(out, emit_load(out, variables->place), axis),
                               emit_divide(out, emit_component(out, change, axis), rho));
    game = emit_glsl2(out, GLSLstd450FMax, game, emit_float(out, 0));
    game = emit_glsl2(out, GLSLstd450FMin, game, emit_float(out, axis == 2 ? 1 : 0.9999f));
    return axis == 2 ? game : emit_multiply(out, game, emit_component(out, screen_sizes(edit), axis));
}

static struct ssa tile(struct edit *edit, const struct patch *patch, struct ssa value)
{
    struct emitter *out = &edit->out;
    struct ssa game = tile_coordinate(edit, patch);
    struct ssa moved;
    if (patch->kind == PATCH_TILE_INDEX) {
        moved = emit_bitcast(out, emit_convert(out, game, SCALAR_INT), value.kind);
    } else {
        struct ssa own = emit_component(out, edit_game_frag_coord(edit), patch->leaves[0].axis);
        moved = emit_fma(out, edit_uniform(edit, patch->leaves[0].factor), emit_subtract(out, game, own), value);
    }
    return emit_select(out, edit_stereo(edit), moved, value);
}

static void keep_divisor(struct edit *edit, const struct patch *patch, struct ssa w)
{
    struct emitter *out = &edit->out;
    struct ssa weight = emit_float(out, 1);
    if (patch->site != SITE_SKY)
        weight = emit_pick(out, emit_load(out, variables_of(edit, patch->site)->place), "w");
    emit_store(out, emit_private(out, &edit->divisor, SCALAR_FLOAT, 2), emit_join(out, w, weight));
}

struct ssa edit_project(struct edit *edit, struct ssa uv, const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    struct ssa divisor = emit_load(out, emit_private(out, &edit->divisor, SCALAR_FLOAT, 2));
    struct ssa w = emit_pick(out, divisor, "x");
    struct ssa game = emit_join(out, emit_multiply(out, uv, w), divisor);
    struct ssa eye = emit_block_transform(out, SCREEN(to_eye), eye_rows(edit), game);

    /* An unscaled image with eyes may be a shadow map, which is read the same way but with the light's w. */
    struct ssa follows = shape->scaled;
    if (edit->reader->stage == SPIRV_FRAGMENT) {
        struct ssa own = emit_multiply(out, emit_pick(out, eye, "w"), emit_pick(out, edit_game_frag_coord(edit), "w"));
        struct ssa same_w = emit_near(out, own, emit_float(out, 1), emit_float(out, 0.02f));
        follows = emit_or(out, follows, emit_and(out, shape->has_eyes, same_w));
    }
    struct ssa parallel = emit_near(out, w, emit_float(out, 1), emit_float(out, 1e-5f));
    follows = emit_and(out, follows, emit_unary(out, SpvOpLogicalNot, parallel));
    return emit_select(out, follows, emit_divide(out, emit_pick(out, eye, "xy"), emit_pick(out, eye, "w")), uv);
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
    if (!operand.id || operand.kind == SCALAR_BOOL ||
        (operand.kind == SCALAR_FLOAT) == (patch->kind == PATCH_TILE_INDEX))
        return;
    struct ssa value = emit_component(out, operand, patch->component);
    if (patch->kind == PATCH_DIVISOR) {
        keep_divisor(edit, patch, value);
        return;
    }
    value = patch->kind == PATCH_UNPROJECT ? unproject(edit, patch, value) : tile(edit, patch, value);
    draft->words[patch->word] = emit_with_component(out, operand, patch->component, value).id;
}

bool edit_apply_patches(struct edit *edit, struct draft *draft)
{
    struct emitter *out = &edit->out;
    const struct screen_plan *plan = &edit->shader->screen;
    struct ssa result = {0};
    edit_forget_uniforms(edit);
    for (uint32_t i = edit->next_patch; i < plan->patch_count && plan->patches[i].at == draft->at; i++) {
        const struct patch *patch = &plan->patches[i];
        if (patch->kind == PATCH_PHASE) {
            if (!result.id) {
                struct ssa pixel = draft_operand(edit, draft, 3);
                result = emit_value(out, draft->op, SCALAR_FLOAT, pixel.size, WORDS(pixel.id));
            }
            struct ssa pixel = pixel_in_phase(edit, patch, emit_component(out, result, patch->component));
            result = emit_with_component(out, result, patch->component, pixel);
        } else if (patch->kind != PATCH_PROJECT) {
            patch_operand(edit, draft, patch);
        }
    }
    if (result.id)
        draft_replace(edit, draft, result);
    return !result.id;
}

static void measure_gradient(struct edit *edit, const struct varying_gradient *gradient)
{
    struct emitter *out = &edit->out;
    struct ssa value = emit_load(out, (struct ssa){gradient->variable, SCALAR_FLOAT, gradient->across.size});
    struct ssa scale = edit_scale(edit);
    struct ssa across = emit_multiply(out, emit_unary(out, SpvOpDPdx, value), emit_pick(out, scale, "x"));
    struct ssa down = emit_multiply(out, emit_unary(out, SpvOpDPdy, value), emit_pick(out, scale, "y"));
    emit_store(out, gradient->across, across);
    emit_store(out, gradient->down, down);
    /* One that hardly changes over the screen is a colour or a light's direction, not a ray. */
    struct ssa spread = emit_add(out, emit_dot(out, across, across), emit_dot(out, down, down));
    struct ssa floor = emit_multiply(out, emit_dot(out, value, value), emit_float(out, 1e-12f));
    struct ssa varies = emit_binary(out, SpvOpFOrdGreaterThan, spread, floor);
    emit_store(out, gradient->follows_screen, emit_and(out, varies, edit_fragment_is_2d(edit)));
}

void edit_prepare_screen(struct edit *edit)
{
    struct emitter *out = &edit->out;
    for (int i = 0; i < EDIT_MAX_VARYINGS && edit->gradients[i].variable; i++)
        measure_gradient(edit, &edit->gradients[i]);
    if (edit->divisor.id)
        emit_store(out, edit->divisor, emit_float(out, 1));
    for (uint32_t i = 0; i < edit->shader->screen.site_count; i++) {
        const struct site_variables *variables = &edit->sites[i];
        if (!variables->change.id)
            continue;
        if (i < SITE_FIRST_READ && edit->reader->stage == SPIRV_FRAGMENT) {
            edit_note_input_depth(edit, &edit->shader->screen.sites[i],
                                  emit_pick(out, edit_game_frag_coord(edit), "z"));
            continue;
        }
        emit_store(out, variables->leaves, emit_float(out, 0));
        emit_store(out, variables->place, emit_float(out, 0));
        emit_store(out, variables->change,
                   emit_with_component(out, emit_load(out, variables->place), 3, emit_float(out, 1)));
    }
}
