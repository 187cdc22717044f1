/* Both ends of the link in two real processes: this program is also its own helper, with a driver that has no GPU. */
#include "base/clock.h"
#include "ipc/game.h"
#include "ipc/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define ROLE "IPC_TEST_HELPER"
#define PATIENCE_NS INT64_C(60000000000)
#define STRAY_FD 77

enum verb {
    TAKE = 1,
    DUMPED,
    DESCRIBE,
    FLOOD,
};

struct request {
    uint32_t id;
    uint32_t verb;
};

struct answer {
    uint32_t id;
    int32_t pid;
    uint32_t frame;   /* 0: none was taken */
    uint32_t content; /* of the imported memory */
    uint32_t dump;
    uint32_t inherited;
    uint32_t uuid;
    uint32_t flood[256];
};

static uint32_t imported_content;

static VkResult succeed(void)
{
    return VK_SUCCESS;
}

static VkResult make_object(VkDevice device, const void *info, const void *allocator, uint64_t *handle)
{
    (void)device;
    (void)info;
    (void)allocator;
    *handle = 1;
    return VK_SUCCESS;
}

static VkResult import_memory(VkDevice device, const VkMemoryAllocateInfo *info, const void *allocator,
                              uint64_t *handle)
{
    (void)device;
    (void)allocator;
    const VkMemoryDedicatedAllocateInfo *dedicated = info->pNext;
    const VkImportMemoryFdInfoKHR *import = dedicated->pNext;
    if (!import || pread(import->fd, &imported_content, sizeof imported_content, 0) != sizeof imported_content)
        return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    close(import->fd);
    *handle = imported_content;
    return VK_SUCCESS;
}

static PFN_vkVoidFunction fake_proc_addr(VkDevice device, const char *name)
{
    (void)device;
    if (!strcmp(name, "vkAllocateMemory"))
        return (PFN_vkVoidFunction)import_memory;
    return strncmp(name, "vkCreate", 8) ? (PFN_vkVoidFunction)succeed : (PFN_vkVoidFunction)make_object;
}

static void obey(struct link *link, enum verb verb, struct answer *answer)
{
    static const struct ipc_gpu gpu = {.proc_addr = fake_proc_addr};
    const struct ipc_slot *slot = verb == TAKE ? ipc_helper_take(link, &gpu, 0) : NULL;
    if (slot) {
        answer->frame = slot->frame.number;
        answer->content = (uint64_t)slot->images[IPC_PLANE_COLOUR].memory;
        answer->dump = slot->dump;
    }
    if (verb == DUMPED)
        ipc_helper_dumped(link);
    answer->inherited = fcntl(STRAY_FD, F_GETFD) >= 0 || getenv("LD_PRELOAD");
    answer->uuid = ipc_helper_identity(link)->device_uuid[0];
    ipc_write(link, IPC_CHANNEL_INPUT, answer, sizeof *answer);
    for (uint32_t value = 1; verb == FLOOD && !ipc_helper_closed(link); value++) {
        for (int i = 0; i < 256; i++)
            answer->flood[i] = value;
        ipc_write(link, IPC_CHANNEL_INPUT, answer, sizeof *answer);
    }
}

static int play_helper(void)
{
    struct link *link = ipc_helper_open();
    if (!link)
        return 2;
    struct request request;
    uint32_t seen = ipc_read(link, IPC_CHANNEL_FEEDBACK, &request, sizeof request);
    while (!ipc_helper_closed(link)) {
        ipc_helper_publish(link, &(struct ipc_headset){.status = IPC_READY, .poses.live = 1});
        ipc_wait(link, IPC_CHANNEL_FEEDBACK, seen, clock_now_ns() + 20000000);
        uint32_t serial = ipc_read(link, IPC_CHANNEL_FEEDBACK, &request, sizeof request);
        if (serial != seen)
            obey(link, request.verb, &(struct answer){request.id, getpid()});
        seen = serial;
    }
    return 0;
}

static char program[4096];
static volatile sig_atomic_t child_signals;

static void count_signal(int number)
{
    (void)number;
    child_signals++;
}

static void await_status(struct link *link, enum ipc_status status)
{
    int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    struct ipc_headset headset;
    for (ipc_game_headset(link, &headset, 0); headset.status != status; ipc_game_headset(link, &headset, 0)) {
        assert_true(clock_now_ns() < deadline_ns);
        clock_sleep_until(clock_now_ns() + 1000000);
    }
    assert_int_equal(headset.poses.live, status == IPC_READY);
}

/* A helper that dies before it answers leaves the request to its successor. */
static struct answer ask(struct link *link, enum verb verb)
{
    static uint32_t id;
    struct request request = {++id, verb};
    struct answer answer = {0};
    ipc_write(link, IPC_CHANNEL_FEEDBACK, &request, sizeof request);
    for (int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;;) {
        uint32_t serial = ipc_read(link, IPC_CHANNEL_INPUT, &answer, sizeof answer);
        if (answer.id == id)
            return answer;
        assert_true(clock_now_ns() < deadline_ns);
        ipc_wait(link, IPC_CHANNEL_INPUT, serial, clock_now_ns() + 50000000);
        if (verb == DESCRIBE)
            ipc_write(link, IPC_CHANNEL_FEEDBACK, &request, sizeof request);
    }
}

static void await_end(pid_t pid)
{
    struct pollfd process = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN};
    if (process.fd < 0) {
        assert_int_equal(errno, ESRCH);
        return;
    }
    assert_int_equal(TEMP_FAILURE_RETRY(poll(&process, 1, PATIENCE_NS / 1000000)), 1);
    close(process.fd);
}

static int send_frame(struct link *link, uint32_t number, bool dump)
{
    int slot = ipc_game_claim(link, 0);
    assert_in_range(slot, 0, IPC_SLOTS - 1);
    int fd = memfd_create("image", MFD_CLOEXEC);
    uint32_t content = 1000 + number;
    assert_int_equal(write(fd, &content, sizeof content), sizeof content);
    ipc_game_set_image(link, slot, IPC_PLANE_COLOUR, &(struct ipc_image_info){.layers = 2}, fd);
    ipc_game_publish(link, slot, &(struct ipc_frame){.number = number}, dump);
    return slot;
}

static int connect_link(void **state)
{
    struct link *link = ipc_game_create(program);
    assert_non_null(link);
    ipc_game_attach(link, &(struct ipc_identity){.device_uuid = {1}});
    await_status(link, IPC_READY);
    *state = link;
    return 0;
}

static int close_link(void **state)
{
    ipc_game_destroy(*state);
    return 0;
}

static void the_newest_frame_wins_with_its_own_image(void **state)
{
    assert_int_equal(ask(*state, TAKE).frame, 0);
    for (uint32_t number = 1; number <= 20; number++)
        send_frame(*state, number, false);
    struct answer answer = ask(*state, TAKE);
    assert_int_equal(answer.frame, 20);
    assert_int_equal(answer.content, 1020);
    assert_int_equal(ask(*state, TAKE).frame, 0);
}

static void held_slots_are_never_written_and_never_starve_the_game(void **state)
{
    unsigned held = 0;
    for (uint32_t number = 1; number <= IPC_SLOTS_HELD; number++) {
        held |= 1U << send_frame(*state, number, false);
        assert_int_equal(ask(*state, TAKE).frame, number);
    }
    for (uint32_t number = 10; number < 30; number++)
        assert_false(held >> send_frame(*state, number, false) & 1);
}

static void dumps_are_kept_in_order(void **state)
{
    for (uint32_t number = 1; number <= 9; number++)
        send_frame(*state, number, number == 2 || number == 5);
    const uint32_t expected[] = {2, 5, 9};
    for (int i = 0; i < 3; i++) {
        struct answer answer = ask(*state, TAKE);
        assert_int_equal(answer.frame, expected[i]);
        assert_int_equal(answer.dump, i < 2);
    }
    ask(*state, DUMPED);
    ask(*state, DUMPED);
}

static void a_dead_helper_is_replaced_and_gives_its_slots_back(void **state)
{
    for (uint32_t number = 1; number <= IPC_SLOTS; number++) {
        send_frame(*state, number, true);
        ask(*state, TAKE);
    }
    assert_int_equal(ipc_game_claim(*state, 0), -1);
    pid_t first = ask(*state, DESCRIBE).pid;
    kill(first, SIGKILL);
    await_end(first);
    assert_int_not_equal(ask(*state, DESCRIBE).pid, first);

    /* The new helper is sent the image that the old one had. */
    int slot = ipc_game_claim(*state, 0);
    assert_int_equal(slot, 0);
    ipc_game_publish(*state, slot, &(struct ipc_frame){.number = 6}, false);
    assert_int_equal(ask(*state, TAKE).content, 1001);
}

static void a_stopped_helper_counts_as_absent(void **state)
{
    pid_t pid = ask(*state, DESCRIBE).pid;
    kill(pid, SIGSTOP);
    await_status(*state, IPC_ABSENT);
    kill(pid, SIGCONT);
    await_status(*state, IPC_READY);
}

static void another_gpu_gets_another_helper(void **state)
{
    pid_t first = ask(*state, DESCRIBE).pid;
    ipc_game_detach(*state);
    ipc_game_attach(*state, &(struct ipc_identity){.device_uuid = {1}});
    assert_int_equal(ask(*state, DESCRIBE).pid, first);
    ipc_game_attach(*state, &(struct ipc_identity){.device_uuid = {2}});
    await_end(first);
    assert_int_equal(ask(*state, DESCRIBE).uuid, 2);
}

__attribute__((unused)) static int end_at_once(void *unused)
{
    return unused != NULL;
}

/* Under an emulator or the thread sanitizer every process ends with a signal, and the helper is a plain child. */
static bool can_orphan(void)
{
#ifdef __SANITIZE_THREAD__
    return false;
#else
    alignas(16) static char stack[1 << 16];
    pid_t silent = clone(end_at_once, stack + sizeof stack, 0, NULL);
    return silent > 0 && waitpid(silent, NULL, __WALL) == silent;
#endif
}

static void the_helper_is_no_child_and_inherits_nothing(void **state)
{
    struct answer answer = ask(*state, DESCRIBE);
    assert_false(answer.inherited);
    ipc_game_close(*state);
    await_end(answer.pid);
    if (!can_orphan())
        return;
    assert_int_equal(waitpid(-1, NULL, WNOHANG | __WALL), -1);
    assert_int_equal(child_signals, 0);
}

static void a_value_is_never_torn(void **state)
{
    ask(*state, FLOOD);
    int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    for (uint32_t changes = 0, last = 0, reads = 0; changes < 5 || reads < 100000; reads++) {
        struct answer answer;
        ipc_read(*state, IPC_CHANNEL_INPUT, &answer, sizeof answer);
        assert_int_equal(answer.flood[0], answer.flood[255]);
        assert_true(clock_now_ns() < deadline_ns);
        changes += answer.flood[0] != last;
        last = answer.flood[0];
    }
}

static void a_missing_program_ends_the_wait(void **state)
{
    *state = ipc_game_create("/nonexistent/unflat-present");
    ipc_game_attach(*state, &(struct ipc_identity){0});
    struct ipc_headset headset;
    ipc_game_headset(*state, &headset, clock_now_ns() + PATIENCE_NS);
    assert_int_equal(headset.status, IPC_ABSENT);
}

#define LINKED(test) cmocka_unit_test_setup_teardown(test, connect_link, close_link)

int main(int count, char **arguments)
{
    (void)count;
    if (getenv(ROLE))
        return play_helper();
    if (!realpath(arguments[0], program) || setenv(ROLE, "1", 1) || setenv("LD_PRELOAD", "", 1) ||
        dup2(STDERR_FILENO, STRAY_FD) < 0 || sigaction(SIGCHLD, &(struct sigaction){.sa_handler = count_signal}, NULL))
        return 1;
    const struct CMUnitTest tests[] = {
        LINKED(the_newest_frame_wins_with_its_own_image),
        LINKED(held_slots_are_never_written_and_never_starve_the_game),
        LINKED(dumps_are_kept_in_order),
        LINKED(a_dead_helper_is_replaced_and_gives_its_slots_back),
        LINKED(a_stopped_helper_counts_as_absent),
        LINKED(another_gpu_gets_another_helper),
        LINKED(the_helper_is_no_child_and_inherits_nothing),
        LINKED(a_value_is_never_torn),
        cmocka_unit_test_teardown(a_missing_program_ends_the_wait, close_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
