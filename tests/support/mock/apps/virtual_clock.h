/* Replaces the C library's monotonic clocks and sleep for the whole process: the loader, the layer, the mock and
 * OpenVR's stand-in all run unchanged, and an hour takes seconds. */
#pragma once

#include <stdint.h>

/* From now on the calling thread's time passes only when it sleeps. Other threads keep real time. */
void virtual_clock_start(void);
/* Lets that much time pass, exactly, as work does. A sleep ends a little late, as a real one does. */
void virtual_clock_spend(int64_t duration_ns);
/* From 0 to 1, and the same in every run. */
double virtual_random(void);
