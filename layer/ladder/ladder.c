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
#define FAULT_SPELLS_FORGOTTEN_NS WHOLE_SECONDS(10)
/* The flat screen for longer than this is worth a word to the player, and another kind of start. */
#define LONG_FLAT_NS WHOLE_SECONDS(2)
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

static bool is_held_flat_for(const struct ladder *ladder, int64_t duration_ns)
{
    const struct spell *fault = &ladder->fault;
    return ladder->is_held_flat && spell_lasts(fault) && fault->last_ns - fault->start_ns >= duration_ns;
}

static struct ladder_status status_of_auto(const struct ladder *ladder)
{
    const enum ladder_cause geometry = ladder->failed[RUNG_GEOMETRY], depth = ladder->failed[RUNG_DEPTH];
    if (geometry && depth)
        return (struct ladder_status){RUNG_SCREEN, depth, !ladder->untouched};
    if (geometry)
        return (struct ladder_status){RUNG_DEPTH, geometry};
    if (ladder->lacks_camera && !depth)
        return (struct ladder_status){RUNG_DEPTH, LADDER_NO_CAMERA};
    return (struct ladder_status){RUNG_GEOMETRY, LADDER_BEST};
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
    ladder->rung = status.rung;
    if (chosen == STEREO_METHOD_AUTO && is_held_flat_for(ladder, SPELL_NS))
        status = (struct ladder_status){RUNG_SCREEN, LADDER_FAULT, !ladder->untouched};
    if (chosen == STEREO_METHOD_AUTO && ladder->misses_draws)
        status = (struct ladder_status){status.rung, LADDER_MISSING_DRAWS, .restart_helps = true};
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

static uint32_t bit_of(const struct ladder_status *status)
{
    _Static_assert((RUNG_SCREEN + 1) * LADDER_CAUSE_COUNT <= 32, "each status has a bit");
    /* Its sentence is the same on each rung. */
    const uint32_t rung = status->cause == LADDER_MISSING_DRAWS ? RUNG_GEOMETRY : status->rung;
    return 1u << (rung * LADDER_CAUSE_COUNT + status->cause);
}

/* Once in a run. What the next start would only repeat is told once for the game. */
static void tell(struct ladder *ladder)
{
    const enum ladder_cause cause = ladder->status.cause;
    const bool is_step = cause != LADDER_BEST && cause != LADDER_CHOSEN && cause != LADDER_UNTOUCHED;
    const bool may_pass = cause == LADDER_FAULT && ladder->status.rung != ladder->rung && !ladder->has_seen_fault;
    if (!is_step || may_pass || ladder->told & bit_of(&ladder->status))
        return;
    ladder->told |= bit_of(&ladder->status);
    if (cause == LADDER_NO_CAMERA)
        ladder->status.notices += see(ladder, SEEN_NO_CAMERA);
    else if (cause == LADDER_FEATURES)
        ladder->status.notices += see(ladder, SEEN_FEATURES_ENABLED);
    else
        ladder->status.notices++;
}

void ladder_init(struct ladder *ladder, enum option_stereo_method chosen, enum ladder_cause untouched,
                 bool has_features, uint32_t seen)
{
    *ladder = (struct ladder){.seen = seen, .untouched = untouched, .has_features = has_features && !untouched};
    if (ladder->has_features)
        ladder->untouched = LADDER_FEATURES;
    ladder->failed[RUNG_GEOMETRY] = untouched == LADDER_CHOSEN ? LADDER_UNTOUCHED : ladder->untouched;
    choose(ladder, chosen);
    if (untouched)
        ladder->told = bit_of(&ladder->status);
}

static void fail(struct ladder *ladder, enum rung rung, enum ladder_cause cause)
{
    if (rung != RUNG_SCREEN && !ladder->failed[rung])
        ladder->failed[rung] = cause;
}

static void see_fault(struct ladder *ladder)
{
    if (!ladder->has_seen_fault && !ladder->untouched)
        see(ladder, ladder->seen & SEEN_FAULT ? SEEN_LASTING_FAULT : SEEN_FAULT);
    ladder->has_seen_fault = true;
}

/* A faulty frame is flat, which is right. Where depth would be no better, geometry may come back when it is over. */
static void follow_faults(struct ladder *ladder, const struct ladder_frame *frame)
{
    /* A menu is on the screen in any case. */
    const bool matters = frame->is_watched && (frame->has_camera || frame->has_depth_alone);
    const bool holds = matters && (frame->has_fault || frame->has_eye_fault);
    if (frame->now_ns - ladder->fault.last_ns > FAULT_SPELLS_FORGOTTEN_NS)
        ladder->fault_spells = 0;
    if (holds && !ladder->fault.frames)
        ladder->fault_spells++;
    spell_step(&ladder->fault, holds, frame->now_ns);
    ladder->is_held_flat = ladder->fault.frames && (ladder->is_held_flat || (matters && frame->has_fault));

    const bool recurs = ladder->fault_spells >= MOST_FAULT_SPELLS;
    if (recurs || (spell_lasts(&ladder->fault) && !ladder->is_held_flat)) {
        fail(ladder, RUNG_GEOMETRY, LADDER_FAULT);
        if (ladder->is_held_flat)
            fail(ladder, RUNG_DEPTH, LADDER_FAULT);
        see_fault(ladder);
        ladder->fault = (struct spell){0};
        ladder->fault_spells = 0;
    } else if (is_held_flat_for(ladder, LONG_FLAT_NS)) {
        see_fault(ladder);
    }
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
        ladder->misses_draws |= !ladder->untouched;
    } else if (ladder->has_features && (frame->has_camera || frame->has_depth_alone) &&
               ++ladder->frames_in_3d == IDLE_FEATURES_FRAMES) {
        see(ladder, SEEN_FEATURES_IDLE);
    }
}

static void step_auto(struct ladder *ladder, const struct ladder_frame *frame)
{
    follow_features(ladder, frame);
    follow_camera(ladder, frame);
    follow_faults(ladder, frame);
    if (frame->misses_draws) {
        ladder->misses_draws = true;
        see(ladder, SEEN_LASTING_FAULT);
    }
    if (frame->is_found_wrong) {
        fail(ladder, ladder->rung, LADDER_WRONG_PICTURE);
        see(ladder, ladder->rung == RUNG_GEOMETRY ? SEEN_WRONG_PICTURE : 0);
    }
    if (frame->lacks_memory) {
        fail(ladder, RUNG_GEOMETRY, LADDER_NO_MEMORY);
        see(ladder, SEEN_NO_MEMORY);
    }
}

void ladder_step(struct ladder *ladder, const struct ladder_frame *frame)
{
    if (frame->chosen == STEREO_METHOD_AUTO)
        step_auto(ladder, frame);
    choose(ladder, frame->chosen);
    tell(ladder);
}
