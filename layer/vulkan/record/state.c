#include "vulkan/record/state.h"

#include "vulkan/hooks.h"

/* Only a game that binds ranges in very many ways fills the slots, and the oldest of those has long been replaced. */
static struct state_slot *stalest_slot(struct command *command)
{
    uint8_t counts[STATE_KIND(UINT64_MAX) + 1] = {0};
    uint64_t commonest = 0;
    for (struct state_slot *slot = command->slots; slot < command->slots + MAX_STATE_SLOTS; slot++)
        if (++counts[STATE_KIND(slot->key)] > counts[commonest])
            commonest = STATE_KIND(slot->key);
    struct state_slot *oldest = NULL;
    for (struct state_slot *slot = command->slots; slot < command->slots + MAX_STATE_SLOTS; slot++)
        if (STATE_KIND(slot->key) == commonest && (!oldest || slot->sequence < oldest->sequence))
            oldest = slot;
    return oldest;
}

static struct state_slot *slot_for(struct command *command, uint64_t key)
{
    struct state_slot *hinted = &command->slots[command->slot_hints[state_hint(key)]];
    if (hinted->key == key)
        return hinted;
    for (struct state_slot *slot = command->slots; slot < command->slots + command->slot_count; slot++)
        if (slot->key == key)
            return slot;
    return command->slot_count < MAX_STATE_SLOTS ? &command->slots[command->slot_count++] : stalest_slot(command);
}

struct state_slot *state_find_slot(struct command *command, uint64_t key, uint32_t flags, replay_function replay,
                                   size_t size)
{
    struct state_slot *slot = slot_for(command, key);
    command->slot_hints[state_hint(key)] = (uint8_t)(slot - command->slots);
    if (slot->capacity < size) {
        slot->data = arena_take(&command->arena, size);
        slot->capacity = slot->data ? (uint32_t)size : 0;
    }
    slot->key = key;
    slot->flags = (uint16_t)flags;
    slot->replay = replay;
    return slot;
}

void state_reset(struct command *command)
{
    memset(command->slots, 0, command->slot_count * sizeof *command->slots);
    command->slot_count = 0;
    command->quick_constants.sequence = 0;
    memset(command->quick_sets, 0, sizeof command->quick_sets);
    command->graphics = command->compute = NULL;
    command->bound_compute = VK_NULL_HANDLE;
    command->bound_descriptor_buffers = NULL;
    command->drawing = (struct drawing){0};
    command->dirty = DIRTY_ALL;
}

void state_forget(struct command *command, enum state_kind kind)
{
    for (uint32_t i = 0; i < command->slot_count; i++) {
        if (STATE_KIND(command->slots[i].key) == kind) {
            command->slots[i].data = NULL;
            command->slots[i].capacity = 0;
        }
    }
}

uint32_t state_sorted(struct command *command, uint32_t after, uint32_t flags,
                      struct state_slot *sorted[MAX_STATE_SLOTS])
{
    uint32_t count = 0;
    state_settle(command);
    for (struct state_slot *slot = command->slots; slot < command->slots + command->slot_count; slot++) {
        if (slot->sequence <= after || !slot->data || (flags && !(slot->flags & flags)))
            continue;
        uint32_t place = count++;
        for (; place && sorted[place - 1]->sequence > slot->sequence; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = slot;
    }
    return count;
}

void state_replay(struct command *command)
{
    struct state_slot *sorted[MAX_STATE_SLOTS];
    uint32_t count = state_sorted(command, 0, 0, sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i]->replay(command, sorted[i]->data);
}

void state_restore(struct command *command)
{
    state_replay(command);
    command->drawing = (struct drawing){0};
    command->bound_compute = VK_NULL_HANDLE;
    command->dirty = DIRTY_ALL;
}

static void note(struct command *command, uint32_t *state, uint32_t value)
{
    if (*state != value)
        command->dirty |= DIRTY_VERDICT;
    *state = value;
}

void state_note_SetDepthTestEnable(struct command *command, VkBool32 enable)
{
    note(command, &command->dynamic.depth_test, enable);
}

void state_note_SetDepthWriteEnable(struct command *command, VkBool32 enable)
{
    note(command, &command->dynamic.depth_write, enable);
}

void state_note_SetDepthCompareOp(struct command *command, VkCompareOp op)
{
    note(command, &command->dynamic.depth_compare, op);
}

void state_note_SetDepthClipNegativeOneToOneEXT(struct command *command, VkBool32 enable)
{
    note(command, &command->dynamic.depth_from_minus_one, enable);
}

/* These only matter to draws that are judged one by one, so they dirty nothing. */
void state_note_SetStencilTestEnable(struct command *command, VkBool32 enable)
{
    command->dynamic.stencil_test = enable;
}

void state_note_SetColorBlendEnableEXT(struct command *command, uint32_t first, uint32_t count, const VkBool32 *enables)
{
    if (!first && count)
        command->dynamic.blend.blendEnable = enables[0];
}

void state_note_SetColorBlendEquationEXT(struct command *command, uint32_t first, uint32_t count,
                                         const VkColorBlendEquationEXT *equations)
{
    if (first || !count)
        return;
    command->dynamic.blend.srcColorBlendFactor = equations->srcColorBlendFactor;
    command->dynamic.blend.dstColorBlendFactor = equations->dstColorBlendFactor;
    command->dynamic.blend.colorBlendOp = equations->colorBlendOp;
}

void state_note_SetColorWriteMaskEXT(struct command *command, uint32_t first, uint32_t count,
                                     const VkColorComponentFlags *masks)
{
    if (!first && count)
        command->dynamic.blend.colorWriteMask = masks[0];
}

struct sample_mask {
    VkSampleCountFlagBits samples;
    VkSampleMask words[2];
};

static void replay_sample_mask(const struct command *command, const void *data)
{
    const struct sample_mask *mask = data;
    command->vk->CmdSetSampleMaskEXT(command->handle, mask->samples, mask->words);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdSetSampleMaskEXT(VkCommandBuffer handle, VkSampleCountFlagBits samples,
                                                           const VkSampleMask *words)
{
    struct command *command = command_of(handle);
    struct sample_mask *mask =
        state_keep(command, STATE_KEY(STATE_SAMPLE_MASK, 0, 0), PACKET_NOT_FOR_HUD, replay_sample_mask, sizeof *mask);
    if (mask)
        *mask = (struct sample_mask){samples, {words[0], samples > 32 ? words[1] : 0}};
    command->vk->CmdSetSampleMaskEXT(handle, samples, words);
}

const struct hook state_hooks[] = {HOOK(CmdSetSampleMaskEXT), {0}};
