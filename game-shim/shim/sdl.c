#include "sdl.h"

#include "base/util.h"

#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sdl sdl;
static struct sdl_table adopted;

static const struct table_slot {
    size_t offset;
    int index[2];
} table_slots[] = {
#define X(name, in_2, in_3, ...) {offsetof(struct sdl, name), {in_2, in_3}},
    SDL_FUNCTIONS(X)
#undef X
};

/* Enough entries to be sure of a match. */
#define PROBE_ENTRIES 64
#define TABLE_ENTRIES_MAX 4096

struct search {
    void *probe[PROBE_ENTRIES];
    const struct link_map *library;
    void **found;
};

static int search_library(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (info->dlpi_addr != search->library->l_addr || strcmp(info->dlpi_name, search->library->l_name) != 0)
        return 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const void *start = (const void *)(info->dlpi_addr + segment->p_vaddr);
        search->found = memmem(start, segment->p_memsz, (const void *)search->probe, sizeof search->probe);
        if (search->found)
            break;
    }
    return 1;
}

/* The entry point copies as much of the table as is asked for, and refuses a size beyond its end. */
static size_t table_length(sdl_entry entry, uint32_t api)
{
    static void *scratch[TABLE_ENTRIES_MAX];
    size_t fits = 0;
    for (size_t step = TABLE_ENTRIES_MAX / 2; step; step /= 2)
        if (entry(api, (void *)scratch, (uint32_t)((fits + step) * sizeof(void *))) == 0)
            fits += step;
    return fits;
}

/* If the player has had another SDL fill the table, asking for a copy would switch it back in the middle of the game.
 */
static bool is_overridden(int version)
{
    const char *chosen = getenv(version == 2 ? "SDL_DYNAMIC_API" : "SDL3_DYNAMIC_API");
    return chosen && *chosen && !strstr(chosen, "libunflat-shim");
}

/* A library does not export its table, but hands out copies: the original is the one match in its own data. */
static bool table_of(void *library, int version, struct sdl_table *table)
{
    sdl_entry entry = (sdl_entry)dlsym(library, "SDL_DYNAPI_entry");
    uint32_t api = (uint32_t)version - 1;
    struct search search = {0};
    if (!entry || dlinfo(library, RTLD_DI_LINKMAP, (void *)&search.library) != 0 ||
        entry(api, (void *)search.probe, sizeof search.probe) != 0)
        return false;
    dl_iterate_phdr(search_library, &search);
    *table = (struct sdl_table){search.found, table_length(entry, api), version};
    return search.found;
}

bool sdl_table_of_library(struct sdl_table *table)
{
    /* Where both are loaded, SDL 2 is sdl2-compat and is what the game calls. */
    static const char *const names[] = {SDL2_LIBRARY, SDL3_LIBRARY};
    for (int i = 0; i < (int)COUNT_OF(names); i++) {
        /* The handle is kept, so that the table is never unmapped. */
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);
        if (library)
            return !is_overridden(i + 2) && table_of(library, i + 2, table);
    }
    return false;
}

static void **entry_of(const struct table_slot *slot)
{
    int index = slot->index[adopted.version - 2];
    return index >= 0 && (size_t)index < adopted.count ? &adopted.entries[index] : NULL;
}

bool sdl_adopt(const struct sdl_table *table)
{
    adopted = *table;
    sdl = (struct sdl){.version = table->version};
    for (size_t i = 0; i < COUNT_OF(table_slots); i++) {
        void **entry = entry_of(&table_slots[i]);
        if (entry)
            memcpy((char *)&sdl + table_slots[i].offset, (const void *)entry, sizeof *entry);
    }
    void *beneath = sdl.version == 2 ? dlopen(SDL3_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (beneath)
        sdl.push_event_in_3 = (__typeof__(sdl.push_event))dlsym(beneath, "SDL_PushEvent");
    else if (sdl.version == 3)
        sdl.push_event_in_3 = sdl.push_event;
    /* SDL 2.0.4 */
    return sdl.mouse_state_global;
}

void sdl_replace(size_t offset, void *replacement)
{
    for (size_t i = 0; i < COUNT_OF(table_slots); i++) {
        void **entry = entry_of(&table_slots[i]);
        if (table_slots[i].offset == offset && entry)
            __atomic_store_n(entry, replacement, __ATOMIC_RELEASE);
    }
}

float sdl_number_get(const union sdl_number *number)
{
    return sdl.version == 2 ? (float)number->whole : number->real;
}

void sdl_number_set(union sdl_number *number, float value)
{
    if (!number)
        return;
    if (sdl.version == 2)
        number->whole = (int32_t)floorf(value);
    else
        number->real = value;
}
