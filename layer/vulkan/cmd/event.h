/* What a command buffer tells its submit, in the order of its commands. Uniforms are final only then. */
#pragma once

#include "classify/widening.h"
#include "vulkan/cmd/bound_images.h"
#include "vulkan/object/buffer.h"

enum event_kind {
    EVENT_FACT,
    EVENT_UPLOAD,
    EVENT_PASS,
    EVENT_SAMPLE,
    EVENT_UNSETTLED,
    EVENT_DEPTH,
    EVENT_USE,
    EVENT_MASK,
    EVENT_HUD,
    EVENT_KEPT_DEPTH,
    EVENT_BOX,
    EVENT_LIGHT_LISTS,
    EVENT_EYE_FAULT,
    EVENT_FAULT,
    EVENT_SECONDARY,
    EVENT_SCENE_IN_WINDOW,
    EVENT_WIDENING,
};

/* A draw whose matrix is worth a look. */
struct sample {
    struct pipeline *pipeline;
    struct bindings bindings;
    struct first_instance instance;
    float weight;
    VkViewport viewport;
    VkRect2D scissor;
    uint8_t weapon_sign;
    bool depth_from_minus_one, writes_depth;
    bool taken_for_3d; /* because it is tested against depth; and its bindings are certain */
};

/* A scaled image is used, other than as a pass's first target. */
struct use {
    struct image *image; /* NULL for any of an array */
    enum use_kind {
        USE_WRITE,
        USE_READ,        /* each pixel for itself */
        USE_READ_WIDELY, /* or not known to be otherwise */
    } kind;
};

/* As fractions of an image's width and height. */
struct picture_part {
    float left, top, width, height;
};

static inline struct picture_part viewport_part(const VkViewport *viewport, VkExtent2D target)
{
    const float width = (float)target.width, height = (float)target.height;
    const float top = MIN(viewport->y, viewport->y + viewport->height), rows = MAX(viewport->height, -viewport->height);
    return (struct picture_part){viewport->x / width, top / height, viewport->width / width, rows / height};
}

struct event {
    struct event *next;
    enum event_kind kind;
    union {
        struct fact fact;
        struct upload upload;
        /* A pass on scaled targets begins. */
        struct {
            struct image *colour, *depth;
            bool is_main; /* its shaders find its scale in slot 0 */
        } pass;
        struct sample sample;
        struct unsettled_images unsettled;
        struct use use;
        float mask_depth;
        enum widening_use widening;
        /* A scaled depth image has a new layout. */
        struct {
            struct image *image;
            VkImageLayout layout;
        } depth;
        /* The render size's HUD image is drawn to. */
        struct {
            struct render_size *render_size;
            bool linear, multisampled;
            bool is_unkept; /* an untouched game draws it before anything has been kept of what lies under it */
        } hud;
        enum spirv_culling light_lists; /* a dispatch stores light lists */
        const char *fault;              /* why this frame cannot be right in stereo */
        const struct command_buffer *secondary;
        struct {
            struct image *image;
            struct kept_depth *copy; /* NULL: 3D is drawn into the image, so its copies fall behind */
        } kept_depth;
        struct picture_part box; /* where an untouched game puts the scene between bars */
        struct image *window;    /* a swapchain's image that 3D is drawn or copied to */
    };
};

/* Out of memory, the event is lost, the result is NULL, and the recording fails when it ends. */
struct event *event_add(struct command_buffer *cmd, struct event event);
void event_depth(struct command_buffer *cmd, struct image *image, VkImageLayout layout);
/* Takes any image, or NULL with USE_READ_WIDELY. */
void event_use(struct command_buffer *cmd, struct image *image, enum use_kind kind);
void event_fault(struct command_buffer *cmd, const char *fault);
/* The same for a fault that leaves the game's own view right. */
void event_eye_fault(struct command_buffer *cmd, const char *fault);
