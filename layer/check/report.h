/* What the check has found, in words and as a map, for the log, frame.json and `unflat inspect`. */
#pragma once

#include "check/judge.h"

#define CHECK_MAP_KEY "# is at fault, + is right, . tells nothing"

struct check_report {
    enum ipc_finding finding;             /* the last that was sure */
    enum ipc_finding look;                /* of this frame alone */
    char map[CHECK_SIDE][CHECK_SIDE + 1]; /* of that look: rows from the top */
};

void check_report_init(struct check_report *report, enum ipc_finding finding, const struct check_look *look);

/* Such as "black_eye", and "one eye is black". Any number is accepted, as it may come from the other process. */
const char *check_finding_name(uint32_t finding);
const char *check_finding_text(uint32_t finding);
