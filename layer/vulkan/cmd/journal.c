#include "vulkan/cmd/journal.h"

static void route_through_journals(void)
{
    for (const struct journal_command *command = journal_commands; command->name; command++)
        *command->route = command->keep;
}

void journal_begin(struct command_buffer *cmd, const VkCommandBufferBeginInfo *info)
{
    static pthread_once_t routed = PTHREAD_ONCE_INIT;
    pthread_once(&routed, route_through_journals);
    cmd->awaits_journal = true;
    cmd->journal = (struct journal){
        .end = &cmd->journal.first,
        .usage = info->flags,
        .inheritance = DEEP_COPY(&cmd->arena, VkCommandBufferInheritanceInfo, info->pInheritanceInfo),
    };
}

void *journal_copy_structures(struct command_buffer *cmd, const struct layout *layout, const void *array, size_t count)
{
    char *copies = arena_copy(&cmd->arena, array, count * layout->size);
    for (size_t i = 0; copies && i < count; i++) {
        const void *whole = deep_copy(&cmd->arena, layout, copies + i * layout->size);
        if (whole)
            memcpy(copies + i * layout->size, whole, layout->size);
    }
    return copies;
}

/* The slot's arguments stay in the first recording's arena, and so does whatever they point to. */
static void repeat_state(VkCommandBuffer handle, const void *arguments)
{
    const struct state_slot *slot = arguments;
    struct command_buffer *cmd = command_buffer_of(handle);
    state_settle(cmd);
    void *data = state_keep(cmd, slot->key, slot->flags, slot->replay, slot->capacity);
    if (data)
        memcpy(data, slot->data, slot->capacity);
    slot->replay(cmd, slot->data);
}

void journal_add_state(struct command_buffer *cmd, uint32_t sequence)
{
    struct state_slot *changed[MAX_STATE_SLOTS];
    uint32_t count = cmd->journal.end ? state_sorted(cmd, sequence, 0, changed) : 0;
    for (uint32_t i = 0; i < count; i++) {
        struct state_slot *kept = journal_add(cmd, repeat_state, sizeof *kept);
        if (kept)
            *kept = *changed[i];
        bindings_pin(cmd, changed[i]);
    }
}

void journal_replay(const struct journal *journal, VkCommandBuffer handle)
{
    for (const struct journal_entry *entry = journal->first; entry; entry = entry->next)
        entry->repeat(handle, entry->arguments);
}

PFN_vkVoidFunction journal_entry_point(const char *name, PFN_vkVoidFunction handler)
{
    for (const struct journal_command *command = journal_commands; command->name; command++) {
        if (strcmp(command->name, name) != 0)
            continue;
        if (handler) {
            PFN_vkVoidFunction unrouted = command->driver;
            *command->handler = handler;
            atomic_compare_exchange_strong(command->route, &unrouted, handler);
        }
        return handler && command->is_direct ? handler : command->entry_point;
    }
    return handler;
}
