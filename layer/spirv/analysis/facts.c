/* What the entry point declares and touches, found without following values. */
#include "spirv/analysis/shader.h"

#include <stdlib.h>
#include <string.h>

enum mark {
    MARK_USED = 1,
    MARK_WRITTEN = 2
};

struct scan {
    struct spirv_shader *shader;
    uint8_t *marks; /* by id */
    uint32_t *pending;
    uint32_t pending_count;
    uint32_t reads;
    bool repeats; /* it has a loop, or calls a function twice */
};

static void mark(struct scan *scan, uint32_t id, enum mark how)
{
    if (id < scan->shader->reader.bound)
        scan->marks[id] |= how;
}

static void reach_function(struct scan *scan, uint32_t function)
{
    if (reader_def(&scan->shader->reader, function).op != SpvOpFunction || scan->marks[function])
        return;
    scan->marks[function] = MARK_USED;
    scan->pending[scan->pending_count++] = function;
}

static void scan_call(struct scan *scan, struct inst call)
{
    struct reader *reader = &scan->shader->reader;
    struct inst inst = reader_def(reader, inst_word(call, 3));
    if (inst.op != SpvOpFunction)
        return;
    scan->repeats |= scan->marks[call.words[3]] != 0;
    reach_function(scan, call.words[3]);
    uint32_t at = reader->ids[call.words[3]].at + inst.count;
    for (uint32_t word = 4; word < call.count && at < reader->word_count; word++, at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op != SpvOpFunctionParameter)
            break;
        reader->ids[inst.words[2]].argument = call.words[word];
        mark(scan, call.words[word], MARK_USED);
    }
}

/* Unnormalised coordinates are only allowed with an explicit level, on a 1D or 2D image that is no array. */
static bool may_count_in_pixels(const struct reader *reader, struct inst inst)
{
    if (inst.op != SpvOpImageSampleExplicitLod && inst.op != SpvOpImageSparseSampleExplicitLod)
        return false;
    struct inst type = reader_image_type(reader, reader_id(reader, inst_word(inst, 3))->type);
    return type.op == SpvOpTypeImage && inst_word(type, IMAGE_DIM) <= SpvDim2D && !inst_word(type, IMAGE_ARRAYED);
}

/* textureLod(sampler2D(image, samplers[2]), ...) or textureLod(combined, ...) */
static struct spirv_sampler sampler_of(const struct reader *reader, uint32_t id)
{
    struct spirv_sampler sampler = {READER_NONE, READER_NONE, 0};
    for (int depth = 0; depth < READER_MAX_NESTING; depth++) {
        struct inst def = reader_def(reader, id);
        if (def.op == SpvOpVariable) {
            sampler.set = reader_decoration(reader, id, READER_NONE, SpvDecorationDescriptorSet);
            sampler.binding = reader_decoration(reader, id, READER_NONE, SpvDecorationBinding);
            break;
        }
        bool indexes = (def.op == SpvOpAccessChain || def.op == SpvOpInBoundsAccessChain) && def.count > 4;
        if (indexes) {
            bool fixed = reader_def(reader, def.words[4]).op == SpvOpConstant;
            sampler.element = fixed ? reader_id(reader, def.words[4])->bits : SPIRV_ANY_ELEMENT;
        }
        if (def.op == SpvOpFunctionParameter)
            id = reader_id(reader, id)->argument;
        else
            id = inst_word(def, def.op == SpvOpSampledImage ? 4 : 3);
    }
    return sampler;
}

int shader_sampler_index(const struct spirv_shader *shader, struct inst inst)
{
    if (!may_count_in_pixels(&shader->reader, inst))
        return -1;
    struct spirv_sampler wanted = sampler_of(&shader->reader, inst_word(inst, 3));
    for (uint32_t i = 0; i < shader->facts.sampler_count; i++)
        if (!memcmp(&shader->samplers[i], &wanted, sizeof wanted))
            return (int)i;
    return -1;
}

static void list_sampler(struct spirv_shader *shader, struct inst inst)
{
    if (!may_count_in_pixels(&shader->reader, inst) || shader_sampler_index(shader, inst) >= 0)
        return;
    struct spirv_sampler sampler = sampler_of(&shader->reader, inst_word(inst, 3));
    if (sampler.set == READER_NONE)
        return;
    if (shader->facts.sampler_count == SHADER_MAX_SAMPLERS)
        shader->facts.give_ups |= 1u << SPIRV_MANY_IMAGES;
    else
        shader->samplers[shader->facts.sampler_count++] = sampler;
}

static void scan_function(struct scan *scan, uint32_t function)
{
    const struct reader *reader = &scan->shader->reader;

    struct inst inst = reader_def(reader, function);
    for (uint32_t at = reader->ids[function].at + inst.count; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        switch (inst.op) {
        case SpvOpFunction:
        case SpvOpFunctionEnd:
            return;
        case SpvOpFunctionCall:
            scan_call(scan, inst);
            break;
        case SpvOpLoad:
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
        case SpvOpCopyObject:
            mark(scan, inst_word(inst, 3), MARK_USED);
            break;
        case SpvOpImageWrite:
            mark(scan, reader_origin(reader, inst_word(inst, 1)), MARK_WRITTEN);
            break;
        case SpvOpImageTexelPointer:
            mark(scan, reader_origin(reader, inst_word(inst, 3)), MARK_WRITTEN);
            break;
        case SpvOpLoopMerge:
            scan->repeats = true;
            break;
        default:
            scan->reads += inst.op >= SpvOpImageSampleImplicitLod && inst.op <= SpvOpImageRead;
            list_sampler(scan->shader, inst);
            break;
        }
    }
}

static void list_images(struct spirv_shader *shader, const uint8_t *marks, bool written)
{
    const struct reader *reader = &shader->reader;
    struct inst inst;
    for (uint32_t at = reader->globals_at; at < reader->functions_at; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op != SpvOpVariable || inst_word(inst, 3) != SpvStorageClassUniformConstant)
            continue;
        uint32_t id = inst.words[2];
        struct inst type = reader_image_type(reader, inst.words[1]);
        bool input = inst_word(type, IMAGE_DIM) == SpvDimSubpassData;
        if (!marks[id] || ((marks[id] & MARK_WRITTEN) != 0) != written || !(input || inst_is_2d_image(type)))
            continue;
        if (shader->facts.image_count == SHADER_MAX_IMAGES) {
            shader->facts.give_ups |= 1u << SPIRV_MANY_IMAGES;
            return;
        }
        uint32_t outer = reader_def(reader, reader_pointee(reader, id)).op;
        shader->facts.reads_layers |= inst_word(type, IMAGE_ARRAYED) != 0;
        shader->image_variables[shader->facts.image_count] = id;
        shader->images[shader->facts.image_count++] = (struct spirv_image){
            .set = reader_decoration(reader, id, READER_NONE, SpvDecorationDescriptorSet),
            .binding = reader_decoration(reader, id, READER_NONE, SpvDecorationBinding),
            .array = outer == SpvOpTypeArray || outer == SpvOpTypeRuntimeArray,
            .storage = inst_word(type, IMAGE_SAMPLED) == 2,
            .layered = inst_word(type, IMAGE_ARRAYED) != 0,
            .written = written,
            .input = input,
        };
    }
}

static void read_modes(struct spirv_shader *shader)
{
    const struct reader *reader = &shader->reader;
    uint32_t size_constant = 0;
    struct inst inst;
    for (uint32_t at = reader->entry_at; at < reader->globals_at; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpDecorate && inst_word(inst, 2) == SpvDecorationBuiltIn &&
            inst_word(inst, 3) == SpvBuiltInWorkgroupSize)
            size_constant = inst_word(reader_def(reader, inst.words[1]), 5);
        if ((inst.op != SpvOpExecutionMode && inst.op != SpvOpExecutionModeId) ||
            inst_word(inst, 1) != reader->entry_function)
            continue;
        if (inst_word(inst, 2) == SpvExecutionModeXfb)
            shader->facts.has_transform_feedback = true;
        if (inst_word(inst, 2) == SpvExecutionModeDepthReplacing)
            shader->facts.computes_depth = true;
        if (inst_word(inst, 2) == SpvExecutionModeLocalSize)
            shader->local_size_z = inst_word(inst, 5);
        if (inst_word(inst, 2) == SpvExecutionModeLocalSizeId)
            size_constant = inst_word(inst, 5);
    }
    if (size_constant)
        shader->local_size_z = reader_id(reader, size_constant)->bits;
}

bool shader_find_facts(struct spirv_shader *shader)
{
    const struct reader *reader = &shader->reader;
    struct scan scan = {shader, calloc(reader->bound, 1), malloc(reader->bound * sizeof *scan.pending), 0};
    bool enough_memory = scan.marks && scan.pending;
    if (enough_memory) {
        reach_function(&scan, reader->entry_function);
        while (scan.pending_count)
            scan_function(&scan, scan.pending[--scan.pending_count]);
        list_images(shader, scan.marks, true);
        list_images(shader, scan.marks, false);
        read_modes(shader);

        shader->facts.stage = reader->stage;
        shader->facts.images = shader->images;
        shader->facts.samplers = shader->samplers;
        shader->facts.reads_widely = scan.repeats || scan.reads > shader->facts.image_count;
    }
    free(scan.marks);
    free(scan.pending);
    return enough_memory;
}
