/* What a shader writes to memory must happen as often as the game meant, though the shader runs for each eye, for each
 * real pixel, and again on the HUD. Each invocation works out how many of the game's it stands for: most stand for
 * none. Only the left eye writes what the eyes share. */
#include "spirv/analysis/steering.h"
#include "spirv/rewrite/edit.h"

#include <stdlib.h>

enum effect_mark {
    MARK_OPERAND = 1, /* perhaps only a literal with that number is */
    MARK_READ = 2,
    MARK_WRITTEN = 4,
    MARK_ATOMIC = 8,
};

/* Whether doing it twice leaves the same as doing it once. */
static bool is_idempotent(uint32_t op)
{
    return !op_is_atomic_write(op) || op == SpvOpAtomicStore || (op >= SpvOpAtomicSMin && op <= SpvOpAtomicOr) ||
           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

uint32_t edit_effect_target(const struct reader *reader, struct inst inst)
{
    if (inst.op == SpvOpImageWrite)
        return inst_word(inst, 1);
    bool no_result = inst.op == SpvOpStore || inst.op == SpvOpCopyMemory || inst.op == SpvOpAtomicStore;
    if (!no_result && !op_is_atomic_write(inst.op))
        return 0;
    uint32_t pointer = inst_word(inst, no_result ? 1 : 3);
    return pointer_outlives_invocation(reader, pointer) ? pointer : 0;
}

static bool has_effects(const struct edit *edit)
{
    const struct reader *reader = edit->reader;
    struct inst inst;
    for (uint32_t at = reader->functions_at; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        if (edit_effect_target(reader, inst) && !(inst.op == SpvOpImageWrite && edit_drops_image_writes(edit)))
            return true;
    }
    return false;
}

uint32_t edit_variable_of(const struct reader *reader, uint32_t pointer)
{
    bool by_address = inst_word(reader_type_of(reader, pointer), 2) == SpvStorageClassPhysicalStorageBuffer &&
                      reader_type_of(reader, pointer).op == SpvOpTypePointer;
    return by_address ? 0 : reader_origin(reader, pointer);
}

static void mark_uses(const struct reader *reader, uint8_t *marks)
{
    struct inst inst;
    for (uint32_t at = reader->functions_at; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        for (uint32_t i = 1; i < inst.count && inst.op != SpvOpLine; i++)
            if (inst.words[i] < reader->bound && reader->ids[inst.words[i]].at != at)
                marks[inst.words[i]] |= MARK_OPERAND;
        uint32_t target = edit_effect_target(reader, inst);
        if (target)
            marks[edit_variable_of(reader, target)] |= MARK_WRITTEN;
        bool loads_data = inst.op == SpvOpLoad && reader_image_type(reader, inst_word(inst, 1)).op != SpvOpTypeImage;
        if (loads_data || inst.op == SpvOpImageRead || inst.op == SpvOpAtomicLoad)
            marks[edit_variable_of(reader, inst_word(inst, 3))] |= MARK_READ;
        uint32_t pointer = op_is_atomic(inst.op) ? inst_word(inst, op_pointer_word(inst.op)) : 0;
        if (pointer_outlives_invocation(reader, pointer))
            marks[edit_variable_of(reader, pointer)] |= MARK_ATOMIC;
    }
}

/* Atomics on floats need features of their own, and steer nothing in practice. */
bool edit_may_use_copy(const struct edit *edit, struct inst inst)
{
    const struct reader *reader = edit->reader;
    uint32_t word = op_pointer_word(inst.op), pointer = word ? inst_word(inst, word) : 0;
    if (!edit_runs_in_turns(edit) || !edit->shader->facts.is_steered || !edit->effects.guarded ||
        !pointer_outlives_invocation(reader, pointer))
        return false;
    struct inst type = reader_def(reader, reader_pointee(reader, pointer));
    bool is_word = type.op == SpvOpTypeInt && inst_word(type, 2) == 32;
    return is_word && edit->effects.marks[edit_variable_of(reader, pointer)] & MARK_ATOMIC;
}

bool edit_result_is_used(const struct edit *edit, struct inst atomic)
{
    uint32_t result = inst_word(atomic, 2);
    return result < edit->reader->bound && edit->effects.marks[result] & MARK_OPERAND;
}

/* uint node = atomicAdd(count, 1); */
static bool allocates(const struct edit *edit, struct inst inst)
{
    const struct reader *reader = edit->reader;
    uint32_t variable = reader_origin(reader, inst_word(inst, 3));
    return (inst.op == SpvOpAtomicIAdd || inst.op == SpvOpAtomicIIncrement) && edit_result_is_used(edit, inst) &&
           !inst_is_2d_image(reader_image_type(reader, reader_id(reader, variable)->type));
}

/* Stores such as `visible[object] = frame` can be repeated freely, and should be: what only the right eye sees, or only
 * between the game's pixels, must not be culled. That fails for a shader that counts, that reads back what it writes,
 * or that may keep a value for each pixel. */
static void classify_effects(struct edit *edit)
{
    const struct reader *reader = edit->reader;
    struct effects *effects = &edit->effects;
    effects->guarded =
        edit_runs_in_phases(edit) || reader_builtin(reader, SpvStorageClassInput, SpvBuiltInFragCoord, &(uint32_t){0});
    struct inst inst;
    for (uint32_t at = reader->functions_at; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        uint32_t target = edit_effect_target(reader, inst);
        if (!target)
            continue;
        bool has_result = op_is_atomic_write(inst.op) && inst.op != SpvOpAtomicStore;
        bool reads_back = effects->marks[edit_variable_of(reader, target)] & MARK_READ ||
                          (has_result && edit_result_is_used(edit, inst));
        effects->guarded |= !is_idempotent(inst.op) || reads_back;
        effects->allocates |= allocates(edit, inst);
    }
}

void edit_plan_effects(struct edit *edit)
{
    const struct reader *reader = edit->reader;
    bool repeats = reader->stage == SPIRV_COMPUTE ? edit_runs_in_phases(edit) : edit->how->pass != SPIRV_PASS_SINGLE;
    if (!(repeats || edit->how->is_extra) || !has_effects(edit))
        return;
    if (edit->how->is_extra) {
        edit->out.failure = "it writes memory, which must happen once";
        return;
    }
    edit->effects.marks = calloc(reader->bound, 1);
    if (!edit->effects.marks) {
        edit->out.failure = "out of memory";
        return;
    }
    mark_uses(reader, edit->effects.marks);
    classify_effects(edit);
    if (edit->effects.guarded && reader->stage != SPIRV_COMPUTE)
        emit_private(&edit->out, &edit->effects.times, SCALAR_UINT, 3);
}

static struct ssa once_if(struct emitter *out, struct ssa condition)
{
    return emit_select(out, condition, emit_uint(out, 1), emit_uint(out, 0));
}

/* How many of the game's pixels have their centres before this edge of a real pixel. */
static struct ssa centres_before(struct emitter *out, struct ssa edge, struct ssa scale)
{
    return emit_glsl1(out, GLSLstd450Ceil, emit_subtract(out, emit_divide(out, edge, scale), emit_float(out, 0.5f)));
}

/* A fragment stands for those of the game's pixels whose centres it holds. */
static struct ssa game_pixels(struct edit *edit)
{
    struct emitter *out = &edit->out;
    if (!edit_scales_fragments(edit))
        return emit_uint(out, 1);
    struct ssa scale = edit_target_scale(edit);
    struct ssa pixel = emit_glsl1(out, GLSLstd450Floor, emit_pick(out, edit_real_frag_coord(edit), "xy"));
    struct ssa before = centres_before(out, pixel, scale);
    struct ssa held = emit_subtract(out, centres_before(out, emit_add(out, pixel, emit_float(out, 1)), scale), before);
    struct ssa across = emit_pick(out, held, "x");
    struct ssa area = emit_multiply(out, across, emit_pick(out, held, "y"));
    return emit_bitcast(out, emit_convert(out, area, SCALAR_INT), SCALAR_UINT);
}

/* The HUD's pass repeats every vertex of the game's pass, but only the fragments of SPIRV_ROLE_MIXED. */
static bool only_repeats(const struct edit *edit)
{
    return edit->how->pass == SPIRV_PASS_HUD &&
           (edit->reader->stage != SPIRV_FRAGMENT || edit->how->role == SPIRV_ROLE_MIXED);
}

/* Order-independent transparency keeps a list for each pixel:
 *     uint node = atomicAdd(count, 1);
 *     nodes[node] = Node(colour, depth, imageAtomicExchange(heads, ivec2(gl_FragCoord.xy), node));
 * Where the heads have eyes, that is part of the image, and each real pixel of each eye needs nodes of its own. */
static struct ssa builds_pixel_lists(struct edit *edit)
{
    struct emitter *out = &edit->out;
    const struct spirv_facts *facts = &edit->shader->facts;
    struct ssa found = emit_constant(out, SCALAR_BOOL, false);
    if (!edit->effects.allocates || edit->reader->stage != SPIRV_FRAGMENT)
        return found;
    for (uint32_t i = 0; i < facts->image_count; i++)
        if (facts->images[i].written && !facts->images[i].array && !facts->images[i].layered)
            found = emit_or(out, found, edit_image_shape(edit, edit->shader->image_variables[i]).has_eyes);
    return found;
}

void edit_prepare_effects(struct edit *edit)
{
    struct emitter *out = &edit->out;
    if (!edit->effects.times.id)
        return;
    if (only_repeats(edit)) {
        emit_store(out, edit->effects.times, emit_uint(out, 0));
        return;
    }
    struct ssa left = emit_binary(out, SpvOpIEqual, edit_view(edit), emit_uint(out, 0));
    struct ssa in_eye = game_pixels(edit);
    struct ssa shared = emit_select(out, left, in_eye, emit_uint(out, 0));
    struct ssa times = emit_join(out, emit_join(out, shared, in_eye), emit_uint(out, 1));
    struct ssa for_lists = once_if(out, emit_or(out, left, edit_stereo(edit)));
    emit_store(out, edit->effects.times, emit_select(out, builds_pixel_lists(edit), for_lists, times));
}

struct ssa edit_shared_times(struct edit *edit)
{
    struct emitter *out = &edit->out;
    if (!edit_runs_in_phases(edit))
        return emit_pick(out, emit_load(out, edit->effects.times), "x");
    struct ssa phase = edit_phase(edit);
    struct ssa repeat = emit_join(out, phase, edit_view(edit));
    return once_if(out, emit_all(out, emit_binary(out, SpvOpIEqual, repeat, emit_uint(out, 0))));
}

struct ssa edit_image_times(struct edit *edit, const struct image_shape *shape, struct ssa has_pixel)
{
    struct emitter *out = &edit->out;
    if (edit_runs_in_phases(edit)) {
        struct ssa left = emit_binary(out, SpvOpIEqual, edit_view(edit), emit_uint(out, 0));
        return once_if(out, emit_and(out, has_pixel, emit_or(out, shape->has_eyes, left)));
    }
    struct ssa times = emit_load(out, edit->effects.times);
    struct ssa shared = emit_pick(out, times, "x");
    struct ssa unscaled = emit_select(out, shape->has_eyes, emit_pick(out, times, "y"), shared);
    return emit_select(out, shape->scaled, emit_pick(out, times, "z"), unscaled);
}
