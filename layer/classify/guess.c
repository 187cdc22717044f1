#include "classify/guess.h"

/* Above all of enum belief. */
#define GUESS_SHIFT 25

uint64_t guess_key(const struct pass_facts *pass, uint64_t user, uint32_t index)
{
    uint64_t target = 0;
    if (pass)
        target = (uint64_t)pass->width << 32 | (uint64_t)pass->height << 16 | (pass->colour.traits & TRAIT_SWAPCHAIN);
    return model_key(KEY_GUESS, user, target << 8 | index);
}

uint32_t belief_of_guess(uint8_t guess)
{
    return (uint32_t)guess << GUESS_SHIFT;
}

uint8_t model_guess(const struct model *model, const struct pass_facts *pass, uint64_t user, uint32_t index)
{
    return (uint8_t)(model_get(model, guess_key(pass, user, index)) >> GUESS_SHIFT);
}

uint8_t guess_of_access(const struct pass_facts *pass, const struct access_facts *access, enum content content,
                        bool derived)
{
    const struct image_facts *image = &access->image;
    uint8_t guess = (image->traits & TRAIT_EYES ? GUESS_EYES : 0) | (image->traits & TRAIT_SCALED ? GUESS_SCALED : 0);
    if (access->kind == ACCESS_WRITE)
        return guess ? guess : GUESS_PLAIN;
    if (access->kind == ACCESS_READ_DEPTH && may_be_drawn_depth(image) && !derived)
        guess |= GUESS_DRAWN_DEPTH;
    bool has_targets_size = pass && image->width == pass->colour.width && image->height == pass->colour.height;
    if (content == CONTENT_OTHER_VIEW && image->traits & TRAIT_EYES && has_targets_size)
        guess |= GUESS_OTHER_VIEW;
    return guess | (may_hold_scene(image, content) ? GUESS_SCENE : GUESS_PLAIN);
}

bool guess_misleads(enum access_kind kind, uint8_t guess, uint8_t truth)
{
    /* A dispatch that runs for each eye stores to an image with one layer only once. */
    if (kind == ACCESS_WRITE)
        return truth & ~guess & (GUESS_EYES | GUESS_SCALED);
    if ((guess ^ truth) & GUESS_DRAWN_DEPTH)
        return true;
    return (guess & GUESS_EITHER) != GUESS_EITHER && (guess ^ truth) & GUESS_EITHER;
}

const struct image_facts *guessed_image(void)
{
    static const struct image_facts image = {UINT32_MAX, .traits = TRAIT_EYES | TRAIT_SCALED};
    return &image;
}
