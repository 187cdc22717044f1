#include "classify/describe.h"

#include "base/util.h"
#include "classify/ruling.h"

#include <inttypes.h>

const char *describe_role(const struct pass_facts *pass, const struct verdict *verdict)
{
    static const char *const roles[SPIRV_ROLE_COUNT] = {
        [SPIRV_ROLE_WORLD] = "world",       [SPIRV_ROLE_BACKDROP] = "backdrop",
        [SPIRV_ROLE_SKY] = "sky",           [SPIRV_ROLE_FULLSCREEN] = "screen",
        [SPIRV_ROLE_OVERLAY] = "hud if 2D", [SPIRV_ROLE_MIXED] = "hud or screen",
        [SPIRV_ROLE_HUD] = "hud",           [SPIRV_ROLE_ANCHORED] = "anchored",
        [SPIRV_ROLE_STILL] = "single",      [SPIRV_ROLE_HIDDEN] = "hidden",
        [SPIRV_ROLE_WEAPON] = "weapon",     [SPIRV_ROLE_MIRRORED_WEAPON] = "weapon"};
    return pass->kind == SPIRV_PASS_SINGLE && verdict->role == SPIRV_ROLE_WORLD ? "single" : roles[verdict->role];
}

const char *describe_reason(const struct verdict *verdict)
{
#define TEXT(name, text) text,
    static const char *const texts[] = {VERDICT_REASONS(TEXT)};
#undef TEXT
    return texts[verdict->reason];
}

struct describer {
    FILE *stream;
    const struct frame_facts *frame;
    const struct frame_graph *graph;
    uint32_t next_write;
    struct pass_facts pass;
    struct key_table counts;                    /* of the draws that get one line */
    struct key_table first_orders, last_orders; /* of the same, as in struct draw_traits */
    struct key_table orders;                    /* so far in the pass, by shaders */
};

/* The colour that a fact begins to write, or NULL. */
static const struct write *write_from(struct describer *describer, uint32_t fact)
{
    const struct frame_graph *graph = describer->graph;
    const struct write *found = NULL;
    for (; describer->next_write < graph->write_count; describer->next_write++) {
        const struct write *write = &graph->writes[describer->next_write];
        if (write->begin > fact)
            break;
        if (write->begin == fact && !write->carried && !(write->image.traits & TRAIT_DEPTH))
            found = write;
    }
    return found;
}

static void describe_write(struct describer *describer, uint32_t fact)
{
    static const char *const contents[CONTENT_COUNT] = {"", "2D, ", "another camera, ", "scene, "};
    const struct write *write = write_from(describer, fact);
    if (write) {
        const char *fate = write->reaches ? "feeds the picture" : "not shown";
        (void)fprintf(describer->stream, " (%s%s%s)", contents[write->content],
                      write->upside_down ? "upside down, " : "", write->shown ? "shown" : fate);
    }
    (void)fputc('\n', describer->stream);
}

static const char *colour_name(const struct image_facts *image)
{
    return image->traits & TRAIT_SWAPCHAIN ? " swapchain" : " colour";
}

static void describe_pass(struct describer *describer, uint32_t at)
{
    static const char *const kinds[] = {[SPIRV_PASS_SINGLE] = "single",
                                        [SPIRV_PASS_SCALED] = "both eyes, scaled",
                                        [SPIRV_PASS_OFFSCREEN] = "both eyes"};
    const struct pass_facts *pass = &describer->pass;
    (void)fprintf(describer->stream, "pass %u x %u%s%s: %s", pass->width, pass->height,
                  pass->has_colour ? colour_name(&pass->colour) : "", pass->has_depth ? " depth" : "",
                  kinds[pass->kind]);
    describe_write(describer, at);
}

static uint64_t shaders_key(const struct draw_facts *draw)
{
    return model_key(KEY_WRITE, draw->vertex, draw->fragment);
}

static uint64_t line_key(const struct fact *fact)
{
    const struct draw_facts *draw = &fact->draw.facts;
    const struct verdict *verdict = &fact->draw.verdict;
    uint64_t traits = (uint64_t)draw->texture[0] << 24 | (uint64_t)draw->texture[1] << 8 | draw->blend;
    return model_key(KEY_WRITE, shaders_key(draw), traits << 16 | (uint64_t)verdict->role << 8 | verdict->reason);
}

static void count_draw(struct describer *describer, const struct fact *fact)
{
    struct key_entry *count = key_table_put(&describer->counts, line_key(fact));
    struct key_entry *first = key_table_put(&describer->first_orders, line_key(fact));
    struct key_entry *last = key_table_put(&describer->last_orders, line_key(fact));
    struct key_entry *order = key_table_put(&describer->orders, shaders_key(&fact->draw.facts));
    if (!count || !first || !last || !order)
        return;
    if (!count->value)
        first->value = order->value + 1;
    order->value += fact->count;
    last->value = order->value;
    count->value += fact->count;
}

static bool ends_lines(const struct fact *fact)
{
    return fact->kind == FACT_PASS || (fact->kind == FACT_CLEAR && fact->clear.facts.colour);
}

/* Like draws get one line, up to the next pass or clear. */
static void count_draws(struct describer *describer, uint32_t first)
{
    key_table_finish(&describer->counts);
    for (uint32_t i = first; i < describer->frame->count; i++) {
        const struct fact *fact = &describer->frame->facts[i];
        if (fact->kind == FACT_PASS)
            key_table_finish(&describer->orders);
        if (ends_lines(fact))
            return;
        if (fact->kind == FACT_DRAW)
            count_draw(describer, fact);
    }
}

/* With its shaders, these terms make a rule for just the draws of its line. */
static void describe_traits(const struct describer *describer, const struct fact *fact)
{
    char text[DRAW_TRAITS_BYTES];
    struct draw_traits traits = ruling_traits(&describer->pass, &fact->draw.facts);
    uint32_t first = key_table_get(&describer->first_orders, line_key(fact));
    uint32_t last = key_table_get(&describer->last_orders, line_key(fact));
    draw_traits_describe(&traits, text);
    if (first == last)
        (void)fprintf(describer->stream, " (%s order %u)", text, first);
    else
        (void)fprintf(describer->stream, " (%s order %u-%u)", text, first, last);
}

static void describe_draw(struct describer *describer, const struct fact *fact)
{
    struct key_entry *entry = key_table_put(&describer->counts, line_key(fact));
    if (!entry || !entry->value)
        return;
    (void)fprintf(describer->stream, "%7u x  vertex %016" PRIx64 " fragment %016" PRIx64 "  %-13s  %s", entry->value,
                  fact->draw.facts.vertex, fact->draw.facts.fragment,
                  describe_role(&describer->pass, &fact->draw.verdict), describe_reason(&fact->draw.verdict));
    if (fact->draw.facts.blend)
        describe_traits(describer, fact);
    (void)fputc('\n', describer->stream);
    entry->value = 0;
}

static void describe_fact(struct describer *describer, uint32_t at)
{
    const struct fact *fact = &describer->frame->facts[at];
    FILE *stream = describer->stream;
    if (fact->kind == FACT_PASS) {
        describer->pass = fact->pass;
        describe_pass(describer, at);
    } else if (fact->kind == FACT_DRAW) {
        describe_draw(describer, fact);
    } else if (fact->kind == FACT_CLEAR && fact->clear.facts.colour) {
        (void)fprintf(stream, "  clear%s%s", fact->clear.facts.small ? " of a part" : "",
                      fact->clear.verdict.hud_only ? ", on the HUD" : "");
        describe_write(describer, at);
    } else if (fact->kind == FACT_DISPATCH) {
        (void)fprintf(stream, "compute %016" PRIx64 ": %s\n", fact->dispatch.facts.shader,
                      fact->dispatch.verdict.per_eye ? "for each eye" : "single, as it writes no image with two eyes");
    } else if (fact->kind == FACT_TRANSFER && fact->transfer.source == SOURCE_IMAGE) {
        const struct transfer_facts *transfer = &fact->transfer;
        (void)fprintf(stream, "copy %u x %u to %u x %u%s", transfer->from.width, transfer->from.height,
                      transfer->to.width, transfer->to.height,
                      transfer->to.traits & TRAIT_DEPTH ? " depth" : colour_name(&transfer->to));
        describe_write(describer, at);
    }
}

void describe_frame(FILE *stream, const struct frame_facts *frame, const struct frame_graph *graph,
                    const struct solution *solution)
{
    struct describer describer = {stream, frame, graph, .next_write = 1};
    for (uint32_t at = 0; at < frame->count; at++) {
        describe_fact(&describer, at);
        if (ends_lines(&frame->facts[at]))
            count_draws(&describer, at + 1);
    }
    key_table_finish(&describer.counts);
    key_table_finish(&describer.first_orders);
    key_table_finish(&describer.last_orders);
    key_table_finish(&describer.orders);
    const char *remarks[][2] = {{"not shown", solution->mistake}, {"flat", solution->fault}};
    for (size_t i = 0; i < COUNT_OF(remarks); i++)
        if (remarks[i][1])
            (void)fprintf(stream, "This frame is %s: %s\n", remarks[i][0], remarks[i][1]);
}
