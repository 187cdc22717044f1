/* Writes dumps beside the frame loop, which cannot wait for PNG compression. */
#pragma once

#include "gpu/dump.h"
#include "ipc/ipc.h"

#include <pthread.h>

/* Beyond this many at once the frame loop does wait, so that memory stays bounded. */
#define DUMPER_JOBS 8

struct dumper {
    struct dumper_job {
        struct dumper *dumper;
        struct dump *dump; /* NULL once it is written */
        struct link *link;
    } jobs[DUMPER_JOBS];
    unsigned next;
    pthread_mutex_t lock;
    pthread_cond_t written;
};

/* Takes a collected dump. Afterwards the game is told, through `link` if that is not NULL. */
void dumper_write(struct dumper *dumper, struct dump *dump, struct link *link);
/* Waits for every dump. A zeroed dumper is an idle one. */
void dumper_finish(struct dumper *dumper);
