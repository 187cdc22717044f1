#include "base/util.h"
#include "classify/widening.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

/* A frame is in stereo (upper case) or flat. Its commands are recorded as the layer asks (r), were widened (w) or not
 * (n) long ago, or have nothing to widen (m). */
static uint32_t uses_of(char frame, const struct widening *widening)
{
    if (strchr("mM", frame))
        return 0;
    bool is_widened = strchr("rR", frame) ? !widening->is_off : strchr("wW", frame) != NULL;
    return is_widened ? WIDENING_DONE : WIDENING_LEFT_OUT;
}

static void no_distorted_frame_is_shown(void **state)
{
    (void)state;
    static const struct {
        const char *name, *frames, *verdicts;
    } cases[] = {
        {"stereo from the start", "RRR", "..."},
        {"a 2D game between bars", "rrr", "w.."},
        {"a fault comes and goes", "RRrrrRR", "..w..w."},
        {"a plain menu first", "mmRR", "...."},
        {"a menu between bars, and then a full view", "rrMR", "w..."},
        {"commands that are recorded again when asked", "wwwwwwwwrr", "wwwwwwws.."},
        {"commands that never are", "NNNNNNNNNNNNNNNNN", "wwwwwwwswwwwwwwxx"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct widening widening = {0};
        char verdicts[32] = "";
        for (size_t j = 0; cases[i].frames[j]; j++) {
            char frame = cases[i].frames[j];
            verdicts[j] = ".wsx"[widening_step(&widening, frame < 'a', uses_of(frame, &widening))];
        }
        if (strcmp(verdicts, cases[i].verdicts) != 0)
            fail_msg("%s: %s", cases[i].name, verdicts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_distorted_frame_is_shown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
