/* `unflat run` and `unflat probe` become the program that they start, so that its arguments, signals and status are its
 * own. */
#include "command.h"
#include "game.h"
#include "manifests.h"
#include "profile.h"
#include "steamvr.h"

#include "base/option_table.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM_NAME "libunflat-shim.so"
#define PRELOAD_NAME "libunflat-preload.so"

static bool list_has(const char *list, const char *folder)
{
    size_t length = strlen(folder);
    for (char each[PATH_MAX]; path_next(each, &list);)
        if (strncmp(each, folder, length) == 0 && (!each[length] || strcmp(each + length, "/") == 0))
            return true;
    return false;
}

/* `usual` is what the variable means when it is empty. */
static void add_to_list(const char *variable, const char *usual, const char *folder)
{
    const char *old = getenv(variable);
    char *list = NULL;
    old = old && *old ? old : usual;
    if (!list_has(old, folder) && asprintf(&list, "%s%s%s", folder, *old ? ":" : "", old) >= 0) {
        setenv(variable, list, 1);
        free(list);
    }
}

static bool set_option(char *assignment)
{
    char why[OPTION_MESSAGE_BYTES] = "-o takes NAME=VALUE", variable[128];
    const char *name = text_trim(strsep(&assignment, "="));
    const struct option_info *option = option_find(name);
    if (!option)
        option_explain_unknown(name, why);
    if (!option || !assignment || !option_check(option, assignment, why))
        return complain(false, "%s", why);
    snprintf(variable, sizeof(variable), "UNFLAT_%s", option->name);
    for (char *at = variable; *at; at++)
        *at = (char)toupper(*at);
    return setenv(variable, assignment, 1) == 0;
}

static void use_zink(void)
{
    static const char mesa_egl[] = "/usr/share/glvnd/egl_vendor.d/50_mesa.json";
    setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink", 1);
    /* With NVIDIA's driver, glvnd would not load Mesa at all. */
    setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", 1);
    if (access(mesa_egl, R_OK) == 0)
        setenv("__EGL_VENDOR_LIBRARY_FILENAMES", mesa_egl, 0);
    /* Zink takes a software device only when told to. */
    if (access("/dev/dri", F_OK) != 0 && access("/dev/nvidiactl", F_OK) != 0)
        setenv("LIBGL_ALWAYS_SOFTWARE", "1", 0);
}

/* What is shared this way is read-only, so it is never a whole prefix: ~/.local also holds Steam and saved games. */
static void share_with_container(enum own_file part, int levels_up)
{
    char path[PATH_MAX], real[PATH_MAX];
    if (!path_own(path, part) || !realpath(path, real))
        return;
    while (levels_up--)
        *strrchr(real, '/') = '\0';
    if (!text_after(real, "/usr/"))
        add_to_list("PRESSURE_VESSEL_FILESYSTEMS_RO", "", real);
}

/* Steam's container imports Vulkan layers by itself, but OpenXR's parts and files outside /usr only when asked. */
static void open_container(const char *data)
{
    setenv("PRESSURE_VESSEL_IMPORT_OPENXR_1_LAYERS", "1", 0);
    setenv("PRESSURE_VESSEL_IMPORT_OPENXR_1_RUNTIMES", "1", 0);
    share_with_container(OWN_PROFILES, 0);
    /* In a build tree the parts lie apart. */
    share_with_container(text_ends_with(data, "/share") ? OWN_LAYER : OWN_DATA, 1);
}

static bool enable_layer(void)
{
    char path[PATH_MAX];
    if (!path_own(path, OWN_DATA))
        return complain(false, "the layer's files are not beside this program; install unflat again");
    if (strchr(path, ':'))
        return complain(false, "the loaders cannot search %s, because of the colon in its name", path);
    setenv("UNFLAT", "1", 1);
    unsetenv("DISABLE_UNFLAT"); /* to the loaders, even 0 disables */
    /* The loader takes the first copy that it finds, and searches the configuration folders before the data folders. */
    if (manifests_hide_own_copy())
        add_to_list("XDG_CONFIG_DIRS", USUAL_CONFIG_DIRS, path);
    else
        add_to_list("XDG_DATA_DIRS", USUAL_DATA_DIRS, path);
    open_container(path);
    return true;
}

static void preload(const char *folder)
{
    const char *old = getenv("LD_PRELOAD");
    char *list = NULL;
    /* The list has no way to quote a space, and a sanitizer must stay first in it. */
    if (!strchr(folder, ' ') && !(old && strstr(old, PRELOAD_NAME)) &&
        asprintf(&list, "%s%s%s" PRELOAD_NAME, old ? old : "", old && *old ? ":" : "", folder) >= 0) {
        setenv("LD_PRELOAD", list, 1);
        free(list);
    }
}

/* An SDL that is linked into the game shows the shim its table when this variable names the shim. */
static void offer_shim(char *const *command)
{
    char folder[PATH_MAX], found[PATH_MAX], shim[PATH_MAX];
    if (!path_own(folder, OWN_SHIM))
        return;
    folder[path_last_name(folder) - folder] = '\0';
    const char *program = game_program(command);
    const bool is_windows = text_ends_with(program, ".exe");
    const struct binary game = binary_inspect(program_find(found, program) ? found : program);
    if (game.kind == BINARY_ELF && !game.native) {
        complain(0, "%s " FOREIGN_FINDING ". " FOREIGN_REMEDY, program);
        return;
    }
    const bool is_32_bit = game.kind == BINARY_ELF && game.bits == 32;
    if (!is_windows && path_format(shim, "%s%s" SHIM_NAME, folder, is_32_bit ? "32/" : "") && access(shim, R_OK) == 0) {
        setenv("SDL_DYNAMIC_API", shim, 0);
        setenv("SDL3_DYNAMIC_API", shim, 0);
    }
    const bool is_direct = program == command[0] && game.kind == BINARY_ELF;
    if (!is_32_bit && (!is_direct || text_after(path_last_name(program), "wine")))
        preload(folder);
}

int command_run(int argc, char **argv)
{
    static const struct option flags[] = {{"zink", no_argument, NULL, 'z'}, {"sysmem", no_argument, NULL, 's'}, {0}};
    bool zink = false, sysmem = false;
    for (int flag; (flag = next_flag(argc, argv, "+o:", flags)) != -1;) {
        zink |= flag == 'z';
        sysmem |= flag == 's';
        if (flag == '?' || (flag == 'o' && !set_option(optarg)))
            return EXIT_USAGE;
    }
    if (optind == argc)
        return complain(EXIT_USAGE, "name a game: unflat run -- GAME [ARGUMENT]...");

    char **command = argv + optind;
    const char *given = getenv("UNFLAT");
    const bool is_off = given && *given && text_to_bool(given) != 1;
    if (!given || !*given)
        setenv("UNFLAT", "1", 1);
    if (is_off) {
        complain(0, "UNFLAT=%s is set, so the game runs flat", given);
    } else if (!process_wants_unflat()) {
        complain(0, "DISABLE_UNFLAT is set, so the game runs flat");
    } else if (enable_layer()) {
        if (zink)
            use_zink();
        if (sysmem)
            setenv("UNFLAT_SYSMEM", "true", 1);
        offer_shim(command);
        struct settings *settings = game_settings(command);
        if (settings && settings->values.enabled) {
            steamvr_prepare(&settings->values);
            command = profile_prepare(command, settings);
        }
        settings_destroy(settings);
    }
    execvp(command[0], command);
    return complain(errno == ENOENT ? 127 : 126, "cannot start %s: %m", argv[optind]);
}

int command_probe(int argc, char **argv)
{
    char helper[PATH_MAX];
    const char *seconds = argc > 1 ? argv[1] : "10";
    if (argc > 2 || !*seconds || seconds[strspn(seconds, "0123456789.")])
        return complain(EXIT_USAGE, "usage: unflat probe [SECONDS]");
    if (!path_own(helper, OWN_HELPER))
        return complain(EXIT_FAULT, "the helper " HELPER_NAME " is missing; install unflat again");
    execl(helper, helper, "--probe", seconds, (char *)NULL);
    return complain(EXIT_FAULT, "cannot start %s: %m", helper);
}
