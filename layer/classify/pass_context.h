/* What came before a command in its pass. A pass may span command buffers, which cannot see each other as they are
 * recorded: a secondary one guesses this and is checked when it is executed, and one that resumes a suspended pass
 * takes it from the model. */
#pragma once

#include "classify/classify.h"

/* Of enum pass_context. */
uint8_t pass_context_of(const struct classifier *classifier);
void pass_context_assume(struct classifier *classifier, uint8_t context);

/* Before each draw, and with NULL before each clear. */
void pass_context_resume(struct classifier *classifier, const struct draw_facts *draw);

/* Whether a command that was recorded on the first verdict does what the second asks. */
bool verdicts_draw_alike(struct verdict recorded, struct verdict wanted);
