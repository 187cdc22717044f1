/* Says what one look's evidence shows. One look can mislead: check/certainty.h decides when to believe several. */
#pragma once

#include "check/evidence.h"
#include "ipc/ipc.h"

#define CHECK_FIRST_FAULT IPC_FINDING_BLACK_EYE
#define CHECK_FINDINGS (IPC_FINDING_NOT_TRACKED + 1)
#define CHECK_BIT(finding) (1U << (finding))

/* Sets of findings, as CHECK_BITs. A fault that is in neither set could not have shown in this look. */
struct check_look {
    unsigned found; /* with IPC_FINDING_RIGHT if much was seen to be right and no fault was found */
    unsigned ruled_out;
    unsigned unexplained;       /* of `found`: nothing fits, not even a known kind of fault */
    uint8_t cells[CHECK_CELLS]; /* what each cell speaks for */
};

void check_judge(const struct check_evidence *evidence, struct check_look *look);

/* The one of a set that explains the others best: a black eye is also at the wrong depth. */
enum ipc_finding check_first_finding(unsigned findings);
