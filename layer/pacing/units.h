/* Arithmetic on nanoseconds. */
#pragma once

#include "base/units.h"

static inline double to_ms(int64_t ns)
{
    return (double)ns / 1e6;
}

/* Rounds towards minus infinity, for a positive divisor. */
static inline int64_t divide_down(int64_t value, int64_t divisor)
{
    return value % divisor < 0 ? value / divisor - 1 : value / divisor;
}

static inline int64_t divide_nearest(int64_t value, int64_t divisor)
{
    return divide_down(value + divisor / 2, divisor);
}
