/* Runs the classifier, the vote and the solver again on a capture's frames, and says where they now decide otherwise
 * than they did in the game. */
#pragma once

#include "classify/saved.h"

#include <stdio.h>

struct replay_totals {
    uint32_t frames;
    uint64_t verdicts;    /* that were made again */
    uint64_t differences; /* of verdicts, readings of matrices, cameras and models */
};

/* NULL if the capture can be replayed, or else what is wrong with it, as a static string. */
const char *replay_check(const struct capture *capture);

/* For a capture that passed that check, once: its verdicts are replaced. Describes the frame with that number, or with
 * 0 each, and any difference. False when memory is short. */
bool replay_frames(struct capture *capture, uint64_t number, FILE *stream, struct replay_totals *totals);
