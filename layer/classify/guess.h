/* Guesses at what a shader's image is bound to. Descriptor buffers and update-after-bind sets may be written after a
 * draw is recorded, and an index into them may be in a buffer. Such an image is looked up at the submit, and the next
 * recordings take it to be of the same kind. */
#pragma once

#include "classify/model.h"

/* Where one shader has been bound in several ways, these are joined. */
enum guess {
    GUESS_PLAIN = 1,       /* it holds no scene; of a store, it has one layer */
    GUESS_SCENE = 2,       /* only of a read, as are the next three */
    GUESS_PICTURE = 4,     /* it is the one that the shader passes on */
    GUESS_DRAWN_DEPTH = 8, /* see spirv_bound.drawn_depths */
    GUESS_OTHER_VIEW = 16, /* another camera's picture, of the target's size */
    GUESS_EYES = 32,
    GUESS_SCALED = 64,
    GUESS_EITHER = GUESS_PLAIN | GUESS_SCENE, /* the GPU is left to tell */
};

/* In all of these, `pass` and `draw` are NULL for a dispatch. */

/* Whose images are guessed alike. One shader may copy the scene, and then blend a HUD's own target over it. */
static inline uint64_t guess_user(uint64_t shader, const struct draw_facts *draw)
{
    return shader + (draw && draw->blends);
}

uint64_t guess_key(const struct pass_facts *pass, uint64_t user, uint32_t index);
/* Under the key of the same image, but with this added to its index, is its image_facts.size_slot. */
#define GUESS_OF_SIZE_SLOT SPIRV_MAX_IMAGES
uint32_t belief_of_guess(uint8_t guess);
/* A set of enum guess, or 0 if the image has always been what the recording saw. */
uint8_t model_guess(const struct model *model, const struct pass_facts *pass, uint64_t user, uint32_t index);

/* The right guess for an access whose image holds `content`, but for GUESS_PICTURE. */
uint8_t guess_of_access(const struct pass_facts *pass, const struct access_facts *access, enum content content,
                        bool derived);
/* Whether a command that was recorded on `guess` gives a wrong picture. */
bool guess_misleads(enum access_kind kind, uint8_t guess, uint8_t truth);
/* Stands in for an image that is only guessed. */
const struct image_facts *guessed_image(void);
