/* Makes every 2D image type an array. A type may be declared only once, so those that become equal are merged. */
#include "spirv/rewrite/edit.h"

#include <stdlib.h>

/* Bounds the time that merging takes, which grows with the square. */
#define MAX_MERGEABLE 4096

/* Drops the copy's last instruction if an equal type stands before it. `declared` has their places in the copy. */
static void merge(struct edit *edit, struct section *copy, size_t at, struct section *declared)
{
    const uint32_t *type = copy->words + at;
    size_t count = copy->count - at;
    for (uint32_t i = 0; i < declared->count; i++) {
        const uint32_t *other = copy->words + declared->words[i];
        if (other[0] == type[0] && !memcmp(other + 2, type + 2, (count - 2) * sizeof *type)) {
            edit->renamed[type[1]] = other[1];
            copy->count = at;
            return;
        }
    }
    if (declared->count == MAX_MERGEABLE)
        edit->out.failure = "more than 4096 types involve images";
    else
        emit_words(&edit->out, declared, WORDS((uint32_t)at));
}

static bool rename_operands(const struct edit *edit, uint32_t *words, uint32_t first, uint32_t end)
{
    bool involves_images = false;
    for (uint32_t i = first; i < end; i++) {
        uint32_t op = reader_def(edit->reader, words[i]).op;
        involves_images |= op == SpvOpTypeImage || op == SpvOpTypeSampledImage;
        words[i] = edit_renamed(edit, words[i]);
    }
    return involves_images;
}

void edit_copy_globals(struct edit *edit, struct section *copy)
{
    const struct reader *reader = edit->reader;
    struct section declared = {0};
    struct inst inst;
    for (uint32_t at = reader->globals_at; at < reader->functions_at; at += inst.count) {
        inst = reader_at(reader, at);
        size_t start = copy->count;
        emit_words(&edit->out, copy, inst.words, inst.count);
        if (edit->out.failure)
            break;
        uint32_t *words = copy->words + start;
        switch (inst.op) {
        case SpvOpTypeImage:
            if (inst_is_2d_image(inst) && inst.count > IMAGE_SAMPLED && !edit->how->is_extra) {
                words[IMAGE_ARRAYED] = 1;
                edit->has_multisampled_storage |= words[IMAGE_MS] && words[IMAGE_SAMPLED] == 2;
                merge(edit, copy, start, &declared);
            }
            break;
        case SpvOpTypeSampledImage:
        case SpvOpTypeFunction:
            if (rename_operands(edit, words, 2, inst.count))
                merge(edit, copy, start, &declared);
            break;
        case SpvOpTypeArray:
        case SpvOpTypeRuntimeArray:
        case SpvOpTypeStruct:
            rename_operands(edit, words, 2, inst.count);
            break;
        case SpvOpTypePointer:
            rename_operands(edit, words, 3, inst.count);
            break;
        case SpvOpUndef:
            rename_operands(edit, words, 1, 2);
            break;
        default:
            break;
        }
    }
    free(declared.words);
}
