#include "ladder/ladder.h"

#include "base/units.h"
#include "base/util.h"

/* A faulty frame is shown flat, so a short spell is worth sitting out: a loading screen's, or a pipeline's first use.
 * Both must have passed, as one frame may take a second. */
#define SPELL_NS MILLISECONDS(500)
#define SPELL_FRAMES 10
/* A gap of this length ends a spell. */
#define SPELL_GAP_NS MILLISECONDS(400)
/* What keeps coming would switch the picture for ever. One time is forgotten each minute, so three in half a minute
 * are too many, and so is more than one a minute for long. */
#define FORGET_ONE_NS WHOLE_SECONDS(60)
#define MOST_UNFORGOTTEN_NS (5 * FORGET_ONE_NS / 2)
/* The flat screen for longer than this is worth a word to the player, and another kind of start. */
#define LONG_FLAT_NS WHOLE_SECONDS(2)
/* A use in a later level still counts, so this need only get past the first frames. */
#define IDLE_FEATURES_FRAMES 60
#define LONG_RIGHT_NS WHOLE_SECONDS(10 * 60)
#define UNTOUCHED_PLAY_NS WHOLE_SECONDS(60)
/* A longer wait for a frame is no play. */
#define LONGEST_FRAME_NS WHOLE_SECONDS(1)

/* Counts one more time. */
static bool is_too_often(int64_t *forgotten_ns, int64_t now_ns)
{
    *forgotten_ns = MAX(*forgotten_ns, now_ns) + FORGET_ONE_NS;
    return *forgotten_ns - now_ns > MOST_UNFORGOTTEN_NS;
}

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

static bool may_start_otherwise(const struct ladder *ladder)
{
    return !ladder->untouched || ladder->untouched == LADDER_NO_HEADSET;
}

static struct ladder_status status_of_auto(const struct ladder *ladder)
{
    const enum ladder_cause geometry = ladder->failed[RUNG_GEOMETRY], depth = ladder->failed[RUNG_DEPTH];
    if (geometry && depth)
        return (struct ladder_status){RUNG_SCREEN, depth, may_start_otherwise(ladder)};
    if (geometry)
        return (struct ladder_status){RUNG_DEPTH, geometry, geometry == LADDER_NO_HEADSET};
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
    if (chosen == STEREO_METHOD_AUTO && status.rung == RUNG_DEPTH && spell_lasts(&ladder->no_depth))
        status = (struct ladder_status){RUNG_SCREEN, LADDER_NO_DEPTH, may_start_otherwise(ladder)};
    if (chosen == STEREO_METHOD_AUTO && is_held_flat_for(ladder, SPELL_NS))
        status = (struct ladder_status){RUNG_SCREEN, LADDER_FAULT, may_start_otherwise(ladder)};
    if (chosen == STEREO_METHOD_AUTO && ladder->misses_draws)
        status = (struct ladder_status){status.rung, LADDER_MISSING_DRAWS, .restart_helps = true};
    status.notices = ladder->status.notices;
    ladder->status = status;
}

/* Returns whether it is news. */
static bool see(struct ladder *ladder, uint32_t seen)
{
    const bool is_news = !((ladder->known | ladder->seen) & seen);
    ladder->seen |= seen;
    return is_news;
}

static uint64_t bit_of(const struct ladder_status *status)
{
    _Static_assert((RUNG_SCREEN + 1) * LADDER_CAUSE_COUNT <= 64, "each status has a bit");
    /* Its sentence is the same on each rung. */
    const uint32_t rung = status->cause == LADDER_MISSING_DRAWS ? RUNG_GEOMETRY : status->rung;
    return UINT64_C(1) << (rung * LADDER_CAUSE_COUNT + status->cause);
}

/* Once in a run. What the next start would only repeat is told once for the game. */
static void tell(struct ladder *ladder, const struct ladder_frame *frame)
{
    const enum ladder_cause cause = ladder->status.cause;
    const bool is_step = cause != LADDER_BEST && cause != LADDER_CHOSEN && cause != LADDER_UNTOUCHED;
    const bool may_pass = cause == LADDER_FAULT && ladder->status.rung != ladder->rung && !(ladder->seen & SEEN_FAULT);
    const bool is_unseen = cause == LADDER_NO_HEADSET && !frame->is_watched;
    if (!is_step || may_pass || is_unseen || ladder->told & bit_of(&ladder->status))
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
                 bool has_features, uint32_t known)
{
    *ladder = (struct ladder){.known = known, .untouched = untouched, .has_features = has_features && !untouched};
    if (ladder->has_features)
        ladder->untouched = LADDER_FEATURES;
    ladder->failed[RUNG_GEOMETRY] = untouched == LADDER_CHOSEN ? LADDER_UNTOUCHED : ladder->untouched;
    choose(ladder, chosen);
    if (untouched && untouched != LADDER_NO_HEADSET)
        ladder->told = bit_of(&ladder->status);
}

static void fail(struct ladder *ladder, enum rung rung, enum ladder_cause cause)
{
    if (rung != RUNG_SCREEN && !ladder->failed[rung])
        ladder->failed[rung] = cause;
}

/* A faulty frame is flat, which is right. Where depth would be no better, geometry may come back when it is over. */
static void follow_faults(struct ladder *ladder, const struct ladder_frame *frame)
{
    /* A menu is on the screen in any case. */
    const bool matters = frame->is_watched && (frame->has_camera || frame->has_depth_alone);
    const bool holds = matters && (frame->has_fault || frame->has_eye_fault);
    const bool recurs = holds && !ladder->fault.frames && is_too_often(&ladder->faults_forgotten_ns, frame->now_ns);
    spell_step(&ladder->fault, holds, frame->now_ns);
    ladder->is_held_flat = ladder->fault.frames && (ladder->is_held_flat || (matters && frame->has_fault));

    if (recurs || (spell_lasts(&ladder->fault) && !ladder->is_held_flat)) {
        fail(ladder, RUNG_GEOMETRY, LADDER_FAULT);
        if (ladder->is_held_flat)
            fail(ladder, RUNG_DEPTH, LADDER_FAULT);
        see(ladder, SEEN_FAULT);
        ladder->fault = (struct spell){0};
        ladder->faults_forgotten_ns = 0;
    } else if (is_held_flat_for(ladder, LONG_FLAT_NS)) {
        see(ladder, SEEN_FAULT);
    }
}

/* A title screen may have no camera where the game has one, so geometry comes back with it, but not for ever. */
static void follow_camera(struct ladder *ladder, const struct ladder_frame *frame)
{
    spell_step(&ladder->no_camera, frame->has_depth_alone && frame->is_watched, frame->now_ns);
    if (frame->has_camera)
        ladder->no_camera = (struct spell){0};
    const bool returns = frame->has_camera && ladder->lacks_camera && !ladder->failed[RUNG_DEPTH];
    if (returns && is_too_often(&ladder->returns_forgotten_ns, frame->now_ns))
        fail(ladder, RUNG_GEOMETRY, LADDER_NO_CAMERA);
    ladder->lacks_camera = !frame->has_camera && (ladder->lacks_camera || spell_lasts(&ladder->no_camera));
}

/* Once there has been one, what has none is a menu or the like. */
static void follow_depth(struct ladder *ladder, const struct ladder_frame *frame)
{
    ladder->had_depth |= frame->is_from_depth && frame->has_depth;
    if (ladder->had_depth)
        ladder->no_depth = (struct spell){0};
    else if (!spell_lasts(&ladder->no_depth))
        spell_step(&ladder->no_depth, frame->is_from_depth && frame->has_camera, frame->now_ns);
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
    follow_depth(ladder, frame);
    follow_faults(ladder, frame);
    if (frame->misses_draws) {
        ladder->misses_draws = true;
        see(ladder, SEEN_MISSING_DRAWS);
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

/* What lets a later start try geometry again: a run that has done without it, or one in which it was right. */
static void follow_play(struct ladder *ladder, const struct ladder_frame *frame)
{
    ladder->was_wrong |= frame->is_found_wrong || frame->misses_draws;
    const bool is_right = ladder->status.rung == RUNG_GEOMETRY && frame->is_watched && frame->has_camera &&
                          !ladder->was_wrong && !frame->has_fault && !frame->has_eye_fault;
    if (ladder->last_ns && (ladder->untouched || is_right))
        ladder->played_ns += MIN(frame->now_ns - ladder->last_ns, LONGEST_FRAME_NS);
    ladder->last_ns = frame->now_ns;
    if (ladder->played_ns >= (ladder->untouched ? UNTOUCHED_PLAY_NS : LONG_RIGHT_NS))
        see(ladder, ladder->untouched ? SEEN_UNTOUCHED_PLAY : SEEN_LONG_RIGHT);
}

void ladder_step(struct ladder *ladder, const struct ladder_frame *frame)
{
    follow_play(ladder, frame);
    if (frame->chosen == STEREO_METHOD_AUTO)
        step_auto(ladder, frame);
    choose(ladder, frame->chosen);
    tell(ladder, frame);
}

uint32_t ladder_lessons(const struct ladder *ladder)
{
    /* These say something of geometry only where the device was made for it. */
    const uint32_t of_geometry = SEEN_WRONG_PICTURE | SEEN_FAULT | SEEN_MISSING_DRAWS | SEEN_NO_MEMORY;
    return ladder->untouched ? ladder->seen & ~of_geometry : ladder->seen;
}
