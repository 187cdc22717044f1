/* spirv-check [--write|--time] FILE...
 *
 * Says what analysis finds in each module, and validates each of its rewrites. --write saves them as FILE.N.out
 * instead, for a newer spirv-val. --time prints the speed of analysis and one rewrite. */
#include "support.h"

#include "base/clock.h"
#include "spirv/analysis/shader.h"

#include <stdio.h>
#include <stdlib.h>

#define TIMED_BYTES (8 << 20)

static void describe(const char *path, const struct spirv_shader *shader)
{
    static const char *const kinds[PATCH_KINDS] = {
        "unprojected", "slopes", "points",   "tiles",        "tile-indices",    "slices",   "lights",    "corners",
        "distances",   "depths", "rescaled", "march-ends",   "march-distances", "divisors", "roundings", "quotients",
        "projected",   "steps",  "fetches",  "grid-weights", "grid-reads",      "phases",   "bounds",    "muted-calls"};
    char description[SPIRV_DESCRIPTION_BYTES];
    spirv_describe(shader, description);
    printf("%s: %s;", path, description);
    if (shader->position.levels)
        printf(" levels=%u reads=%u", shader->position.levels, shader->range_count);
    unsigned counts[COUNT_OF(kinds)] = {0};
    for (uint32_t i = 0; i < shader->screen.patch_count; i++)
        counts[shader->screen.patches[i].kind]++;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (counts[i])
            printf(" %s=%u", kinds[i], counts[i]);
    if (shader->screen.site_count > SITE_FIRST_READ)
        printf(" depth-reads=%u", shader->screen.site_count - SITE_FIRST_READ);
    printf("%s images=%u\n", shader->facts.has_sky_ray ? " sky-ray" : "", shader->facts.image_count);
}

static bool write_rewrites(const char *path, const struct spirv_shader *shader, enum spirv_stage stage)
{
    bool good = true;
    struct spirv_rewrite rewrite;
    for (unsigned i = 0; good && rewrite_variant(stage, i, &rewrite); i++) {
        const char *why;
        size_t count;
        char name[4096];
        snprintf(name, sizeof name, "%s.%u.out", path, i);
        uint32_t *words = spirv_rewrite(shader, &rewrite, &count, NULL, &why);
        FILE *file = words ? fopen(name, "wb") : NULL;
        good = file && fwrite(words, sizeof *words, count, file) == count;
        if (!good)
            printf("%s: %s\n", name, why ? why : "cannot be written");
        if (file)
            fclose(file);
        free(words);
    }
    return good;
}

static bool check(const char *path, const struct spirv_source *source, bool writing)
{
    const char *why;
    struct spirv_shader *shader = spirv_shader_create(source, &why);
    if (!shader) {
        printf("%s: refused: %s\n", path, why);
        return false;
    }
    describe(path, shader);
    fflush(stdout);
    bool good = writing ? write_rewrites(path, shader, source->stage) : count_bad_rewrites(shader, source->stage) == 0;
    spirv_shader_destroy(shader);
    return good;
}

/* The least time of many, as other work on the machine only adds to it. */
static int64_t time_ns(const struct spirv_source *source)
{
    struct spirv_rewrite rewrite;
    rewrite_variant(source->stage, 0, &rewrite);
    int64_t least = INT64_MAX;
    for (size_t done = 0; done < TIMED_BYTES; done += MIN(source->word_count * sizeof(uint32_t), TIMED_BYTES / 8)) {
        const char *why;
        size_t count;
        int64_t start = clock_now_ns();
        struct spirv_shader *shader = spirv_shader_create(source, &why);
        if (shader)
            free(spirv_rewrite(shader, &rewrite, &count, NULL, &why));
        spirv_shader_destroy(shader);
        int64_t elapsed = clock_now_ns() - start;
        least = MIN(least, elapsed);
    }
    return least;
}

int main(int argc, char **argv)
{
    bool timing = argc > 1 && strcmp(argv[1], "--time") == 0;
    bool writing = argc > 1 && strcmp(argv[1], "--write") == 0;
    int first = 1 + (timing || writing);
    int failures = 0;
    double total_bytes = 0;
    double total_ns = 0;
    for (int i = first; i < argc; i++) {
        struct sample sample;
        sample_load(&sample, argv[i]);
        if (!sample.source.words) {
            printf("%s: not a shader\n", argv[i]);
            failures++;
        } else if (timing) {
            double bytes = (double)sample.source.word_count * sizeof(uint32_t);
            double ns = (double)time_ns(&sample.source);
            printf("%s: %.0f bytes, %.1f us, %.0f MB/s\n", argv[i], bytes, ns / 1e3, bytes / ns * 1e3);
            total_bytes += bytes;
            total_ns += ns;
        } else {
            failures += !check(argv[i], &sample.source, writing);
        }
        sample_free(&sample);
    }
    if (total_ns > 0)
        printf("all: %.0f MB/s\n", total_bytes / total_ns * 1e3);
    return failures || argc <= first;
}
