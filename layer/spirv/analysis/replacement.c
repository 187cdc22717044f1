/* Whether a module can stand in for one of the game's: it must ask no more of the device, the pipeline's layout and
 * the other stages. This is no validator, and the code inside its functions is taken on trust. */
#include "spirv/ir/reader.h"

#include <string.h>

#define NEWEST_VERSION 0x10500 /* that Vulkan 1.2 takes, which every converted game has */
#define MAX_VARIABLES 1024     /* each is looked for among the game's */

/* The first instruction with that op from word `*at` on and before `end`, which `*at` is moved past; or an empty one.
 */
static struct inst next_inst(const struct reader *reader, uint32_t *at, uint32_t end, uint32_t op)
{
    while (*at < end) {
        struct inst inst = reader_at(reader, *at);
        *at += inst.count;
        if (inst.op == op)
            return inst;
    }
    return reader_def(reader, 0);
}

static struct inst next_variable(const struct reader *reader, uint32_t *at)
{
    return next_inst(reader, at, reader->functions_at, SpvOpVariable);
}

static bool is_whole(const struct reader *reader)
{
    struct inst inst = {0};
    for (uint32_t at = reader->functions_at; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpFunctionCall && reader_def(reader, inst_word(inst, 3)).op != SpvOpFunction)
            return false;
    }
    return inst.op == SpvOpFunctionEnd;
}

static bool has_capability(const struct reader *game, uint32_t capability)
{
    static const uint32_t of_every_device[] = {SpvCapabilityMatrix, SpvCapabilityShader, SpvCapabilityImageQuery,
                                               SpvCapabilityDerivativeControl};
    for (size_t i = 0; i < COUNT_OF(of_every_device); i++)
        if (capability == of_every_device[i])
            return true;
    uint32_t at = READER_HEADER_WORDS;
    for (struct inst inst; (inst = next_inst(game, &at, game->globals_at, SpvOpCapability)).count;)
        if (inst_word(inst, 1) == capability)
            return true;
    return false;
}

/* What a variable asks of the world outside its module. Compared as bytes. */
struct connection {
    uint32_t storage; /* SpvStorageClassMax: nothing */
    uint32_t set, binding, location;
    uint32_t type, dimensions, sampled, array_length;
};

static struct connection descriptor_of(const struct reader *reader, uint32_t variable, uint32_t storage)
{
    struct connection found = {
        .storage = storage,
        .set = reader_decoration(reader, variable, READER_NONE, SpvDecorationDescriptorSet),
        .binding = reader_decoration(reader, variable, READER_NONE, SpvDecorationBinding),
    };
    uint32_t type = reader_pointee(reader, variable);
    struct inst def = reader_def(reader, type);
    if (def.op == SpvOpTypeArray || def.op == SpvOpTypeRuntimeArray) {
        found.array_length = def.op == SpvOpTypeArray ? reader_id(reader, inst_word(def, 3))->bits : READER_NONE;
        type = inst_word(def, 2);
    }
    /* Before SPIR-V 1.3 a storage buffer is spelt this way. */
    if (reader_decoration(reader, type, READER_NONE, SpvDecorationBufferBlock) != READER_NONE)
        found.storage = SpvStorageClassStorageBuffer;
    found.type = reader_def(reader, type).op;
    found.dimensions = inst_word(reader_image_type(reader, type), IMAGE_DIM);
    found.sampled = inst_word(reader_image_type(reader, type), IMAGE_SAMPLED);
    return found;
}

static struct connection connection_of(const struct reader *reader, struct inst variable)
{
    uint32_t id = variable.words[2];
    uint32_t storage = inst_word(variable, 3);
    uint32_t location = reader_decoration(reader, id, READER_NONE, SpvDecorationLocation);
    switch (storage) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return descriptor_of(reader, id, storage);
    case SpvStorageClassPushConstant:
        return (struct connection){storage};
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        return (struct connection){location == READER_NONE ? SpvStorageClassMax : storage, .location = location};
    default:
        return (struct connection){SpvStorageClassMax};
    }
}

static bool has_connection(const struct reader *reader, struct connection wanted)
{
    uint32_t at = reader->globals_at;
    for (struct inst variable; (variable = next_variable(reader, &at)).count;) {
        struct connection own = connection_of(reader, variable);
        if (!memcmp(&own, &wanted, sizeof own))
            return true;
    }
    return false;
}

static const char *check_variables(const struct reader *game, const struct reader *replacement)
{
    uint32_t at = replacement->globals_at;
    uint32_t count = 0;
    for (struct inst variable; (variable = next_variable(replacement, &at)).count;) {
        struct connection asked = connection_of(replacement, variable);
        if (asked.storage == SpvStorageClassMax || asked.storage == SpvStorageClassOutput)
            continue;
        if (++count > MAX_VARIABLES)
            return "it has more than 1024 inputs and descriptors";
        if (!has_connection(game, asked))
            return asked.storage == SpvStorageClassInput
                       ? "it has an input that the game's shader lacks"
                       : "it has a descriptor or push constants that the game's shader lacks, or has in another type";
    }
    /* The next stage may read any output. Nothing follows a fragment shader. */
    at = game->globals_at;
    for (struct inst variable; game->stage < SPIRV_FRAGMENT && (variable = next_variable(game, &at)).count;) {
        struct connection given = connection_of(game, variable);
        if (given.storage == SpvStorageClassOutput && !has_connection(replacement, given))
            return "it lacks an output that the game's shader has";
    }
    return NULL;
}

static const char *check_module(const struct reader *game, const struct reader *replacement)
{
    if (!is_whole(replacement))
        return "it is cut short";
    if (replacement->version > MAX(game->version, NEWEST_VERSION))
        return "its version of SPIR-V is too new; compile it for Vulkan 1.2";
    uint32_t at = READER_HEADER_WORDS;
    for (struct inst inst; (inst = next_inst(replacement, &at, replacement->globals_at, SpvOpCapability)).count;)
        if (!has_capability(game, inst_word(inst, 1)))
            return "it needs a capability that the game's shader does not";
    return check_variables(game, replacement);
}

const char *spirv_check_replacement(const struct spirv_source *game, const struct spirv_source *replacement)
{
    struct reader readers[2];
    const char *why_not_game = reader_init(&readers[0], game);
    const char *why = reader_init(&readers[1], replacement);
    if (!why)
        why = why_not_game ? "the game's own shader cannot be read" : check_module(&readers[0], &readers[1]);
    reader_finish(&readers[0]);
    reader_finish(&readers[1]);
    return why;
}
