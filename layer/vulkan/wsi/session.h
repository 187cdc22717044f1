/* What a process has once, however many devices and windows it has: the link to the headset, and the choice of the
 * window that is shown there. Any thread may call. */
#pragma once

#include "base/units.h"
#include "vulkan/wsi/state.h"

enum route {
    ROUTE_MIRROR,       /* into its own window only */
    ROUTE_HEADSET,      /* to the helper, and mirrored */
    ROUTE_SIDE_BY_SIDE, /* `output = window` */
};

struct plan {
    enum route route;
    bool chosen; /* this is the window that the player watches */
    bool paced;  /* by the headset, so the window must not hold the game back */
    bool dump;
};

/* A window that has not drawn for this long gives way to its like. */
#define WINDOW_IDLE_NS WHOLE_SECONDS(2)

/* The last window that drew 3D while it had the headset. Zeroed if none has. */
struct scene_window {
    VkSurfaceKHR surface;
    bool open;         /* it still has the headset */
    int64_t camera_ns; /* its last frame in 3D */
    int64_t present_ns;
};
struct scene_window session_scene_window(void);

/* Before a device is created. It asks the runtime, within `start_wait`, only for a program that has shown a window in
 * an earlier run: one that shows nothing must not open the headset. False if the answer is not known. */
bool session_lacks_headset(const struct device *device);
/* For each new swapchain. Starts the headset side if it has not started, without waiting for it. */
void session_join(struct output *output);
/* Ends the helper for good. */
void session_end(void);
/* When the output's frames have all retired. */
void session_leave(struct output *output);
/* The surface has no swapchain any more. */
void session_forget(VkSurfaceKHR surface);

/* Decides what becomes of a presented frame, and gives it its number. */
struct plan session_plan(struct output *output, VkSurfaceKHR surface, struct ipc_frame *frame, bool has_camera);
/* Sleeps until the game's next frame is due. */
void session_pace(const struct plan *plan);

/* With `output = window`: what session_latch gives as ipc_headset's fields of these names. */
void session_note_finding(uint32_t finding, uint32_t finding_method);

/* As output_eye_extent and the others in vulkan/core/output.h. */
VkExtent2D session_eye_extent(struct device *device, VkExtent2D game, bool is_window);
void session_latch(struct device *device, struct ipc_headset *headset);
void session_hidden_area_mesh(struct device *device, struct hidden_area_mesh *mesh);
int64_t session_frame_interval_ns(struct device *device);

/* As ipc_game_claim. */
int session_claim(int64_t deadline_ns);
/* As ipc_uses_host_copy, and ipc_begin_host_copy for a driver that does not share its images. */
bool session_uses_host_copy(void);
void session_begin_host_copy(void);
/* Offers the helper the planes of a claimed slot that it does not know. `remade` has a bit for each new one. */
bool session_offer(struct output *output, int slot, unsigned remade);
/* Hands a claimed slot over, or with no frame gives it up. */
void session_publish(int slot, const struct ipc_frame *frame, bool dump);

/* Counts the frames that the GPU is working on, so that the game's exit can wait for them. */
void session_count_in_flight(int change, bool dump);
