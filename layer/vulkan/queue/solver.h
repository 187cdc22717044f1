/* Gathers a frame's facts as they are submitted, solves them as it ends, and publishes the model. Under the frame's
 * lock. */
#pragma once

#include "classify/solve.h"
#include "classify/vote.h"
#include "vulkan/object/image.h"
#include "vulkan/object/own_buffer.h"

struct solver {
    struct model model;
    struct frame_facts facts;
    struct frame_graph graph;
    struct voter voter;
    struct own_buffer answers;

    /* Questions whose answers have yet to come. */
    struct awaited {
        uint64_t edge;
        uint32_t ticket, frame;
        float target_size[2], real_pixel[2]; /* in the game's pixels */
    } * awaited;
    uint32_t awaited_count, awaited_capacity;

    /* The depth images of the frame's passes, by handle, as the game may destroy one before the frame ends. */
    struct named_depth {
        uint32_t id;
        VkImage handle;
    } * depths;
    uint32_t depth_count, depth_capacity;
    const char *logged_mistake;
};

/* After a failure solver_finish still applies. */
bool solver_init(struct solver *solver, struct device *device, struct stereo *stereo);
void solver_finish(struct solver *solver, struct device *device);

void solver_add(struct solver *solver, const struct fact *fact);
/* The world's depth is found among those that it is told of. */
void solver_name_depth(struct solver *solver, const struct image *depth);
/* Returns what was read from the matrices. */
struct sample_reading solver_add_sample(struct solver *solver, struct sample_facts sample,
                                        const struct spirv_matrices *matrices);
/* Between command buffers. A game that does not present must not fill memory with facts. */
void solver_make_room(struct solver *solver, struct device *device);

/* `number` is the frame's. `*world_depth` gets the image of solution.world_depth, or NULL. */
struct solution solver_end_frame(struct solver *solver, struct device *device, const struct present_facts *present,
                                 uint64_t number, struct image **world_depth);
