/* The text of `unflat inspect`: a frame's passes and draws, with what was decided and why. */
#pragma once

#include "classify/solve.h"

#include <stdio.h>

const char *describe_role(const struct pass_facts *pass, const struct verdict *verdict);
const char *describe_reason(const struct verdict *verdict);

/* `graph` and `solution` are what solve() made of the frame. */
void describe_frame(FILE *stream, const struct frame_facts *frame, const struct frame_graph *graph,
                    const struct solution *solution);
