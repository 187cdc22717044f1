/* The script: commands run in order, `wait` holds the rest back, and lines appended later are picked up. */
#include "mock.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

struct line {
    char *words[MAX_LIST + 1];
    float numbers[MAX_LIST + 1]; /* NaN where the word is not a number */
    int count;
    const char *rest; /* all after the command */
};

static int file = -1;
static off_t offset;
static uint64_t resume_frame;
static int64_t resume_ns;
static char resume_call[64];

static const struct world defaults = {
    .runtime_name = "Mock",
    .system_name = "Mock headset",
    .eye_size = {192, 208},
    .max_size = {8192, 8192},
    .rate_hz = 60,
    .formats = {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R16G16B16A16_SFLOAT,
                VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_D32_SFLOAT,
                VK_FORMAT_D16_UNORM},
    .format_count = 7,
    .left_fov = {-0.9f, 0.75f, 0.8f, -0.88f},
    .ipd_m = 0.064f,
    .head = {.orientation.w = 1},
    .local = {.orientation.w = 1},
    .hands = {{{0, 0, 0, 1}, {-0.2f, -0.4f, -0.3f}}, {{0, 0, 0, 1}, {0.2f, -0.4f, -0.3f}}},
    .hand_on = {true, true},
    .tracked = true,
    .worn = true,
    .wanted_state = XR_SESSION_STATE_FOCUSED,
    .report_frames = true,
};

static bool is(const struct line *line, int index, const char *word)
{
    return index < line->count && !strcmp(line->words[index], word);
}

/* Whether the line is `command` followed by `least` to `most` numbers. */
static bool numeric(const struct line *line, const char *command, int least, int most)
{
    for (int i = 1; i < line->count; i++)
        if (isnan(line->numbers[i]))
            return false;
    return is(line, 0, command) && line->count > least && line->count <= most + 1;
}

static bool on_off(const struct line *line, const char *command, bool *value)
{
    if (!is(line, 0, command) || !(is(line, 1, "on") || is(line, 1, "off")))
        return false;
    *value = is(line, 1, "on");
    return true;
}

static XrPosef pose_of(const float *n)
{
    return pose_from_degrees(n[0], n[1], n[2], (XrVector3f){n[3], n[4], n[5]});
}

static void set_visibility_mask(float corner)
{
    mock.world.mask_corner = corner;
    if (!mock.session.live || !extension_enabled("XR_KHR_visibility_mask"))
        return;
    for (uint32_t eye = 0; eye < 2; eye++)
        PUSH_EVENT(XrEventDataVisibilityMaskChangedKHR, XR_TYPE_EVENT_DATA_VISIBILITY_MASK_CHANGED_KHR, NULL,
                   THE_SESSION, XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO, eye);
}

static void set_formats(const float *formats, uint32_t count)
{
    mock.world.format_count = count;
    for (uint32_t i = 0; i < count; i++)
        mock.world.formats[i] = (int64_t)formats[i];
}

static bool run_device(const struct line *line)
{
    struct world *world = &mock.world;
    const float *n = line->numbers + 1;
    if (is(line, 0, "name")) {
        snprintf(world->runtime_name, sizeof(world->runtime_name), "%s", line->rest);
    } else if (is(line, 0, "system")) {
        snprintf(world->system_name, sizeof(world->system_name), "%s", line->rest);
    } else if (numeric(line, "eye", 2, 2) || numeric(line, "max_size", 2, 2)) {
        uint32_t *size = is(line, 0, "eye") ? world->eye_size : world->max_size;
        size[0] = (uint32_t)n[0];
        size[1] = (uint32_t)n[1];
    } else if (numeric(line, "rate", 1, 1) && n[0] > 0) {
        session_set_rate(n[0]);
    } else if (numeric(line, "rates", 1, MAX_LIST)) {
        world->rate_count = line->count - 1;
        memcpy(world->rates_hz, n, world->rate_count * sizeof(*n));
    } else if (numeric(line, "formats", 1, MAX_LIST)) {
        set_formats(n, line->count - 1);
    } else if (numeric(line, "refuse_usage", 1, 1)) {
        world->refused_usage = (XrSwapchainUsageFlags)n[0];
    } else if (numeric(line, "fov", 4, 4)) {
        world->left_fov = (XrFovf){n[0], n[1], n[2], n[3]};
    } else if (numeric(line, "ipd", 1, 1)) {
        world->ipd_m = n[0];
    } else if (numeric(line, "cant", 1, 1)) {
        world->cant_deg = n[0];
    } else if (numeric(line, "mask", 1, 1)) {
        set_visibility_mask(n[0]);
    } else if (numeric(line, "display_offset", 1, 1)) {
        world->display_offset_ns = (int64_t)((double)n[0] * SECOND);
    } else {
        return is(line, 0, "extension") && (is(line, 2, "on") || is(line, 2, "off")) &&
               extension_offer(line->words[1], is(line, 2, "on"));
    }
    return true;
}

static bool run_head(const struct line *line)
{
    struct world *world = &mock.world;
    const float *n = line->numbers + 1;
    bool head = numeric(line, "head", 1, 6), turn = numeric(line, "turn", 1, 1), move = numeric(line, "move", 3, 3);
    if (!head && !turn && !move)
        return false;
    int64_t when_ns = now_ns();
    world->head = head ? pose_of(n) : head_at(when_ns);
    world->head_ns = when_ns;
    if (turn)
        world->turn_deg_per_s = n[0];
    if (move)
        world->move_m_per_s = (XrVector3f){n[0], n[1], n[2]};
    return true;
}

static bool run_motion(const struct line *line)
{
    struct world *world = &mock.world;
    const float *n = line->numbers + 1;
    bool names_hand = is(line, 1, "left") || is(line, 1, "right");
    if (is(line, 0, "hand") && names_hand && line->count > 2) {
        int hand = is(line, 1, "right");
        world->hand_on[hand] = !is(line, 2, "off");
        if (!isnan(n[1]))
            world->hands[hand] = pose_of(n + 1);
    } else if (is(line, 0, "profile") && line->count == 2) {
        return input_set_profile(line->words[1]);
    } else if (is(line, 0, "input") && line->count > 2 && !isnan(n[1])) {
        return input_set(line->words[1], n[1], line->count > 3 ? n + 2 : NULL);
    } else if (is(line, 0, "recentre")) {
        space_recentre();
    } else {
        return run_head(line) || on_off(line, "tracking", &world->tracked);
    }
    return true;
}

static bool run_session(const struct line *line)
{
    static const struct {
        const char *name;
        XrSessionState state;
    } states[] = {{"idle", XR_SESSION_STATE_IDLE},       {"synchronized", XR_SESSION_STATE_SYNCHRONIZED},
                  {"visible", XR_SESSION_STATE_VISIBLE}, {"focused", XR_SESSION_STATE_FOCUSED},
                  {"exiting", XR_SESSION_STATE_EXITING}, {"loss_pending", XR_SESSION_STATE_LOSS_PENDING}};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (is(line, 0, "state") && is(line, 1, states[i].name)) {
            mock.world.wanted_state = states[i].state;
            session_advance();
            return true;
        }
    }
    if (on_off(line, "worn", &mock.world.worn)) {
        session_report_presence();
        return true;
    }
    if (!is(line, 0, "instance_loss"))
        return false;
    PUSH_EVENT(XrEventDataInstanceLossPending, XR_TYPE_EVENT_DATA_INSTANCE_LOSS_PENDING, NULL, now_ns() + XR_EPOCH_NS);
    mock.lost = true;
    return true;
}

static bool run_compositor(const struct line *line)
{
    static const char *const openvr_states[] = {"on", "fail", "hang", "frozen"};
    struct world *world = &mock.world;
    for (size_t i = 0; i < COUNT_OF(openvr_states); i++) {
        if (is(line, 0, "openvr") && is(line, 1, openvr_states[i])) {
            world->openvr = i;
            return true;
        }
    }
    if (is(line, 0, "steamvr")) {
        snprintf(world->runtime_name, sizeof(world->runtime_name), "SteamVR/OpenXR");
        session_set_rate(120);
    } else if (numeric(line, "jitter", 1, 1)) {
        world->jitter_ns = (int64_t)(line->numbers[1] * MS);
    } else if (numeric(line, "early_episodes", 1, 1)) {
        world->early_per_minute = line->numbers[1];
    } else if (numeric(line, "focus_blips", 1, 1)) {
        world->blips_per_minute = line->numbers[1];
    } else if (numeric(line, "seed", 1, 1)) {
        world->seed = (unsigned)line->numbers[1];
    } else if (is(line, 0, "no_gpu")) {
        world->no_gpu = true;
    } else {
        return false;
    }
    return true;
}

static bool run_fault(const struct line *line)
{
    XrResult result = XR_ERROR_RUNTIME_FAILURE;
    if (line->count < 2 || !call_exists(line->words[1]))
        return false;
    const char *call = line->words[1];
    if (is(line, 0, "fail") && (line->count < 3 || result_from_name(line->words[2], &result)))
        call_fail(call, result, (int)line->numbers[3]);
    else if (is(line, 0, "hang"))
        call_hang(call, line->count > 2 ? (int64_t)((double)line->numbers[2] * MS) : INT64_MAX);
    else if (is(line, 0, "crash"))
        call_crash(call);
    else if (is(line, 0, "heal"))
        call_heal(call);
    else
        return false;
    return true;
}

static bool run_control(const struct line *line)
{
    if (is(line, 0, "wait") && is(line, 2, "frames"))
        resume_frame = mock.frame + (uint64_t)line->numbers[1];
    else if (is(line, 0, "wait") && is(line, 2, "ms"))
        resume_ns = now_ns() + (int64_t)((double)line->numbers[1] * MS);
    else if (is(line, 0, "wait") && line->count == 2 && call_exists(line->words[1]))
        snprintf(resume_call, sizeof(resume_call), "%s", line->words[1]);
    else if (is(line, 0, "allow") && line->count == 2)
        report_allow(line->words[1]);
    else if (is(line, 0, "capture"))
        snprintf(mock.world.capture_prefix, sizeof(mock.world.capture_prefix), "%s", line->rest);
    else
        return is(line, 0, "mark") || on_off(line, "report_frames", &mock.world.report_frames);
    return true;
}

static void run_line(const char *text)
{
    char copy[1024], *position = NULL;
    struct line line = {.rest = ""};
    snprintf(copy, sizeof(copy), "%s", text);
    for (char *word = strtok_r(copy, " \t\r", &position); word && *word != '#' && line.count <= MAX_LIST;
         word = strtok_r(NULL, " \t\r", &position)) {
        char *end;
        float number = strtof(word, &end);
        if (line.count == 1)
            line.rest = text + (word - copy);
        line.numbers[line.count] = *end ? NAN : number;
        line.words[line.count++] = word;
    }
    if (!line.count)
        return;
    if (!(run_control(&line) || run_device(&line) || run_motion(&line) || run_session(&line) || run_compositor(&line) ||
          run_fault(&line)))
        breach(XR_SUCCESS, "script", "cannot run: %s", text);
    else if (mock.live || is(&line, 0, "mark"))
        REPORT("command", {"line", json_object_new_string(text)});
}

void script_start(void)
{
    const char *path = getenv("MOCK_SCRIPT");
    mock.world = defaults;
    mock.frame = 0;
    mock.lost = false;
    report_open();
    calls_reset();
    extensions_reset();
    input_reset();
    gpu_reset();
    if (file >= 0)
        close(file);
    file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (path && file < 0)
        breach(XR_SUCCESS, "script", "cannot open %s", path);
    offset = 0;
    resume_frame = 0;
    resume_ns = 0;
    resume_call[0] = 0;
}

static bool waiting(void)
{
    if (resume_call[0] && !strcmp(resume_call, current_call))
        resume_call[0] = 0;
    return resume_call[0] || mock.frame < resume_frame || now_ns() < resume_ns;
}

void script_run(void)
{
    while (file >= 0 && !waiting()) {
        char text[1024];
        ssize_t length = pread(file, text, sizeof(text), offset);
        /* A line without its end is still being written. */
        char *end = length > 0 ? memchr(text, '\n', length) : NULL;
        if (!end)
            return;
        *end = 0;
        offset += end + 1 - text;
        run_line(text);
    }
}
