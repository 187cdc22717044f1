/* Faults for a test build of the layer, of which the variable SABOTAGE names one. The linker's --wrap brings two calls
 * here: the one that makes the eyes' matrices, and the one that copies a finished frame. */
#include "base/util.h"
#include "camera/stereo.h"
#include "vulkan/wsi/frame_images.h"

#include <cglm/cglm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEFT,
    RIGHT
};

/* A plane of the frame that has just been copied. */
struct copied_plane {
    struct device *device;
    VkCommandBuffer commands;
    const struct ipc_image *image;
    uint64_t frame_number;
};

/* Fractions of the picture, from its top left. One that runs backwards turns it over. */
struct portion {
    float left, top, right, bottom;
};
static const struct portion whole = {0, 0, 1, 1};

enum store {
    SCRATCH,
    KEPT,
    STORE_COUNT
};

/* They last as long as the process. */
static VkImage store(const struct copied_plane *plane, enum store which)
{
    static struct gpu_image stores[2][STORE_COUNT];
    const struct ipc_image_info *info = &plane->image->info;
    const struct gpu *gpu = &plane->device->gpu;
    struct gpu_image *image = &stores[info->format == IPC_DEPTH_FORMAT][which];
    if (image->handle)
        return image->handle;
    if (!gpu_image_init(image, gpu, info->format, (VkExtent2D){info->width, info->height}, 1,
                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        abort();
    gpu_transition(gpu, plane->commands, image->handle, VK_IMAGE_LAYOUT_UNDEFINED, IPC_LAYOUT);
    return image->handle;
}

static void corners(const struct copied_plane *plane, struct portion portion, VkOffset3D out[2])
{
    float width = (float)plane->image->info.width, height = (float)plane->image->info.height;
    out[0] = (VkOffset3D){(int32_t)lroundf(portion.left * width), (int32_t)lroundf(portion.top * height), 0};
    out[1] = (VkOffset3D){(int32_t)lroundf(portion.right * width), (int32_t)lroundf(portion.bottom * height), 1};
}

static void blit(const struct copied_plane *plane, VkImage from, uint32_t from_layer, struct portion source, VkImage to,
                 uint32_t to_layer, struct portion target)
{
    VkImageBlit job = {.srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, from_layer, 1},
                       .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, to_layer, 1}};
    corners(plane, source, job.srcOffsets);
    corners(plane, target, job.dstOffsets);
    plane->device->gpu.CmdBlitImage(plane->commands, from, IPC_LAYOUT, to, IPC_LAYOUT, 1, &job, VK_FILTER_NEAREST);
    gpu_barrier(&plane->device->gpu, plane->commands);
}

static void save(const struct copied_plane *plane, uint32_t eye, enum store which)
{
    blit(plane, plane->image->handle, eye, whole, store(plane, which), 0, whole);
}

static void restore(const struct copied_plane *plane, enum store which, struct portion source, uint32_t eye,
                    struct portion target)
{
    blit(plane, store(plane, which), 0, source, plane->image->handle, eye, target);
}

static void move(const struct copied_plane *plane, uint32_t from_eye, struct portion source, uint32_t to_eye,
                 struct portion target)
{
    save(plane, from_eye, SCRATCH);
    restore(plane, SCRATCH, source, to_eye, target);
}

static void paint(const struct copied_plane *plane, uint32_t eye, struct portion portion, float grey)
{
    plane->device->vk.CmdClearColorImage(plane->commands, store(plane, SCRATCH), IPC_LAYOUT,
                                         &(VkClearColorValue){{grey, grey, grey, 1}}, 1,
                                         &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    gpu_barrier(&plane->device->gpu, plane->commands);
    restore(plane, SCRATCH, portion, eye, portion);
}

static void blacken_right(const struct copied_plane *plane)
{
    paint(plane, RIGHT, whole, 0);
}

static void stripe_left(const struct copied_plane *plane)
{
    for (int i = 0; i < 16; i++)
        paint(plane, LEFT, (struct portion){0, (float)i / 16, 1, ((float)i + 0.5F) / 16}, 0);
}

static void blacken_right_and_stripe_left(const struct copied_plane *plane)
{
    blacken_right(plane);
    stripe_left(plane);
}

static void hold(const struct copied_plane *plane, uint32_t eye, uint64_t frames)
{
    static uint64_t kept_number;
    if (!kept_number || plane->frame_number - kept_number >= frames) {
        save(plane, eye, KEPT);
        kept_number = plane->frame_number;
    }
    restore(plane, KEPT, whole, eye, whole);
}

static void freeze_right(const struct copied_plane *plane)
{
    hold(plane, RIGHT, UINT64_MAX);
}

static void freeze_left(const struct copied_plane *plane)
{
    hold(plane, LEFT, UINT64_MAX);
}

static void slow_right(const struct copied_plane *plane)
{
    hold(plane, RIGHT, 15);
}

static void flicker_left(const struct copied_plane *plane)
{
    if (plane->frame_number % 2)
        paint(plane, LEFT, whole, 0);
}

static void whiten_half_of_left(const struct copied_plane *plane)
{
    paint(plane, LEFT, (struct portion){0, 0, 0.5F, 1}, 1);
}

static void mirror_right(const struct copied_plane *plane)
{
    move(plane, RIGHT, (struct portion){1, 0, 0, 1}, RIGHT, whole);
}

static void turn_left_over(const struct copied_plane *plane)
{
    move(plane, LEFT, (struct portion){0, 1, 1, 0}, LEFT, whole);
}

static void enlarge_right(const struct copied_plane *plane)
{
    move(plane, RIGHT, (struct portion){0.04F, 0.04F, 0.96F, 0.96F}, RIGHT, whole);
}

static void grey_right(const struct copied_plane *plane)
{
    paint(plane, RIGHT, whole, 0.4F);
}

static void drop_tiles_of_right(const struct copied_plane *plane)
{
    for (int row = 0; row < 6; row++)
        for (int column = row % 3; column < 6; column += 3) {
            float left = (float)column / 6, top = (float)row / 6;
            paint(plane, RIGHT, (struct portion){left, top, left + 0.16F, top + 0.16F}, 0);
        }
}

static void lower_right(const struct copied_plane *plane)
{
    move(plane, RIGHT, (struct portion){0, 0, 1, 0.985F}, RIGHT, (struct portion){0, 0.015F, 1, 1});
}

static void repeat_lower_left(const struct copied_plane *plane)
{
    static const struct portion lower = {0, 0.6F, 1, 1};
    move(plane, LEFT, lower, RIGHT, lower);
}

static void repeat_left(const struct copied_plane *plane)
{
    move(plane, LEFT, whole, RIGHT, whole);
}

static void swap_layers(const struct copied_plane *plane)
{
    save(plane, RIGHT, KEPT);
    repeat_left(plane);
    restore(plane, KEPT, whole, LEFT, whole);
}

static void turn_over(const struct copied_plane *plane)
{
    for (uint32_t eye = 0; eye < plane->image->info.layers; eye++)
        move(plane, eye, (struct portion){0, 1, 1, 0}, eye, whole);
}

static void squeeze(const struct copied_plane *plane)
{
    for (uint32_t eye = 0; eye < 2; eye++) {
        move(plane, eye, whole, eye, (struct portion){0, 0, 0.75F, 1});
        paint(plane, eye, (struct portion){0.75F, 0, 1, 1}, 0);
    }
}

static void stretch_corner(const struct copied_plane *plane)
{
    for (uint32_t eye = 0; eye < plane->image->info.layers; eye++)
        move(plane, eye, (struct portion){0, 0, 0.67F, 0.67F}, eye, whole);
}

static void join_eyes(struct stereo_eyes *eyes)
{
    eyes->views[RIGHT].pose = eyes->views[LEFT].pose;
}

static void cross_eyes(struct stereo_eyes *eyes)
{
    struct pose left = eyes->views[LEFT].pose;
    eyes->views[LEFT].pose = eyes->views[RIGHT].pose;
    eyes->views[RIGHT].pose = left;
}

static void swap_fovs(struct stereo_eyes *eyes)
{
    struct view left = eyes->views[LEFT];
    eyes->views[LEFT] = eyes->views[RIGHT];
    eyes->views[RIGHT] = left;
    cross_eyes(eyes);
}

static void spread_eyes(struct stereo_eyes *eyes)
{
    float *left = eyes->views[LEFT].pose.position, *right = eyes->views[RIGHT].pose.position;
    vec3 across;
    glm_vec3_sub(right, left, across);
    glm_vec3_muladds(across, -5, left);
    glm_vec3_muladds(across, 5, right);
}

static void raise_right(struct stereo_eyes *eyes)
{
    eyes->views[RIGHT].pose.position[1] += 0.15F;
}

static void turn_right_outwards(struct stereo_eyes *eyes)
{
    eyes->views[RIGHT].fov[0] -= 0.04F;
    eyes->views[RIGHT].fov[1] -= 0.04F;
}

static void leave_left_untracked(struct stereo_eyes *eyes)
{
    eyes->views[LEFT].pose = eyes->origin;
}

/* By a third of a second, as the test game submits once a frame. */
static void delay_head(struct stereo_eyes *eyes)
{
    static struct view past[20][2];
    static size_t submits;
    if (!eyes->live)
        return;
    memcpy(past[submits++ % COUNT_OF(past)], eyes->views, sizeof eyes->views);
    if (submits >= COUNT_OF(past))
        memcpy(eyes->views, past[submits % COUNT_OF(past)], sizeof eyes->views);
}

static void ignore_step(struct stereo_eyes *eyes)
{
    float *left = eyes->views[LEFT].pose.position, *right = eyes->views[RIGHT].pose.position;
    vec3 step;
    glm_vec3_center(left, right, step);
    glm_vec3_sub(step, eyes->origin.position, step);
    glm_vec3_sub(left, step, left);
    glm_vec3_sub(right, step, right);
}

static void stick_head(struct stereo_eyes *eyes)
{
    static struct stereo_eyes first;
    static unsigned submits;
    if (eyes->live && submits++ <= 10)
        first = *eyes;
    if (eyes->live)
        memcpy(eyes->views, first.views, sizeof first.views);
}

/* Gives the head another orientation, and keeps its eyes beside each other. */
static void orient_head(struct stereo_eyes *eyes, const float factors[3])
{
    float *left = eyes->views[LEFT].pose.position, *right = eyes->views[RIGHT].pose.position;
    versor turn;
    vec3 middle, half = {glm_vec3_distance(left, right) / 2};
    memcpy(turn, eyes->views[LEFT].pose.orientation, sizeof turn);
    glm_vec3_mul(turn, (float *)factors, turn);
    glm_quat_normalize(turn);
    glm_quat_rotatev(turn, half, half);
    glm_vec3_center(left, right, middle);
    glm_vec3_sub(middle, half, left);
    glm_vec3_add(middle, half, right);
    for (int eye = 0; eye < 2; eye++)
        memcpy(eyes->views[eye].pose.orientation, turn, sizeof turn);
}

static void ignore_turn(struct stereo_eyes *eyes)
{
    orient_head(eyes, (float[]){0, 0, 0});
}

static void invert_turn(struct stereo_eyes *eyes)
{
    orient_head(eyes, (float[]){-1, -1, -1});
}

static void invert_yaw(struct stereo_eyes *eyes)
{
    orient_head(eyes, (float[]){1, -1, 1});
}

static void overdo_turn(struct stereo_eyes *eyes)
{
    orient_head(eyes, (float[]){1.7F, 1.7F, 1.7F});
}

/* As when a scene that is drawn upside down is taken to be upright. */
static void mirror_head(struct stereo_eyes *eyes)
{
    orient_head(eyes, (float[]){-1, 1, -1});
    for (int eye = 0; eye < 2; eye++)
        eyes->views[eye].pose.position[1] = 2 * eyes->origin.position[1] - eyes->views[eye].pose.position[1];
}

#define COLOUR (1U << IPC_PLANE_COLOUR)
#define DEPTH (1U << IPC_PLANE_DEPTH)

static const struct sabotage {
    const char *name;
    void (*spoil_plane)(const struct copied_plane *plane);
    unsigned planes;
    void (*spoil_eyes)(struct stereo_eyes *eyes);
} sabotages[] = {
    {"nothing"},
    {"right_black", blacken_right, COLOUR},
    {"left_striped", stripe_left, COLOUR},
    {"black_and_striped", blacken_right_and_stripe_left, COLOUR},
    {"right_frozen", freeze_right, COLOUR},
    {"right_slow", slow_right, COLOUR},
    {"left_flickering", flicker_left, COLOUR},
    {"left_half_white", whiten_half_of_left, COLOUR},
    {"right_mirrored", mirror_right, COLOUR | DEPTH},
    {"left_upside_down", turn_left_over, COLOUR | DEPTH},
    {"right_enlarged", enlarge_right, COLOUR | DEPTH},
    {"right_grey", grey_right, COLOUR},
    {"right_tiles_lost", drop_tiles_of_right, COLOUR},
    {"right_lower", lower_right, COLOUR | DEPTH},
    {"lower_part_repeated", repeat_lower_left, COLOUR},
    {"left_repeated", repeat_left, COLOUR},
    {"layers_swapped", swap_layers, COLOUR | DEPTH},
    {"upside_down", turn_over, COLOUR | DEPTH},
    {"depth_upside_down", turn_over, DEPTH},
    {"depth_frozen", freeze_left, DEPTH},
    {"depth_stretched", stretch_corner, DEPTH},
    {"squeezed", squeeze, COLOUR},
    {"corner_stretched", stretch_corner, COLOUR | DEPTH},
    {"eyes_joined", .spoil_eyes = join_eyes},
    {"eyes_crossed", .spoil_eyes = cross_eyes},
    {"eyes_far_apart", .spoil_eyes = spread_eyes},
    {"fovs_swapped", .spoil_eyes = swap_fovs},
    {"right_raised", .spoil_eyes = raise_right},
    {"eyes_diverging", .spoil_eyes = turn_right_outwards},
    {"left_untracked", .spoil_eyes = leave_left_untracked},
    {"head_late", .spoil_eyes = delay_head},
    {"step_ignored", .spoil_eyes = ignore_step},
    {"head_stuck", .spoil_eyes = stick_head},
    {"yaw_inverted", .spoil_eyes = invert_yaw},
    {"turn_overdone", .spoil_eyes = overdo_turn},
    {"turn_ignored", .spoil_eyes = ignore_turn},
    {"turn_inverted", .spoil_eyes = invert_turn},
    {"head_mirrored", .spoil_eyes = mirror_head},
};

static const struct sabotage *chosen(void)
{
    const char *name = getenv("SABOTAGE");
    for (size_t i = 0; name && i < COUNT_OF(sabotages); i++)
        if (strcmp(name, sabotages[i].name) == 0)
            return &sabotages[i];
    (void)fprintf(stderr, "SABOTAGE names no sabotage\n");
    abort();
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chooses these names
typeof(stereo_fill_block) __real_stereo_fill_block, __wrap_stereo_fill_block;
typeof(frame_images_fill) __real_frame_images_fill, __wrap_frame_images_fill;

void __wrap_stereo_fill_block(struct stereo *stereo, const struct stereo_eyes *given, struct eye_block *block)
{
    struct stereo_eyes eyes = *given;
    if (chosen()->spoil_eyes)
        chosen()->spoil_eyes(&eyes);
    __real_stereo_fill_block(stereo, &eyes, block);
}

bool __wrap_frame_images_fill(struct frame_images *images, struct output *output, VkCommandBuffer commands,
                              const struct colour_source *colour, struct finished_frame *frame,
                              struct depth_reader *reader, bool gather)
{
    bool wiped = __real_frame_images_fill(images, output, commands, colour, frame, reader, gather);
    const struct sabotage *sabotage = chosen();
    /* The layer's probe of the driver copies a frame with no number. */
    bool is_in_3d = frame->number && frame->link.mode != IPC_MODE_SCREEN;
    for (int plane = 0; is_in_3d && plane < IPC_PLANE_COUNT; plane++)
        if (sabotage->planes >> plane & 1 && ipc_frame_has(&frame->link, plane))
            sabotage->spoil_plane(
                &(struct copied_plane){output->device, commands, &images->planes[plane], frame->number});
    return wiped;
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
