/* Which samplers the game made with unnormalised coordinates: see cmd/pixel_samplers.h. */
#pragma once

#include "spirv/spirv.h"
#include "vulkan/object/objects.h"

/* Whether any device has had one: until then binding commands and writes of descriptors do not look for them. */
extern _Atomic bool pixel_samplers_in_use;

static inline bool pixel_samplers_may_exist(void)
{
    return UNLIKELY(atomic_load_explicit(&pixel_samplers_in_use, memory_order_relaxed));
}

/* Stands for such a sampler in a descriptor that was read from a descriptor buffer. */
#define SOME_PIXEL_SAMPLER UINT64_MAX

static inline bool sampler_is_in_pixels(const struct device *device, uint64_t sampler)
{
    return sampler == SOME_PIXEL_SAMPLER || (sampler && OBJECT_GET(device, OBJECT_PIXEL_SAMPLER, sampler));
}

/* Where a stage's part lies in a variant's `bound.pixel_samplers`. */
struct sampler_bits {
    uint32_t first, count;
};

static inline struct sampler_bits sampler_bits_of(enum spirv_stage stage)
{
    static const struct sampler_bits bits[] = {
        [SPIRV_FRAGMENT] = {0, 16},     [SPIRV_COMPUTE] = {0, 32},         [SPIRV_VERTEX] = {16, 6},
        [SPIRV_TESS_CONTROL] = {22, 3}, [SPIRV_TESS_EVALUATION] = {25, 4}, [SPIRV_GEOMETRY] = {29, 3},
    };
    return bits[stage];
}

/* A stage's part, from bit 0 up. */
static inline uint32_t sampler_mask_of(uint32_t all_stages, enum spirv_stage stage)
{
    struct sampler_bits bits = sampler_bits_of(stage);
    return all_stages >> bits.first & UINT32_MAX >> (32 - bits.count);
}
