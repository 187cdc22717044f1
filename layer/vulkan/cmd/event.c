#include "vulkan/cmd/event.h"

struct event *event_add(struct command_buffer *cmd, struct event event)
{
    struct event *copy = ARENA_COPY(&cmd->arena, &event, 1);
    if (!copy)
        return NULL;
    *cmd->events_end = copy;
    cmd->events_end = &copy->next;
    return copy;
}

void event_depth(struct command_buffer *cmd, struct image *image, VkImageLayout layout)
{
    if (layout && image && image->may_be_world_depth)
        event_add(cmd, (struct event){.kind = EVENT_DEPTH, .depth = {image, layout}});
}

void event_use(struct command_buffer *cmd, struct image *image, enum use_kind kind)
{
    if (!cmd->notes_uses || (image ? image->kind != IMAGE_SCALED : kind != USE_READ_WIDELY) ||
        (cmd->last_use && cmd->last_use->image == image && cmd->last_use->kind == kind))
        return;
    struct event *added = event_add(cmd, (struct event){.kind = EVENT_USE, .use = {image, kind}});
    cmd->last_use = added ? &added->use : NULL;
    cmd->uses_resolution_step = true;
}

static void add_fault(struct command_buffer *cmd, enum event_kind kind, const char *fault)
{
    if (fault && fault != cmd->last_fault)
        event_add(cmd, (struct event){.kind = kind, .fault = cmd->last_fault = fault});
}

void event_fault(struct command_buffer *cmd, const char *fault)
{
    add_fault(cmd, EVENT_FAULT, fault);
}

void event_eye_fault(struct command_buffer *cmd, const char *fault)
{
    add_fault(cmd, EVENT_EYE_FAULT, fault);
}
