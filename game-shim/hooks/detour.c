#include "detour.h"

#include "base/util.h"
#include "windows.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

/* How far a function is taken to go where it has no unwind table to say. */
#define USUAL_FUNCTION_BYTES 512
/* A multiple of every page size. */
#define SEARCH_STEP_BYTES 65536

void code_add(struct code *code, const void *bytes, size_t size)
{
    memcpy(code->at, bytes, size);
    code->at += size;
}

static const uint8_t *function_around(const uint8_t *address)
{
    const uint8_t *start = windows_function_around(address);
    /* It expects a return address, and so looks at the byte before. */
    return start ? start : _Unwind_FindEnclosingFunction((void *)(address + 1));
}

static size_t function_size(const uint8_t *function, size_t room)
{
    const uint8_t *known = function_around(function);
    size_t size = 1, limit = known ? room : MIN(room, USUAL_FUNCTION_BYTES);
    while (size < limit && function_around(function + size) == known)
        size++;
    return size;
}

/* Below comes first, since the heap grows up from the executable's end. */
static uint8_t *map_page_near(const uint8_t *function, size_t page_size)
{
    uintptr_t middle = (uintptr_t)function / SEARCH_STEP_BYTES * SEARCH_STEP_BYTES;
    for (int above = 0; above < 2; above++) {
        for (size_t away = SEARCH_STEP_BYTES; away < processor_jump_reach && (above || away < middle);
             away += SEARCH_STEP_BYTES) {
            void *wanted = (void *)(above ? middle + away : middle - away);
            void *page = mmap(wanted, page_size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
            if (page == wanted)
                return page;
            if (page != MAP_FAILED)
                munmap(page, page_size);
        }
    }
    return NULL;
}

/* The pages stay executable throughout, for other threads. They lose arm64's PROT_BTI, as a jump is no landing pad. */
static bool write_jump(struct detour *detour, uint8_t *function, size_t page_size, bool is_writable)
{
    uint8_t *first = function - (uintptr_t)function % page_size, bytes[sizeof detour->replaced];
    size_t size = (size_t)(function - first) + sizeof bytes;
    if (mprotect(first, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    memcpy(detour->replaced, function, sizeof bytes);
    memcpy(bytes, function, sizeof bytes);
    processor_jump(bytes, function, detour->page);
    /* One store, so that no thread meets half a jump. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    memcpy(function, bytes, sizeof bytes);
    __builtin___clear_cache((char *)function, (char *)function + sizeof bytes);
    (void)mprotect(first, size, PROT_READ | PROT_EXEC | (is_writable ? PROT_WRITE : 0));
    detour->site = function;
    return true;
}

bool detour_install(struct detour *detour, uint8_t *function, size_t room, bool is_writable, char why[MESSAGE_BYTES])
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    if (room < sizeof detour->replaced)
        return refuse(why, "that is not a function");
    const uint8_t *start = function_around(function);
    if (start && start != function)
        return refuse(why, "the match is %td bytes into a function, not at its start", function - start);
    if (detour->page)
        munmap(detour->page, page_size);
    detour->site = NULL;
    if (!(detour->page = map_page_near(function, page_size)))
        return refuse(why, "there is no free memory near the function");

    struct code code = {detour->page};
    processor_enter(&code, detour);
    detour->original = code.at;
    if (!processor_move_start(&code, function, function_size(function, room), room, why))
        return false;
    __builtin___clear_cache((char *)detour->page, (char *)code.at);
    return (mprotect(detour->page, page_size, PROT_READ | PROT_EXEC) == 0 &&
            write_jump(detour, function, page_size, is_writable)) ||
           refuse(why, "the system forbids changing code: %m");
}

bool detour_is_gone(const struct detour *detour)
{
    return memcmp(detour->site, detour->replaced, processor_jump_size) == 0;
}
