#include "trace/capture.h"

#include "base/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ALIGNMENT 8u

/* The line ends show a transfer that took the file for text. */
static const char magic[16] = "unflat capture\r\n";

static const char zeros[ALIGNMENT];

/* It is the same in every version, so that any can say which made a file. */
struct file_header {
    char magic[sizeof magic];
    uint32_t version;
    uint32_t bytes; /* that follow */
    uint64_t layout;
    char build[CAPTURE_BUILD_BYTES];
    uint64_t checksum; /* of the fields above */
};

struct section_header {
    uint32_t kind, size;
    char name[CAPTURE_NAME_BYTES];
    uint64_t checksum; /* of the fields above and the data */
};

static size_t padded(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t bytes_in_file(const struct capture_section *section)
{
    return sizeof(struct section_header) + padded(section->size);
}

static uint64_t file_checksum(const struct file_header *header)
{
    return XXH3_64bits(header, offsetof(struct file_header, checksum));
}

static uint64_t section_checksum(const struct section_header *header, const void *data)
{
    return XXH3_64bits_withSeed(data, header->size, XXH3_64bits(header, offsetof(struct section_header, checksum)));
}

void capture_finish(struct capture *capture)
{
    for (uint32_t i = 0; i < capture->count; i++)
        if (capture->sections[i].is_owned)
            free(capture->sections[i].data);
    free(capture->sections);
    free(capture->file);
    *capture = (struct capture){0};
}

static bool append(struct capture *capture, const struct capture_section *section)
{
    if (capture->count == CAPTURE_MAX_SECTIONS || !LIST_RESERVE(capture->sections, capture->count, capture->capacity))
        return false;
    capture->sections[capture->count++] = *section;
    capture->bytes += bytes_in_file(section);
    return true;
}

bool capture_add(struct capture *capture, enum capture_section_kind kind, const char *name,
                 const struct section_part *parts, size_t part_count)
{
    uint64_t size = 0;
    for (size_t i = 0; i < part_count; i++)
        size += parts[i].size;
    if (capture->bytes + sizeof(struct section_header) + size > CAPTURE_MAX_BYTES)
        return false;
    struct capture_section section = {kind, .data = malloc((size_t)size + 1), .is_owned = true};
    (void)snprintf(section.name, sizeof section.name, "%s", name);
    for (size_t i = 0; section.data && i < part_count; i++) {
        if (parts[i].size)
            memcpy(section.data + section.size, parts[i].data, parts[i].size);
        section.size += parts[i].size;
    }
    if (section.data && append(capture, &section))
        return true;
    free(section.data);
    return false;
}

const struct capture_section *capture_find(const struct capture *capture, enum capture_section_kind kind,
                                           const char *name)
{
    for (uint32_t i = 0; i < capture->count; i++)
        if (capture->sections[i].kind == kind && strcmp(capture->sections[i].name, name) == 0)
            return &capture->sections[i];
    return NULL;
}

void *section_take(struct capture_section *rest, size_t count, size_t item_size)
{
    if (count > rest->size / item_size)
        return NULL;
    char *taken = rest->data;
    rest->data += count * item_size;
    rest->size -= count * item_size;
    return taken;
}

bool capture_write(const struct capture *capture, bool (*write)(void *context, const void *data, size_t size),
                   void *context)
{
    struct file_header file = {.version = CAPTURE_VERSION, .layout = capture->layout};
    for (uint32_t i = 0; i < capture->count; i++)
        file.bytes += (uint32_t)bytes_in_file(&capture->sections[i]);
    memcpy(file.magic, magic, sizeof magic);
    memcpy(file.build, capture->build, sizeof file.build);
    file.checksum = file_checksum(&file);
    bool written = write(context, &file, sizeof file);
    for (uint32_t i = 0; written && i < capture->count; i++) {
        const struct capture_section *section = &capture->sections[i];
        struct section_header header = {section->kind, (uint32_t)section->size};
        memcpy(header.name, section->name, sizeof header.name);
        header.checksum = section_checksum(&header, section->data);
        written = write(context, &header, sizeof header) && write(context, section->data, section->size) &&
                  write(context, zeros, padded(section->size) - section->size);
    }
    return written;
}

__attribute__((format(printf, 2, 3))) static bool refuse(char why[CAPTURE_WHY_BYTES], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why, CAPTURE_WHY_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_plain_name(const char name[CAPTURE_NAME_BYTES])
{
    return !name[CAPTURE_NAME_BYTES - 1] && name[0] != '.' &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_.")];
}

static bool read_sections(struct capture *capture, struct capture_section rest, char why[CAPTURE_WHY_BYTES])
{
    while (rest.size) {
        const struct section_header *header = section_take(&rest, 1, sizeof *header);
        char *data = header && header->size <= rest.size ? section_take(&rest, padded(header->size), 1) : NULL;
        if (!data || header->checksum != section_checksum(header, data) ||
            memcmp(data + header->size, zeros, padded(header->size) - header->size) != 0)
            return refuse(why, "it is damaged: section %u fails its checksum", capture->count + 1);
        if (header->kind >= SECTION_KIND_COUNT || !is_plain_name(header->name))
            return refuse(why, "it is damaged: section %u has an impossible kind or name", capture->count + 1);
        struct capture_section section = {header->kind, .data = data, header->size};
        memcpy(section.name, header->name, sizeof section.name);
        if (!append(capture, &section))
            return refuse(why, "it has more than %u sections, or memory is short", CAPTURE_MAX_SECTIONS);
    }
    return true;
}

bool capture_read(struct capture *capture, bool (*read)(void *context, void *data, size_t size), void *context,
                  uint64_t layout, char why[CAPTURE_WHY_BYTES])
{
    struct file_header header;
    *capture = (struct capture){0};
    if (!read(context, &header, sizeof header) || memcmp(header.magic, magic, sizeof magic) != 0)
        return refuse(why, "it is not a capture");
    if (header.checksum != file_checksum(&header))
        return refuse(why, "it is damaged: its header fails its checksum");
    memcpy(capture->build, header.build, sizeof capture->build - 1);
    capture->layout = header.layout;
    if (header.version != CAPTURE_VERSION || (layout && header.layout != layout))
        return refuse(why, "it was made by unflat %s, whose captures have another format; use that version",
                      capture->build);
    if (header.bytes > CAPTURE_MAX_BYTES)
        return refuse(why, "it is larger than the %u MiB that a capture can be", CAPTURE_MAX_BYTES >> 20);
    capture->file = malloc(header.bytes + 1);
    if (!capture->file)
        return refuse(why, "there is no memory for it");
    if (!read(context, capture->file, header.bytes))
        return refuse(why, "it is cut short");
    return read_sections(capture, (struct capture_section){.data = capture->file, header.bytes}, why);
}
