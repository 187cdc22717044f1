#include "vulkan/object/shader_replacement.h"

#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "base/paths.h"
#include "vulkan/core/give_up.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FILE_BYTES (16u << 20)

/* A shader that could not be rewritten would put the whole game on the flat screen. */
static const char *try_rewrite(const struct spirv_source *source)
{
    const struct spirv_rewrite rewrite = {.pass = SPIRV_PASS_SCALED, .fixed_view = -1};
    const char *why = NULL;
    size_t word_count = 0;
    struct spirv_shader *shader = spirv_shader_create(source, &why);
    if (shader)
        free(spirv_rewrite(shader, &rewrite, &word_count, NULL, &why));
    spirv_shader_destroy(shader);
    return why;
}

static const char *check(const struct spirv_source *game, const uint32_t *words, size_t size)
{
    if (size % sizeof *words)
        return "not a SPIR-V module";
    struct spirv_source source = *game;
    source.words = words;
    source.word_count = size / sizeof *words;
    const char *why = spirv_check_replacement(game, &source);
    return why ? why : try_rewrite(&source);
}

uint32_t *shader_replacement_load(uint64_t hash, const struct spirv_source *game, size_t *word_count)
{
    if (!option_list_has(&options()->shaders_replaced, hash))
        return NULL;
    char name[PATH_MAX], path[PATH_MAX];
    if (!path_format(name, "unflat/shaders/%016" PRIx64 ".spv", hash) || !path_user(path, USER_CONFIG, name)) {
        give_up(hash, "it is not replaced: the user has no folder for options");
        return NULL;
    }
    size_t size = 0;
    uint32_t *words = (uint32_t *)file_read(path, MAX_FILE_BYTES, &size);
    const char *why = NULL;
    if (words)
        why = check(game, words, size);
    else
        why = errno == EFBIG ? "the file is larger than 16 MiB" : strerror(errno);
    if (why) {
        give_up_format(hash, "it is not replaced by %s: %s", path, why);
        free(words);
        return NULL;
    }
    log_info("shader %016" PRIx64 " is replaced by %s", hash, path);
    *word_count = size / sizeof *words;
    return words;
}
