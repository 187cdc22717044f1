#include "vulkan/wsi/window.h"

#include "base/options.h"
#include "gpu/dump.h"
#include "vulkan/queue/capture.h"
#include "vulkan/wsi/frame_images.h"

#include <math.h>
#include <stdio.h>

#define HALF_EYE_DISTANCE_M 0.032F
#define LONG_SIDE_TANGENT 0.7F /* 70 degrees in all */
#define QUAD_FRACTION 0.9      /* of an eye's half of the window, which leaves room to shift the quad in depth */
#define CAPTURE_SIDE 320       /* enough to see a fault, in about 100 kB */
#define DUMP_FORMAT VK_FORMAT_R8G8B8A8_SRGB

void window_poses(struct ipc_poses *poses, VkExtent2D eye, int64_t now_ns)
{
    float longer = (float)MAX(MAX(eye.width, eye.height), 1);
    float across = atanf(LONG_SIDE_TANGENT * (float)eye.width / longer);
    float up = atanf(LONG_SIDE_TANGENT * (float)eye.height / longer);
    float offset_m = options()->stereo ? HALF_EYE_DISTANCE_M : 0;
    *poses = (struct ipc_poses){.display_time_ns = now_ns, .origin.orientation[3] = 1, .live = eye.width != 0};
    for (int i = 0; i < 2; i++)
        poses->views[i] = (struct view){{{i ? offset_m : -offset_m}, {0, 0, 0, 1}}, {-across, across, up, -up}};
}

static VkRect2D centred(VkRect2D area, double width, double height)
{
    int32_t across = (int32_t)MAX(lround(width), 1), down = (int32_t)MAX(lround(height), 1);
    return (VkRect2D){{area.offset.x + ((int32_t)area.extent.width - across) / 2,
                       area.offset.y + ((int32_t)area.extent.height - down) / 2},
                      {across, down}};
}

/* The smallest image of the eye's shape that covers the area. */
static VkRect2D cover(VkRect2D area, const struct view *view)
{
    double aspect = (tanf(view->fov[1]) - tanf(view->fov[0])) / (tanf(view->fov[2]) - tanf(view->fov[3]));
    if (!(aspect > 0.01 && aspect < 100))
        return area;
    double width = MAX(area.extent.width, area.extent.height * aspect);
    return centred(area, width, width / aspect);
}

VkExtent2D window_eye_extent(const struct ipc_frame *frame)
{
    VkExtent2D whole = {MAX(frame->game_size[0], 2), MAX(frame->game_size[1], 1)};
    VkRect2D half = {.extent = {whole.width / 2, whole.height}};
    return frame->mode == IPC_MODE_STEREO ? cover(half, &frame->poses.views[0]).extent : whole;
}

/* The warp has feathered its eyes already. */
static bool needs_feather(const struct ipc_frame *frame)
{
    return frame->mode == IPC_MODE_STEREO && frame->method == IPC_METHOD_GEOMETRY && !options()->whole_view;
}

/* Where an eye sees an image of the game's shape that stands `distance_m` ahead. It always fits the area. */
static VkRect2D quad_placement(VkRect2D area, const struct ipc_frame *frame, unsigned eye, float distance_m)
{
    double aspect = (double)MAX(frame->game_size[0], 1) / MAX(frame->game_size[1], 1);
    double width = QUAD_FRACTION * MIN(area.extent.width, area.extent.height * aspect);
    VkRect2D placement = centred(area, width, width / aspect);
    const struct view *view = &frame->poses.views[eye];
    double tangent = tanf(view->fov[1]);
    double shift = tangent > 0 ? -view->pose.position[0] / distance_m / tangent * area.extent.width / 2 : 0;
    int32_t room = placement.offset.x - area.offset.x;
    placement.offset.x += CLAMP((int32_t)lround(shift), -room, room);
    return placement;
}

void window_draw_mirror(struct composer *composer, struct compose_draw draw)
{
    draw.area = draw.placement = (VkRect2D){{0}, draw.target->extent};
    if (draw.frame->mode == IPC_MODE_SCREEN) {
        compose_screen(composer, &draw);
        return;
    }
    /* The HUD lies where the game put it, so that the mouse still points at it. */
    draw.hud_placement = draw.area;
    if (draw.frame->mode == IPC_MODE_STEREO)
        draw.placement = cover(draw.area, &draw.frame->poses.views[0]);
    compose_eye(composer, &draw, 0);
}

void window_draw_side_by_side(struct composer *composer, struct compose_draw draw)
{
    VkExtent2D whole = draw.target->extent;
    if (whole.width < 2) {
        window_draw_mirror(composer, draw);
        return;
    }
    for (unsigned eye = 0; eye < 2; eye++) {
        uint32_t half = whole.width / 2;
        draw.area = (VkRect2D){{eye ? (int32_t)half : 0, 0}, {eye ? whole.width - half : half, whole.height}};
        if (draw.frame->mode == IPC_MODE_STEREO) {
            draw.feather = needs_feather(draw.frame);
            draw.placement = cover(draw.area, &draw.frame->poses.views[eye]);
            draw.hud_placement = quad_placement(draw.area, draw.frame, eye, options()->hud_distance);
            compose_eye(composer, &draw, eye);
            continue;
        }
        compose_fill(composer, &draw, (VkClearColorValue){0});
        draw.area = draw.placement = draw.hud_placement =
            quad_placement(draw.area, draw.frame, eye, options()->screen_distance);
        if (draw.frame->mode == IPC_MODE_SCREEN)
            compose_screen(composer, &draw);
        else
            compose_eye(composer, &draw, eye);
    }
}

static VkExtent2D extent_of(const struct ipc_image *image)
{
    return (VkExtent2D){image->info.width, image->info.height};
}

static VkExtent2D shrunk(VkExtent2D extent, uint32_t longest_side)
{
    uint32_t side = MAX(extent.width, extent.height);
    if (side <= longest_side)
        return extent;
    return (VkExtent2D){MAX(extent.width * longest_side / side, 1), MAX(extent.height * longest_side / side, 1)};
}

/* The eyes side by side with the HUD under them, or the screen alone. Returns the size of the whole. */
static VkExtent2D lay_out(struct dump_request *request, const struct frame_images *images, uint32_t longest_side)
{
    const struct ipc_frame *frame = &request->frame;
    VkExtent2D eye = extent_of(&images->planes[IPC_PLANE_COLOUR]);
    VkExtent2D flat = compose_flat_extent(frame, frame->has_hud ? extent_of(&images->planes[IPC_PLANE_HUD]) : eye);
    if (frame->mode == IPC_MODE_SCREEN) {
        request->flat.extent = shrunk(compose_flat_extent(frame, eye), longest_side);
        return request->flat.extent;
    }
    eye = shrunk(eye, longest_side);
    flat = shrunk(flat, longest_side);
    request->eyes[0] = (VkRect2D){{0, 0}, eye};
    request->eyes[1] = (VkRect2D){{(int32_t)eye.width, 0}, eye};
    request->flat = (VkRect2D){{0, (int32_t)eye.height}, flat};
    return (VkExtent2D){MAX(2 * eye.width, flat.width), eye.height + flat.height};
}

void window_dump_record(struct window_dump *dump, enum dump_destination destination, struct output *output,
                        VkCommandBuffer commands, const struct frame_images *images, const struct ipc_frame *frame)
{
    char name[24];
    (void)snprintf(name, sizeof name, "%llu", (unsigned long long)frame->number);
    struct dump_request request = {.directory = destination == DUMP_TO_FOLDER ? options()->dump_dir : NULL,
                                   .name = name,
                                   .frame = *frame,
                                   .phase = 1,
                                   .format = DUMP_FORMAT};
    VkExtent2D extent = lay_out(&request, images, destination == DUMP_TO_FOLDER ? UINT32_MAX : CAPTURE_SIDE);
    dump->destination = destination;
    dump->composer = output_composer(output, DUMP_FORMAT, false);
    if (!dump->composer ||
        !gpu_image_init(&dump->image, &output->device->gpu, DUMP_FORMAT, extent, 1,
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT) ||
        !compose_target_init(&dump->target, dump->composer, dump->image.handle, extent) ||
        !compose_source_init(&dump->source, dump->composer))
        return;
    request.image = dump->image.handle;
    frame_images_show(images, frame, &dump->source, dump->composer);
    gpu_transition(&output->device->gpu, commands, request.image, VK_IMAGE_LAYOUT_UNDEFINED,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    struct compose_draw draw = {commands, &dump->target, &dump->source, frame, request.flat, request.flat};
    if (frame->mode == IPC_MODE_SCREEN) {
        compose_screen(dump->composer, &draw);
    } else {
        compose_hud(dump->composer, &draw);
        draw.feather = needs_feather(frame);
        for (unsigned eye = 0; eye < 2; eye++) {
            draw.area = draw.placement = request.eyes[eye];
            compose_eye(dump->composer, &draw, eye);
        }
    }
    dump->dump = dump_record(&output->device->gpu, commands, &request);
}

void window_dump_finish(struct window_dump *dump, struct output *output, bool ran)
{
    if (!dump->composer)
        return;
    if (dump->dump && ran) {
        dump_collect(dump->dump, &output->device->gpu);
        if (dump->destination == DUMP_TO_FOLDER)
            dump_write(dump->dump);
        else
            capture_take_pictures(dump->dump);
    } else if (dump->dump) {
        dump_abandon(dump->dump, &output->device->gpu);
    }
    compose_source_finish(&dump->source, dump->composer);
    compose_target_finish(&dump->target, dump->composer);
    gpu_image_finish(&dump->image, &output->device->gpu);
    *dump = (struct window_dump){0};
}
