/* Counts what became of each refresh, finds the cause of each that went wrong, and words the log's lines.
 * Zeroed is a new tally. docs/timing.md explains every field. */
#pragma once

#include "pacing/grid.h"

#define STATISTICS_PREFIX "vr pacing: "

enum shown_image {
    IMAGE_REPEAT,
    IMAGE_RENDERED,
    IMAGE_INTERPOLATED,
    IMAGE_KINDS,
};

enum cause {
    CAUSE_GAME,
    CAUSE_GPU,
    CAUSE_LAYER,
    CAUSE_COMPOSITOR,
    CAUSES,
    CAUSE_NONE = CAUSES,
};
extern const char *const cause_names[CAUSES + 1];

/* One turn of the frame loop. The moments are in their order in time. */
struct tick {
    const char *mode; /* a constant */
    enum shown_image kind;
    bool native;     /* the time until `submit_ns` is the app's, not the layer's */
    bool unfinished; /* the GPU did not have the image ready by the deadline */
    uint32_t missed; /* refreshes skipped just before this one */
    int64_t period_ns;
    float wanted_fps; /* what the game would draw if it kept up */

    int64_t asked_ns; /* xrWaitFrame was called */
    int64_t wake_ns;
    int64_t submit_ns; /* the image's commands have been submitted */
    int64_t ready_ns;  /* the GPU has finished, or was given up on */
    int64_t hand_ns;   /* the hold is over, and the release begins */
    int64_t end_ns;    /* xrEndFrame has returned */

    struct phase phase;
    int64_t target_ns;
    int64_t vsync_ns;                       /* 0 without a usable grid */
    int64_t update_start_ns, update_end_ns; /* the compositor's last update, after its vsync */

    /* Each of these is 0 where it is not known. */
    int64_t encode_ns, gpu_ns;
    int64_t game_cpu_ns, game_gpu_ns;
    int64_t located_ns; /* when the image's poses were located */
    int64_t display_ns;
};

struct mean {
    int64_t sum_ns;
    uint32_t count;
};

struct statistics_second {
    uint32_t ticks, kinds[IMAGE_KINDS], late, missed, flips, causes[CAUSES];
    struct mean gpu, encode, end, end_error, pose_age, horizon, game_cpu, game_gpu;
    int64_t worst_end_error_ns;
};

struct statistics {
    int64_t first_ns, due_ns;
    struct tick last;
    enum cause last_cause;
    struct statistics_second second;
};

/* Why the refresh's image was late, or CAUSE_NONE. */
enum cause tick_cause(const struct tick *tick);

/* Returns true when a second is full: read `second`, call statistics_print, then statistics_restart. */
bool statistics_add(struct statistics *statistics, const struct tick *tick);
void statistics_restart(struct statistics *statistics);
double mean_ms(struct mean mean);

/* Both print numbers in the thread's locale, so they take a printer such as log_info. */
typedef void statistics_printer(const char *format, ...) __attribute__((format(printf, 1, 2)));
void statistics_print(const struct statistics *statistics, statistics_printer *print);
void statistics_print_tick(const struct statistics *statistics, statistics_printer *print);
