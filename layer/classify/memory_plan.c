/* The names in brackets are rows of tests/unit/classify/test_memory_plan.c. */
#include "classify/memory_plan.h"

#include "base/util.h"

/* The driver has its own use for memory: shaders, commands and padding. */
#define DRIVER_DIVISOR 16u
/* This much may be free, but in pieces. */
#define FRAGMENTATION_DIVISOR 8u
/* Eyes shrink in steps, so that their size stays as it is from run to run. */
#define SIZE_STEPS 16u

/* Four slots, each with colour and depth for two eyes, and a HUD. */
#define LINK_BYTES_PER_EYE_PIXEL 48u
#define LINK_BYTES_PER_WINDOW_PIXEL 16u
/* An atlas of three 16-bit images with two eyes and the HUD, depth for the runtime, and frame synthesis. */
#define HELPER_BYTES_PER_EYE_PIXEL 72u
#define HELPER_BYTES_PER_WINDOW_PIXEL 24u

/* A deferred renderer: three swapchain images, depth, four of G-buffer and two of 16-bit light [a first run]. */
#define GUESSED_BYTES_PER_EYE_PIXEL 96u
#define GUESSED_GAME_DIVISOR 2u
/* A game that ran short had more to load [ran short]. */
#define MARGIN_DIVISOR 8u
/* A run in the menus says little, but lower settings must show in the end [a short run]. */
#define FADE_DIVISOR 16u

static uint64_t area_of(struct image_size size)
{
    return (uint64_t)size.width * size.height;
}

static uint64_t left_of(uint64_t bytes, uint64_t taken)
{
    return bytes - MIN(bytes, taken);
}

struct memory_plan memory_plan_with(const struct memory_situation *situation, struct image_size eye)
{
    uint64_t pixels = area_of(eye), window = area_of(situation->window);
    bool upscales = situation->upscales && !situation->has_one_view;
    uint64_t shown = upscales ? MAX(pixels, area_of(situation->recommended)) : pixels;
    uint64_t sent = situation->has_one_view ? window / 2 : pixels;
    struct memory_plan plan = {eye, sent * LINK_BYTES_PER_EYE_PIXEL + window * LINK_BYTES_PER_WINDOW_PIXEL};
    if (situation->has_helper)
        plan.helper_bytes = shown * HELPER_BYTES_PER_EYE_PIXEL + window * HELPER_BYTES_PER_WINDOW_PIXEL;
    uint64_t needed = situation->budget_bytes / DRIVER_DIVISOR + situation->demand.fixed_bytes +
                      pixels * situation->demand.bytes_per_eye_pixel + plan.link_bytes + plan.helper_bytes;
    plan.fits = needed <= situation->budget_bytes;
    plan.spare_bytes = left_of(situation->budget_bytes, needed);
    return plan;
}

/* With less than half of each side, a view that is made from depth looks better [too little for any eyes]. That one
 * has no method after it, and goes down to a quarter [too little for one view]. */
static bool is_worth_playing(struct image_size eye, const struct memory_situation *situation)
{
    return eye.height && (situation->has_one_view ? 4 : 2) * eye.width >= MAX(situation->recommended.width, 1);
}

struct memory_plan memory_plan_make(const struct memory_situation *situation)
{
    const struct image_size wanted = situation->wanted;
    struct memory_plan plan = memory_plan_with(situation, wanted);
    for (uint32_t step = SIZE_STEPS - 1; step && !plan.fits; step--) {
        struct image_size eye = {(wanted.width * step + SIZE_STEPS - 1) / SIZE_STEPS,
                                 (wanted.height * step + SIZE_STEPS - 1) / SIZE_STEPS};
        if (!is_worth_playing(eye, situation))
            break;
        plan = memory_plan_with(situation, eye);
    }
    return plan;
}

struct memory_demand memory_demand_guess(uint64_t budget_bytes)
{
    return (struct memory_demand){budget_bytes / GUESSED_GAME_DIVISOR, GUESSED_BYTES_PER_EYE_PIXEL};
}

struct memory_demand memory_demand_of_one_view(struct memory_demand stereo, struct image_size window)
{
    return (struct memory_demand){stereo.fixed_bytes + area_of(window) * stereo.bytes_per_eye_pixel / 2};
}

static uint64_t faded(uint64_t expected, uint64_t peak)
{
    return MAX(expected - expected / FADE_DIVISOR, peak);
}

struct memory_demand memory_demand_revise(struct memory_demand expected, struct memory_demand peak, bool ran_short)
{
    /* Streaming engines fill whatever is free, and would take the eyes' memory run by run [fills what is free]. */
    uint64_t fixed_bytes =
        ran_short ? peak.fixed_bytes + peak.fixed_bytes / MARGIN_DIVISOR : MIN(peak.fixed_bytes, expected.fixed_bytes);
    return (struct memory_demand){faded(expected.fixed_bytes, fixed_bytes),
                                  (uint32_t)faded(expected.bytes_per_eye_pixel, peak.bytes_per_eye_pixel)};
}

bool memory_is_full(struct memory_figures driver, uint64_t refused_bytes)
{
    return driver.usage_bytes + refused_bytes > driver.budget_bytes - driver.budget_bytes / FRAGMENTATION_DIVISOR;
}

struct memory_figures memory_figures_for_game(struct memory_figures driver, uint64_t layer_bytes,
                                              uint64_t pending_bytes)
{
    /* Vulkan promises a budget that is not 0. */
    return (struct memory_figures){MAX(left_of(driver.budget_bytes, layer_bytes + pending_bytes), 1),
                                   left_of(driver.usage_bytes, layer_bytes)};
}
