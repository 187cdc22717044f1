/* Reads a shown image back and saves it as a folder of images with a frame.json. */
#pragma once

#include "check/report.h"
#include "gpu/gpu.h"
#include "ipc/frame.h"
#include "ipc/image.h"

struct dump_request {
    const char *directory; /* made if it is missing; NULL for dump_give_files */
    const char *name;      /* of the folder; one that is there already is replaced */
    /* As shown: `poses` are those that the eyes are handed over with. */
    struct ipc_frame frame;
    /* Of a synthesised image, how far it lies from the game's previous frame (0) to this one (1). Else 1. */
    float phase;
    bool synthesised;

    VkImage image; /* in COLOR_ATTACHMENT_OPTIMAL, and left so; can be copied from */
    VkFormat format;
    bool linear; /* as for composer_create */
    /* Empty where there is none. `flat` is the screen in screen mode, else what compose_hud drew. */
    VkRect2D eyes[2];
    VkRect2D flat, scope;
    const struct ipc_image *depth; /* NULL, or the frame's, to be saved as it is */
};

/* Records the read-back, after the draws. Keeps no pointer of the request's. NULL, with a line in the log, on failure.
 */
struct dump *dump_record(const struct gpu *gpu, VkCommandBuffer commands, const struct dump_request *request);
/* Once those commands have run: takes the pixels, and frees all that belongs to the GPU. */
void dump_collect(struct dump *dump, const struct gpu *gpu);
/* What the check made of the frame, if `report` is not NULL. */
void dump_add_check(struct dump *dump, const struct check_report *report);
/* After dump_collect, on any thread: writes the folder, which appears whole, and frees the dump. Takes its time. */
void dump_write(struct dump *dump);
/* Instead of dump_write, once: hands over each of the folder's files. Then comes dump_destroy. */
struct dump_sink {
    bool (*take)(void *context, const char *name, const void *data, size_t size);
    void *context;
};
bool dump_give_files(struct dump *dump, const struct dump_sink *sink);
void dump_destroy(struct dump *dump);
/* Instead of dump_collect and what follows, when the commands never ran. */
void dump_abandon(struct dump *dump, const struct gpu *gpu);
