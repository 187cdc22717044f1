/* Decides what a command is as it is recorded: from its facts, what came before it in its command buffer, and one
 * snapshot of the model. Whether a draw's matrix is a perspective is left to the GPU, as uniforms may be written after
 * recording. Nothing here allocates, locks or changes the model. */
#pragma once

#include "classify/model.h"

/* A cache by an image's id. What falls out of it is taken from the model. */
#define RECORDED_IMAGES 64

/* What one command buffer knows. */
struct classifier {
    const struct model *model; /* the caller may change it between passes */

    struct pass_facts pass;
    bool has_content;        /* something 3D may be on the target already, so that 2D is over it and not behind it */
    bool has_old_depth;      /* an earlier pass may have drawn the world's depth */
    bool over_cleared_depth; /* depth was cleared with the scene on the target */
    bool has_hud;            /* something in the pass has gone to the HUD */
    bool awaits_context;     /* the pass was resumed, and has had no command since */
    bool has_other_camera;
    bool has_write;
    uint32_t write; /* enum belief */

    uint64_t recorded_bits;
    struct recorded_image {
        uint32_t id;
        uint8_t content;          /* enum content, by this command buffer's own commands */
        uint8_t believed_content; /* by the model, which has also seen their matrices */
        bool cleared;             /* and not drawn to since */
        bool derived;
        uint8_t clears;
    } recorded[RECORDED_IMAGES];
};

/* The images that are bound for a draw or a dispatch. */
struct accesses {
    uint32_t count;
    struct access_facts all[MAX_ACCESSES];
};

void classify_begin(struct classifier *classifier);
void classify_pass(struct classifier *classifier, const struct pass_facts *pass);
struct verdict classify_clear(struct classifier *classifier, const struct clear_facts *clear);
/* A secondary command buffer with passes of its own is executed. */
void classify_secondary(struct classifier *classifier, const struct classifier *secondary);
/* Whether the HUD must be turned over for the current pass's draws. */
bool classify_turns_hud(const struct classifier *classifier);

/* Few of the world's draws need their images looked at, which costs time. The others take empty `accesses`. */
bool classify_needs_images(const struct classifier *classifier, const struct draw_facts *draw);
/* False for a plain texture, which can be left out of `accesses`. */
bool classify_follows(const struct classifier *classifier, const struct image_facts *image, uint64_t shader);
/* The set of enum guess that describes an access at this point. `pass` is NULL for a dispatch. */
uint8_t classify_access(const struct classifier *classifier, const struct pass_facts *pass, uint64_t shader,
                        const struct access_facts *access);
struct verdict classify_draw(struct classifier *classifier, const struct draw_facts *draw,
                             const struct accesses *accesses);

struct verdict classify_dispatch(struct classifier *classifier, const struct dispatch_facts *dispatch,
                                 const struct accesses *accesses);
/* Returns what its target then holds. */
enum content classify_transfer(struct classifier *classifier, const struct transfer_facts *transfer);
