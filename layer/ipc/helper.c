#include "ipc/helper.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "base/units.h"
#include "ipc/host_copy.h"
#include "ipc/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTLIVE_GAME_NS WHOLE_SECONDS(1)

struct offer {
    struct image_message message; /* generation 0: none */
    int fd;
};

static struct helper_end {
    struct link link;
    struct ipc_identity identity;
    atomic_bool closed;

    pthread_mutex_t lock; /* guards the socket and the offers */
    struct offer offers[IPC_SLOTS][IPC_PLANE_COUNT];

    struct ipc_slot slots[IPC_SLOTS];
    uint32_t imported[IPC_SLOTS][IPC_PLANE_COUNT]; /* generations */
} the_end = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void keep_offer(struct helper_end *end, const struct image_message *message, int fd)
{
    if (message->slot >= IPC_SLOTS || message->plane >= IPC_PLANE_COUNT) {
        close(fd);
        return;
    }
    struct offer *offer = &end->offers[message->slot][message->plane];
    if (offer->message.generation)
        close(offer->fd);
    *offer = (struct offer){*message, fd};
}

/* With the lock held. False once the game has closed its end. */
static bool receive_offers(struct helper_end *end)
{
    for (;;) {
        struct image_message image;
        alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct iovec data = {&image, sizeof image};
        struct msghdr message = {
            .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
        ssize_t size = recvmsg(IPC_SOCKET_FD, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
        if (size <= 0)
            return size < 0 && (errno == EAGAIN || errno == EINTR);
        const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        if (header && header->cmsg_type == SCM_RIGHTS) {
            int fd;
            memcpy(&fd, CMSG_DATA(header), sizeof fd);
            keep_offer(end, &image, fd);
        }
    }
}

static void *watch_game(void *context)
{
    struct helper_end *end = context;
    for (bool open = true; open;) {
        struct pollfd socket = {IPC_SOCKET_FD, POLLIN};
        poll(&socket, 1, -1);
        pthread_mutex_lock(&end->lock);
        open = receive_offers(end);
        pthread_mutex_unlock(&end->lock);
    }
    end->closed = true;
    shared_signal(&end->link.shared->published);
    /* Runtimes are known to hang in teardown, and in their exit handlers. */
    clock_sleep_until(clock_now_ns() + OUTLIVE_GAME_NS);
    _exit(0);
}

static struct link *refuse(const char *reason)
{
    (void)fprintf(stderr, "unflat-present: %s\n", reason);
    return NULL;
}

struct link *ipc_helper_open(void)
{
    struct helper_end *end = &the_end;
    struct stat socket, memory;
    if (fstat(IPC_SOCKET_FD, &socket) || !S_ISSOCK(socket.st_mode) || fstat(IPC_MEMORY_FD, &memory))
        return refuse("the layer starts this program by itself; use `unflat run -- GAME`");
    struct shared *shared = MAP_FAILED;
    if (memory.st_size == sizeof *shared)
        shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, IPC_MEMORY_FD, 0);
    if (shared == MAP_FAILED || strncmp(shared->version, build_id(), sizeof shared->version) != 0)
        return refuse("the game's layer is from another build than this program; install again");
    close(IPC_MEMORY_FD);
    /* The game takes an open socket for a living helper, so what the runtime starts must not inherit it. */
    fcntl(IPC_SOCKET_FD, F_SETFD, FD_CLOEXEC);
    end->link.shared = shared;
    end->identity = shared->identity;
    pthread_t thread;
    if (!thread_start(&thread, "unflat-watch", watch_game, end))
        return refuse("cannot start a thread");
    pthread_detach(thread);
    return &end->link;
}

const struct ipc_identity *ipc_helper_identity(const struct link *link)
{
    return &((const struct helper_end *)link)->identity;
}

bool ipc_helper_closed(const struct link *link)
{
    return ((const struct helper_end *)link)->closed;
}

void ipc_helper_publish(struct link *link, const struct ipc_headset *headset)
{
    struct shared_headset word = {*headset, clock_now_ns()};
    ipc_write(link, IPC_CHANNEL_HEADSET, &word, sizeof word);
}

static int hold_oldest(struct shared *shared)
{
    for (;;) {
        int oldest = -1;
        for (int slot = 0; slot < IPC_SLOTS; slot++) {
            if (atomic_load(&shared->slots[slot].state) == SLOT_READY &&
                (oldest < 0 || (int32_t)(shared->slots[slot].order - shared->slots[oldest].order) < 0))
                oldest = slot;
        }
        uint32_t expected = SLOT_READY;
        if (oldest < 0 || atomic_compare_exchange_strong(&shared->slots[oldest].state, &expected, SLOT_HELD))
            return oldest;
    }
}

static bool import_plane(struct helper_end *end, const struct ipc_gpu *gpu, int slot, enum ipc_plane plane)
{
    uint32_t generation = end->link.shared->slots[slot].generations[plane];
    if (end->imported[slot][plane] == generation)
        return generation != 0;
    struct ipc_image *image = &end->slots[slot].images[plane];
    ipc_image_finish(image, gpu);
    end->imported[slot][plane] = 0;

    pthread_mutex_lock(&end->lock);
    receive_offers(end);
    struct offer offer = end->offers[slot][plane];
    int fd = generation && offer.message.generation == generation ? fcntl(offer.fd, F_DUPFD_CLOEXEC, 0) : -1;
    pthread_mutex_unlock(&end->lock);

    VkResult result = fd < 0 ? VK_ERROR_INVALID_EXTERNAL_HANDLE : ipc_image_import(image, gpu, &offer.message.info, fd);
    if (result == VK_SUCCESS)
        end->imported[slot][plane] = generation;
    else if (fd >= 0 && !offer.message.info.host_copied)
        ipc_begin_host_copy(&end->link, "the helper's driver cannot import the game's images");
    else
        log_warn_once("cannot import one of the game's images (VkResult %d); its frame is not shown", result);
    return result == VK_SUCCESS;
}

static bool fetch_plane(struct helper_end *end, const struct ipc_gpu *gpu, int slot, enum ipc_plane plane)
{
    const struct ipc_image *image = &end->slots[slot].images[plane];
    return import_plane(end, gpu, slot, plane) &&
           (!image->info.host_copied || host_copy_carry(image, gpu, HOST_COPY_TO));
}

static struct ipc_slot *take_now(struct helper_end *end, const struct ipc_gpu *gpu)
{
    int index = hold_oldest(end->link.shared);
    if (index < 0)
        return NULL;
    struct ipc_slot *slot = &end->slots[index];
    slot->frame = end->link.shared->slots[index].frame;
    slot->dump = end->link.shared->slots[index].dump;
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        if (ipc_frame_has(&slot->frame, plane) && !fetch_plane(end, gpu, index, plane)) {
            if (slot->dump)
                ipc_helper_dumped(&end->link);
            ipc_helper_release(&end->link, slot);
            return NULL;
        }
    }
    return slot;
}

struct ipc_slot *ipc_helper_take(struct link *link, const struct ipc_gpu *gpu, int64_t deadline_ns)
{
    struct helper_end *end = (struct helper_end *)link;
    for (;;) {
        uint32_t published = atomic_load(&link->shared->published);
        struct ipc_slot *slot = take_now(end, gpu);
        if (slot || end->closed || !shared_wait(&link->shared->published, published, deadline_ns))
            return slot;
    }
}

void ipc_slot_acquire(const struct ipc_slot *slot, const struct ipc_gpu *gpu, VkCommandBuffer commands, uint32_t family)
{
    VkImageMemoryBarrier barriers[IPC_PLANE_COUNT];
    uint32_t count = 0;
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        if (!ipc_frame_has(&slot->frame, plane))
            continue;
        if (slot->images[plane].info.host_copied) {
            host_copy_record(&slot->images[plane], gpu, commands, HOST_COPY_TO);
            continue;
        }
        barriers[count++] = (VkImageMemoryBarrier){
            .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
            .oldLayout = IPC_LAYOUT,
            .newLayout = IPC_LAYOUT,
            .srcQueueFamilyIndex = VK_QUEUE_FAMILY_EXTERNAL,
            .dstQueueFamilyIndex = family,
            .image = slot->images[plane].handle,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS},
        };
    }
    IPC_CALL(gpu, CmdPipelineBarrier)
    (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, count,
     barriers);
}

static void release(struct shared *shared, int slot)
{
    uint32_t expected = SLOT_HELD;
    if (atomic_compare_exchange_strong(&shared->slots[slot].state, &expected, SLOT_FREE))
        shared_signal(&shared->freed);
}

void ipc_helper_release(struct link *link, const struct ipc_slot *slot)
{
    release(link->shared, (int)(slot - ((struct helper_end *)link)->slots));
}

void ipc_helper_dumped(struct link *link)
{
    shared_signal(&link->shared->dumped);
}

void ipc_helper_forget_gpu(struct link *link, const struct ipc_gpu *gpu)
{
    struct helper_end *end = (struct helper_end *)link;
    for (int slot = 0; slot < IPC_SLOTS; slot++) {
        for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
            ipc_image_finish(&end->slots[slot].images[plane], gpu);
            end->imported[slot][plane] = 0;
        }
        release(link->shared, slot);
    }
}
