/* Light lists. A shader that culls lights as it draws does so for its own eye. One that stores lists for later passes
 * has one buffer for both eyes, so it makes them for a view of the layer's, which holds all that either eye sees. */
#pragma once

#include "spirv/rewrite/edit.h"

static inline bool patch_makes_lists(const struct patch *patch)
{
    return patch->kind == PATCH_LIGHT || patch->kind == PATCH_CORNER || patch->kind == PATCH_BOUND;
}

/* Each returns what is to stand for the operand. */
struct ssa edit_tile(struct edit *edit, const struct patch *patch, struct ssa value);
struct ssa edit_slice(struct edit *edit, const struct patch *patch, struct ssa value);
struct ssa edit_light(struct edit *edit, struct ssa point);
struct ssa edit_corner(struct edit *edit, const struct patch *patch, struct ssa clip);

/* Writes an image read that has PATCH_BOUND. */
void edit_bound(struct edit *edit, struct draft *draft);
