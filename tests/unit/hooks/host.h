/* What the layer gives the hooks: two live values, any state, and a log. */
#pragma once

#include "ipc/hooks_host.h"

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

extern const struct hooks_host test_host;
extern hooks_value needed_fov_x, hand_yaw;
extern char test_log[16384];

#define assert_has(text, part)                                                                                         \
    do {                                                                                                               \
        if (!strstr(text, part))                                                                                       \
            fail_msg("'%s' is not in '%s'", part, text);                                                               \
    } while (0)
