#include "base/util.h"
#include "check/report.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* A kind of cell. A residual that is left out is that of unrelated pictures, and -1 is not compared. */
struct kind {
    float contrast;
    bool is_silhouette;
    float residuals[CHECK_HYPOTHESES];
    uint32_t counts[CHECK_COUNTS];
    float dimming; /* 1 - gain */
};
#define EXACT 0.1F
#define SEEN [COUNT_LIT] = 60
#define SHARP SEEN, [COUNT_EDGES] = 10
#define TRACKED [MOTION_WITH_WORLD] = 1

static const struct kind scenery = {20, true, {[STEREO_AT_DEPTH] = 1, TRACKED}, {SHARP}};
static const struct kind darkness = {0.5F};
static const struct kind fog = {2, true, {[STEREO_AT_DEPTH] = 1.9F, [STEREO_SAME_PIXEL] = EXACT}, {SEEN}};
static const struct kind horizon = {
    20,
    false,
    {[STEREO_AT_DEPTH] = 1, [STEREO_AT_INFINITY] = 1, [STEREO_SAME_PIXEL] = EXACT, [STEREO_INVERTED] = EXACT, TRACKED},
    {SHARP}};
static const struct kind glass = {20, true, {[STEREO_SEARCHED + 5] = 4, TRACKED}, {SHARP}};
static const struct kind near_wall = {20, false, {[STEREO_SEARCHED + 3] = 2, TRACKED}, {SHARP}};
static const struct kind fence_at_rim = {
    20, false, {[STEREO_SEARCHED + STEREO_SEARCHED_COUNT - 1] = -1, [STEREO_IMPOSSIBLE] = 1, TRACKED}, {SHARP}};
static const struct kind lake = {20, false, {[STEREO_AT_INFINITY] = EXACT, [MOTION_AT_INFINITY] = 1}, {SHARP}};
static const struct kind highlight = {20, false, {[STEREO_AT_DEPTH] = 18, TRACKED}, {SHARP}};
static const struct kind sparkles = {7, false, {[STEREO_AT_DEPTH] = 6}, {SHARP}};
static const struct kind vignette = {25, false, {[STEREO_SAME_PIXEL] = EXACT}, {SEEN}};
static const struct kind cockpit = {20, true, {[STEREO_AT_DEPTH] = 1, [MOTION_WITH_CAMERA] = 1}, {SHARP}};
static const struct kind paused = {
    20, true, {[STEREO_AT_DEPTH] = 1, [MOTION_SAME_PIXEL] = EXACT, [MOTION_WITH_WORLD] = EXACT}, {SHARP}};
static const struct kind hidden = {20, false, {[STEREO_AT_DEPTH] = -1}, {[COUNT_EDGES] = 10}};
static const struct kind rushing = {20, true, {[STEREO_AT_DEPTH] = 1}, {SHARP}};
static const struct kind speck = {20, true, {[STEREO_AT_DEPTH] = 1}, {SHARP, [COUNT_STUCK] = 1}};

static const struct kind lost = {20, true, {TRACKED}, {SHARP, [COUNT_BLACK] = 60}};
static const struct kind dimmed = {20, true, {[STEREO_AT_DEPTH] = 1, TRACKED}, {SHARP}, 0.3F};
static const struct kind stars = {20, false, {[STEREO_AT_DEPTH] = 5}, {SHARP, [COUNT_BLACK] = 30}};
static const struct kind copied = {20, true, {[STEREO_SAME_PIXEL] = EXACT, TRACKED}, {SHARP}};
static const struct kind without_disparity = {20, true, {[STEREO_AT_INFINITY] = EXACT, TRACKED}, {SHARP}};
static const struct kind gauge = {40, true, {[STEREO_AT_DEPTH] = 12}, {SHARP, [COUNT_STUCK] = 12}};
static const struct kind inside_out = {20, true, {[STEREO_AT_DEPTH] = 5, [STEREO_INVERTED] = 1, TRACKED}, {SHARP}};
static const struct kind unrelated = {20, true, {TRACKED}, {SHARP}};
static const struct kind dragged = {20, true, {[STEREO_AT_DEPTH] = 1, [MOTION_WRONG_TURN] = 1}, {SHARP}};
static const struct kind carried = {
    20, true, {[STEREO_AT_DEPTH] = 1, [MOTION_WITH_WORLD] = 4, [MOTION_WRONG_STEP] = 1}, {SHARP}};
static const struct kind yawing = {20, true, {[STEREO_AT_DEPTH] = 1, TRACKED, [MOTION_WRONG_TURN + 3] = 1}, {SHARP}};
static const struct kind floor_carried = {
    20, false, {[STEREO_AT_DEPTH] = 1, [MOTION_WITH_WORLD] = 4, [MOTION_WRONG_STEP] = 1}, {SHARP}};
static const struct kind mirror = {
    20, false, {[STEREO_AT_INFINITY] = 1, [MOTION_WITH_WORLD] = 4, [MOTION_WRONG_STEP] = 1}, {SHARP}};
static const struct kind outline = {20, true, {-1}, {[COUNT_ALIGNED] = 5, [COUNT_TURNED_OVER] = 1}};
static const struct kind stray_outline = {20, true, {-1}, {[COUNT_MISPLACED] = 2}};
static const struct kind turned_outline = {20, true, {-1}, {[COUNT_ALIGNED] = 1, [COUNT_TURNED_OVER] = 5}};

static void fill(struct check_cell *cell, const struct kind *kind)
{
    cell->now = cell->before = (struct check_patch){kind->contrast, 0.3F, kind->is_silhouette ? 0.1F : 0.28F};
    cell->gain = 1 - kind->dimming;
    memcpy(cell->counts, kind->counts, sizeof cell->counts);
    for (int i = 0; i < CHECK_HYPOTHESES; i++) {
        float given = kind->residuals[i];
        cell->residuals[i] = given > 0 ? given : given < 0 ? CHECK_NOT_COMPARED : kind->contrast;
    }
}

enum setting {
    STEREO,
    IN_LEFT_EYE, /* the other eye has the background there too */
    NO_DEPTH,
    ONE_PICTURE,
};

struct picture {
    const char *name;
    const struct kind *background, *part;
    int cells; /* of the part, from the top */
    enum ipc_finding finding;
    enum setting setting;
};

static void judge(const struct picture *picture, struct check_look *look)
{
    static struct check_cell cells[CHECK_CELLS];
    for (int i = 0; i < CHECK_CELLS; i++) {
        bool is_part = i < picture->cells && (picture->setting != IN_LEFT_EYE || CHECK_EYE_OF(i) == 0);
        fill(&cells[i], is_part ? picture->part : picture->background);
    }
    check_judge(&(struct check_evidence){cells, picture->setting != ONE_PICTURE, picture->setting != NO_DEPTH}, look);
}

static void judge_all(const struct picture *pictures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct check_look look;
        judge(&pictures[i], &look);
        if (check_first_finding(look.found) != pictures[i].finding)
            fail_msg("%s: %s", pictures[i].name, check_finding_name(check_first_finding(look.found)));
    }
}

static void right_pictures_pass(void **state)
{
    (void)state;
    static const struct picture pictures[] = {
        {"scenery", &scenery, NULL, 0, IPC_FINDING_RIGHT},
        {"a fade to black", &darkness, NULL, 0, IPC_FINDING_NONE},
        {"a candle in the dark", &darkness, &scenery, 4, IPC_FINDING_NONE},
        {"fog", &fog, NULL, 0, IPC_FINDING_NONE},
        {"nothing but a horizon", &horizon, NULL, 0, IPC_FINDING_RIGHT},
        {"a view through glass", &glass, NULL, 0, IPC_FINDING_RIGHT},
        {"a fence that leaves the other eye's view", &horizon, &fence_at_rim, 80, IPC_FINDING_RIGHT},
        {"a lake that mirrors the sky", &lake, NULL, 0, IPC_FINDING_RIGHT},
        {"highlights", &scenery, &highlight, 40, IPC_FINDING_RIGHT},
        {"sparkling water", &scenery, &sparkles, 200, IPC_FINDING_RIGHT},
        {"a vignette on a plain wall", &vignette, NULL, 0, IPC_FINDING_NONE},
        {"a vignette on scenery", &scenery, &dimmed, 128, IPC_FINDING_RIGHT, IN_LEFT_EYE},
        {"a cockpit", &scenery, &cockpit, 220, IPC_FINDING_RIGHT},
        {"a still head in a still world", &paused, NULL, 0, IPC_FINDING_RIGHT},
        {"stars that twinkle in either eye", &stars, NULL, 0, IPC_FINDING_RIGHT},
        {"a wall before one eye", &scenery, &hidden, 256, IPC_FINDING_RIGHT, IN_LEFT_EYE},
        {"the same with no depth", &scenery, &unrelated, 200, IPC_FINDING_RIGHT, NO_DEPTH},
        {"chance likenesses", &scenery, &speck, 30, IPC_FINDING_RIGHT},
        {"a crosshair", &scenery, &gauge, 1, IPC_FINDING_RIGHT},
        {"a train that keeps pace with the head's turn", &scenery, &dragged, 60, IPC_FINDING_RIGHT},
        {"the same while an inverted pitch would not show", &yawing, &dragged, 60, IPC_FINDING_RIGHT},
        {"a mirror, which has no parallax", &horizon, &mirror, 200, IPC_FINDING_RIGHT},
        {"a camera whose motion is misjudged", &rushing, &dragged, 60, IPC_FINDING_RIGHT},
        {"a backdrop beside things, with no depth", &scenery, &gauge, 8, IPC_FINDING_RIGHT, NO_DEPTH},
        {"right eyes with a wrong depth", &near_wall, &without_disparity, 40, IPC_FINDING_RIGHT},
        {"a picture with its depth, in the rain", &outline, &stray_outline, 100, IPC_FINDING_RIGHT, ONE_PICTURE},
        {"a few stray outlines in a plain one", &darkness, &stray_outline, 18, IPC_FINDING_NONE, ONE_PICTURE},
        {"a lake that mirrors outlines", &outline, &turned_outline, 128, IPC_FINDING_RIGHT, ONE_PICTURE},
    };
    judge_all(pictures, COUNT_OF(pictures));
}

static void faults_are_named(void **state)
{
    (void)state;
    static const struct picture pictures[] = {
        {"a black eye", &darkness, &lost, 256, IPC_FINDING_BLACK_EYE, IN_LEFT_EYE},
        {"a third of one", &scenery, &lost, 86, IPC_FINDING_BLACK_EYE, IN_LEFT_EYE},
        {"a darker eye", &scenery, &dimmed, 256, IPC_FINDING_BLACK_EYE, IN_LEFT_EYE},
        {"a stale eye", &scenery, &paused, 256, IPC_FINDING_STALE_EYE, IN_LEFT_EYE},
        {"a copied eye", &horizon, &copied, 20, IPC_FINDING_REPEATED_EYE},
        {"eyes in one place", &lake, &without_disparity, 20, IPC_FINDING_REPEATED_EYE},
        {"a HUD", &scenery, &gauge, 4, IPC_FINDING_HUD_IN_EYES},
        {"crossed eyes", &horizon, &inside_out, 20, IPC_FINDING_WRONG_DEPTH},
        {"a pass that one eye lacks", &scenery, &unrelated, 100, IPC_FINDING_WRONG_DEPTH},
        {"a world that turns with the head", &cockpit, &dragged, 180, IPC_FINDING_NOT_TRACKED},
        {"a world that moves with it", &horizon, &carried, 20, IPC_FINDING_NOT_TRACKED},
        {"a floor that does", &mirror, &floor_carried, 20, IPC_FINDING_NOT_TRACKED},
        {"depth that is upside down", &outline, &turned_outline, 200, IPC_FINDING_WRONG_DEPTH, ONE_PICTURE},
        {"another picture's depth", &outline, &stray_outline, 128, IPC_FINDING_WRONG_DEPTH, ONE_PICTURE},
    };
    judge_all(pictures, COUNT_OF(pictures));
}

static void only_what_could_have_shown_is_ruled_out(void **state)
{
    (void)state;
    struct check_look look;
    judge(&(struct picture){.background = &darkness}, &look);
    assert_false(look.ruled_out & (CHECK_BIT(IPC_FINDING_BLACK_EYE) | CHECK_BIT(IPC_FINDING_NOT_TRACKED)));
    judge(&(struct picture){.background = &scenery}, &look);
    for (int fault = CHECK_FIRST_FAULT; fault < CHECK_FINDINGS; fault++)
        assert_true(look.ruled_out & CHECK_BIT(fault));
}

static void a_mere_mismatch_is_told_from_a_known_fault(void **state)
{
    (void)state;
    struct check_look look;
    judge(&(struct picture){.background = &scenery, .part = &unrelated, .cells = 100}, &look);
    assert_int_equal(look.unexplained, CHECK_BIT(IPC_FINDING_WRONG_DEPTH));
    judge(&(struct picture){.background = &unrelated, .part = &inside_out, .cells = 100}, &look);
    assert_int_equal(look.unexplained, 0);
}

static void the_map_shows_where(void **state)
{
    (void)state;
    struct check_look look;
    struct check_report report;
    judge(&(struct picture){.background = &scenery, .part = &gauge, .cells = 5}, &look);
    check_report_init(&report, IPC_FINDING_RIGHT, &look);
    assert_int_equal(report.look, IPC_FINDING_HUD_IN_EYES);
    assert_string_equal(report.map[0], "#####+++++++++++");
    assert_string_equal(report.map[CHECK_SIDE - 1], "++++++++++++++++");
    assert_string_equal(check_finding_name(UINT32_MAX), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(right_pictures_pass), cmocka_unit_test(faults_are_named),
                                       cmocka_unit_test(only_what_could_have_shown_is_ruled_out),
                                       cmocka_unit_test(a_mere_mismatch_is_told_from_a_known_fault),
                                       cmocka_unit_test(the_map_shows_where)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
