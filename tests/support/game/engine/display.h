/* Where frames go: a swapchain, or with surface=none one image. */
#pragma once

#include "engine/gpu.h"

/* Sets the screen's format and size. */
void display_describe(struct image *screen);
/* Makes the images, with the usage that the screen has gathered. Returns how many slots there are. */
uint32_t display_init(struct image *screen);
/* After gpu_finish. */
void display_finish(void);
/* Makes `screen` stand for that slot's image. */
void display_select(struct image *screen, uint32_t slot);
/* The semaphores are VK_NULL_HANDLE without a swapchain. */
uint32_t display_acquire(VkSemaphore *acquired, VkSemaphore *drawn);
void display_present(uint32_t slot);
