#include "vulkan/core/method.h"

#include "base/clock.h"
#include "base/log.h"
#include "ipc/runtime.h"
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
    uint32_t loaded;
    _Atomic uint32_t seen, saved;
    _Atomic uint32_t trial_passed; /* what the first present shows */
    _Atomic uint32_t notices;      /* so that a later device counts on */
} history = {PTHREAD_ONCE_INIT, PTHREAD_MUTEX_INITIALIZER};

static void load_history(void)
{
    history.has_file = history_locate(&history.file);
    enum history_state state = history.has_file ? history_load(&history.file, &history.loaded) : HISTORY_ABSENT;
    history.seen = history.saved = history.loaded;
    if (state == HISTORY_OUTDATED)
        log_info("the game or unflat has been updated, so the stereo method is chosen anew");
    else if (state == HISTORY_DAMAGED)
        log_info("%s is damaged, so the stereo method is chosen anew", history.file.path);
}

void method_save(void)
{
    if (history.seen == history.saved)
        return;
    pthread_mutex_lock(&history.saving);
    const uint32_t seen = history.seen;
    if (seen != history.saved && history.has_file && !history_add(&history.file, seen))
        log_warn_once("cannot save %s, so the next start chooses the stereo method anew: %s", history.file.path,
                      strerror(errno));
    history.saved = seen;
    pthread_mutex_unlock(&history.saving);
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
    return plan;
}

void method_begin_trial(const struct start_plan *plan)
{
    history.trial_passed |= plan->trial_passed;
    history.seen |= plan->trial;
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
    ladder_init(&method->ladder, options()->stereo_method,
                lacks_headset ? LADDER_NO_HEADSET : device->instance->plan.untouched, has_features, history.seen);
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
        device->method.noted |= SEEN_LASTING_FAULT;
}

bool method_lack_memory(struct device *device)
{
    if (options()->stereo_method == STEREO_METHOD_GEOMETRY) {
        log_warn_once("video memory is short for two eyes, but `stereo_method = geometry` is kept");
        return false;
    }
    device->method.noted |= SEEN_NO_MEMORY;
    atomic_compare_exchange_strong(&device->method.rung, &(uint32_t){RUNG_GEOMETRY}, RUNG_DEPTH);
    history.seen |= SEEN_NO_MEMORY;
    method_save();
    return true;
}

static void log_status(struct method *method, uint64_t number, bool is_remembered)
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
                 is_remembered ? " (in an earlier run)" : "");
    method->has_logged = true;
    method->logged = *status;
}

struct ladder_status method_end_frame(struct device *device, uint64_t number, struct ladder_frame *frame)
{
    struct method *method = &device->method;
    const struct ladder_status drawn = method->ladder.status;
    log_status(method, number,
               device->instance->plan.untouched && drawn.cause != LADDER_CHOSEN && drawn.cause != LADDER_NO_HEADSET);
    frame->now_ns = clock_now_ns();
    frame->chosen = options()->stereo_method;
    frame->lacks_memory = method->noted & SEEN_NO_MEMORY;
    frame->uses_features = method->noted & SEEN_FEATURES_USED;
    frame->misses_draws = method->noted & SEEN_LASTING_FAULT;
    ladder_step(&method->ladder, frame);
    method->rung = method->ladder.rung;
    history.seen |= method->ladder.seen | history.trial_passed;
    history.notices = method->ladder.status.notices;
    log_status(method, number + 1, false);
    if (frame->is_found_wrong && drawn.cause == LADDER_CHOSEN && !method->has_logged_finding) {
        method->has_logged_finding = true;
        log_warn("the eyes were found wrong, but `stereo_method` names this method, so it is kept");
    }
    return drawn;
}
