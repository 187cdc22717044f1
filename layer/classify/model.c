#include "classify/model.h"

#include "base/util.h"

#include <string.h>

static uint64_t bits_of_viewport(const struct draw_facts *draw)
{
    uint64_t bits;
    memcpy(&bits, draw->viewport, sizeof bits);
    return bits;
}

struct write_key write_key_of(const struct pass_facts *pass, const struct draw_facts *first,
                              const struct verdict *verdict)
{
    const struct image_facts *target = pass_target(pass);
    if (!target->id)
        return (struct write_key){0};
    uint64_t manner = pass->loads_colour | pass->has_depth << 1 | (first && first->writes_colour) << 2;
    uint64_t like =
        model_key(KEY_LIKE_WRITES, image_key(KEY_IMAGE, target, manner), first ? bits_of_viewport(first) : 0);
    return (struct write_key){
        model_key(KEY_WRITE, like + verdict->target_clears, first ? first->vertex + 3 * first->fragment : 0), like};
}

uint32_t model_write(const struct model *model, struct write_key key, const struct image_facts *target)
{
    uint32_t belief = key.exact ? model_get(model, key.exact) : 0;
    if (belief)
        return belief;
    belief = key.like ? model_get(model, key.like) : 0;
    return belief ? belief : model_image(model, KEY_IMAGE, target);
}

uint64_t like_edges_key(const struct pass_facts *pass, const struct draw_facts *draw, const struct image_facts *source)
{
    uint64_t sizes =
        (uint64_t)source->width << 48 | (uint64_t)source->height << 32 | (uint64_t)pass->width << 16 | pass->height;
    uint64_t manner = (draw->viewport[1] < 0) | (pass->colour.traits & TRAIT_SWAPCHAIN);
    return model_key(KEY_LIKE_EDGES, draw->vertex + 3 * draw->fragment + manner, sizes);
}

enum content content_after_transfer(const struct transfer_facts *transfer, enum content source, enum content before)
{
    const struct image_facts *from = &transfer->from, *to = &transfer->to;
    enum content added = CONTENT_FLAT;
    if (transfer->source == SOURCE_NOTHING)
        added = CONTENT_UNKNOWN;
    else if (transfer->source == SOURCE_IMAGE && may_hold_scene(from, source))
        added = CONTENT_SCENE;
    else if (source == CONTENT_OTHER_VIEW && from->width == to->width && from->height == to->height)
        added = CONTENT_OTHER_VIEW;
    return transfer->whole ? added : MAX(added, before);
}

bool model_copy(struct model *copy, const struct model *model)
{
    copy->state = model->state;
    return key_table_copy(&copy->beliefs, &model->beliefs);
}

void model_finish(struct model *model)
{
    key_table_finish(&model->beliefs);
}
