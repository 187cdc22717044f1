#pragma once

#include <limits.h>
#include <stdbool.h>

/* Finds the manifest of the active OpenXR runtime where the OpenXR loader would, without loading anything. */
bool runtime_manifest(char path[PATH_MAX]);
