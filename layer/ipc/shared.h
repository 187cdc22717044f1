/* What the two ends agree on: the shared memory, the socket's messages and the helper's descriptors. */
#pragma once

#include "ipc/image.h"
#include "ipc/ipc.h"

#include <assert.h>
#include <stdatomic.h>

/* The helper starts with these open. */
#define IPC_SOCKET_FD 3
#define IPC_MEMORY_FD 4

/* The writer never touches the newest value, so one that dies in mid-write leaves it whole. */
#define CHANNEL_COPIES 4
struct shared_channel {
    _Atomic uint32_t serial; /* the newest value is in copies[serial % CHANNEL_COPIES] */
    _Atomic uint32_t waiters;
    _Atomic uint32_t copies[CHANNEL_COPIES][IPC_CHANNEL_SIZE / sizeof(uint32_t)];
};

/* What IPC_CHANNEL_HEADSET carries. */
struct shared_headset {
    struct ipc_headset headset;
    alignas(8) int64_t written_ns;
};

enum slot_state {
    SLOT_FREE,
    SLOT_WRITING, /* the game's */
    SLOT_READY,   /* whoever changes the state first has it */
    SLOT_HELD,    /* the helper's */
};

struct shared_slot {
    struct ipc_frame frame;
    _Atomic uint32_t state;
    _Atomic uint32_t order; /* counts the frames published */
    uint32_t dump;
    uint32_t generations[IPC_PLANE_COUNT];
};

struct shared {
    char version[32];
    struct ipc_identity identity;
    _Atomic uint32_t published; /* these three are counters to sleep on */
    _Atomic uint32_t freed;
    _Atomic uint32_t dumped;
    _Atomic uint32_t uses_host_copy;
    struct shared_channel channels[IPC_CHANNEL_COUNT];
    struct shared_slot slots[IPC_SLOTS];
};

/* Game to helper, with one descriptor. */
struct image_message {
    struct ipc_image_info info;
    uint32_t slot;
    uint32_t plane;
    uint32_t generation;
    uint32_t padding;
};

static_assert(alignof(struct shared) == 8 && sizeof(struct image_message) == 80, "one layout in 32 and 64 bits");

/* Each end's own record starts with this. */
struct link {
    struct shared *shared;
};

/* Sleeps while the word is `seen`. False once the deadline has passed. */
bool shared_wait(_Atomic uint32_t *word, uint32_t seen, int64_t deadline_ns);
/* Adds one to the word and wakes those who sleep on it. */
void shared_signal(_Atomic uint32_t *word);
/* Empties a channel whose writer has gone. */
void shared_clear(struct shared_channel *channel);
