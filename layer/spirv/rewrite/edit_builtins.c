/* Built-in inputs. Those that would give the real size or the repeated dispatch away get Private stand-ins. */
#include "spirv/rewrite/edit.h"

static struct ssa builtin_variable(struct edit *edit, SpvBuiltIn builtin)
{
    uint32_t member;
    uint32_t id = reader_builtin(edit->reader, SpvStorageClassInput, builtin, &member);
    return id && member == READER_NONE ? ssa_typed(edit->reader, id, reader_pointee(edit->reader, id))
                                       : (struct ssa){0};
}

static struct ssa load_builtin(struct edit *edit, struct ssa *variable, SpvBuiltIn builtin, enum scalar_kind kind,
                               unsigned size)
{
    struct emitter *out = &edit->out;
    if (!variable->id)
        *variable = builtin_variable(edit, builtin);
    if (!variable->id) {
        uint32_t type = emit_pointer_type(out, SpvStorageClassInput, emit_type(out, kind, size));
        *variable = (struct ssa){emit_variable(out, SpvStorageClassInput, type), (uint8_t)kind, (uint8_t)size};
        EMIT_TO(out, annotations, SpvOpDecorate, variable->id, SpvDecorationBuiltIn, builtin);
        if (edit->reader->stage == SPIRV_FRAGMENT && kind != SCALAR_FLOAT)
            EMIT_TO(out, annotations, SpvOpDecorate, variable->id, SpvDecorationFlat);
        edit->adds_view_index |= builtin == SpvBuiltInViewIndex;
    }
    return emit_bitcast(out, emit_load(out, *variable), kind);
}

static uint32_t phase_count(const struct edit *edit, int axis)
{
    return MAX(edit->how->phases[axis], 1);
}

static uint32_t repeats(const struct edit *edit)
{
    return phase_count(edit, 0) * phase_count(edit, 1) * (edit->how->fixed_view < 0 ? 2 : 1);
}

static struct ssa workgroup_z(struct edit *edit)
{
    return emit_pick(&edit->out, load_builtin(edit, &edit->workgroup, SpvBuiltInWorkgroupId, SCALAR_UINT, 3), "z");
}

/* Its lowest digits are the phases and the eye. */
static struct ssa repeat_index(struct edit *edit)
{
    return edit_runs_in_turns(edit) ? emit_load(&edit->out, edit->turns.turn) : workgroup_z(edit);
}

/* (value / below) % count */
static struct ssa digit(struct emitter *out, struct ssa value, uint32_t below, uint32_t count)
{
    return emit_binary(out, SpvOpUMod, emit_divide(out, value, emit_uint(out, below)), emit_uint(out, count));
}

struct ssa edit_phase(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa index = repeat_index(edit);
    struct ssa across = digit(out, index, 1, phase_count(edit, 0));
    return emit_join(out, across, digit(out, index, phase_count(edit, 0), phase_count(edit, 1)));
}

struct ssa edit_invocation_pixel(struct edit *edit)
{
    struct ssa variable = {0};
    return emit_pick(&edit->out, load_builtin(edit, &variable, SpvBuiltInGlobalInvocationId, SCALAR_UINT, 3), "xy");
}

struct ssa edit_view(struct edit *edit)
{
    const struct spirv_rewrite *how = edit->how;
    if (!edit_has_eyes(edit))
        return emit_uint(&edit->out, 0);
    if (how->fixed_view >= 0)
        return emit_uint(&edit->out, how->fixed_view != 0);
    if (edit_runs_in_phases(edit))
        return digit(&edit->out, repeat_index(edit), phase_count(edit, 0) * phase_count(edit, 1), 2);
    if (edit->reader->stage == SPIRV_COMPUTE)
        return emit_uint(&edit->out, 0);
    return load_builtin(edit, &edit->view_index, SpvBuiltInViewIndex, SCALAR_UINT, 1);
}

struct ssa edit_stereo(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa header = emit_block_bits(out, offsetof(struct eye_block, stereo), NO_ROWS);
    return emit_binary(out, SpvOpINotEqual, emit_pick(out, header, "x"), emit_uint(out, 0));
}

struct ssa edit_scale_at(struct edit *edit, uint32_t slot, size_t member)
{
    const size_t row_bytes = 4 * sizeof(float);
    size_t offset = offsetof(struct eye_block, scales) + slot % EYE_BLOCK_SIZES * sizeof(struct eye_scales) + member;
    struct ssa row = emit_block(&edit->out, offset - offset % row_bytes, NO_ROWS);
    return emit_pick(&edit->out, row, offset % row_bytes ? "zw" : "xy");
}

struct ssa edit_scale(struct edit *edit)
{
    return edit_scale_at(edit, edit->how->size_slot, offsetof(struct eye_scales, drawn));
}

struct ssa edit_target_scale(struct edit *edit)
{
    if (edit->how->pass == SPIRV_PASS_HUD)
        return edit_scale_at(edit, edit->how->size_slot, offsetof(struct eye_scales, hud));
    return edit_scale(edit);
}

struct ssa edit_real_frag_coord(struct edit *edit)
{
    return load_builtin(edit, &edit->frag_coord, SpvBuiltInFragCoord, SCALAR_FLOAT, 4);
}

struct ssa edit_game_frag_coord(struct edit *edit)
{
    struct emitter *out = &edit->out;
    if (!edit_scales_fragments(edit))
        return (struct ssa){0};
    struct ssa real = edit_real_frag_coord(edit);
    struct ssa game = emit_divide(out, emit_pick(out, real, "xy"), edit_target_scale(edit));
    return emit_join(out, game, emit_pick(out, real, "zw"));
}

struct ssa edit_fragment_is_2d(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa w = emit_pick(out, edit_real_frag_coord(edit), "w");
    struct ssa level = emit_binary(out, SpvOpFOrdLessThan, emit_unary(out, SpvOpFwidth, w), emit_float(out, 1e-6f));
    return emit_and(out, level, emit_near(out, w, emit_float(out, 1), emit_float(out, 1e-5f)));
}

static const SpvBuiltIn shadowed[] = {SpvBuiltInFragCoord, SpvBuiltInWorkgroupId, SpvBuiltInNumWorkgroups,
                                      SpvBuiltInGlobalInvocationId};

/* In a pass with eyes the layer is the eye's, so the game's Layer goes nowhere and reads as 0. */
static void hide_layer(struct edit *edit)
{
    const struct reader *reader = edit->reader;
    SpvStorageClass storage = reader->stage == SPIRV_FRAGMENT ? SpvStorageClassInput : SpvStorageClassOutput;
    uint32_t member;
    uint32_t id = reader_builtin(reader, storage, SpvBuiltInLayer, &member);
    struct ssa layer = ssa_typed(reader, id, reader_pointee(reader, id));
    if (!edit_has_eyes(edit) || !layer.id)
        return;
    edit->hidden_layer = id;
    edit->renamed[id] = emit_private(&edit->out, &edit->game_layer, layer.kind, layer.size).id;
}

void edit_write_layer(struct edit *edit)
{
    struct emitter *out = &edit->out;
    uint32_t type = emit_pointer_type(out, SpvStorageClassOutput, emit_type(out, SCALAR_INT, 1));
    uint32_t layer = emit_variable(out, SpvStorageClassOutput, type);
    EMIT_TO(out, annotations, SpvOpDecorate, layer, SpvDecorationBuiltIn, SpvBuiltInLayer);
    EMIT(out, SpvOpStore, layer, emit_constant(out, SCALAR_INT, edit->how->fixed_view != 0).id);
    edit->adds_layer = true;
}

void edit_shadow_builtins(struct edit *edit)
{
    hide_layer(edit);
    bool repeats_in_z = edit_runs_in_phases(edit) && !edit_runs_in_turns(edit);
    for (size_t i = 0; i < COUNT_OF(shadowed) && (edit_scales_fragments(edit) || repeats_in_z); i++) {
        struct ssa variable = builtin_variable(edit, shadowed[i]);
        struct ssa stand_in = {0};
        if (variable.id && (shadowed[i] == SpvBuiltInFragCoord) == edit_scales_fragments(edit))
            edit->renamed[variable.id] = emit_private(&edit->out, &stand_in, variable.kind, variable.size).id;
    }
}

static struct ssa game_value(struct edit *edit, SpvBuiltIn builtin, struct ssa variable)
{
    struct emitter *out = &edit->out;
    if (builtin == SpvBuiltInFragCoord)
        return edit_game_frag_coord(edit);
    struct ssa real = emit_bitcast(out, emit_load(out, variable), SCALAR_UINT);
    struct ssa z = emit_pick(out, real, "z");
    if (builtin == SpvBuiltInGlobalInvocationId) {
        struct ssa group = workgroup_z(edit);
        struct ssa surplus = emit_subtract(out, group, emit_divide(out, group, emit_uint(out, repeats(edit))));
        z = emit_subtract(out, z, emit_multiply(out, surplus, emit_uint(out, edit->shader->local_size_z)));
    } else {
        z = emit_divide(out, z, emit_uint(out, repeats(edit)));
    }
    return emit_bitcast(out, emit_with_component(out, real, 2, z), variable.kind);
}

void edit_fill_builtins(struct edit *edit)
{
    if (edit->game_layer.id)
        emit_store(&edit->out, edit->game_layer, emit_constant(&edit->out, edit->game_layer.kind, 0));
    for (size_t i = 0; i < COUNT_OF(shadowed) && edit->reader->stage >= SPIRV_FRAGMENT; i++) {
        struct ssa variable = builtin_variable(edit, shadowed[i]);
        if (variable.id && edit->renamed[variable.id])
            EMIT(&edit->out, SpvOpStore, edit->renamed[variable.id], game_value(edit, shadowed[i], variable).id);
    }
}

bool edit_redirect_pointer(struct edit *edit, struct inst inst)
{
    struct emitter *out = &edit->out;
    uint32_t word = inst.op == SpvOpStore ? 1 : inst.op == SpvOpCopyMemory ? 2 : 3;
    uint32_t pointer = inst_word(inst, word);
    if (pointer >= edit->reader->bound || !edit->renamed[pointer] || word >= inst.count)
        return false;
    size_t start = out->code.count;
    emit_words(out, &out->code, inst.words, inst.count);
    if (out->failure)
        return true;
    uint32_t *words = out->code.words + start;
    words[word] = edit->renamed[pointer];
    if (word == 3 && inst.op != SpvOpLoad) {
        words[1] = emit_pointer_type(out, SpvStorageClassPrivate, reader_pointee(edit->reader, inst.words[2]));
        edit->renamed[inst.words[2]] = inst.words[2];
    }
    return true;
}
