/* What the Vulkan half needs to know of the OpenXR half. */
#pragma once

#include <stdbool.h>

/* Whether the program itself has an OpenXR instance, or is making one: it then draws its own two eyes. Any thread. */
bool openxr_app_is_native(void);
