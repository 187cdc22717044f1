#include "base/clock.h"

#include "base/units.h"

#include <errno.h>

int64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return timespec_to_ns(now);
}

void clock_sleep_until(int64_t when_ns)
{
    const struct timespec when = timespec_from_ns(when_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL) == EINTR) {
    }
}
