/* Finds out whether an image keeps its way up on its way from the game to the eyes, on this device. */
#pragma once

#include "vulkan/wsi/state.h"

/* Sets output->flip, once, as the device is created. It waits a bounded time; any failure changes nothing. */
void probe_run(struct output *output);
/* When the device is idle. */
void probe_finish(struct output *output);
