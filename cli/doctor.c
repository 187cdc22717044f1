/* `unflat doctor`, with its checks of the runtime, the container and the options. */
#include "doctor.h"
#include "command.h"
#include "manifests.h"

#include "base/log_file.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/util.h"
#include "ipc/runtime.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_S = 30
};

static int faults;

void doctor_say(enum doctor_result verdict, const char *remedy, const char *format, ...)
{
    static const char *const labels[] = {[FINE] = "ok", [NOTE] = "note", [FAULT] = "FAULT"};
    char finding[3 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof(finding), format, arguments);
    va_end(arguments);
    print_line("  %-6s%s", labels[verdict], finding);
    if (remedy)
        print_line("        -> %s", remedy);
    if (verdict == FAULT)
        faults++;
    fflush(stdout);
}

void doctor_isolate(const char *what, const char *remedy, void (*check)(const char *argument), const char *argument)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        faults = 0;
        alarm(PATIENCE_S);
        check(argument);
        _exit(MIN(faults, 100));
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        doctor_say(FAULT, NULL, "cannot check %s: %m", what);
    else if (WIFSIGNALED(status))
        doctor_say(FAULT, remedy, "%s %s", what, WTERMSIG(status) == SIGALRM ? "hangs" : "crashes");
    else
        faults += WEXITSTATUS(status);
}

static const char choose_runtime[] =
    "Start SteamVR and press 'Set SteamVR as OpenXR runtime' in its settings, or start "
    "WiVRn, or link Monado's manifest to ~/.config/openxr/1/active_runtime.json.";

static void load_runtime(const char *library)
{
    if (dlopen(library, RTLD_LAZY))
        doctor_say(FINE, NULL, "its library %s loads", library);
    else
        doctor_say(FAULT, choose_runtime, "its library does not load: %s", dlerror());
}

static void doctor_runtime(const char *game)
{
    (void)game;
    char manifest[PATH_MAX], library[PATH_MAX];
    const char *chosen = getenv("XR_RUNTIME_JSON");
    if (!runtime_manifest(manifest)) {
        if (chosen && *chosen)
            doctor_say(FAULT, "Correct or unset the variable.", "XR_RUNTIME_JSON names %s, which cannot be read",
                       chosen);
        else
            doctor_say(FAULT, choose_runtime, "no OpenXR runtime is active, so games play flat");
        return;
    }
    const char *problem = manifest_library(manifest, "runtime", library);
    if (problem) {
        doctor_say(FAULT, choose_runtime, "the active runtime's manifest %s is unusable: %s", manifest, problem);
        return;
    }
    doctor_say(FINE, NULL, "the active runtime is %s", manifest);
    doctor_isolate("the runtime's library", "Install the runtime again.", load_runtime, library);
}

static void check_flatpak_steam(const char *home)
{
    char path[PATH_MAX];
    if (!path_format(path, "%s/" FLATPAK_STEAM_HOME, home) || access(path, F_OK) != 0)
        return;
    if (path_format(path, "%s/" FLATPAK_STEAM_HOME "/.local/lib/unflat", home) && access(path, F_OK) == 0)
        doctor_say(FINE, NULL, "Flatpak's Steam has its own copy in %s", path);
    else
        doctor_say(NOTE, FLATPAK_REMEDY, "Flatpak's Steam cannot see this copy of unflat");
}

static void doctor_container(const char *game)
{
    (void)game;
    static const char use_run[] = "Set the game's launch options in Steam to: unflat run -- %command%";
    char path[PATH_MAX];
    const char *home = getenv("HOME"), *imports = getenv("PRESSURE_VESSEL_IMPORT_OPENXR_1_RUNTIMES");
    const bool has_runtime = runtime_manifest(path);
    if (access("/run/pressure-vessel", F_OK) == 0) {
        doctor_say(has_runtime ? FINE : FAULT, has_runtime ? NULL : use_run,
                   "this is Steam's container, and it %s the runtime", has_runtime ? "shows" : "hides");
    } else if (access("/.flatpak-info", F_OK) == 0) {
        doctor_say(
            has_runtime ? FINE : FAULT,
            has_runtime
                ? NULL
                : "Share the runtime's manifest, folder and socket: flatpak override --user "
                  "--filesystem=xdg-config/openxr:ro --filesystem=FOLDER:ro --filesystem=xdg-run/SOCKET APPLICATION",
            "this is a Flatpak, and it %s the runtime", has_runtime ? "shows" : "hides");
    } else {
        doctor_say(FINE, NULL, "this is no container");
        if (path_steam(path, "steamapps") && !(imports && strcmp(imports, "1") == 0))
            doctor_say(NOTE, use_run, "with UNFLAT=1 alone, Steam's container may hide the runtime from a game");
        if (home)
            check_flatpak_steam(home);
    }
}

static void report_option(const char *message, void *mistakes)
{
    doctor_say(FAULT, "Correct or remove it; 'unflat config explain' describes the options.", "%s", message);
    ++*(int *)mistakes;
}

static void doctor_config(const char *game)
{
    int mistakes = 0;
    struct settings_sources sources;
    settings_sources_init(&sources);
    identity_set(sources.identity.exe, game ? path_last_name(game) : NULL);
    sources.check_other_games = true;
    sources.report = report_option;
    sources.context = &mistakes;
    struct settings *settings = settings_create(&sources);
    if (!mistakes)
        doctor_say(FINE, NULL, "%s %s", sources.config,
                   access(sources.config, F_OK) == 0 ? "has no mistakes" : "is not there, so the defaults apply");
    for (size_t i = 0; settings && i < OPTION_COUNT; i++) {
        const struct setting *setting = &settings->each[i];
        if (i == OPTION_ID_enabled && !settings->values.enabled)
            doctor_say(game ? FAULT : NOTE, "'unflat enable GAME' turns a game on.", "enabled is false (%s)",
                       setting->origin);
        else if (setting->origin && text_after(setting->origin, "environment"))
            doctor_say(NOTE, "Unset it if you had forgotten it.", "the %s overrules the file with '%s'",
                       setting->origin, setting->text);
    }
    settings_destroy(settings);
    char log[PATH_MAX];
    if (log_file_newest(log))
        doctor_say(FINE, NULL, "the last game's log is %s", log);
}

int command_doctor(int argc, char **argv)
{
    static const char *const names[] = {"layer", "gpu", "runtime", "container", "config", NULL};
    static void (*const checks[])(const char *) = {doctor_layer, doctor_gpu, doctor_runtime, doctor_container,
                                                   doctor_config};
    static const struct option flags[] = {{"game", required_argument, NULL, 'g'}, {0}};
    const char *game = NULL;
    for (int flag; (flag = next_flag(argc, argv, "", flags)) != -1; game = optarg)
        if (flag == '?')
            return EXIT_USAGE;
    bool chosen[COUNT_OF(names)] = {0};
    for (int word = optind; word < argc; word++) {
        size_t i = 0;
        while (names[i] && strcmp(names[i], argv[word]) != 0)
            i++;
        if (!names[i])
            return complain_unknown("check", argv[word], names);
        chosen[i] = true;
    }
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (chosen[i] || optind == argc) {
            puts(names[i]);
            checks[i](game);
        }
    }
    printf(faults ? "%d fault%s\n" : "No faults\n", faults, faults == 1 ? "" : "s");
    return faults ? EXIT_FAULT : 0;
}
