/* What the game shows. The world is in metres, with y up, until camera.c turns it into the game's own conventions. */
#pragma once

#include "engine/graph.h"

enum camera {
    CAMERA_MAIN,
    CAMERA_SKY,
    CAMERA_GUN,
    CAMERA_MIRROR,
    CAMERA_HUD, /* fractions of the screen, from the top left */
    CAMERA_INSET,
    CAMERA_MONITOR,
    CAMERA_SUN,                   /* one for each cascade */
    CAMERA_CUBE = CAMERA_SUN + 3, /* one for each face */
};

enum motion {
    MOTION_STILL,
    MOTION_SLIDE,  /* along x at a constant speed */
    MOTION_SPIN,   /* about its own y axis */
    MOTION_CAMERA, /* fixed to the camera */
    MOTION_TAG,    /* 2D, above the point that its model's origin is at */
    MOTION_STEPS,  /* values.z counts the frames drawn */
};

#define WATER_LEVEL_M 0.02f

#define BALL_PLACE ((vec3s){{-1.3f, 0.9f, -3.2f}})
#define RGB(r, g, b) ((vec4s){{r, g, b, 1}})
#define RGBA(r, g, b, a) ((vec4s){{r, g, b, a}})
#define XYZ(x, y, z) ((vec3s){{x, y, z}})

struct scene {
    struct mesh quad; /* 0 to 1 in x and y */
    struct mesh floor, box, ball, triangle;
    struct image *pattern, *white, *icon;
    struct image *color, *depth; /* the scene so far */
    struct image *velocities;
    struct pass *pass; /* the last one that drew `color`; NULL after a transfer */
    struct material *opaque;
    struct item *whole; /* the full-screen triangle */
    VkExtent2D extent;  /* of the scene's targets */
    VkExtent2D picture; /* of the finished one, which may be scaled to the window */
};
extern struct scene scene;

/* scene.c */
void scene_build(void);
/* A target of the scene's size over `divisor`. */
struct image *add_target(VkFormat format, uint32_t divisor);
/* A pass whose y axis is the scene's. */
struct pass *add_scene_pass(struct pass pass);
/* A pass of one full-screen triangle. */
struct pass *add_filter(struct image *target, struct material material);
/* One invocation for each of width x height things. */
void add_dispatch(struct material material, uint32_t width, uint32_t height);

/* assets.c */
void assets_build(void);

/* world.c */
mat4s placed(vec3s centre, vec3s size);
/* The material of ordinary objects, in the style of the `shader` switch. */
struct material world_material(const char *fragment);
void add_objects(const struct material *material, enum camera camera);
/* Whether the world is of 2D meshes that face the camera. */
bool has_sprites(void);
void add_ground(const struct material *material, enum camera camera);
void add_sky(struct pass *pass);
/* Whatever else the switches put in the scene's first pass. */
void add_extras(struct pass *pass);

/* scenery.c: what scenery= draws in place of the vertex shaders. Its passes come before the one that its draw is in. */
void add_scenery_passes(void);
void add_scenery_draw(struct pass *pass);
/* False if the item needs a draw of its own. */
bool scenery_takes(const struct item *item);

/* post.c: from scene.color to the screen. */
void add_post(void);
/* What post=region draws to and shows. */
struct area scene_region(void);
/* With window=, graph.screen becomes a back buffer, and is shown on a new one. */
void add_window(void);
/* Whether a frame depends on the one before. */
bool needs_frame_before(void);

/* upscale.c. Returns the image of the picture's size. */
struct image *add_upscaler(struct image *source);

/* hud.c */
void add_hud(void);
/* Whether it is drawn before the post-processing. */
bool has_hud_in_scene(void);
/* One more element, in the last pass. */
void add_status_bar(void);

/* camera.c. `time` is in sixtieths of a second. Returns the game camera's place in the world. */
mat4s scene_update(float time);
mat4s camera_pose(float time);
