/* A mod that uses unflat.h, for preloading into any game. It obeys lines of standard input: `get NAME`, `set NAME 1`.
 */
#include "unflat.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *obey(void *unused)
{
    char line[128], name[64], number[32];
    while (fgets(line, sizeof line, stdin)) {
        struct unflat vr = unflat_connect();
        if (sscanf(line, "set %63s %31s", name, number) == 2)
            dprintf(STDOUT_FILENO, "mod: %d\n", unflat_state(&vr, name, strtod(number, NULL)));
        else if (sscanf(line, "get %63s", name) == 1)
            dprintf(STDOUT_FILENO, "mod: %g\n", unflat_value(&vr, name, -999));
    }
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    unsetenv("LD_PRELOAD");
    pthread_create(&thread, NULL, obey, NULL);
}
