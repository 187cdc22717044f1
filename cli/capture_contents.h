/* What a capture holds, in a player's words. */
#pragma once

#include "trace/capture.h"

void capture_print_contents(const struct capture *capture);
/* Each line of one of its texts, as print_line() does. */
void capture_print_text(const struct capture *capture, const char *name);
