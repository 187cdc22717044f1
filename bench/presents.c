/* A Vulkan layer that adds a byte to the file $PRESENTS_FILE for each present, and lets a game present
 * $PRESENTS_HZ times a second at most, as a display would. */
#include "bottom.h"

#include "base/clock.h"
#include "base/util.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int file = -1;
static int64_t interval_ns, turn_ns;

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    const char *path = getenv("PRESENTS_FILE"), *rate_hz = getenv("PRESENTS_HZ");
    interval_ns = rate_hz ? 1000000000 / strtol(rate_hz, NULL, 10) : 0;
    if (file < 0 && path)
        file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return file < 0 ? VK_ERROR_INITIALIZATION_FAILED : VK_SUCCESS;
}

static VkResult layer_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    VkResult result = write(file, ".", 1) == 1 ? NEXT(QueuePresentKHR)(queue, info) : VK_ERROR_DEVICE_LOST;
    int64_t now_ns = clock_now_ns();
    turn_ns = MAX(turn_ns + interval_ns, now_ns);
    clock_sleep_until(turn_ns);
    return result;
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    OFFER(QueuePresentKHR);
    return NULL;
}
