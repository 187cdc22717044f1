#include "present/dumper.h"

#include "base/process.h"
#include "link/helper.h"

static void *write_one(void *context)
{
    struct dumper_job *job = context;
    dump_write(job->dump);
    if (job->link)
        link_helper_dumped(job->link);
    return NULL;
}

static void await(struct dumper_job *job)
{
    if (job->started)
        pthread_join(job->thread, NULL);
    job->started = false;
}

void dumper_write(struct dumper *dumper, struct dump *dump, struct link *link)
{
    struct dumper_job *job = &dumper->jobs[dumper->next++ % DUMPER_JOBS];
    await(job);
    job->dump = dump;
    job->link = link;
    job->started = thread_start(&job->thread, "unflat-dump", write_one, job);
    if (!job->started)
        write_one(job);
}

void dumper_finish(struct dumper *dumper)
{
    for (int i = 0; i < DUMPER_JOBS; i++)
        await(&dumper->jobs[i]);
}
