/* Images as options name them. */
#include "base/image_pattern.h"
#include "base/option_table.h"
#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>

static void patterns_name_the_right_images(void **state)
{
    (void)state;
    const struct image_pattern_subject half = {683, 384, 1365, 768, 97}, depth = {512, 512, 1365, 768, 126, true},
                                       early = {683, 384, 0, 0, 97};
    const struct {
        const char *text;
        bool half, depth, early;
    } rows[] = {
        {""},
        {"any", true, true, true},
        {"683x384", true, false, true},
        {"384x683"},
        {"512X512:Depth", false, true},
        {"512x512:colour"},
        {"any:color", true, false, true},
        {"any:126", false, true},
        {"screen"},
        {"screen/2", true},
        {"screen/2:37"},
        {"screen/2:97, 1x1 512x512,", true, true},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct options values;
        void *storage;
        char why[OPTION_MESSAGE_BYTES];
        if (!option_parse(option_find("images_single"), rows[i].text, &values, &storage, why))
            fail_msg("%s", why);
        if (image_patterns_match(&values.images_single, &half) != rows[i].half ||
            image_patterns_match(&values.images_single, &depth) != rows[i].depth ||
            image_patterns_match(&values.images_single, &early) != rows[i].early)
            fail_msg("'%s' names the wrong images", rows[i].text);
        free(storage);
    }
}

static void a_mistake_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "700",     "700x",    "x700",     "0x700",      "700x700x3", "70000x1",
        "-1x1",    "7x7:",    ":depth",   "7x7:shadow", "7x7:0",     "7x7:1:2",
        "screen/", "screen2", "screen/0", "screen/256", "700 x 700", "99999999999999999999999999999999999x1"};
    char why[OPTION_MESSAGE_BYTES];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (option_check(option_find("images_scaled"), texts[i], why))
            fail_msg("'%s' was taken", texts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(patterns_name_the_right_images),
                                       cmocka_unit_test(a_mistake_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
