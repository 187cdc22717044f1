/* Joins the choice of stereo method (ladder/ladder.h) to a device, the log and the user's cache. */
#pragma once

#include "ladder/ladder.h"
#include "ladder/start.h"

struct device;

struct method {
    struct ladder ladder; /* under the frame lock, like the next two */
    struct ladder_status logged;
    bool has_logged, has_logged_finding;
    _Atomic uint32_t rung;  /* enum rung */
    _Atomic uint32_t noted; /* enum seen */
};

/* For a new instance. Goes by what was known as the process began, so that all of its instances agree. */
struct start_plan method_plan(enum engine_kind engine);
/* An extension has been hidden from the game that it may not start without. May wait for the disk. */
void method_begin_trial(const struct start_plan *plan);

/* Whether a device may have extensions that geometry cannot carry. */
bool method_allows_features(void);
/* Whether the kind of device is still to be chosen. */
bool method_is_open(const struct device *device);
/* Before the device is created. Decides `device->untouched`. */
void method_init(struct device *device, bool has_features, bool lacks_headset);
/* For the next frame. Any thread. */
enum rung method_rung(const struct device *device);

/* The game has recorded a command that geometry cannot carry. Any thread; takes no lock. */
void method_note_features(struct device *device);
/* A draw is left out, which an untouched device would make. The same. */
void method_note_missing_draw(struct device *device);
/* Gives up geometry for lack of memory, from the next frame on and for the next start, unless the user has chosen
 * that method. Any thread. It waits for the disk, as the game may be about to end. */
void method_lack_memory(struct device *device);

/* With the frame lock. Fills in what `frame` says of time, options and the notes above. Returns the status that the
 * frame was drawn under. */
struct ladder_status method_end_frame(struct device *device, uint64_t number, struct ladder_frame *frame);
/* Before the game may end. Waits for the disk, if a frame has brought news that is not there yet. */
void method_save(void);
