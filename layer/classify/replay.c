#include "classify/replay.h"

#include "base/util.h"
#include "classify/classify.h"
#include "classify/describe.h"
#include "classify/pass_context.h"
#include "classify/vote.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LISTED_DIFFERENCES 20
#define DEGREES (180 / M_PI)

/* One command buffer, as it was recorded. */
struct replayed_commands {
    struct classifier classifier;
    bool lacks_model; /* it was recorded with one that the capture does not have */
};

struct replay {
    /* Each has the generation that it had in the game, by which the facts name it. The first is empty, as a game's is
     * when it starts, and the last is the current one. */
    struct model models[1 + SAVED_MAX_MODELS + SAVED_MAX_FRAMES];
    uint32_t model_count;
    struct frame_graph graph;
    struct stereo *stereo;
    struct eye_block block;
    struct present_facts last_present;
    struct replay_totals *totals;

    /* Of the current frame. */
    struct replayed_commands primary, secondary, *current;
    struct accesses accesses;
    uint64_t number;
    uint32_t differences, kept;
    FILE *notes;
};

const char *replay_check(const struct capture *capture)
{
    uint32_t counts[SECTION_KIND_COUNT] = {0};
    for (uint32_t i = 0; i < capture->count; i++) {
        const struct capture_section *section = &capture->sections[i];
        counts[section->kind]++;
        if (section->kind == SECTION_MODEL && !saved_read_model(section, &(struct model){0}))
            return "a model in it is impossible";
        if (section->kind == SECTION_START && !saved_read_start(section, &(struct saved_start){0}))
            return "its starting camera is impossible";
        if (section->kind == SECTION_FRAME && !saved_read_frame(section, &(struct saved_frame){0}))
            return "a frame in it has impossible facts";
    }
    if (counts[SECTION_MODEL] > SAVED_MAX_MODELS || counts[SECTION_FRAME] > SAVED_MAX_FRAMES)
        return "it has more models or frames than a capture can";
    if (!counts[SECTION_MODEL] || !counts[SECTION_FRAME] || !capture_find(capture, SECTION_START, ""))
        return "it lacks its frames, or what they start from";
    return NULL;
}

__attribute__((format(printf, 2, 3))) static void note_difference(struct replay *replay, const char *format, ...)
{
    if (++replay->differences > MAX_LISTED_DIFFERENCES)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(replay->notes, "DIFFERS in frame %" PRIu64 ": ", replay->number);
    (void)vfprintf(replay->notes, format, arguments);
    (void)fputc('\n', replay->notes);
    va_end(arguments);
}

static struct model *current_model(struct replay *replay)
{
    return &replay->models[replay->model_count - 1];
}

static void choose_model(struct replay *replay, uint32_t generation)
{
    const struct model *found = NULL;
    for (uint32_t i = 0; i < replay->model_count; i++)
        if (replay->models[i].state.generation == generation)
            found = &replay->models[i];
    replay->current->lacks_model |= !found;
    replay->current->classifier.model = found ? found : current_model(replay);
}

/* Whether a decision that differs may replace the game's. Without the model that it came from, the game's stands. */
static bool replaces(struct replay *replay, bool differs)
{
    if (differs && replay->current->lacks_model)
        replay->kept++;
    return differs && !replay->current->lacks_model;
}

static void settle(struct replay *replay, const char *what, uint64_t vertex, uint64_t fragment,
                   struct verdict *recorded, struct verdict now)
{
    replay->totals->verdicts++;
    if (!replaces(replay, memcmp(recorded, &now, sizeof now) != 0))
        return;
    const struct pass_facts *pass = &replay->current->classifier.pass;
    const char *detail = recorded->role == now.role && recorded->reason == now.reason ? ", with other details" : "";
    note_difference(replay, "%s %016" PRIx64 " %016" PRIx64 " was %s (%s), and is now %s (%s)%s", what, vertex,
                    fragment, describe_role(pass, recorded), describe_reason(recorded), describe_role(pass, &now),
                    describe_reason(&now), detail);
    *recorded = now;
}

static void classify_draws_again(struct replay *replay, struct fact *fact)
{
    const struct draw_facts *draw = &fact->draw.facts;
    /* The first of like draws may change what the classifier knows. After the second, nothing does. */
    for (uint32_t i = 0; i < MIN(fact->count, 2); i++) {
        struct verdict verdict = classify_draw(&replay->current->classifier, draw, &replay->accesses);
        if (i > 0 && fact->draw.verdict.opens_write)
            return;
        settle(replay, "draw", draw->vertex, draw->fragment, &fact->draw.verdict, verdict);
        replay->accesses.count = 0;
    }
}

static void begin_again(struct replay *replay, const struct begin_facts *begin)
{
    replay->current = begin->secondary ? &replay->secondary : &replay->primary;
    replay->current->lacks_model = false;
    classify_begin(&replay->current->classifier);
}

static void end_secondary_again(struct replay *replay)
{
    struct classifier *primary = &replay->primary.classifier;
    replay->primary.lacks_model |= replay->secondary.lacks_model;
    replay->current = &replay->primary;
    classify_secondary(primary, &replay->secondary.classifier);
}

/* As recording does. */
static void classify_again(struct replay *replay, struct fact *fact)
{
    struct classifier *classifier = &replay->current->classifier;
    switch ((enum fact_kind)fact->kind) {
    case FACT_BEGIN:
        begin_again(replay, &fact->begin);
        break;
    case FACT_PASS:
        choose_model(replay, fact->pass.model_generation);
        classify_pass(classifier, &fact->pass);
        break;
    case FACT_ACCESS:
        replay->accesses.all[replay->accesses.count++] = fact->access;
        return;
    case FACT_DRAW:
        classify_draws_again(replay, fact);
        break;
    case FACT_CLEAR:
        settle(replay, "clear", 0, 0, &fact->clear.verdict, classify_clear(classifier, &fact->clear.facts));
        break;
    case FACT_HUD:
        if (replaces(replay, fact->hud.turned != classify_turns_hud(classifier))) {
            note_difference(replay, "which way up the HUD is drawn");
            fact->hud.turned = !fact->hud.turned;
        }
        break;
    case FACT_SECONDARY_END:
        end_secondary_again(replay);
        break;
    case FACT_SUSPEND:
        if (replaces(replay, fact->suspend.context != pass_context_of(classifier))) {
            note_difference(replay, "what a suspended pass has drawn");
            fact->suspend.context = pass_context_of(classifier);
        }
        break;
    case FACT_DISPATCH:
        choose_model(replay, fact->dispatch.facts.model_generation);
        settle(replay, "compute", fact->dispatch.facts.shader, 0, &fact->dispatch.verdict,
               classify_dispatch(classifier, &fact->dispatch.facts, &replay->accesses));
        break;
    case FACT_TRANSFER:
        choose_model(replay, fact->transfer.model_generation);
        classify_transfer(classifier, &fact->transfer);
        break;
    case FACT_SAMPLE:
    case FACT_ANSWER:
    case FACT_KIND_COUNT:
        break;
    }
    replay->accesses.count = 0;
}

static const float *signature_of(const struct present_facts *present)
{
    return present->stereo ? present->signature : NULL;
}

static void vote_again(struct replay *replay, struct voter *voter, struct sample_facts *sample,
                       const struct frame_facts *frame)
{
    const struct sample_reading recorded = sample->reading;
    voter->signature = signature_of(&replay->last_present);
    vote_sample(voter, sample, &frame->matrices[sample->matrices]);
    /* Off screen, a draw is set against the camera as of the submit before its own, which may be in either frame. */
    if (voter->pass.kind != SPIRV_PASS_SCALED && sample->reading.view != recorded.view) {
        voter->signature = signature_of(&frame->present);
        vote_sample(voter, sample, &frame->matrices[sample->matrices]);
    }
    const struct sample_reading *now = &sample->reading;
    const bool has_same_vote = now->weight == recorded.weight && now->upside_down == recorded.upside_down;
    if (now->view != recorded.view || !has_same_vote)
        note_difference(replay, "the reading of the matrices of pipeline %016" PRIx64, sample->pipeline);
}

/* The world's scale comes from depth, which a capture lacks. */
static void fill_block(struct replay *replay, const struct present_facts *present)
{
    const struct stereo_eyes eyes = {.world_scale = present->world_scale, .check = true};
    stereo_fill_block(replay->stereo, &eyes, &replay->block);
}

static void elect_again(struct replay *replay, struct frame_facts *frame, struct stereo_frame *camera)
{
    struct present_facts *present = &frame->present;
    fill_block(replay, present);
    stereo_end_frame(replay->stereo, camera);
    const float *signature = replay->block.cameras[0].signature;
    bool differs = camera->has_camera != present->has_camera;
    /* Another processor may round otherwise. */
    for (size_t i = 0; camera->has_camera && i < 2; i++)
        differs |= fabsf(signature[i] - present->signature[i]) > EYE_SIGNATURE_TOLERANCE;
    if (differs) {
        note_difference(replay, "the camera that was elected");
        present->has_camera = camera->has_camera;
        memcpy(present->signature, signature, sizeof present->signature);
    }
    if (present->has_camera)
        vote_end(replay->stereo, frame);
    replay->last_present = *present;
}

static void print_heading(FILE *stream, const struct saved_frame *frame, const struct stereo_frame *camera)
{
    const struct present_facts *present = &frame->facts.present;
    if (!present->shown) {
        (void)fprintf(stream, "Commands that no present followed\n");
        return;
    }
    (void)fprintf(stream, "Frame %" PRIu64 ": %s, ", frame->number, present->stereo ? "stereo" : "flat");
    if (present->has_camera)
        (void)fprintf(stream, "with a camera of %.1f x %.1f degrees\n", camera->game_fov[0] * DEGREES,
                      camera->game_fov[1] * DEGREES);
    else
        (void)fprintf(stream, "with no camera\n");
}

static void end_notes(struct replay *replay)
{
    if (replay->differences > MAX_LISTED_DIFFERENCES)
        (void)fprintf(replay->notes, "DIFFERS in frame %" PRIu64 ": %u more\n", replay->number,
                      replay->differences - MAX_LISTED_DIFFERENCES);
    if (replay->kept)
        (void)fprintf(replay->notes,
                      "Kept in frame %" PRIu64 ": %u verdicts of commands that were recorded before the capture\n",
                      replay->number, replay->kept);
    replay->totals->differences += replay->differences;
}

/* `stream` is NULL if the frame is not to be described. */
static bool replay_frame(struct replay *replay, struct saved_frame *frame, FILE *stream)
{
    struct frame_facts *facts = &frame->facts;
    struct model *model = current_model(replay);
    struct voter voter = {replay->stereo, model};
    replay->number = frame->number;
    replay->differences = replay->kept = replay->accesses.count = 0;
    for (struct fact *fact = facts->facts; fact < facts->facts + facts->count; fact++) {
        classify_again(replay, fact);
        if (fact->kind == FACT_SAMPLE)
            vote_again(replay, &voter, &fact->sample, facts);
        else
            vote_follow(&voter, fact);
    }
    struct stereo_frame camera = {0};
    if (facts->present.shown)
        elect_again(replay, facts, &camera);

    struct model *next = &replay->models[replay->model_count++];
    if (!model_copy(next, model))
        return false;
    const struct solution solution = solve(next, facts, &replay->graph);
    next->state.generation = frame->generation;
    if (saved_digest(next) != frame->digest)
        note_difference(replay, "the model that was solved");
    if (stream) {
        replay->totals->frames++;
        print_heading(stream, frame, &camera);
        describe_frame(stream, facts, &replay->graph, &solution);
    }
    end_notes(replay);
    return true;
}

/* A frame's differences are found before it can be described, and are printed after. */
static bool replay_section(struct replay *replay, const struct capture_section *section, uint64_t number, FILE *stream)
{
    struct saved_frame frame;
    char *notes = NULL;
    size_t size = 0;
    if (!saved_read_frame(section, &frame) || !(replay->notes = open_memstream(&notes, &size)))
        return false;
    const bool is_described = !number || frame.number == number;
    bool done = replay_frame(replay, &frame, is_described ? stream : NULL);
    done = fclose(replay->notes) == 0 && done;
    if (done)
        (void)fprintf(stream, "%s%s", notes, is_described ? "\n" : "");
    free(notes);
    return done;
}

static bool resume(struct replay *replay, const struct capture *capture)
{
    struct saved_start start;
    struct model model;
    replay->model_count = 1;
    for (const struct capture_section *each = capture->sections; each < capture->sections + capture->count; each++)
        if (each->kind == SECTION_MODEL &&
            !(saved_read_model(each, &model) && model_copy(&replay->models[replay->model_count++], &model)))
            return false;
    replay->primary.classifier.model = replay->secondary.classifier.model = current_model(replay);
    replay->current = &replay->primary;
    replay->stereo = stereo_create();
    if (!replay->stereo || !saved_read_start(capture_find(capture, SECTION_START, ""), &start))
        return false;
    if (start.has_camera)
        stereo_resume(replay->stereo, &start.camera);
    replay->last_present = start.present;
    fill_block(replay, &start.present);
    return true;
}

bool replay_frames(struct capture *capture, uint64_t number, FILE *stream, struct replay_totals *totals)
{
    struct replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return false;
    replay->totals = totals;
    bool done = resume(replay, capture);
    for (uint32_t i = 0; done && i < capture->count; i++)
        if (capture->sections[i].kind == SECTION_FRAME)
            done = replay_section(replay, &capture->sections[i], number, stream);
    for (uint32_t i = 0; i < replay->model_count; i++)
        model_finish(&replay->models[i]);
    frame_graph_finish(&replay->graph);
    stereo_destroy(replay->stereo);
    free(replay);
    return done;
}
