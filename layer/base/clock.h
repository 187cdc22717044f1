/* Time is CLOCK_MONOTONIC in nanoseconds, in every process. */
#pragma once

#include <stdint.h>

int64_t clock_now_ns(void);
void clock_sleep_until(int64_t when_ns);
