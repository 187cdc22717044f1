/* The pixels of the settings panel, and of a notice. */
#pragma once

#include "compositor/overlay/canvas.h"
#include "controls/panel.h"

/* Makes the canvas show `wanted`. `painted` is what it shows now (zero for nothing), so that only what has changed is
 * drawn, and is kept up to date. */
void panel_paint(const struct canvas *canvas, struct panel_layout *painted, const struct panel_layout *wanted);
/* One or two lines in the panel's style, which fill the canvas. */
void notice_paint(const struct canvas *canvas, const char *text);
