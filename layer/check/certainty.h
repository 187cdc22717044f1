/* Decides when looks that agree make a finding sure. Zeroed is new. */
#pragma once

#include "base/units.h"
#include "check/judge.h"

#define CHECK_INTERVAL_NS MILLISECONDS(75) /* between looks, at least */

struct certainty {
    enum ipc_finding finding; /* the last that was sure */
    struct suspicion {
        int weight;
        int64_t first_ns, last_ns; /* when it was found */
    } suspicions[CHECK_FINDINGS];
};

/* `time_ns` is the frame's. */
void certainty_add(struct certainty *certainty, const struct check_look *look, int64_t time_ns);
