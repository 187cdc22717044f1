#include "present/frames.h"

static void drop(struct frames *frames, const struct link_slot **slot)
{
    if (*slot)
        link_helper_release(frames->link, *slot);
    *slot = NULL;
}

void frames_take(struct frames *frames, int64_t deadline_ns)
{
    for (int i = 0; i < LINK_SLOTS && !(frames->waiting && frames->waiting->dump); i++) {
        const struct link_slot *slot =
            link_helper_take(frames->link, &frames->graphics->link_gpu, frames->waiting ? 0 : deadline_ns);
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
    link_slot_acquire(frames->current, &frames->graphics->link_gpu, commands, frames->graphics->family);
}

void frames_drop_previous(struct frames *frames)
{
    drop(frames, &frames->previous);
}

void frames_drop_all(struct frames *frames)
{
    if (frames->waiting && frames->waiting->dump)
        link_helper_dumped(frames->link);
    drop(frames, &frames->waiting);
    drop(frames, &frames->current);
    drop(frames, &frames->previous);
}
