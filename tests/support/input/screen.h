/* The least of Vulkan that makes a program a game: a window that is cleared and presented. Any failure exits. */
#pragma once

#include <vulkan/vulkan.h>

VkInstance screen_instance(void);
void screen_open(VkSurfaceKHR surface, VkExtent2D extent);
void screen_present(void);
