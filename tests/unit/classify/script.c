#include "script.h"

#include "classify/pass_context.h"
#include "classify/vote.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SCALED (TRAIT_EYES | TRAIT_SCALED)

static const struct image_facts images[IMAGE_NAMES] = {
    [WINDOW] = {WINDOW, 320, 240, SCALED | TRAIT_WINDOW_SIZED | TRAIT_SWAPCHAIN},
    [A] = {A, 320, 240, SCALED | TRAIT_WINDOW_SIZED},
    [B] = {B, 320, 240, SCALED | TRAIT_WINDOW_SIZED},
    [C] = {C, 320, 240, SCALED | TRAIT_WINDOW_SIZED},
    [DEPTH] = {DEPTH, 320, 240, SCALED | TRAIT_WINDOW_SIZED | TRAIT_DEPTH | TRAIT_PAIRED},
    [HALF] = {HALF, 160, 120, SCALED},
    [HALF_DEPTH] = {HALF_DEPTH, 160, 120, SCALED | TRAIT_DEPTH},
    [UNSCALED] = {UNSCALED, 700, 700, TRAIT_EYES},
    [SINGLE] = {SINGLE, 700, 700},
};

struct playing {
    struct stage *stage;
    struct voter voter;
    const struct step *steps;
    bool has_hud;
};

static void add(struct playing *playing, struct fact fact)
{
    vote_follow(&playing->voter, &fact);
    assert_non_null(facts_add(&playing->stage->facts, &fact));
}

static void end_pass(struct playing *playing)
{
    bool turned = playing->has_hud && classify_turns_hud(&playing->stage->classifier);
    playing->stage->turns_hud |= turned;
    if (playing->has_hud)
        add(playing, (struct fact){FACT_HUD, .hud = {turned}});
    playing->has_hud = false;
}

static void begin_buffer(struct playing *playing)
{
    classify_begin(&playing->stage->classifier);
    add(playing, (struct fact){FACT_BEGIN});
}

static void begin_pass(struct playing *playing, const struct step *step)
{
    const struct image_facts *target = &images[step->image ? step->image : step->other];
    struct pass_facts pass = {
        .colour = images[step->image],
        .depth = images[step->other],
        .width = target->width,
        .height = target->height,
        .kind = target->traits & TRAIT_EYES ? SPIRV_PASS_OFFSCREEN : SPIRV_PASS_SINGLE,
        .has_colour = step->image,
        .has_depth = step->other,
        .loads_colour = step->kind == STEP_LOAD,
        .loads_depth = step->kind == STEP_LOAD,
        .can_hold_hud = step->image && target->traits & TRAIT_WINDOW_SIZED,
    };
    if (target->traits & TRAIT_SCALED)
        pass.kind = SPIRV_PASS_SCALED;
    classify_pass(&playing->stage->classifier, &pass);
    add(playing, (struct fact){FACT_PASS, .pass = pass});
}

static void resume_pass(struct playing *playing)
{
    struct classifier *classifier = &playing->stage->classifier;
    struct pass_facts pass = classifier->pass;
    add(playing, (struct fact){FACT_SUSPEND, .suspend = {pass_context_of(classifier)}});
    begin_buffer(playing);
    pass.loads_colour = pass.loads_depth = pass.resumes = true;
    classify_pass(classifier, &pass);
    add(playing, (struct fact){FACT_PASS, .pass = pass});
}

static void sample(struct playing *playing, const struct draw_facts *draw, const struct verdict *verdict, bool is_2d)
{
    static const struct spirv_matrices perspective = {{{{1.3f}, {0, -1.7f}, {0, 0, -1.001f, -0.1f}, {0, 0, -1}}}, 1};
    static const struct spirv_matrices orthographic = {{{{0.1f}, {0, 0.1f}, {0, 0, 0.1f}, {0, 0, 0, 1}}}, 1};
    struct sample_facts facts = {draw->pipeline, .draw_count = 1, .viewport = {draw->viewport[0], draw->viewport[1]},
                                 .writes_depth = draw->writes_depth, .taken_for_3d = verdict->unclipped};
    const struct spirv_matrices *matrices = is_2d ? &orthographic : &perspective;
    vote_sample(&playing->voter, &facts, matrices);
    assert_non_null(facts_add_sample(&playing->stage->facts, &facts, matrices));
    if (facts.reading.view == VIEW_PERSPECTIVE && playing->voter.pass.depth.id == DEPTH)
        playing->stage->world_upside_down = facts.reading.upside_down;
}

static struct draw_facts draw_facts_of(const struct playing *playing, const struct step *step)
{
    const struct pass_facts *pass = &playing->stage->classifier.pass;
    uint64_t shader = step->shader ? step->shader : 100 + step->kind;
    bool is_solid = step->kind == STEP_WORLD || step->kind == STEP_CASTER;
    bool has_matrix = is_solid || step->kind == STEP_GLASS;
    bool tested = has_matrix || step->kind == STEP_TESTED_2D || step->given;
    return (struct draw_facts){
        shader,
        shader,
        shader,
        .viewport = {step->small ? 64 : pass->width, step->small ? 64 : pass->height},
        .depth_range = {0, 1},
        .role = NO_ROLE,
        .position = has_matrix    ? SPIRV_POSITION_MATRIX
                    : step->given ? SPIRV_POSITION_GIVEN
                                  : SPIRV_POSITION_FLAT,
        .cover = step->small ? COVER_SMALL : COVER_WHOLE,
        .depth_test = tested,
        .tested = tested,
        .writes_depth = is_solid,
        .writes_colour = true,
        .blends = step->kind == STEP_GLASS || step->kind == STEP_2D,
    };
}

static void bind(struct playing *playing, struct accesses *accesses, struct access_facts access, uint64_t shader)
{
    if (!access.image.id)
        return;
    if (access.kind == ACCESS_READ && !classify_follows(&playing->stage->classifier, &access.image, shader))
        return;
    accesses->all[accesses->count++] = access;
    add(playing, (struct fact){FACT_ACCESS, .access = access});
}

static struct verdict draw(struct playing *playing, const struct step *step)
{
    struct classifier *classifier = &playing->stage->classifier;
    struct draw_facts facts = draw_facts_of(playing, step);
    struct accesses accesses = {0};
    if (classify_needs_images(classifier, &facts))
        bind(playing, &accesses, (struct access_facts){images[step->image], ACCESS_READ}, facts.fragment);
    struct verdict verdict = classify_draw(classifier, &facts, &accesses);
    uint32_t ticket = verdict.asks ? (uint32_t)(step - playing->steps) + 1 : 0;
    add(playing, (struct fact){FACT_DRAW, 1, .draw = {facts, verdict, ticket}});
    if (verdict.votes)
        sample(playing, &facts, &verdict, step->kind == STEP_CASTER);
    playing->has_hud |= verdict.to_hud;
    return verdict;
}

static struct verdict clear(struct playing *playing, const struct step *step)
{
    struct clear_facts facts = {step->kind != STEP_CLEAR_DEPTH, step->kind != STEP_CLEAR_PART,
                                step->kind == STEP_CLEAR_PART};
    struct verdict verdict = classify_clear(&playing->stage->classifier, &facts);
    add(playing, (struct fact){FACT_CLEAR, .clear = {facts, verdict}});
    playing->has_hud |= verdict.hud_only;
    return verdict;
}

static void transfer(struct playing *playing, struct transfer_facts facts)
{
    classify_transfer(&playing->stage->classifier, &facts);
    add(playing, (struct fact){FACT_TRANSFER, .transfer = facts});
}

static struct verdict dispatch(struct playing *playing, const struct step *step)
{
    struct dispatch_facts facts = {99, NO_ROLE};
    struct accesses accesses = {0};
    bind(playing, &accesses, (struct access_facts){images[step->other], ACCESS_WRITE}, facts.shader);
    bind(playing, &accesses, (struct access_facts){images[step->image], ACCESS_READ}, facts.shader);
    struct verdict verdict = classify_dispatch(&playing->stage->classifier, &facts, &accesses);
    add(playing, (struct fact){FACT_DISPATCH, .dispatch = {facts, verdict}});
    return verdict;
}

static struct verdict play_step(struct playing *playing, const struct step *step)
{
    if (step->kind >= STEP_WORLD && step->kind <= STEP_EFFECT)
        return draw(playing, step);
    if (step->kind >= STEP_CLEAR && step->kind <= STEP_CLEAR_PART)
        return clear(playing, step);
    end_pass(playing);
    if (step->kind == STEP_COMPUTE)
        return dispatch(playing, step);
    if (step->kind == STEP_BUFFER)
        begin_buffer(playing);
    else if (step->kind == STEP_RESUME)
        resume_pass(playing);
    else if (step->kind == STEP_COPY)
        transfer(playing,
                 (struct transfer_facts){images[step->image], images[step->other], SOURCE_IMAGE, true, step->turned});
    else if (step->kind == STEP_UPLOAD)
        transfer(playing, (struct transfer_facts){.to = images[step->image], SOURCE_UPLOAD, true});
    else
        begin_pass(playing, step);
    return (struct verdict){0};
}

static void answer(struct stage *stage, const struct step *steps)
{
    stage->answer_count = 0;
    for (const struct edge *edge = stage->graph.edges; edge < stage->graph.edges + stage->graph.edge_count; edge++)
        if (edge->ticket)
            stage->answers[stage->answer_count++] =
                (struct fact){FACT_ANSWER, .answer = {edge->key, steps[edge->ticket - 1].turned ? SPIRV_TURNED_OVER
                                                                                                : SPIRV_SAME_WAY_UP}};
}

void stage_play(struct stage *stage, const struct step *steps, const struct model *recorded_with)
{
    struct playing playing = {stage, {stereo_create(), &stage->model}, steps};
    assert_non_null(playing.voter.stereo);
    stage->classifier.model = recorded_with ? recorded_with : &stage->model;
    stage->turns_hud = false;
    facts_reset(&stage->facts);
    begin_buffer(&playing);
    for (const struct step *step = steps; step->kind != STEP_END; step++)
        stage->verdicts[step - steps] = play_step(&playing, step);
    end_pass(&playing);
    for (uint32_t i = 0; i < stage->answer_count; i++)
        add(&playing, stage->answers[i]);
    struct stereo_frame camera;
    stereo_end_frame(playing.voter.stereo, &camera);
    stage->facts.present =
        (struct present_facts){.shown = true, .has_camera = camera.has_camera, .stereo = true, .live = true};
    stage->solution = solve(&stage->model, &stage->facts, &stage->graph);
    answer(stage, steps);
    stereo_destroy(playing.voter.stereo);
}

void stage_finish(struct stage *stage)
{
    model_finish(&stage->model);
    facts_finish(&stage->facts);
    frame_graph_finish(&stage->graph);
}
