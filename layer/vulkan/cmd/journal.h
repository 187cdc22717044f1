/* A secondary command buffer may have to be recorded before the layer knows what it will draw to. Such a one also keeps
 * a journal of the game's commands, from which it is recorded again if the guess was wrong. generate_tables.py writes a
 * function for each command that may come inside a pass, which stands before the command's handler. */
#pragma once

#include "vulkan/cmd/bindings.h"

#include <stdalign.h>

typedef void (*journal_function)(VkCommandBuffer handle, const void *arguments);

/* `info` is as the game gave it. */
void journal_begin(struct command_buffer *cmd, const VkCommandBufferBeginInfo *info);
/* Gives all of the commands to another command buffer, as if the game did. */
void journal_replay(const struct journal *journal, VkCommandBuffer handle);

/* What the game is to call for a command of that core name. `handler` is NULL for a command that has none. */
PFN_vkVoidFunction journal_entry_point(const char *name, PFN_vkVoidFunction handler);

/* Declares a command's generated function that adds it to the journal, if there is one, and calls its handler. */
#define JOURNAL_FUNCTION(name) __typeof__(*(PFN_vkCmd##name)0) journal_##name

/* The rest is for the generated functions. */

struct journal_command {
    const char *name;
    PFN_vkVoidFunction entry_point; /* only jumps to `*route` */
    PFN_vkVoidFunction keep;        /* adds to the journal, if there is one, and calls `*handler` */
    PFN_vkVoidFunction driver;      /* calls the driver; the other two start as this */
    _Atomic PFN_vkVoidFunction *handler;
    _Atomic PFN_vkVoidFunction *route; /* the handler until the process's first journal, and then `keep` */
    bool is_direct; /* the game calls the handler, which calls `keep` when command_buffer.awaits_journal is set */
};
/* Ends with an empty one. */
extern const struct journal_command journal_commands[];

struct journal_entry {
    struct journal_entry *next;
    journal_function repeat;
    alignas(8) char arguments[];
};

/* Room for a command's arguments. NULL if the command buffer has no journal, or when out of memory. */
static inline void *journal_add(struct command_buffer *cmd, journal_function repeat, size_t size)
{
    struct journal_entry *entry = cmd->journal.end ? arena_take(&cmd->arena, sizeof *entry + size) : NULL;
    if (!entry)
        return NULL;
    *entry = (struct journal_entry){NULL, repeat};
    *cmd->journal.end = entry;
    cmd->journal.end = &entry->next;
    return entry->arguments;
}

/* NULL for a NULL `array`. */
void *journal_copy_structures(struct command_buffer *cmd, const struct layout *layout, const void *array, size_t count);

/* The game may destroy a layout once the recording has ended. */
static inline void journal_hold(struct command_buffer *cmd, VkPipelineLayout layout)
{
    if (layout != cmd->journal.last_held)
        bindings_hold_layout(cmd, layout);
    cmd->journal.last_held = layout;
}

/* For commands whose arguments are hard to copy: keeps the state that is newer than `sequence` instead. */
void journal_add_state(struct command_buffer *cmd, uint32_t sequence);
