#include "pacing/rate.h"

#include <math.h>

#define SAME_HZ 0.5F
#define POOR_SECONDS 20

float rate_match(const float *listed_hz, uint32_t count, float wanted_hz)
{
    for (uint32_t i = 0; i < count; i++)
        if (fabsf(listed_hz[i] - wanted_hz) <= SAME_HZ)
            return listed_hz[i];
    return 0;
}

float rate_below(const float *listed_hz, uint32_t count, float hz)
{
    float best_hz = 0;
    for (uint32_t i = 0; i < count; i++)
        if (listed_hz[i] < hz - SAME_HZ && listed_hz[i] > best_hz)
            best_hz = listed_hz[i];
    return best_hz;
}

bool rate_watch_second(struct rate_watch *watch, uint32_t held, uint32_t ticks, bool counts)
{
    watch->poor_seconds = counts && held * 10 < ticks * 9 ? watch->poor_seconds + 1 : 0;
    if (watch->poor_seconds < POOR_SECONDS)
        return false;
    watch->poor_seconds = 0;
    return true;
}
