/* Wine finds gamepads in a process of its own, through SDL, and makes XInput devices of them. That process has no part
 * in the link, so the helper sends it the input as datagrams and gets the feedback in reply. */
#include "parts.h"

#include "ipc/wine_bus.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int bus = -1;
static struct sockaddr_un helper;
static socklen_t helper_size;

static void read_input(struct ipc_input *input)
{
    static struct ipc_input newest;
    for (;;) {
        struct sockaddr_un sender;
        socklen_t size = sizeof sender;
        if (recvfrom(bus, input, sizeof *input, 0, (struct sockaddr *)&sender, &size) != (ssize_t)sizeof *input)
            break;
        newest = *input;
        helper = sender;
        helper_size = size;
    }
    *input = newest;
}

static void write_feedback(const struct ipc_feedback *feedback)
{
    if (helper_size)
        (void)sendto(bus, feedback, sizeof *feedback, MSG_NOSIGNAL, (struct sockaddr *)&helper, helper_size);
    helper_size = 0;
}

/* The helper logs that the bus has answered. */
static void log_nothing(const char *format, ...)
{
    (void)format;
}

const struct shim_host *wine_bus_host(void)
{
    static const struct shim_host host = {read_input, write_feedback, log_nothing};
    struct sockaddr_un address;
    if (!strcasestr(program_invocation_name, "winedevice.exe") || !wine_bus_address(&address))
        return NULL;
    bus = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* A prefix has one such process at a time, so a socket that is there is a dead one's. */
    (void)unlink(address.sun_path);
    if (bus >= 0 && bind(bus, (struct sockaddr *)&address, sizeof address) == 0)
        return &host;
    (void)close(bus);
    return NULL;
}
