/* Plays frames from files, so that the headset side can be tested on exactly known pictures.
 *
 *   frame-player send STEP + STEP ...          as a game, to the real helper process
 *   frame-player synthesise STEP + STEP ...    through frame synthesis and composing, to files
 *   frame-player check STEP + STEP ...         through the check on the eyes, with a line of JSON for each
 */
#include "script.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/json_build.h"
#include "base/options.h"
#include "base/paths.h"
#include "base/units.h"
#include "base/util.h"
#include "camera/motion.h"
#include "check/certainty.h"
#include "compositor/auto_tune.h"
#include "compositor/graphics.h"
#include "gpu/checker.h"
#include "gpu/compose.h"
#include "gpu/one_view.h"
#include "gpu/synthesiser.h"
#include "ipc/game.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_NS WHOLE_SECONDS(60)
#define CHECK(condition) check(condition, #condition)

static struct graphics graphics;
static const struct gpu *const gpu = &graphics.gpu;
static struct ipc_identity identity = {.exe = "frame-player"};

static void check(bool condition, const char *text)
{
    if (!condition) {
        (void)fprintf(stderr, "frame-player: failed: %s\n", text);
        exit(1);
    }
}

static void open_gpu(void)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &graphics.instance) == VK_SUCCESS);
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(graphics.instance, &count, &graphics.physical) >= 0 && count);
    VkPhysicalDeviceIDProperties id = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &id};
    vkGetPhysicalDeviceProperties2(graphics.physical, &properties);
    memcpy(identity.device_uuid, id.deviceUUID, VK_UUID_SIZE);
    graphics.properties = properties.properties;
    graphics.timestamp_mask = UINT32_MAX;

    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    const char *extension = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    VkDevice device;
    CHECK(vkCreateDevice(graphics.physical, &info, NULL, &device) == VK_SUCCESS && graphics_adopt(&graphics, device));
}

static double run_batch_ms(void)
{
    CHECK(graphics_submit(&graphics) && graphics_wait(&graphics, clock_now_ns() + PATIENCE_NS) && !graphics.busy);
    return (double)graphics.gpu_ns / 1e6;
}

static void upload(const struct ipc_image *image, const char *path)
{
    size_t expected = ipc_image_bytes(&image->info);
    size_t size;
    char *bytes = file_read(path, expected, &size);
    struct gpu_buffer buffer;
    CHECK(bytes && size == expected && gpu_buffer_init(&buffer, gpu, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
    memcpy(buffer.bytes, bytes, size);
    free(bytes);

    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, image->info.layers},
                              .imageExtent = {image->info.width, image->info.height, 1}};
    CHECK(graphics_begin(&graphics));
    gpu_transition(gpu, graphics.commands, image->handle, VK_IMAGE_LAYOUT_UNDEFINED, IPC_LAYOUT);
    vkCmdCopyBufferToImage(graphics.commands, buffer.handle, image->handle, IPC_LAYOUT, 1, &copy);
    gpu_barrier(gpu, graphics.commands);
    run_batch_ms();
    gpu_buffer_finish(&buffer, gpu);
}

static const uint32_t *or_size(const uint32_t own[2], const struct step *step)
{
    return own[0] ? own : step->size;
}

static const uint32_t *plane_size(const struct step *step, enum ipc_plane plane)
{
    return plane == IPC_PLANE_HUD     ? step->hud_size
           : plane == IPC_PLANE_DEPTH ? or_size(step->depth_size, step)
                                      : step->size;
}

/* With a link, the images are shared as its slot `index`. */
static void load(struct ipc_slot *slot, const struct step *step, struct link *link, int index)
{
    slot->frame = step->frame;
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        struct ipc_image *image = &slot->images[plane];
        const uint32_t *size = plane_size(step, plane);
        if (!*step->files[plane])
            continue;
        if (image->info.width != size[0] || image->info.height != size[1]) {
            struct ipc_image_info info = {
                .format = plane == IPC_PLANE_DEPTH ? IPC_DEPTH_FORMAT : VK_FORMAT_R8G8B8A8_UNORM,
                .width = size[0],
                .height = size[1],
                .layers = plane == IPC_PLANE_HUD || step->frame.method == IPC_METHOD_DEPTH ? 1 : 2};
            ipc_image_finish(image, &graphics.ipc_gpu);
            CHECK(ipc_image_init(image, &graphics.ipc_gpu, &info, link) == VK_SUCCESS);
            if (link)
                ipc_game_set_image(link, index, plane, &image->info, ipc_image_export(image, &graphics.ipc_gpu));
        }
        upload(image, step->files[plane]);
    }
}

static void send_frames(struct ipc_slot slots[IPC_SLOTS], struct step *step, char **words)
{
    char helper[PATH_MAX];
    CHECK(path_own(helper, OWN_HELPER) && options_load(NULL));
    struct link *link = ipc_game_create(helper);
    CHECK(link);
    ipc_game_attach(link, &identity);
    while (*words) {
        struct ipc_headset headset = {0};
        for (int64_t until_ns = clock_now_ns() + PATIENCE_NS; !headset.poses.live;) {
            CHECK(clock_now_ns() < until_ns);
            ipc_game_headset(link, &headset, until_ns);
            if (!headset.poses.live)
                clock_sleep_until(clock_now_ns() + MILLISECONDS(20));
        }
        step->frame.poses = headset.poses;
        step->frame.latch_ns = clock_now_ns();
        step->frame.number++;
        step_read(step, &words);
        int index = ipc_game_claim(link, clock_now_ns() + PATIENCE_NS);
        CHECK(index >= 0);
        load(&slots[index], step, link, index);
        step->frame.present_ns = clock_now_ns();
        clock_sleep_until(step->frame.latch_ns + MILLISECONDS(step->work_ms));
        ipc_game_publish(link, index, &step->frame, step->dump);
        clock_sleep_until(step->frame.latch_ns + MILLISECONDS(step->pause_ms));
    }
    ipc_game_close(link);
    ipc_game_destroy(link);
}

/* What stands in for the atlas: the eyes one above the other. */
struct canvas {
    struct composer *composer;
    struct synthesiser *synthesiser;
    struct compose_source source;
    struct gpu_image image;
    struct compose_target target;
};

static void canvas_init(struct canvas *canvas, const struct step *step)
{
    bool stored = strcmp(step->compose_with, "auto") == 0 ? auto_tune_drawing_is_slow(&graphics)
                                                          : strcmp(step->compose_with, "compute") == 0;
    VkFormat format = stored ? COMPOSE_STORED_FORMAT : VK_FORMAT_R8G8B8A8_SRGB;
    VkExtent2D extent = {or_size(step->eye_size, step)[0], 2 * or_size(step->eye_size, step)[1]};
    canvas->composer = stored ? composer_create_storing(gpu) : composer_create(gpu, format, false);
    CHECK(canvas->composer && compose_source_init(&canvas->source, canvas->composer));
    canvas->synthesiser = synthesiser_create(gpu, canvas->composer);
    CHECK(canvas->synthesiser &&
          gpu_image_init(&canvas->image, gpu, format, extent, 1,
                         VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                             (stored ? VK_IMAGE_USAGE_STORAGE_BIT : 0)) &&
          compose_target_init(&canvas->target, canvas->composer, canvas->image.handle, extent) &&
          graphics_begin(&graphics));
    gpu_transition(gpu, graphics.commands, canvas->image.handle, VK_IMAGE_LAYOUT_UNDEFINED,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    run_batch_ms();
}

static VkExtent2D eye_extent(const struct canvas *canvas)
{
    return (VkExtent2D){canvas->image.extent.width, canvas->image.extent.height / 2};
}

/* Both eyes, synthesised or as the game drew them. Returns the GPU's time. */
static double compose_ms(struct canvas *canvas, const struct synthesis_job *job, bool synthesised)
{
    CHECK(graphics_begin(&graphics));
    struct ipc_frame frame = job->current->frame;
    frame.poses = job->poses;
    struct compose_draw draw = {graphics.commands, &canvas->target, &canvas->source, &frame, .feather = true};
    if (synthesised) {
        draw.painter = synthesiser_record(canvas->synthesiser, graphics.commands, job);
        CHECK(draw.painter);
    }
    compose_source_set(&canvas->source, canvas->composer, job->current->images);
    compose_open(canvas->composer, &draw);
    VkExtent2D extent = eye_extent(canvas);
    for (unsigned eye = 0; eye < 2; eye++) {
        draw.area = draw.placement = (VkRect2D){{0, (int32_t)(eye * extent.height)}, extent};
        compose_eye(canvas->composer, &draw, eye);
    }
    compose_close(canvas->composer, &draw);
    return run_batch_ms();
}

static void save(const struct canvas *canvas, const char *path)
{
    VkExtent2D extent = canvas->image.extent;
    size_t size = (size_t)extent.width * extent.height * (canvas->image.format == COMPOSE_STORED_FORMAT ? 8 : 4);
    struct gpu_buffer buffer;
    CHECK(gpu_buffer_init(&buffer, gpu, size, VK_BUFFER_USAGE_TRANSFER_DST_BIT) && graphics_begin(&graphics));
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = {extent.width, extent.height, 1}};
    gpu_transition(gpu, graphics.commands, canvas->image.handle, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                   VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyImageToBuffer(graphics.commands, canvas->image.handle, VK_IMAGE_LAYOUT_GENERAL, buffer.handle, 1, &copy);
    gpu_transition(gpu, graphics.commands, canvas->image.handle, VK_IMAGE_LAYOUT_GENERAL,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    gpu_barrier(gpu, graphics.commands);
    run_batch_ms();
    CHECK(file_save(path, buffer.bytes, size));
    gpu_buffer_finish(&buffer, gpu);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The two frames pass for a new pair on each run, so that the search is timed too. */
static void time_synthesis(struct canvas *canvas, struct synthesis_job job, uint32_t runs)
{
    static const char *const names[] = {"first_ms", "later_ms", "plain_ms"};
    double times[COUNT_OF(names)][101];
    struct ipc_slot current = *job.current;
    struct ipc_slot previous = job.previous ? *job.previous : current;
    job.current = &current;
    job.previous = job.previous ? &previous : NULL;
    runs = MIN(runs, COUNT_OF(times[0]));
    for (uint32_t run = 0; run < runs; run++) {
        /* An image from the frame before, as in play, leaves its pyramid behind. */
        current.frame.number += 2;
        previous.frame.number = current.frame.number - 1;
        struct ipc_slot before = current;
        before.frame.number -= 2;
        compose_ms(
            canvas,
            &(struct synthesis_job){&previous, job.previous ? &before : NULL, job.poses, job.phase, job.eye_extent},
            true);
        for (size_t i = 0; i < COUNT_OF(names); i++)
            times[i][run] = compose_ms(canvas, &job, i < 2);
    }
    json_object *json = JSON_OBJECT({"gpu", json_object_new_string(graphics.properties.deviceName)});
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        qsort(times[i], runs, sizeof times[i][0], compare_doubles);
        json = JSON_EXTEND(json, {names[i], json_number(times[i][runs / 2])});
    }
    puts(json_object_to_json_string(json));
    json_object_put(json);
}

static void synthesise_frames(struct ipc_slot slots[2], struct step *step, char **words)
{
    struct canvas canvas = {0};
    while (*words) {
        step_read(step, &words);
        if (!step->out) {
            step->frame.number++;
            load(&slots[step->frame.number % 2], step, NULL, 0);
            continue;
        }
        if (!canvas.composer)
            canvas_init(&canvas, step);
        struct ipc_slot *current = &slots[step->frame.number % 2];
        const struct ipc_slot *previous = step->phase < 0 ? NULL : &slots[1 - step->frame.number % 2];
        one_view_settle(&current->frame, options(), true);
        struct ipc_poses poses = current->frame.mode == IPC_MODE_CINEMA ? current->frame.poses : step->frame.poses;
        struct synthesis_job job = {current, previous, poses, step->phase, eye_extent(&canvas)};
        compose_ms(&canvas, &job, true);
        save(&canvas, step->out);
        if (step->timed)
            time_synthesis(&canvas, job, step->timed);
    }
    compose_target_finish(&canvas.target, canvas.composer);
    gpu_image_finish(&canvas.image, gpu);
    compose_source_finish(&canvas.source, canvas.composer);
    synthesiser_destroy(canvas.synthesiser);
    composer_destroy(canvas.composer);
}

/* Each frame is looked at. Beside the GPU's time for that stand its time for no commands, and the CPU's. */
static void check_frames(struct ipc_slot *slot, struct step *step, char **words)
{
    struct checker *checker = checker_create(gpu);
    CHECK(checker);
    while (*words) {
        step_read(step, &words);
        step->frame.number++;
        step->frame.present_ns += CHECK_INTERVAL_NS;
        motion_extend_path(&step->frame.camera_path, step->frame.has_motion ? step->frame.camera_motion : NULL);
        load(slot, step, NULL, 0);
        CHECK(graphics_begin(&graphics));
        double empty_ms = run_batch_ms();
        CHECK(graphics_begin(&graphics));
        int64_t began_ns = clock_now_ns();
        CHECK(checker_record(checker, graphics.commands, &slot->frame, slot->images, false));
        int64_t cpu_ns = clock_now_ns() - began_ns;
        double gpu_ms = run_batch_ms();
        began_ns = clock_now_ns();
        const struct check_report *report = checker_collect(checker, true);
        cpu_ns += clock_now_ns() - began_ns;
        json_object *json = JSON_OBJECT({"gpu", json_object_new_string(graphics.properties.deviceName)},
                                        {"look", json_object_new_string(check_finding_name(report->look))},
                                        {"gpu_ms", json_number(gpu_ms)}, {"empty_ms", json_number(empty_ms)},
                                        {"cpu_ms", json_number((double)cpu_ns / 1e6)});
        puts(json_object_to_json_string(json));
        json_object_put(json);
    }
    checker_destroy(checker);
}

int main(int count, char **words)
{
    CHECK(count > 2);
    open_gpu();
    struct ipc_slot slots[IPC_SLOTS] = {0};
    struct step step = {.frame = {.poses.origin.orientation[3] = 1, .mode = IPC_MODE_STEREO, .view_count = 2},
                        .files = {"", "", ""},
                        .compose_with = "fragment"};
    if (strcmp(words[1], "send") == 0)
        send_frames(slots, &step, words + 2);
    else if (strcmp(words[1], "check") == 0)
        check_frames(slots, &step, words + 2);
    else
        synthesise_frames(slots, &step, words + 2);
    for (int slot = 0; slot < IPC_SLOTS; slot++)
        for (int plane = 0; plane < IPC_PLANE_COUNT; plane++)
            ipc_image_finish(&slots[slot].images[plane], &graphics.ipc_gpu);
    graphics_finish(&graphics);
    return 0;
}
