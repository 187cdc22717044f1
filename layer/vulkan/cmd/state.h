/* Remembers the state that the game has bound. Multiview makes all of it undefined at the start of each subpass, and
 * the HUD's draws need it again after the pass. Each kind of command keeps its newest arguments in a slot; given to the
 * driver again from oldest to newest, they make the same state. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

#include <string.h>

enum state_kind {
    STATE_SETS = 1,
    STATE_PUSHED_SET,
    STATE_PUSH_CONSTANTS,
    STATE_DESCRIPTOR_BUFFERS,
    STATE_BUFFER_OFFSETS,
    STATE_EMBEDDED_SAMPLERS,
    STATE_SAMPLE_MASK,
    STATE_VIEWPORTS, /* these three only on an untouched device */
    STATE_SCISSORS,
    STATE_SHADERS,
    STATE_PLAIN, /* and up: the generated ones */
};

/* Commands of a kind that set different ranges have different slots. */
#define STATE_KEY(kind, first, detail)                                                                                 \
    ((uint64_t)(kind) << 56 | (uint64_t)((first)&0xffffff) << 32 | (uint32_t)(detail))
#define STATE_KIND(key) ((key) >> 56)

enum packet_flag {
    PACKET_NOT_FOR_HUD = 1,
    PACKET_GRAPHICS_BINDING = 2,
    PACKET_COMPUTE_BINDING = 4,
};

struct state_slot *state_find_slot(struct command_buffer *cmd, uint64_t key, uint32_t flags, replay_function replay,
                                   size_t size);

static inline uint8_t state_hint(uint64_t key)
{
    return (uint8_t)((key * 0x9e3779b97f4a7c15u) >> 56);
}

/* Room for a command's arguments, which `replay` will be given. NULL when out of memory. */
static inline void *state_keep_as(struct command_buffer *cmd, uint32_t sequence, uint64_t key, uint32_t flags,
                                  replay_function replay, size_t size)
{
    struct state_slot *slot = &cmd->slots[cmd->slot_hints[state_hint(key)]];
    if (UNLIKELY(slot->key != key || slot->capacity < size))
        slot = state_find_slot(cmd, key, flags, replay, size);
    slot->sequence = sequence;
    return slot->data;
}

/* The same, for the newest command. */
static inline void *state_keep(struct command_buffer *cmd, uint64_t key, uint32_t flags, replay_function replay,
                               size_t size)
{
    return state_keep_as(cmd, ++cmd->sequence, key, flags, replay, size);
}

/* The newest arguments under that key, or NULL. Not for the quick commands. */
const void *state_kept(struct command_buffer *cmd, uint64_t key);

/* Moves the quick commands to their slots. It is in bind.c. */
void state_settle(struct command_buffer *cmd);

/* Arrays follow the arguments. */
#define PACKET_ARRAY_SIZE(array, count) (ARENA_ALIGN(sizeof *(array) * (count)) + 8)
static inline char *packet_room(void *packet, size_t size)
{
    return (char *)packet + ARENA_ALIGN(size);
}
static inline void *packet_array(char **room, const void *array, size_t size)
{
    if (!array)
        return NULL;
    *room += ARENA_ALIGN(size);
    return memcpy(*room - ARENA_ALIGN(size), array, size);
}

/* Forgets all state, as Vulkan does at the start of a recording and after secondary command buffers. */
void state_reset(struct command_buffer *cmd);
void state_forget(struct command_buffer *cmd, enum state_kind kind);
/* Fills `sorted`, oldest first, with the slots that are newer than `after`, and that have one of `flags` if any are
 * given. */
uint32_t state_sorted(struct command_buffer *cmd, uint32_t after, uint32_t flags,
                      struct state_slot *sorted[MAX_STATE_SLOTS]);
/* Gives all of it to the driver again, but for the pipeline and the viewports. */
void state_replay(struct command_buffer *cmd);
/* The same, and those follow at the next draw. */
void state_restore(struct command_buffer *cmd);

/* For the generated entry points. */
void state_note_SetDepthTestEnable(struct command_buffer *cmd, VkBool32 enable);
void state_note_SetStencilTestEnable(struct command_buffer *cmd, VkBool32 enable);
void state_note_SetDepthWriteEnable(struct command_buffer *cmd, VkBool32 enable);
void state_note_SetFrontFace(struct command_buffer *cmd, VkFrontFace face);
void state_note_SetDepthCompareOp(struct command_buffer *cmd, VkCompareOp op);
void state_note_SetDepthClipNegativeOneToOneEXT(struct command_buffer *cmd, VkBool32 enable);
void state_note_SetColorBlendEnableEXT(struct command_buffer *cmd, uint32_t first, uint32_t count,
                                       const VkBool32 *enables);
void state_note_SetColorBlendEquationEXT(struct command_buffer *cmd, uint32_t first, uint32_t count,
                                         const VkColorBlendEquationEXT *equations);
void state_note_SetColorWriteMaskEXT(struct command_buffer *cmd, uint32_t first, uint32_t count,
                                     const VkColorComponentFlags *masks);
