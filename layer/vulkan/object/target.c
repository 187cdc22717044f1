#include "vulkan/object/target.h"

#include "vulkan/core/game_cache.h"

struct census {
    uint32_t kinds, colour_kinds; /* a bit for each enum image_kind */
    VkExtent2D game, real, room;  /* the smallest */

    bool has_pass_through, has_depth;
    const struct image *smallest_scaled;
    bool has_two_scales; /* among attachments of one size */
};

static VkExtent2D smaller(VkExtent2D a, VkExtent2D b)
{
    return (VkExtent2D){MIN(a.width, b.width), MIN(a.height, b.height)};
}

static void count_scale(struct census *census, const struct image *image)
{
    const struct image *other = census->smallest_scaled;
    if (!image_is_scaled(image))
        return;
    if (other && extent_equal(image->game, other->game) && !extent_equal(image->real, other->real))
        census->has_two_scales = true;
    if (!other || image->game.width < other->game.width)
        census->smallest_scaled = image;
}

static struct census take_census(const struct device *device, const VkImageView *views, uint32_t count)
{
    const VkExtent2D any = {UINT32_MAX, UINT32_MAX};
    struct census census = {.game = any, .real = any, .room = any};
    for (uint32_t i = 0; i < count; i++) {
        const struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, views[i]);
        const struct image *image = view ? OBJECT_GET(device, OBJECT_IMAGE, view->image) : NULL;
        if (!image)
            continue;
        census.kinds |= 1u << image->kind;
        if (image->aspects == VK_IMAGE_ASPECT_COLOR_BIT)
            census.colour_kinds |= 1u << image->kind;
        census.game = smaller(census.game, level_extent(image->game, view->level));
        census.real = smaller(census.real, level_extent(image->real, view->level));
        census.room = smaller(census.room, level_extent(image->room, view->level));
        census.has_depth |= image->aspects != VK_IMAGE_ASPECT_COLOR_BIT;
        census.has_pass_through |= image->pass_through;
        count_scale(&census, image);
    }
    return census;
}

/* What being drawn to with the pass's other attachments says about one of them. */
static void note_attachment(const struct device *device, struct image *image, const struct census *census,
                            bool own_layers)
{
    if (own_layers && image_has_eyes(image) && image->layer_count > 1)
        image_note_use(device, image, USE_IN_LAYERS);
    if (!census->colour_kinds) {
        if (image->kind == IMAGE_UNSCALED)
            image_note_use(device, image, USE_SAME_IN_BOTH_EYES);
        return;
    }
    if (census->has_depth)
        image->paired = true;
    if (image->demoted || census->colour_kinds != 1u << IMAGE_SINGLE)
        image_note_use(device, image, USE_PER_EYE);
}

/* Why a pass on scaled targets cannot be drawn in stereo, or NULL. */
static const char *fault_of_scaled(const struct census *census, bool own_layers)
{
    if (own_layers)
        return "the game draws with multiview or layers itself";
    if (census->kinds != 1u << IMAGE_SCALED)
        return "a screen-sized target is drawn together with one of another size";
    return census->has_two_scales ? "targets of one size were made for different windows, and are drawn together"
                                  : NULL;
}

static VkExtent2D size_if_unscaled(const struct census *census)
{
    return census->kinds == 1u << IMAGE_UNSCALED ? census->game : (VkExtent2D){0};
}

/* The kinds that decide the pass's, as bits. Those are its colour's: small targets often borrow the scene's depth. */
static uint32_t deciding_kinds(const struct device *device, const struct census *census)
{
    uint32_t kinds = census->colour_kinds ? census->colour_kinds : census->kinds;
    /* On an untouched device, attachments of any kinds can be drawn together. */
    return device->untouched && kinds & 1u << IMAGE_SCALED ? 1u << IMAGE_SCALED : kinds;
}

struct target_shape target_shape(struct device *device, const VkImageView *views, uint32_t count, VkExtent2D game,
                                 bool own_layers)
{
    struct census census = take_census(device, views, count);
    struct target_shape shape = {SPIRV_PASS_SINGLE, .game = game.width ? game : census.game};
    shape.real = smaller(shape.game, census.room);
    uint32_t deciding = deciding_kinds(device, &census);
    bool doubled = census.kinds && !((device->untouched ? deciding : census.kinds) & 1u << IMAGE_SINGLE);
    if (deciding == 1u << IMAGE_SCALED && census.smallest_scaled) {
        const struct render_size *render_size = census.smallest_scaled->render_size;
        shape.size_slot = render_size->slot;
        VkExtent2D wanted =
            extent_equal(shape.game, census.game) ? census.real : render_size_scale(render_size, shape.game);
        shape.real = smaller(wanted, census.real);
        shape.has_scaled_targets = true;
        if (doubled && !own_layers)
            shape.kind = SPIRV_PASS_SCALED;
        shape.fault = fault_of_scaled(&census, own_layers);
    } else if (doubled && !own_layers) {
        shape.kind = SPIRV_PASS_OFFSCREEN;
        shape.unscaled = size_if_unscaled(&census);
    } else if (census.colour_kinds & ~(1u << IMAGE_SINGLE)) {
        shape.fault = "a target with two eyes is drawn together with one that has one; the next run corrects it";
    }
    if (device->untouched) {
        shape.untouched = true;
        shape.real = shape.game;
        shape.fault = NULL;
    }
    shape.pass_through = census.has_pass_through && !shape.has_scaled_targets;
    if (census.has_pass_through && (shape.fault || !extent_equal(shape.real, shape.game)))
        device->modes.clashes++;
    /* The window in 3D is not at fault. */
    if (shape.pass_through)
        shape.fault = NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct image *image = image_of_view(device, KEY(views[i]));
        if (image)
            note_attachment(device, image, &census, own_layers);
    }
    return shape;
}

/* No render pass has this bit. */
#define ANY_LAYERED_PASS 1u

void layered_expect(struct device *device, uint64_t layered_bit)
{
    device->modes.layered_passes |= layered_bit | ANY_LAYERED_PASS;
    /* A game may make the pipeline when its pass has begun, which is too late. */
    game_cache_add(device->objects->game_cache, CACHE_LAYERED, layered_bit | ANY_LAYERED_PASS);
}

static uint64_t layered_passes(const struct device *device)
{
    if (!device->stages_without_multiview || !device->has_layer_output)
        return 0;
    return device->modes.layered_passes | game_cache_get(device->objects->game_cache, CACHE_LAYERED);
}

bool layered_is_expected(const struct device *device)
{
    return layered_passes(device);
}

bool layered_for_both_eyes(struct device *device)
{
    if (device->has_layer_output)
        device->modes.layers_all_passes = true;
    return device->has_layer_output;
}

struct target_shape target_shape_now(const struct device *device, struct target_shape shape, bool has_depth,
                                     uint64_t layered_bit)
{
    uint8_t unscaled_slot = render_size_unscaled_slot(device, shape.unscaled);
    if (unscaled_slot) {
        shape.kind = SPIRV_PASS_SCALED;
        shape.size_slot = unscaled_slot;
    }
    bool is_layered = device->modes.layers_all_passes || layered_passes(device) & layered_bit;
    shape.untouched = device->untouched;
    shape.layered = has_eyes(&shape) && is_layered;
    /* A look-up table or a cached texture may be drawn only once, and the right eye will need it too. */
    if (shape.kind == SPIRV_PASS_OFFSCREEN && !has_depth && multiview_has_one_eye(device))
        shape.layered = device->has_layer_output;
    return shape;
}
