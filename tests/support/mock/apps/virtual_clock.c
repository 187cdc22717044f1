#include "virtual_clock.h"

#include "base/util.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)
/* So that code which takes one clock for the other fails. */
#define RAW_LEAD_NS INT64_C(7300400000)

static _Thread_local bool is_virtual;
static int64_t now_ns = 1000 * SECOND_NS;

/* The log is flushed at exit, by a real thread and with a real deadline. */
static void stop(void)
{
    is_virtual = false;
}

void virtual_clock_start(void)
{
    atexit(stop);
    is_virtual = true;
}

void virtual_clock_spend(int64_t duration_ns)
{
    now_ns += duration_ns;
}

double virtual_random(void)
{
    static unsigned short state[3] = {0x330e, 4, 2};
    return erand48(state);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones. */
EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!is_virtual || (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_RAW))
        return (int)syscall(SYS_clock_gettime, clock, time);
    now_ns += 100;
    int64_t time_ns = now_ns + (clock == CLOCK_MONOTONIC_RAW ? RAW_LEAD_NS : 0);
    *time = (struct timespec){time_ns / SECOND_NS, time_ns % SECOND_NS};
    return 0;
}

/* One sleep in 5,000 loses up to a millisecond to the scheduler. */
EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    if (!is_virtual)
        return syscall(SYS_clock_nanosleep, clock, flags, time, left) ? errno : 0;
    int64_t until_ns = time->tv_sec * SECOND_NS + time->tv_nsec + (flags & TIMER_ABSTIME ? 0 : now_ns);
    if (until_ns > now_ns) {
        double most_ns = virtual_random() < 2e-4 ? 1e6 : 8e4;
        now_ns = until_ns + 20000 + (int64_t)(virtual_random() * most_ns);
    }
    return 0;
}

/* OpenVR is connected to on a thread, which would end at a different virtual moment in each run. So it is waited for
 * where it would be let go. */
EXPORT int pthread_detach(pthread_t thread)
{
    char name[16] = "";
    bool ended = is_virtual && pthread_getname_np(thread, name, sizeof name) != 0;
    if (ended || strcmp(name, "unflat-openvr") == 0)
        return pthread_join(thread, NULL);
    return ((int (*)(pthread_t))dlsym(RTLD_NEXT, "pthread_detach"))(thread);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
