/* The headset's last known eye size, kept between runs for a game that starts before the runtime has answered. */
#pragma once

#include <vulkan/vulkan_core.h>

#define SMALLEST_EYE_SIDE 16

/* 0 x 0 if none was kept. */
VkExtent2D eye_size_load(void);
/* Saves a size that is new, on another thread: the game must not wait for the disk. Any thread. */
void eye_size_keep(VkExtent2D size);
/* Saves what that thread has not, as the game exits. */
void eye_size_flush(void);
