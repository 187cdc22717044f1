#include "vulkan/cmd/guess.h"

#include "vulkan/core/give_up.h"

#include <stdlib.h>
#include <string.h>

#define RENDERING_GUESSES 64

struct rendering_guess {
    struct rendering_formats formats;
    struct target_shape shape; /* `game.width` is 0 for a free one */
    uint32_t noted;            /* device->modes.recordings at the time */
};

struct guess_search {
    VkFormat format;
    bool colour;
    uint64_t best_score;
    struct target_shape shape;
};

static void consider(void *value, void *context)
{
    const struct image *image = value;
    struct guess_search *search = context;
    if (image->format != search->format ||
        !(image->usage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)))
        return;
    /* A pass with colour most likely draws the scene, and one without, a shadow map. */
    bool suits_pass = (image->kind == IMAGE_SCALED) == search->colour;
    uint64_t rank = (image->pass_through ? 0 : 2) + (suits_pass ? 1 : 0);
    uint64_t score = rank << 32 | image->game.width;
    if (score <= search->best_score)
        return;
    static const enum spirv_pass kinds[] = {[IMAGE_SINGLE] = SPIRV_PASS_SINGLE,
                                            [IMAGE_SCALED] = SPIRV_PASS_SCALED,
                                            [IMAGE_UNSCALED] = SPIRV_PASS_OFFSCREEN};
    search->best_score = score;
    search->shape = (struct target_shape){kinds[image->kind], false, image->game, image->real};
}

static struct target_shape guess_from_images(struct device *device, VkFormat colour, VkFormat depth)
{
    struct guess_search search = {
        colour ? colour : depth, colour != VK_FORMAT_UNDEFINED, 0, {SPIRV_PASS_SINGLE, false, {1, 1}, {1, 1}}};
    frame_lock(device);
    map_each(&device->objects->maps[OBJECT_IMAGE], consider, &search);
    frame_unlock(device);
    return search.shape;
}

void guess_note_render_pass(struct device *device, struct render_pass *pass, const struct target_shape *shape)
{
    pthread_mutex_lock(&device->objects->lock);
    shape_guess_from(&pass->guess, shape);
    pthread_mutex_unlock(&device->objects->lock);
}

static bool is_for(const struct rendering_guess *guess, const struct rendering_formats *formats)
{
    return guess->shape.game.width && !memcmp(&guess->formats, formats, sizeof *formats);
}

const struct rendering_guess *guess_note_rendering(struct device *device, struct rendering_formats formats,
                                                   const struct target_shape *shape)
{
    struct objects *objects = device->objects;
    pthread_mutex_lock(&objects->lock);
    if (!objects->rendering_guesses)
        objects->rendering_guesses = calloc(RENDERING_GUESSES, sizeof *objects->rendering_guesses);
    struct rendering_guess *guess = objects->rendering_guesses;
    while (guess && guess < objects->rendering_guesses + RENDERING_GUESSES - 1 && guess->shape.game.width &&
           !(is_for(guess, &formats) && guess->shape.kind == shape->kind &&
             guess->shape.pass_through == shape->pass_through))
        guess++;
    if (guess && guess == &objects->rendering_guesses[RENDERING_GUESSES - 1])
        give_up(NO_SHADER,
                "the game has more than 63 kinds of pass, so secondary command buffers may be guessed wrongly");
    if (guess)
        *guess = (struct rendering_guess){formats, *shape, device->modes.recordings};
    pthread_mutex_unlock(&objects->lock);
    return guess;
}

/* A pass-through window must not lead the other's secondary command buffers astray. */
static bool is_likelier(const struct rendering_guess *a, const struct rendering_guess *b,
                        const struct rendering_guess *last)
{
    if (a->shape.pass_through != b->shape.pass_through)
        return b->shape.pass_through;
    return b != last && (a == last || (int32_t)(a->noted - b->noted) > 0);
}

struct target_shape guess_rendering(struct device *device, struct rendering_formats formats,
                                    const struct rendering_guess *last)
{
    struct objects *objects = device->objects;
    const struct rendering_guess *best = NULL;
    pthread_mutex_lock(&objects->lock);
    for (size_t i = 0; objects->rendering_guesses && i < RENDERING_GUESSES; i++) {
        const struct rendering_guess *guess = &objects->rendering_guesses[i];
        if (is_for(guess, &formats) && (!best || is_likelier(guess, best, last)))
            best = guess;
    }
    struct target_shape shape = best ? best->shape : (struct target_shape){0};
    pthread_mutex_unlock(&objects->lock);
    return best ? shape : guess_from_images(device, formats.colour, formats.depth);
}

struct target_shape guess_render_pass(struct device *device, const struct render_pass *pass, uint32_t subpass)
{
    pthread_mutex_lock(&device->objects->lock);
    struct target_shape shape = pass->guess;
    pthread_mutex_unlock(&device->objects->lock);
    if (shape.game.width)
        return shape;
    const VkSubpassDescription2 *described = &pass->info->pSubpasses[subpass];
    const VkAttachmentReference2 *references[] = {described->colorAttachmentCount ? described->pColorAttachments : NULL,
                                                  described->pDepthStencilAttachment};
    VkFormat formats[2] = {VK_FORMAT_UNDEFINED, VK_FORMAT_UNDEFINED};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (references[i] && references[i]->attachment != VK_ATTACHMENT_UNUSED)
            formats[i] = pass->info->pAttachments[references[i]->attachment].format;
    shape = guess_from_images(device, formats[0], formats[1]);
    return !pass->has_own_views ? shape : (struct target_shape){SPIRV_PASS_SINGLE, false, shape.game, shape.game};
}
