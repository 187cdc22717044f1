/* Moves Position into the eye, and sorts draws between the eyes and the HUD. */
#include "spirv/rewrite/edit.h"

#define CAMERA_ROWS (sizeof(struct eye_camera) / sizeof(float[4]))
#define CAMERA(member) offsetof(struct eye_block, cameras[0].member)

static bool is_2d(const struct edit *edit)
{
    return edit->shader->facts.position == SPIRV_POSITION_FLAT || edit->shader->facts.position == SPIRV_POSITION_FAR;
}

static bool has_rows(const struct edit *edit)
{
    return edit->shader->position.levels && edit->shader->position.safe_on_gpu;
}

static bool moves(const struct edit *edit)
{
    enum spirv_role role = edit->how->role;
    if (role == SPIRV_ROLE_STILL || role == SPIRV_ROLE_HUD || role == SPIRV_ROLE_HIDDEN)
        return false;
    if (edit->how->pass == SPIRV_PASS_OFFSCREEN)
        return has_rows(edit);
    return edit->how->pass == SPIRV_PASS_SCALED &&
           (!is_2d(edit) || role == SPIRV_ROLE_SKY || role == SPIRV_ROLE_ANCHORED);
}

static bool may_drop(const struct edit *edit)
{
    enum spirv_role role = edit->how->role;
    return edit->how->pass == SPIRV_PASS_HUD || role == SPIRV_ROLE_HIDDEN ||
           (edit->how->pass != SPIRV_PASS_SINGLE && (role == SPIRV_ROLE_OVERLAY || role == SPIRV_ROLE_HUD));
}

static bool sets_layer(const struct edit *edit)
{
    return edit_has_eyes(edit) && edit->how->fixed_view >= 0;
}

static bool scales_points(const struct edit *edit)
{
    return edit->shader->position.sizes_points &&
           (edit->how->pass == SPIRV_PASS_SCALED || edit->how->pass == SPIRV_PASS_HUD);
}

static uint32_t position_decoration(const struct edit *edit, SpvDecoration decoration)
{
    const struct reader *reader = edit->reader;
    uint32_t value = READER_NONE;
    if (edit->position_member != READER_NONE)
        value = reader_decoration(reader, reader_pointee(reader, edit->position_variable), edit->position_member,
                                  decoration);
    return value != READER_NONE ? value : reader_decoration(reader, edit->position_variable, READER_NONE, decoration);
}

/* Never fewer than the locations that a type takes. */
static uint32_t locations_of(const struct reader *reader, uint32_t type)
{
    uint32_t leaf = type;
    for (int depth = 0; depth < READER_MAX_NESTING; depth++) {
        struct inst def = reader_def(reader, leaf);
        leaf = def.op == SpvOpTypeArray || def.op == SpvOpTypeMatrix ? inst_word(def, 2) : leaf;
    }
    return ssa_typed(reader, leaf, leaf).id ? reader_scalars(reader, type) / reader_scalars(reader, leaf)
                                            : reader_scalars(reader, type);
}

static uint32_t free_location(const struct reader *reader)
{
    uint32_t end = 0;
    struct inst entry = reader_at(reader, reader->entry_at);
    for (uint32_t i = reader->interface_word; i < entry.count; i++) {
        if (inst_word(reader_def(reader, entry.words[i]), 3) != SpvStorageClassOutput)
            continue;
        uint32_t type = reader_pointee(reader, entry.words[i]);
        uint32_t location = reader_decoration(reader, entry.words[i], READER_NONE, SpvDecorationLocation);
        if (location != READER_NONE)
            end = MAX(end, location + locations_of(reader, type));
        struct inst block = reader_def(reader, type);
        for (uint32_t member = 0; block.op == SpvOpTypeStruct && member + 2 < MIN(block.count, 128); member++) {
            location = reader_decoration(reader, type, member, SpvDecorationLocation);
            if (location != READER_NONE)
                end = MAX(end, location + locations_of(reader, block.words[2 + member]));
        }
    }
    return end;
}

/* Transform feedback must record the game's Position, so a new output takes over its place in the buffer. */
static void capture_elsewhere(struct edit *edit)
{
    static const SpvDecoration decorations[] = {SpvDecorationOffset, SpvDecorationXfbBuffer, SpvDecorationXfbStride,
                                                SpvDecorationStream};
    struct emitter *out = &edit->out;
    uint32_t type = emit_pointer_type(out, SpvStorageClassOutput, emit_type(out, SCALAR_FLOAT, 4));
    uint32_t output = emit_variable(out, SpvStorageClassOutput, type);
    EMIT_TO(out, annotations, SpvOpDecorate, output, SpvDecorationLocation, free_location(edit->reader));
    for (size_t i = 0; i < COUNT_OF(decorations); i++)
        if (position_decoration(edit, decorations[i]) != READER_NONE)
            EMIT_TO(out, annotations, SpvOpDecorate, output, decorations[i], position_decoration(edit, decorations[i]));
    edit->captured_position = output;
}

bool edit_moves_decoration(const struct edit *edit, struct inst inst)
{
    if (!edit->captured_position)
        return false;
    if (edit->position_member == READER_NONE)
        return inst.op == SpvOpDecorate && inst_word(inst, 1) == edit->position_variable &&
               inst_word(inst, 2) == SpvDecorationOffset;
    return inst.op == SpvOpMemberDecorate &&
           inst_word(inst, 1) == reader_pointee(edit->reader, edit->position_variable) &&
           inst_word(inst, 2) == edit->position_member && inst_word(inst, 3) == SpvDecorationOffset;
}

void edit_plan_position(struct edit *edit)
{
    if (!edit->how->last_before_raster || edit->shader->facts.position == SPIRV_POSITION_NONE ||
        !(moves(edit) || may_drop(edit) || scales_points(edit) || sets_layer(edit)))
        return;
    edit->position_variable =
        reader_builtin(edit->reader, SpvStorageClassOutput, SpvBuiltInPosition, &edit->position_member);
    edit->move_function = emit_id(&edit->out);
    bool may_capture = edit->how->pass == SPIRV_PASS_SINGLE || edit->how->pass == SPIRV_PASS_HUD;
    if (may_capture && edit->shader->facts.has_transform_feedback &&
        position_decoration(edit, SpvDecorationOffset) != READER_NONE)
        capture_elsewhere(edit);
}

static struct ssa output_pointer(struct edit *edit, SpvBuiltIn builtin, uint8_t size)
{
    struct emitter *out = &edit->out;
    uint32_t member;
    struct ssa pointer = {reader_builtin(edit->reader, SpvStorageClassOutput, builtin, &member), SCALAR_FLOAT, size};
    if (pointer.id && member != READER_NONE) {
        uint32_t type = emit_pointer_type(out, SpvStorageClassOutput, emit_type(out, SCALAR_FLOAT, size));
        pointer.id = emit_result(out, SpvOpAccessChain, type, WORDS(pointer.id, emit_uint(out, member).id));
    }
    return pointer;
}

/* A point whose shader gives no size covers one of the game's pixels. Other stages need a feature to give one. */
void edit_size_plain_points(struct edit *edit)
{
    struct emitter *out = &edit->out;
    const struct spirv_rewrite *how = edit->how;
    bool scaled = how->pass == SPIRV_PASS_SCALED || how->pass == SPIRV_PASS_HUD;
    bool rasterised = edit->reader->stage == SPIRV_VERTEX && how->last_before_raster;
    if (!how->may_draw_points || !scaled || !rasterised || edit->shader->position.sizes_points)
        return;
    struct ssa size = output_pointer(edit, SpvBuiltInPointSize, 1);
    if (!size.id) {
        uint32_t type = emit_pointer_type(out, SpvStorageClassOutput, emit_type(out, SCALAR_FLOAT, 1));
        size.id = emit_variable(out, SpvStorageClassOutput, type);
        EMIT_TO(out, annotations, SpvOpDecorate, size.id, SpvDecorationBuiltIn, SpvBuiltInPointSize);
    }
    struct ssa scale = emit_pick(out, edit_target_scale(edit), "y");
    emit_store(out, size, emit_glsl2(out, GLSLstd450FMax, scale, emit_float(out, 1)));
}

static struct ssa uniform_vec3(struct edit *edit, uint32_t x, uint32_t y, uint32_t z)
{
    struct ssa first = edit_uniform(edit, x);
    struct ssa second = edit_uniform(edit, y);
    struct ssa third = edit_uniform(edit, z);
    return emit_value(&edit->out, SpvOpCompositeConstruct, SCALAR_FLOAT, 3, WORDS(first.id, second.id, third.id));
}

static struct ssa matrix_row(struct edit *edit, uint32_t level, int row)
{
    const uint32_t *nodes = edit->shader->position.matrix[level][row];
    return uniform_vec3(edit, nodes[0], nodes[1], nodes[2]);
}

/* A sky's cube has corners whose w is exactly 1, so where w is 1 the matrix has the last word. */
static struct ssa draws_2d(struct edit *edit, struct ssa clip)
{
    struct emitter *out = &edit->out;
    if (is_2d(edit))
        return emit_constant(out, SCALAR_BOOL, true);
    struct ssa unit = emit_binary(out, SpvOpFOrdEqual, emit_pick(out, clip, "w"), emit_float(out, 1));
    if (!has_rows(edit))
        return unit;
    struct ssa verdict = {0};
    emit_store(out, emit_private(out, &verdict, SCALAR_BOOL, 1), unit);
    uint32_t end = emit_if(out, unit);
    struct ssa gradient = matrix_row(edit, edit->shader->position.levels - 1, 3);
    emit_store(out, verdict, emit_all(out, emit_binary(out, SpvOpFOrdEqual, gradient, emit_float(out, 0))));
    emit_end_if(out, end);
    edit_forget_uniforms(edit);
    return emit_load(out, verdict);
}

/* As in eye_camera.signature. */
static struct ssa own_signature(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa w = matrix_row(edit, 0, 3);
    struct ssa square = emit_dot(out, w, w);
    struct ssa along = {0};
    struct ssa across[3];
    for (int i = 0; i < 3; i++) {
        struct ssa row = matrix_row(edit, 0, i);
        along = emit_divide(out, emit_dot(out, row, w), square);
        struct ssa rest = emit_subtract(out, row, emit_multiply(out, w, along));
        across[i] = emit_glsl1(out, GLSLstd450Sqrt, emit_divide(out, emit_dot(out, rest, rest), square));
    }
    return emit_value(out, SpvOpCompositeConstruct, SCALAR_FLOAT, 4,
                      WORDS(across[0].id, across[1].id, along.id, across[2].id));
}

static struct ssa camera_signature(struct edit *edit, uint32_t camera)
{
    return emit_block(&edit->out, CAMERA(signature) + camera * sizeof(struct eye_camera), NO_ROWS);
}

/* The first row of the camera that the draw is nearest to; the world's when none is near. */
static struct ssa camera_rows(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa rows = emit_uint(out, 0);
    if (!has_rows(edit))
        return rows;
    struct ssa chosen = {0};
    emit_store(out, emit_private(out, &chosen, SCALAR_UINT, 1), rows);
    struct ssa count = emit_pick(out, emit_block_bits(out, offsetof(struct eye_block, stereo), NO_ROWS), "y");
    uint32_t end = emit_if(out, emit_binary(out, SpvOpUGreaterThan, count, emit_uint(out, 1)));
    struct ssa own = own_signature(edit);
    struct ssa best = emit_float(out, EYE_SIGNATURE_TOLERANCE);
    for (uint32_t camera = 0; camera < EYE_BLOCK_CAMERAS; camera++) {
        struct ssa distance =
            emit_glsl1(out, GLSLstd450Length, emit_subtract(out, own, camera_signature(edit, camera)));
        struct ssa nearer = emit_binary(out, SpvOpFOrdLessThan, distance, best);
        best = emit_select(out, nearer, distance, best);
        rows = emit_select(out, nearer, emit_uint(out, camera * CAMERA_ROWS), rows);
    }
    emit_store(out, chosen, rows);
    emit_end_if(out, end);
    edit_forget_uniforms(edit);
    return emit_load(out, chosen);
}

/* A stretched model hides the field of view, but the world's still puts its axes at right angles. Any would, for a
 * model that is square to the camera, so the tolerance shrinks to nothing there. */
static struct ssa fits_stretched(struct edit *edit, struct ssa world)
{
    struct emitter *out = &edit->out;
    struct ssa rows[3];
    for (int i = 0; i < 2; i++)
        rows[i] = emit_divide(out, matrix_row(edit, 0, i), emit_component(out, world, i));
    rows[2] = matrix_row(edit, 0, 3);
    struct ssa squares = emit_float(out, 0);
    for (int i = 0; i < 3; i++)
        squares = emit_fma(out, rows[i], rows[i], squares);
    struct ssa inverse_lengths = emit_glsl1(out, GLSLstd450InverseSqrt, squares);
    struct ssa cosines = emit_float(out, 0);
    struct ssa products = {0};
    for (int i = 0; i < 3; i++) {
        struct ssa row = emit_multiply(out, rows[i], inverse_lengths);
        products = emit_multiply(out, row, emit_pick(out, row, "yzx"));
        cosines = emit_add(out, cosines, products);
    }
    struct ssa obliqueness = emit_subtract(out, emit_glsl1(out, GLSLstd450Length, products), emit_float(out, 1e-4f));
    return emit_binary(out, SpvOpFOrdLessThan, emit_glsl1(out, GLSLstd450Length, cosines),
                       emit_multiply(out, obliqueness, emit_float(out, EYE_SIGNATURE_TOLERANCE)));
}

/* Tells a reflection from a spot light's shadow, or from the image on a monitor. */
static struct ssa has_world_camera(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa world = camera_signature(edit, 0);
    struct ssa near = emit_near(out, own_signature(edit), world, emit_float(out, EYE_SIGNATURE_TOLERANCE));
    return emit_or(out, emit_all(out, emit_pick(out, near, "xy")), fits_stretched(edit, world));
}

/* Whether the model's origin is so near the camera, beside the vertex, that it is meant to be there. */
static struct ssa is_centred(struct edit *edit, struct ssa point)
{
    struct emitter *out = &edit->out;
    const uint32_t(*matrix)[4] = edit->shader->position.matrix[edit->shader->position.levels - 1];
    struct ssa origin = uniform_vec3(edit, matrix[0][3], matrix[1][3], matrix[3][3]);
    struct ssa limit = emit_multiply(out, emit_dot(out, point, point), emit_float(out, 1e-5f));
    return emit_binary(out, SpvOpFOrdLessThan, emit_dot(out, origin, origin), limit);
}

static struct ssa mark_at(struct edit *edit, struct ssa column, struct ssa row)
{
    struct emitter *out = &edit->out;
    struct ssa index = emit_add(out, emit_multiply(out, row, emit_uint(out, EYE_MARKS_SIDE)), column);
    struct ssa four = emit_block(out, offsetof(struct eye_block, marks), emit_divide(out, index, emit_uint(out, 4)));
    struct ssa which = emit_binary(out, SpvOpBitwiseAnd, index, emit_uint(out, 3));
    return emit_value(out, SpvOpVectorExtractDynamic, SCALAR_FLOAT, 1, WORDS(four.id, which.id));
}

/* 1 / w of the scene around a position in the game's view. */
static struct ssa scene_inverse_depth(struct edit *edit, struct ssa point)
{
    struct emitter *out = &edit->out;
    point = emit_fma(out, point, emit_float(out, EYE_MARKS_SIDE / 2.0f), emit_float(out, (EYE_MARKS_SIDE - 1) / 2.0f));
    point = emit_glsl2(out, GLSLstd450NMax, point, emit_float(out, 0));
    point = emit_glsl2(out, GLSLstd450NMin, point, emit_float(out, EYE_MARKS_SIDE - 1.001f));
    struct ssa cell = emit_bitcast(out, emit_convert(out, point, SCALAR_INT), SCALAR_UINT);
    struct ssa next = emit_add(out, cell, emit_uint(out, 1));
    struct ssa fraction = emit_glsl1(out, GLSLstd450Fract, point);
    struct ssa sum = emit_float(out, 0);
    for (int corner = 0; corner < 4; corner++) {
        struct ssa rest = emit_subtract(out, emit_float(out, 1), fraction);
        struct ssa weight = emit_multiply(out, emit_pick(out, corner & 1 ? fraction : rest, "x"),
                                          emit_pick(out, corner & 2 ? fraction : rest, "y"));
        struct ssa inverse_w =
            mark_at(edit, emit_pick(out, corner & 1 ? next : cell, "x"), emit_pick(out, corner & 2 ? next : cell, "y"));
        sum = emit_fma(out, weight, inverse_w, sum);
    }
    return sum;
}

/* Its w over the distance that its depth stands for. */
static struct ssa anchor_weight(struct edit *edit, struct ssa clip)
{
    struct emitter *out = &edit->out;
    struct ssa world = emit_block(out, offsetof(struct eye_block, depth_slope), NO_ROWS);
    struct ssa w = emit_pick(out, clip, "w");
    struct ssa depth = emit_divide(out, emit_pick(out, clip, "z"), w);
    struct ssa inverse_w =
        emit_divide(out, emit_subtract(out, depth, emit_pick(out, world, "x")), emit_pick(out, world, "y"));
    struct ssa has_depth = emit_near(out, depth, emit_float(out, 0.5f), emit_float(out, 0.5f));
    struct ssa behind = scene_inverse_depth(edit, emit_divide(out, emit_pick(out, clip, "xy"), w));
    return emit_multiply(out, emit_select(out, has_depth, inverse_w, behind), w);
}

/* The homogeneous coordinate: 1 for a point, 0 for a direction. */
static struct ssa weight_of(struct edit *edit, struct ssa clip, struct ssa flat)
{
    struct emitter *out = &edit->out;
    const struct position_plan *plan = &edit->shader->position;
    enum spirv_role role = edit->how->role;
    struct ssa weight = emit_float(out, 1);
    if (role == SPIRV_ROLE_SKY || plan->fixed_depth || plan->direction)
        weight = emit_float(out, 0);
    else if (role == SPIRV_ROLE_BACKDROP && has_rows(edit))
        weight = emit_select(out, is_centred(edit, emit_pick(out, clip, "xyw")), emit_float(out, 0), weight);
    else if (plan->w_variable)
        weight = emit_pick(out, emit_load(out, (struct ssa){plan->w_variable, SCALAR_FLOAT, 4}), "w");
    return role == SPIRV_ROLE_ANCHORED ? emit_select(out, flat, anchor_weight(edit, clip), weight) : weight;
}

static struct ssa eye_depth(struct edit *edit, struct ssa clip, struct ssa eye_w, struct ssa camera, struct ssa flat)
{
    struct emitter *out = &edit->out;
    struct ssa z = emit_pick(out, clip, "z");
    struct ssa w = emit_pick(out, clip, "w");
    struct ssa depth;
    if (edit->shader->position.fixed_depth) {
        struct ssa ratio = emit_constant(out, SCALAR_FLOAT, edit->shader->position.depth_ratio);
        struct ssa margin = emit_subtract(out, z, emit_multiply(out, ratio, w));
        EMIT_TO(out, annotations, SpvOpDecorate, margin.id, SpvDecorationNoContraction);
        depth = emit_fma(out, ratio, eye_w, margin);
    } else if (edit->shader->position.own_depth) {
        depth = emit_multiply(out, z, emit_divide(out, eye_w, w));
    } else {
        struct ssa row = emit_block(out, CAMERA(depth), camera);
        depth = emit_multiply(out, emit_pick(out, row, "x"), z);
        depth = emit_fma(out, emit_pick(out, row, "z"), w, depth);
        depth = emit_fma(out, emit_pick(out, row, "y"), emit_subtract(out, eye_w, w), depth);
    }
    if (edit->how->role != SPIRV_ROLE_SKY && edit->how->role != SPIRV_ROLE_ANCHORED)
        return depth;
    struct ssa ratio = emit_divide(out, z, w);
    struct ssa keeps_depth = flat;
    if (edit->how->role == SPIRV_ROLE_ANCHORED) {
        struct ssa has_depth = emit_near(out, ratio, emit_float(out, 0.5f), emit_float(out, 0.5f));
        keeps_depth = emit_and(out, flat, emit_unary(out, SpvOpLogicalNot, has_depth));
    }
    return emit_select(out, keeps_depth, emit_multiply(out, ratio, eye_w), depth);
}

/* `growth` becomes how much larger a point is to be drawn, beside the target's height. */
static struct ssa moved(struct edit *edit, struct ssa clip, struct ssa flat, struct ssa *growth)
{
    struct emitter *out = &edit->out;
    struct ssa camera = camera_rows(edit);
    struct ssa rows = emit_add(out, camera, emit_multiply(out, edit_view(edit), emit_uint(out, 4)));
    struct ssa weight = weight_of(edit, clip, flat);
    bool mirrored = edit->how->role == SPIRV_ROLE_MIRRORED_WEAPON;
    if (mirrored)
        clip = emit_with_component(out, clip, 0, emit_unary(out, SpvOpFNegate, emit_pick(out, clip, "x")));
    size_t matrix = mirrored || edit->how->role == SPIRV_ROLE_WEAPON ? CAMERA(weapon_to_eye) : CAMERA(to_eye);
    struct ssa eye = emit_block_transform(out, matrix, rows, emit_join(out, emit_pick(out, clip, "xyw"), weight));
    eye = emit_with_component(out, eye, 2, eye_depth(edit, clip, emit_pick(out, eye, "w"), camera, flat));
    if (scales_points(edit)) {
        struct ssa factor = emit_pick(out, emit_block(out, CAMERA(depth), camera), "w");
        if (edit->shader->position.points_shrink)
            factor = emit_multiply(out, factor, emit_divide(out, emit_pick(out, clip, "w"), emit_pick(out, eye, "w")));
        *growth = emit_select(out, flat, *growth, factor);
    }
    if (edit->how->pass == SPIRV_PASS_OFFSCREEN)
        return emit_select(out, emit_and(out, has_world_camera(edit), emit_unary(out, SpvOpLogicalNot, flat)), eye,
                           clip);
    if (edit->how->role == SPIRV_ROLE_SKY || edit->how->role == SPIRV_ROLE_ANCHORED)
        return eye;
    return emit_select(out, flat, clip, eye);
}

static struct ssa is_drawn(struct edit *edit, struct ssa flat)
{
    struct emitter *out = &edit->out;
    enum spirv_role role = edit->how->role;
    struct ssa stereo = edit_stereo(edit);
    if (edit->how->pass != SPIRV_PASS_HUD)
        return emit_unary(out, SpvOpLogicalNot, role == SPIRV_ROLE_OVERLAY ? emit_and(out, stereo, flat) : stereo);
    if (role == SPIRV_ROLE_OVERLAY || role == SPIRV_ROLE_MIXED)
        return emit_and(out, stereo, flat);
    return role == SPIRV_ROLE_HUD ? stereo : emit_constant(out, SCALAR_BOOL, false);
}

void edit_write_move_function(struct edit *edit)
{
    struct emitter *out = &edit->out;
    edit_begin_function(edit, edit->move_function);
    struct ssa pointer = output_pointer(edit, SpvBuiltInPosition, 4);
    struct ssa clip = emit_load(out, pointer);
    if (edit->captured_position)
        EMIT(out, SpvOpStore, edit->captured_position, clip.id);
    struct ssa flat = draws_2d(edit, clip);
    struct ssa growth = emit_float(out, 1);
    if (moves(edit))
        clip = moved(edit, clip, flat, &growth);
    if (may_drop(edit)) {
        struct ssa far = emit_float(out, 64);
        struct ssa one = emit_float(out, 1);
        struct ssa outside =
            emit_value(out, SpvOpCompositeConstruct, SCALAR_FLOAT, 4, WORDS(far.id, far.id, far.id, one.id));
        clip = emit_select(out, is_drawn(edit, flat), clip, outside);
    }
    emit_store(out, pointer, clip);
    if (sets_layer(edit))
        edit_write_layer(edit);
    if (scales_points(edit)) {
        struct ssa size = output_pointer(edit, SpvBuiltInPointSize, 1);
        growth = emit_multiply(out, growth, emit_pick(out, edit_target_scale(edit), "y"));
        /* A driver may draw nothing for a point smaller than a pixel. */
        emit_store(
            out, size,
            emit_glsl2(out, GLSLstd450FMax, emit_multiply(out, emit_load(out, size), growth), emit_float(out, 1)));
    }
    edit_end_function(edit);
}

/* Outputs are undefined after a vertex is emitted, but drivers keep them and some shaders count on that. */
void edit_emit_vertex(struct edit *edit, struct inst inst)
{
    struct emitter *out = &edit->out;
    struct ssa pointer = output_pointer(edit, SpvBuiltInPosition, 4);
    struct ssa own = emit_load(out, pointer);
    struct ssa size = scales_points(edit) ? output_pointer(edit, SpvBuiltInPointSize, 1) : (struct ssa){0};
    struct ssa own_size = size.id ? emit_load(out, size) : size;
    emit_result(out, SpvOpFunctionCall, edit->void_type, WORDS(edit->move_function));
    emit_words(out, &out->code, inst.words, inst.count);
    emit_store(out, pointer, own);
    if (size.id)
        emit_store(out, size, own_size);
}
