#include "vulkan/core/method.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/process.h"
#include "ipc/runtime.h"
#include "ladder/history_file.h"
#include "vulkan/core/device.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

/* It belongs to the process, as a game may make several instances and devices. */
static struct {
    pthread_once_t once;
    pthread_mutex_t saving;
    struct history_file file;
    bool has_file;
    struct history loaded;
    _Atomic uint32_t seen, saved;  /* enum seen, in this run */
    _Atomic uint32_t handed_on;    /* to a thread that saves it */
    _Atomic uint32_t trial_passed; /* what the first present shows */
    /* So that a later device neither tries geometry again, nor counts its notices anew. */
    _Atomic uint32_t failure, notices;
} history = {PTHREAD_ONCE_INIT, PTHREAD_MUTEX_INITIALIZER};

static void load_history(void)
{
    history.has_file = history_locate(&history.file);
    enum history_state state = history.has_file ? history_load(&history.file, &history.loaded) : HISTORY_ABSENT;
    if (state == HISTORY_OUTDATED) {
        log_info("the game or unflat has been updated, so the stereo method is chosen anew");
    } else if (state == HISTORY_DAMAGED) {
        log_info("%s is damaged, so the stereo method is chosen anew", history.file.path);
    } else if (state == HISTORY_FAILED_TRIAL) {
        history_learn(&history.loaded, 0, SEEN_FAILED_TRIAL);
        history.seen |= SEEN_FAILED_TRIAL;
        method_save();
    }
}

void method_save(void)
{
    if (history.seen == history.saved)
        return;
    pthread_mutex_lock(&history.saving);
    const uint32_t seen = history.seen;
    if (seen != history.saved && history.has_file && !history_add(&history.file, history.saved, seen))
        log_warn_once("cannot save %s, so the next start learns nothing from this one: %s", history.file.path,
                      strerror(errno));
    history.saved = seen;
    pthread_mutex_unlock(&history.saving);
}

static void *save(void *unused)
{
    method_save();
    return unused;
}

static void save_soon(void)
{
    const uint32_t seen = history.seen;
    pthread_t saver;
    if (seen != history.saved && atomic_exchange(&history.handed_on, seen) != seen &&
        thread_start(&saver, "unflat-history", save, NULL))
        pthread_detach(saver);
}

static bool is_remembered(enum ladder_cause untouched)
{
    return untouched != LADDER_BEST && untouched != LADDER_CHOSEN && untouched != LADDER_NO_HEADSET;
}

struct start_plan method_plan(enum engine_kind engine)
{
    pthread_once(&history.once, load_history);
    const struct options *chosen = options();
    struct start_plan plan =
        start_plan(&(struct start_request){chosen->stereo_method, chosen->gpu_features, engine, history.loaded,
                                           chosen->output != OUTPUT_WINDOW && runtime_is_down()});
    if (plan.after_failed_start)
        log_info("no extension is hidden, as the game once ended before its first frame while some were");
    if (plan.after_failed_start || is_remembered(plan.untouched))
        log_info("this start goes by earlier runs; to forget them, delete %s", history.file.path);
    return plan;
}

void method_begin_trial(const struct start_plan *plan)
{
    if (!plan->trial_passed)
        return;
    history.trial_passed |= plan->trial_passed;
    history.seen |= SEEN_TRIAL;
    method_save();
}

bool method_allows_features(void)
{
    return options()->stereo_method != STEREO_METHOD_GEOMETRY;
}

bool method_is_open(const struct device *device)
{
    return options()->stereo_method == STEREO_METHOD_AUTO && !device->instance->plan.untouched;
}

void method_init(struct device *device, bool has_features, bool lacks_headset)
{
    struct method *method = &device->method;
    enum ladder_cause untouched = device->instance->plan.untouched;
    if (method_is_open(device))
        untouched = lacks_headset ? LADDER_NO_HEADSET : history.failure;
    ladder_init(&method->ladder, options()->stereo_method, untouched, has_features, history.loaded.seen | history.seen);
    method->ladder.status.notices += history.notices;
    method->rung = method->ladder.rung;
    device->untouched = method->ladder.untouched != LADDER_BEST;
}

enum rung method_rung(const struct device *device)
{
    return device->method.rung;
}

void method_note_features(struct device *device)
{
    if (!(device->method.noted & SEEN_FEATURES_USED) && options()->gpu_features != GPU_FEATURES_STEREO)
        device->method.noted |= SEEN_FEATURES_USED;
}

void method_note_missing_draw(struct device *device)
{
    if (!device->untouched)
        device->method.noted |= SEEN_MISSING_DRAWS;
}

void method_lack_memory(struct device *device)
{
    if (device->untouched)
        return;
    if (options()->stereo_method == STEREO_METHOD_GEOMETRY) {
        log_warn_once("video memory is short for two eyes, but `stereo_method = geometry` is kept");
        return;
    }
    device->method.noted |= SEEN_NO_MEMORY;
    atomic_compare_exchange_strong(&device->method.rung, &(uint32_t){RUNG_GEOMETRY}, RUNG_DEPTH);
    history.seen |= SEEN_NO_MEMORY;
    method_save();
}

static void log_status(struct method *method, uint64_t number, bool is_from_history)
{
    const struct ladder_status *status = &method->ladder.status;
    if (method->has_logged && status->rung == method->logged.rung && status->cause == method->logged.cause)
        return;
    char text[LADDER_TEXT_BYTES];
    ladder_describe(status, text);
    if (method->has_logged && status->notices != method->logged.notices)
        log_warn("from frame %llu, stereo method: %s", (unsigned long long)number, text);
    else
        log_info("from frame %llu, stereo method: %s%s", (unsigned long long)number, text,
                 is_from_history ? " (in an earlier run)" : "");
    method->has_logged = true;
    method->logged = *status;
}

static void remember(const struct device *device)
{
    const struct ladder *ladder = &device->method.ladder;
    uint32_t lessons = ladder_lessons(ladder) | history.trial_passed;
    if (device->instance->plan.offers_extra)
        lessons &= ~(uint32_t)SEEN_FEATURES_USED;
    history.seen |= lessons;
    history.notices = ladder->status.notices;
    if (!ladder->untouched && ladder->failed[RUNG_GEOMETRY])
        history.failure = ladder->failed[RUNG_GEOMETRY];
    save_soon();
}

struct ladder_status method_end_frame(struct device *device, uint64_t number, struct ladder_frame *frame)
{
    struct method *method = &device->method;
    const struct ladder_status drawn = method->ladder.status;
    log_status(method, number, is_remembered(device->instance->plan.untouched));
    frame->now_ns = clock_now_ns();
    frame->chosen = options()->stereo_method;
    frame->lacks_memory = method->noted & SEEN_NO_MEMORY;
    frame->uses_features = method->noted & SEEN_FEATURES_USED;
    frame->misses_draws = method->noted & SEEN_MISSING_DRAWS;
    ladder_step(&method->ladder, frame);
    method->rung = method->ladder.rung;
    remember(device);
    log_status(method, number + 1, false);
    if (frame->is_found_wrong && drawn.cause == LADDER_CHOSEN && !method->has_logged_finding) {
        method->has_logged_finding = true;
        log_warn("the eyes were found wrong, but `stereo_method` names this method, so it is kept");
    }
    return drawn;
}
