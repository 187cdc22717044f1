/* The numbers that the synthesis shaders work from. They mirror shaders/synthesis/synthesis.glsl. */
#pragma once

#include "ipc/frame.h"

#include <cglm/cglm.h>
#include <stdbool.h>

#define SYNTHESIS_CELL 8
#define SYNTHESIS_LEVELS 3
#define SYNTHESIS_TIERS 4

enum synthesis_base {
    SYNTHESIS_WORLD,
    SYNTHESIS_CAMERA,
};

struct synthesis_region {
    int32_t pyramid_x;
    int32_t first_cell;
    int32_t cells[2];
};

struct synthesis_parameters {
    struct {
        mat4 to_previous[2];
        mat4 to_target[2];
        mat4 from_target[2];
        mat4 other_eye[2];
        mat4 previous_of_target;
    } eyes[2];
    mat4 to_remembered;
    mat4 from_remembered;
    struct synthesis_region regions[SYNTHESIS_LEVELS + 1];
    float size[2];
    float pixel_uv[2];
    float pyramid_texel[2];
    float target_size[2];
    float footprint[2];
    int32_t tile_count[2];
    float back;
    uint32_t view_count;
    uint32_t paired;
    int32_t first_tile;
    int32_t turn;
    uint32_t most_queued;
    float most_inverse_depth;
    uint32_t depth_is_relative;
    uint32_t remembers;
    int32_t memory_half;
};

/* Sets the size and the regions. Returns how many cells they hold; a pyramid needs `pyramid_size` texels. */
uint32_t parameters_lay_out(struct synthesis_parameters *parameters, uint32_t width, uint32_t height,
                            uint32_t pyramid_size[2]);

/* Sets the size that the tiles cover. Returns how many there are for both eyes. */
uint32_t parameters_tile(struct synthesis_parameters *parameters, uint32_t width, uint32_t height);

/* Sets how the memory of `remembered` (NULL: there is none) is carried on to `current`. */
void parameters_remember(struct synthesis_parameters *parameters, const struct ipc_frame *remembered,
                         const struct ipc_frame *current);

/* Sets the rest, for an image from `poses` at `phase` between `previous` (0; may be NULL) and `current` (1). */
void parameters_aim(struct synthesis_parameters *parameters, const struct ipc_frame *previous,
                    const struct ipc_frame *current, const struct ipc_poses *poses, float phase);

/* Whether `current` carries on from `previous`, as far as can be told without their images. */
bool frames_continue(const struct ipc_frame *previous, const struct ipc_frame *current);
