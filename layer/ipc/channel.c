/* Values and wake-ups in shared memory. There are no locks here, as a peer may die holding one. */
#include "base/clock.h"
#include "base/units.h"
#include "base/util.h"
#include "ipc/shared.h"

#include <limits.h>
#include <linux/futex.h>
#include <linux/time_types.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READ_ATTEMPTS 16

bool shared_wait(_Atomic uint32_t *word, uint32_t seen, int64_t deadline_ns)
{
    if (clock_now_ns() >= deadline_ns)
        return false;
    /* SYS_futex takes a pair of longs, whatever the size of the C library's time_t. */
    struct timespec deadline = timespec_from_ns(deadline_ns);
    struct __kernel_old_timespec until = {(long)deadline.tv_sec, deadline.tv_nsec};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET, seen, &until, NULL, FUTEX_BITSET_MATCH_ANY);
    return true;
}

static void wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void shared_signal(_Atomic uint32_t *word)
{
    atomic_fetch_add(word, 1);
    wake(word);
}

void shared_clear(struct shared_channel *channel)
{
    atomic_store(&channel->serial, 0);
    wake(&channel->serial);
}

void ipc_write(struct link *link, enum ipc_channel channel, const void *value, size_t size)
{
    struct shared_channel *shared = &link->shared->channels[channel];
    uint32_t serial = atomic_load(&shared->serial) + 1;
    if (!serial)
        serial = CHANNEL_COPIES;
    size = MIN(size, IPC_CHANNEL_SIZE);
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const char *)value + at, MIN(sizeof word, size - at));
        atomic_store_explicit(&shared->copies[serial % CHANNEL_COPIES][at / sizeof word], word, memory_order_release);
    }
    atomic_store(&shared->serial, serial);
    if (atomic_load(&shared->waiters))
        wake(&shared->serial);
}

uint32_t ipc_read(struct link *link, enum ipc_channel channel, void *value, size_t size)
{
    struct shared_channel *shared = &link->shared->channels[channel];
    size = MIN(size, IPC_CHANNEL_SIZE);
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        uint32_t serial = atomic_load(&shared->serial);
        if (!serial)
            break;
        _Atomic uint32_t *copy = shared->copies[serial % CHANNEL_COPIES];
        uint32_t words[IPC_CHANNEL_SIZE / sizeof(uint32_t)];
        for (size_t i = 0; i * sizeof *words < size; i++)
            words[i] = atomic_load_explicit(&copy[i], memory_order_acquire);
        memcpy(value, words, size);
        /* The writer comes back to this copy only after it has published all the others. */
        if (atomic_load(&shared->serial) - serial < CHANNEL_COPIES - 1)
            return serial;
    }
    memset(value, 0, size);
    return 0;
}

void ipc_wait(struct link *link, enum ipc_channel channel, uint32_t seen, int64_t deadline_ns)
{
    struct shared_channel *shared = &link->shared->channels[channel];
    atomic_fetch_add(&shared->waiters, 1);
    while (atomic_load(&shared->serial) == seen && shared_wait(&shared->serial, seen, deadline_ns))
        ;
    atomic_fetch_sub(&shared->waiters, 1);
}
