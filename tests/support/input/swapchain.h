/* The least of Vulkan that makes a program a game: a window that is cleared and presented. Any failure exits. */
#pragma once

#include <vulkan/vulkan.h>

VkInstance swapchain_instance(void);
void swapchain_open(VkSurfaceKHR surface, VkExtent2D extent);
void swapchain_present(void);
