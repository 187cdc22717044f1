#include "vulkan/cmd/state.h"

#include "vulkan/core/give_up.h"

/* What a slot's command sets, as its key says. */
struct state_range {
    uint64_t of; /* the kind, with the bind point or the stages */
    uint32_t first, end;
};

static struct state_range range_of(uint64_t key)
{
    uint64_t kind = STATE_KEY(STATE_KIND(key), 0, 0);
    uint32_t first = key >> 32 & 0xffffff, detail = (uint32_t)key;
    if (STATE_KIND(key) == STATE_SETS || STATE_KIND(key) == STATE_BUFFER_OFFSETS)
        return (struct state_range){kind | (detail & 1), first, first + (detail >> 1)};
    if (STATE_KIND(key) == STATE_PUSH_CONSTANTS)
        return (struct state_range){kind | (detail & 0xff), first, first + (detail >> 8)};
    if (STATE_KIND(key) >= STATE_PLAIN)
        return (struct state_range){kind, first, first + detail};
    return (struct state_range){key};
}

/* Whether one newer command has set all that the slot's did. */
static bool is_superseded(const struct command_buffer *cmd, const struct state_slot *slot)
{
    struct state_range own = range_of(slot->key);
    for (const struct state_slot *other = cmd->slots; other < cmd->slots + MAX_STATE_SLOTS; other++) {
        struct state_range range = range_of(other->key);
        if (other->sequence > slot->sequence && range.of == own.of && range.first <= own.first && range.end >= own.end)
            return true;
    }
    return false;
}

/* The oldest of the commonest kind. */
static struct state_slot *stalest_slot(struct command_buffer *cmd)
{
    uint8_t counts[STATE_KIND(UINT64_MAX) + 1] = {0};
    uint64_t commonest = 0;
    for (struct state_slot *slot = cmd->slots; slot < cmd->slots + MAX_STATE_SLOTS; slot++)
        if (++counts[STATE_KIND(slot->key)] > counts[commonest])
            commonest = STATE_KIND(slot->key);
    struct state_slot *oldest = NULL;
    for (struct state_slot *slot = cmd->slots; slot < cmd->slots + MAX_STATE_SLOTS; slot++)
        if (STATE_KIND(slot->key) == commonest && (!oldest || slot->sequence < oldest->sequence))
            oldest = slot;
    return oldest;
}

/* Only a game that binds ranges in very many ways fills the slots. */
static struct state_slot *reclaim_slot(struct command_buffer *cmd)
{
    struct state_slot *stalest = stalest_slot(cmd);
    if (is_superseded(cmd, stalest))
        return stalest;
    for (struct state_slot *slot = cmd->slots; slot < cmd->slots + MAX_STATE_SLOTS; slot++)
        if (is_superseded(cmd, slot))
            return slot;
    give_up(NO_SHADER,
            "a command buffer binds state in more than 96 ways; the oldest is forgotten, and a draw on the HUD "
            "or in a later pass may lack it");
    return stalest;
}

static struct state_slot *slot_with(struct command_buffer *cmd, uint64_t key)
{
    struct state_slot *hinted = &cmd->slots[cmd->slot_hints[state_hint(key)]];
    if (hinted->key == key)
        return hinted;
    for (struct state_slot *slot = cmd->slots; slot < cmd->slots + cmd->slot_count; slot++)
        if (slot->key == key)
            return slot;
    return NULL;
}

const void *state_kept(struct command_buffer *cmd, uint64_t key)
{
    const struct state_slot *slot = slot_with(cmd, key);
    return slot ? slot->data : NULL;
}

static struct state_slot *take_slot(struct command_buffer *cmd)
{
    return cmd->slot_count < MAX_STATE_SLOTS ? &cmd->slots[cmd->slot_count++] : reclaim_slot(cmd);
}

struct state_slot *state_find_slot(struct command_buffer *cmd, uint64_t key, uint32_t flags, replay_function replay,
                                   size_t size)
{
    struct state_slot *slot = slot_with(cmd, key);
    if (!slot)
        slot = take_slot(cmd);
    cmd->slot_hints[state_hint(key)] = (uint8_t)(slot - cmd->slots);
    if (slot->capacity < size) {
        slot->data = arena_take(&cmd->arena, size);
        slot->capacity = slot->data ? (uint32_t)size : 0;
    }
    slot->key = key;
    slot->flags = (uint16_t)flags;
    slot->replay = replay;
    return slot;
}

void state_reset(struct command_buffer *cmd)
{
    memset(cmd->slots, 0, cmd->slot_count * sizeof *cmd->slots);
    cmd->slot_count = 0;
    cmd->quick_constants.sequence = 0;
    memset(cmd->quick_sets, 0, sizeof cmd->quick_sets);
    cmd->graphics = cmd->compute = NULL;
    cmd->bound_compute = VK_NULL_HANDLE;
    cmd->bound_descriptor_buffers = NULL;
    cmd->drawing = (struct drawing){0};
    cmd->dirty = DIRTY_ALL;
}

void state_forget(struct command_buffer *cmd, enum state_kind kind)
{
    for (uint32_t i = 0; i < cmd->slot_count; i++) {
        if (STATE_KIND(cmd->slots[i].key) == kind) {
            cmd->slots[i].data = NULL;
            cmd->slots[i].capacity = 0;
        }
    }
}

uint32_t state_sorted(struct command_buffer *cmd, uint32_t after, uint32_t flags,
                      struct state_slot *sorted[MAX_STATE_SLOTS])
{
    uint32_t count = 0;
    state_settle(cmd);
    for (struct state_slot *slot = cmd->slots; slot < cmd->slots + cmd->slot_count; slot++) {
        if (slot->sequence <= after || !slot->data || (flags && !(slot->flags & flags)))
            continue;
        uint32_t position = count++;
        for (; position && sorted[position - 1]->sequence > slot->sequence; position--)
            sorted[position] = sorted[position - 1];
        sorted[position] = slot;
    }
    return count;
}

void state_replay(struct command_buffer *cmd)
{
    struct state_slot *sorted[MAX_STATE_SLOTS];
    uint32_t count = state_sorted(cmd, 0, 0, sorted);
    for (uint32_t i = 0; i < count; i++)
        sorted[i]->replay(cmd, sorted[i]->data);
}

void state_restore(struct command_buffer *cmd)
{
    state_replay(cmd);
    cmd->drawing = (struct drawing){0};
    cmd->bound_compute = VK_NULL_HANDLE;
    cmd->dirty = DIRTY_ALL;
}

static void note(struct command_buffer *cmd, uint32_t *state, uint32_t value)
{
    if (*state != value)
        cmd->dirty |= DIRTY_VERDICT;
    *state = value;
}

void state_note_SetDepthTestEnable(struct command_buffer *cmd, VkBool32 enable)
{
    note(cmd, &cmd->dynamic.depth_test, enable);
}

void state_note_SetDepthWriteEnable(struct command_buffer *cmd, VkBool32 enable)
{
    note(cmd, &cmd->dynamic.depth_write, enable);
}

void state_note_SetDepthCompareOp(struct command_buffer *cmd, VkCompareOp op)
{
    note(cmd, &cmd->dynamic.depth_compare, op);
}

void state_note_SetDepthClipNegativeOneToOneEXT(struct command_buffer *cmd, VkBool32 enable)
{
    note(cmd, &cmd->dynamic.depth_from_minus_one, enable);
}

/* These only matter to draws that are judged one by one, so they dirty nothing. */
void state_note_SetStencilTestEnable(struct command_buffer *cmd, VkBool32 enable)
{
    cmd->dynamic.stencil_test = enable;
}

void state_note_SetColorBlendEnableEXT(struct command_buffer *cmd, uint32_t first, uint32_t count,
                                       const VkBool32 *enables)
{
    if (!first && count)
        cmd->dynamic.blend.blendEnable = enables[0];
}

void state_note_SetColorBlendEquationEXT(struct command_buffer *cmd, uint32_t first, uint32_t count,
                                         const VkColorBlendEquationEXT *equations)
{
    if (first || !count)
        return;
    cmd->dynamic.blend.srcColorBlendFactor = equations->srcColorBlendFactor;
    cmd->dynamic.blend.dstColorBlendFactor = equations->dstColorBlendFactor;
    cmd->dynamic.blend.colorBlendOp = equations->colorBlendOp;
}

void state_note_SetColorWriteMaskEXT(struct command_buffer *cmd, uint32_t first, uint32_t count,
                                     const VkColorComponentFlags *masks)
{
    if (!first && count)
        cmd->dynamic.blend.colorWriteMask = masks[0];
}

struct sample_mask {
    VkSampleCountFlagBits samples;
    VkSampleMask words[2];
};

static void replay_sample_mask(const struct command_buffer *cmd, const void *data)
{
    const struct sample_mask *mask = data;
    cmd->vk->CmdSetSampleMaskEXT(cmd->handle, mask->samples, mask->words);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetSampleMaskEXT(VkCommandBuffer handle, VkSampleCountFlagBits samples,
                                                            const VkSampleMask *words)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct sample_mask *mask =
        state_keep(cmd, STATE_KEY(STATE_SAMPLE_MASK, 0, 0), PACKET_NOT_FOR_HUD, replay_sample_mask, sizeof *mask);
    if (mask)
        *mask = (struct sample_mask){samples, {words[0], samples > 32 ? words[1] : 0}};
    cmd->vk->CmdSetSampleMaskEXT(handle, samples, words);
}

const struct entry_point state_entry_points[] = {ENTRY_POINT(CmdSetSampleMaskEXT), {0}};
