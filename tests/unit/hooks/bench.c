/* bench LIBRARY...: the time of a call with each kind of hook, for each build of libunflat-hooks.so that is named. */
#include "host.h"

#include "base/clock.h"
#include "base/util.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CALLS = 20000,
    ROUNDS = 100
};

static const char *const kinds[][3] = {
    {"no hook", "each_frame", "state.on = 1"},
    {"sets the result", "before", "if needed_fov_x: result = false"},
    {"lets the call pass", "before", "if hand_yaw: result = false"},
    {"changes an argument", "before", "reach = max(reach, needed_fov_x)"},
    {"changes the result", "after", "result = result && float[box] > 0"},
    {"calls a function", "before", "state.on = sin(reach)"},
};

bool is_culled(const float *box, float reach);
__attribute__((noinline)) bool is_culled(const float *box, float reach)
{
    return box[0] * box[1] > reach;
}

static int time_calls(const char *path, const char *const kind[3])
{
    static struct rules rules;
    const char *const lines[][2] = {{"builds", "any"},
                                    {"symbol", "is_culled"},
                                    {"signature", "bool (const float *box, float reach)"},
                                    {kind[1], kind[2]}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char key[64], why[OPTION_MESSAGE_BYTES];
        snprintf(key, sizeof key, "hook.cull.%s", lines[i][0]);
        rules_add(&rules, key, lines[i][1], key, 0, why);
    }
    void *library = dlopen(path, RTLD_NOW);
    __typeof__(&unflat_hooks_start) start = library ? dlsym(library, "unflat_hooks_start") : NULL;
    if (start)
        start(&test_host, &rules);
    if (*test_host.state("cull") == 0)
        return fprintf(stderr, "%s placed no hook\n%s", path, test_log);
    bool (*volatile call)(const float *, float) = is_culled;
    double best_ns = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start_ns = clock_now_ns();
        for (int i = 0; i < CALLS; i++)
            call((const float[]){1, 2}, 1);
        best_ns = fmin(best_ns, (double)(clock_now_ns() - start_ns) / CALLS);
    }
    printf(" %7.1f ns", best_ns);
    return fflush(stdout);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        printf("%-20s", kinds[i][0]);
        fflush(stdout);
        for (int library = 1, status = 0; library < argc; library++) {
            /* A hook cannot be taken off again. */
            if (fork() == 0)
                _exit(time_calls(argv[library], kinds[i]) != 0);
            if (wait(&status) < 0 || status)
                return 1;
        }
        printf("\n");
    }
    return 0;
}
