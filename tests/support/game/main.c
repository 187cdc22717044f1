/* An ordinary flat Vulkan game that knows nothing of the layer, and that can draw its own ground truth. */
#include "engine/display.h"
#include "engine/frame.h"
#include "scene/scene.h"

#include <dlfcn.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TIMED_FRAMES 1024

static mat4s prepare(float time)
{
    float menu[2];
    numbers("menu", menu, 2);
    graph.parts = time >= menu[0] && time < menu[1] ? PART_MENU : PART_WORLD | PART_HUD;
    graph.frozen = number("freeze") > 0 && time >= number("freeze");
    if (chosen("part", "world"))
        graph.parts = PART_WORLD;
    if (chosen("part", "hud"))
        graph.parts = PART_HUD | PART_BACKDROP;
    return scene_update(time);
}

static void write_depth(mat4s pose)
{
    float *depths = image_read(scene.depth);
    size_t count = (size_t)scene.extent.width * scene.extent.height;
    vec4s line = glms_vec4_scale(graph.uniforms.cameras[CAMERA_MAIN][0].depth, number("units"));
    for (size_t i = 0; i < count; i++)
        depths[i] = line.x * depths[i] + line.y;
    FILE *file = fopen(setting("depth_file"), "wb");
    if (!file || fwrite(depths, sizeof *depths, count, file) != count || fclose(file))
        die("cannot write %s", setting("depth_file"));
    for (int i = 0; i < 16; i++)
        printf("%.9g%c", pose.raw[i / 4][i % 4], i < 15 ? ' ' : '\n');
}

static void draw_picture(void)
{
    if (needs_frame_before()) {
        prepare(number("time") - number("step"));
        frame_draw();
    }
    mat4s pose = prepare(number("time"));
    frame_draw();
    int width = (int)graph.screen->extent.width, height = (int)graph.screen->extent.height;
    uint8_t *pixels = image_read(graph.screen);
    bool opaque = !chosen("part", "hud");
    for (int i = 0; opaque && i < width * height; i++)
        pixels[4 * i + 3] = UINT8_MAX;
    if (!stbi_write_png(setting("png"), width, height, 4, pixels, 0))
        die("cannot write %s", setting("png"));
    if (*setting("depth_file"))
        write_depth(pose);
}

static int compare(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* Of the later two thirds, when caches are warm. */
static double median_ms(int64_t *times_ns, size_t count)
{
    size_t first = count / 3;
    qsort(times_ns + first, count - first, sizeof *times_ns, compare);
    int64_t median_ns = times_ns[(first + count) / 2];
    return (double)median_ns / 1e6;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* getrusage would count the peak of the program that this process was before exec. */
static double peak_memory_mb(void)
{
    char line[256];
    double kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        die("cannot read the process's status");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6))
            kilobytes = strtod(line + 6, NULL);
    fclose(status);
    return kilobytes / 1024;
}

static void load_textures(size_t megabytes)
{
    for (size_t i = 0; i < megabytes; i++) {
        struct image *texture = gpu_calloc(1, sizeof *texture);
        *texture = (struct image){VK_FORMAT_R8G8B8A8_UNORM, {512, 512}, 1, 1, 1, .usage = VK_IMAGE_USAGE_SAMPLED_BIT};
        image_init(texture);
    }
    VkPhysicalDeviceMemoryBudgetPropertiesEXT figures = {TYPE(PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)};
    vkGetPhysicalDeviceMemoryProperties2(
        gpu.physical, &(VkPhysicalDeviceMemoryProperties2){TYPE(PHYSICAL_DEVICE_MEMORY_PROPERTIES_2), &figures});
    printf("{\"budget_mb\": %g, \"usage_mb\": %g}\n", (double)figures.heapBudget[0] / (1 << 20),
           (double)figures.heapUsage[0] / (1 << 20));
}

static void play(double launch_ms, int64_t pipelines_ns)
{
    static int64_t record_ns[TIMED_FRAMES], submit_ns[TIMED_FRAMES], gpu_ns[TIMED_FRAMES];
    size_t frames = (size_t)number("frames"), played = 0;
    double start_ms = 0;
    float load[2];
    numbers("load", load, 2);
    while ((!frames || played < frames) && access(setting("until"), F_OK)) {
        if (load[0] > 0 && played + 1 == (size_t)load[1])
            load_textures((size_t)load[0]);
        prepare((float)(played + 1) * number("step"));
        struct frame_times times = frame_draw();
        if (!played)
            start_ms = now_ms() - launch_ms;
        size_t place = played++ % TIMED_FRAMES;
        record_ns[place] = times.record_ns;
        submit_ns[place] = times.submit_ns;
        gpu_ns[place] = times.gpu_ns;
        if (number("sleep_ms") > 0)
            usleep((useconds_t)(number("sleep_ms") * 1000));
    }
    if (!enabled("timings"))
        return;
    size_t count = MIN(played, TIMED_FRAMES);
    Dl_info draw = {.dli_fname = ""};
    dladdr((const void *)gpu.CmdDraw, &draw);
    printf("{\"device\": \"%s\", \"draws_in\": \"%s\", \"record_ms\": %g, \"submit_ms\": %g, \"gpu_ms\": %g, "
           "\"pipelines_ms\": %g, "
           "\"start_ms\": %g, \"memory_mb\": %g}\n",
           gpu.properties.deviceName, basename(draw.dli_fname), median_ms(record_ns, count),
           median_ms(submit_ns, count), median_ms(gpu_ns, count), (double)pipelines_ns / 1e6, start_ms,
           peak_memory_mb());
}

int main(int argc, char **argv)
{
    double launch_ms = now_ms();
    char **arguments = argv + 1;
    arguments += settings_parse(arguments);
    if (*setting("png"))
        settings_parse((char *[]){"surface=none", NULL});
    gpu_init();
    scene_build();
    int64_t pipelines_ns = frame_init();
    if (*setting("png")) {
        for (draw_picture(); arguments < argv + argc; draw_picture())
            arguments += settings_parse(arguments);
    } else {
        play(launch_ms, pipelines_ns);
    }
    gpu_finish();
    display_finish();
    return 0;
}
