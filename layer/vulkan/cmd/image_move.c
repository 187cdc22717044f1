#include "vulkan/cmd/image_move.h"

#include "vulkan/cmd/facts.h"

/* A record that has been reused has another id. */
static struct image *successor_of(const struct image *image)
{
    struct image *successor = image->moved_to;
    return successor && successor->id == image->id ? successor : NULL;
}

static void part_from_successors(struct command_buffer *cmd, struct image *image)
{
    struct image *successor = successor_of(image);
    if (LIKELY(!successor))
        return;
    struct transfer_facts copy = {image_facts_of(image), image_facts_of(image), SOURCE_IMAGE, .whole = true};
    copy.to.id = ++cmd->device->inference.image_ids;
    image->moved_to = NULL;
    while (successor) {
        struct image *next = successor_of(successor);
        successor->id = copy.to.id;
        successor = next;
    }
    facts_keep_transfer(cmd, copy);
}

void image_move_note_write(struct command_buffer *cmd, struct image *image)
{
    if (!image)
        return;
    if (!image->ids_at_first_write)
        image->ids_at_first_write = cmd->device->inference.image_ids;
    part_from_successors(cmd, image);
}

/* Such a one may have its id in common with the others at its place: see join_aliases in object/image_memory.c. A
 * swapchain's images are among them. */
static bool is_placed(const struct image *image)
{
    return image->flags & VK_IMAGE_CREATE_ALIAS_BIT;
}

/* A game makes the targets of its own copies together with their sources, before it draws. */
static bool may_replace(const struct image *new, const struct image *old)
{
    bool is_made_for_it = old->ids_at_first_write && new->id > old->ids_at_first_write && !new->ids_at_first_write;
    return is_made_for_it && image_is_like(new, old) && !is_placed(new) && !is_placed(old);
}

bool image_move_note_transfer(struct command_buffer *cmd, struct image *from, struct image *to,
                              const struct transfer_facts *transfer)
{
    const struct image *successor = from ? successor_of(from) : NULL;
    /* The other levels follow the first. */
    if (successor && successor == to && !transfer->whole)
        return true;
    /* A game that copies one image to ever new ones is not moving it. */
    bool is_move = from && !successor && transfer->whole && !transfer->turned && may_replace(to, from);
    if (from)
        part_from_successors(cmd, from);
    image_move_note_write(cmd, to);
    if (!is_move)
        return false;
    to->id = from->id;
    to->paired = from->paired;
    from->moved_to = to;
    return true;
}
