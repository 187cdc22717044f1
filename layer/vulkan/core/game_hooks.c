#include "vulkan/core/game_hooks.h"

#include "base/log.h"
#include "base/parts.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/util.h"
#include "controls/values.h"
#include "ipc/hooks_host.h"
#include "vulkan/core/give_up.h"
#include "vulkan/core/shim.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define STATES_MAX 128

_Static_assert(sizeof(((struct ipc_frame *)NULL)->states) == STATES_TEXT_BYTES, "a frame holds the states' names");

/* The two calls of unflat.h. */
EXPORT int unflat_get(const char *name, double *value);
EXPORT int unflat_set(const char *name, double value);

static hooks_value values[VALUE_COUNT] = {[VALUE_NEEDED_FOV_X... VALUE_ACTION - 1] = NAN};

/* States are only ever added, so they are read without the lock. */
static struct {
    char name[RULE_NAME_BYTES];
    hooks_value value;
} states[STATES_MAX];
static atomic_size_t state_count;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER; /* over what follows, and calls to the hooks' library */
static bool started;
static __typeof__(&unflat_hooks_frame) run_hooks;

static atomic_bool weapon_asked_for;

bool game_hooks_move_weapon(void)
{
    return weapon_asked_for;
}

static hooks_value *find_value(const char *name)
{
    int index = value_named(name);
    if (index >= VALUE_WEAPON && index < VALUE_SHOT)
        weapon_asked_for = true;
    return index < 0 ? NULL : &values[index];
}

static hooks_value *find_state(const char *name)
{
    for (size_t i = 0, count = state_count; i < count; i++)
        if (text_same(states[i].name, name))
            return &states[i].value;
    return NULL;
}

static hooks_value *make_state(const char *name)
{
    hooks_value *state = find_state(name);
    if (state || !rule_name_is_valid(name))
        return state;
    pthread_mutex_lock(&adding);
    if (!(state = find_state(name)) && state_count < STATES_MAX) {
        memcpy(states[state_count].name, name, strlen(name));
        state = &states[state_count++].value;
    }
    pthread_mutex_unlock(&adding);
    if (!state)
        give_up(NO_SHADER, "the game has more than 128 states, and the rest are ignored");
    return state;
}

int unflat_get(const char *name, double *value)
{
    const char *state = text_after(name, "state.");
    hooks_value *found = state ? find_state(state) : find_value(name);
    *value = found ? *found : NAN;
    return !isnan(*value);
}

int unflat_set(const char *name, double value)
{
    hooks_value *state = isfinite(value) ? make_state(name) : NULL;
    if (state)
        *state = value;
    return state != NULL;
}

static void load_hooks(const struct rules *rules)
{
    static const struct hooks_host host = {find_value, make_state, log_info, log_warn};
    void *library = part_load(OWN_HOOKS);
    __auto_type start = library ? (__typeof__(&unflat_hooks_start))dlsym(library, "unflat_hooks_start") : NULL;
    if (!start) {
        log_warn("the hooks are off: %s",
                 sizeof(void *) == 4 ? "they work in 64-bit games only" : "libunflat-hooks.so cannot be loaded");
        return;
    }
    start(&host, rules);
    run_hooks = (__typeof__(run_hooks))dlsym(library, "unflat_hooks_frame");
}

void game_hooks_start(void)
{
    const struct rules *rules = &options_settings()->rules;
    pthread_mutex_lock(&running);
    for (size_t i = 0; i < rules->count && !started; i++)
        if ((started = rules->items[i].kind == RULE_HOOK))
            load_hooks(rules);
    pthread_mutex_unlock(&running);
}

static void publish_values(const struct ipc_frame *frame)
{
    struct values_moment moment = {frame->mode == IPC_MODE_STEREO,
                                   {frame->poses.views[0], frame->poses.views[1]},
                                   frame->poses.origin,
                                   frame->world_scale,
                                   shim_player(),
                                   options(),
                                   {frame->shot_start[0], frame->shot_start[1], frame->shot_start[2]}};
    double computed[VALUE_COUNT];
    values_compute(&moment, computed);
    for (size_t i = 0; i < VALUE_COUNT; i++)
        atomic_store_explicit(&values[i], computed[i], memory_order_relaxed);
}

static void name_states(char text[STATES_TEXT_BYTES])
{
    const struct rules *rules = &options_settings()->rules;
    char *end = memset(text, 0, STATES_TEXT_BYTES);
    hooks_value *vehicle = find_state(VEHICLE_STATE);
    if (vehicle && *vehicle != 0)
        end = stpcpy(end, VEHICLE_STATE " ");
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        hooks_value *state = rule->kind == RULE_WHEN ? find_state(rule->name) : NULL;
        if (!state || *state == 0 || states_include(text, rule->name))
            continue;
        if ((size_t)(end - text) + strlen(rule->name) + 1 < STATES_TEXT_BYTES)
            end = stpcpy(stpcpy(end, rule->name), " ");
        else
            log_warn_once("too many states hold at once, so '%s' chooses no options", rule->name);
    }
}

void game_hooks_frame(struct ipc_frame *frame)
{
    /* Another device may be presenting too. */
    if (pthread_mutex_trylock(&running) == 0) {
        publish_values(frame);
        if (run_hooks)
            run_hooks();
        pthread_mutex_unlock(&running);
    }
    name_states(frame->states);
    options_set_states(frame->states);
}
