#include "camera/shadow.h"

#include "base/util.h"
#include "camera/shadow_pages.h"

#include <stdlib.h>
#include <string.h>

#define KIB UINT64_C(1024)
#define JOURNAL_ENTRIES 4096u
/* How many copies, one from another, are gone back through when a draw asks. */
#define MAX_CHAIN 4
/* A source is taken to hold an upload still if its first bytes do. Staging memory is refilled from the start. */
#define FINGERPRINT_BYTES 16u
/* A game may draw from each of several copies of its uniforms in turn, and not every draw is sampled in each frame. */
#define WATCH_FRAMES 16

/* Uniforms come in uploads no larger than a uniform block; or a few matrices, where the buffer also holds meshes. */
#define SMALL_UPLOAD_BYTES (64 * KIB)
#define SMALL_GEOMETRY_UPLOAD_BYTES KIB
/* DXVK has one buffer for a whole chunk of memory, so each region of a buffer has its own limit. They are hashed. */
#define REGION_BYTES (4096 * KIB)
#define REGIONS 256u

/* Bytes of uncached memory, which reads at a few hundred MB/s: so a load may take some tens of milliseconds longer, and
 * a frame a few tenths of one. Buffers and regions have limits too, so that one that streams leaves time for the rest.
 */
struct limit {
    uint64_t burst, per_frame;
};
static const struct limit all_buffers = {8192 * KIB, 64 * KIB};
static const struct limit one_buffer = {6144 * KIB, 32 * KIB};
static const struct limit one_region = {2048 * KIB, 8 * KIB};
static const struct limit watched_pages = {256 * KIB, 64 * KIB};
#define CACHED_SPEED_UP 8

struct shadow_entry {
    struct upload upload; /* without an update's bytes */
    uint64_t previous;    /* the number of the upload before it to the same buffer */
    uint64_t frame;
    uint64_t source_id;
    bool has_fingerprint;
    uint8_t fingerprint[FINGERPRINT_BYTES];
};

struct shadow {
    struct shadow_host host;
    uint64_t frame;
    uint64_t last_id, last_upload;
    struct shadow_allowance unasked, watched, regions[REGIONS];
    struct shadow_entry journal[JOURNAL_ENTRIES]; /* a ring, by the uploads' numbers */
    struct shadow_pages pages;
};

/* Up to a page's worth of a buffer's bytes, and what is known of each. */
struct span {
    uint64_t offset;
    size_t size;
    uint8_t *bytes, *states;
};

/* How a buffer is being looked at. */
struct lookup {
    uint64_t before; /* as it was before the upload with this number */
    int depth;       /* how many copies have been gone back through */
    bool is_wanted;  /* a draw needs the bytes, so their next uploads are worth copying too */
};

struct shadow *shadow_create(struct shadow_host host)
{
    struct shadow *shadow = calloc(1, sizeof *shadow);
    if (shadow)
        shadow->host = host;
    return shadow;
}

void shadow_destroy(struct shadow *shadow)
{
    free(shadow);
}

static uint64_t id_of(struct shadow *shadow, struct shadow_buffer *buffer)
{
    if (!buffer->id)
        buffer->id = ++shadow->last_id;
    return buffer->id;
}

/* An older upload has landed, and its source may hold something else. */
static bool is_recent(const struct shadow *shadow, uint64_t frame)
{
    return frame + 1 >= shadow->frame;
}

/* The part of `span` that lies in a range, which may be none. */
static struct span overlap(struct span span, uint64_t offset, uint64_t size)
{
    uint64_t start = MAX(span.offset, offset);
    uint64_t end = MIN(span.offset + span.size, offset + size);
    if (start >= end)
        return (struct span){0};
    return (struct span){start, (size_t)(end - start), span.bytes + (start - span.offset),
                         span.states + (start - span.offset)};
}

static struct span span_of(struct shadow_page *page, uint64_t index)
{
    return (struct span){index * SHADOW_PAGE_BYTES, SHADOW_PAGE_BYTES, page->bytes, page->states};
}

static bool has_state(struct span span, enum shadow_byte state)
{
    return span.size && memchr(span.states, (int)state, span.size);
}

static bool is_whole(struct span span)
{
    return !has_state(span, BYTE_UNKNOWN) && !has_state(span, BYTE_LOST);
}

/* `from` is of the same bytes. */
static void complete(struct span span, struct span from)
{
    for (size_t i = 0; i < span.size && i < from.size; i++) {
        if (span.states[i] == BYTE_UNKNOWN) {
            span.bytes[i] = from.bytes[i];
            span.states[i] = from.states[i];
        }
    }
}

/* The game can write to memory that it can map, so what a page has of that soon counts for nothing. */
static void expire(const struct shadow *shadow, const struct shadow_buffer *buffer, struct shadow_page *page)
{
    if (buffer->access != SHADOW_DEVICE_ONLY && !is_recent(shadow, page->written_frame))
        memset(page->states, BYTE_UNKNOWN, sizeof page->states);
}

static bool is_watched(const struct shadow *shadow, const struct shadow_page *page)
{
    return page->read_end && page->read_frame + WATCH_FRAMES >= shadow->frame;
}

static void watch(const struct shadow *shadow, struct shadow_page *page, struct span read)
{
    uint16_t start = (uint16_t)(read.offset % SHADOW_PAGE_BYTES);
    uint16_t end = (uint16_t)(start + read.size);
    bool widens = is_watched(shadow, page);
    page->read_start = widens ? MIN(page->read_start, start) : start;
    page->read_end = widens ? MAX(page->read_end, end) : end;
    page->read_frame = shadow->frame;
}

static void gather(struct shadow *shadow, struct shadow_buffer *buffer, struct span span, struct lookup lookup);

/* Gives `span`, of the target, what an upload brings. `source` is that of a copy, or NULL if it is gone. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_CHAIN */
static void apply(struct shadow *shadow, const struct upload *upload, struct shadow_buffer *source, struct span span,
                  struct lookup lookup)
{
    uint64_t skipped = span.offset - upload->target_offset;
    if (upload->kind == UPLOAD_FILL) {
        for (size_t i = 0; i < span.size; i++)
            span.bytes[i] = ((const uint8_t *)&upload->word)[(skipped + i) % sizeof upload->word];
        memset(span.states, BYTE_FILLED, span.size);
    } else if (upload->kind == UPLOAD_UPDATE && upload->bytes) {
        memcpy(span.bytes, (const uint8_t *)upload->bytes + skipped, span.size);
        memset(span.states, BYTE_KNOWN, span.size);
    } else if (source && lookup.depth < MAX_CHAIN) {
        span.offset = upload->source_offset + skipped;
        lookup.depth++;
        gather(shadow, source, span, lookup);
    } else {
        memset(span.states, BYTE_LOST, span.size);
    }
}

static bool read_fingerprint(const struct shadow *shadow, const struct upload *upload,
                             const struct shadow_buffer *source, uint8_t fingerprint[FINGERPRINT_BYTES])
{
    memset(fingerprint, 0, FINGERPRINT_BYTES);
    return shadow->host.read(shadow->host.context, source, upload->source_offset, fingerprint,
                             (size_t)MIN(upload->size, FINGERPRINT_BYTES));
}

/* A copy's source, as long as that can still tell what it held. */
static struct shadow_buffer *surviving_source(const struct shadow *shadow, const struct shadow_entry *entry)
{
    struct shadow_buffer *source =
        entry->source_id ? shadow->host.find(shadow->host.context, entry->upload.source) : NULL;
    if (!source || source->id != entry->source_id)
        return NULL;
    uint8_t fingerprint[FINGERPRINT_BYTES];
    bool is_intact = !entry->has_fingerprint || (read_fingerprint(shadow, &entry->upload, source, fingerprint) &&
                                                 !memcmp(fingerprint, entry->fingerprint, sizeof fingerprint));
    return is_intact ? source : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void complete_from_journal(struct shadow *shadow, const struct shadow_buffer *buffer, struct span span,
                                  struct lookup lookup)
{
    uint64_t number = buffer->newest;
    while (number && number + JOURNAL_ENTRIES > shadow->last_upload) {
        const struct shadow_entry *entry = &shadow->journal[number % JOURNAL_ENTRIES];
        if (!is_recent(shadow, entry->frame))
            return;
        struct span part = overlap(span, entry->upload.target_offset, entry->upload.size);
        if (number < lookup.before && has_state(part, BYTE_UNKNOWN)) {
            uint8_t bytes[SHADOW_PAGE_BYTES] = {0};
            uint8_t states[SHADOW_PAGE_BYTES];
            struct span brought = {part.offset, part.size, bytes, states};
            apply(shadow, &entry->upload, surviving_source(shadow, entry), brought,
                  (struct lookup){number, lookup.depth, lookup.is_wanted});
            /* No older upload may stand in for this one. */
            for (size_t i = 0; i < part.size; i++)
                states[i] = MAX(states[i], BYTE_LOST);
            complete(part, brought);
            if (!has_state(span, BYTE_UNKNOWN))
                return;
        }
        number = entry->previous;
    }
}

/* `span` lies within one page. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void gather_uploaded(struct shadow *shadow, struct shadow_buffer *buffer, struct span span, struct lookup lookup)
{
    uint64_t index = span.offset / SHADOW_PAGE_BYTES;
    bool is_newest = buffer->newest < lookup.before;
    struct shadow_page *page = is_newest ? shadow_pages_find(&shadow->pages, buffer->id, index) : NULL;
    if (page) {
        expire(shadow, buffer, page);
        complete(span, overlap(span_of(page, index), span.offset, span.size));
    }
    if (has_state(span, BYTE_UNKNOWN))
        complete_from_journal(shadow, buffer, span, lookup);
    if (!lookup.is_wanted || !is_newest)
        return;
    page = shadow_pages_get(&shadow->pages, buffer->id, index, RANK_READ, shadow->frame);
    watch(shadow, page, span);
    if (buffer->access == SHADOW_DEVICE_ONLY)
        complete(overlap(span_of(page, index), span.offset, span.size), span);
}

static void complete_from_memory(const struct shadow *shadow, const struct shadow_buffer *buffer, struct span span)
{
    uint8_t bytes[SHADOW_PAGE_BYTES];
    if (!shadow->host.read(shadow->host.context, buffer, span.offset, bytes, span.size))
        return;
    for (size_t i = 0; i < span.size; i++) {
        if (span.states[i] < BYTE_FILLED) {
            span.bytes[i] = bytes[i];
            span.states[i] = BYTE_KNOWN;
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void gather(struct shadow *shadow, struct shadow_buffer *buffer, struct span span, struct lookup lookup)
{
    memset(span.states, BYTE_UNKNOWN, span.size);
    uint64_t end = span.offset + span.size;
    if (end < span.offset || end > buffer->size)
        return;
    for (uint64_t at = span.offset - span.offset % SHADOW_PAGE_BYTES; buffer->newest && at < end;
         at += SHADOW_PAGE_BYTES)
        gather_uploaded(shadow, buffer, overlap(span, at, SHADOW_PAGE_BYTES), lookup);
    if (buffer->access != SHADOW_DEVICE_ONLY && !is_whole(span))
        complete_from_memory(shadow, buffer, span);
}

enum shadow_result shadow_read(struct shadow *shadow, struct shadow_buffer *buffer, uint64_t offset, void *bytes,
                               size_t size, uint64_t frame)
{
    shadow->frame = frame;
    bool has_data = false;
    for (size_t done = 0; done < size; done += SHADOW_PAGE_BYTES) {
        uint8_t states[SHADOW_PAGE_BYTES];
        struct span span = {offset + done, MIN(size - done, SHADOW_PAGE_BYTES), (uint8_t *)bytes + done, states};
        gather(shadow, buffer, span, (struct lookup){UINT64_MAX, 0, true});
        bool may_be_dropped = buffer->has_gaps || (buffer->newest && shadow->pages.has_evicted);
        if (!is_whole(span))
            return may_be_dropped && offset + size <= buffer->size ? SHADOW_NOT_KEPT : SHADOW_UNKNOWN;
        has_data |= has_state(span, BYTE_KNOWN);
    }
    if (has_data || !buffer->shaders_write)
        return SHADOW_READ;
    /* Nothing but a fill: that clears the way for a shader. */
    bool is_read =
        buffer->access != SHADOW_DEVICE_ONLY && shadow->host.read(shadow->host.context, buffer, offset, bytes, size);
    return is_read ? SHADOW_READ : SHADOW_UNKNOWN;
}

/* How much more may be spent now. */
static uint64_t left_of(struct shadow_allowance *allowance, struct limit limit, uint64_t frame)
{
    allowance->spent -= MIN(allowance->spent, (frame - allowance->frame) * limit.per_frame);
    allowance->frame = frame;
    return limit.burst - MIN(limit.burst, allowance->spent);
}

/* An upload as it is being submitted. */
struct arrival {
    struct shadow *shadow;
    struct upload upload;
    struct shadow_buffer *target, *source;
    uint64_t speed; /* of reading it, over that of uncached memory */
    enum shadow_rank rank;
};

static uint64_t cost_of(const struct arrival *arrival, uint64_t size)
{
    return (size + arrival->speed - 1) / arrival->speed;
}

/* What it must leave for uploads that are more likely to be uniforms. Meshes that stream in leave half. */
static uint64_t reserve_of(const struct arrival *arrival, struct limit limit)
{
    if (arrival->rank != RANK_BULK)
        return 0;
    return arrival->upload.size <= SMALL_UPLOAD_BYTES ? limit.burst / 4 : limit.burst / 2;
}

/* How many of its first bytes to copy before any draw asks for them. */
static uint64_t take_allowance(const struct arrival *arrival)
{
    struct shadow *shadow = arrival->shadow;
    /* The recording has copied these once already. */
    if (arrival->upload.kind == UPLOAD_UPDATE)
        return arrival->upload.size;
    uint64_t region = arrival->target->id * 67 + arrival->upload.target_offset / REGION_BYTES;
    const struct {
        struct shadow_allowance *allowance;
        struct limit limit;
    } all[] = {{&shadow->unasked, all_buffers},
               {&arrival->target->allowance, one_buffer},
               {&shadow->regions[region % REGIONS], one_region}};
    uint64_t size = arrival->upload.size;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        uint64_t left = left_of(all[i].allowance, all[i].limit, shadow->frame);
        size = MIN(size, (left - MIN(left, reserve_of(arrival, all[i].limit))) * arrival->speed);
    }
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i].allowance->spent += cost_of(arrival, size);
    return size;
}

/* The source's own pages may take this one's place, so it is found only once they have been read. */
static void copy_to_page(const struct arrival *arrival, uint64_t offset, size_t size, bool is_wanted)
{
    struct shadow *shadow = arrival->shadow;
    uint8_t bytes[SHADOW_PAGE_BYTES] = {0};
    uint8_t states[SHADOW_PAGE_BYTES];
    apply(shadow, &arrival->upload, arrival->source, (struct span){offset, size, bytes, states},
          (struct lookup){UINT64_MAX, 0, is_wanted});
    uint64_t index = offset / SHADOW_PAGE_BYTES;
    struct shadow_page *page =
        shadow_pages_get(&shadow->pages, arrival->target->id, index, arrival->rank, shadow->frame);
    if (!page)
        return;
    expire(shadow, arrival->target, page);
    page->written_frame = shadow->frame;
    memcpy(page->bytes + offset % SHADOW_PAGE_BYTES, bytes, size);
    memcpy(page->states + offset % SHADOW_PAGE_BYTES, states, size);
}

static void copy_unasked(const struct arrival *arrival, uint64_t size)
{
    uint64_t end = arrival->upload.target_offset + size;
    for (uint64_t at = arrival->upload.target_offset; at < end;) {
        size_t part = (size_t)MIN(end - at, SHADOW_PAGE_BYTES - at % SHADOW_PAGE_BYTES);
        copy_to_page(arrival, at, part, false);
        at += part;
    }
}

/* The rest of an upload, which is copied only where draws have been reading. */
struct remainder {
    const struct arrival *arrival;
    uint64_t offset, size;
};

static bool overwrite_page(struct shadow_page *page, uint64_t index, void *context)
{
    const struct remainder *rest = context;
    struct shadow *shadow = rest->arrival->shadow;
    struct span written = overlap(span_of(page, index), rest->offset, rest->size);
    if (!written.size)
        return true;
    memset(written.states, BYTE_UNKNOWN, written.size);
    if (!is_watched(shadow, page))
        return written.size < SHADOW_PAGE_BYTES;
    struct span wanted =
        overlap(written, index * SHADOW_PAGE_BYTES + page->read_start, (uint64_t)(page->read_end - page->read_start));
    if (wanted.size && left_of(&shadow->watched, watched_pages, shadow->frame)) {
        shadow->watched.spent += cost_of(rest->arrival, wanted.size);
        copy_to_page(rest->arrival, wanted.offset, wanted.size, true);
    }
    return true;
}

static uint64_t pages_up_to(uint64_t end)
{
    return (end + SHADOW_PAGE_BYTES - 1) / SHADOW_PAGE_BYTES;
}

static void add_to_journal(const struct arrival *arrival, bool is_copied)
{
    struct shadow *shadow = arrival->shadow;
    struct shadow_buffer *source = arrival->source;
    struct shadow_entry *entry = &shadow->journal[++shadow->last_upload % JOURNAL_ENTRIES];
    *entry = (struct shadow_entry){arrival->upload, arrival->target->newest, shadow->frame};
    entry->upload.bytes = NULL;
    entry->source_id = source ? id_of(shadow, source) : 0;
    /* The memory of a source that is itself being copied to changes by itself. */
    if (source && source->access != SHADOW_DEVICE_ONLY && !source->newest)
        entry->has_fingerprint = read_fingerprint(shadow, &entry->upload, source, entry->fingerprint);
    arrival->target->newest = shadow->last_upload;
    arrival->target->has_gaps |= !is_copied || (source && source->has_gaps);
}

void shadow_note_upload(struct shadow *shadow, const struct upload *upload, uint64_t frame)
{
    const struct shadow_host *host = &shadow->host;
    struct shadow_buffer *target = host->find(host->context, upload->target);
    if (!target || upload->target_offset >= target->size || !upload->size)
        return;
    shadow->frame = frame;
    struct shadow_buffer *source = upload->kind == UPLOAD_COPY ? host->find(host->context, upload->source) : NULL;
    struct arrival arrival = {shadow, *upload, target, source};
    uint64_t size = arrival.upload.size = MIN(upload->size, target->size - upload->target_offset);
    /* Where a source's own upload was not kept, its bytes come from staging memory after all. */
    bool is_quick = source && source->access != SHADOW_UNCACHED && !source->has_gaps;
    arrival.speed = is_quick ? CACHED_SPEED_UP : 1;
    bool is_small = size <= (target->holds_geometry ? SMALL_GEOMETRY_UPLOAD_BYTES : SMALL_UPLOAD_BYTES);
    arrival.rank = is_small ? RANK_SMALL : RANK_BULK;

    uint64_t id = id_of(shadow, target);
    uint64_t copied = take_allowance(&arrival);
    copy_unasked(&arrival, copied);
    struct remainder rest = {&arrival, upload->target_offset + copied, size - copied};
    if (rest.size)
        shadow_pages_each(&shadow->pages, id, rest.offset / SHADOW_PAGE_BYTES, pages_up_to(rest.offset + rest.size),
                          overwrite_page, &rest);
    add_to_journal(&arrival, copied == size);
}

static bool drop_page(struct shadow_page *page, uint64_t index, void *context)
{
    (void)page;
    (void)index;
    (void)context;
    return false;
}

void shadow_forget(struct shadow *shadow, const struct shadow_buffer *buffer)
{
    if (buffer->newest)
        shadow_pages_each(&shadow->pages, buffer->id, 0, pages_up_to(buffer->size), drop_page, NULL);
}
