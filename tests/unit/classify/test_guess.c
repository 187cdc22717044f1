/* What is guessed of a descriptor that is written after its draw is recorded, and which wrong guesses matter. */
#include "base/util.h"
#include "classify/guess.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define SCALED (TRAIT_EYES | TRAIT_SCALED)
#define AT_EYE_SIZE (GUESS_EYES | GUESS_SCALED)

// clang-format off
static void each_image_has_its_guess(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        unsigned guess;
        enum access_kind kind;
        uint16_t traits;
        enum content content;
        uint16_t width; /* the pass has 320 */
        bool derived;
    } rows[] = {
        {"texture", GUESS_PLAIN, ACCESS_READ},
        {"scene", GUESS_SCENE | AT_EYE_SIZE, ACCESS_READ, SCALED, CONTENT_SCENE},
        {"new target", GUESS_SCENE | AT_EYE_SIZE, ACCESS_READ, SCALED},
        {"the HUD's target", GUESS_PLAIN | AT_EYE_SIZE, ACCESS_READ, SCALED, CONTENT_FLAT},
        {"new square", GUESS_PLAIN | GUESS_EYES, ACCESS_READ, TRAIT_EYES},
        {"scene in one layer", GUESS_SCENE, ACCESS_READ, 0, CONTENT_SCENE},
        {"monitor's picture", GUESS_PLAIN | GUESS_EYES, ACCESS_READ, TRAIT_EYES, CONTENT_OTHER_VIEW, 128},
        {"the same, being filtered", GUESS_PLAIN | GUESS_EYES | GUESS_OTHER_VIEW, ACCESS_READ, TRAIT_EYES, CONTENT_OTHER_VIEW, 320},
        {"distances that the world stored", GUESS_SCENE | AT_EYE_SIZE | GUESS_DRAWN_DEPTH, ACCESS_READ_DEPTH, SCALED | TRAIT_PAIRED},
        {"distances made of depth", GUESS_SCENE | AT_EYE_SIZE, ACCESS_READ_DEPTH, SCALED | TRAIT_PAIRED, .derived = true},
        {"store to a texture", GUESS_PLAIN, ACCESS_WRITE},
        {"store to the scene", AT_EYE_SIZE, ACCESS_WRITE, SCALED},
    };
    const struct pass_facts pass = {.colour = {1, 320, 240}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct access_facts access = {{2, rows[i].width, 240, rows[i].traits}, (uint8_t)rows[i].kind};
        unsigned guess = guess_of_access(&pass, &access, rows[i].content, rows[i].derived);
        if (guess != rows[i].guess)
            fail_msg("%s: %#x", rows[i].name, guess);
    }
}

static void a_guess_misleads_only_where_the_picture_would_be_wrong(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        bool misleads;
        enum access_kind kind;
        uint8_t guess, truth;
    } rows[] = {
        {"right", false, ACCESS_READ, GUESS_SCENE, GUESS_SCENE | GUESS_PICTURE},
        {"scene for a texture", true, ACCESS_READ, GUESS_PLAIN, GUESS_SCENE},
        {"texture for the scene", true, ACCESS_READ, GUESS_SCENE, GUESS_PLAIN},
        {"left to the GPU", false, ACCESS_READ, GUESS_EITHER, GUESS_SCENE},
        {"whose depth it is", true, ACCESS_READ_DEPTH, GUESS_EITHER, GUESS_SCENE | GUESS_DRAWN_DEPTH},
        {"a store for one eye", true, ACCESS_WRITE, GUESS_PLAIN, GUESS_EYES},
        {"a store for too few pixels", true, ACCESS_WRITE, GUESS_EYES, AT_EYE_SIZE},
        {"a store for eyes that are not there", false, ACCESS_WRITE, AT_EYE_SIZE, GUESS_PLAIN},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (guess_misleads(rows[i].kind, rows[i].guess, rows[i].truth) != rows[i].misleads)
            fail_msg("%s", rows[i].name);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_image_has_its_guess),
                                       cmocka_unit_test(a_guess_misleads_only_where_the_picture_would_be_wrong)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
