/* The panel's own parts: laying out a page, and an option's value as the panel shows and changes it. */
#pragma once

#include "controls/panel.h"

/* Fills panel->layout, with no widget focused. `explained` is the option whose help is shown, or NULL. */
void panel_lay_out(struct panel *panel, const struct panel_moment *moment, const struct option_info *explained);

/* What a key types on a US keyboard, or 0. */
char key_text(unsigned usage, bool shift);

/* The value as the options file takes it, `steps` (-1, 0 or 1) from what it is in `values`. Choices go round; numbers
 * stop at their limits. `automatic` is the number to step from where the value is `auto`. */
void value_stepped(const struct option_info *option, const struct options *values, int steps, float automatic,
                   char text[PANEL_VALUE_BYTES]);
