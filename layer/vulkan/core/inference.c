#include "vulkan/core/inference.h"

#include <stdlib.h>

static const struct model empty_model;

static struct snapshot *unread_snapshot(struct inference *inference)
{
    for (struct snapshot *snapshot = inference->all; snapshot; snapshot = snapshot->next)
        if (snapshot != inference->current && !snapshot->readers)
            return snapshot;
    struct snapshot *made = calloc(1, sizeof *made);
    if (made) {
        made->next = inference->all;
        inference->all = made;
    }
    return made;
}

bool inference_publish(struct inference *inference, const struct model *model)
{
    const struct snapshot *current = inference->current;
    if (current && current->model.state.generation == model->state.generation)
        return true;
    struct snapshot *next = unread_snapshot(inference);
    if (!next || !model_copy(&next->model, model))
        return false;
    inference->current = next;
    return true;
}

const struct model *inference_hold(struct inference *inference, struct snapshot **held)
{
    /* One that stops being current before it is counted may be rewritten meanwhile, so it is taken again. */
    for (struct snapshot *current; (current = inference->current) != *held;) {
        inference_release(held);
        current->readers++;
        *held = current;
    }
    return *held ? &(*held)->model : &empty_model;
}

const struct model *inference_release(struct snapshot **held)
{
    if (*held)
        (*held)->readers--;
    *held = NULL;
    return &empty_model;
}

void inference_note_single_scene(struct inference *inference, uint32_t image_id)
{
    if (inference_may_be_single_scene(inference, image_id))
        return;
    inference->single_scenes[image_id / 64 % SCENE_IMAGE_WORDS] |= 1ull << image_id % 64;
    inference->has_single_scene = true;
}

bool inference_may_be_single_scene(const struct inference *inference, uint32_t image_id)
{
    return inference->single_scenes[image_id / 64 % SCENE_IMAGE_WORDS] >> image_id % 64 & 1;
}

void inference_finish(struct inference *inference)
{
    for (struct snapshot *snapshot = inference->all, *next; snapshot; snapshot = next) {
        next = snapshot->next;
        model_finish(&snapshot->model);
        free(snapshot);
    }
    inference->all = NULL;
    inference->current = NULL;
}
