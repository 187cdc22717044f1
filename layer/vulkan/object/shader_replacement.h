/* Shaders that the user has written in place of the game's. A profile names only the hash. The file is always in the
 * user's own folder, so a profile from someone else can neither name a file nor bring code for the GPU. */
#pragma once

#include "spirv/spirv.h"

/* The words of the file for the game's shader with that hash, for the caller to free. NULL if the options do not name
 * it, or if the file will not do, which is then reported. It reads the disk only for a shader that is named. */
uint32_t *shader_replacement_load(uint64_t hash, const struct spirv_source *game, size_t *word_count);
