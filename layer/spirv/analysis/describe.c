/* What analysis found and gave up, in words. */
#include "spirv/analysis/shader.h"

#include <stdio.h>

_Static_assert(SPIRV_GIVE_UP_COUNT <= 32 && CORRECTION_COUNT < 32, "a set of either is 32 bits");

const char *spirv_give_up_text(enum spirv_give_up give_up)
{
    static const char *const texts[] = {
#define GIVE_UP(constant, name, text) (text),
#include "spirv/give_ups.def"
    };
    return texts[give_up];
}

struct description {
    char *text;
    size_t length;
};

static void append(struct description *description, const char *before, const char *word)
{
    char *end = description->text + description->length;
    (void)snprintf(end, SPIRV_DESCRIPTION_BYTES - description->length, "%s%s", before, word);
    description->length += strlen(end);
}

static void describe_position(struct description *description, const struct spirv_shader *shader)
{
    static const char *const kinds[] = {
        [SPIRV_POSITION_FLAT] = "flat",   [SPIRV_POSITION_FAR] = "far",         [SPIRV_POSITION_MATRIX] = "matrix",
        [SPIRV_POSITION_GIVEN] = "given", [SPIRV_POSITION_UNKNOWN] = "unknown",
    };
    const struct position_plan *plan = &shader->position;
    if (shader->facts.position == SPIRV_POSITION_NONE)
        return;
    append(description, " position=", kinds[shader->facts.position]);
    if (plan->fixed_depth)
        append(description, ",", "fixed_depth");
    if (plan->direction)
        append(description, ",", "direction");
    if (plan->own_depth)
        append(description, ",", "own_depth");
    if (plan->levels && !plan->safe_on_gpu)
        append(description, ",", "cpu_only");
}

/* `names` has one for each bit that can be set. */
static void describe_set(struct description *description, const char *label, uint32_t set, const char *const *names)
{
    for (; set; set &= set - 1) {
        append(description, label, names[__builtin_ctz(set)]);
        label = ",";
    }
}

void spirv_describe(const struct spirv_shader *shader, char text[SPIRV_DESCRIPTION_BYTES])
{
    static const char *const stages[] = {
        [SPIRV_VERTEX] = "vertex",
        [SPIRV_TESS_CONTROL] = "tess_control",
        [SPIRV_TESS_EVALUATION] = "tess_evaluation",
        [SPIRV_GEOMETRY] = "geometry",
        [SPIRV_FRAGMENT] = "fragment",
        [SPIRV_COMPUTE] = "compute",
    };
    static const char *const corrections[] = {CORRECTIONS(CORRECTION_WORD)};
    static const char *const give_up_names[] = {
#define GIVE_UP(constant, name, text) name,
#include "spirv/give_ups.def"
    };
    text[0] = '\0';
    struct description description = {text, 0};
    append(&description, "", stages[shader->reader.stage]);
    describe_position(&description, shader);
    describe_set(&description, " corrects=", shader->facts.corrections, corrections);
    describe_set(&description, " turned_off=", shader->facts.corrections_dropped, corrections);
    describe_set(&description, " gave_up=", shader->facts.give_ups, give_up_names);
}
