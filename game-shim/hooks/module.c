#include "module.h"

#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"
#include "windows.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool pattern_parse(struct pattern *pattern, const char *text, char why[MESSAGE_BYTES])
{
    *pattern = (struct pattern){0};
    for (text += text_space(text); *text; text += text_space(text)) {
        if (pattern->length == PATTERN_MAX)
            return refuse(why, "a pattern can have %d bytes at most", PATTERN_MAX);
        if (take(&text, "??") || take(&text, "?")) {
            pattern->any[pattern->length++] = true;
        } else if (strspn(text, "0123456789abcdefABCDEF") >= 2) {
            pattern->bytes[pattern->length++] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
            text += 2;
        } else {
            return refuse(why, "expected two hexadecimal digits or ?? at '%.32s'", text);
        }
    }
    return memchr(pattern->any, false, pattern->length) || refuse(why, "a pattern needs a byte that is not ??");
}

/* NULL if the file ends too soon. */
static const void *part_of(const struct module *module, uint64_t offset, uint64_t size)
{
    return offset <= module->size && size <= module->size - offset ? module->file + offset : NULL;
}

static bool is_code(const Elf64_Phdr *segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

/* An update may have replaced the file since the game loaded it. */
static bool file_is_the_loaded_one(const struct module *module)
{
    const struct dl_phdr_info *loaded = module->loaded;
    const Elf64_Ehdr *header = part_of(module, 0, sizeof *header);
    size_t size = loaded->dlpi_phnum * sizeof(Elf64_Phdr);
    const void *segments = header ? part_of(module, header->e_phoff, size) : NULL;
    if (!module->is_windows && (!segments || memcmp(segments, loaded->dlpi_phdr, size) != 0))
        return false;
    for (const Elf64_Phdr *segment = loaded->dlpi_phdr; segment < loaded->dlpi_phdr + loaded->dlpi_phnum; segment++) {
        const void *saved = part_of(module, segment->p_offset, segment->p_filesz);
        const void *mapped = (const void *)(loaded->dlpi_addr + segment->p_vaddr);
        if (!saved || (segment->p_type == PT_NOTE && memcmp(saved, mapped, segment->p_filesz) != 0))
            return false;
    }
    return true;
}

bool module_init(struct module *module, const struct dl_phdr_info *loaded, char why[MESSAGE_BYTES])
{
    const char *path = loaded->dlpi_name[0] ? loaded->dlpi_name : "/proc/self/exe";
    *module =
        (struct module){loaded, loaded->dlpi_name[0] ? path_last_name(path) : "the executable", windows_name(path)};
    if (module->is_windows && !windows_can_hook(loaded, why))
        return false;
    struct stat file = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    void *mapped =
        fd >= 0 && fstat(fd, &file) == 0 ? mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    if (mapped == MAP_FAILED)
        refuse(why, "cannot read %s: %m", path);
    if (fd >= 0)
        close(fd);
    if (mapped == MAP_FAILED)
        return false;
    module->file = mapped;
    module->size = file.st_size;
    if (file_is_the_loaded_one(module))
        return true;
    module_finish(module);
    return refuse(why, "%s has changed since the game loaded it", path);
}

void module_finish(struct module *module)
{
    munmap((void *)module->file, module->size);
}

static bool read_build_note(const uint8_t *notes, const Elf64_Phdr *segment, char id[BUILD_ID_BYTES])
{
    size_t mask = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= segment->p_filesz;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        if (content + note->n_descsz <= segment->p_filesz && note->n_type == NT_GNU_BUILD_ID && note->n_descsz &&
            note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0) {
            for (size_t i = 0; i < MIN(note->n_descsz, BUILD_ID_BYTES / 2); i++)
                snprintf(id + 2 * i, 3, "%02x", notes[content + i]);
            return true;
        }
        at = (content + note->n_descsz + mask) & ~mask;
    }
    return false;
}

void module_build_id(const struct module *module, char id[BUILD_ID_BYTES])
{
    const Elf64_Phdr *first = module->loaded->dlpi_phdr, *end = first + module->loaded->dlpi_phnum;
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        if (segment->p_type == PT_NOTE && read_build_note(module->file + segment->p_offset, segment, id))
            return;
    uint64_t hash = 0;
    const void *code;
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        if (is_code(segment) && (code = part_of(module, segment->p_offset, segment->p_filesz)))
            hash = XXH64(code, segment->p_filesz, hash);
    snprintf(id, BUILD_ID_BYTES, "%016llx", (unsigned long long)hash);
}

/* The first two different places, as the file numbers them. */
struct finds {
    uint64_t addresses[2];
    unsigned count;
};

static void add_find(struct finds *finds, uint64_t address)
{
    if (finds->count == 0 || (finds->count == 1 && finds->addresses[0] != address))
        finds->addresses[finds->count++] = address;
}

static uintptr_t only_find(const struct module *module, const struct finds *finds, const char *what,
                           char why[MESSAGE_BYTES])
{
    if (finds->count == 0)
        return refuse(why, "%s is not in %s", what, module->name);
    if (finds->count > 1)
        return refuse(why, "%s is in %s more than once, at %#llx and %#llx", what, module->name,
                      (unsigned long long)finds->addresses[0], (unsigned long long)finds->addresses[1]);
    return module->loaded->dlpi_addr + finds->addresses[0];
}

static void search_symbols(const struct module *module, const Elf64_Shdr *table, const Elf64_Shdr *strings,
                           const char *name, struct finds *finds)
{
    const Elf64_Sym *symbols = part_of(module, table->sh_offset, table->sh_size);
    const char *names = part_of(module, strings->sh_offset, strings->sh_size);
    size_t size = strlen(name) + 1;
    for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        bool is_defined = (type == STT_FUNC || type == STT_OBJECT) && symbol->st_shndx != SHN_UNDEF;
        if (is_defined && symbol->st_name + size <= strings->sh_size &&
            memcmp(names + symbol->st_name, name, size) == 0)
            add_find(finds, symbol->st_value);
    }
}

uintptr_t module_find_symbol(const struct module *module, const char *name, char why[MESSAGE_BYTES])
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)module->file;
    const Elf64_Shdr *sections =
        module->is_windows ? NULL : part_of(module, header->e_shoff, header->e_shnum * sizeof *sections);
    struct finds finds = {0};
    uint32_t exported = module->is_windows ? windows_export(module->loaded, name) : 0;
    if (exported)
        add_find(&finds, exported);
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            search_symbols(module, &sections[i], &sections[sections[i].sh_link], name, &finds);
    return only_find(module, &finds, "the symbol", why);
}

static bool matches(const struct pattern *pattern, const uint8_t *code)
{
    for (size_t i = 0; i < pattern->length; i++)
        if (code[i] != pattern->bytes[i] && !pattern->any[i])
            return false;
    return true;
}

uintptr_t module_find_pattern(const struct module *module, const struct pattern *pattern, char why[MESSAGE_BYTES])
{
    const Elf64_Phdr *first = module->loaded->dlpi_phdr, *end = first + module->loaded->dlpi_phnum;
    struct finds finds = {0};
    for (const Elf64_Phdr *segment = first; segment < end; segment++)
        for (size_t at = 0; is_code(segment) && at + pattern->length <= segment->p_filesz && finds.count < 2; at++)
            if (matches(pattern, module->file + segment->p_offset + at))
                add_find(&finds, segment->p_vaddr + at);
    return only_find(module, &finds, "the pattern", why);
}

size_t module_code_after(const struct dl_phdr_info *loaded, uintptr_t address)
{
    for (const Elf64_Phdr *segment = loaded->dlpi_phdr; segment < loaded->dlpi_phdr + loaded->dlpi_phnum; segment++) {
        uintptr_t offset = address - loaded->dlpi_addr - segment->p_vaddr;
        if (is_code(segment) && offset < segment->p_filesz)
            return segment->p_filesz - offset;
    }
    return 0;
}
