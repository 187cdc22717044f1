/* The shadow's cache: pages of buffers, found by buffer and place. When it is full, the least valued make way. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SHADOW_PAGE_BYTES 256u
#define SHADOW_PAGE_COUNT 32768u

enum shadow_byte {
    BYTE_UNKNOWN,
    BYTE_LOST, /* an upload brought it, and can no longer be read */
    BYTE_FILLED,
    BYTE_KNOWN,
};

/* In rising order of value. */
enum shadow_rank {
    RANK_BULK,
    RANK_SMALL,
    RANK_READ,
};

struct shadow_page {
    uint8_t bytes[SHADOW_PAGE_BYTES];
    uint8_t states[SHADOW_PAGE_BYTES]; /* enum shadow_byte */
    uint64_t written_frame, read_frame;
    uint16_t read_start, read_end; /* what has been read of it lately */
    enum shadow_rank rank;
};

/* Starts as zeroes. Pages are handed out in order, so memory that no game needs is never touched. */
struct shadow_pages {
    struct shadow_tag {
        uint64_t buffer; /* its id; 0: the slot is free */
        uint64_t index;
        struct shadow_page *page;
    } tags[SHADOW_PAGE_COUNT];
    struct shadow_page pages[SHADOW_PAGE_COUNT];
    uint32_t used_count;
    bool has_evicted;
};

struct shadow_page *shadow_pages_find(struct shadow_pages *pages, uint64_t buffer, uint64_t index);
/* Finds the page, or adds one with nothing known. NULL if all that could make way are of a higher rank. */
struct shadow_page *shadow_pages_get(struct shadow_pages *pages, uint64_t buffer, uint64_t index, enum shadow_rank rank,
                                     uint64_t frame);
/* Calls `visit` for each page that the buffer has from `first` to before `end`, and drops those for which it returns
 * false. However long the range, it takes no more steps than there are pages. */
void shadow_pages_each(struct shadow_pages *pages, uint64_t buffer, uint64_t first, uint64_t end,
                       bool (*visit)(struct shadow_page *page, uint64_t index, void *context), void *context);
