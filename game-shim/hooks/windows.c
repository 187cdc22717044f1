/* Offsets and layouts are those of Microsoft's PE format. */
#include "windows.h"

#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "script.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    IMAGES_MAX = 16,
    SECTIONS_MAX = 64,
    HEADER_BYTES = 4096,
    MACHINE_X86_64 = 0x8664,
    SECTION_EXECUTES = 0x20000000,
};

struct table {
    uint32_t start, size;
};

struct pe_header {
    char mark[4];
    uint16_t machine, section_count;
    uint32_t stamp, symbols[2];
    uint16_t optional_size, flags;
    uint8_t optional[112];
    struct table exports, imports, resources, functions;
};

struct section {
    char name[8];
    uint32_t size, start, saved_size, saved_start, unused[3], flags;
};

struct exports {
    uint32_t unused[5], function_count, name_count, functions, names, ordinals;
};

struct function {
    uint32_t start, end, unwinding;
};

static struct image {
    struct dl_phdr_info loaded; /* first, so that it leads back here; no name: the place is free */
    ElfW(Phdr) segments[SECTIONS_MAX];
    struct pe_header header;
    uint32_t header_start, size;
} images[IMAGES_MAX];
static unsigned changes;

bool windows_name(const char *name)
{
    name = name ? name : process_exe_name();
    return text_ends_with(name, ".exe") || text_ends_with(name, ".dll");
}

static bool read_headers(struct image *image, uintptr_t base, const int pipe[2])
{
    uint8_t bytes[HEADER_BYTES];
    struct pe_header *header = &image->header;
    if (!copy_safely(pipe, bytes, (const void *)base, sizeof bytes) || memcmp(bytes, "MZ", 2) != 0)
        return false;
    memcpy(&image->header_start, bytes + 0x3c, sizeof image->header_start);
    if (image->header_start > sizeof bytes - sizeof *header)
        return false;
    memcpy(header, bytes + image->header_start, sizeof *header);
    size_t first = image->header_start + offsetof(struct pe_header, optional) + header->optional_size;
    if (memcmp(header->mark, "PE\0", sizeof header->mark) != 0 || header->section_count > SECTIONS_MAX ||
        first + header->section_count * sizeof(struct section) > sizeof bytes)
        return false;
    image->size = 0;
    for (size_t i = 0; i < header->section_count; i++) {
        struct section section;
        memcpy(&section, bytes + first + i * sizeof section, sizeof section);
        image->segments[i] = (ElfW(Phdr)){PT_LOAD, section.flags & SECTION_EXECUTES ? PF_X : 0, section.saved_start,
                                          section.start, .p_filesz = MIN(section.size, section.saved_size)};
        image->size = MAX(image->size, section.start + section.size);
    }
    image->loaded = (struct dl_phdr_info){base, NULL, image->segments, header->section_count};
    return true;
}

static struct image *image_at(uintptr_t address)
{
    for (struct image *image = images; image < images + IMAGES_MAX; image++)
        if (image->loaded.dlpi_name && address - image->loaded.dlpi_addr < image->size)
            return image;
    return NULL;
}

void windows_search(bool (*wanted)(const char *path), const int pipe[2])
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[PATH_MAX + 128], path[PATH_MAX];
    struct image *found = NULL;
    while (maps && fgets(line, sizeof line, maps)) {
        char *rest = NULL, *name = strchr(line, '/');
        uintptr_t start = strtoul(line, &rest, 16);
        (void)strtoul(rest + 1, &rest, 16);
        /* Only its code tells a module from a file that the game has mapped to read it. */
        if (found && rest[3] == 'x' && start - found->loaded.dlpi_addr < found->size) {
            found->loaded.dlpi_name = strdup(path);
            found = NULL;
            changes++;
        }
        if (!name || strtoul(rest + 5, NULL, 16) != 0 || !windows_name(text_trim(name)) || image_at(start) ||
            !wanted(name))
            continue;
        found = images;
        while (found < images + IMAGES_MAX && found->loaded.dlpi_name)
            found++;
        if (found == images + IMAGES_MAX || !read_headers(found, start, pipe))
            found = NULL;
        snprintf(path, sizeof path, "%s", name);
    }
    if (maps)
        fclose(maps);
}

unsigned windows_changes(const int pipe[2])
{
    for (struct image *image = images; image < images + IMAGES_MAX; image++) {
        struct pe_header now;
        const void *header = (const void *)(image->loaded.dlpi_addr + image->header_start);
        if (!image->loaded.dlpi_name || (copy_safely(pipe, &now, header, sizeof now) &&
                                         memcmp(&now, &image->header, offsetof(struct pe_header, optional)) == 0))
            continue;
        free((void *)image->loaded.dlpi_name);
        image->loaded.dlpi_name = NULL;
        changes++;
    }
    return changes;
}

void windows_iterate(int (*visit)(struct dl_phdr_info *loaded, size_t size, void *context), void *context)
{
    for (struct image *image = images; image < images + IMAGES_MAX; image++)
        if (image->loaded.dlpi_name)
            visit(&image->loaded, sizeof image->loaded, context);
}

bool windows_can_hook(const struct dl_phdr_info *loaded, char why[MESSAGE_BYTES])
{
    return ((const struct image *)loaded)->header.machine == MACHINE_X86_64 ||
           refuse(why, "of Windows programs, only those for x86-64 can be hooked");
}

/* NULL unless it all lies in one section. */
static const void *part_of(const struct image *image, uint32_t start, uint64_t size)
{
    for (const ElfW(Phdr) *segment = image->segments; segment < image->segments + image->loaded.dlpi_phnum; segment++)
        if (start >= segment->p_vaddr && start - segment->p_vaddr + size <= segment->p_filesz)
            return (const void *)(image->loaded.dlpi_addr + start);
    return NULL;
}

uint32_t windows_export(const struct dl_phdr_info *loaded, const char *name)
{
    const struct image *image = (const struct image *)loaded;
    const struct exports *exports = part_of(image, image->header.exports.start, sizeof *exports);
    if (!exports)
        return 0;
    const uint32_t *functions = part_of(image, exports->functions, exports->function_count * sizeof *functions);
    const uint32_t *names = part_of(image, exports->names, exports->name_count * sizeof *names);
    const uint16_t *ordinals = part_of(image, exports->ordinals, exports->name_count * sizeof *ordinals);
    for (size_t i = 0; functions && names && ordinals && i < exports->name_count; i++) {
        const char *text = part_of(image, names[i], strlen(name) + 1);
        if (text && memcmp(text, name, strlen(name) + 1) == 0 && ordinals[i] < exports->function_count)
            return functions[ordinals[i]];
    }
    return 0;
}

static int compare_function(const void *offset, const void *entry)
{
    const struct function *function = entry;
    return (*(const uint32_t *)offset >= function->end) - (*(const uint32_t *)offset < function->start);
}

const uint8_t *windows_function_around(const uint8_t *address)
{
    const struct image *image = image_at((uintptr_t)address);
    const void *table = image ? part_of(image, image->header.functions.start, image->header.functions.size) : NULL;
    if (!table)
        return NULL;
    uint32_t offset = (uint32_t)((uintptr_t)address - image->loaded.dlpi_addr);
    const struct function *function =
        bsearch(&offset, table, image->header.functions.size / sizeof *function, sizeof *function, compare_function);
    return function ? address - (offset - function->start) : NULL;
}
