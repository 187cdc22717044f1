#include "classify/pass_context.h"

#include <string.h>

uint8_t pass_context_of(const struct classifier *classifier)
{
    return (classifier->has_content ? CONTEXT_CONTENT : 0) | (classifier->has_old_depth ? CONTEXT_OLD_DEPTH : 0) |
           (classifier->over_cleared_depth ? CONTEXT_CLEARED_DEPTH : 0) | (classifier->has_hud ? CONTEXT_HUD : 0);
}

void pass_context_assume(struct classifier *classifier, uint8_t context)
{
    classifier->has_content = context & CONTEXT_CONTENT;
    classifier->has_old_depth = context & CONTEXT_OLD_DEPTH;
    classifier->over_cleared_depth = context & CONTEXT_CLEARED_DEPTH;
    classifier->has_hud = context & CONTEXT_HUD;
}

void pass_context_resume(struct classifier *classifier, const struct draw_facts *draw)
{
    if (!classifier->awaits_context)
        return;
    classifier->awaits_context = false;
    /* Until the model knows, it is like any pass that loads its attachments. */
    uint32_t belief = model_get(classifier->model, resumed_key(&classifier->pass, draw));
    if (belief)
        pass_context_assume(classifier, believed_context(belief));
}

bool verdicts_draw_alike(struct verdict recorded, struct verdict wanted)
{
    /* These only name the write for the model. */
    recorded.opens_write = wanted.opens_write;
    recorded.target_clears = wanted.target_clears;
    return !memcmp(&recorded, &wanted, sizeof wanted);
}
