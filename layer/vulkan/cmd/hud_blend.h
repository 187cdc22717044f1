/* For cmd/facts.c. */
#pragma once

#include "vulkan/object/hud_blend.h"
