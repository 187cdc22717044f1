#include "camera/shadow_pages.h"

#include "base/util.h"

#include <stddef.h>

#define WAYS 8u
/* A page that was read keeps its rank for this long: some ten seconds. */
#define READ_RANK_FRAMES 900

/* Neighbouring pages go to neighbouring sets, so one buffer fills the cache evenly. */
static struct shadow_tag *set_of(struct shadow_pages *pages, uint64_t buffer, uint64_t index)
{
    uint64_t start = buffer * 0x9e3779b97f4a7c15u >> 32;
    return &pages->tags[(start + index) % (SHADOW_PAGE_COUNT / WAYS) * WAYS];
}

static struct shadow_tag *find_tag(struct shadow_pages *pages, uint64_t buffer, uint64_t index)
{
    struct shadow_tag *set = set_of(pages, buffer, index);
    for (struct shadow_tag *tag = set; tag < set + WAYS; tag++)
        if (tag->buffer == buffer && tag->index == index)
            return tag;
    return NULL;
}

struct shadow_page *shadow_pages_find(struct shadow_pages *pages, uint64_t buffer, uint64_t index)
{
    struct shadow_tag *tag = find_tag(pages, buffer, index);
    return tag ? tag->page : NULL;
}

static enum shadow_rank rank_of(const struct shadow_page *page, uint64_t frame)
{
    return page->rank == RANK_READ && page->read_frame + READ_RANK_FRAMES < frame ? RANK_SMALL : page->rank;
}

static bool is_worth_less(const struct shadow_page *a, const struct shadow_page *b, uint64_t frame)
{
    if (rank_of(a, frame) != rank_of(b, frame))
        return rank_of(a, frame) < rank_of(b, frame);
    return MAX(a->written_frame, a->read_frame) < MAX(b->written_frame, b->read_frame);
}

static struct shadow_tag *choose_victim(struct shadow_tag *set, uint64_t frame)
{
    struct shadow_tag *victim = set;
    for (struct shadow_tag *tag = set; tag < set + WAYS; tag++) {
        if (!tag->buffer || !tag->page)
            return tag;
        if (is_worth_less(tag->page, victim->page, frame))
            victim = tag;
    }
    return victim;
}

struct shadow_page *shadow_pages_get(struct shadow_pages *pages, uint64_t buffer, uint64_t index, enum shadow_rank rank,
                                     uint64_t frame)
{
    struct shadow_page *page = shadow_pages_find(pages, buffer, index);
    if (page) {
        page->rank = MAX(page->rank, rank);
        return page;
    }
    struct shadow_tag *tag = choose_victim(set_of(pages, buffer, index), frame);
    if (tag->buffer && tag->page) {
        pages->has_evicted = true;
        if (rank_of(tag->page, frame) > rank)
            return NULL;
    }
    *tag = (struct shadow_tag){buffer, index, tag->page ? tag->page : &pages->pages[pages->used_count++]};
    *tag->page = (struct shadow_page){.rank = rank};
    return tag->page;
}

void shadow_pages_each(struct shadow_pages *pages, uint64_t buffer, uint64_t first, uint64_t end,
                       bool (*visit)(struct shadow_page *page, uint64_t index, void *context), void *context)
{
    uint64_t set_count = MIN(end - first, SHADOW_PAGE_COUNT / WAYS);
    for (uint64_t i = 0; i < set_count; i++) {
        struct shadow_tag *set = set_of(pages, buffer, first + i);
        for (struct shadow_tag *tag = set; tag < set + WAYS; tag++) {
            bool in_range = tag->buffer == buffer && tag->index >= first && tag->index < end;
            if (in_range && !visit(tag->page, tag->index, context))
                tag->buffer = 0;
        }
    }
}
