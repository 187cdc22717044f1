/* The frame loop: when the headset gets each image, and when and from where the game draws. */
#pragma once

#include "compositor/session.h"

/* Enable each of these that the runtime lists. NULL ends the list. */
extern const char *const loop_extensions[];

/* Serves the session until it is over or fails. */
void loop_run(struct session *session);
