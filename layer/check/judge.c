/* Each test lets the cells vote. A cell abstains unless one hypothesis fits it clearly better than another, so plain
 * walls, fog, darkness and a still head decide nothing. tests/unit/check/test_judge.c has a case for each threshold. */
#include "check/judge.h"

#include "base/util.h"

#include <math.h>
#include <stddef.h>

/* Residuals and contrasts, of 255. */
#define LEAST_CONTRAST 3.0F  /* dithering and banding have less */
#define LEAST_LEAD 1.5F      /* of the hypothesis that wins */
#define UNCHANGED 0.5F       /* the memory of a sample is rounded */
#define LEAST_MISMATCH 8.0F  /* film grain and sparkles stay below */
#define GROSS_MISMATCH 32.0F /* and smooth things, such as a glare */
/* Of the cell's contrast. Between unrelated pictures the residual is as large as the contrast. */
#define MATCH 0.35F
#define CLOSE_MATCH 0.2F
#define MISMATCH 0.6F
#define WINNING 0.45F /* of the loser's residual */

#define DARKER 0.75F           /* times as bright. A vignette does that on one side of the picture alone */
#define LEAST_EDGES 3          /* samples. A vignette has contrast, but no edges */
#define SILHOUETTE 1.5F        /* the nearest sample's inverse depth over the farthest's */
#define SILHOUETTE_PER_M 0.05F /* and their difference, or it shows no parallax */
#define LEAST_LIT 16           /* samples of a cell */
#define LEAST_STUCK 3          /* the same */

enum ballot {
    ABSTAINS,
    AGAINST,
    FOR
};

struct tally {
    unsigned votes[3];
};

static float best_of(const struct check_cell *cell, int first, int count)
{
    float best = CHECK_NOT_COMPARED;
    for (int i = first; i < first + count; i++)
        best = fminf(best, cell->residuals[i]);
    return best;
}

/* Glass, water and particles match at another depth than the buffer's, which is no fault. */
static float at_any_depth(const struct check_cell *cell)
{
    return fminf(best_of(cell, STEREO_AT_DEPTH, 2), best_of(cell, STEREO_SEARCHED, STEREO_SEARCHED_COUNT));
}

static float as_tracked(const struct check_cell *cell)
{
    return best_of(cell, MOTION_WITH_WORLD, 3);
}

static bool matches(float residual, const struct check_patch *patch)
{
    return patch->contrast >= LEAST_CONTRAST && residual < MATCH * patch->contrast;
}

static bool beats(float winner, float loser, const struct check_patch *patch)
{
    return matches(winner, patch) && loser < CHECK_NOT_COMPARED && winner < WINNING * loser &&
           winner < loser - LEAST_LEAD;
}

static enum ballot contest(float wrong, float right, const struct check_patch *patch)
{
    return beats(wrong, right, patch) ? FOR : beats(right, wrong, patch) ? AGAINST : ABSTAINS;
}

static bool has_edges(const struct check_cell *cell)
{
    return cell->counts[COUNT_EDGES] >= LEAST_EDGES;
}

/* Only there is the colour sure to be at the buffer's depth: a lake may show nothing but the sky. */
static bool has_silhouette(const struct check_patch *patch)
{
    return patch->nearest > SILHOUETTE * patch->farthest && patch->nearest > patch->farthest + SILHOUETTE_PER_M;
}

static enum ballot is_black_in_other_eye(const struct check_cell *cell)
{
    uint32_t lit = cell->counts[COUNT_LIT];
    return lit < LEAST_LIT ? ABSTAINS : 4 * cell->counts[COUNT_BLACK] >= lit ? FOR : AGAINST;
}

static enum ballot is_darker_in_other_eye(const struct check_cell *cell)
{
    return cell->counts[COUNT_LIT] < LEAST_LIT ? ABSTAINS : cell->gain < DARKER ? FOR : AGAINST;
}

static enum ballot is_unchanged(const struct check_cell *cell)
{
    float residual = cell->residuals[MOTION_SAME_PIXEL];
    if (residual == CHECK_NOT_COMPARED || cell->before.contrast < LEAST_CONTRAST)
        return ABSTAINS;
    return residual < UNCHANGED ? FOR : residual > LEAST_LEAD ? AGAINST : ABSTAINS;
}

static enum ballot is_in_same_pixel(const struct check_cell *cell)
{
    return has_edges(cell) ? contest(cell->residuals[STEREO_SAME_PIXEL], at_any_depth(cell), &cell->now) : ABSTAINS;
}

static enum ballot lacks_disparity(const struct check_cell *cell)
{
    float without = cell->residuals[STEREO_AT_INFINITY];
    /* Wherever it is, as the depth may be what is wrong. */
    if (beats(at_any_depth(cell), without, &cell->now))
        return AGAINST;
    return has_silhouette(&cell->now) && beats(without, cell->residuals[STEREO_AT_DEPTH], &cell->now) ? FOR : ABSTAINS;
}

static enum ballot has_stuck_samples(const struct check_cell *cell)
{
    return cell->counts[COUNT_STUCK] >= LEAST_STUCK                ? FOR
           : cell->residuals[STEREO_AT_DEPTH] < CHECK_NOT_COMPARED ? AGAINST
                                                                   : ABSTAINS;
}

/* At the rim of what the eyes share, a near thing is outside the other's view. */
static bool is_wholly_searched(const struct check_cell *cell)
{
    return cell->residuals[STEREO_SEARCHED + STEREO_SEARCHED_COUNT - 1] < CHECK_NOT_COMPARED;
}

static enum ballot is_where_nothing_can_be(const struct check_cell *cell)
{
    float wrong = fminf(cell->residuals[STEREO_INVERTED], best_of(cell, STEREO_IMPOSSIBLE, STEREO_IMPOSSIBLE_COUNT));
    enum ballot ballot = contest(wrong, at_any_depth(cell), &cell->now);
    return ballot == FOR && !is_wholly_searched(cell) ? ABSTAINS : ballot;
}

static enum ballot is_not_in_other_eye(const struct check_cell *cell)
{
    float residual = at_any_depth(cell), contrast = cell->now.contrast;
    if (cell->residuals[STEREO_AT_DEPTH] == CHECK_NOT_COMPARED)
        return ABSTAINS;
    if (residual > MISMATCH * contrast && residual > (has_edges(cell) ? LEAST_MISMATCH : GROSS_MISMATCH))
        return is_wholly_searched(cell) ? FOR : ABSTAINS;
    return contrast >= LEAST_CONTRAST && residual < MISMATCH * contrast ? AGAINST : ABSTAINS;
}

static enum ballot outnumbers_aligned(const struct check_cell *cell, int rival)
{
    uint32_t aligned = cell->counts[COUNT_ALIGNED], other = cell->counts[rival];
    return other > aligned ? FOR : aligned > other ? AGAINST : ABSTAINS;
}

/* Where the camera's motion is misjudged, little matches. So a wrong pose must explain the picture well. */
static enum ballot contest_in_time(float wrong, float right, const struct check_patch *patch)
{
    bool is_unexplained =
        wrong < CHECK_NOT_COMPARED && patch->contrast >= LEAST_CONTRAST && wrong > CLOSE_MATCH * patch->contrast;
    return is_unexplained ? AGAINST : contest(wrong, right, patch);
}

static enum ballot turns_wrongly(const struct check_cell *cell, int rival)
{
    return has_edges(cell) ? contest_in_time(cell->residuals[rival], as_tracked(cell), &cell->before) : ABSTAINS;
}

/* A step moves a colour by its depth, so that must be known. */
static enum ballot steps_wrongly(const struct check_cell *cell, int rival)
{
    bool is_at_depth = has_silhouette(&cell->before) ||
                       beats(cell->residuals[STEREO_AT_DEPTH], cell->residuals[STEREO_AT_INFINITY], &cell->now);
    return is_at_depth ? contest_in_time(cell->residuals[rival], best_of(cell, MOTION_WITH_WORLD, 2), &cell->before)
                       : ABSTAINS;
}

enum electorate {
    BOTH_EYES,
    WITH_DEPTH, /* without it, what one eye cannot see behind a near thing looks like a fault */
    ONE_EYE,    /* the cells of one eye are for it, and those of the other against */
};

static const struct test {
    enum ipc_finding finding;
    enum electorate electorate;
    unsigned least_cells; /* that are for it; or against, to rule it out */
    float least_share;    /* of the cells that vote */
    enum ballot (*vote)(const struct check_cell *cell);
    /* Or each of several rivals has an election of its own, since a fault would be the same one in every cell. */
    enum ballot (*vote_on)(const struct check_cell *cell, int rival);
    int first_rival, rival_count;
    bool explains_nothing;
} tests[] = {
    {IPC_FINDING_BLACK_EYE, ONE_EYE, 6, 0.2F, is_black_in_other_eye},
    {IPC_FINDING_BLACK_EYE, ONE_EYE, 24, 0.75F, is_darker_in_other_eye},
    {IPC_FINDING_STALE_EYE, ONE_EYE, 8, 0.9F, is_unchanged},
    {IPC_FINDING_REPEATED_EYE, BOTH_EYES, 8, 0.85F, is_in_same_pixel},
    {IPC_FINDING_REPEATED_EYE, BOTH_EYES, 8, 0.85F, lacks_disparity},
    {IPC_FINDING_HUD_IN_EYES, WITH_DEPTH, 3, 0, has_stuck_samples},
    {IPC_FINDING_WRONG_DEPTH, BOTH_EYES, 8, 0.4F, is_where_nothing_can_be},
    {IPC_FINDING_WRONG_DEPTH, WITH_DEPTH, 12, 0.2F, is_not_in_other_eye, .explains_nothing = true},
    {IPC_FINDING_WRONG_DEPTH, BOTH_EYES, 16, 0.7F, .vote_on = outnumbers_aligned, COUNT_TURNED_OVER, 1},
    /* By chance half of the cells are for this one. Rain and ripples bring a right picture part of the way there. */
    {IPC_FINDING_WRONG_DEPTH, BOTH_EYES, 20, 0.42F, .vote_on = outnumbers_aligned, COUNT_MISPLACED, 1,
     .explains_nothing = true},
    {IPC_FINDING_NOT_TRACKED, BOTH_EYES, 12, 0.5F, .vote_on = turns_wrongly, MOTION_WRONG_TURN,
     MOTION_WRONG_TURN_COUNT},
    {IPC_FINDING_NOT_TRACKED, BOTH_EYES, 6, 0.6F, .vote_on = steps_wrongly, MOTION_WRONG_STEP, MOTION_WRONG_STEP_COUNT},
};
#define OTHER_EYES_SHARE 0.25F /* at most, of the share in the eye that has the fault */
#define LEAST_RIGHT_CELLS 8

static float share_for(struct tally tally)
{
    return tally.votes[FOR] ? (float)tally.votes[FOR] / (float)(tally.votes[FOR] + tally.votes[AGAINST]) : 0;
}

static bool carries(const struct test *test, struct tally tally)
{
    return tally.votes[FOR] >= test->least_cells && share_for(tally) >= test->least_share;
}

static bool carries_alone(const struct test *test, struct tally eye, struct tally other)
{
    /* An eye that is all black has no cell that could vote. One that has not changed is stale only if the other has. */
    bool other_has_voted = other.votes[AGAINST] >= test->least_cells || test->finding == IPC_FINDING_BLACK_EYE;
    return carries(test, eye) && other_has_voted && share_for(other) <= OTHER_EYES_SHARE * share_for(eye);
}

static enum ballot elect(const struct test *test, int rival, const struct check_evidence *evidence,
                         uint8_t marks[CHECK_CELLS])
{
    if ((test->electorate == WITH_DEPTH && !evidence->has_depth) ||
        (test->electorate == ONE_EYE && !evidence->has_two_views))
        return ABSTAINS;
    struct tally eyes[2] = {0}, both = {0};
    enum ballot votes[CHECK_CELLS];
    for (int i = 0; i < CHECK_CELLS; i++) {
        votes[i] = test->vote ? test->vote(&evidence->cells[i]) : test->vote_on(&evidence->cells[i], rival);
        eyes[CHECK_EYE_OF(i)].votes[votes[i]]++;
        both.votes[votes[i]]++;
    }
    bool is_carried = test->electorate == ONE_EYE
                          ? carries_alone(test, eyes[0], eyes[1]) || carries_alone(test, eyes[1], eyes[0])
                          : carries(test, both);
    for (int i = 0; is_carried && i < CHECK_CELLS; i++)
        marks[i] |= votes[i] == FOR ? CHECK_BIT(test->finding) : 0;
    return is_carried ? FOR : both.votes[AGAINST] >= test->least_cells ? AGAINST : ABSTAINS;
}

static enum ballot run_test(const struct test *test, const struct check_evidence *evidence, uint8_t marks[CHECK_CELLS])
{
    enum ballot outcome = elect(test, test->first_rival, evidence, marks);
    for (int i = 1; i < test->rival_count && outcome != FOR; i++) {
        enum ballot next = elect(test, test->first_rival + i, evidence, marks);
        outcome = next == ABSTAINS ? outcome : next;
    }
    return outcome;
}

static bool is_right(const struct check_cell *cell, const struct check_evidence *evidence)
{
    if (evidence->has_two_views)
        return matches(at_any_depth(cell), &cell->now);
    return outnumbers_aligned(cell, COUNT_MISPLACED) == AGAINST || matches(as_tracked(cell), &cell->before);
}

void check_judge(const struct check_evidence *evidence, struct check_look *look)
{
    *look = (struct check_look){0};
    unsigned explained = 0;
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        enum ballot outcome = run_test(&tests[i], evidence, look->cells);
        look->found |= outcome == FOR ? CHECK_BIT(tests[i].finding) : 0;
        explained |= outcome == FOR && !tests[i].explains_nothing ? CHECK_BIT(tests[i].finding) : 0;
        look->ruled_out |= outcome == AGAINST ? CHECK_BIT(tests[i].finding) : 0;
    }
    look->ruled_out &= ~look->found;
    look->unexplained = look->found & ~explained;

    unsigned right_cells = 0;
    for (int i = 0; i < CHECK_CELLS; i++) {
        if (!is_right(&evidence->cells[i], evidence))
            continue;
        look->cells[i] |= CHECK_BIT(IPC_FINDING_RIGHT);
        right_cells++;
    }
    if (!look->found && right_cells >= LEAST_RIGHT_CELLS)
        look->found = CHECK_BIT(IPC_FINDING_RIGHT);
}

enum ipc_finding check_first_finding(unsigned findings)
{
    static const enum ipc_finding order[] = {IPC_FINDING_BLACK_EYE,   IPC_FINDING_STALE_EYE,   IPC_FINDING_REPEATED_EYE,
                                             IPC_FINDING_NOT_TRACKED, IPC_FINDING_WRONG_DEPTH, IPC_FINDING_HUD_IN_EYES,
                                             IPC_FINDING_RIGHT};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (findings & CHECK_BIT(order[i]))
            return order[i];
    return IPC_FINDING_NONE;
}
