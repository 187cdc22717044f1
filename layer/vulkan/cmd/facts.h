/* Turns commands into the facts of trace/facts.h, has them classified, and keeps both for the submit. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* As a recording begins, and as it ends. */
void facts_begin(struct command_buffer *cmd);
void facts_end(struct command_buffer *cmd);
/* Takes the newest. Between passes only, so that a pass has one model throughout. */
void facts_refresh_model(struct command_buffer *cmd);
/* The one that the next command is classified with. */
const struct model *facts_model(struct command_buffer *cmd);

/* Returns the copy, or NULL when out of memory. */
struct fact *facts_keep(struct command_buffer *cmd, const struct fact *fact);

void facts_pass(struct command_buffer *cmd, struct pass_facts *pass);
struct verdict facts_clear(struct command_buffer *cmd, struct clear_facts clear);
/* `from` is NULL unless the source is SOURCE_IMAGE. Either image may be NULL. */
void facts_transfer(struct command_buffer *cmd, struct image *from, struct image *to, struct transfer_facts transfer);
/* The same for one whose images are named already. Returns what it leaves in its target. */
enum content facts_keep_transfer(struct command_buffer *cmd, struct transfer_facts transfer);
/* For one with passes of its own. */
void facts_secondary(struct command_buffer *cmd, const struct command_buffer *secondary);

/* How the bound pipeline is to be drawn. */
struct draw_plan {
    struct verdict verdict;
    struct draw_state state;
    struct variant_key key;
    struct variant_key deferred_key;
    bool also_deferred; /* it is drawn after the pass too: on the HUD, or for its transform feedback */
};
struct draw_plan facts_draw(struct command_buffer *cmd);
/* After a draw: for the next run's choice of layers, and for what cannot wait until the frame is solved. */
void facts_note_targets(struct command_buffer *cmd, const struct verdict *verdict);

/* `written` gets the image with two eyes that it stores to, a scaled one if there is any; or NULL. */
struct verdict facts_dispatch(struct command_buffer *cmd, struct variant_key *key, struct image **written);
