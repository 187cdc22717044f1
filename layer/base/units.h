/* Lengths of time, as nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECONDS(count) ((count)*INT64_C(1000))
#define MILLISECONDS(count) ((count)*INT64_C(1000000))
#define WHOLE_SECONDS(count) ((count)*INT64_C(1000000000))

static inline int64_t timespec_to_ns(struct timespec time)
{
    return WHOLE_SECONDS(time.tv_sec) + time.tv_nsec;
}

static inline struct timespec timespec_from_ns(int64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / WHOLE_SECONDS(1)), .tv_nsec = (long)(ns % WHOLE_SECONDS(1))};
}
