/* Checks that the loader finds one whole copy of unflat, for the game's architecture. */
#include "doctor.h"
#include "manifests.h"

#include "base/parts.h"
#include "base/process.h"
#include "base/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char install_again[] = "Install unflat again.";

static void check_variables(void)
{
    const char *on = getenv("UNFLAT"), *filter = getenv("VK_LOADER_LAYERS_DISABLE");
    /* The loader disables a layer whenever its variable exists. */
    if (getenv("DISABLE_UNFLAT"))
        doctor_say(FAULT, "Unset it.", "DISABLE_UNFLAT is set, which wins over everything else");
    if (on && *on && strcmp(on, "1") != 0)
        doctor_say(FAULT, "Set UNFLAT=1, or unset it and use 'unflat run'.",
                   "UNFLAT is '%s', and only 1 turns the layer on", on);
    if (filter && (strstr(filter, "~all~") || strstr(filter, "~implicit~") || strcmp(filter, "*") == 0))
        doctor_say(FAULT, "Unset it.", "VK_LOADER_LAYERS_DISABLE turns all implicit layers off");
}

static void load_library(const char *library)
{
    if (!dlopen(library, RTLD_NOW))
        doctor_say(FAULT, install_again, "the layer does not load: %s", dlerror());
}

/* Returns whether the manifest leads to a library of its architecture. */
static bool check_manifest(const char *manifest, int bits)
{
    static const char remedy[] = "Install unflat again, or delete this manifest.";
    char library[PATH_MAX], id[PART_ID_BYTES];
    const char *problem = manifest_library(manifest, "layer", library);
    const struct binary binary = problem ? (struct binary){0} : binary_inspect(library);
    if (problem) {
        doctor_say(FAULT, remedy, "%s is unusable: %s", manifest, problem);
    } else if (binary.kind == BINARY_MISSING) {
        doctor_say(FAULT, remedy, "%s names %s, which is not there", manifest, library);
    } else if (binary.kind != BINARY_ELF || binary.bits != bits || !binary.native) {
        doctor_say(FAULT, "Install the release for this processor.", "%s is no %d-bit library for this processor",
                   library, bits);
    } else {
        part_build_id(library, id);
        if (strcmp(id, build_id()) == 0)
            doctor_say(FINE, NULL, "%d-bit layer %s: %s", bits, id, manifest);
        else
            doctor_say(FAULT, "Remove the copy that you do not want, or install it again.",
                       "%d-bit layer %s: %s is from another build than this command (%s)", bits, id, manifest,
                       build_id());
        if (bits == sizeof(void *) * 8)
            doctor_isolate("the layer's library", install_again, load_library, library);
        return true;
    }
    return false;
}

static bool check_copies(int bits)
{
    static struct manifests found;
    char own[PATH_MAX];
    bool usable = false, own_is_found = false;
    const bool has_own = manifests_own(own, bits);
    manifests_find(&found, bits);
    for (size_t i = 0; i < found.count; i++) {
        usable |= check_manifest(found.paths[i], bits);
        own_is_found |= has_own && manifests_match(own, found.paths[i]);
        if (i)
            doctor_say(NOTE, "Uninstall one of them.", "there are two copies: the loader takes %s and passes over %s",
                       found.paths[0], found.paths[i]);
    }
    if (has_own && !own_is_found) {
        usable |= check_manifest(own, bits);
        doctor_say(NOTE, "Start games with 'unflat run', or install to ~/.local.",
                   "the loader does not search there, so UNFLAT=1 alone does not find this copy");
    }
    return usable;
}

static bool is_same_build(const char *path)
{
    char id[PART_ID_BYTES];
    part_build_id(path, id);
    if (strcmp(id, build_id()) == 0)
        return true;
    doctor_say(FAULT, install_again, "%s is from another build (%s) than this command (%s)", path, id, build_id());
    return false;
}

static void check_library(enum own_file library, const char *missing)
{
    char path[PATH_MAX];
    if (path_own(path, library))
        is_same_build(path);
    else
        doctor_say(FAULT, install_again, "%s", missing);
}

static void check_helper(const char *helper)
{
    char said[512] = {0};
    int ends[2], status = -1;
    if (!is_same_build(helper))
        return;
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execl(helper, helper, "--version", (char *)NULL);
        perror(helper);
        _exit(127);
    }
    if (child > 0 && close(ends[1]) == 0 && waitpid(child, &status, 0) > 0 && status == 0)
        doctor_say(FINE, NULL, "the helper %s starts", helper);
    else
        doctor_say(FAULT, "Install the Vulkan and OpenXR loaders (on Debian: libvulkan1 and libopenxr-loader1).",
                   "the helper does not start: %s",
                   child > 0 && read(ends[0], said, sizeof(said) - 1) > 0 ? text_trim(said) : helper);
}

static const char get_32_bit[] = "Install the x86-64 release tarball or the .deb, which have both layers.";

static void check_game(const char *game, bool has_32_bit)
{
    const struct binary binary = binary_inspect(game);
    if (binary.kind == BINARY_MISSING)
        doctor_say(FAULT, "Give the path of the game's program.", "cannot read %s", game);
    else if (binary.kind == BINARY_OTHER)
        doctor_say(NOTE, "Name the program that it starts.", "%s is no program, but perhaps a script", game);
    else if (!binary.native)
        doctor_say(NOTE, FOREIGN_REMEDY, "%s " FOREIGN_FINDING, game);
    else if (binary.bits == 32 && !has_32_bit)
        doctor_say(FAULT, get_32_bit, "%s is a 32-bit program and there is no 32-bit layer, so it plays flat", game);
    else
        doctor_say(FINE, NULL, "%s is a %d-bit program, and there is a layer for it", game, binary.bits);
}

void doctor_layer(const char *game)
{
    char path[PATH_MAX];
    check_variables();
    if (!check_copies(64))
        doctor_say(FAULT, install_again, "there is no usable 64-bit layer");
    const bool has_32_bit = check_copies(32);
    if (game)
        check_game(game, has_32_bit);
#ifdef __x86_64__
    else if (!has_32_bit)
        doctor_say(NOTE, get_32_bit, "there is no 32-bit layer, so 32-bit games play flat");
#endif
    if (path_own(path, OWN_HELPER))
        doctor_isolate("the helper", install_again, check_helper, path);
    else
        doctor_say(FAULT, install_again, "the helper " HELPER_NAME " is missing, so nothing reaches the headset");
    check_library(OWN_SHIM, "libunflat-shim.so is missing, so SDL games get no input");
    check_library(OWN_HOOKS, "libunflat-hooks.so is missing, so profiles cannot hook games");
    if (!path_own(path, OWN_PROFILES))
        doctor_say(FAULT, install_again, "the shipped profiles are missing");
}
