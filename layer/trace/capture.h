/* A capture as a list of sections, and as the bytes of its file. docs/capture.md has the format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Raise it when a section's meaning changes, or the model's keys do. A change of layout is noticed by itself. */
#define CAPTURE_VERSION 1
/* Four frames at the limit of facts take 113 MB, which leaves as much again for shaders. */
#define CAPTURE_MAX_BYTES (256u << 20)
#define CAPTURE_MAX_SECTIONS 16384u
#define CAPTURE_NAME_BYTES 24
#define CAPTURE_BUILD_BYTES 32
#define CAPTURE_WHY_BYTES 256

/* The names of texts. */
#define CAPTURE_ABOUT "about.txt"
#define CAPTURE_LOG "log.txt"
#define CAPTURE_OPTIONS "options.txt"
#define CAPTURE_GIVE_UPS "give_ups.txt"

enum capture_section_kind {
    SECTION_TEXT,    /* named as a file, as is the next */
    SECTION_PICTURE, /* a PNG */
    SECTION_CODE,    /* these two: trace/saved_shader.h */
    SECTION_SHADER,
    SECTION_MODEL, /* these three: classify/saved.h */
    SECTION_START,
    SECTION_FRAME,
    SECTION_KIND_COUNT,
};

struct capture_section {
    enum capture_section_kind kind;
    char name[CAPTURE_NAME_BYTES]; /* only letters, digits, `_` and, but at its start, `.`; it may be empty */
    char *data;                    /* aligned for any of the structs in it */
    size_t size;
    bool is_owned;
};

/* Zeroed, it is empty. */
struct capture {
    char build[CAPTURE_BUILD_BYTES]; /* of the unflat that made it */
    uint64_t layout;                 /* a hash of how that lays its structs out */
    struct capture_section *sections;
    uint32_t count, capacity;
    size_t bytes; /* of its sections in the file */
    char *file;   /* that it was read from, or NULL */
};

void capture_finish(struct capture *capture);

struct section_part {
    const void *data;
    size_t size;
};
/* Copies the parts into one new section. False when memory is short, or past the limits. */
bool capture_add(struct capture *capture, enum capture_section_kind kind, const char *name,
                 const struct section_part *parts, size_t part_count);
/* The first such section, or NULL. */
const struct capture_section *capture_find(const struct capture *capture, enum capture_section_kind kind,
                                           const char *name);

/* Takes `count` items off the front of `rest`. NULL if it is too short. */
void *section_take(struct capture_section *rest, size_t count, size_t item_size);

/* Hands the file to `write` piece by piece, until that fails. */
bool capture_write(const struct capture *capture, bool (*write)(void *context, const void *data, size_t size),
                   void *context);
/* Reads a file from `read`, which gives exactly `size` bytes or fails. It asks for no more than the file's header says,
 * and checks all but the sections' contents. Unless `layout` is 0, the file must have it. If it returns false, `why`
 * says of "it" what is wrong. Either way the caller calls capture_finish. */
bool capture_read(struct capture *capture, bool (*read)(void *context, void *data, size_t size), void *context,
                  uint64_t layout, char why[CAPTURE_WHY_BYTES]);
