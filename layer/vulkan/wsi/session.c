#include "vulkan/wsi/session.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/units.h"
#include "ipc/game.h"
#include "ipc/pace.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/shim.h"
#include "vulkan/object/memory_budget.h"
#include "vulkan/object/objects.h"
#include "vulkan/wsi/eye_size.h"
#include "vulkan/wsi/surface.h"
#include "vulkan/wsi/swapchain.h"
#include "vulkan/wsi/wait.h"
#include "vulkan/wsi/window.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define SHOW_WAIT_FOR_DUMPS_NS WHOLE_SECONDS(5)
#define START_WAIT_FOR_DUMPS_NS WHOLE_SECONDS(30)
#define EXIT_WAIT_NS MILLISECONDS(500)
#define EXIT_WAIT_FOR_DUMPS_NS WHOLE_SECONDS(30)
#define USUAL_WINDOW_HZ 60
#define USUAL_EYE_SIDE 1728 /* at the low end of what today's headsets ask for */

static struct {
    struct link *_Atomic link; /* never destroyed: the shim reads it for as long as the process lives */

    pthread_mutex_t lock; /* guards the rest; never held across a wait */
    pthread_cond_t retired;
    pid_t pid; /* of the process that has joined, 0 before */
    bool window_mode;
    bool has_ended;
    _Atomic bool lacked_headset;   /* as the last device was made; needs no lock */
    const struct output *attached; /* whose GPU the helper is on */
    const struct output *offered[IPC_SLOTS];
    int64_t start_deadline_ns;
    uint32_t status;
    VkExtent2D headset_eye; /* the last known, 0 x 0 if none */
    VkExtent2D window_eye;
    uint32_t window_finding, window_finding_method;

    struct {
        const struct output *output;
        VkSurfaceKHR surface;
        bool in_3d;
        int64_t present_ns;
    } chosen;
    struct scene_window scene;
    uint64_t presents;
    int64_t turn_ns;
    _Atomic int64_t released_ns; /* needs no lock */
    int in_flight_frames;
    int dumps_in_flight;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER, .retired = PTHREAD_COND_INITIALIZER};

/* Runs before the driver's own exit handlers, which were registered earlier and may pull its shader compiler away from
 * under a frame. */
static void at_exit(void)
{
    if (getpid() != session.pid)
        return;
    int64_t now_ns = clock_now_ns();
    pthread_mutex_lock(&session.lock);
    while (session.in_flight_frames &&
           wait_until(&session.retired, &session.lock,
                      now_ns + (session.dumps_in_flight ? EXIT_WAIT_FOR_DUMPS_NS : EXIT_WAIT_NS)))
        ;
    pthread_mutex_unlock(&session.lock);
    method_save();
    if (session.link) {
        ipc_game_close(session.link);
        eye_size_flush();
    }
}

static bool wants_dumps(void)
{
    return options()->dump_frames.count && *options()->dump_dir;
}

static void begin(void)
{
    session.pid = getpid();
    session.window_mode = options()->output == OUTPUT_WINDOW;
    if (atexit(at_exit))
        log_warn("cannot watch for the game's exit; its last dumps may be lost");
    if (options()->dump_frames.count && !wants_dumps())
        log_warn("dump_frames is set without dump_dir, so nothing is dumped");
    if (session.window_mode)
        return;
    char program[PATH_MAX];
    if (!path_own(program, OWN_HELPER)) {
        log_warn("the helper program " HELPER_NAME " is not installed beside the layer, so the game plays flat");
        return;
    }
    session.headset_eye = eye_size_load();
    session.link = ipc_game_create(program);
}

static void start_helper(const struct ipc_gpu_id *gpu)
{
    struct ipc_identity identity = {0};
    memcpy(identity.device_uuid, gpu->device, sizeof identity.device_uuid);
    (void)snprintf(identity.exe, sizeof identity.exe, "%s", process_exe_name());
    ipc_game_attach(session.link, &identity);
}

/* In the per-game cache: the program has started the helper on that GPU. */
static uint64_t helper_key(const struct ipc_gpu_id *gpu)
{
    return XXH3_64bits(gpu->device, sizeof gpu->device);
}

/* A program that only asks about the GPU must not open the headset. Translators make their device before a surface. */
static bool will_present(struct instance *instance, const struct ipc_gpu_id *gpu)
{
    bool has_surface = surfaces_lock(instance);
    surfaces_unlock(instance);
    if (has_surface)
        return true;
    struct game_cache *cache = game_cache_load();
    bool has_started = cache && game_cache_get(cache, helper_key(gpu));
    game_cache_close(cache);
    return has_started;
}

bool session_lacks_headset(const struct device *device)
{
    struct ipc_gpu_id gpu = ipc_gpu_identify(device->physical, device->instance->vk.GetPhysicalDeviceProperties2);
    if (options()->output == OUTPUT_WINDOW || (!session.link && !will_present(device->instance, &gpu)))
        return false;
    const int64_t deadline_ns = clock_now_ns() + (int64_t)(options()->start_wait * 1e9);
    pthread_mutex_lock(&session.lock);
    bool is_first = !session.pid;
    if (is_first)
        begin();
    if (is_first && session.link)
        start_helper(&gpu);
    /* A helper that has ended for want of a device says nothing of the headset. */
    bool asks = session.link && (is_first || session.lacked_headset);
    /* The swapchain does not wait a second time. */
    if (asks && !session.start_deadline_ns && !wants_dumps())
        session.start_deadline_ns = deadline_ns;
    pthread_mutex_unlock(&session.lock);
    if (!asks)
        return false;
    struct ipc_headset headset;
    ipc_game_headset(session.link, &headset, deadline_ns);
    session.lacked_headset = headset.status == IPC_ABSENT;
    return session.lacked_headset;
}

static void attach(const struct output *output)
{
    if (!session.link || session.has_ended || session.attached == output)
        return;
    start_helper(&output->ipc_gpu.id);
    game_cache_add(output->device->objects->game_cache, helper_key(&output->ipc_gpu.id), 1);
    session.attached = output;
    if (!session.start_deadline_ns)
        session.start_deadline_ns =
            clock_now_ns() + (wants_dumps() ? START_WAIT_FOR_DUMPS_NS : (int64_t)(options()->start_wait * 1e9));
}

static void join(struct output *output)
{
    pthread_mutex_lock(&session.lock);
    if (!session.pid)
        begin();
    if (!session.attached)
        attach(output);
    pthread_mutex_unlock(&session.lock);
}

void session_join(struct output *output)
{
    join(output);
    /* With each swapchain, as a game may load its SDL late. */
    if (session.link)
        shim_load(session.link);
}

void session_end(void)
{
    pthread_mutex_lock(&session.lock);
    session.has_ended = true;
    pthread_mutex_unlock(&session.lock);
    if (session.link)
        ipc_game_close(session.link);
}

void session_leave(struct output *output)
{
    /* A game may leave by _exit once it has destroyed its device, and a helper that is let go does not stay long. */
    if (session.link)
        ipc_game_await_dumps(session.link);
    pthread_mutex_lock(&session.lock);
    if (session.chosen.output == output)
        memset(&session.chosen, 0, sizeof session.chosen);
    for (int slot = 0; slot < IPC_SLOTS; slot++) {
        if (session.offered[slot] != output)
            continue;
        session.offered[slot] = NULL;
        for (int plane = 0; plane < IPC_PLANE_COUNT; plane++)
            ipc_game_set_image(session.link, slot, plane, NULL, -1);
    }
    if (session.attached == output) {
        session.attached = NULL;
        session.start_deadline_ns = 0;
        ipc_game_detach(session.link);
    }
    pthread_mutex_unlock(&session.lock);
}

void session_forget(VkSurfaceKHR surface)
{
    pthread_mutex_lock(&session.lock);
    if (session.chosen.surface == surface)
        memset(&session.chosen, 0, sizeof session.chosen);
    pthread_mutex_unlock(&session.lock);
}

/* With the lock held. The headset as this output has it: absent if its frames cannot get there. */
static void read_headset(const struct output *output, struct ipc_headset *headset)
{
    *headset = (struct ipc_headset){
        .status = IPC_ABSENT, .finding = session.window_finding, .finding_method = session.window_finding_method};
    if (!session.link || session.has_ended || clock_now_ns() < output->unable_until_ns)
        return;
    ipc_game_headset(session.link, headset, 0);
    if (headset->eye_size[0] && headset->eye_size[1]) {
        session.headset_eye = (VkExtent2D){headset->eye_size[0], headset->eye_size[1]};
        eye_size_keep(session.headset_eye);
    }
    if (headset->status == session.status || headset->status == IPC_STARTING)
        return;
    session.status = headset->status;
    if (headset->status == IPC_READY)
        log_info("the headset is ready, with %ux%u an eye", headset->eye_size[0], headset->eye_size[1]);
    else
        log_info("no headset for now: the game plays flat in its window");
}

static uint32_t scaled(uint32_t side, uint32_t limit)
{
    float scale = options()->resolution_scale;
    return CLAMP((uint32_t)lroundf((float)side * (scale ? scale : 1)), SMALLEST_EYE_SIDE, limit);
}

static void await_start(int64_t deadline_ns)
{
    struct ipc_headset headset;
    ipc_game_headset(session.link, &headset, deadline_ns);
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (headset.status == IPC_STARTING && !atomic_flag_test_and_set(&told))
        log_info("the OpenXR runtime has not answered yet: the game plays flat until it does");
    /* Dumps are of frames counted from the first, so those also wait for a session that is slow to be shown. */
    static atomic_flag waited = ATOMIC_FLAG_INIT;
    if (!wants_dumps() || atomic_flag_test_and_set(&waited))
        return;
    for (int64_t end_ns = clock_now_ns() + SHOW_WAIT_FOR_DUMPS_NS;
         headset.eye_size[0] && !headset.poses.live && clock_now_ns() < end_ns;) {
        clock_sleep_until(clock_now_ns() + MILLISECONDS(10));
        ipc_game_headset(session.link, &headset, 0);
    }
}

VkExtent2D session_eye_extent(struct device *device, VkExtent2D game, bool is_window)
{
    struct ipc_headset headset;
    join(device->output);
    pthread_mutex_lock(&session.lock);
    int64_t deadline_ns = session.start_deadline_ns;
    pthread_mutex_unlock(&session.lock);
    if (deadline_ns)
        await_start(deadline_ns);

    VkExtent2D size = game.width && game.height ? game : (VkExtent2D){1280, 720};
    pthread_mutex_lock(&session.lock);
    read_headset(device->output, &headset);
    if (session.window_mode)
        size = (VkExtent2D){MAX(size.width / 2, 1), size.height};
    else if (session.headset_eye.width)
        size = session.headset_eye;
    else if (headset.status == IPC_STARTING && device->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        size = (VkExtent2D){USUAL_EYE_SIDE, USUAL_EYE_SIDE};
    if (session.window_mode && is_window)
        session.window_eye = size;
    pthread_mutex_unlock(&session.lock);
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    return (VkExtent2D){scaled(size.width, limits->maxFramebufferWidth),
                        scaled(size.height, limits->maxFramebufferHeight)};
}

void session_latch(struct device *device, struct ipc_headset *headset)
{
    struct ipc_poses *poses = &headset->poses;
    int64_t now_ns = clock_now_ns();
    pthread_mutex_lock(&session.lock);
    read_headset(device->output, headset);
    if (session.window_mode)
        window_poses(poses, session.window_eye, now_ns);
    /* While a window in 3D has the headset, the others are drawn flat. */
    bool headset_is_taken = session.chosen.in_3d && now_ns - session.chosen.present_ns < WINDOW_IDLE_NS;
    if (headset_is_taken &&
        (session.chosen.output != device->output || swapchains_draw_elsewhere(device->output, session.chosen.surface)))
        poses->live = 0;
    pthread_mutex_unlock(&session.lock);
}

void session_note_finding(uint32_t finding, uint32_t finding_method)
{
    pthread_mutex_lock(&session.lock);
    session.window_finding = finding;
    session.window_finding_method = finding_method;
    pthread_mutex_unlock(&session.lock);
}

void session_hidden_area_mesh(struct device *device, struct hidden_area_mesh *mesh)
{
    mesh->known = false;
    if (session.link && !device->output->flip && !device->output->cannot_fill_hidden_area)
        ipc_read(session.link, IPC_CHANNEL_HIDDEN_AREA, mesh, sizeof *mesh);
}

int64_t session_frame_interval_ns(struct device *device)
{
    struct ipc_headset headset;
    int most_fps = options()->game_fps;
    pthread_mutex_lock(&session.lock);
    read_headset(device->output, &headset);
    pthread_mutex_unlock(&session.lock);
    int64_t interval_ns = MAX(headset.frame_interval_ns, most_fps ? WHOLE_SECONDS(1) / most_fps : 0);
    return interval_ns > 0 ? interval_ns : WHOLE_SECONDS(1) / USUAL_WINDOW_HZ;
}

/* With the lock held. A window in 3D goes before one that is not; of two alike, the first stays while it draws. */
static bool choose(const struct output *output, VkSurfaceKHR surface, const struct ipc_frame *frame, bool has_camera)
{
    /* A device stays in stereo for some frames after its last camera, whichever window they are for. */
    bool stays = session.chosen.surface == surface && session.chosen.in_3d;
    bool in_3d = has_camera || (stays && frame->mode != IPC_MODE_SCREEN);
    if (session.chosen.output && session.chosen.surface != surface) {
        bool idle = frame->present_ns - session.chosen.present_ns >= WINDOW_IDLE_NS;
        if (in_3d == session.chosen.in_3d ? !idle : !in_3d)
            return false;
    }
    session.chosen.output = output;
    session.chosen.surface = surface;
    session.chosen.in_3d = in_3d;
    session.chosen.present_ns = frame->present_ns;
    if (has_camera)
        session.scene = (struct scene_window){surface, .camera_ns = frame->present_ns};
    return true;
}

struct scene_window session_scene_window(void)
{
    pthread_mutex_lock(&session.lock);
    struct scene_window scene = session.scene;
    scene.open = scene.surface == session.chosen.surface;
    pthread_mutex_unlock(&session.lock);
    return scene;
}

struct plan session_plan(struct output *output, VkSurfaceKHR surface, struct ipc_frame *frame, bool has_camera)
{
    struct plan plan = {ROUTE_MIRROR};
    frame->present_ns = clock_now_ns();
    memory_budget_limit_warp(output->device, frame->largest_warp);
    pthread_mutex_lock(&session.lock);
    plan.chosen = choose(output, surface, frame, has_camera);
    if (session.scene.surface == surface)
        session.scene.present_ns = frame->present_ns;
    if (plan.chosen) {
        struct ipc_headset headset;
        attach(output);
        read_headset(output, &headset);
        frame->number = ++session.presents;
        frame->start_ns = session.released_ns;
        if (session.window_mode)
            plan.route = ROUTE_SIDE_BY_SIDE;
        else if (headset.status == IPC_READY)
            plan.route = ROUTE_HEADSET;
        plan.paced = headset.poses.live;
        plan.dump = wants_dumps() && option_list_has(&options()->dump_frames, frame->number);
    }
    pthread_mutex_unlock(&session.lock);
    if (plan.dump && plan.route == ROUTE_MIRROR) {
        log_warn("frame %llu is not dumped: no headset shows it", (unsigned long long)frame->number);
        plan.dump = false;
    }
    return plan;
}

static void await_turn(const struct plan *plan, int most_fps)
{
    struct ipc_headset headset;
    if (plan->paced)
        ipc_game_headset(session.link, &headset, 0);
    int64_t now_ns = clock_now_ns();
    pthread_mutex_lock(&session.lock);
    int64_t turn_ns = pace_next_turn(session.turn_ns, plan->paced ? &headset : NULL, most_fps, now_ns);
    session.turn_ns = turn_ns;
    pthread_mutex_unlock(&session.lock);
    if (turn_ns > now_ns)
        clock_sleep_until(turn_ns);
}

void session_pace(const struct plan *plan)
{
    int most_fps = options()->game_fps;
    if (!plan->chosen)
        return;
    if (plan->paced || most_fps)
        await_turn(plan, most_fps);
    session.released_ns = clock_now_ns();
}

int session_claim(int64_t deadline_ns)
{
    return ipc_game_claim(session.link, deadline_ns);
}

bool session_uses_host_copy(void)
{
    return ipc_uses_host_copy(session.link);
}

void session_begin_host_copy(void)
{
    ipc_begin_host_copy(session.link, "the game's driver cannot export its images");
}

bool session_offer(struct output *output, int slot, unsigned remade)
{
    pthread_mutex_lock(&session.lock);
    if (session.offered[slot] != output)
        remade = ~0U;
    session.offered[slot] = output;
    pthread_mutex_unlock(&session.lock);
    bool offered = true;
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        const struct ipc_image *image = &output->slots[slot].planes[plane];
        if (!(remade >> plane & 1))
            continue;
        int fd = image->handle ? ipc_image_export(image, &output->ipc_gpu) : -1;
        offered &= !image->handle || fd >= 0;
        ipc_game_set_image(session.link, slot, plane, &image->info, fd);
    }
    return offered;
}

void session_publish(int slot, const struct ipc_frame *frame, bool dump)
{
    if (frame)
        ipc_game_publish(session.link, slot, frame, dump);
    else
        ipc_game_abandon(session.link, slot);
}

void session_count_in_flight(int change, bool dump)
{
    pthread_mutex_lock(&session.lock);
    session.in_flight_frames += change;
    session.dumps_in_flight += dump ? change : 0;
    pthread_cond_broadcast(&session.retired);
    pthread_mutex_unlock(&session.lock);
}
