/* Races a fragment shader against a compute shader. A GPU made for computing may have only a few units that draw. */
#pragma once

#include "compositor/graphics.h"

/* Takes a few milliseconds, and the batch, which must not be busy. False if it cannot tell. */
bool auto_tune_drawing_is_slow(struct graphics *graphics);
