#include "base/files.h"
#include "base/paths.h"
#include "ipc/runtime.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static char root[] = "/tmp/unflat-runtime-XXXXXX";

static void put(char path[PATH_MAX], const char *name)
{
    assert_true(path_format(path, "%s/%s", root, name) && file_save(path, "{}", 2));
}

static void the_manifest_is_found_in_the_loaders_order(void **state)
{
    (void)state;
    char found[PATH_MAX], expected[PATH_MAX], value[PATH_MAX];
    unsetenv("XR_RUNTIME_JSON");
    assert_true(path_format(value, "%s/user", root) && !setenv("XDG_CONFIG_HOME", value, 1));
    assert_true(path_format(value, ":%s/first::%s/second:", root, root) && !setenv("XDG_CONFIG_DIRS", value, 1));

    const char *const rising[] = {"second/openxr/1/active_runtime.json", "first/openxr/1/active_runtime.json",
                                  "user/openxr/1/active_runtime.json"};
    for (int i = 0; i < 3; i++) {
        put(expected, rising[i]);
        assert_true(runtime_manifest(found));
        assert_string_equal(found, expected);
    }

    assert_true(path_format(value, "%s/chosen.json", root) && !setenv("XR_RUNTIME_JSON", value, 1));
    assert_false(runtime_manifest(found));
    put(expected, "chosen.json");
    assert_true(runtime_manifest(found));
    assert_string_equal(found, expected);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_manifest_is_found_in_the_loaders_order)};
    if (!mkdtemp(root))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
