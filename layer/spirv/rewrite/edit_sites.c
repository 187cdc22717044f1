/* Works out, where a shader reads the scene, how that position differs between the eye's view and the game's. */
#include "spirv/rewrite/edit.h"

#define SCREEN(member) offsetof(struct eye_block, screen.member)

const struct depth_site *edit_site_at(const struct edit *edit, uint32_t at)
{
    const struct screen_space_plan *plan = &edit->shader->screen;
    for (uint32_t i = SITE_FIRST_READ; i < plan->site_count; i++)
        if (plan->sites[i].at == at)
            return edit->used_sites >> plan->sites[i].slot & 1 ? &plan->sites[i] : NULL;
    return NULL;
}

const struct site_variables *edit_site_variables(struct edit *edit, uint32_t site)
{
    struct site_variables *variables = &edit->sites[edit->shader->screen.sites[site].slot];
    emit_private(&edit->out, &variables->change, SCALAR_FLOAT, 4);
    emit_private(&edit->out, &variables->leaves, SCALAR_FLOAT, 4);
    emit_private(&edit->out, &variables->point, SCALAR_FLOAT, 4);
    emit_private(&edit->out, &variables->probe, SCALAR_FLOAT, 2);
    return variables;
}

const struct varying_gradient *edit_gradient(struct edit *edit, const struct leaf *leaf)
{
    struct emitter *out = &edit->out;
    uint32_t indices[READER_MAX_NESTING];
    uint32_t type = reader_pointee(edit->reader, leaf->variable);
    uint32_t scalar = leaf->vector;
    reader_path_to_vector(edit->reader, &type, &scalar, indices);
    struct ssa vector = ssa_typed(edit->reader, leaf->variable, type);
    if (!edit_follows_varyings(edit) || edit->reader->stage != SPIRV_FRAGMENT || !vector.id)
        return NULL;
    for (int i = 0; i < EDIT_MAX_VARYINGS; i++) {
        struct varying_gradient *gradient = &edit->gradients[i];
        if (gradient->variable && (gradient->variable != leaf->variable || gradient->vector != leaf->vector))
            continue;
        gradient->variable = leaf->variable;
        gradient->vector = leaf->vector;
        emit_private(out, &gradient->across, SCALAR_FLOAT, vector.size);
        emit_private(out, &gradient->down, SCALAR_FLOAT, vector.size);
        emit_private(out, &gradient->follows_screen, SCALAR_BOOL, 1);
        return gradient;
    }
    edit->give_ups |= 1u << SPIRV_MANY_RAYS;
    return NULL;
}

struct ssa edit_eye_rows(struct edit *edit)
{
    return emit_multiply(&edit->out, edit_view(edit), emit_uint(&edit->out, 4));
}

struct ssa edit_screen_sizes(struct edit *edit)
{
    return emit_block(&edit->out, SCREEN(size), NO_ROWS);
}

struct ssa edit_inverse_depth(struct edit *edit, struct ssa depth)
{
    struct ssa sizes = edit_screen_sizes(edit);
    return emit_fma(&edit->out, emit_pick(&edit->out, sizes, "z"), depth, emit_pick(&edit->out, sizes, "w"));
}

/* How far the target's pixel moves when the depth's texture coordinate does. The target may be smaller than the depth
 * image, or upside down beside it. */
static struct ssa pixel_change(struct edit *edit, const struct leaf *leaf, int axis, struct ssa leaf_change,
                               struct ssa fallback)
{
    struct emitter *out = &edit->out;
    if (leaf->kind == LEAF_PIXEL)
        return leaf_change;
    const struct varying_gradient *gradient = leaf->kind == LEAF_VARYING ? edit_gradient(edit, leaf) : NULL;
    if (!gradient)
        return fallback;
    struct ssa rate = emit_component(out, emit_load(out, axis ? gradient->down : gradient->across), leaf->axis);
    return emit_select(out, emit_near(out, rate, emit_float(out, 0), emit_float(out, 1e-7f)), fallback,
                       emit_divide(out, leaf_change, rate));
}

/* The game's w and the eye's of the fragment itself, taken to lie at `uv`. Zero for 2D, which lies nowhere. */
static struct ssa own_probe(struct edit *edit, struct ssa uv)
{
    struct emitter *out = &edit->out;
    if (edit->reader->stage != SPIRV_FRAGMENT)
        return emit_float(out, 0);
    struct ssa own = emit_pick(out, edit_game_frag_coord(edit), "zw");
    struct ssa inverse_w = emit_pick(out, own, "y");
    struct ssa point = emit_with_component(out, emit_join(out, uv, own), 3, emit_float(out, 1));
    struct ssa rho = emit_pick(out, emit_block_transform(out, SCREEN(to_game), edit_eye_rows(edit), point), "w");
    struct ssa probe = emit_divide(out, emit_join(out, rho, emit_float(out, 1)), inverse_w);
    return emit_select(out, emit_near(out, inverse_w, emit_float(out, 1), emit_float(out, 1e-6f)), emit_float(out, 0),
                       probe);
}

struct ssa edit_leaf_changes(struct edit *edit, const struct depth_site *site, const struct depth_read *read,
                             struct ssa coordinate, struct ssa point)
{
    struct emitter *out = &edit->out;
    struct ssa leaves =
        emit_join(out, emit_multiply(out, coordinate, read->units), emit_multiply(out, point, read->game_size));
    for (int axis = 0; axis < 2; axis++) {
        const struct leaf *leaf = &site->coordinates[axis];
        if (leaf->kind == LEAF_NONE)
            continue;
        struct ssa leaf_change = emit_divide(out, emit_component(out, leaves, axis), edit_uniform(edit, leaf->factor));
        struct ssa pixels = pixel_change(edit, leaf, axis, leaf_change, emit_component(out, leaves, 2 + axis));
        leaves = emit_with_component(out, emit_with_component(out, leaves, axis, leaf_change), 2 + axis, pixels);
    }
    return leaves;
}

struct ssa edit_note_depth(struct edit *edit, const struct depth_site *site, struct depth_read read)
{
    struct emitter *out = &edit->out;
    struct ssa zero = emit_float(out, 0);
    edit_forget_uniforms(edit);
    bool converts = edit_converts_depth(edit, site);
    struct ssa seen = converts ? edit_convert_depth(edit, site, &read) : read.depth;
    struct ssa point = emit_join(out, read.uv, read.depth);
    struct ssa eye = emit_join(out, point, emit_float(out, 1));
    size_t matrix = site->linear && !converts ? SCREEN(sky_to_game) : SCREEN(to_game);
    struct ssa game = emit_block_transform(out, matrix, edit_eye_rows(edit), eye);
    struct ssa rho = emit_select(out, read.valid, emit_pick(out, game, "w"), emit_float(out, 1));
    struct ssa change = emit_subtract(out, emit_pick(out, game, "xyz"), emit_multiply(out, point, rho));
    change = emit_select(out, read.valid, change, zero);
    struct ssa moved = emit_pick(out, change, "xy");
    struct ssa coordinate = moved;
    if (read.uv.id != read.asked.id)
        coordinate = emit_fma(out, emit_subtract(out, read.uv, read.asked), rho, moved);

    struct ssa inverse_w = edit_inverse_depth(edit, read.depth);
    const struct site_variables *variables = edit_site_variables(edit, (uint32_t)(site - edit->shader->screen.sites));
    emit_store(out, variables->change, emit_join(out, change, rho));
    emit_store(out, variables->leaves, edit_leaf_changes(edit, site, &read, coordinate, moved));
    emit_store(out, variables->point, emit_join(out, point, inverse_w));
    struct ssa probe = read.probe.id ? read.probe : own_probe(edit, read.uv);
    emit_store(out, variables->probe, emit_select(out, read.valid, probe, zero));
    return seen;
}

struct ssa edit_note_input_depth(struct edit *edit, const struct depth_site *site, struct ssa depth)
{
    struct emitter *out = &edit->out;
    struct depth_read read = {.depth = depth, .valid = emit_constant(out, SCALAR_BOOL, true)};
    read.units = read.game_size = emit_pick(out, edit_screen_sizes(edit), "xy");
    read.asked = read.uv = emit_divide(out, emit_pick(out, edit_game_frag_coord(edit), "xy"), read.game_size);
    return edit_note_depth(edit, site, read);
}

/* The test in the eye's view fails for a position that is distorted or turned over, and the test in the game's view for
 * a target that is smaller than the scene's, so either will do. */
static struct ssa is_own_w(struct edit *edit, struct ssa game_w, struct ssa eye_w)
{
    struct emitter *out = &edit->out;
    struct ssa fragment = edit_game_frag_coord(edit);
    struct ssa uv = emit_divide(out, emit_pick(out, fragment, "xy"), emit_pick(out, edit_screen_sizes(edit), "xy"));
    struct ssa own = own_probe(edit, uv);
    struct ssa tolerance = emit_multiply(out, emit_pick(out, own, "y"), emit_float(out, 0.002f));
    struct ssa same = emit_near(out, emit_join(out, game_w, eye_w), own, tolerance);
    return emit_or(out, emit_pick(out, same, "x"), emit_pick(out, same, "y"));
}

struct ssa edit_project(struct edit *edit, const struct patch *patch, struct ssa uv, const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    struct ssa variable = emit_private(out, &edit->divisors[patch->divisor], SCALAR_FLOAT, 4);
    struct ssa divisor = emit_pick(out, emit_load(out, variable), "xy");
    struct ssa w = emit_pick(out, divisor, "x");
    struct ssa game = emit_join(out, emit_multiply(out, uv, w), divisor);
    struct ssa eye =
        emit_block_transform(out, patch->history ? SCREEN(to_last_eye) : SCREEN(to_eye), edit_eye_rows(edit), game);
    struct ssa eye_w = emit_pick(out, eye, "w");

    /* An image with eyes may be a shadow map, which is read the same way but with the light's w. */
    struct ssa follows = shape->scaled;
    if (edit->reader->stage == SPIRV_FRAGMENT) {
        struct ssa stay = emit_pick(out, emit_block(out, offsetof(struct eye_block, depth_slope), NO_ROWS), "z");
        struct ssa moved = emit_and(out, shape->has_eyes, emit_binary(out, SpvOpFOrdEqual, stay, emit_float(out, 0)));
        struct ssa same_w = emit_and(out, emit_or(out, shape->scaled, moved), is_own_w(edit, w, eye_w));
        follows = patch->own_point ? same_w : emit_or(out, follows, same_w);
    }
    /* A w of 1 is a parallel light's, or that of a plain texture coordinate with four components. */
    struct ssa parallel = emit_near(out, w, emit_float(out, 1), emit_float(out, 1e-6f));
    follows = emit_and(out, follows, emit_unary(out, SpvOpLogicalNot, parallel));
    struct ssa probe = emit_divide(out, emit_join(out, w, eye_w), emit_pick(out, divisor, "y"));
    emit_store(out, variable, emit_join(out, divisor, emit_select(out, follows, probe, emit_float(out, 0))));
    struct ssa moved = emit_divide(out, emit_pick(out, eye, "xy"), eye_w);
    return emit_select(out, follows, emit_subtract(out, moved, uv), emit_float(out, 0));
}

struct ssa edit_load_varying(struct edit *edit, uint32_t variable, uint32_t vector)
{
    struct emitter *out = &edit->out;
    uint32_t operands[1 + READER_MAX_NESTING] = {variable};
    uint32_t type = reader_pointee(edit->reader, variable);
    uint32_t scalar = vector;
    uint32_t length = reader_path_to_vector(edit->reader, &type, &scalar, operands + 1);
    for (uint32_t i = 1; i <= length; i++)
        operands[i] = emit_uint(out, operands[i]).id;
    uint32_t pointer = variable;
    if (length)
        pointer = emit_result(out, SpvOpAccessChain, emit_pointer_type(out, SpvStorageClassInput, type), operands,
                              1 + length);
    return emit_load(out, ssa_typed(edit->reader, pointer, type));
}

struct ssa edit_shorten_steps(struct edit *edit, const struct patch *patch, struct ssa uv,
                              const struct image_shape *shape)
{
    const float longest_step = 16; /* a shared function may be asked for any place */
    struct emitter *out = &edit->out;
    struct ssa game_size = emit_divide(out, shape->size, shape->scale);
    for (unsigned axis = 0; axis < 2; axis++) {
        const struct leaf *leaf = &patch->leaves[axis];
        const struct leaf *step = &patch->leaves[2 + axis];
        if (leaf->kind == LEAF_NONE)
            continue;
        struct ssa own = leaf->kind == LEAF_PIXEL ? edit_game_frag_coord(edit)
                                                  : edit_load_varying(edit, leaf->variable, leaf->vector);
        own = emit_multiply(out, emit_component(out, own, leaf->axis), edit_uniform(edit, leaf->factor));
        struct ssa asked = emit_component(out, uv, axis);
        struct ssa size = emit_component(out, game_size, axis);
        struct ssa in_texels = emit_near(out, asked, own, emit_divide(out, emit_float(out, longest_step), size));
        if (step->kind == LEAF_PIXEL) {
            struct ssa texels =
                emit_glsl1(out, GLSLstd450FAbs, emit_multiply(out, edit_uniform(edit, step->factor), size));
            in_texels = emit_and(out, in_texels, emit_near(out, texels, emit_float(out, 1), emit_float(out, 0.02f)));
        }
        struct ssa real = emit_add(
            out, own, emit_divide(out, emit_subtract(out, asked, own), emit_component(out, shape->scale, axis)));
        uv = emit_with_component(out, uv, axis, emit_select(out, emit_and(out, in_texels, shape->scaled), real, asked));
    }
    return uv;
}

static void measure_gradient(struct edit *edit, const struct varying_gradient *gradient)
{
    struct emitter *out = &edit->out;
    struct ssa value = edit_load_varying(edit, gradient->variable, gradient->vector);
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

static void note_invocation(struct edit *edit, const struct depth_site *site)
{
    struct emitter *out = &edit->out;
    struct image_shape shape = edit_image_shape(edit, edit->shader->screen.target);
    struct ssa real;
    struct ssa next;
    edit_phase_pixel(edit, emit_convert(out, edit_invocation_pixel(edit), SCALAR_FLOAT), shape.scale, &real, &next);
    struct depth_read read = {.depth = emit_float(out, 0), .valid = shape.scaled};
    read.units = read.game_size = emit_divide(out, shape.size, shape.scale);
    read.asked = read.uv = emit_divide(out, emit_add(out, real, emit_float(out, 0.5f)), shape.size);
    edit_note_depth(edit, site, read);
}

void edit_prepare_screen_space(struct edit *edit)
{
    struct emitter *out = &edit->out;
    for (int i = 0; i < EDIT_MAX_VARYINGS && edit->gradients[i].variable; i++)
        measure_gradient(edit, &edit->gradients[i]);
    if (edit->view_ray_leaf)
        edit_measure_view_ray(edit);
    if (edit->ends.id)
        emit_store(out, edit->ends, emit_float(out, 0));
    if (edit->muted.id)
        emit_store(out, edit->muted, emit_uint(out, 0));
    for (int i = 0; i < SHADER_FRACTIONS; i++)
        if (edit->fractions[i].id)
            emit_store(out, edit->fractions[i], emit_float(out, 0.5f));
    for (int i = 0; i < SHADER_DIVISORS; i++)
        if (edit->divisors[i].id)
            emit_store(out, edit->divisors[i], emit_float(out, 1));
    for (uint32_t i = 0; i < edit->shader->screen.site_count; i++) {
        const struct site_variables *variables = &edit->sites[i];
        if (!variables->change.id)
            continue;
        if (i < SITE_FIRST_READ && edit->reader->stage == SPIRV_FRAGMENT) {
            edit_note_input_depth(edit, &edit->shader->screen.sites[i],
                                  emit_pick(out, edit_game_frag_coord(edit), "z"));
            continue;
        }
        if (i == SITE_SKY && edit->shader->screen.target) {
            note_invocation(edit, &edit->shader->screen.sites[i]);
            continue;
        }
        emit_store(out, variables->probe, emit_float(out, 0));
        emit_store(out, variables->leaves, emit_float(out, 0));
        emit_store(out, variables->point, emit_float(out, 0));
        emit_store(out, variables->change,
                   emit_with_component(out, emit_load(out, variables->point), 3, emit_float(out, 1)));
    }
}
