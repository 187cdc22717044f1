#include "vulkan/wsi/eye_size.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define FILE_NAME "unflat/eye_size"
#define LARGEST_EYE_SIDE 16384

/* The width in the upper half, and the height in the lower. */
static _Atomic uint64_t newest, saved;

static uint64_t pack(VkExtent2D size)
{
    return (uint64_t)size.width << 32 | size.height;
}

VkExtent2D eye_size_load(void)
{
    char path[PATH_MAX];
    char *text = path_user(path, USER_STATE, FILE_NAME) ? file_read(path, 64, NULL) : NULL;
    if (!text)
        return (VkExtent2D){0};
    char *rest;
    unsigned long width = strtoul(text, &rest, 10), height = strtoul(rest, NULL, 10);
    free(text);
    if (MIN(width, height) < SMALLEST_EYE_SIDE || MAX(width, height) > LARGEST_EYE_SIDE)
        return (VkExtent2D){0};
    VkExtent2D size = {width, height};
    newest = saved = pack(size);
    return size;
}

void eye_size_flush(void)
{
    static pthread_mutex_t saving = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&saving);
    uint64_t size = newest;
    char path[PATH_MAX], text[32];
    if (atomic_exchange(&saved, size) != size && path_user(path, USER_STATE, FILE_NAME))
        file_save(path, text, snprintf(text, sizeof text, "%u %u\n", (uint32_t)(size >> 32), (uint32_t)size));
    pthread_mutex_unlock(&saving);
}

static void *save(void *unused)
{
    eye_size_flush();
    return unused;
}

void eye_size_keep(VkExtent2D size)
{
    pthread_t saver;
    if (newest != pack(size) && atomic_exchange(&newest, pack(size)) != pack(size) &&
        thread_start(&saver, "unflat-eye-size", save, NULL))
        pthread_detach(saver);
}
