#include "trace/saved_shader.h"

#include "base/util.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The constants follow it, and then the entry point's name and the description, each with its zero byte. */
struct shader_header {
    uint64_t hash;
    uint32_t code;  /* the index of its SECTION_CODE */
    uint32_t stage; /* enum spirv_stage */
    uint32_t corrections_off;
    uint32_t constant_count;
};

bool saved_shader_add(struct capture *capture, const struct saved_shader *shader)
{
    const struct spirv_source *source = &shader->source;
    char name[CAPTURE_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%016" PRIx64 ".spv", shader->hash);
    const struct capture_section *code = capture_find(capture, SECTION_CODE, name);
    const struct shader_header header = {shader->hash, code ? (uint32_t)(code - capture->sections) : capture->count,
                                         source->stage, source->corrections_off, (uint32_t)source->constant_count};
    const struct section_part words = {source->words, source->word_count * sizeof *source->words};
    const struct section_part parts[] = {
        {&header, sizeof header},
        {source->constants, source->constant_count * sizeof *source->constants},
        {source->entry_point, strlen(source->entry_point) + 1},
        {shader->description, strlen(shader->description) + 1},
    };
    return (code || capture_add(capture, SECTION_CODE, name, &words, 1)) &&
           capture_add(capture, SECTION_SHADER, "", parts, COUNT_OF(parts));
}

static const char *take_string(struct capture_section *rest)
{
    return section_take(rest, strnlen(rest->data, rest->size) + 1, 1);
}

bool saved_shader_read(const struct capture *capture, const struct capture_section *section,
                       struct saved_shader *shader)
{
    struct capture_section rest = *section;
    const struct shader_header *header = section_take(&rest, 1, sizeof *header);
    if (!header || header->stage > SPIRV_COMPUTE || header->code >= capture->count)
        return false;
    const struct capture_section *code = &capture->sections[header->code];
    shader->hash = header->hash;
    shader->source = (struct spirv_source){
        .words = (const uint32_t *)code->data,
        .word_count = code->size / sizeof(uint32_t),
        .stage = header->stage,
        .constants = section_take(&rest, header->constant_count, sizeof(struct spirv_constant)),
        .constant_count = header->constant_count,
        .corrections_off = header->corrections_off,
    };
    shader->source.entry_point = take_string(&rest);
    shader->description = take_string(&rest);
    const bool is_whole = shader->source.constants && shader->source.entry_point && shader->description;
    return is_whole && code->kind == SECTION_CODE;
}

void saved_shader_describe(const struct spirv_shader *analysis, char text[SPIRV_DESCRIPTION_BYTES])
{
    if (analysis)
        spirv_describe(analysis, text);
    else
        (void)snprintf(text, SPIRV_DESCRIPTION_BYTES, "unreadable");
}
