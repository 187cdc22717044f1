/* The inference's sections of a capture. What is read points into the section, and has been checked: a reader returns
 * false if the section is damaged. */
#pragma once

#include "camera/camera.h"
#include "classify/model.h"
#include "trace/capture.h"

/* In one capture. They bound the memory of a replay, which keeps a model for each. */
#define SAVED_MAX_MODELS 8
#define SAVED_MAX_FRAMES 16

/* For struct capture.layout. It is the same in 32 and 64 bits. */
uint64_t saved_layout(void);

/* SECTION_MODEL. The last is what the first frame was solved from. Commands may have been recorded with the others. */
bool saved_add_model(struct capture *capture, const struct model *model);
bool saved_read_model(const struct capture_section *section, struct model *model);

/* SECTION_START: what else is left of the frame before the first. */
struct saved_start {
    struct present_facts present;
    struct camera camera; /* the world's, as last elected */
    bool has_camera;
};

bool saved_add_start(struct capture *capture, const struct present_facts *present, const struct stereo *stereo);
bool saved_read_start(const struct capture_section *section, struct saved_start *start);

/* SECTION_FRAME. */
struct saved_frame {
    uint64_t number;
    struct frame_facts facts;
    /* Of the model that was solved from it. */
    uint32_t generation;
    uint64_t digest;
};

bool saved_add_frame(struct capture *capture, uint64_t number, const struct frame_facts *facts,
                     const struct model *solved);
bool saved_read_frame(const struct capture_section *section, struct saved_frame *frame);

/* Equal for models with the same beliefs and modes. */
uint64_t saved_digest(const struct model *model);
