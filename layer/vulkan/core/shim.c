#include "vulkan/core/shim.h"

#include "base/log.h"
#include "base/parts.h"
#include "ipc/shim_host.h"

#include <dlfcn.h>
#include <stdatomic.h>

static struct link *_Atomic shim_link;

static void read_input(struct ipc_input *input)
{
    ipc_read(shim_link, IPC_CHANNEL_INPUT, input, sizeof *input);
}

static void write_feedback(const struct ipc_feedback *feedback)
{
    ipc_write(shim_link, IPC_CHANNEL_FEEDBACK, feedback, sizeof *feedback);
}

struct player_state shim_player(void)
{
    struct ipc_input input = {0};
    if (shim_link)
        read_input(&input);
    return input.now.player;
}

void shim_load(struct link *link)
{
    static const struct shim_host host = {read_input, write_feedback, log_info};
    static atomic_flag told = ATOMIC_FLAG_INIT;
    shim_link = link;
    /* Under `unflat run` it is loaded already, and has what a static SDL told it. It is never unloaded. */
    void *library = part_load(OWN_SHIM);
    __auto_type start = library ? (__typeof__(&unflat_shim_start))dlsym(library, "unflat_shim_start") : NULL;
    if (!start)
        log_warn_once("libunflat-shim.so cannot be loaded, so the game gets no input through SDL");
    else if (!start(&host) && !atomic_flag_test_and_set(&told))
        log_info("controls: no SDL found in the game; one that is linked into it is reached through `unflat run`");
}
