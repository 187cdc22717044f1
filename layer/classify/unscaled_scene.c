/* The names in brackets are rows of tests/unit/classify/test_unscaled_scene.c. */
#include "classify/unscaled_scene.h"

#include <math.h>

#define ASPECT_TOLERANCE 0.03f
/* An emulator shows its console's picture in any window [console]. */
#define CONSOLE_ASPECT (4.0f / 3)

static const struct image_facts *written_by(const struct fact *fact)
{
    if (fact->kind == FACT_PASS)
        return &fact->pass.colour;
    if (fact->kind == FACT_TRANSFER)
        return &fact->transfer.to;
    return fact->kind == FACT_ACCESS && fact->access.kind == ACCESS_WRITE ? &fact->access.image : NULL;
}

static float aspect_of(const struct image_facts *image)
{
    return (float)image->width / (float)image->height;
}

static bool is_same_aspect(float a, float b)
{
    return fabsf(a - b) <= ASPECT_TOLERANCE * b;
}

/* A model in a menu has a camera of its own target's shape [portrait], and a world has the window's, or that of a back
 * buffer. A reflection has it too, but then the world has given a camera [reflection]. */
bool unscaled_scene_may_have(const struct frame_facts *frame, float aspect)
{
    if (frame->present.has_camera)
        return false;
    for (uint32_t i = frame->count; i--;) {
        const struct image_facts *image = written_by(&frame->facts[i]);
        if (image && image->traits & TRAIT_WINDOW_SIZED && is_same_aspect(aspect, aspect_of(image)))
            return true;
    }
    return is_same_aspect(aspect, CONSOLE_ASPECT);
}

/* A square one that was made before its window is unscaled, and the HUD is drawn on it [back buffer]. */
static bool is_back_buffer(const struct write *write, const struct image_facts *window)
{
    const struct image_facts *image = &write->image;
    bool is_unscaled = (image->traits & (TRAIT_EYES | TRAIT_SCALED | TRAIT_DEPTH)) == TRAIT_EYES;
    return is_unscaled && write->content == CONTENT_SCENE && 2 * image->width >= window->width &&
           is_same_aspect(aspect_of(image), aspect_of(window));
}

struct image_facts unscaled_scene_find(const struct frame_graph *graph)
{
    const struct write *best = &graph->writes[NO_WRITE];
    const struct image_facts *window = NULL;
    for (const struct write *write = graph->writes + graph->write_count; --write > graph->writes;) {
        if (!write->shown)
            continue;
        if (write->image.traits & TRAIT_SWAPCHAIN)
            window = &write->image;
        if (write->unscaled_draws > best->unscaled_draws ||
            (!best->image.id && window && is_back_buffer(write, window)))
            best = write;
    }
    return best->image;
}
