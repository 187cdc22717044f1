/* Saves the panel's changes on a thread of its own, since the disk may take longer than a refresh. */
#pragma once

#include "controls/panel.h"

#include <pthread.h>

struct saver {
    pthread_mutex_t lock; /* over `waiting`, `values` and `stopping` */
    pthread_cond_t wake;
    pthread_t thread;
    bool started, stopping;
    bool waiting[OPTION_COUNT];
    char values[OPTION_COUNT][PANEL_VALUE_BYTES];
};

void saver_init(struct saver *saver);
/* Saves what is still waiting first. */
void saver_finish(struct saver *saver);
/* An empty value removes the option from the game's section. */
void saver_add(struct saver *saver, const struct option_info *option, const char value[PANEL_VALUE_BYTES]);
