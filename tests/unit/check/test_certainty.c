#include "base/util.h"
#include "check/certainty.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define BLACK CHECK_BIT(IPC_FINDING_BLACK_EYE)
#define DEPTH CHECK_BIT(IPC_FINDING_WRONG_DEPTH)
#define TRACKING CHECK_BIT(IPC_FINDING_NOT_TRACKED)
#define RIGHT CHECK_BIT(IPC_FINDING_RIGHT)

static struct check_look look_of(char letter)
{
    switch (letter) {
    case '+':
        return (struct check_look){RIGHT, BLACK | DEPTH | TRACKING};
    case 's': /* right, with a still head */
        return (struct check_look){RIGHT, BLACK | DEPTH};
    case 'b':
        return (struct check_look){BLACK | DEPTH};
    case 'd':
        return (struct check_look){DEPTH, BLACK};
    case 'u':
        return (struct check_look){DEPTH, BLACK, DEPTH};
    case 't':
        return (struct check_look){TRACKING, BLACK | DEPTH};
    default: /* all is dark */
        return (struct check_look){0};
    }
}

static void looks_add_up(void **state)
{
    (void)state;
    static const struct {
        const char *name, *looks;
        int interval_ms;
        enum ipc_finding finding;
    } cases[] = {
        {"a loading screen", "....................", 80, IPC_FINDING_NONE},
        {"a right picture", "++++++", 80, IPC_FINDING_RIGHT},
        {"a fault, within half a second", "++++++dddddd", 80, IPC_FINDING_WRONG_DEPTH},
        {"a wipe", "++++++ddddd+++", 80, IPC_FINDING_RIGHT},
        {"a few slow frames", "++++++tttt", 1000, IPC_FINDING_RIGHT},
        {"a game that takes seconds for a frame", "++++++", 5000, IPC_FINDING_RIGHT},
        {"a second in a teleporter", "++++++uuuuuuuuuuuuu", 80, IPC_FINDING_RIGHT},
        {"a mismatch that lasts", "++++++uuuuuuuuu+uuuuuuuuuuuuuuuu", 80, IPC_FINDING_WRONG_DEPTH},
        {"a flash in frames that are all dumped", "dddddddddddd", 16, IPC_FINDING_NONE},
        {"an explosion now and then", "++++++dd+++dd+++dd+++dd+++dd+++dd+++dd+++dd", 80, IPC_FINDING_RIGHT},
        {"every other frame", "b+b+b+b+b+b+b+b+b+b+b+b+b+b+b+b+", 80, IPC_FINDING_BLACK_EYE},
        {"the cause before its effect", "bbbbbb", 80, IPC_FINDING_BLACK_EYE},
        {"a head that rests between turns", "tttssssssssttt", 80, IPC_FINDING_NOT_TRACKED},
        {"and after the fault is named", "ttttttssssssssssss", 80, IPC_FINDING_NOT_TRACKED},
        {"doubts that lie far apart", "ttt....ttt", 1000, IPC_FINDING_NONE},
        {"a fault keeps its name", "ddddddbbbbbbbb", 80, IPC_FINDING_WRONG_DEPTH},
        {"a fault that has gone", "bbbbbb+++++++++", 80, IPC_FINDING_RIGHT},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct certainty certainty = {0};
        for (int k = 0; cases[i].looks[k]; k++) {
            struct check_look look = look_of(cases[i].looks[k]);
            certainty_add(&certainty, &look, WHOLE_SECONDS(100) + k * MILLISECONDS(cases[i].interval_ms));
        }
        if (certainty.finding != cases[i].finding)
            fail_msg("%s: finding %d", cases[i].name, certainty.finding);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(looks_add_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
