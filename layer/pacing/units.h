#pragma once

#include <stdint.h>

#define MICROSECONDS(count) ((count)*INT64_C(1000))
#define MILLISECONDS(count) ((count)*INT64_C(1000000))
#define WHOLE_SECONDS(count) ((count)*INT64_C(1000000000))

static inline double to_ms(int64_t ns)
{
    return (double)ns / 1e6;
}

/* Rounds towards minus infinity, for a positive divisor. */
static inline int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline int64_t divide_nearest(int64_t value, int64_t divisor)
{
    return divide_down(value + divisor / 2, divisor);
}
