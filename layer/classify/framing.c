/* The names in brackets are rows of tests/unit/classify/test_framing.c. */
#include "classify/framing.h"

#include "base/util.h"

#include <math.h>

/* A square in a 21:9 window has 43% of it; a split screen's half has 50%, but is not in the middle. */
#define LEAST_BOXED_AREA 0.4f
#define LEAST_WHOLE_AREA 0.6f
/* A viewport may be a pixel or two short of its target. */
#define SPANNING 0.995f
/* Upscalers go down to a third of a side, in a target that may be padded [a third]. */
#define LEAST_CORNER_SIDE 0.25f
/* Each of four players has a quarter of the target [split screen]; a model on the HUD has less. */
#define LEAST_PLAYER_AREA 0.2f
/* Dynamic resolution rounds each side to 8 pixels [rounded]. */
#define ASPECT_TOLERANCE 0.03f

enum cover framing_cover(struct view_rect rect, uint32_t target_width, uint32_t target_height)
{
    float across = rect.width / (float)target_width, down = rect.height / (float)target_height;
    float margin_x = (float)target_width - rect.width - 2 * rect.left;
    float margin_y = (float)target_height - rect.height - 2 * rect.top;
    if (across > SPANNING && down > SPANNING)
        return COVER_WHOLE;
    bool spans = across > SPANNING || down > SPANNING;
    if (fabsf(margin_x) <= 2 && fabsf(margin_y) <= 2 && across * down >= (spans ? LEAST_BOXED_AREA : LEAST_WHOLE_AREA))
        return COVER_BOXED;
    if (rect.left == 0 && rect.top == 0 && fabsf(across - down) < 0.01f && across >= 0.5f)
        return COVER_WHOLE;
    return across * down >= LEAST_WHOLE_AREA ? COVER_BOXED : COVER_SMALL;
}

bool framing_overhangs(struct view_rect rect, uint32_t target_width, uint32_t target_height)
{
    return fminf(rect.left, rect.top) < -1 || rect.left + rect.width > (float)target_width + 1 ||
           rect.top + rect.height > (float)target_height + 1;
}

bool framing_is_corner(struct view_rect rect, uint32_t target_width, uint32_t target_height)
{
    float across = rect.width / (float)target_width, down = rect.height / (float)target_height;
    /* Direct3D 9's translators move the viewport by half a pixel. */
    bool is_anchored = fabsf(rect.left) < 1 && fabsf(rect.top) < 1;
    return is_anchored && fminf(across, down) >= LEAST_CORNER_SIDE && fminf(across, down) < 1;
}

/* A draw, and the pass that it is in. */
struct placed_draw {
    const struct fact *draw;
    const struct pass_facts *pass;
};

struct view_search {
    struct placed_draw now;
    struct placed_draw voted; /* with the heaviest vote */
    float weight;
    struct placed_draw corner; /* the largest solid 3D draw in one */
    bool has_other_player;
};

static float viewport_area(const struct draw_facts *draw)
{
    return fabsf(draw->viewport[0] * draw->viewport[1]);
}

static void consider_draw(struct view_search *search)
{
    const struct draw_facts *draw = &search->now.draw->draw.facts;
    const struct pass_facts *pass = search->now.pass;
    bool is_solid_3d = draw->tested && draw->writes_depth && draw->position == SPIRV_POSITION_MATRIX;
    if (!is_solid_3d || pass->kind != SPIRV_PASS_SCALED || !pass->has_colour)
        return;
    const struct fact *best = search->corner.draw;
    if (draw->in_corner && (!best || viewport_area(draw) > viewport_area(&best->draw.facts)))
        search->corner = search->now;
    if (!draw->in_corner && draw->cover == COVER_SMALL)
        search->has_other_player |= viewport_area(draw) >= LEAST_PLAYER_AREA * (float)pass->width * (float)pass->height;
}

/* A new viewport makes a new fact, so a sample has that of the latest draw. */
static void search_fact(struct view_search *search, const struct fact *fact)
{
    if (fact->kind == FACT_PASS) {
        search->now = (struct placed_draw){NULL, &fact->pass};
    } else if (fact->kind == FACT_DRAW && search->now.pass) {
        search->now.draw = fact;
        consider_draw(search);
    } else if (fact->kind == FACT_SAMPLE && fact->sample.reading.view == VIEW_PERSPECTIVE) {
        if (search->now.draw && fact->sample.reading.weight > search->weight) {
            search->voted = search->now;
            search->weight = fact->sample.reading.weight;
        }
    }
}

/* As a status bar is: then all of the target is shown. */
static bool has_hud_beside(const struct frame_facts *frame, struct placed_draw view)
{
    bool on_target = true;
    for (const struct fact *fact = view.draw; fact < frame->facts + frame->count; fact++) {
        if (fact->kind == FACT_PASS && fact->pass.colour.id) {
            on_target = fact->pass.colour.id == view.pass->colour.id;
            if (on_target && !fact->pass.loads_colour)
                return false;
        }
        if (fact->kind != FACT_DRAW || !on_target || fact->draw.verdict.reason != REASON_OVER)
            continue;
        const float *own = fact->draw.facts.viewport, *views = view.draw->draw.facts.viewport;
        bool reaches_beyond = own[0] > views[0] || fabsf(own[1]) > fabsf(views[1]);
        if (reaches_beyond && fact->draw.facts.writes_colour)
            return true;
    }
    return false;
}

static bool is_same_aspect(float a, float b)
{
    return fabsf(a - b) <= ASPECT_TOLERANCE * b;
}

static float window_aspect(const struct frame_graph *graph)
{
    for (uint32_t i = graph->write_count; i-- > 1;)
        if (graph->writes[i].image.traits & TRAIT_SWAPCHAIN)
            return (float)graph->writes[i].image.width / (float)graph->writes[i].image.height;
    return 0;
}

/* A view that fills the window has its camera's aspect or the window's, whatever pixels it is drawn with. */
static bool corner_has_bars(const struct frame_facts *frame, const struct frame_graph *graph, struct placed_draw view)
{
    if (has_hud_beside(frame, view))
        return true;
    const float *viewport = view.draw->draw.facts.viewport, *signature = frame->present.signature;
    float own = fabsf(viewport[0] / viewport[1]), window = window_aspect(graph);
    bool has_own_camera = is_same_aspect(fabsf(signature[1] / signature[0]), own) && !is_same_aspect(own, window);
    return has_own_camera && is_same_aspect((float)view.pass->width / (float)view.pass->height, window);
}

static bool kept_bars(const struct frame_facts *frame)
{
    for (const struct fact *fact = frame->facts; fact < frame->facts + frame->count; fact++) {
        const struct verdict *verdict = &fact->draw.verdict;
        if (fact->kind == FACT_DRAW && verdict->reads_scene && verdict->unclipped && !verdict->fills_view)
            return true;
        if (fact->kind == FACT_TRANSFER && fact->transfer.keeps_bars)
            return true;
    }
    return false;
}

struct framing framing_find(const struct frame_facts *frame, const struct frame_graph *graph, bool traced)
{
    struct view_search search = {0};
    for (const struct fact *fact = frame->facts; fact < frame->facts + frame->count; fact++)
        search_fact(&search, fact);
    /* A small corner has no vote until it is known for the view. */
    bool by_corner = !traced && search.corner.draw;
    struct placed_draw view = by_corner ? search.corner : search.voted;
    if (!view.draw)
        return (struct framing){0};

    const struct draw_facts *draw = &view.draw->draw.facts;
    struct framing framing = {true, .target_width = view.pass->width, .fraction = {1, 1}};
    bool has_camera = view.draw == search.voted.draw || !by_corner;
    bool may_be_corner = draw->in_corner && !(view.pass->colour.traits & TRAIT_SWAPCHAIN) && !search.has_other_player;
    framing.in_corner =
        may_be_corner && !(has_camera ? corner_has_bars(frame, graph, view) : has_hud_beside(frame, view));
    framing.has_bars = !framing.in_corner && draw->cover == COVER_BOXED;
    if (framing.in_corner) {
        framing.fraction[0] = fminf(draw->viewport[0] / (float)view.pass->width, 1);
        framing.fraction[1] = fminf(fabsf(draw->viewport[1]) / (float)view.pass->height, 1);
    }
    /* Direct3D 9 lets a small target use a corner of a larger depth buffer. */
    const struct image_facts *depth = &view.pass->depth;
    framing.fraction[0] *= (float)view.pass->width / (float)MAX(depth->width, view.pass->width);
    framing.fraction[1] *= (float)view.pass->height / (float)MAX(depth->height, view.pass->height);
    if (framing.in_corner && draw->cover != COVER_WHOLE)
        framing.mistake = "the corner that the world is drawn in was not taken for the whole view";
    else if (frame->present.stereo && !framing.has_bars && kept_bars(frame))
        framing.mistake = "the scene was copied between bars";
    return framing;
}
