/* For `unflat inspect`: lists the passes and draws of each dumped frame, beside its dump. */
#pragma once

#include "classify/solve.h"

void inspect_frame(uint64_t number, const struct frame_facts *facts, const struct frame_graph *graph,
                   const struct solution *solution);
