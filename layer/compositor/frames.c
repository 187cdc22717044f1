#include "compositor/frames.h"

static void drop(struct frames *frames, struct ipc_slot **slot)
{
    if (*slot)
        ipc_helper_release(frames->link, *slot);
    *slot = NULL;
}

void frames_take(struct frames *frames, int64_t deadline_ns)
{
    for (int i = 0; i < IPC_SLOTS && !(frames->waiting && frames->waiting->dump); i++) {
        struct ipc_slot *slot =
            ipc_helper_take(frames->link, &frames->graphics->ipc_gpu, frames->waiting ? 0 : deadline_ns);
        if (!slot)
            return;
        drop(frames, &frames->waiting);
        frames->waiting = slot;
    }
}

void frames_advance(struct frames *frames, VkCommandBuffer commands)
{
    drop(frames, &frames->previous);
    frames->previous = frames->current;
    frames->current = frames->waiting;
    frames->waiting = NULL;
    ipc_slot_acquire(frames->current, &frames->graphics->ipc_gpu, commands, frames->graphics->family);
}

void frames_drop_previous(struct frames *frames)
{
    drop(frames, &frames->previous);
}

void frames_drop_all(struct frames *frames)
{
    if (frames->waiting && frames->waiting->dump)
        ipc_helper_dumped(frames->link);
    drop(frames, &frames->waiting);
    drop(frames, &frames->current);
    drop(frames, &frames->previous);
}
