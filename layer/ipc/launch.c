#include "ipc/launch.h"

#include "base/options.h"
#include "ipc/shared.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)256 * 1024)

struct launch {
    const char *program;
    char **environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t result;
};

static int launch_run(void *context)
{
    struct launch *launch = context;
    char *arguments[] = {(char *)launch->program, NULL};
    pid_t pid;
    int error =
        posix_spawn(&pid, launch->program, &launch->actions, &launch->attributes, arguments, launch->environment);
    launch->result = error ? -error : pid;
    return 0;
}

/* A process that has called exec always ends with SIGCHLD. So a go-between that never does, and that ends with no
 * signal at all, starts the helper and leaves it to init. False where the system has no such clone (emulators,
 * sanitizers). */
static bool launch_orphaned(struct launch *launch)
{
#ifdef __SANITIZE_THREAD__
    (void)launch;
    return false;
#else
    char *stack = malloc(STACK_SIZE);
    pid_t between = stack ? clone(launch_run, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | CLONE_FILES, launch) : -1;
    if (between > 0)
        waitpid(between, NULL, __WALL);
    free(stack);
    return between > 0;
#endif
}

/* What is preloaded into the game (overlays, the shim, 32-bit libraries) has no business in the helper. */
static char **environment_without_preload(void)
{
    char **environment = options_helper_environment();
    if (!environment)
        return NULL;
    char **kept = environment;
    for (char **entry = environment; *entry; entry++) {
        if (strncmp(*entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            *kept++ = *entry;
    }
    *kept = NULL;
    return environment;
}

static bool launch_prepare(struct launch *launch, int socket_fd, int memory_fd)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    /* In a session of its own, Ctrl-C reaches only the game, and the helper then ends its OpenXR session in order. */
    short flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    return !posix_spawnattr_setflags(&launch->attributes, flags) &&
           !posix_spawnattr_setsigmask(&launch->attributes, &none) &&
           !posix_spawnattr_setsigdefault(&launch->attributes, &all) &&
           !posix_spawn_file_actions_addopen(&launch->actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
           !posix_spawn_file_actions_adddup2(&launch->actions, socket_fd, IPC_SOCKET_FD) &&
           !posix_spawn_file_actions_adddup2(&launch->actions, memory_fd, IPC_MEMORY_FD) &&
           !posix_spawn_file_actions_addclosefrom_np(&launch->actions, IPC_MEMORY_FD + 1);
}

pid_t launch_helper(const char *program, int socket_fd, int memory_fd)
{
    struct launch launch = {.program = program, .environment = environment_without_preload(), .result = -ENOMEM};
    posix_spawn_file_actions_init(&launch.actions);
    posix_spawnattr_init(&launch.attributes);
    /* Copies above the helper's numbers, so that placing one descriptor cannot close the other. */
    int socket_copy = fcntl(socket_fd, F_DUPFD_CLOEXEC, IPC_MEMORY_FD + 1);
    int memory_copy = fcntl(memory_fd, F_DUPFD_CLOEXEC, IPC_MEMORY_FD + 1);
    if (socket_copy < 0 || memory_copy < 0)
        launch.result = -EMFILE;
    else if (launch.environment && launch_prepare(&launch, socket_copy, memory_copy) && !launch_orphaned(&launch))
        launch_run(&launch);
    if (socket_copy >= 0)
        close(socket_copy);
    if (memory_copy >= 0)
        close(memory_copy);
    posix_spawnattr_destroy(&launch.attributes);
    posix_spawn_file_actions_destroy(&launch.actions);
    free((void *)launch.environment);
    return launch.result;
}
