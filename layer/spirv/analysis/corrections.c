/* Which correction each patch belongs to, so that one can be named and turned off as a whole. */
#include "spirv/analysis/shader.h"

/* CORRECTION_COUNT for a patch that only serves others. */
static enum correction correction_of(const struct patch *patch)
{
    switch ((enum patch_kind)patch->kind) {
    case PATCH_UNPROJECT:
        return patch->site == SITE_SKY ? CORRECTION_SKY : CORRECTION_UNPROJECTION;
    case PATCH_SLOPE:
    case PATCH_POINT:
    case PATCH_RESCALE:
        return CORRECTION_UNPROJECTION;
    case PATCH_TILE:
    case PATCH_TILE_INDEX:
    case PATCH_SLICE:
    case PATCH_LIGHT:
    case PATCH_CORNER:
    case PATCH_BOUND:
        return CORRECTION_LIGHT_LISTS;
    case PATCH_DISTANCE:
    case PATCH_DEPTH:
        return CORRECTION_DEPTH_COMPARISON;
    case PATCH_END:
    case PATCH_END_W:
        return CORRECTION_RAY_MARCH;
    case PATCH_QUOTIENT:
    case PATCH_PROJECT:
        /* A velocity is the only quotient at which no image is read. */
        if (patch->kind == PATCH_QUOTIENT && !patch->leaves[0].variable)
            return CORRECTION_VELOCITY;
        return patch->history ? CORRECTION_REPROJECTION : CORRECTION_PROJECTION;
    case PATCH_STEP:
        return CORRECTION_TEXEL_STEP;
    case PATCH_ROUNDING:
    case PATCH_FETCH:
    case PATCH_GRID_WEIGHT:
    case PATCH_GRID_READ:
    case PATCH_PHASE:
        return CORRECTION_SUBPIXEL;
    case PATCH_DIVISOR:
    case PATCH_MUTE:
    case PATCH_KINDS:
        break;
    }
    return CORRECTION_COUNT;
}

uint32_t shader_corrections(const struct screen_space_plan *plan)
{
    uint32_t corrections = 0;
    for (uint32_t i = 0; i < plan->patch_count; i++)
        corrections |= 1u << correction_of(&plan->patches[i]);
    return corrections & ~(1u << CORRECTION_COUNT);
}

void shader_drop_corrections(struct screen_space_plan *plan, uint32_t corrections)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->patch_count; i++)
        if (!(corrections & 1u << correction_of(&plan->patches[i])))
            plan->patches[kept++] = plan->patches[i];
    plan->patch_count = kept;
    /* Another correction may still use a site, whose read must then give the shader what the image holds. */
    for (uint32_t i = 0; corrections & 1u << CORRECTION_UNPROJECTION && i < plan->site_count; i++)
        plan->sites[i].rescaled = false;
}
