/* What a pass draws to, and so how it is drawn. */
#pragma once

#include "spirv/spirv.h"
#include "vulkan/object/image.h"

#define EYE_COUNT 2

struct target_shape {
    enum spirv_pass kind;
    bool layered; /* each draw is made once for each eye's layer, without multiview */
    VkExtent2D game, real;
    bool untouched;          /* as its device is: then `kind` only says what it may hold */
    const char *fault;       /* why a frame with this pass cannot be right in stereo, or NULL */
    bool has_scaled_targets; /* whatever its kind */
    bool pass_through;       /* it draws for a window beside the one in 3D */
    uint8_t size_slot;       /* of its scaled targets' render size */
    VkExtent2D unscaled;     /* the size of its attachments, if they were all made unscaled */
};

/* A pass-through window must not lead the other's secondary command buffers astray. */
static inline void shape_guess_from(struct target_shape *guess, const struct target_shape *seen)
{
    if (!seen->pass_through || guess->pass_through || !guess->game.width)
        *guess = *seen;
}

/* Some drivers have no multiview for geometry or tessellation shaders. In dynamic rendering a pass goes layered at its
 * first draw with one: see cmd/rendering.h. A render pass object cannot, so it is layered whole once the game has made
 * such a pipeline for one with the same attachments. They are told by `layered_bit`, which is 0 for dynamic rendering.
 */
void layered_expect(struct device *device, uint64_t layered_bit);
bool layered_is_expected(const struct device *device);
/* As of now, which may differ from when the shape was found. */
struct target_shape target_shape_now(const struct device *device, struct target_shape shape, bool has_depth,
                                     uint64_t layered_bit);

static inline bool has_eyes(const struct target_shape *shape)
{
    return shape->kind != SPIRV_PASS_SINGLE && !shape->untouched;
}

static inline bool is_multiview(const struct target_shape *shape)
{
    return has_eyes(shape) && !shape->layered;
}

/* With `stereo = false` at the start, multiview draws the left eye alone. Render passes and pipelines keep that mask,
 * so if the option is turned on later, passes are layered from then on. */
static inline bool multiview_has_one_eye(const struct device *device)
{
    return device->modes.view_mask == 1;
}
/* False if the driver cannot. */
bool layered_for_both_eyes(struct device *device);

/* `views` may hold null handles. `game` is the framebuffer's size, or 0 x 0 for that of the smallest attachment.
 * `own_layers`: the game draws to several layers or views itself. */
struct target_shape target_shape(struct device *device, const VkImageView *views, uint32_t count, VkExtent2D game,
                                 bool own_layers);
