#include "vulkan/output/role.h"

#include "base/clock.h"
#include "base/log.h"
#include "vulkan/object/objects.h"
#include "vulkan/object/screen.h"
#include "vulkan/output/session.h"
#include "vulkan/output/surface.h"
#include "vulkan/verdicts.h"

/* Some games replace a swapchain only when it is out of date. One that may be in 3D must not stay flat for that. */
#define MOST_IGNORED_HINTS 30

static bool belongs_aside(const struct device *device, const struct surface *surface, VkExtent2D size,
                          const struct scene_window *scene)
{
    const struct role *role = &surface->role;
    if (role->kept == ROLE_KEPT_ASIDE && extent_equal(size, role->size))
        return true;
    if (role->kept == ROLE_KEPT_SCALED || !scene->surface || scene->surface == surface->handle)
        return false;
    /* Counted from its own last frame, so that a pause of the whole game changes nothing. */
    int64_t recent_ns = (role->present_ns ? role->present_ns : clock_now_ns()) - WINDOW_IDLE_NS;
    /* No camera is found in a window that is aside, so one that may have one stays there only while the other has. */
    if (role->drew_beside)
        return (role->has_depth ? scene->camera_ns : scene->present_ns) > recent_ns;
    bool presumed = role->device ? role->aside : !verdicts_get(device->objects->verdicts, VERDICT_WINDOW_SUCCEEDS);
    return presumed && scene->open && scene->camera_ns > recent_ns;
}

bool role_begin(struct device *device, VkSurfaceKHR handle, VkExtent2D size)
{
    struct scene_window scene = session_scene_window();
    struct surface *surface = surface_find(surfaces_lock(device->instance), handle);
    bool aside = surface && belongs_aside(device, surface, size, &scene);
    if (surface) {
        struct role *role = &surface->role;
        if (aside != role->aside)
            log_info(aside ? "a window of %u x %u is left as it is, as another draws 3D"
                           : "a window of %u x %u is converted again",
                     size.width, size.height);
        role->device = device;
        role->size = size;
        role->aside = aside;
        role->was_aside |= aside;
        role->clashes = device->objects->clashes;
        role->ignored_hints = 0;
        if (!aside && role->kept == ROLE_KEPT_ASIDE)
            role->kept = ROLE_FREE;
    }
    surfaces_unlock(device->instance);
    return aside;
}

static VkResult review(struct device *device, struct surface *surface, const struct scene_window *scene)
{
    struct role *role = &surface->role;
    if (role->was_aside && role->kept == ROLE_FREE && role->clashes != device->objects->clashes) {
        role->kept = role->aside ? ROLE_KEPT_SCALED : ROLE_KEPT_ASIDE;
        if (role->aside)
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
    bool aside = belongs_aside(device, surface, role->size, scene);
    role->present_ns = clock_now_ns();
    if (aside == role->aside)
        return VK_SUCCESS;
    if (!aside && !role->drew_beside)
        verdicts_add(device->objects->verdicts, VERDICT_WINDOW_SUCCEEDS, 1);
    bool insists = !aside && role->has_depth && role->ignored_hints++ >= MOST_IGNORED_HINTS;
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

enum target_claim output_target_claim(struct device *device, VkExtent2D extent, bool is_depth)
{
    struct scene_window scene = session_scene_window();
    bool aside = false, scaled = false;
    struct surface *newest = surfaces_lock(device->instance);
    bool alone = newest && !newest->next && newest->role.device == device && !newest->role.aside;
    for (struct surface *surface = newest; scene.surface && !alone && surface; surface = surface->next) {
        struct role *role = &surface->role;
        if (role->device && role->device != device)
            continue;
        /* Games make their targets before their swapchain. */
        VkExtent2D size = surface_extent(device->instance, device->physical, surface);
        size = size.width ? size : role->size;
        bool is_aside =
            role->device && extent_equal(size, role->size) ? role->aside : belongs_aside(device, surface, size, &scene);
        if (is_aside && extent_equal(size, extent)) {
            aside = true;
            role->has_depth |= is_depth;
        }
        scaled |= !is_aside && size.width && (extent_equal(size, extent) || screen_is_copy(size, extent));
    }
    surfaces_unlock(device->instance);
    return !aside ? CLAIM_NONE : scaled ? CLAIM_SHARED : CLAIM_ASIDE;
}
