#include "ipc/game.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "base/units.h"
#include "base/util.h"
#include "ipc/game_end.h"
#include "ipc/helper.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define LINGER_NS WHOLE_SECONDS(3)
#define DUMP_WAIT_NS WHOLE_SECONDS(20)

static struct game_end *_Atomic current;

/* A forked child must not keep the helper alive after the game, and has no watchdog to wait for. */
static void after_fork_in_child(void)
{
    struct game_end *end = current;
    if (!end)
        return;
    pthread_mutex_init(&end->lock, NULL);
    if (end->socket_fd >= 0)
        close(end->socket_fd);
    end->socket_fd = -1;
    end->watchdog_runs = false;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

static bool map_memory(struct game_end *end)
{
    end->memory_fd = memfd_create("unflat-link", MFD_CLOEXEC);
    if (end->memory_fd < 0 || ftruncate(end->memory_fd, sizeof(struct shared)))
        return false;
    struct shared *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, end->memory_fd, 0);
    if (shared == MAP_FAILED)
        return false;
    (void)snprintf(shared->version, sizeof shared->version, "%s", build_id());
    end->link.shared = shared;
    return true;
}

static bool start_watchdog(struct game_end *end)
{
    end->watchdog_runs = thread_start(&end->watchdog, "unflat-watchdog", watchdog_run, end);
    return end->watchdog_runs;
}

struct link *ipc_game_create(const char *program)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct game_end *end = calloc(1, sizeof *end);
    if (end) {
        pthread_mutex_init(&end->lock, NULL);
        end->socket_fd = end->memory_fd = -1;
        for (int slot = 0; slot < IPC_SLOTS; slot++) {
            for (int plane = 0; plane < IPC_PLANE_COUNT; plane++)
                end->images[slot][plane].fd = -1;
        }
        end->program = strdup(program);
        end->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        if (end->program && end->wake_fd >= 0 && map_memory(end) && start_watchdog(end)) {
            pthread_once(&once, watch_forks);
            current = end;
            return &end->link;
        }
    }
    log_warn("cannot make the link to the helper: %s. The game plays flat", strerror(errno));
    if (end)
        ipc_game_destroy(&end->link);
    return NULL;
}

void ipc_game_attach(struct link *link, const struct ipc_identity *identity)
{
    struct game_end *end = (struct game_end *)link;
    pthread_mutex_lock(&end->lock);
    if (end->socket_fd < 0 && !end->closing && clock_now_ns() >= end->wanted_until_ns)
        watchdog_announce(end, IPC_STARTING);
    if (memcmp(end->identity.device_uuid, identity->device_uuid, sizeof identity->device_uuid) != 0)
        atomic_store(&link->shared->uses_host_copy, false);
    end->identity = *identity;
    end->wanted_until_ns = INT64_MAX;
    pthread_mutex_unlock(&end->lock);
    eventfd_write(end->wake_fd, 1);
}

void ipc_game_detach(struct link *link)
{
    struct game_end *end = (struct game_end *)link;
    pthread_mutex_lock(&end->lock);
    end->wanted_until_ns = clock_now_ns() + LINGER_NS;
    pthread_mutex_unlock(&end->lock);
}

void ipc_game_await_dumps(struct link *link)
{
    struct game_end *end = (struct game_end *)link;
    int64_t deadline_ns = clock_now_ns() + DUMP_WAIT_NS;
    bool pending;
    uint32_t dumped;
    do {
        pthread_mutex_lock(&end->lock);
        dumped = atomic_load(&link->shared->dumped);
        pending = end->socket_fd >= 0 && (int32_t)(end->dumps - dumped) > 0;
        pthread_mutex_unlock(&end->lock);
    } while (pending && shared_wait(&link->shared->dumped, dumped, deadline_ns));
    if (pending) {
        log_warn("the helper has not finished its dumps");
        pthread_mutex_lock(&end->lock);
        end->dumps = dumped;
        pthread_mutex_unlock(&end->lock);
    }
}

void ipc_game_close(struct link *link)
{
    struct game_end *end = (struct game_end *)link;
    if (!end->watchdog_runs)
        return;
    ipc_game_await_dumps(link);
    pthread_mutex_lock(&end->lock);
    end->closing = true;
    pthread_mutex_unlock(&end->lock);
    eventfd_write(end->wake_fd, 1);
    pthread_join(end->watchdog, NULL);
    end->watchdog_runs = false;
}

void ipc_game_destroy(struct link *link)
{
    struct game_end *end = (struct game_end *)link;
    ipc_game_close(link);
    current = NULL;
    for (int slot = 0; slot < IPC_SLOTS; slot++) {
        for (int plane = 0; plane < IPC_PLANE_COUNT; plane++)
            ipc_game_set_image(link, slot, plane, NULL, -1);
    }
    if (link->shared)
        munmap(link->shared, sizeof *link->shared);
    if (end->memory_fd >= 0)
        close(end->memory_fd);
    if (end->wake_fd >= 0)
        close(end->wake_fd);
    pthread_mutex_destroy(&end->lock);
    free(end->program);
    free(end);
}

void ipc_game_headset(struct link *link, struct ipc_headset *headset, int64_t deadline_ns)
{
    struct shared_headset word;
    for (;;) {
        uint32_t serial = ipc_read(link, IPC_CHANNEL_HEADSET, &word, sizeof word);
        int64_t now_ns = clock_now_ns();
        *headset = word.headset;
        if (headset->status == IPC_READY && now_ns - word.written_ns > IPC_SILENCE_ABSENT_NS)
            headset->status = IPC_ABSENT;
        if (headset->status != IPC_READY)
            headset->poses.live = 0;
        if (headset->status != IPC_STARTING || now_ns >= deadline_ns)
            return;
        ipc_wait(link, IPC_CHANNEL_HEADSET, serial, deadline_ns);
    }
}

int ipc_game_claim(struct link *link, int64_t deadline_ns)
{
    struct shared *shared = link->shared;
    uint32_t freed;
    do {
        freed = atomic_load(&shared->freed);
        for (int slot = 0; slot < IPC_SLOTS; slot++) {
            uint32_t expected = SLOT_FREE;
            if (atomic_compare_exchange_strong(&shared->slots[slot].state, &expected, SLOT_WRITING))
                return slot;
        }
    } while (shared_wait(&shared->freed, freed, deadline_ns));
    return -1;
}

void ipc_game_set_image(struct link *link, int slot, enum ipc_plane plane, const struct ipc_image_info *info, int fd)
{
    struct game_end *end = (struct game_end *)link;
    pthread_mutex_lock(&end->lock);
    struct offered_image *image = &end->images[slot][plane];
    if (image->fd >= 0)
        close(image->fd);
    image->fd = fd;
    image->sent = false;
    if (fd >= 0)
        image->message = (struct image_message){*info, slot, plane, image->message.generation + 1};
    pthread_mutex_unlock(&end->lock);
}

static bool send_image(int socket_fd, struct offered_image *image)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec data = {&image->message, sizeof image->message};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &image->fd, sizeof(int));
    return sendmsg(socket_fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof image->message;
}

/* Frames that the helper has not taken are overtaken by a newer one, unless they are to be dumped. */
static void drop_untaken(struct shared *shared)
{
    for (int slot = 0; slot < IPC_SLOTS; slot++) {
        struct shared_slot *old = &shared->slots[slot];
        uint32_t expected = SLOT_READY;
        if (!old->dump && atomic_compare_exchange_strong(&old->state, &expected, SLOT_FREE))
            shared_signal(&shared->freed);
    }
}

void ipc_game_publish(struct link *link, int slot, const struct ipc_frame *frame, bool dump)
{
    struct game_end *end = (struct game_end *)link;
    struct shared *shared = link->shared;
    struct shared_slot *target = &shared->slots[slot];
    pthread_mutex_lock(&end->lock);
    bool deliverable = end->socket_fd >= 0;
    for (int plane = 0; deliverable && plane < IPC_PLANE_COUNT; plane++) {
        struct offered_image *image = &end->images[slot][plane];
        if (image->fd >= 0 && !image->sent)
            deliverable = image->sent = send_image(end->socket_fd, image);
        target->generations[plane] = image->message.generation;
    }
    if (deliverable) {
        drop_untaken(shared);
        target->frame = *frame;
        target->frame.ready_ns = clock_now_ns();
        target->dump = dump;
        end->dumps += dump;
        atomic_store(&target->order, atomic_load(&shared->published));
        atomic_store(&target->state, SLOT_READY);
        shared_signal(&shared->published);
    } else {
        ipc_game_abandon(link, slot);
    }
    pthread_mutex_unlock(&end->lock);
}

void ipc_game_abandon(struct link *link, int slot)
{
    atomic_store(&link->shared->slots[slot].state, SLOT_FREE);
    shared_signal(&link->shared->freed);
}
