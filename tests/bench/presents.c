/* A Vulkan layer that adds a byte to the file $PRESENTS_FILE for each present. */
#include "bottom.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int file = -1;

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    const char *path = getenv("PRESENTS_FILE");
    if (file < 0 && path)
        file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    return file < 0 ? VK_ERROR_INITIALIZATION_FAILED : VK_SUCCESS;
}

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    return write(file, ".", 1) == 1 ? NEXT(QueuePresentKHR)(queue, info) : VK_ERROR_DEVICE_LOST;
}

PFN_vkVoidFunction find_hook(const char *name)
{
    OFFER(QueuePresentKHR);
    return NULL;
}
