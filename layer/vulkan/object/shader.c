#include "vulkan/object/shader.h"

#include "base/files.h"
#include "base/log.h"
#include "base/options.h"
#include "base/paths.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/shader_replacement.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct module {
    _Atomic uint32_t references;
    uint64_t hash;
    size_t size;
    _Atomic bool misreads_images;
    uint32_t words[];
};

static struct module *module_create(const VkShaderModuleCreateInfo *info)
{
    struct module *module = malloc(sizeof *module + info->codeSize);
    if (module) {
        *module = (struct module){1, XXH3_64bits(info->pCode, info->codeSize), info->codeSize};
        memcpy(module->words, info->pCode, info->codeSize);
    }
    return module;
}

static void module_release(struct module *module)
{
    if (module && --module->references == 0)
        free(module);
}

static enum spirv_stage stage_of(VkShaderStageFlagBits stage)
{
    /* The two enumerations are in the same order. */
    return (enum spirv_stage)__builtin_ctz(stage);
}

static int profile_role(uint64_t hash)
{
    const struct options *set = options();
    const struct {
        const struct option_list *hashes;
        enum spirv_role role;
    } lists[] = {
        {&set->shaders_hidden, SPIRV_ROLE_HIDDEN}, {&set->shaders_hud, SPIRV_ROLE_HUD},
        {&set->shaders_sky, SPIRV_ROLE_SKY},       {&set->shaders_anchored, SPIRV_ROLE_ANCHORED},
        {&set->shaders_single, SPIRV_ROLE_STILL},  {&set->shaders_world, SPIRV_ROLE_WORLD},
        {&set->shaders_weapon, SPIRV_ROLE_WEAPON},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (option_list_has(lists[i].hashes, hash))
            return (int)lists[i].role;
    return NO_ROLE;
}

static void save_code(const char *kind, uint64_t hash, const uint32_t *words, size_t size)
{
    char path[PATH_MAX];
    const char *folder = options()->shader_dir;
    if (folder && *folder && path_format(path, "%s/%016" PRIx64 ".%s.spv", folder, hash, kind) &&
        !file_save(path, words, size))
        log_warn_once("cannot write %s", path);
}

static void report_give_ups(uint64_t hash, uint32_t give_ups)
{
    for (; give_ups; give_ups &= give_ups - 1)
        give_up(hash, spirv_give_up_text((enum spirv_give_up)__builtin_ctz(give_ups)));
}

/* Returns a reference to the user's code for that shader, or else to the game's own. */
static struct module *choose_module(struct module *own, const struct spirv_source *source)
{
    size_t word_count = 0;
    uint32_t *words = shader_replacement_load(own->hash, source, &word_count);
    struct module *replacement =
        words ? module_create(&(VkShaderModuleCreateInfo){.codeSize = word_count * sizeof *words, .pCode = words})
              : NULL;
    if (words && !replacement)
        give_up(own->hash, "it is not replaced: out of memory");
    free(words);
    if (replacement)
        return replacement;
    own->references++;
    return own;
}

/* The constants and the entry point's name are kept behind the shader itself. */
static void keep_source(struct shader *shader, struct spirv_source source)
{
    struct spirv_constant *constants = (struct spirv_constant *)(shader + 1);
    source.constants = memcpy(constants, source.constants, source.constant_count * sizeof *constants);
    source.entry_point = memcpy(constants + source.constant_count, source.entry_point, strlen(source.entry_point) + 1);
    source.words = shader->module->words;
    source.word_count = shader->module->size / sizeof *source.words;
    source.corrections_off = corrections_off_for(&options()->corrections_off, shader->hash);
    shader->source = source;
}

static void analyse(struct shader *shader)
{
    const char *why = NULL;
    shader->analysis = spirv_shader_create(&shader->source, &why);
    if (!shader->analysis) {
        give_up_format(shader->hash, "it cannot be read: %s", why);
        return;
    }
    shader->facts = *spirv_shader_facts(shader->analysis);
    report_give_ups(shader->hash, shader->facts.give_ups);
    char description[SPIRV_DESCRIPTION_BYTES];
    spirv_describe(shader->analysis, description);
    (shader->facts.corrections_dropped ? log_info : log_debug)("shader %016" PRIx64 ": %s", shader->hash, description);
}

static struct shader *shader_create(struct module *module, const struct spirv_source *source, uint64_t key)
{
    struct shader *shader =
        malloc(sizeof *shader + source->constant_count * sizeof *source->constants + strlen(source->entry_point) + 1);
    if (!shader)
        return NULL;
    *shader = (struct shader){
        .references = 1,
        .key = key,
        .hash = module->hash,
        .module = choose_module(module, source),
        .facts = {.position = SPIRV_POSITION_UNKNOWN},
        .role = profile_role(module->hash),
    };
    keep_source(shader, *source);
    analyse(shader);
    save_code("game", shader->hash, module->words, module->size);
    return shader;
}

static void shader_destroy(struct shader *shader)
{
    if (shader->analysis)
        spirv_shader_destroy(shader->analysis);
    module_release(shader->module);
    free(shader);
}

/* Another thread may have made the same shader meanwhile, so `made` is only kept if it is the first. */
static struct shader *find_or_keep(struct device *device, uint64_t key, struct shader *made)
{
    pthread_mutex_lock(&device->objects->lock);
    struct shader *shader = OBJECT_GET(device, OBJECT_SHADER, key);
    if (shader)
        shader->references++;
    else if (made && OBJECT_PUT(device, OBJECT_SHADER, key, made))
        shader = made;
    pthread_mutex_unlock(&device->objects->lock);
    if (made && shader != made)
        shader_destroy(made);
    return shader;
}

static struct shader *specialise(struct device *device, struct module *module,
                                 const VkPipelineShaderStageCreateInfo *stage)
{
    const VkSpecializationInfo *given = stage->pSpecializationInfo;
    size_t count = given ? given->mapEntryCount : 0;
    struct spirv_constant *constants = calloc(count + 1, sizeof *constants);
    if (!constants)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        constants[i].id = given->pMapEntries[i].constantID;
        memcpy(&constants[i].bits, (const char *)given->pData + given->pMapEntries[i].offset,
               MIN(given->pMapEntries[i].size, sizeof constants[i].bits));
    }
    uint64_t key = XXH3_64bits_withSeed(stage->pName, strlen(stage->pName), module->hash + stage->stage);
    key = XXH3_64bits_withSeed(constants, count * sizeof *constants, key);
    struct shader *shader = find_or_keep(device, key, NULL);
    if (!shader) {
        struct spirv_source source = {module->words,          module->size / 4, stage->pName,
                                      stage_of(stage->stage), constants,        count};
        shader = find_or_keep(device, key, shader_create(module, &source, key));
    }
    free(constants);
    if (shader && shader->facts.uses_light_lists)
        device->modes.has_light_lists = true;
    return shader;
}

struct shader *shader_get(struct device *device, const VkPipelineShaderStageCreateInfo *stage)
{
    struct module *module = OBJECT_GET(device, OBJECT_MODULE, stage->module);
    if (module)
        return specialise(device, module, stage);
    const VkShaderModuleCreateInfo *code = chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    module = code ? module_create(code) : NULL;
    struct shader *shader = module ? specialise(device, module, stage) : NULL;
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not follow the count of references */
    module_release(module);
    return shader;
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}

void shader_release(struct device *device, struct shader *shader)
{
    if (!shader)
        return;
    pthread_mutex_lock(&device->objects->lock);
    bool last = --shader->references == 0;
    if (last)
        OBJECT_TAKE(device, OBJECT_SHADER, shader->key);
    pthread_mutex_unlock(&device->objects->lock);
    if (last)
        shader_destroy(shader);
}

/* It serves modules that cannot be read, so it trusts nothing. */
static bool has_2d_images(const struct spirv_source *source)
{
    const size_t header_words = 5, dim_word = 3, arrayed_word = 5;
    const uint32_t *words = source->words;
    for (size_t at = header_words; at + arrayed_word < source->word_count;
         at += MAX(words[at] >> SpvWordCountShift, 1)) {
        if ((words[at] & SpvOpCodeMask) == SpvOpTypeImage && words[at + dim_word] == SpvDim2D &&
            !words[at + arrayed_word])
            return true;
    }
    return false;
}

bool shader_misreads_images(const struct shader *shader)
{
    return shader && shader->module->misreads_images;
}

VkResult shader_build(struct device *device, const struct shader *shader, const struct spirv_rewrite *rewrite,
                      VkShaderModule *module, bool *rewritten)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, shader->module->size,
                                     shader->module->words};
    size_t word_count = 0;
    const char *why = NULL;
    uint32_t give_ups = 0;
    uint32_t *words = shader->analysis ? spirv_rewrite(shader->analysis, rewrite, &word_count, &give_ups, &why) : NULL;
    report_give_ups(shader->hash, give_ups);
    if (words) {
        info.pCode = words;
        info.codeSize = word_count * sizeof *words;
        char kind[] = {(char)('a' + rewrite->pass), (char)('a' + rewrite->role), '\0'};
        save_code(kind, shader->hash, words, info.codeSize);
    } else {
        *rewritten = false;
        shader->module->misreads_images = has_2d_images(&shader->source);
        if (why)
            give_up_format(shader->hash, "it cannot be rewritten: %s", why);
    }
    VkResult result = device->vk.CreateShaderModule(device->handle, &info, NULL, module);
    free(words);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                               const VkAllocationCallbacks *allocator,
                                                               VkShaderModule *made)
{
    struct device *device = device_of(handle);
    VkResult result = device->vk.CreateShaderModule(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    return OR_UNDO(object_keep(device, OBJECT_MODULE, KEY(*made), module_create(info)), device, ShaderModule, *made,
                   allocator);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                                            const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    module_release(OBJECT_TAKE(device, OBJECT_MODULE, module));
    device->vk.DestroyShaderModule(handle, module, allocator);
}

const struct entry_point shader_entry_points[] = {
    ENTRY_POINT(CreateShaderModule), ENTRY_POINT(DestroyShaderModule), {0}};
