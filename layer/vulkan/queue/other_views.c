#include "vulkan/queue/other_views.h"

void other_views_add(struct other_views *views, const struct image *depth, const struct spirv_matrices *matrices)
{
    if (!depth->screen || extent_equal(depth->game, depth->screen->game) || views->count == COUNT_OF(views->views))
        return;
    for (uint32_t i = 0; i < views->count; i++)
        if (views->views[i].depth == depth->handle)
            return;
    views->views[views->count++] = (struct other_view){depth->handle, *matrices};
}

void other_views_end(const struct other_views *views, const struct device *device, const struct stereo *stereo,
                     VkImage world_depth)
{
    for (const struct other_view *view = views->views; view < views->views + views->count; view++) {
        struct image *depth = OBJECT_GET(device, OBJECT_IMAGE, view->depth);
        const struct image *world = OBJECT_GET(device, OBJECT_IMAGE, world_depth);
        /* A gun has a field of view of its own too, but the world's size. */
        if (depth)
            depth->other_view = stereo && world && !extent_equal(depth->game, world->game) &&
                                stereo_is_other_view(stereo, &view->matrices);
    }
}
