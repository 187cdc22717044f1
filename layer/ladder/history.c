/* The names in brackets are rows of tests/unit/ladder/test_start.c. */
#include "ladder/history.h"

#include "base/util.h"
#include "ladder/status.h"

/* From this weight on, a few runs do without [one wrong picture]. */
#define PAUSE_WEIGHT 2
#define PAUSE_RUNS 3
/* From this one on, all do [a wrong picture twice]. */
#define FINAL_WEIGHT 4
/* A game that has long been right is not paused for one wrong picture [an alarm after long play]. */
#define LEAST_WEIGHT (-1)

/* A run counts once, by the first of these that it has seen. */
static const struct failure {
    uint32_t seen;
    enum ladder_cause cause;
    int32_t weight;
    bool always_pauses; /* the game cannot be played on, so the next start must differ */
} failures[] = {
    {SEEN_NO_MEMORY, LADDER_NO_MEMORY, PAUSE_WEIGHT, true},
    {SEEN_MISSING_DRAWS, LADDER_FAULT, PAUSE_WEIGHT, true},
    {SEEN_WRONG_PICTURE, LADDER_WRONG_PICTURE, PAUSE_WEIGHT},
    /* Its frames were flat, not wrong, and the per-game cache mends many in the next run [one fault]. */
    {SEEN_FAULT, LADDER_FAULT, 1},
    {0},
};

static const struct failure *worst_of(uint32_t seen)
{
    const struct failure *failure = failures;
    while (failure->seen && !(failure->seen & seen))
        failure++;
    return failure;
}

static void add_weight(struct setback *setback, int32_t weight)
{
    *setback = (struct setback){MIN(setback->weight + weight, FINAL_WEIGHT)};
}

static void learn_of_geometry(struct history *history, uint32_t before, uint32_t now)
{
    struct setback *geometry = &history->geometry;
    /* Draws that are left out would be again, however long the game is right before it gets to them. */
    if (now & ~before & SEEN_LONG_RIGHT && !(history->seen & SEEN_MISSING_DRAWS))
        geometry->weight = MAX(geometry->weight - 1, LEAST_WEIGHT);
    const struct failure *counted = worst_of(before), *worst = worst_of(now);
    if (worst == counted)
        return;
    add_weight(geometry, worst->weight - counted->weight);
    if (worst->always_pauses)
        geometry->weight = MAX(geometry->weight, PAUSE_WEIGHT);
    history->cause = worst->cause;
}

void history_learn(struct history *history, uint32_t before, uint32_t now)
{
    const uint32_t news = now & ~before, passed = SEEN_ESSENTIAL_PASSED | SEEN_CARRIED_PASSED;
    if (news & SEEN_UNTOUCHED_PLAY) {
        history->geometry.runs_since++;
        history->hiding.runs_since++;
    }
    learn_of_geometry(history, before, now);
    /* Another process of this start may have counted it. */
    if (news & SEEN_FAILED_TRIAL && history->seen & SEEN_TRIAL)
        add_weight(&history->hiding, PAUSE_WEIGHT);
    if (news & passed)
        history->hiding = (struct setback){0};
    history->seen |= news;
    if (news & (SEEN_FAILED_TRIAL | passed))
        history->seen &= ~(uint32_t)SEEN_TRIAL;
}

bool setback_holds(const struct setback *setback)
{
    return setback->weight >= FINAL_WEIGHT || (setback->weight >= PAUSE_WEIGHT && setback->runs_since < PAUSE_RUNS);
}
