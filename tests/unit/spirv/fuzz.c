/* spirv-fuzz ROUNDS SEED FILE...: damages the modules at random, and analyses, evaluates and rewrites each result. It
 * is built with sanitizers, which do most of the judging. A module that is still valid must have valid rewrites. */
#include "support.h"

#include "base/util.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_WORDS 5
#define VALIDATE_ONE_IN 8

static uint64_t state;

static uint32_t below(size_t limit)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((state >> 32) % MAX(limit, 1));
}

static size_t instruction_at(const uint32_t *words, size_t count, size_t word)
{
    size_t at = HEADER_WORDS;
    for (size_t length; (length = words[at] >> SpvWordCountShift) && at + length <= word && at + length < count;)
        at += length;
    return at;
}

/* Most damage keeps the instructions' lengths, or nothing would get past the reader. */
static size_t damage(uint32_t *words, size_t count)
{
    static const uint32_t extremes[] = {0, 1, 2, 3, 4, 16, 64, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff};
    size_t word = HEADER_WORDS + below(count - HEADER_WORDS);
    size_t at = instruction_at(words, count, word);
    size_t other = instruction_at(words, count, HEADER_WORDS + below(count - HEADER_WORDS));
    size_t operand = MIN(MAX(word, at + 1), count - 1);
    switch (below(16)) {
    case 0:
        words[below(count)] ^= 1u << below(32);
        break;
    case 1:
        return below(4) ? count : MAX(at, HEADER_WORDS + 1);
    case 2:
    case 3:
        words[at] = (words[at] & ~SpvOpCodeMask) | (words[other] & SpvOpCodeMask);
        break;
    case 4:
        words[at] = (words[at] & ~SpvOpCodeMask) | below(SpvOpPtrDiff);
        break;
    case 5:
    case 6:
        words[operand] = extremes[below(COUNT_OF(extremes))];
        break;
    case 7: /* the last operand becomes an instruction of its own */
        other = at + (words[at] >> SpvWordCountShift) - 1;
        if (other > at && other < count) {
            words[at] -= 1 << SpvWordCountShift;
            words[other] = 1 << SpvWordCountShift | SpvOpNop;
        }
        break;
    case 8:
    case 9:
    case 10:
        words[operand] += below(9) - 4;
        break;
    default:
        words[operand] = below(words[3]);
        break;
    }
    return count;
}

static bool read_anything(void *context, uint32_t set, uint32_t binding, uint32_t element, uint64_t offset, void *bytes,
                          size_t size)
{
    (void)context;
    memset(bytes, (int)(set + binding + element + offset), size);
    return below(8);
}

struct tally {
    unsigned long accepted, valid, broken;
};

static void try_module(const struct spirv_source *source, struct tally *tally)
{
    const char *why;
    struct spirv_shader *shader = spirv_shader_create(source, &why);
    if (!shader)
        return;
    tally->accepted++;
    struct spirv_matrices matrices;
    spirv_evaluate(shader, &(struct spirv_uniforms){read_anything, NULL, below(100)}, &matrices);

    struct spirv_rewrite rewrite;
    while (!rewrite_variant(source->stage, below(16), &rewrite))
        continue;
    size_t count;
    uint32_t *words = spirv_rewrite(shader, &rewrite, &count, NULL, &why);
    if (words && !below(VALIDATE_ONE_IN) && words_are_valid(source->words, source->word_count, false)) {
        tally->valid++;
        tally->broken += !words_are_valid(words, count, true);
    }
    free(words);
    spirv_shader_destroy(shader);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    unsigned long rounds = strtoul(argv[1], NULL, 10) / (unsigned)(argc - 3) + 1;
    struct tally tally = {0};
    state = strtoull(argv[2], NULL, 10);
    for (int i = 3; i < argc; i++) {
        struct sample sample;
        sample_load(&sample, argv[i]);
        uint32_t *words = sample.source.words ? malloc(sample.source.word_count * sizeof *words) : NULL;
        if (!words)
            return EXIT_FAILURE;
        for (unsigned long round = 0; round < rounds; round++) {
            struct spirv_source source = sample.source;
            source.words = memcpy(words, sample.source.words, source.word_count * sizeof *words);
            for (uint32_t times = 1 + below(1 + below(8)); times; times--)
                source.word_count = damage(words, source.word_count);
            unsigned long broken = tally.broken;
            try_module(&source, &tally);
            if (tally.broken != broken)
                printf("%s, round %lu: a valid module has an invalid rewrite\n", argv[i], round);
        }
        free(words);
        sample_free(&sample);
    }
    printf("%lu modules, %lu accepted; of %lu checked and valid, %lu had an invalid rewrite\n", rounds * (argc - 3),
           tally.accepted, tally.valid, tally.broken);
    return tally.broken || !tally.valid;
}
