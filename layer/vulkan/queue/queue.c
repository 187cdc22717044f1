/* Queues, and the calls on them that only need the layer's lock. */
#include "vulkan/queue/queue.h"

#include "vulkan/core/registry.h"

#include <stdlib.h>

#define MAX_FAMILIES 32

bool queues_init(struct device *device, const VkDeviceCreateInfo *info)
{
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t family_count = MAX_FAMILIES, total = 0;
    device->instance->vk.GetPhysicalDeviceQueueFamilyProperties(device->physical, &family_count, families);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        total += info->pQueueCreateInfos[i].queueCount;
    device->queues = calloc(total + 1, sizeof *device->queues);
    if (!device->queues)
        return false;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *asked = &info->pQueueCreateInfos[i];
        for (uint32_t index = 0; index < asked->queueCount; index++) {
            struct queue *queue = &device->queues[device->queue_count];
            *queue = (struct queue){
                .device = device,
                .family = asked->queueFamilyIndex,
                .flags = asked->queueFamilyIndex < family_count ? families[asked->queueFamilyIndex].queueFlags : 0,
                .lock = PTHREAD_MUTEX_INITIALIZER,
            };
            VkDeviceQueueInfo2 which = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, asked->flags, queue->family,
                                        index};
            device->vk.GetDeviceQueue2(device->handle, &which, &queue->handle);
            if (!queue->handle || device->set_loader_data(device->handle, queue->handle) != VK_SUCCESS ||
                !map_put(&all_queues, POINTER_KEY(queue->handle), queue))
                return false;
            device->queue_count++;
        }
    }
    return true;
}

void queues_finish(struct device *device)
{
    for (uint32_t i = 0; i < device->queue_count; i++)
        map_take(&all_queues, POINTER_KEY(device->queues[i].handle));
    free(device->queues);
    device->queues = NULL;
    device->queue_count = 0;
}

/* An acquire on another thread needs the lock, and what the queue waits for may come only after it. So the long part
 * of a wait is done without the lock. A failure shows in the wait that follows. */
static void wait_unlocked(struct queue *queue)
{
    const struct device *device = queue->device;
    VkFence done;
    if (!(queue->flags & VK_QUEUE_GRAPHICS_BIT) ||
        device->vk.CreateFence(device->handle, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &done))
        return;
    pthread_mutex_lock(&queue->lock);
    VkResult result = device->vk.QueueSubmit(queue->handle, 0, NULL, done);
    pthread_mutex_unlock(&queue->lock);
    /* A fence must not be destroyed while it is pending. */
    if (result == VK_SUCCESS && device->vk.WaitForFences(device->handle, 1, &done, VK_TRUE, UINT64_MAX) != VK_SUCCESS) {
        pthread_mutex_lock(&queue->lock);
        device->vk.QueueWaitIdle(queue->handle);
        pthread_mutex_unlock(&queue->lock);
    }
    device->vk.DestroyFence(device->handle, done, NULL);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_QueueWaitIdle(VkQueue handle)
{
    struct queue *queue = queue_of(handle);
    wait_unlocked(queue);
    pthread_mutex_lock(&queue->lock);
    VkResult result = queue->device->vk.QueueWaitIdle(handle);
    pthread_mutex_unlock(&queue->lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_DeviceWaitIdle(VkDevice handle)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < device->queue_count; i++)
        wait_unlocked(&device->queues[i]);
    for (uint32_t i = 0; i < device->queue_count; i++)
        pthread_mutex_lock(&device->queues[i].lock);
    VkResult result = device->vk.DeviceWaitIdle(handle);
    for (uint32_t i = 0; i < device->queue_count; i++)
        pthread_mutex_unlock(&device->queues[i].lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_QueueBindSparse(VkQueue handle, uint32_t count,
                                                            const VkBindSparseInfo *infos, VkFence fence)
{
    struct queue *queue = queue_of(handle);
    pthread_mutex_lock(&queue->lock);
    VkResult result = queue->device->vk.QueueBindSparse(handle, count, infos, fence);
    pthread_mutex_unlock(&queue->lock);
    return result;
}

/* The loader looks these up on the instance, so they also come for the queues of devices that are left alone. */
#define LABEL_ENTRY_POINT(name, parameters, arguments)                                                                 \
    static VKAPI_ATTR void VKAPI_CALL layer_##name parameters                                                          \
    {                                                                                                                  \
        struct queue *queue = queue_of(handle);                                                                        \
        const struct device *device = device_of(handle);                                                               \
        if (queue)                                                                                                     \
            pthread_mutex_lock(&queue->lock);                                                                          \
        if (device->vk.name)                                                                                           \
            device->vk.name arguments;                                                                                 \
        if (queue)                                                                                                     \
            pthread_mutex_unlock(&queue->lock);                                                                        \
    }
LABEL_ENTRY_POINT(QueueBeginDebugUtilsLabelEXT, (VkQueue handle, const VkDebugUtilsLabelEXT *label), (handle, label))
LABEL_ENTRY_POINT(QueueInsertDebugUtilsLabelEXT, (VkQueue handle, const VkDebugUtilsLabelEXT *label), (handle, label))
LABEL_ENTRY_POINT(QueueEndDebugUtilsLabelEXT, (VkQueue handle), (handle))

const struct entry_point queue_label_entry_points[] = {ENTRY_POINT(QueueBeginDebugUtilsLabelEXT),
                                                       ENTRY_POINT(QueueInsertDebugUtilsLabelEXT),
                                                       ENTRY_POINT(QueueEndDebugUtilsLabelEXT),
                                                       {0}};

const struct entry_point queue_entry_points[] = {
    ENTRY_POINT(QueueWaitIdle), ENTRY_POINT(DeviceWaitIdle), ENTRY_POINT(QueueBindSparse), {0}};
