/* A game that does with its windows, swapchains and process what a test tells it to. main.c lists the commands. */
#pragma once

#define VK_USE_PLATFORM_XCB_KHR
#include "gpu/image_info.h"

#include <pthread.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

#define MOST_IMAGES 8

/* A call that finds no memory is tried again, as one injected fault must not end the game. */
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        for (int tries = 0; !succeeded(call, #call, tries); tries++)                                                   \
            ;                                                                                                          \
    } while (0)
bool succeeded(VkResult result, const char *call, int tries);
_Noreturn void die(const char *what);

extern VkInstance instance;
extern VkPhysicalDevice physical;
void instance_create(void);
bool has_extension(const char *name);

struct device {
    VkDevice handle;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands, secondary;
    VkFence fence;
    VkPipelineLayout layout;
    bool has_present_wait;
    bool has_maintenance;
    int users;
};
void device_open(struct device *device);
void device_close(struct device *device);
/* The pool, the command buffer and the fence, which each thread needs its own of. */
void device_init_commands(struct device *device);
void device_finish_commands(const struct device *device);
void await_fence(const struct device *device);
/* Held by each call on a queue that another thread may be using. */
extern pthread_mutex_t queue_lock;

struct image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
};
struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *words;
};
VkDeviceMemory allocate(VkDevice device, VkMemoryRequirements needs, const void *next);
VkImageView make_view(VkDevice device, VkImage image, VkFormat format, VkImageAspectFlags aspect);
struct image image_make(VkDevice device, VkImageCreateInfo info, VkImageAspectFlags aspect);
void image_free(VkDevice device, struct image image);
struct buffer buffer_make(VkDevice device, VkBufferCreateInfo info);
void buffer_free(VkDevice device, struct buffer buffer);
VkShaderModule module_make(VkDevice device, const uint32_t *words, size_t size_bytes);
/* Destroys the module. */
VkPipeline compute_pipeline_make(VkDevice device, VkPipelineLayout layout, VkShaderModule module,
                                 const VkSpecializationInfo *constants);
void wait_for_all(VkCommandBuffer commands);
void transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect, VkImageLayout from,
                VkImageLayout to);
void transition_range(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange range, VkImageLayout from,
                      VkImageLayout to);
/* Holds the queue up until gate_open. */
VkSemaphore gate_close(const struct device *device);
void gate_open(VkDevice device, VkSemaphore gate);
VkCommandBuffer commands_begin(const struct device *device);
/* Ends and submits them, and waits. */
void commands_run(const struct device *device);

/* Begins a pass that clears `target`, which it leaves in the general layout. */
void pass_begin(VkCommandBuffer commands, struct image target, VkExtent2D size, VkRenderingFlags flags);

struct binding {
    VkDescriptorType type;
    VkBuffer buffer;
    VkImageView view; /* in the general layout */
    VkSampler sampler;
};
struct bindings {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout; /* with the usual push constants */
    VkDescriptorPool pool;
    VkDescriptorSet set;
};
struct bindings bindings_make(VkDevice device, const struct binding *bound, uint32_t count);
void bindings_bind(const struct bindings *bindings, VkCommandBuffer commands, VkPipelineBindPoint point);
void bindings_free(VkDevice device, const struct bindings *bindings);

struct chain {
    VkSwapchainKHR handle;
    VkExtent2D extent;
    uint32_t count;
    VkImage images[MOST_IMAGES];
    bool has_aliases; /* in place of the swapchain's own images */
    VkImageView views[MOST_IMAGES];
    VkSemaphore drawn[MOST_IMAGES];
    VkSemaphore acquired;
    struct image depth;
    struct image colour;     /* for record_offscreen */
    VkPipeline pipelines[2]; /* flat, and in 3D */
    uint64_t presents;
};

struct window {
    struct device *device; /* NULL: closed */
    xcb_window_t xcb;      /* 0: headless */
    VkSurfaceKHR surface;
    VkExtent2D size;
    VkSurfaceFormatKHR format;
    VkFormat view_format;
    VkPresentModeKHR mode;
    uint32_t image_count;
    bool in_3d;
    bool paced;   /* waits for each present by its id and its fence */
    bool aliased; /* draws into images of its own, bound to the swapchain's memory */
    bool grouped; /* gives its render area as a device group's */
    bool stencil; /* its depth image has a stencil, in a layout of its own */
    bool depthless;
    bool early;     /* makes its targets before its swapchain */
    bool keeps;     /* keeps its targets when it makes a swapchain of the same size */
    bool deaf;      /* to VK_SUBOPTIMAL_KHR */
    bool in_pieces; /* pushes its constants a column at a time */
    void (*record)(const struct window *window, uint32_t index); /* in place of the usual scene, if not NULL */
    struct chain chain;
};

#define DEVICE_CALL(window, name) ((PFN_##name)vkGetDeviceProcAddr((window)->device->handle, #name))

void window_open(struct window *window, int place, bool headless);
void window_close(struct window *window);
void window_resize(struct window *window, VkExtent2D size);
void window_cover(const struct window *window);
/* Makes a new swapchain from the old one, which with `hold` has an image acquired. */
void window_rebuild(struct window *window, bool hold);
void window_draw(struct window *window);
/* The two halves of that. The first waits until the image is drawn. */
VkResult window_render(const struct window *window, uint32_t *index);
VkResult window_present(struct window *window, uint32_t index);
void window_take_and_release(struct window *window);
/* Replaces the swapchain while another thread presents to it, as Zink does. */
void window_race(struct window *window, unsigned head_start_us);
/* Saves what the X server shows, as a PPM. */
void window_save(const struct window *window, const char *path);

struct pipeline_shape {
    VkPipelineLayout layout;
    VkExtent2D extent;
    VkFormat colour, depth;
    bool in_3d;
    VkPipelineCreateFlags flags;
    VkShaderModule geometry;  /* may be NULL */
    VkRenderPass render_pass; /* NULL for dynamic rendering */
    uint32_t subpass;
    const VkPipelineColorBlendAttachmentState *blend;   /* NULL for none */
    const VkPipelineDynamicStateCreateInfo *dynamic;    /* may be NULL */
    const VkRenderingAttachmentLocationInfo *locations; /* may be NULL */
};
/* For a triangle strip. Destroys the modules. */
VkPipeline pipeline_make(VkDevice device, const VkShaderModule modules[2], const struct pipeline_shape *shape);

VkFormat scene_depth_format(const struct window *window);
/* Makes those that the chain lacks, as the next does too. */
void scene_init_targets(struct window *window);
struct constants {
    float transform[16];
    float colour[4];
};
VkShaderModule scene_vertex(VkDevice device);
/* Its constants are in a buffer, at binding 0. */
VkShaderModule scene_uniform_vertex(VkDevice device);
VkShaderModule scene_fragment(VkDevice device);
VkPipeline scene_pipeline(const struct window *window, bool in_3d, VkPipelineCreateFlags flags);
/* In a colour that the desktop shows as these 8-bit values. */
struct constants scene_painted(const struct window *window, struct constants constants, int red, int green, int blue);
struct constants scene_square(const struct window *window);

void scene_init(struct window *window);
void scene_finish(struct device *device, struct chain *chain);
void scene_record(const struct window *window, uint32_t index);
/* Its parts. A mark is a 2D square near the top, `across` from -1 to 1. */
void scene_begin(const struct window *window, uint32_t index, VkRenderingFlags flags);
void scene_draw(const struct window *window);
void scene_draw_world(const struct window *window);
void scene_draw_mark(const struct window *window, float across, int red, int green, int blue);
void scene_end(const struct window *window, uint32_t index);

/* A copy whose image 0 is `target`. */
struct window window_aimed_at(const struct window *window, struct image target);
/* For a window's `record`: through a target of its own, and in a secondary command buffer. */
void record_offscreen(const struct window *window, uint32_t index);
void record_secondary(const struct window *window, uint32_t index);
/* Before and after the device's secondary command buffer is filled and ended. */
void secondary_begin(const struct window *window);
void secondary_execute(const struct window *window, uint32_t index);

/* A compute shader that writes the image at binding 0. */
VkShaderModule painter_module(VkDevice device);

/* False if there is no case of that name. */
bool rare_case(struct window *window, const char *name, int number);
/* Draws the pairs of shaders that sketch.c describes, and the window after each. */
void sketch_pairs(struct window *window, int count);
/* Draws the window while `count` threads draw beside it. */
void threads_draw(struct window *window, int count);
void threads_label(struct window *window, int rounds);
void threads_idle(struct window *window, int whole_device);
/* Draws the window `count` times with `record`, and waits. */
void frames_draw(struct window *window, int count, void (*record)(const struct window *window, uint32_t index));
/* The cases of counts.c, dispatches.c, rare_draws.c, rare_frames.c and rare_copies.c. */
void counts_inside(struct window *window, int count);
void counts_in_secondary(struct window *window, int count);
void counts_layered(struct window *window, int count);
void counts_around(struct window *window, int count);
void counts_marks(struct window *window, int count);
void counts_lists(struct window *window, int count);
void dispatches_reduce(struct window *window, int way);
void draws_unannounced(struct window *window, int unused);
void draws_samplers(struct window *window, int tests_depth);
void draws_indirect(struct window *window, int unused);
void frames_conditional(struct window *window, int count);
void frames_crowded(struct window *window, int count);
void frames_forgetful(struct window *window, int count);
void frames_shadowed(struct window *window, int count);
void frames_shadowed_alike(struct window *window, int count);
void frames_pyramid(struct window *window, int count);
void copies_layered(struct window *window, int unused);
void copies_pick(struct window *window, int unused);
void copies_across(struct window *window, int retyped);
/* Those of blends.c and late_geometry.c. */
void blends_draw(struct window *window, int is_dynamic);
void late_geometry(struct window *window, int in_secondary);
void remapped_geometry(struct window *window, int count);
/* Those of rare_translators.c. */
void translators_generated(struct window *window, int count);
void translators_placed(struct window *window, int count);
void translators_overlapped(struct window *window, int count);
void translators_moved(struct window *window, int count);
void translators_copied(struct window *window, int count);
void translators_widened(struct window *window, int unused);
void translators_pushed(struct window *window, int count);
void translators_trimmed(struct window *window, int has_bars);
void translators_untested(struct window *window, int count);
