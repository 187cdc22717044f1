/* For a port or a mod that wants unflat's live values, or to tell it what the game is doing. Copy this file into your
 * project: it needs only libdl, and does nothing when unflat is not there. MIT licence.
 *
 *     struct unflat vr = unflat_connect();                        after vkCreateInstance
 *     fov = unflat_value(&vr, "needed_fov_x", fov);               any thread, any time
 *     unflat_state(&vr, "menu", menu_is_open);
 *
 * docs/profiles.md lists the values, and shows how a state chooses options. */
#ifndef UNFLAT_H
#define UNFLAT_H

#include <dlfcn.h>
#include <string.h>

struct unflat {
    int (*get)(const char *name, double *value);
    int (*set)(const char *name, double value);
};

static inline struct unflat unflat_connect(void)
{
    struct unflat unflat = {0, 0};
    void *layer = dlopen("libunflat.so", RTLD_LAZY | RTLD_NOLOAD);
    void *get = layer ? dlsym(layer, "unflat_get") : 0, *set = layer ? dlsym(layer, "unflat_set") : 0;
    memcpy((void *)&unflat.get, (void *)&get, sizeof get);
    memcpy((void *)&unflat.set, (void *)&set, sizeof set);
    return unflat;
}

/* A live value, or "state.NAME". `otherwise` while it is not known, as when no headset is worn. */
static inline double unflat_value(const struct unflat *unflat, const char *name, double otherwise)
{
    double value = otherwise;
    return unflat->get && unflat->get(name, &value) ? value : otherwise;
}

/* A state holds while its value is not 0. Returns whether unflat took it. */
static inline int unflat_state(const struct unflat *unflat, const char *name, double value)
{
    return unflat->set && unflat->set(name, value);
}

#endif
