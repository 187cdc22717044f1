/* Image instructions: each gains the eye's layer, and those that count in pixels count in the game's. */
#include "spirv/rewrite/edit.h"

#define UNSCALED_LAYERS 3 /* real ones for each of the game's; a scaled image has one of the game's */

enum image_access {
    USE_NONE,
    USE_SAMPLE,
    USE_FETCH,
    USE_WRITE,
    USE_POINTER,
    USE_SIZE
};

struct image_op {
    uint8_t use;
    uint8_t image_word; /* the coordinate follows it */
    bool compares;
    bool projects;
};

static struct image_op image_op(uint32_t op)
{
    switch (op) {
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageSparseSampleImplicitLod:
    case SpvOpImageSparseSampleExplicitLod:
    case SpvOpImageSparseGather:
        return (struct image_op){USE_SAMPLE, 3};
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageDrefGather:
    case SpvOpImageSparseSampleDrefImplicitLod:
    case SpvOpImageSparseSampleDrefExplicitLod:
    case SpvOpImageSparseDrefGather:
        return (struct image_op){USE_SAMPLE, 3, .compares = true};
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjExplicitLod:
        return (struct image_op){USE_SAMPLE, 3, .projects = true};
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
        return (struct image_op){USE_SAMPLE, 3, .compares = true, .projects = true};
    case SpvOpImageFetch:
    case SpvOpImageRead:
    case SpvOpImageSparseFetch:
    case SpvOpImageSparseRead:
        return (struct image_op){USE_FETCH, 3};
    case SpvOpImageWrite:
        return (struct image_op){USE_WRITE, 1};
    case SpvOpImageTexelPointer:
        return (struct image_op){USE_POINTER, 3};
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
        return (struct image_op){USE_SIZE, 3};
    default:
        return (struct image_op){USE_NONE};
    }
}

bool edit_is_image_op(uint32_t op)
{
    return image_op(op).use != USE_NONE;
}

bool edit_is_listed(const struct edit *edit, uint32_t image, uint32_t mask)
{
    return mask && mask & shader_image_set(edit->shader, image);
}

/* The image itself, from a sampled image or a pointer to either. `pointer` is loaded in place of the latter. */
static uint32_t plain_image(struct edit *edit, uint32_t image, uint32_t pointer, struct inst type)
{
    const struct reader *reader = edit->reader;
    if (reader_def(reader, image).op == SpvOpSampledImage)
        image = inst_word(reader_def(reader, image), 3);
    uint32_t plain = image;
    struct inst holder = reader_type_of(reader, image);
    if (holder.op == SpvOpTypePointer) {
        plain = emit_result(&edit->out, SpvOpLoad, edit_renamed(edit, inst_word(holder, 3)), WORDS(pointer));
        holder = reader_def(reader, inst_word(holder, 3));
    }
    if (holder.op == SpvOpTypeSampledImage)
        plain = emit_result(&edit->out, SpvOpImage, edit_renamed(edit, inst_word(type, 1)), WORDS(plain));
    if (plain != image)
        edit_inherit_non_uniform(edit, image, plain);
    return plain;
}

static struct ssa dynamic_scale(struct edit *edit)
{
    return emit_pick(&edit->out, emit_block(&edit->out, offsetof(struct eye_block, dynamic_scale), NO_ROWS), "x");
}

/* An instruction that reads several images, in several calls, has the first slot that is named for any. */
static uint32_t size_slot_of(const struct edit *edit, uint32_t image)
{
    const uint32_t *slots = edit->how->image_slots;
    uint32_t named = slots[0] | slots[1] | slots[2];
    named &= named ? shader_image_set(edit->shader, image) : 0;
    uint32_t slot = 0;
    for (unsigned bit = 0; named && bit < COUNT_OF(edit->how->image_slots); bit++)
        if (slots[bit] >> __builtin_ctz(named) & 1)
            slot |= 1u << bit;
    return slot ? slot : edit->how->size_slot;
}

static struct ssa floored_size(struct emitter *out, struct ssa size, struct ssa factor)
{
    return emit_glsl2(out, GLSLstd450FMax, emit_glsl1(out, GLSLstd450Floor, emit_multiply(out, size, factor)),
                      emit_float(out, 1));
}

/* `whole` becomes the real size, of which the shape has the part that is drawn to. */
static struct image_shape shape_of(struct edit *edit, uint32_t image, uint32_t pointer, struct ssa *whole)
{
    struct emitter *out = &edit->out;
    struct inst type = reader_image_type(edit->reader, reader_id(edit->reader, image)->type);
    edit->queries_images = true;
    const uint32_t operands[] = {plain_image(edit, image, pointer, type), emit_uint(out, 0).id};
    bool has_levels = inst_word(type, IMAGE_SAMPLED) == 1 && !inst_word(type, IMAGE_MS);
    struct ssa extent = emit_value(out, has_levels ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize, SCALAR_UINT, 3,
                                   operands, 1 + has_levels);
    struct ssa layers = emit_pick(out, extent, "z");

    struct image_shape shape = {.size_slot = size_slot_of(edit, image)};
    shape.size = *whole = emit_convert(out, emit_pick(out, extent, "xy"), SCALAR_FLOAT);
    shape.has_eyes = emit_binary(out, SpvOpUGreaterThan, layers, emit_uint(out, 1));
    struct ssa unscaled_size = edit_scale_at(edit, shape.size_slot, offsetof(struct eye_scales, unscaled_size));
    struct ssa is_unscaled_scene = emit_all(out, emit_binary(out, SpvOpFOrdEqual, shape.size, unscaled_size));
    shape.scaled = emit_or(out, emit_binary(out, SpvOpIEqual, layers, emit_uint(out, 2)),
                           emit_and(out, shape.has_eyes, is_unscaled_scene));
    if (inst_word(type, IMAGE_ARRAYED))
        shape.layers = emit_divide(out, emit_add(out, layers, emit_uint(out, 1)), emit_uint(out, UNSCALED_LAYERS));
    struct ssa scale = edit_scale_at(edit, shape.size_slot, offsetof(struct eye_scales, drawn));
    shape.scale = emit_select(out, shape.scaled, scale, emit_float(out, 1));
    if (edit->how->has_dynamic_resolution)
        shape.size = emit_select(out, shape.scaled, floored_size(out, shape.size, dynamic_scale(edit)), shape.size);
    return shape;
}

/* The game's own access chain may not have run yet, so a chain from shader_image_name is made again. */
static uint32_t pointer_here(struct edit *edit, uint32_t image)
{
    const struct spirv_shader *shader = edit->shader;
    int index = shader_image_index(shader, image);
    if (index < 0 || shader->elements.chains[index] != image || !shader->screen.patch_count)
        return image;
    struct ssa element = emit_bitcast(&edit->out, edit_uniform(edit, shader->elements.gpu_nodes[index]), SCALAR_UINT);
    return emit_result(&edit->out, SpvOpAccessChain, edit_renamed(edit, reader_id(edit->reader, image)->type),
                       WORDS(shader->image_variables[index], element.id));
}

struct image_shape edit_image_shape(struct edit *edit, uint32_t image)
{
    return shape_of(edit, image, pointer_here(edit, image), &(struct ssa){0});
}

static struct ssa whole_scale(struct edit *edit, const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    if (!edit->how->has_dynamic_resolution)
        return shape->scale;
    struct ssa scale = edit_scale_at(edit, shape->size_slot, offsetof(struct eye_scales, whole));
    return emit_select(out, shape->scaled, scale, emit_float(out, 1));
}

static struct ssa game_size(struct edit *edit, const struct image_shape *shape, struct ssa whole)
{
    struct emitter *out = &edit->out;
    struct ssa size = emit_glsl1(out, GLSLstd450RoundEven, emit_divide(out, whole, whole_scale(edit, shape)));
    return emit_glsl2(out, GLSLstd450FMax, size, emit_float(out, 1));
}

static struct ssa size_at_level(struct emitter *out, struct ssa size, struct ssa level)
{
    size = emit_convert(out, size, SCALAR_INT);
    if (!level.id)
        return size;
    size = emit_binary(out, SpvOpShiftRightLogical, size, level);
    return emit_glsl2(out, GLSLstd450SMax, size, emit_constant(out, SCALAR_INT, 1));
}

static void query_size(struct edit *edit, const struct draft *draft)
{
    struct emitter *out = &edit->out;
    struct ssa whole;
    struct image_shape shape = shape_of(edit, draft->words[3], draft->words[3], &whole);
    struct ssa level = draft->op == SpvOpImageQuerySizeLod ? draft_operand(edit, draft, 4) : (struct ssa){0};
    struct ssa size = size_at_level(out, game_size(edit, &shape, whole), level);
    if (shape.layers.id)
        size = emit_join(out, size, emit_bitcast(out, shape.layers, SCALAR_INT));
    draft_replace(edit, draft, size);
}

static void note_scene_read(struct edit *edit, const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    if (edit->read_scene.id)
        emit_store(out, edit->read_scene, emit_or(out, emit_load(out, edit->read_scene), shape->scaled));
}

/* Writes the instruction. At a depth site, what it read is noted, and may be replaced. `read` is NULL for an input
 * attachment. */
static void emit_read(struct edit *edit, const struct draft *draft, const struct depth_site *site,
                      struct depth_read *read)
{
    struct emitter *out = &edit->out;
    struct ssa texel = ssa_typed(edit->reader, draft->words[2], draft->words[1]);
    if (!site || !texel.id || texel.kind != SCALAR_FLOAT) {
        draft_emit(edit, draft);
        return;
    }
    struct draft inner = *draft;
    texel.id = inner.words[2] = emit_id(out);
    draft_emit(edit, &inner);
    struct ssa depth = emit_component(out, texel, 0);
    if (read)
        read->depth = depth;
    struct ssa seen = read ? edit_note_depth(edit, site, *read) : edit_note_input_depth(edit, site, depth);
    draft_replace(edit, draft, seen.id == depth.id ? texel : emit_with_component(out, texel, 0, seen));
}

/* Where an image operand stands, or 0. Bias, Lod and Grad are the only ones that come before the offsets. */
static uint32_t operand_word(const struct draft *draft, uint32_t mask_word, uint32_t bit)
{
    uint32_t mask = mask_word < draft->count ? draft->words[mask_word] : 0;
    uint32_t before = mask & (bit - 1);
    uint32_t word = mask_word + 1 + (uint32_t)__builtin_popcount(before) + !!(before & SpvImageOperandsGradMask);
    return mask & bit && word < draft->count ? word : 0;
}

/* The size of the level that a sample names, or else of the first. */
static struct ssa sampled_size(struct edit *edit, const struct draft *draft, uint32_t mask_word, struct ssa size)
{
    struct emitter *out = &edit->out;
    uint32_t word = operand_word(draft, mask_word, SpvImageOperandsLodMask);
    struct inst given = reader_def(edit->reader, word ? draft->words[word] : 0);
    struct ssa lod = word ? draft_operand(edit, draft, word) : (struct ssa){0};
    if (!lod.id || (given.op == SpvOpConstant && !inst_word(given, 3)))
        return size;
    struct inst type = reader_image_type(edit->reader, reader_id(edit->reader, draft->words[3])->type);
    uint32_t image = plain_image(edit, draft->words[3], draft->words[3], type);
    struct ssa levels = emit_value(out, SpvOpImageQueryLevels, SCALAR_INT, 1, &image, 1);
    struct ssa last = emit_subtract(out, emit_convert(out, levels, SCALAR_FLOAT), emit_float(out, 1));
    lod = emit_glsl2(out, GLSLstd450FMin, emit_glsl1(out, GLSLstd450Ceil, lod), last);
    lod = emit_glsl2(out, GLSLstd450FMax, lod, emit_float(out, 0));
    return emit_convert(out, size_at_level(out, size, emit_convert(out, lod, SCALAR_INT)), SCALAR_FLOAT);
}

/* Moves a coordinate into the corner of a scaled image that is drawn to, and clamps it to that corner's edge. */
static struct ssa within_dynamic_scale(struct edit *edit, const struct draft *draft, struct image_op op, struct ssa uv,
                                       const struct image_shape *shape, struct ssa whole)
{
    struct emitter *out = &edit->out;
    bool gathers = draft->op == SpvOpImageGather || draft->op == SpvOpImageDrefGather ||
                   draft->op == SpvOpImageSparseGather || draft->op == SpvOpImageSparseDrefGather;
    uint32_t mask_word = op.compares || gathers ? 6 : 5;
    struct ssa scale = dynamic_scale(edit);
    whole = sampled_size(edit, draft, mask_word, whole);
    struct ssa drawn = floored_size(out, whole, scale);
    /* A gather at a texel's very centre takes the next one too. */
    struct ssa high = emit_subtract(out, drawn, emit_float(out, gathers ? 0.51f : 0.5f));
    struct ssa low = emit_float(out, 0.5f);
    uint32_t word = operand_word(draft, mask_word, SpvImageOperandsConstOffsetMask);
    word = word ? word : operand_word(draft, mask_word, SpvImageOperandsOffsetMask);
    struct ssa offset = word ? draft_operand(edit, draft, word) : (struct ssa){0};
    if (offset.id) {
        offset = emit_convert(out, offset, SCALAR_FLOAT);
        high = emit_subtract(out, high, offset);
        low = emit_subtract(out, low, offset);
    }
    struct ssa texel = emit_glsl2(out, GLSLstd450FMax, emit_multiply(out, uv, drawn), low);
    texel = emit_glsl2(out, GLSLstd450FMin, texel, high);
    struct ssa partial = emit_and(out, shape->scaled, emit_binary(out, SpvOpFOrdLessThan, scale, emit_float(out, 1)));
    return emit_select(out, partial, emit_divide(out, texel, whole), uv);
}

/* The sampler clamps the layer, so an image with one layer serves both eyes. */
static struct ssa sampled_layer(struct edit *edit, struct ssa coordinate, const struct image_shape *shape)
{
    struct emitter *out = &edit->out;
    struct ssa eye = emit_convert(out, edit_view(edit), SCALAR_FLOAT);
    if (!shape->layers.id)
        return eye;
    struct ssa last = emit_subtract(out, emit_convert(out, shape->layers, SCALAR_FLOAT), emit_float(out, 1));
    struct ssa layer = emit_glsl1(out, GLSLstd450RoundEven, emit_pick(out, coordinate, "z"));
    layer = emit_glsl2(out, GLSLstd450FMin, emit_glsl2(out, GLSLstd450FMax, layer, emit_float(out, 0)), last);
    return emit_fma(out, layer, emit_float(out, UNSCALED_LAYERS), eye);
}

static bool counts_in_pixels(const struct edit *edit, const struct draft *draft)
{
    int index = edit->how->bound.pixel_samplers ? shader_sampler_index(edit->shader, draft->original) : -1;
    return index >= 0 && edit->how->bound.pixel_samplers >> index & 1;
}

static bool is_reported(const struct edit *edit, const struct draft *draft)
{
    return edit->scene_uv.id && edit_is_listed(edit, inst_word(draft->original, 3), edit->how->feedback_images);
}

static void sample(struct edit *edit, struct draft *draft, struct image_op op, bool layered)
{
    struct emitter *out = &edit->out;
    struct ssa coordinate = draft_operand(edit, draft, 4);
    struct depth_read read = {.asked = emit_pick(out, coordinate, "xy"), .units = emit_float(out, 1)};
    if (op.projects) {
        /* Arrays cannot be sampled with projection. */
        struct ssa divisor = emit_pick(out, coordinate, "z");
        read.asked = emit_divide(out, read.asked, divisor);
        if (op.compares)
            draft->words[5] = emit_divide(out, draft_operand(edit, draft, 5), divisor).id;
        draft->op -= SpvOpImageSampleProjImplicitLod - SpvOpImageSampleImplicitLod;
    }

    const struct depth_site *site = edit_site_at(edit, draft->at);
    bool in_pixels = counts_in_pixels(edit, draft);
    const struct patch *projected = edit_patch_at(edit, draft->at, PATCH_PROJECT);
    const struct patch *steps = in_pixels ? NULL : edit_patch_at(edit, draft->at, PATCH_STEP);
    const struct patch *grid = in_pixels ? NULL : edit_patch_at(edit, draft->at, PATCH_GRID_READ);
    struct image_shape shape = {0};
    struct ssa whole = {0};
    if (layered || site || in_pixels || projected || steps || grid || edit->read_scene.id || edit->scene_uv.id ||
        edit->how->has_dynamic_resolution) {
        shape = shape_of(edit, draft->words[3], draft->words[3], &whole);
        read.game_size = game_size(edit, &shape, whole);
        read.valid = shape.scaled;
        note_scene_read(edit, &shape);
    }
    if (in_pixels) {
        read.units = read.game_size;
        read.asked = emit_divide(out, read.asked, read.game_size);
    }
    read.uv = steps ? edit_shorten_steps(edit, steps, read.asked, &shape) : read.asked;
    if (grid)
        read.uv = edit_grid_read(edit, grid, read.asked, read.uv, &shape);
    if (projected && !projected->moved)
        read.uv = emit_add(out, read.uv, edit_project(edit, projected, read.uv, &shape));
    if (projected && site)
        read.probe = emit_pick(
            out, emit_load(out, emit_private(out, &edit->divisors[projected->divisor], SCALAR_FLOAT, 4)), "zw");
    if (is_reported(edit, draft) && !op.compares)
        edit_note_scene_uv(edit, read.uv, shape.has_eyes);
    struct ssa uv =
        edit->how->has_dynamic_resolution ? within_dynamic_scale(edit, draft, op, read.uv, &shape, whole) : read.uv;
    draft->words[4] = emit_join(out, uv, sampled_layer(edit, coordinate, &shape)).id;
    emit_read(edit, draft, site, &read);
}

/* Takes a texel offset out of the instruction, as it too is in the game's pixels. */
static struct ssa take_offset(struct edit *edit, struct draft *draft, uint32_t mask_word, struct ssa pixel)
{
    uint32_t word = operand_word(draft, mask_word, SpvImageOperandsConstOffsetMask);
    word = word ? word : operand_word(draft, mask_word, SpvImageOperandsOffsetMask);
    if (!word)
        return pixel;
    pixel = emit_add(&edit->out, pixel, draft_operand(edit, draft, word));
    draft->words[mask_word] &= ~(uint32_t)(SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask);
    memmove(draft->words + word, draft->words + word + 1, (--draft->count - word) * sizeof *draft->words);
    return pixel;
}

/* A real pixel belongs to the game's pixel that holds its centre. */
static struct ssa first_real_pixel(struct emitter *out, struct ssa pixel, struct ssa scale)
{
    return emit_glsl1(out, GLSLstd450Ceil, emit_fma(out, pixel, scale, emit_float(out, -0.5f)));
}

void edit_phase_pixel(struct edit *edit, struct ssa pixel, struct ssa scale, struct ssa *real, struct ssa *next)
{
    struct emitter *out = &edit->out;
    *next = first_real_pixel(out, emit_add(out, pixel, emit_float(out, 1)), scale);
    *real = emit_add(out, first_real_pixel(out, pixel, scale), emit_convert(out, edit_phase(edit), SCALAR_FLOAT));
}

/* Where within the game's pixel a fetch lands. By default FragCoord leads back to the fragment's own real pixel. */
static struct ssa offset_within_pixel(struct edit *edit, uint32_t at)
{
    struct emitter *out = &edit->out;
    struct ssa own = edit_game_frag_coord(edit);
    struct ssa half = emit_float(out, 0.5f);
    struct ssa within =
        own.id ? emit_glsl1(out, GLSLstd450Fract, emit_pick(out, own, "xy")) : emit_join(out, half, half);
    const struct patch *patch = edit_patch_at(edit, at, PATCH_FETCH);
    for (unsigned axis = 0; patch && axis < 2; axis++) {
        const struct leaf *leaf = &patch->leaves[axis];
        if (leaf->kind == LEAF_NONE)
            continue;
        struct ssa fraction = emit_glsl1(out, GLSLstd450Fract, edit_kept_position(edit, leaf->variable));
        fraction = emit_fma(out, emit_subtract(out, fraction, half), edit_uniform(edit, leaf->factor), half);
        within = emit_with_component(out, within, axis, fraction);
    }
    return within;
}

/* The real pixel for one of the game's. In phases, `has_pixel` becomes whether there is one for this phase. */
static struct ssa real_pixel(struct edit *edit, uint32_t at, struct ssa pixel, const struct image_shape *shape,
                             struct ssa *has_pixel)
{
    struct emitter *out = &edit->out;
    struct ssa game = emit_convert(out, pixel, SCALAR_FLOAT);
    struct ssa real;
    if (edit_runs_in_phases(edit)) {
        struct ssa next;
        edit_phase_pixel(edit, game, shape->scale, &real, &next);
        *has_pixel = emit_all(out, emit_binary(out, SpvOpFOrdLessThan, real, next));
        real = emit_glsl2(out, GLSLstd450FMin, real, emit_subtract(out, next, emit_float(out, 1)));
        real = emit_glsl2(out, GLSLstd450FMax, real, emit_glsl2(out, GLSLstd450FMin, game, emit_float(out, 0)));
    } else {
        struct ssa within = offset_within_pixel(edit, at);
        real = emit_glsl1(out, GLSLstd450Floor, emit_multiply(out, emit_add(out, game, within), shape->scale));
    }
    const struct patch *grid = edit_patch_at(edit, at, PATCH_GRID_READ);
    return emit_convert(out, grid ? edit_grid_read(edit, grid, game, real, shape) : real, SCALAR_INT);
}

static bool is_guarded(const struct edit *edit, struct image_op op)
{
    return edit->effects.guarded && (op.use == USE_WRITE || op.use == USE_POINTER);
}

/* A pointer leaves `times` for the atomic that follows. */
static void emit_guarded(struct edit *edit, const struct draft *draft, struct image_op op, struct ssa times)
{
    if (op.use == USE_WRITE) {
        edit_guarded(edit, draft, times);
        return;
    }
    emit_store(&edit->out, emit_private(&edit->out, &edit->effects.texel_times, SCALAR_UINT, 1), times);
    draft_emit(edit, draft);
}

static void address_pixel(struct edit *edit, struct draft *draft, struct image_op op)
{
    struct emitter *out = &edit->out;
    uint32_t word = op.image_word + 1u;
    uint32_t mask_word = op.use == USE_FETCH ? 5 : op.use == USE_WRITE ? 4 : EDIT_MAX_WORDS;
    struct ssa whole;
    struct image_shape shape = shape_of(edit, draft->words[op.image_word], draft->words[op.image_word], &whole);
    struct ssa coordinate = draft_operand(edit, draft, word);
    struct ssa pixel = emit_bitcast(out, emit_pick(out, coordinate, "xy"), SCALAR_INT);
    uint32_t level_word = operand_word(draft, mask_word, SpvImageOperandsLodMask);
    struct ssa level = level_word ? draft_operand(edit, draft, level_word) : (struct ssa){0};
    pixel = take_offset(edit, draft, mask_word, pixel);

    struct ssa has_pixel = {0};
    struct ssa real = real_pixel(edit, draft->at, pixel, &shape, &has_pixel);
    struct ssa size = size_at_level(out, shape.size, level);
    /* The real size was rounded, so the game's last pixel may reach past it. What is past that still reads as 0. */
    if (op.use == USE_FETCH) {
        struct ssa largest = emit_divide(out, emit_add(out, whole, emit_float(out, 0.5f)), whole_scale(edit, &shape));
        largest = emit_glsl2(out, GLSLstd450FMax, largest, emit_float(out, 1));
        struct ssa inside = emit_binary(out, SpvOpSLessThan, pixel, size_at_level(out, largest, level));
        real = emit_glsl2(out, GLSLstd450SMin, real, emit_subtract(out, size, emit_constant(out, SCALAR_INT, 1)));
        real = emit_select(out, inside, real, emit_convert(out, whole, SCALAR_INT));
    }
    struct ssa layer = emit_select(out, shape.has_eyes, edit_view(edit), emit_uint(out, 0));
    if (shape.layers.id)
        layer = emit_add(out, layer,
                         emit_multiply(out, emit_bitcast(out, emit_pick(out, coordinate, "z"), SCALAR_UINT),
                                       emit_uint(out, UNSCALED_LAYERS)));
    draft->words[word] =
        emit_join(out, emit_select(out, shape.scaled, real, pixel), emit_bitcast(out, layer, SCALAR_INT)).id;

    if (op.use == USE_WRITE && edit->scene_uv.id && edit_runs_in_phases(edit))
        edit_note_stored_pixel(edit, real, shape.scale, shape.scaled);
    if (is_guarded(edit, op)) {
        emit_guarded(edit, draft, op, edit_image_times(edit, &shape, has_pixel));
        return;
    }
    if (op.use == USE_FETCH)
        note_scene_read(edit, &shape);

    const struct depth_site *site = edit_site_at(edit, draft->at);
    struct depth_read read = {.valid = shape.scaled};
    if (op.use != USE_FETCH || (!site && !edit->scene_uv.id)) {
        draft_emit(edit, draft);
        return;
    }
    struct ssa extent = emit_convert(out, size, SCALAR_FLOAT);
    struct ssa centre = emit_add(out, emit_convert(out, real, SCALAR_FLOAT), emit_float(out, 0.5f));
    read.asked = read.uv = emit_divide(out, centre, extent);
    read.units = read.game_size = emit_divide(out, extent, shape.scale);
    if (is_reported(edit, draft))
        edit_note_scene_uv(edit, read.uv, shape.has_eyes);
    emit_read(edit, draft, site, &read);
}

static void normalise_1d(struct edit *edit, struct draft *draft, struct inst type)
{
    struct emitter *out = &edit->out;
    edit->queries_images = true;
    const uint32_t operands[] = {plain_image(edit, draft->words[3], draft->words[3], type), emit_uint(out, 0).id};
    struct ssa width = emit_value(out, SpvOpImageQuerySizeLod, SCALAR_INT, 1, operands, COUNT_OF(operands));
    draft->words[4] = emit_divide(out, draft_operand(edit, draft, 4), emit_convert(out, width, SCALAR_FLOAT)).id;
}

/* Cubes, volumes, buffers, input attachments and the game's own arrays. */
static void other_image(struct edit *edit, struct draft *draft, struct image_op op, struct inst type)
{
    struct emitter *out = &edit->out;
    if (is_guarded(edit, op)) {
        emit_guarded(edit, draft, op, edit_shared_times(edit));
        return;
    }
    if (counts_in_pixels(edit, draft))
        normalise_1d(edit, draft, type);
    bool attachment = inst_word(type, IMAGE_DIM) == SpvDimSubpassData;
    emit_read(edit, draft, attachment ? edit_site_at(edit, draft->at) : NULL, NULL);
    if (attachment && edit->read_scene.id)
        emit_store(out, edit->read_scene, emit_constant(out, SCALAR_BOOL, true));
}

/* The instruction stays as it is, or is dropped. */
static void untouched_image(struct edit *edit, const struct draft *draft, struct image_op op, struct inst type)
{
    struct emitter *out = &edit->out;
    if (op.use == USE_WRITE && edit_drops_image_writes(edit)) {
        if (edit->scene_uv.id && inst_is_2d_image(type))
            edit_note_stored_pixel(edit, emit_pick(out, draft_operand(edit, draft, 2), "xy"), emit_float(out, 1),
                                   emit_constant(out, SCALAR_BOOL, true));
        return;
    }
    draft_emit(edit, draft);
    if (!inst_is_2d_image(type) || (op.use != USE_SAMPLE && op.use != USE_FETCH) || !is_reported(edit, draft))
        return;
    struct ssa coordinate = draft_operand(edit, draft, 4), uv = emit_pick(out, coordinate, "xy");
    if (op.projects)
        uv = emit_divide(out, uv, emit_pick(out, coordinate, "z"));
    if (op.use == USE_FETCH) {
        edit->queries_images = true;
        const uint32_t operands[] = {plain_image(edit, draft->words[3], draft->words[3], type), emit_uint(out, 0).id};
        bool has_levels = inst_word(type, IMAGE_SAMPLED) == 1 && !inst_word(type, IMAGE_MS);
        struct ssa size = emit_value(out, has_levels ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize, SCALAR_UINT,
                                     inst_word(type, IMAGE_ARRAYED) ? 3 : 2, operands, 1 + has_levels);
        uv = emit_divide(out, emit_convert(out, uv, SCALAR_FLOAT),
                         emit_convert(out, emit_pick(out, size, "xy"), SCALAR_FLOAT));
    }
    edit_note_scene_uv(edit, uv, emit_constant(out, SCALAR_BOOL, true));
}

void edit_image(struct edit *edit, struct draft *draft)
{
    struct image_op op = image_op(draft->op);
    uint32_t image = inst_word(draft->original, op.image_word);
    struct inst type = reader_image_type(edit->reader, reader_id(edit->reader, image)->type);
    if (type.op != SpvOpTypeImage)
        edit->out.failure = "an image instruction has no image";
    else if (edit->how->is_extra)
        untouched_image(edit, draft, op, type);
    else if (!inst_is_2d_image(type) ||
             (inst_word(type, IMAGE_ARRAYED) && !edit_is_listed(edit, image, edit->how->bound.eye_arrays)))
        other_image(edit, draft, op, type);
    else if (op.use == USE_SIZE)
        query_size(edit, draft);
    else if (op.use == USE_SAMPLE)
        sample(edit, draft, op, inst_word(type, IMAGE_ARRAYED));
    else
        address_pixel(edit, draft, op);
}
