/* Copies a module's functions, hands the instructions that change to the edit_* files, and assembles the result. */
#include "spirv/analysis/steering.h"
#include "spirv/rewrite/edit_lights.h"

#include <stdlib.h>

#define VERSION_WITH_MULTIVIEW 0x10300
#define VERSION_WITH_ADDRESSES 0x10500

struct ssa draft_operand(struct edit *edit, const struct draft *draft, uint32_t word)
{
    uint32_t type = reader_id(edit->reader, inst_word(draft->original, word))->type;
    struct ssa value = ssa_typed(edit->reader, draft->words[word], type);
    if (value.id)
        return value;
    edit->out.failure = "an image coordinate is not made of 32-bit numbers";
    return emit_float(&edit->out, 0);
}

void edit_inherit_non_uniform(struct edit *edit, uint32_t from, uint32_t to)
{
    if (reader_decoration(edit->reader, from, READER_NONE, SpvDecorationNonUniform) != READER_NONE)
        EMIT_TO(&edit->out, annotations, SpvOpDecorate, to, SpvDecorationNonUniform);
}

void draft_emit(struct edit *edit, const struct draft *draft)
{
    struct draft final = *draft;
    /* A sampled image may only be used in the block that made it, and that block may have been split since. */
    struct inst pair = reader_def(edit->reader, draft->words[3]);
    if (pair.op == SpvOpSampledImage && edit->renamed[edit->label] &&
        (draft->op == SpvOpImage || edit_is_image_op(draft->op))) {
        final.words[3] =
            emit_result(&edit->out, pair.op, edit_renamed(edit, pair.words[1]), pair.words + 3, pair.count - 3);
        edit_inherit_non_uniform(edit, draft->words[3], final.words[3]);
    }
    emit_inst(&edit->out, &edit->out.code, final.op, final.words + 1, final.count - 1);
}

void draft_replace(struct edit *edit, const struct draft *draft, struct ssa value)
{
    struct ssa result = ssa_typed(edit->reader, draft->words[2], draft->words[1]);
    uint32_t op = result.id && result.kind == value.kind ? SpvOpCopyObject : SpvOpBitcast;
    if (!result.id)
        op = value.kind == SCALAR_FLOAT ? SpvOpFConvert : SpvOpSConvert;
    EMIT(&edit->out, op, draft->words[1], draft->words[2], value.id);
}

void edit_begin_function(struct edit *edit, uint32_t id)
{
    struct emitter *out = &edit->out;
    EMIT(out, SpvOpFunction, edit->void_type, id, SpvFunctionControlMaskNone, edit->void_function_type);
    EMIT(out, SpvOpLabel, emit_id(out));
    edit_forget_uniforms(edit);
}

void edit_end_function(struct edit *edit)
{
    emit_inst(&edit->out, &edit->out.code, SpvOpReturn, NULL, 0);
    emit_inst(&edit->out, &edit->out.code, SpvOpFunctionEnd, NULL, 0);
}

static void change(struct edit *edit, struct inst inst, uint32_t at)
{
    struct emitter *out = &edit->out;
    if (inst.count > EDIT_MAX_WORDS) {
        out->failure = "an instruction has too many operands";
        return;
    }
    struct draft draft = {inst, at, inst.op, inst.count};
    memcpy(draft.words, inst.words, inst.count * sizeof *inst.words);
    if (edit->how->is_extra && edit_is_image_op(inst.op)) {
        edit_image(edit, &draft);
        return;
    }
    if (edit_has_patch(edit, at) && !edit_apply_patches(edit, &draft))
        return;
    if (edit_patch_at(edit, at, PATCH_BOUND)) {
        edit_bound(edit, &draft);
    } else if (edit_is_image_op(inst.op)) {
        edit_image(edit, &draft);
    } else if (edit_needs_guard(edit, inst)) {
        struct inst pointer = reader_def(edit->reader, inst_word(inst, MAX(op_pointer_word(inst.op), 1)));
        bool texel = pointer.op == SpvOpImageTexelPointer && edit->effects.texel_times.id;
        edit_guarded(edit, &draft, texel ? emit_load(out, edit->effects.texel_times) : edit_shared_times(edit));
    } else {
        draft_emit(edit, &draft);
    }
}

/* Copies an instruction in which types and labels may have been renamed. */
static void copy_renamed(struct edit *edit, struct inst inst)
{
    struct section *code = &edit->out.code;
    emit_words(&edit->out, code, inst.words, inst.count);
    if (edit->out.failure)
        return;
    uint32_t *words = code->words + code->count - inst.count;
    words[1] = edit_renamed(edit, words[1]);
    for (uint32_t i = 4; (inst.op == SpvOpPhi || inst.op == SpvOpFunction) && i < inst.count; i += 2)
        words[i] = edit_renamed(edit, words[i]);
}

/* Returns whether the instruction was dealt with. */
static bool copy_special(struct edit *edit, struct inst inst, uint32_t at)
{
    switch (inst.op) {
    case SpvOpLabel:
        edit_enter_block(edit, at);
        return false;
    case SpvOpLoopMerge:
        return edit->renamed[edit->label];
    case SpvOpEmitVertex:
    case SpvOpEmitStreamVertex:
        if (edit->move_function)
            edit_emit_vertex(edit, inst);
        return edit->move_function;
    case SpvOpStore:
    case SpvOpCopyMemory:
        return !edit_needs_guard(edit, inst) && edit_redirect_pointer(edit, inst);
    case SpvOpLoad:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject:
        if (edit_may_use_copy(edit, inst))
            return false;
        if (!edit_redirect_pointer(edit, inst))
            copy_renamed(edit, inst);
        return true;
    case SpvOpFunctionCall: {
        struct ssa before = edit_mute(edit, at);
        copy_renamed(edit, inst);
        if (before.id)
            emit_store(&edit->out, edit->muted, before);
        return true;
    }
    case SpvOpFunction:
    case SpvOpFunctionParameter:
    case SpvOpPhi:
    case SpvOpUndef:
    case SpvOpSampledImage:
        copy_renamed(edit, inst);
        return true;
    case SpvOpImage:
        draft_emit(
            edit, &(struct draft){
                      inst, at, inst.op, 4, {0, edit_renamed(edit, inst.words[1]), inst.words[2], inst_word(inst, 3)}});
        return true;
    case SpvOpImageSampleFootprintNV:
    case SpvOpImageSampleWeightedQCOM:
    case SpvOpImageBoxFilterQCOM:
    case SpvOpImageBlockMatchSSDQCOM:
    case SpvOpImageBlockMatchSADQCOM:
    case SpvOpFragmentMaskFetchAMD:
    case SpvOpFragmentFetchAMD:
        edit->out.failure = "the shader uses a vendor's own image instruction";
        return true;
    default:
        return false;
    }
}

static void copy_functions(struct edit *edit)
{
    const struct reader *reader = edit->reader;
    struct emitter *out = &edit->out;
    bool rare_changes = (edit->shader->screen.patch_count && !edit->how->is_extra) || edit->effects.guarded;
    section_grow(out, &out->code, (size_t)(reader->word_count - reader->functions_at) * 5 / 4 + 1024);
    struct inst inst;
    for (uint32_t at = reader->functions_at; at < reader->word_count && !out->failure; at += inst.count) {
        inst = reader_at(reader, at);
        if (copy_special(edit, inst, at))
            continue;
        if (edit_is_image_op(inst.op) || (rare_changes && (edit_has_patch(edit, at) || edit_needs_guard(edit, inst))))
            change(edit, inst, at);
        else
            emit_words(out, &out->code, inst.words, inst.count);
    }
}

static void write_entry_function(struct edit *edit, uint32_t id)
{
    struct emitter *out = &edit->out;
    edit_begin_function(edit, id);
    edit_read_turn(edit);
    edit_fill_builtins(edit);
    edit_size_plain_points(edit);
    edit_prepare_effects(edit);
    if (!edit->how->is_extra)
        edit_prepare_screen_space(edit);
    struct ssa flat = edit_begin_fragment(edit);
    emit_result(out, SpvOpFunctionCall, edit->void_type, WORDS(edit->reader->entry_function));
    if (edit->move_function && edit->reader->stage != SPIRV_GEOMETRY)
        emit_result(out, SpvOpFunctionCall, edit->void_type, WORDS(edit->move_function));
    edit_end_fragment(edit, flat);
    edit_end_function(edit);
}

/* An instruction whose last operand is a string; `id` comes before it unless it is 0. */
static void write_named(struct emitter *out, struct section *module, uint32_t op, uint32_t id, const char *name)
{
    uint32_t words[16] = {id};
    size_t length = strlen(name);
    memcpy(words + !!id, name, length + 1);
    emit_inst(out, module, op, words, !!id + length / 4 + 1);
}

static bool uses_addresses(const struct edit *edit)
{
    return edit->out.block_pointer_type || edit->scene_uv.id || edit_runs_in_turns(edit);
}

/* Declaring a capability or an extension twice is allowed. */
static void write_requirements(struct edit *edit, struct section *module)
{
    struct emitter *out = &edit->out;
    if (edit->queries_images)
        emit_inst(out, module, SpvOpCapability, WORDS(SpvCapabilityImageQuery));
    if (edit->has_multisampled_storage)
        emit_inst(out, module, SpvOpCapability, WORDS(SpvCapabilityImageMSArray));
    if (edit->adds_view_index)
        emit_inst(out, module, SpvOpCapability, WORDS(SpvCapabilityMultiView));
    if (uses_addresses(edit))
        emit_inst(out, module, SpvOpCapability, WORDS(SpvCapabilityPhysicalStorageBufferAddresses));
    if (edit->adds_layer && edit->reader->stage != SPIRV_GEOMETRY) {
        emit_inst(out, module, SpvOpCapability, WORDS(SpvCapabilityShaderViewportIndexLayerEXT));
        write_named(out, module, SpvOpExtension, 0, "SPV_EXT_shader_viewport_index_layer");
    }
    if (edit->adds_view_index && edit->reader->version < VERSION_WITH_MULTIVIEW)
        write_named(out, module, SpvOpExtension, 0, "SPV_KHR_multiview");
    if (uses_addresses(edit) && edit->reader->version < VERSION_WITH_ADDRESSES)
        write_named(out, module, SpvOpExtension, 0, "SPV_KHR_physical_storage_buffer");
}

static void write_entry_point(struct edit *edit, struct section *module, struct inst inst, uint32_t function)
{
    struct emitter *out = &edit->out;
    size_t start = module->count;
    emit_words(out, module, WORDS(SpvOpEntryPoint, inst.words[1], function));
    for (uint32_t i = 3; i < inst.count; i++)
        if (i < edit->reader->interface_word || inst.words[i] != edit->hidden_layer)
            emit_words(out, module, inst.words + i, 1);
    emit_words(out, module, out->interface.words, out->interface.count);
    if (module->count - start > SpvOpCodeMask)
        out->failure = "the entry point has too many variables";
    if (!out->failure)
        module->words[start] |= (uint32_t)(module->count - start) << SpvWordCountShift;
}

static bool names_merged_type(const struct edit *edit, struct inst inst)
{
    uint32_t target = inst_word(inst, 1);
    uint32_t op = reader_def(edit->reader, target).op;
    return (inst.op == SpvOpName || inst.op == SpvOpDecorate) && op >= SpvOpTypeImage && op <= SpvOpTypeFunction &&
           edit->renamed[target];
}

static bool is_output_block(const struct reader *reader, uint32_t type)
{
    struct inst entry = reader_at(reader, reader->entry_at);
    for (uint32_t i = reader->interface_word; i < entry.count; i++)
        if (inst_word(reader_def(reader, entry.words[i]), 3) == SpvStorageClassOutput &&
            reader_pointee(reader, entry.words[i]) == type)
            return true;
    return false;
}

/* A pass with eyes captures nothing: its draws are made again for that. Turnip 26.1's compiler crashes on a shader that
 * declares transform feedback and has a position for each view. */
static bool declares_idle_capture(const struct edit *edit, struct inst inst)
{
    bool has_eyes = edit->how->pass == SPIRV_PASS_SCALED || edit->how->pass == SPIRV_PASS_OFFSCREEN;
    if (!has_eyes || !edit->shader->facts.has_transform_feedback)
        return false;
    if (inst.op == SpvOpExecutionMode)
        return inst_word(inst, 2) == SpvExecutionModeXfb;
    if (inst.op != SpvOpDecorate && inst.op != SpvOpMemberDecorate)
        return false;
    uint32_t decoration = inst_word(inst, inst.op == SpvOpDecorate ? 2 : 3);
    if (decoration == SpvDecorationOffset)
        return inst.op == SpvOpDecorate || is_output_block(edit->reader, inst_word(inst, 1));
    return decoration == SpvDecorationXfbBuffer || decoration == SpvDecorationXfbStride;
}

/* Copies the instruction at `at`, changes it or leaves it out, as with those of other entry points. */
static void write_preamble_instruction(struct edit *edit, struct section *module, uint32_t at, uint32_t entry_function)
{
    const struct reader *reader = edit->reader;
    struct emitter *out = &edit->out;
    struct inst inst = reader_at(reader, at);
    if (declares_idle_capture(edit, inst))
        return;
    if (inst.op == SpvOpMemoryModel) {
        if (out->glsl != reader->glsl)
            write_named(out, module, SpvOpExtInstImport, out->glsl, "GLSL.std.450");
        uint32_t addressing = uses_addresses(edit) ? SpvAddressingModelPhysicalStorageBuffer64 : inst_word(inst, 1);
        emit_inst(out, module, inst.op, WORDS(addressing, inst_word(inst, 2)));
    } else if (inst.op == SpvOpEntryPoint) {
        if (at == reader->entry_at)
            write_entry_point(edit, module, inst, entry_function);
    } else if (inst.op == SpvOpExecutionMode || inst.op == SpvOpExecutionModeId) {
        if (inst.count > 2 && inst.words[1] == reader->entry_function) {
            emit_words(out, module, WORDS(inst.words[0], entry_function));
            emit_words(out, module, inst.words + 2, inst.count - 2);
        }
    } else if (!names_merged_type(edit, inst) && !edit_moves_decoration(edit, inst)) {
        emit_words(out, module, inst.words, inst.count);
    }
}

/* Everything before the types. */
static void write_preamble(struct edit *edit, struct section *module, uint32_t entry_function)
{
    const struct reader *reader = edit->reader;
    struct emitter *out = &edit->out;
    emit_words(out, module, WORDS(SpvMagicNumber, reader->version, reader->words[2], out->bound, 0));
    bool in_capabilities = true;
    struct inst inst;
    for (uint32_t at = READER_HEADER_WORDS; at < reader->globals_at; at += inst.count) {
        inst = reader_at(reader, at);
        if (in_capabilities && inst.op != SpvOpCapability) {
            write_requirements(edit, module);
            in_capabilities = false;
        }
        write_preamble_instruction(edit, module, at, entry_function);
    }
}

static void rewrite_module(struct edit *edit, struct section *module)
{
    const struct reader *reader = edit->reader;
    struct emitter *out = &edit->out;
    struct inst function = reader_def(reader, reader->entry_function);
    edit->void_type = function.words[1];
    edit->void_function_type = inst_word(function, 4);

    struct section globals = {0};
    edit_copy_globals(edit, &globals);
    edit_shadow_builtins(edit);
    edit_plan_turns(edit);
    edit_plan_effects(edit);
    edit_plan_guards(edit);
    edit_plan_position(edit);
    edit_plan_screen_space(edit);
    edit_plan_fragment(edit);
    edit_plan_report(edit);
    copy_functions(edit);
    if (edit->move_function)
        edit_write_move_function(edit);
    edit_write_find_function(edit);
    uint32_t entry_function = emit_id(out);
    write_entry_function(edit, entry_function);
    if (out->bound > READER_MAX_BOUND)
        out->failure = "the rewritten module would have too many ids";

    const struct section *rest[] = {&out->annotations, &globals, &out->globals, &out->code};
    size_t size = reader->globals_at + out->interface.count + 64;
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        size += rest[i]->count;
    section_grow(out, module, size);
    write_preamble(edit, module, entry_function);
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        emit_words(out, module, rest[i]->words, rest[i]->count);
    free(globals.words);
}

uint32_t *spirv_rewrite(const struct spirv_shader *shader, const struct spirv_rewrite *rewrite, size_t *word_count,
                        uint32_t *give_ups, const char **why)
{
    struct edit edit = {.shader = shader, .reader = &shader->reader, .how = rewrite};
    struct section module = {0};
    emitter_init(&edit.out, edit.reader, rewrite->block_address);
    edit.renamed = calloc(edit.reader->bound + shader->uniforms.count, sizeof *edit.renamed);
    if (edit.renamed) {
        edit.uniform_ids = edit.renamed + edit.reader->bound;
        rewrite_module(&edit, &module);
    }
    *why = edit.renamed ? edit.out.failure : "out of memory";
    *word_count = module.count;
    if (give_ups)
        *give_ups |= edit.give_ups;
    free(edit.renamed);
    free(edit.effects.marks);
    emitter_finish(&edit.out);
    if (!*why)
        return module.words;
    free(module.words);
    return NULL;
}
