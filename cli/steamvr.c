/* SteamVR forgets its per-app settings now and then, so they are set at every launch. */
#include "steamvr.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "ipc/runtime.h"

#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SET_PATIENCE_NS WHOLE_SECONDS(3)
/* SteamVR writes its file about 0.3 s after a change. */
#define READ_PATIENCE_NS MILLISECONDS(700)
#define FILE_LIMIT_BYTES (4 << 20)
#define FRAME_FOLDER "linuxarm64"
#ifdef __aarch64__
#define OWN_FOLDER FRAME_FOLDER
#else
#define OWN_FOLDER "linux64"
#endif

static void prepend(const char *variable, const char *item, const char *separator)
{
    const char *old = getenv(variable);
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", item, old && *old ? separator : "", old ? old : "") >= 0) {
        setenv(variable, list, 1);
        free(list);
    }
}

static bool program_in(char vrcmd[PATH_MAX], const char *folder, const char *below)
{
    char path[PATH_MAX];
    return folder[0] == '/' && path_format(path, "%s/%svrcmd", folder, below) && access(path, X_OK) == 0 &&
           realpath(path, vrcmd);
}

/* Never in the working directory, which is the game's. */
static bool find_vrcmd(char vrcmd[PATH_MAX])
{
    char found[PATH_MAX], real[PATH_MAX];
    for (const char *list = getenv("PATH"); path_next(found, &list);)
        if (program_in(vrcmd, found, ""))
            return true;
    /* SteamVR's runtime manifest lies at its top, in whichever Steam library that is. */
    if (runtime_manifest(found) && realpath(found, real) && program_in(vrcmd, dirname(real), "bin/" OWN_FOLDER "/"))
        return true;
    return program_in(vrcmd, "/opt/steamvr", "bin/" OWN_FOLDER "/") ||
           (path_steam(found, "steamapps/common/SteamVR") && program_in(vrcmd, found, "bin/" OWN_FOLDER "/"));
}

static void become_vrcmd(const char *vrcmd, const char *name, const char *value)
{
    char folder[PATH_MAX];
    path_format(folder, "%.*s", (int)(strrchr(vrcmd, '/') - vrcmd), vrcmd);
    setpgid(0, 0);
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = 0; fd < 3; fd++)
        dup2(nowhere, fd);
    prepend("LD_LIBRARY_PATH", folder, ":");
    unsetenv("LD_PRELOAD");
    setenv("DISABLE_UNFLAT", "1", 1);
    execl(vrcmd, vrcmd, "--set-settings-int", name, value, (char *)NULL);
    _exit(127);
}

/* False if it had to be killed. Whether it worked is for the file to say. */
static bool run_vrcmd(const char *vrcmd, const char *section, const struct steamvr_setting *setting,
                      int64_t deadline_ns)
{
    char name[128], value[16];
    snprintf(name, sizeof name, "%s.%s", section, setting->key);
    snprintf(value, sizeof value, "%d", setting->wanted);
    pid_t child = fork();
    if (child == 0)
        become_vrcmd(vrcmd, name, value);
    if (child < 0)
        return true;
    setpgid(child, child);
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (clock_now_ns() > deadline_ns) {
            kill(-child, SIGKILL);
            clock_sleep_until(clock_now_ns() + MILLISECONDS(20));
            waitpid(child, NULL, WNOHANG);
            return false;
        }
        clock_sleep_until(clock_now_ns() + MILLISECONDS(2));
    }
    return true;
}

static bool find_file(char path[PATH_MAX], bool on_frame)
{
    return (!on_frame && path_steam(path, "config/steamvr.vrsettings")) ||
           (path_user(path, USER_CONFIG, "openvr/config/steamvr.vrsettings") && access(path, F_OK) == 0) ||
           path_steam(path, "config/steamvr.vrsettings");
}

static void read_back(const char *section, struct steamvr_setting *settings, size_t count, bool on_frame)
{
    char path[PATH_MAX];
    bool readable = false;
    size_t matching = 0;
    for (int64_t deadline_ns = clock_now_ns() + READ_PATIENCE_NS;;
         clock_sleep_until(clock_now_ns() + MILLISECONDS(50))) {
        char *text = find_file(path, on_frame) ? file_read(path, FILE_LIMIT_BYTES, NULL) : NULL;
        readable = text && steamvr_compare(text, section, settings, count);
        free(text);
        for (matching = 0; readable && matching < count && settings[matching].matches;)
            matching++;
        if (matching == count || clock_now_ns() > deadline_ns)
            break;
    }
    if (!readable)
        log_warn("SteamVR's settings cannot be checked: steamvr.vrsettings is missing, over 4 MB or not JSON");
    for (const struct steamvr_setting *setting = settings; readable && setting < settings + count; setting++) {
        if (setting->matches)
            log_info("SteamVR setting %s.%s is %d", section, setting->key, setting->wanted);
        else
            log_warn("SteamVR setting %s.%s is %s, not %d", section, setting->key,
                     setting->found[0] ? setting->found : "unset", setting->wanted);
    }
}

static void apply_settings(const struct options *chosen)
{
    char vrcmd[PATH_MAX], section[64];
    if (!find_vrcmd(vrcmd))
        return;
    bool on_frame = text_ends_with(vrcmd, "/" FRAME_FOLDER "/vrcmd");
    struct steamvr_setting settings[5] = {
        {"framesToThrottle", 0}, {"additionalFramesToPredict", 0}, {"motionSmoothingOverride", 2}};
    size_t count = 3;
    if (on_frame || chosen->refresh_rate > 0)
        settings[count++] = (struct steamvr_setting){
            "preferredRefreshRate", chosen->refresh_rate > 0 ? (int)lroundf(chosen->refresh_rate) : 120};
    if (on_frame || chosen->steamvr_resolution)
        settings[count++] = (struct steamvr_setting){"resolutionOverride",
                                                     chosen->steamvr_resolution ? chosen->steamvr_resolution : 1728};

    snprintf(section, sizeof section, "steam.app.%s", process_steam_id());
    int64_t deadline_ns = clock_now_ns() + SET_PATIENCE_NS;
    bool answered = true;
    for (size_t i = 0; answered && i < count; i++)
        answered = run_vrcmd(vrcmd, section, &settings[i], deadline_ns);
    /* Only now, since the log has a thread, and the forks are over. */
    options_load(NULL);
    log_start();
    if (answered)
        read_back(section, settings, count, on_frame);
    else
        log_warn("%s did not answer within 3 s, so SteamVR's settings may be unset; is SteamVR running?", vrcmd);
    log_flush();
}

void steamvr_prepare(const struct options *chosen)
{
    const char *debug = getenv("TU_DEBUG");
    if (chosen->sysmem && !(debug && strstr(debug, "sysmem")))
        prepend("TU_DEBUG", "sysmem", ",");
    if (!chosen->valve_foveation)
        setenv("DISABLE_VULKAN_FDM_INJECTION_LAYER", "1", 1);
    /* Steam's numbers have 20 digits at most. */
    size_t digits = strlen(process_steam_id());
    if (chosen->steamvr_settings && chosen->output == OUTPUT_HEADSET && digits && digits <= 20)
        apply_settings(chosen);
}
