#include "vulkan/queue/capture.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "classify/saved.h"
#include "ipc/control.h"
#include "vulkan/queue/capture_extras.h"

#include <string.h>

#define FRAMES 4
/* Games record a frame or two ahead, and those commands have not had each draw classified. */
#define LEAD_IN_FRAMES 3
#define PICTURES_WAIT_NS WHOLE_SECONDS(10)

enum capture_phase {
    CAPTURE_IDLE,
    CAPTURE_WANTED, /* the next present gives it a device */
    CAPTURE_LEADING_IN,
    CAPTURE_RECORDING,
    CAPTURE_WANTS_PICTURES,
    CAPTURE_AWAITS_PICTURES,
    CAPTURE_ENDED,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    _Atomic enum capture_phase phase;
    struct device *_Atomic presenter; /* the last, while it exists */

    struct device *device; /* NULL once it is gone */
    struct capture capture;
    uint32_t lead_in_frames, frames, shown_frames;
    struct dump *pictures;
} recorder = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void enter(enum capture_phase phase)
{
    recorder.phase = phase;
    if (recorder.device)
        recorder.device->inference.is_captured = phase == CAPTURE_LEADING_IN || phase == CAPTURE_RECORDING;
    pthread_cond_broadcast(&recorder.changed);
}

static void await(enum capture_phase phase, int64_t wait_ns)
{
    const struct timespec limit = timespec_from_ns(clock_now_ns() + wait_ns);
    while (recorder.phase < phase &&
           pthread_cond_clockwait(&recorder.changed, &recorder.lock, CLOCK_MONOTONIC, &limit) == 0) {
    }
}

static bool take_picture(void *capture, const char *name, const void *data, size_t size)
{
    const enum capture_section_kind kind = text_ends_with(name, ".png") ? SECTION_PICTURE : SECTION_TEXT;
    return capture_add(capture, kind, name, &(struct section_part){data, size}, 1);
}

/* Returns "", or why there is no capture. */
static const char *record(struct capture *capture)
{
    pthread_mutex_lock(&recorder.lock);
    recorder.lead_in_frames = recorder.frames = recorder.shown_frames = 0;
    enter(CAPTURE_WANTED);
    await(CAPTURE_WANTS_PICTURES, WHOLE_SECONDS(CONTROL_CAPTURE_WAIT_S) - PICTURES_WAIT_NS);
    if (recorder.phase == CAPTURE_RECORDING && recorder.frames)
        enter(CAPTURE_WANTS_PICTURES);
    if (recorder.phase >= CAPTURE_WANTS_PICTURES)
        await(CAPTURE_ENDED, PICTURES_WAIT_NS);
    const char *refusal = "it shows too few frames. It may be minimised, paused or loading";
    if (recorder.phase == CAPTURE_ENDED)
        refusal = recorder.device ? "there is no memory for its frames" : "it has closed its device";
    enter(CAPTURE_ENDED);
    *capture = recorder.capture;
    struct dump *pictures = recorder.pictures;
    /* The lock keeps the device alive. */
    if (recorder.frames && recorder.device) {
        capture_add_device(capture, recorder.device);
        refusal = "";
    }
    recorder.capture = (struct capture){0};
    recorder.pictures = NULL;
    recorder.device = NULL;
    enter(CAPTURE_IDLE);
    pthread_mutex_unlock(&recorder.lock);

    if (!*refusal && !(pictures && dump_give_files(pictures, &(struct dump_sink){take_picture, capture})))
        log_warn("the capture lacks its pictures");
    if (pictures)
        dump_destroy(pictures);
    return refusal;
}

static void serve(const char *request, int connection)
{
    if (strcmp(request, CONTROL_CAPTURE) != 0) {
        control_send_text(connection, "it runs another version of unflat");
        return;
    }
    struct capture capture;
    log_info("a capture was asked for");
    const char *refusal = record(&capture);
    if (*refusal)
        log_warn("cannot capture the game: %s", refusal);
    else
        capture_add_process(&capture);
    if (control_send_text(connection, refusal) && !*refusal && !capture_write(&capture, control_send, &connection))
        log_warn("the capture was not taken: %m");
    capture_finish(&capture);
}

static bool is_playing(void)
{
    return recorder.presenter != NULL;
}

static void start_listening(void)
{
    static const struct control_calls calls = {is_playing, serve};
    control_listen(&calls);
}

bool capture_present(struct device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (UNLIKELY(recorder.presenter != device)) {
        recorder.presenter = device;
        pthread_once(&once, start_listening);
    }
    if (LIKELY(recorder.phase != CAPTURE_WANTED && recorder.phase != CAPTURE_WANTS_PICTURES))
        return false;
    pthread_mutex_lock(&recorder.lock);
    const bool wants_pictures = recorder.phase == CAPTURE_WANTS_PICTURES && recorder.device == device;
    if (wants_pictures) {
        enter(CAPTURE_AWAITS_PICTURES);
    } else if (recorder.phase == CAPTURE_WANTED) {
        recorder.device = device;
        enter(CAPTURE_LEADING_IN);
    }
    pthread_mutex_unlock(&recorder.lock);
    return wants_pictures;
}

void capture_take_pictures(struct dump *dump)
{
    pthread_mutex_lock(&recorder.lock);
    if (recorder.phase == CAPTURE_AWAITS_PICTURES) {
        recorder.pictures = dump;
        enter(CAPTURE_ENDED);
    } else {
        dump_destroy(dump);
    }
    pthread_mutex_unlock(&recorder.lock);
}

static void lead_in(const struct solver *solver)
{
    const bool is_last = ++recorder.lead_in_frames == LEAD_IN_FRAMES;
    if (!saved_add_model(&recorder.capture, &solver->model) ||
        (is_last && !saved_add_start(&recorder.capture, &solver->facts.present, solver->voter.stereo)))
        enter(CAPTURE_ENDED);
    else if (is_last)
        enter(CAPTURE_RECORDING);
}

static void record_frame(const struct solver *solver, uint64_t number)
{
    const bool added = saved_add_frame(&recorder.capture, number, &solver->facts, &solver->model);
    if (added)
        recorder.frames++;
    if (added && solver->facts.present.shown)
        recorder.shown_frames++;
    if (!added || recorder.shown_frames == FRAMES || recorder.frames == SAVED_MAX_FRAMES)
        enter(CAPTURE_WANTS_PICTURES);
}

void capture_frame(struct device *device, const struct solver *solver, uint64_t number)
{
    if (LIKELY(!device->inference.is_captured))
        return;
    pthread_mutex_lock(&recorder.lock);
    if (recorder.device == device && recorder.phase == CAPTURE_LEADING_IN)
        lead_in(solver);
    else if (recorder.device == device && recorder.phase == CAPTURE_RECORDING)
        record_frame(solver, number);
    pthread_mutex_unlock(&recorder.lock);
}

void capture_forget(struct device *device)
{
    pthread_mutex_lock(&recorder.lock);
    struct device *expected = device;
    atomic_compare_exchange_strong(&recorder.presenter, &expected, NULL);
    if (recorder.device == device) {
        recorder.device = NULL;
        enter(CAPTURE_ENDED);
    }
    pthread_mutex_unlock(&recorder.lock);
}
