#include "compositor/atlas.h"

#include "base/log.h"
#include "base/options.h"
#include "base/util.h"
#include "compositor/auto_tune.h"

static XrSwapchainUsageFlags usage_of(bool stored)
{
    return XR_SWAPCHAIN_USAGE_COLOR_ATTACHMENT_BIT | (stored ? XR_SWAPCHAIN_USAGE_UNORDERED_ACCESS_BIT : 0);
}

/* No call lists the usages that a runtime takes, so it is asked for a small swapchain. */
static bool runtime_takes_stores(XrSession session)
{
    struct swapchain trial;
    bool takes = swapchain_choose_format(session, (VkFormat[]){COMPOSE_STORED_FORMAT, VK_FORMAT_UNDEFINED}) &&
                 swapchain_init(&trial, session, COMPOSE_STORED_FORMAT, (VkExtent2D){64, 64}, usage_of(true));
    if (takes)
        swapchain_finish(&trial);
    return takes;
}

struct composer *atlas_choose(XrSession session, struct graphics *graphics, struct atlas_format *format)
{
    enum option_compose_with chosen = options()->compose_with;
    /* Any other kind of GPU shares the CPU's memory, and has no bandwidth to spare. */
    bool to_tune =
        chosen == COMPOSE_WITH_AUTO && graphics->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    if ((to_tune ? auto_tune_drawing_is_slow(graphics) : chosen == COMPOSE_WITH_COMPUTE) &&
        runtime_takes_stores(session)) {
        log_info("compute shaders write the headset's images");
        *format = (struct atlas_format){COMPOSE_STORED_FORMAT, .linear = true, .stored = true};
        return composer_create_storing(&graphics->gpu);
    }

    /* Runtimes take every format that is not sRGB for linear light, which eight bits hold too coarsely. */
    static const VkFormat usable[] = {VK_FORMAT_R8G8B8A8_SRGB,       VK_FORMAT_B8G8R8A8_SRGB,
                                      VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R16G16B16A16_UNORM,
                                      VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R8G8B8A8_UNORM,
                                      VK_FORMAT_B8G8R8A8_UNORM,      VK_FORMAT_UNDEFINED};
    format->format = swapchain_choose_format(session, usable);
    format->linear = !gpu_format_is_srgb(format->format);
    if (!format->format)
        log_warn("the runtime offers no colour format with alpha that can be used; the game plays flat");
    return format->format ? composer_create(&graphics->gpu, format->format, format->linear) : NULL;
}

static VkExtent2D shrink_into(VkExtent2D extent, int64_t width, int64_t height)
{
    if (extent.width <= width && extent.height <= height)
        return extent;
    double scale = MIN((double)width / extent.width, (double)height / extent.height);
    return (VkExtent2D){(uint32_t)MAX(extent.width * scale, 1), (uint32_t)MAX(extent.height * scale, 1)};
}

VkRect2D atlas_with_bleed(VkRect2D rect)
{
    return (VkRect2D){{rect.offset.x - ATLAS_BLEED, rect.offset.y - ATLAS_BLEED},
                      {rect.extent.width + 2 * ATLAS_BLEED, rect.extent.height + 2 * ATLAS_BLEED}};
}

/* A tiler must load and store a tile that two draws share, so cells start on whole tiles. */
static uint32_t cell_size(uint32_t size)
{
    return size ? (size + 2 * ATLAS_BLEED + 31) & ~31U : 0;
}

static VkRect2D place(struct atlas_layout *layout, uint32_t x, uint32_t y, VkExtent2D extent)
{
    if (!extent.width)
        return (VkRect2D){0};
    layout->extent.width = MAX(layout->extent.width, x + cell_size(extent.width));
    layout->extent.height = MAX(layout->extent.height, y + cell_size(extent.height));
    return (VkRect2D){{(int32_t)x + ATLAS_BLEED, (int32_t)y + ATLAS_BLEED}, extent};
}

struct atlas_layout atlas_lay_out(VkExtent2D eye, VkExtent2D flat, VkExtent2D ui_atlas, VkExtent2D limit)
{
    const int64_t margin = 2 * ATLAS_BLEED + 31;
    if (cell_size(ui_atlas.width) > limit.width * 3 / 4 || cell_size(ui_atlas.height) > limit.height * 3 / 4)
        ui_atlas = (VkExtent2D){0};
    flat = shrink_into(flat, (int64_t)limit.width - cell_size(ui_atlas.width) - margin, limit.height / 2 - margin);
    uint32_t second_row = MAX(cell_size(flat.height), cell_size(ui_atlas.height));
    eye = shrink_into(eye, limit.width / 2 - margin, (int64_t)limit.height - second_row - margin);

    struct atlas_layout layout = {0};
    layout.eyes[0] = place(&layout, 0, 0, eye);
    layout.eyes[1] = place(&layout, cell_size(eye.width), 0, eye);
    layout.flat = place(&layout, 0, cell_size(eye.height), flat);
    layout.ui_atlas = place(&layout, cell_size(flat.width), cell_size(eye.height), ui_atlas);
    return layout;
}

bool atlas_add_spare(struct atlas_layout *layout, VkExtent2D limit)
{
    VkExtent2D eye = layout->eyes[0].extent;
    uint32_t y = layout->extent.height;
    if (y + cell_size(eye.height) > limit.height)
        return false;
    layout->spare_eyes[0] = place(layout, 0, y, eye);
    layout->spare_eyes[1] = place(layout, cell_size(eye.width), y, eye);
    return true;
}

bool atlas_init(struct atlas *atlas, XrSession session, struct composer *composer, const struct atlas_format *format,
                VkExtent2D extent, bool readable)
{
    *atlas = (struct atlas){.readable = readable};
    bool ok = swapchain_init(&atlas->swapchain, session, format->format, extent,
                             usage_of(format->stored) | (readable ? XR_SWAPCHAIN_USAGE_TRANSFER_SRC_BIT : 0));
    for (uint32_t i = 0; ok && i < atlas->swapchain.count; i++)
        ok = compose_target_init(&atlas->targets[i], composer, atlas->swapchain.images[i], extent);
    if (!ok)
        atlas_finish(atlas, composer);
    return ok;
}

void atlas_finish(struct atlas *atlas, struct composer *composer)
{
    for (uint32_t i = 0; i < atlas->swapchain.count; i++)
        compose_target_finish(&atlas->targets[i], composer);
    swapchain_finish(&atlas->swapchain);
    *atlas = (struct atlas){0};
}
