/* A scratch home folder for a test program, and files in it. */
#pragma once

#include "base/files.h"
#include "base/paths.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch[PATH_MAX];

/* Makes the folder the working directory and the home, in an environment that is otherwise empty. */
static inline int scratch_enter(void **state)
{
    (void)state;
    return !path_format(scratch, "/tmp/unflat-test-XXXXXX") || !mkdtemp(scratch) || chdir(scratch) || clearenv() ||
           setenv("HOME", scratch, 1);
}

static inline int scratch_remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static inline int scratch_leave(void **state)
{
    (void)state;
    return chdir("/") || nftw(scratch, scratch_remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

static inline void put(const char *path, const char *text)
{
    assert_true(file_save(path, text, strlen(text)));
}

/* Lasts until the next call. */
static inline const char *contents(const char *path)
{
    static char *text;
    free(text);
    text = file_read(path, SIZE_MAX, NULL);
    return text ? text : "(no file)";
}

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        const char *whole = text;                                                                                      \
        if (!strstr(whole, part))                                                                                      \
            fail_msg("'%s' is not in '%s'", part, whole);                                                              \
    } while (0)
