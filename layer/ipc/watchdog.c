/* Starts the helper, watches it, and replaces it when it dies or hangs. */
#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"
#include "base/util.h"
#include "ipc/game_end.h"
#include "ipc/helper.h"
#include "ipc/launch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK_EVERY_MS 500
#define FAREWELL_MS 400 /* well inside the second in which a game must have exited */
#define BACK_OFF_FIRST_NS MILLISECONDS(100)
#define BACK_OFF_LAST_NS MILLISECONDS(3200)
#define HEALTHY_LIFE_NS WHOLE_SECONDS(10)

enum order {
    ORDER_RUN,
    ORDER_REST,
    ORDER_CLOSE,
};

enum ending {
    ENDING_DIED,
    ENDING_HUNG,
    ENDING_DISMISSED,
};

static enum order current_order(struct game_end *end)
{
    pthread_mutex_lock(&end->lock);
    enum order order = clock_now_ns() < end->wanted_until_ns ? ORDER_RUN : ORDER_REST;
    if (end->closing)
        order = ORDER_CLOSE;
    pthread_mutex_unlock(&end->lock);
    return order;
}

/* Sleeps until the orders change. True if the helper has closed its socket, as it does only by ending. */
static bool doze(struct game_end *end, int timeout_ms)
{
    struct pollfd fds[] = {{end->wake_fd, POLLIN}, {end->socket_fd, 0}};
    eventfd_t count;
    if (poll(fds, COUNT_OF(fds), timeout_ms) > 0 && fds[0].revents)
        eventfd_read(end->wake_fd, &count);
    return fds[1].revents;
}

void watchdog_announce(struct game_end *end, enum ipc_status status)
{
    struct shared_headset word = {.headset.status = status, .written_ns = clock_now_ns()};
    ipc_write(&end->link, IPC_CHANNEL_HEADSET, &word, sizeof word);
}

static int64_t silence_ns(struct game_end *end, int64_t started_ns)
{
    struct shared_headset word;
    if (!ipc_read(&end->link, IPC_CHANNEL_HEADSET, &word, sizeof word))
        return 0;
    return clock_now_ns() - MAX(word.written_ns, started_ns);
}

static pid_t start(struct game_end *end)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
        return -errno;
    pthread_mutex_lock(&end->lock);
    end->link.shared->identity = end->identity;
    end->socket_fd = pair[0];
    pthread_mutex_unlock(&end->lock);
    pid_t pid = launch_helper(end->program, pair[1], end->memory_fd);
    close(pair[1]);
    return pid;
}

static bool gpu_changed(struct game_end *end)
{
    pthread_mutex_lock(&end->lock);
    const struct ipc_identity *served = &end->link.shared->identity;
    bool changed = memcmp(end->identity.device_uuid, served->device_uuid, sizeof served->device_uuid) != 0;
    pthread_mutex_unlock(&end->lock);
    return changed;
}

static enum ending watch(struct game_end *end, int64_t started_ns)
{
    for (;;) {
        if (current_order(end) != ORDER_RUN || gpu_changed(end))
            return ENDING_DISMISSED;
        if (doze(end, CHECK_EVERY_MS))
            return ENDING_DIED;
        if (silence_ns(end, started_ns) > IPC_SILENCE_FATAL_NS)
            return ENDING_HUNG;
    }
}

static bool ends_within(struct game_end *end, int timeout_ms)
{
    struct pollfd socket = {end->socket_fd, 0};
    return poll(&socket, 1, timeout_ms) > 0;
}

/* The process id is the helper's for as long as its socket is open, so the signal cannot hit another process. */
static void stop(struct game_end *end, pid_t pid, enum ending ending, int64_t started_ns)
{
    if (ending == ENDING_DISMISSED) {
        shutdown(end->socket_fd, SHUT_WR);
        /* A helper in good health may finish its farewell to the runtime after the game has gone. */
        bool closing = current_order(end) == ORDER_CLOSE;
        if (ends_within(end, FAREWELL_MS) || (closing && silence_ns(end, started_ns) < IPC_SILENCE_ABSENT_NS))
            return;
    }
    if (!ends_within(end, 0)) {
        kill(pid, SIGKILL);
        ends_within(end, FAREWELL_MS);
    }
}

/* Takes back what the helper had. */
static void clean_up(struct game_end *end)
{
    struct shared *shared = end->link.shared;
    pthread_mutex_lock(&end->lock);
    if (end->socket_fd >= 0)
        close(end->socket_fd);
    end->socket_fd = -1;
    for (int slot = 0; slot < IPC_SLOTS; slot++) {
        uint32_t state = atomic_load(&shared->slots[slot].state);
        if (state == SLOT_READY || state == SLOT_HELD)
            atomic_store(&shared->slots[slot].state, SLOT_FREE);
        for (int plane = 0; plane < IPC_PLANE_COUNT; plane++)
            end->images[slot][plane].sent = false;
    }
    end->dumps = atomic_load(&shared->dumped) + 1;
    shared_signal(&shared->dumped);
    shared_signal(&shared->freed);
    shared_clear(&shared->channels[IPC_CHANNEL_INPUT]);
    bool again_at_once = memcmp(&end->identity, &shared->identity, sizeof end->identity) != 0;
    watchdog_announce(end, again_at_once ? IPC_STARTING : IPC_ABSENT);
    pthread_mutex_unlock(&end->lock);
}

static void report(const struct game_end *end, pid_t pid, enum ending ending)
{
    if (pid < 0)
        log_warn("cannot start the helper %s: %s. The game plays flat", end->program, strerror(-pid));
    else
        log_warn("the helper process %s. The game plays flat until another has started",
                 ending == ENDING_HUNG ? "stopped answering" : "ended");
}

/* One helper's whole life. `*pid` becomes its process id, or a negative errno if it did not start. */
static enum ending run_helper(struct game_end *end, int64_t started_ns, pid_t *pid)
{
    enum ending ending = ENDING_DIED;
    *pid = start(end);
    if (*pid > 0) {
        log_debug("started the helper as process %d", (int)*pid);
        ending = watch(end, started_ns);
        stop(end, *pid, ending, started_ns);
    }
    clean_up(end);
    /* The helper is the game's child after all where the game is the init of its container. */
    if (*pid > 0 && current_order(end) != ORDER_CLOSE)
        waitpid(*pid, NULL, WNOHANG);
    return ending;
}

void *watchdog_run(void *context)
{
    struct game_end *end = context;
    int64_t back_off_ns = 0, retry_ns = 0;
    for (enum order order; (order = current_order(end)) != ORDER_CLOSE;) {
        int64_t started_ns = clock_now_ns();
        if (order == ORDER_REST || started_ns < retry_ns) {
            doze(end, order == ORDER_REST ? -1 : (int)((retry_ns - started_ns) / MILLISECONDS(1) + 1));
            continue;
        }
        pid_t pid;
        enum ending ending = run_helper(end, started_ns, &pid);
        if (ending == ENDING_DISMISSED)
            continue;
        if (ending == ENDING_DIED && clock_now_ns() - started_ns > HEALTHY_LIFE_NS)
            back_off_ns = 0;
        /* A fault that lasts is logged until the back-off is at its longest. */
        if (back_off_ns < BACK_OFF_LAST_NS && (pid > 0 || !back_off_ns))
            report(end, pid, ending);
        back_off_ns = CLAMP(2 * back_off_ns, BACK_OFF_FIRST_NS, BACK_OFF_LAST_NS);
        retry_ns = clock_now_ns() + back_off_ns;
    }
    return NULL;
}
