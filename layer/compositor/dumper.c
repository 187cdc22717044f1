#include "compositor/dumper.h"

#include "base/process.h"
#include "ipc/helper.h"

static void *write_one(void *context)
{
    struct dumper_job *job = context;
    struct dumper *dumper = job->dumper;
    dump_write(job->dump);
    if (job->link)
        ipc_helper_dumped(job->link);
    pthread_mutex_lock(&dumper->lock);
    job->dump = NULL;
    pthread_cond_signal(&dumper->written);
    pthread_mutex_unlock(&dumper->lock);
    return NULL;
}

static void await(struct dumper *dumper, const struct dumper_job *job)
{
    pthread_mutex_lock(&dumper->lock);
    while (job->dump)
        pthread_cond_wait(&dumper->written, &dumper->lock);
    pthread_mutex_unlock(&dumper->lock);
}

void dumper_write(struct dumper *dumper, struct dump *dump, struct link *link)
{
    struct dumper_job *job = &dumper->jobs[dumper->next++ % DUMPER_JOBS];
    await(dumper, job);
    *job = (struct dumper_job){dumper, dump, link};
    /* A helper whose runtime hangs ends without its teardown, so nothing could be sure to join the thread. */
    pthread_t thread;
    if (thread_start(&thread, "unflat-dump", write_one, job))
        pthread_detach(thread);
    else
        write_one(job);
}

void dumper_finish(struct dumper *dumper)
{
    for (int i = 0; i < DUMPER_JOBS; i++)
        await(dumper, &dumper->jobs[i]);
}
