/* The helper process. The layer starts it, and starts another if it ends before the game does. */
#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "base/process.h"
#include "compositor/loop.h"
#include "compositor/probe.h"
#include "ipc/helper.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAP_NS INT64_C(100000000)
#define RETRY_NAPS 10

/* False once the game has gone. */
static bool stay_absent(struct link *link, int naps)
{
    for (int i = 0; i < naps && !ipc_helper_closed(link); i++) {
        ipc_helper_publish(link, &(struct ipc_headset){.status = IPC_ABSENT});
        clock_sleep_until(clock_now_ns() + NAP_NS);
    }
    return !ipc_helper_closed(link);
}

/* The loader and the runtimes complain on standard error at every try. The player has read that once. */
static const char *open_quietly(struct runtime *runtime, const char *name)
{
    int kept = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (kept >= 0 && nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    const char *missing = runtime_open(runtime, name, loop_extensions);
    if (kept >= 0) {
        dup2(kept, STDERR_FILENO);
        close(kept);
    }
    if (nowhere >= 0)
        close(nowhere);
    return missing;
}

static bool await_headset(struct runtime *runtime, struct link *link)
{
    const struct ipc_identity *game = ipc_helper_identity(link);
    char told[200] = "";
    for (const char *missing = runtime_open(runtime, game->exe, loop_extensions); missing;
         missing = open_quietly(runtime, game->exe)) {
        if (strcmp(missing, told) != 0)
            log_warn("%s: the game plays flat in its window until that changes", missing);
        (void)snprintf(told, sizeof told, "%s", missing);
        if (!stay_absent(link, RETRY_NAPS))
            return false;
    }
    log_info("OpenXR runtime %s, headset %s, %ux%u an eye", runtime->name, runtime->properties.systemName,
             runtime->eye_extent.width, runtime->eye_extent.height);
    return true;
}

/* Returns whether the runtime itself has asked the session to exit. */
static bool serve(const struct runtime *runtime, struct link *link)
{
    struct graphics graphics;
    struct session session = {0};
    if (graphics_init(&graphics, runtime) && session_init(&session, runtime, &graphics, link)) {
        if (memcmp(graphics.ipc_gpu.id.device, ipc_helper_identity(link)->device_uuid, VK_UUID_SIZE) != 0)
            ipc_begin_host_copy(link, "the game draws on another GPU than the headset's");
        loop_run(&session);
    }
    bool dismissed = session.state == XR_SESSION_STATE_EXITING && !session.leaving;
    /* First, because a runtime in trouble may hang in its teardown. */
    ipc_helper_publish(link, &(struct ipc_headset){.status = IPC_ABSENT});
    session_finish(&session);
    graphics_finish(&graphics);
    return dismissed;
}

int main(int count, char **words)
{
    runtime_prepare();
    if (count == 2 && strcmp(words[1], "--version") == 0)
        return puts(build_id()) < 0;
    if (count == 3 && strcmp(words[1], "--probe") == 0) {
        options_load(NULL);
        return probe_run(strtod(words[2], NULL));
    }
    struct link *link = ipc_helper_open();
    if (!link)
        return 2;
    options_load(NULL);
    options_watch();

    struct runtime runtime = {0};
    bool dismissed = await_headset(&runtime, link) && serve(&runtime, link);
    runtime_close(&runtime);
    if (dismissed) {
        /* OpenXR: after EXITING an application must not start a session again by itself. */
        log_info("the runtime has closed the headset's view; the game goes on in its window");
        while (stay_absent(link, RETRY_NAPS))
            continue;
    }
    return 0;
}
