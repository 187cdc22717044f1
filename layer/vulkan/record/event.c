#include "vulkan/record/event.h"

void event_add(struct command *command, struct event event)
{
    struct event *copy = ARENA_COPY(&command->arena, &event, 1);
    if (!copy)
        return;
    *command->events_end = copy;
    command->events_end = &copy->next;
}

void event_depth(struct command *command, struct image *image, VkImageLayout layout, bool lost)
{
    if (image && image->kind == IMAGE_SCALED && image->aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
        event_add(command, (struct event){.kind = EVENT_DEPTH, .depth = {image, layout, lost}});
}

void event_use(struct command *command, struct image *image, enum use_kind kind)
{
    if (!command->notes_uses || (image ? image->kind != IMAGE_SCALED : kind != USE_READ_WIDELY) ||
        (command->last_use && command->last_use->image == image && command->last_use->kind == kind))
        return;
    struct event **added = command->events_end;
    event_add(command, (struct event){.kind = EVENT_USE, .use = {image, kind}});
    command->last_use = *added ? &(*added)->use : NULL;
    command->uses_share = true;
}

void event_fault(struct command *command, const char *fault)
{
    if (fault && fault != command->last_fault)
        event_add(command, (struct event){.kind = EVENT_FAULT, .fault = command->last_fault = fault});
}
