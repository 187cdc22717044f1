#include "manifests.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/process.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <json.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool manifest_under(char path[PATH_MAX], const char *folder, size_t length, int bits)
{
    char named[PATH_MAX];
    return length && path_format(named, "%.*s/vulkan/implicit_layer.d/unflat_%d.json", (int)length, folder, bits) &&
           realpath(named, path);
}

static void search(struct manifests *found, const char *list, int bits)
{
    for (; *list && found->count < MANIFEST_LIMIT; list += strcspn(list, ":"), list += *list == ':') {
        char *path = found->paths[found->count];
        bool is_new = manifest_under(path, list, strcspn(list, ":"), bits);
        for (size_t i = 0; is_new && i < found->count; i++)
            is_new = strcmp(found->paths[i], path) != 0;
        found->count += is_new;
    }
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
    char data[PATH_MAX];
    return path_own(data, OWN_DATA) && manifest_under(path, data, strlen(data), bits);
}

bool manifests_hide_own_copy(void)
{
    static struct manifests found;
    const int bits = (int)sizeof(void *) * 8;
    char own[PATH_MAX];
    manifests_find(&found, bits);
    return found.count && manifests_own(own, bits) && strcmp(found.paths[0], own) != 0;
}

const char *manifest_library(const char *manifest, const char *object, char library[PATH_MAX])
{
    char resolved[PATH_MAX];
    char *text = realpath(manifest, resolved) ? file_read(resolved, 1 << 20, NULL) : NULL;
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

void binary_build_id(const char *path, char id[32])
{
    size_t size = 0;
    char *data = file_read(path, 256 << 20, &size);
    const char *mark = data ? memmem(data, size, BUILD_MARK, strlen(BUILD_MARK)) : NULL;
    snprintf(id, 32, "%s", mark ? mark + strlen(BUILD_MARK) : "unknown");
    free(data);
}
