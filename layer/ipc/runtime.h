#pragma once

#include <limits.h>
#include <stdbool.h>

/* Finds the manifest of the active OpenXR runtime where the OpenXR loader would, without loading anything. */
bool runtime_manifest(char path[PATH_MAX]);
/* Whether the active runtime is known to have no service running, without starting anything. */
bool runtime_is_down(void);
