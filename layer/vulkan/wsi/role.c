#include "vulkan/wsi/role.h"

#include "base/clock.h"
#include "base/log.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/object/objects.h"
#include "vulkan/object/render_size.h"
#include "vulkan/wsi/session.h"
#include "vulkan/wsi/surface.h"

/* Some games replace a swapchain only when it is out of date. One that may be in 3D must not stay flat for that. */
#define MOST_IGNORED_HINTS 30

static bool belongs_pass_through(const struct device *device, const struct surface *surface, VkExtent2D size,
                                 const struct scene_window *scene)
{
    const struct role *role = &surface->role;
    if (role->kept == ROLE_KEPT_PASS_THROUGH && extent_equal(size, role->size))
        return true;
    if (role->kept == ROLE_KEPT_SCALED || !scene->surface || scene->surface == surface->handle)
        return false;
    /* Counted from its own last frame, so that a pause of the whole game changes nothing. */
    int64_t recent_ns = (role->present_ns ? role->present_ns : clock_now_ns()) - WINDOW_IDLE_NS;
    /* No camera is found in a pass-through window, so one that may have one stays there only while the other has. */
    if (role->drew_beside)
        return (role->has_depth ? scene->camera_ns : scene->present_ns) > recent_ns;
    bool presumed =
        role->device ? role->pass_through : !game_cache_get(device->objects->game_cache, CACHE_WINDOW_SUCCEEDS);
    return presumed && scene->open && scene->camera_ns > recent_ns;
}

bool role_begin(struct device *device, VkSurfaceKHR handle, VkExtent2D size)
{
    struct scene_window scene = session_scene_window();
    struct surface *surface = surface_find(surfaces_lock(device->instance), handle);
    bool pass_through = surface && belongs_pass_through(device, surface, size, &scene);
    if (surface) {
        struct role *role = &surface->role;
        if (pass_through != role->pass_through)
            log_info(pass_through ? "a window of %u x %u is left as it is, as another draws 3D"
                                  : "a window of %u x %u is converted again",
                     size.width, size.height);
        role->device = device;
        role->size = size;
        role->pass_through = pass_through;
        role->was_pass_through |= pass_through;
        role->clashes = device->modes.clashes;
        role->ignored_hints = 0;
        if (!pass_through && role->kept == ROLE_KEPT_PASS_THROUGH)
            role->kept = ROLE_FREE;
    }
    surfaces_unlock(device->instance);
    return pass_through;
}

static VkResult review(struct device *device, struct surface *surface, const struct scene_window *scene)
{
    struct role *role = &surface->role;
    if (role->was_pass_through && role->kept == ROLE_FREE && role->clashes != device->modes.clashes) {
        role->kept = role->pass_through ? ROLE_KEPT_SCALED : ROLE_KEPT_PASS_THROUGH;
        if (role->pass_through)
            log_info("a window of %u x %u shares targets with the one in 3D, so it is scaled like that one",
                     role->size.width, role->size.height);
        else
            log_warn("a window of %u x %u keeps the targets that it had beside another, so it stays flat until it is "
                     "resized or the game starts again",
                     role->size.width, role->size.height);
        return VK_ERROR_OUT_OF_DATE_KHR;
    }
    if (scene->surface == surface->handle)
        role->drew_beside = false;
    else if (role->present_ns && scene->camera_ns > role->present_ns)
        role->drew_beside = true;
    bool pass_through = belongs_pass_through(device, surface, role->size, scene);
    role->present_ns = clock_now_ns();
    if (pass_through == role->pass_through)
        return VK_SUCCESS;
    if (!pass_through && !role->drew_beside)
        game_cache_add(device->objects->game_cache, CACHE_WINDOW_SUCCEEDS, 1);
    bool insists = !pass_through && role->has_depth && role->ignored_hints++ >= MOST_IGNORED_HINTS;
    return insists ? VK_ERROR_OUT_OF_DATE_KHR : VK_SUBOPTIMAL_KHR;
}

VkResult role_review(struct device *device, VkSurfaceKHR handle)
{
    struct scene_window scene = session_scene_window();
    struct surface *surface = surface_find(surfaces_lock(device->instance), handle);
    VkResult result = surface ? review(device, surface, &scene) : VK_SUCCESS;
    surfaces_unlock(device->instance);
    return result;
}

enum target_claim role_target_claim(struct device *device, VkExtent2D extent, bool is_depth)
{
    struct scene_window scene = session_scene_window();
    bool pass_through = false, scaled = false;
    struct surface *newest = surfaces_lock(device->instance);
    bool alone = newest && !newest->next && newest->role.device == device && !newest->role.pass_through;
    for (struct surface *surface = newest; scene.surface && !alone && surface; surface = surface->next) {
        struct role *role = &surface->role;
        if (role->device && role->device != device)
            continue;
        /* Games make their targets before their swapchain. */
        VkExtent2D size = surface_extent(device->instance, device->physical, surface);
        size = size.width ? size : role->size;
        bool is_pass_through = role->device && extent_equal(size, role->size)
                                   ? role->pass_through
                                   : belongs_pass_through(device, surface, size, &scene);
        if (is_pass_through && extent_equal(size, extent)) {
            pass_through = true;
            role->has_depth |= is_depth;
        }
        scaled |= !is_pass_through && size.width && (extent_equal(size, extent) || render_size_is_copy(size, extent));
    }
    surfaces_unlock(device->instance);
    return !pass_through ? CLAIM_NONE : scaled ? CLAIM_SHARED : CLAIM_PASS_THROUGH;
}
