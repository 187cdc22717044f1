#include "vulkan/queue/capture_extras.h"

#include "base/list.h"
#include "base/log.h"
#include "base/process.h"
#include "base/settings.h"
#include "classify/saved.h"
#include "trace/saved_shader.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/shader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of a longer log, the start and the end are kept, with this much each. */
#define LOG_END_BYTES (512 << 10)

struct used_shaders {
    struct key_table hashes;
    struct shader **all; /* each with a reference */
    uint32_t count, capacity;
    bool failed;
};

static uint64_t shader_key(uint64_t hash)
{
    return model_key(KEY_PIPELINE, hash, 0);
}

static void want(struct used_shaders *used, uint64_t hash)
{
    struct key_entry *entry = key_table_put(&used->hashes, shader_key(hash));
    if (entry)
        entry->value = 1;
    else
        used->failed = true;
}

static void want_shaders_of(struct used_shaders *used, const struct frame_facts *frame)
{
    for (const struct fact *fact = frame->facts; fact < frame->facts + frame->count; fact++) {
        if (fact->kind == FACT_DRAW) {
            want(used, fact->draw.facts.vertex);
            want(used, fact->draw.facts.fragment);
        } else if (fact->kind == FACT_DISPATCH) {
            want(used, fact->dispatch.facts.shader);
        }
    }
}

static void hold_if_used(void *value, void *context)
{
    struct shader *shader = value;
    struct used_shaders *used = context;
    if (!key_table_get(&used->hashes, shader_key(shader->hash)))
        return;
    if (!LIST_RESERVE(used->all, used->count, used->capacity)) {
        used->failed = true;
        return;
    }
    shader->references++;
    used->all[used->count++] = shader;
}

static int by_hash(const void *first, const void *second)
{
    const struct shader *a = *(struct shader *const *)first, *b = *(struct shader *const *)second;
    if (a->hash == b->hash)
        return a->key < b->key ? -1 : 1;
    return a->hash < b->hash ? -1 : 1;
}

static void add_shaders(struct capture *capture, struct device *device)
{
    struct used_shaders used = {0};
    struct saved_frame frame;
    for (uint32_t i = 0; i < capture->count; i++)
        if (capture->sections[i].kind == SECTION_FRAME && saved_read_frame(&capture->sections[i], &frame))
            want_shaders_of(&used, &frame.facts);
    pthread_mutex_lock(&device->objects->lock);
    map_each(&device->objects->maps[OBJECT_SHADER], hold_if_used, &used);
    pthread_mutex_unlock(&device->objects->lock);
    if (used.count)
        qsort((void *)used.all, used.count, sizeof *used.all, by_hash);
    for (uint32_t i = 0; i < used.count; i++) {
        char description[SPIRV_DESCRIPTION_BYTES];
        struct shader *shader = used.all[i];
        saved_shader_describe(shader->analysis, description);
        used.failed |= !saved_shader_add(capture, &(struct saved_shader){shader->hash, shader->source, description});
        shader_release(device, shader);
    }
    if (used.failed)
        log_warn("the capture lacks some shaders: it is full, or memory is short");
    free((void *)used.all);
    key_table_finish(&used.hashes);
}

static void add_text(struct capture *capture, const char *name, void (*print)(FILE *stream, const void *subject),
                     const void *subject)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream)
        print(stream, subject);
    if (!stream || fclose(stream) != 0 ||
        !capture_add(capture, SECTION_TEXT, name, &(struct section_part){text, size}, 1))
        log_warn("the capture lacks %s: it is full, or memory is short", name);
    free(text);
}

static void print_about(FILE *stream, const void *subject)
{
    const struct device *device = subject;
    const VkPhysicalDeviceProperties *gpu = &device->properties;
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    device->instance->vk.GetPhysicalDeviceProperties2(
        device->physical, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver});
    const char *steam = process_steam_id();
    (void)fprintf(stream, "game: %s, %zu bits%s%s\n", process_exe_name(), 8 * sizeof(void *),
                  *steam ? ", Steam's number " : "", steam);
    (void)fprintf(stream, "GPU: %s (%04x:%04x)\n", gpu->deviceName, gpu->vendorID, gpu->deviceID);
    (void)fprintf(stream, "driver: %s, %s, Vulkan %u.%u.%u\n", driver.driverName, driver.driverInfo,
                  VK_API_VERSION_MAJOR(gpu->apiVersion), VK_API_VERSION_MINOR(gpu->apiVersion),
                  VK_API_VERSION_PATCH(gpu->apiVersion));
}

void capture_add_device(struct capture *capture, struct device *device)
{
    add_text(capture, CAPTURE_ABOUT, print_about, device);
    add_shaders(capture, device);
}

static void print_options(FILE *stream, const void *subject)
{
    const struct settings *settings = subject;
    for (size_t i = 0; settings && i < OPTION_COUNT; i++)
        if (settings->each[i].origin)
            (void)fprintf(stream, "%s = %s (%s)\n", option_table[i].name, settings_text(settings, &option_table[i]),
                          settings->each[i].origin);
}

static void print_give_ups(FILE *stream, const void *unused)
{
    (void)unused;
    give_up_print(stream);
}

static void print_range(FILE *stream, int fd, off_t start, off_t end)
{
    char piece[4096];
    for (ssize_t got; (got = pread(fd, piece, (size_t)MIN(end - start, (off_t)sizeof piece), start)) > 0; start += got)
        (void)fwrite(piece, 1, (size_t)got, stream);
}

static void print_log(FILE *stream, const void *path)
{
    struct stat file;
    /* The user may have named a terminal or a pipe. */
    const int fd = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0) {
        (void)fprintf(stream, "The log is not a file that can be read.\n");
        return;
    }
    const off_t start_ends = MIN(file.st_size, LOG_END_BYTES), end_starts = file.st_size - LOG_END_BYTES;
    print_range(stream, fd, 0, start_ends);
    if (end_starts > start_ends)
        (void)fprintf(stream, "\n[%lld bytes are left out]\n", (long long)(end_starts - start_ends));
    print_range(stream, fd, MAX(start_ends, end_starts), file.st_size);
    close(fd);
}

void capture_add_process(struct capture *capture)
{
    (void)snprintf(capture->build, sizeof capture->build, "%s", build_id());
    capture->layout = saved_layout();
    add_text(capture, CAPTURE_OPTIONS, print_options, options_settings());
    add_text(capture, CAPTURE_GIVE_UPS, print_give_ups, NULL);
    log_flush();
    add_text(capture, CAPTURE_LOG, print_log, log_path());
}
