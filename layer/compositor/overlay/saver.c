#include "compositor/overlay/saver.h"

#include "base/log.h"
#include "base/process.h"

#include <string.h>

static void *save_all(void *context)
{
    struct saver *saver = context;
    pthread_mutex_lock(&saver->lock);
    for (;;) {
        const bool *waiting = memchr(saver->waiting, true, sizeof saver->waiting);
        if (!waiting && saver->stopping)
            break;
        if (!waiting) {
            pthread_cond_wait(&saver->wake, &saver->lock);
            continue;
        }
        ptrdiff_t id = waiting - saver->waiting;
        char value[PANEL_VALUE_BYTES];
        memcpy(value, saver->values[id], sizeof value);
        saver->waiting[id] = false;
        pthread_mutex_unlock(&saver->lock);
        if (options_save(option_table[id].name, value[0] ? value : NULL))
            log_info("panel: saved %s = %s", option_table[id].name, value[0] ? value : "(removed)");
        pthread_mutex_lock(&saver->lock);
    }
    pthread_mutex_unlock(&saver->lock);
    return NULL;
}

void saver_init(struct saver *saver)
{
    *saver = (struct saver){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void saver_finish(struct saver *saver)
{
    pthread_mutex_lock(&saver->lock);
    saver->stopping = true;
    pthread_cond_signal(&saver->wake);
    pthread_mutex_unlock(&saver->lock);
    if (saver->started)
        pthread_join(saver->thread, NULL);
    else
        save_all(saver);
}

void saver_add(struct saver *saver, const struct option_info *option, const char value[PANEL_VALUE_BYTES])
{
    pthread_mutex_lock(&saver->lock);
    saver->waiting[option - option_table] = true;
    memcpy(saver->values[option - option_table], value, PANEL_VALUE_BYTES);
    pthread_cond_signal(&saver->wake);
    pthread_mutex_unlock(&saver->lock);
    if (!saver->started)
        saver->started = thread_start(&saver->thread, "unflat-save", save_all, saver);
}
