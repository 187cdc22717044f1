/* Finds out whether a picture keeps its way up on its way through this device's copy. */
#pragma once

#include "vulkan/output/state.h"

/* Sets output->flip, on the first call for a device. It waits a bounded time; any failure changes nothing. */
void probe_run(struct output *output);
/* When the device is idle. */
void probe_finish(struct output *output);
