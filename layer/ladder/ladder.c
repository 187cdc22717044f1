#include "ladder/ladder.h"

#include "base/units.h"

/* A faulty frame is shown flat, so a short spell is worth sitting out: a loading screen's, or a pipeline's first use.
 * Both must have passed, as one frame may take a second. */
#define SPELL_NS MILLISECONDS(500)
#define SPELL_FRAMES 10
/* A gap of this length ends a spell. */
#define SPELL_GAP_NS MILLISECONDS(400)
/* Short spells that keep coming would switch between 3D and the screen for ever. */
#define MOST_FAULT_SPELLS 3
#define FAULT_SPELLS_FORGOTTEN_NS WHOLE_SECONDS(60)
/* A use in a later level still counts, so this need only get past the first frames. */
#define IDLE_FEATURES_FRAMES 60

static void spell_step(struct spell *spell, bool holds, int64_t now_ns)
{
    if (!holds) {
        if (now_ns - spell->last_ns >= SPELL_GAP_NS)
            spell->frames = 0;
        return;
    }
    if (!spell->frames++)
        spell->start_ns = now_ns;
    spell->last_ns = now_ns;
}

static bool spell_lasts(const struct spell *spell)
{
    return spell->frames >= SPELL_FRAMES && spell->last_ns - spell->start_ns >= SPELL_NS;
}

static bool starts_untouched(uint32_t seen)
{
    return seen & (SEEN_WRONG_PICTURE | SEEN_FAULT_AGAIN | SEEN_NO_MEMORY | SEEN_FEATURES_USED);
}

static struct ladder_status status_of_auto(const struct ladder *ladder)
{
    const enum ladder_cause geometry = ladder->failed[RUNG_GEOMETRY], depth = ladder->failed[RUNG_DEPTH];
    if (ladder->misses_draws && !geometry)
        return (struct ladder_status){RUNG_GEOMETRY, LADDER_MISSING_DRAWS, .restart_helps = true};
    if (!geometry && ladder->lacks_camera && !depth)
        return (struct ladder_status){RUNG_DEPTH, LADDER_NO_CAMERA};
    if (!geometry)
        return (struct ladder_status){RUNG_GEOMETRY, LADDER_BEST};
    if (depth)
        return (struct ladder_status){RUNG_SCREEN, depth, !ladder->untouched && starts_untouched(ladder->seen)};
    return (struct ladder_status){RUNG_DEPTH, ladder->misses_draws ? LADDER_MISSING_DRAWS : geometry,
                                  ladder->misses_draws};
}

static void choose(struct ladder *ladder, enum option_stereo_method chosen)
{
    struct ladder_status status = {RUNG_DEPTH, LADDER_CHOSEN};
    if (chosen == STEREO_METHOD_AUTO)
        status = status_of_auto(ladder);
    else if (chosen == STEREO_METHOD_GEOMETRY && ladder->untouched)
        status = (struct ladder_status){RUNG_DEPTH, LADDER_UNTOUCHED, .restart_helps = true};
    else if (chosen == STEREO_METHOD_GEOMETRY)
        status.rung = RUNG_GEOMETRY;
    status.notices = ladder->status.notices;
    ladder->status = status;
}

/* Returns whether it is news. */
static bool see(struct ladder *ladder, uint32_t seen)
{
    const bool is_news = !(ladder->seen & seen);
    ladder->seen |= seen;
    return is_news;
}

void ladder_init(struct ladder *ladder, enum option_stereo_method chosen, enum ladder_cause untouched,
                 bool has_features, uint32_t seen)
{
    *ladder = (struct ladder){.seen = seen, .untouched = untouched, .has_features = has_features && !untouched};
    if (ladder->has_features) {
        ladder->untouched = LADDER_FEATURES;
        ladder->status.notices = see(ladder, SEEN_FEATURES_ENABLED);
    }
    ladder->failed[RUNG_GEOMETRY] = untouched == LADDER_CHOSEN ? LADDER_UNTOUCHED : ladder->untouched;
    choose(ladder, chosen);
}

static void fail(struct ladder *ladder, enum rung rung, enum ladder_cause cause)
{
    if (rung == RUNG_SCREEN || ladder->failed[rung])
        return;
    ladder->failed[rung] = cause;
    ladder->fault = (struct spell){0};
    ladder->fault_spells = 0;
    /* Frames without a camera just go back to the screen, where they would have been. */
    if (ladder->failed[RUNG_GEOMETRY])
        ladder->status.notices++;
    if (rung == RUNG_DEPTH) {
        if (ladder->failed[RUNG_GEOMETRY] == LADDER_FAULT)
            see(ladder, SEEN_FAULT_AGAIN);
    } else if (cause == LADDER_FAULT) {
        see(ladder, ladder->seen & SEEN_FAULT ? SEEN_FAULT_AGAIN : SEEN_FAULT);
    } else {
        see(ladder, cause == LADDER_NO_MEMORY ? SEEN_NO_MEMORY : SEEN_WRONG_PICTURE);
    }
}

static bool faults_persist(struct ladder *ladder, const struct ladder_frame *frame)
{
    /* A menu is on the screen in any case. */
    const bool holds = frame->has_fault && frame->is_watched && (frame->has_camera || frame->has_depth_alone);
    if (frame->now_ns - ladder->fault.last_ns > FAULT_SPELLS_FORGOTTEN_NS)
        ladder->fault_spells = 0;
    if (holds && !ladder->fault.frames)
        ladder->fault_spells++;
    spell_step(&ladder->fault, holds, frame->now_ns);
    return spell_lasts(&ladder->fault) || ladder->fault_spells >= MOST_FAULT_SPELLS;
}

/* A title screen may have no camera where the game has one, so this is no failure of geometry, and is not kept. */
static void follow_camera(struct ladder *ladder, const struct ladder_frame *frame)
{
    spell_step(&ladder->no_camera, frame->has_depth_alone && frame->is_watched, frame->now_ns);
    if (frame->has_camera)
        ladder->no_camera = (struct spell){0};
    ladder->lacks_camera = !frame->has_camera && (ladder->lacks_camera || spell_lasts(&ladder->no_camera));
}

static void follow_features(struct ladder *ladder, const struct ladder_frame *frame)
{
    if (frame->uses_features) {
        see(ladder, SEEN_FEATURES_USED);
        if (!ladder->untouched && !ladder->misses_draws) {
            ladder->misses_draws = true;
            ladder->status.notices++;
        }
    } else if (ladder->has_features && (frame->has_camera || frame->has_depth_alone) &&
               ++ladder->frames_in_3d == IDLE_FEATURES_FRAMES) {
        see(ladder, SEEN_FEATURES_IDLE);
    }
}

static void step_auto(struct ladder *ladder, const struct ladder_frame *frame)
{
    const enum rung rung = ladder->status.rung;
    follow_features(ladder, frame);
    follow_camera(ladder, frame);
    if (frame->is_found_wrong)
        fail(ladder, rung, LADDER_WRONG_PICTURE);
    else if (faults_persist(ladder, frame))
        fail(ladder, rung, LADDER_FAULT);
    if (frame->lacks_memory)
        fail(ladder, RUNG_GEOMETRY, LADDER_NO_MEMORY);
}

void ladder_step(struct ladder *ladder, const struct ladder_frame *frame)
{
    if (frame->chosen == STEREO_METHOD_AUTO)
        step_auto(ladder, frame);
    choose(ladder, frame->chosen);
    if (ladder->status.cause == LADDER_NO_CAMERA && see(ladder, SEEN_NO_CAMERA))
        ladder->status.notices++;
}
