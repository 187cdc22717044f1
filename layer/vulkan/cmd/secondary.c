#include "vulkan/cmd/secondary.h"

#include "classify/pass_context.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/question.h"

#include <string.h>

static bool has_same_size(const struct pass *a, const struct pass *b)
{
    if (a->size_slot != b->size_slot)
        return false;
    bool has_same_area = !memcmp(&a->area, &b->area, sizeof a->area);
    return has_same_area && extent_equal(a->shape.game, b->shape.game) && extent_equal(a->shape.real, b->shape.real);
}

static bool has_same_target(const struct command_buffer *cmd, const struct command_buffer *secondary)
{
    const struct pass *actual = &cmd->pass, *guessed = &secondary->pass;
    if (actual->shape.kind != guessed->shape.kind || actual->shape.layered != guessed->shape.layered)
        return false;
    if (secondary->deferred.first && (actual->linear != guessed->linear ||
                                      cmd->classifier.pass.can_hold_hud != secondary->classifier.pass.can_hold_hud))
        return false;
    /* Shadow maps of many sizes share a format, and nothing in their commands depends on the size. */
    bool is_untouched = actual->shape.kind == SPIRV_PASS_SINGLE && !actual->scaled && !guessed->scaled;
    return (is_untouched && !actual->has_colour) || has_same_size(actual, guessed);
}

/* Follows one fact, which it gives the verdict of `classifier`. Returns whether that draws like the one it had. */
static bool classify_again(struct classifier *classifier, struct fact *fact, struct accesses *accesses)
{
    if (fact->kind == FACT_ACCESS) {
        accesses->all[accesses->count++] = fact->access;
        return true;
    }
    bool alike = true;
    if (fact->kind == FACT_CLEAR) {
        struct verdict verdict = classify_clear(classifier, &fact->clear.facts);
        alike = verdicts_draw_alike(fact->clear.verdict, verdict);
        fact->clear.verdict = verdict;
    } else if (fact->kind == FACT_DRAW) {
        struct verdict verdict = classify_draw(classifier, &fact->draw.facts, accesses);
        alike = verdicts_draw_alike(fact->draw.verdict, verdict);
        /* The first of like draws may change what the classifier knows. After the second, nothing does. */
        if (fact->count > 1)
            alike &= verdicts_draw_alike(verdict, classify_draw(classifier, &fact->draw.facts, accesses));
        fact->draw.verdict = verdict;
    }
    accesses->count = 0;
    return alike;
}

bool secondary_fits(const struct command_buffer *cmd, const struct command_buffer *secondary)
{
    /* For the profile's rules, it numbered its draws as if none came before. */
    bool has_miscounted = secondary->orders.count && cmd->orders.count;
    if (has_miscounted || !has_same_target(cmd, secondary))
        return false;
    struct classifier trial = cmd->classifier;
    struct accesses accesses;
    accesses.count = 0;
    for (const struct event *event = secondary->events; event; event = event->next) {
        if (event->kind != EVENT_FACT)
            continue;
        struct fact fact = event->fact;
        if (!classify_again(&trial, &fact, &accesses))
            return false;
    }
    return true;
}

static void adopt_fact(struct command_buffer *cmd, struct fact fact, struct accesses *accesses)
{
    if (fact.kind == FACT_BEGIN || fact.kind == FACT_PASS)
        return;
    classify_again(&cmd->classifier, &fact, accesses);
    facts_keep(cmd, &fact);
    if (fact.kind != FACT_DRAW)
        return;
    facts_note_targets(cmd, &fact.draw.verdict);
    kept_depth_note_draw(cmd, &fact.draw.verdict, fact.draw.facts.writes_depth);
    if (fact.draw.verdict.puts == CONTENT_SCENE)
        cmd->kept_under_hud = NULL;
}

void secondary_adopt(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    struct accesses accesses;
    accesses.count = 0;
    for (const struct event *event = secondary->events; event; event = event->next) {
        if (event->kind == EVENT_FACT) {
            adopt_fact(cmd, event->fact, &accesses);
        } else if (event->kind != EVENT_PASS) {
            struct event copy = *event;
            copy.next = NULL;
            event_add(cmd, copy);
        }
    }
    if (secondary->orders.count)
        cmd->orders = secondary->orders;
    cmd->last_use = NULL;
    cmd->uses_resolution_step |= secondary->uses_resolution_step;
    cmd->pass.awaits_mask &= secondary->pass.awaits_mask;
    cmd->needs_layers |= secondary->needs_layers;
    cmd->pass.is_uncuttable |= secondary->pass.is_uncuttable;
    questions_add_secondary(cmd, secondary);
}
