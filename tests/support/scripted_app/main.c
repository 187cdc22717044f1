/* Each argument is a command; after them, each line of standard input is one. W is a window, 0 to 2.
 *
 *   open W [WORD...]  words: 3d, headless, own_device, paced, aliased, grouped, stencil, depthless, early, keeps,
 *                     deaf, offscreen, secondary, images=N, size=WxH, and a format from the table below
 *   close W           show W 2d|3d      resize W WIDTH HEIGHT      save W FILE
 *   cover W           puts a small child window over its corner
 *   frames N          draws every window N times
 *   play              draws from now on, between commands
 *   nest              from now on the other windows are drawn between window 0's submit and its present
 *   churn N           N times: draws, changes window 0's size or present mode, and makes its swapchain anew
 *   race N            N times: makes window 0's swapchain anew while another thread presents to it
 *   rare NAME [N]     does one of the cases in rare.c with window 0
 *   sketch N          draws N pairs of shaders from files, as sketch.c describes
 *   fork              one child that exits at once and one that outlives the game
 *   instances N       makes and destroys N instances        compute    opens a device and closes it
 *   stats             prints frames, the longest one, the last opening's time, descriptors, threads and memory
 *   exit N            exits with no teardown                quit       tears down first, as the input's end does
 *
 * It prints "done" after each. */
#include "scripted_app.h"

#include <dirent.h>
#include <malloc.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WINDOWS 3
#define MOST_WORDS 8

static struct device devices[WINDOWS];
static struct window windows[WINDOWS];
static bool playing, nesting;
static long frames;
static double longest_ms, opening_ms;

static const struct {
    const char *name;
    VkFormat format;
    VkFormat view_format;
    VkColorSpaceKHR space;
} formats[] = {
    {"unorm", VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM},
    {"srgb", VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB},
    {"rgba", VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM},
    {"mutable", VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB},
    {"10bit", VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
    {"16f", VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT},
    {"16f_encoded", VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT},
};

static int number(const char *word)
{
    return word ? (int)strtol(word, NULL, 10) : 0;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void draw_all(void)
{
    double start_ms = now_ms();
    uint32_t index;
    bool pending = nesting && window_render(&windows[0], &index) == VK_SUCCESS;
    for (int i = pending; i < WINDOWS; i++) {
        if (windows[i].device)
            window_draw(&windows[i]);
    }
    if (pending && window_present(&windows[0], index) != VK_SUCCESS)
        window_rebuild(&windows[0], false);
    frames++;
    double took_ms = now_ms() - start_ms;
    longest_ms = took_ms > longest_ms ? took_ms : longest_ms;
}

static void open_window(int place, char **words)
{
    struct window *window = &windows[place];
    *window = (struct window){.device = &devices[0],
                              .size = {160, 120},
                              .format.format = formats[0].format,
                              .view_format = formats[0].format,
                              .mode = VK_PRESENT_MODE_FIFO_KHR};
    bool headless = false;
    for (; *words; words++) {
        window->in_3d |= !strcmp(*words, "3d");
        window->paced |= !strcmp(*words, "paced");
        window->aliased |= !strcmp(*words, "aliased");
        window->grouped |= !strcmp(*words, "grouped");
        window->stencil |= !strcmp(*words, "stencil");
        window->depthless |= !strcmp(*words, "depthless");
        window->early |= !strcmp(*words, "early");
        window->keeps |= !strcmp(*words, "keeps");
        window->deaf |= !strcmp(*words, "deaf");
        if (!strcmp(*words, "offscreen"))
            window->record = record_offscreen;
        if (!strcmp(*words, "secondary"))
            window->record = record_secondary;
        headless |= !strcmp(*words, "headless");
        if (!strcmp(*words, "own_device"))
            window->device = &devices[place];
        if (!strncmp(*words, "images=", 7))
            window->image_count = number(*words + 7);
        if (!strncmp(*words, "size=", 5) && strchr(*words, 'x'))
            window->size = (VkExtent2D){number(*words + 5), number(strchr(*words, 'x') + 1)};
        for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
            if (!strcmp(*words, formats[i].name)) {
                window->format = (VkSurfaceFormatKHR){formats[i].format, formats[i].space};
                window->view_format = formats[i].view_format;
            }
        }
    }
    double start_ms = now_ms();
    window_open(window, place, headless);
    opening_ms = now_ms() - start_ms;
}

static void churn(int times)
{
    static const VkExtent2D sizes[] = {{200, 100}, {96, 160}, {320, 240}, {160, 120}};
    static unsigned turn;
    for (int i = 0; i < times; i++, turn++) {
        draw_all();
        if (turn % 3)
            window_resize(&windows[0], sizes[turn % 4]);
        else
            windows[0].mode = turn % 2 ? VK_PRESENT_MODE_FIFO_KHR : VK_PRESENT_MODE_IMMEDIATE_KHR;
        window_rebuild(&windows[0], turn % 2);
    }
}

static void fork_children(void)
{
    int status = 0;
    pid_t brief = fork();
#ifdef __SANITIZE_THREAD__
    /* The software driver's exit handler joins threads that a child does not have, which this sanitizer refuses. */
    if (!brief)
        _exit(7);
#endif
    if (!brief)
        exit(7);
    if (wait(&status) != brief || WEXITSTATUS(status) != 7)
        die("wait() did not give the game its own child");
    pid_t lasting = fork();
    if (!lasting) {
        pause();
        _exit(0);
    }
    printf("child %d\n", (int)lasting);
}

static int count_entries(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count - 2;
}

static void print_stats(void)
{
    struct mallinfo2 heap = mallinfo2();
    printf("stats frames=%ld longest_ms=%.0f opening_ms=%.0f descriptors=%d threads=%d heap_kb=%zu\n", frames,
           longest_ms, opening_ms, count_entries("/proc/self/fd"), count_entries("/proc/self/task"),
           (heap.uordblks + heap.hblkhd) / 1024);
    longest_ms = 0;
}

static void quit(void)
{
    for (int i = 0; i < WINDOWS; i++) {
        if (windows[i].device)
            window_close(&windows[i]);
    }
    vkDestroyInstance(instance, NULL);
    exit(0);
}

static bool obey_for_window(char **words)
{
    int place = number(words[1]);
    if (place < 0 || place >= WINDOWS)
        return false;
    if (!strcmp(words[0], "open"))
        open_window(place, words + 2);
    else if (!strcmp(words[0], "close"))
        window_close(&windows[place]);
    else if (!strcmp(words[0], "show") && words[2])
        windows[place].in_3d = !strcmp(words[2], "3d");
    else if (!strcmp(words[0], "resize"))
        window_resize(&windows[place], (VkExtent2D){number(words[2]), number(words[3])});
    else if (!strcmp(words[0], "cover"))
        window_cover(&windows[place]);
    else if (!strcmp(words[0], "save") && words[2])
        window_save(&windows[place], words[2]);
    else
        return false;
    return true;
}

/* The commands that do one thing `count` times. */
static bool obey_repeated(const char *verb, int count)
{
    if (!strcmp(verb, "frames")) {
        for (int i = 0; i < count; i++)
            draw_all();
    } else if (!strcmp(verb, "instances")) {
        for (int i = 0; i < count; i++) {
            vkDestroyInstance(instance, NULL);
            instance_create();
        }
    } else if (!strcmp(verb, "race")) {
        for (int i = 0; i < count; i++)
            window_race(&windows[0], i * 25);
    } else {
        return false;
    }
    return true;
}

static void obey(char *line)
{
    char *words[MOST_WORDS + 1] = {strtok(line, " \n")};
    for (int i = 1; i < MOST_WORDS; i++)
        words[i] = strtok(NULL, " \n");
    const char *verb = words[0] ? words[0] : "";
    int count = number(words[1]);
    if (!strcmp(verb, "compute")) {
        device_open(&devices[0]);
        device_close(&devices[0]);
    } else if (!strcmp(verb, "play")) {
        playing = true;
    } else if (!strcmp(verb, "nest")) {
        nesting = true;
    } else if (!strcmp(verb, "churn")) {
        churn(count);
    } else if (!strcmp(verb, "sketch")) {
        sketch_pairs(&windows[0], number(words[1]));
    } else if (!strcmp(verb, "rare")) {
        if (!words[1] || !rare_case(&windows[0], words[1], number(words[2])))
            die("unknown case");
    } else if (!strcmp(verb, "fork")) {
        fork_children();
    } else if (!strcmp(verb, "stats")) {
        print_stats();
    } else if (!strcmp(verb, "exit")) {
        exit(count);
    } else if (!strcmp(verb, "quit")) {
        quit();
    } else if (!obey_repeated(verb, count) && !(words[0] && obey_for_window(words))) {
        die("unknown command");
    }
    puts("done");
}

int main(int count, char **arguments)
{
    /* Unbuffered, so that poll() tells the truth about what is left to read. */
    if (setvbuf(stdin, NULL, _IONBF, 0) || setvbuf(stdout, NULL, _IOLBF, 0))
        return 1;
    instance_create();
    for (int i = 1; i < count; i++)
        obey(arguments[i]);
    for (char line[4096];;) {
        /* Without a headset nothing else keeps it from taking a whole core. */
        while (playing && !poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 10))
            draw_all();
        if (!fgets(line, sizeof line, stdin))
            quit();
        obey(line);
    }
}
