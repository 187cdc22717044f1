#include "manifests.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAYER_FOLDER "vulkan/implicit_layer.d"
#define MANIFEST_LIMIT_BYTES (1 << 20)

static bool real_library(const char *manifest, char real[PATH_MAX])
{
    char library[PATH_MAX];
    return !manifest_library(manifest, "layer", library) && realpath(library, real);
}

bool manifests_match(const char *a, const char *b)
{
    char first[PATH_MAX], second[PATH_MAX];
    return strcmp(a, b) == 0 || (real_library(a, first) && real_library(b, second) && strcmp(first, second) == 0);
}

/* Steam's container hides the manifests, and shows copies under names of its own. */
static bool is_ours(const char *path, int bits)
{
    char name[32];
    snprintf(name, sizeof name, "/unflat_%d.json", bits);
    if (text_ends_with(path, name))
        return true;
    snprintf(name, sizeof name, "VK_LAYER_UNFLAT_stereo_%d", bits);
    char *text = text_ends_with(path, ".json") ? file_read(path, MANIFEST_LIMIT_BYTES, NULL) : NULL;
    json_object *root = text ? json_tokener_parse(text) : NULL, *found = NULL;
    const bool names_us = root && json_pointer_get(root, "/layer/name", &found) == 0 &&
                          json_object_is_type(found, json_type_string) && !strcmp(json_object_get_string(found), name);
    json_object_put(root);
    free(text);
    return names_us;
}

static void search_folder(struct manifests *found, const char *folder, int bits)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && found->count < MANIFEST_LIMIT && (entry = readdir(entries));) {
        char named[PATH_MAX], *path = found->paths[found->count];
        bool is_new =
            path_format(named, "%s/%s", folder, entry->d_name) && is_ours(named, bits) && realpath(named, path);
        for (size_t i = 0; is_new && i < found->count; i++)
            is_new = !manifests_match(found->paths[i], path);
        if (is_new)
            found->count++;
    }
    if (entries)
        closedir(entries);
}

static void search(struct manifests *found, const char *list, int bits)
{
    char base[PATH_MAX], folder[PATH_MAX];
    while (path_next(base, &list))
        if (path_format(folder, "%s/" LAYER_FOLDER, base))
            search_folder(found, folder, bits);
}

static const char *variable_or(const char *name, const char *usual)
{
    const char *value = getenv(name);
    return value && *value ? value : usual;
}

void manifests_find(struct manifests *found, int bits)
{
    char folder[PATH_MAX];
    found->count = 0;
    if (path_user(folder, USER_CONFIG, ""))
        search(found, folder, bits);
    search(found, variable_or("XDG_CONFIG_DIRS", USUAL_CONFIG_DIRS), bits);
    search(found, "/etc", bits);
    if (path_user(folder, USER_DATA, ""))
        search(found, folder, bits);
    search(found, variable_or("XDG_DATA_DIRS", USUAL_DATA_DIRS), bits);
}

bool manifests_own(char path[PATH_MAX], int bits)
{
    char data[PATH_MAX], named[PATH_MAX];
    return path_own(data, OWN_DATA) && path_format(named, "%s/" LAYER_FOLDER "/unflat_%d.json", data, bits) &&
           realpath(named, path);
}

bool manifests_hide_own_copy(void)
{
    static struct manifests found;
    const int bits = (int)sizeof(void *) * 8;
    char own[PATH_MAX];
    manifests_find(&found, bits);
    return found.count && manifests_own(own, bits) && !manifests_match(found.paths[0], own);
}

const char *manifest_library(const char *manifest, const char *object, char library[PATH_MAX])
{
    char resolved[PATH_MAX];
    char *text = realpath(manifest, resolved) ? file_read(resolved, MANIFEST_LIMIT_BYTES, NULL) : NULL;
    if (!text)
        return strerror(errno);
    json_object *root = json_tokener_parse(text), *path = NULL;
    const char *problem = root ? "it names no library" : "it is not JSON";
    if (json_pointer_getf(root, &path, "/%s/library_path", object) == 0 && json_object_get_string_len(path)) {
        const char *named = json_object_get_string(path);
        const bool relative = named[0] != '/' && strchr(named, '/');
        path_format(library, "%.*s%s", relative ? (int)(path_last_name(resolved) - resolved) : 0, resolved, named);
        problem = NULL;
    }
    json_object_put(root);
    free(text);
    return problem;
}

static bool is_native(unsigned machine)
{
#if defined(__aarch64__)
    return machine == EM_AARCH64;
#else
    return machine == EM_X86_64 || machine == EM_386;
#endif
}

struct binary binary_inspect(const char *path)
{
    enum {
        PE_OFFSET_AT = 0x3c,
        PE_I386 = 0x14c
    };
    struct binary binary = {.kind = BINARY_MISSING};
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return binary;
    Elf32_Ehdr elf = {0};
    uint32_t offset = 0;
    struct {
        char signature[4];
        uint16_t machine;
    } pe = {0};
    binary.kind = BINARY_OTHER;
    if (pread(fd, &elf, sizeof(elf), 0) == sizeof(elf) && memcmp(elf.e_ident, ELFMAG, SELFMAG) == 0)
        binary = (struct binary){BINARY_ELF, elf.e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64, is_native(elf.e_machine)};
    else if (memcmp(elf.e_ident, "MZ", 2) == 0 && pread(fd, &offset, sizeof(offset), PE_OFFSET_AT) == sizeof(offset) &&
             pread(fd, &pe, sizeof(pe), offset) == sizeof(pe) && memcmp(pe.signature, "PE\0\0", 4) == 0)
        binary = (struct binary){BINARY_WINDOWS, pe.machine == PE_I386 ? 32 : 64, true};
    close(fd);
    return binary;
}
