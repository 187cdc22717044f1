/* The game's record of the link, shared by game.c (frames) and watchdog.c (the helper's life). */
#pragma once

#include "ipc/shared.h"

#include <pthread.h>
#include <sys/types.h>

struct offered_image {
    struct image_message message;
    int fd;    /* -1: none */
    bool sent; /* to the helper that runs now */
};

struct game_end {
    struct link link;
    char *program;
    int memory_fd;
    int wake_fd; /* an eventfd: tells the watchdog that its orders have changed */
    pthread_t watchdog;
    bool watchdog_runs;

    pthread_mutex_t lock; /* guards the rest; never held across a wait */
    struct ipc_identity identity;
    int64_t wanted_until_ns;
    bool closing;
    int socket_fd; /* -1: no helper runs. Only the watchdog changes it */
    uint32_t dumps;
    struct offered_image images[IPC_SLOTS][IPC_PLANE_COUNT];
};

/* The watchdog's thread. Returns when `closing` is set. */
void *watchdog_run(void *context);
/* Speaks for a helper that does not run. */
void watchdog_announce(struct game_end *end, enum ipc_status status);
