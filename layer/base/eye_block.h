/* The one block of GPU memory that rewritten shaders read, at a fixed buffer device address. layer/stereo fills it,
 * layer/spirv writes code that reads it, and layer/vulkan uploads it ahead of a frame's submits. */
#pragma once

#include <stdint.h>

#define EYE_BLOCK_CAMERAS 4

/* Matrices are column-major, one for each eye. */
struct eye_camera {
    float to_eye[2][16];     /* the game's clip space to the eye's */
    float sky_to_eye[2][16]; /* the same without the head's position */
    float signature[4];      /* lets a vertex shader tell which camera it is drawing with */
};

struct eye_block {
    uint32_t stereo;        /* 0: the frame is drawn as the game meant it, HUD included */
    uint32_t camera_count;  /* camera 0 is the world's */
    uint32_t plain_squares; /* see SPIRV_PASS_SQUARE */
    uint32_t padding;
    float scale[2];     /* real pixels of a screen target for each of the game's */
    float hud_scale[2]; /* the same for the HUD image */
    struct eye_camera cameras[EYE_BLOCK_CAMERAS];
};
