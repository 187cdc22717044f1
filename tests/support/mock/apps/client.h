/* A small native OpenXR app, in parts. Anything unexpected ends the process with a message. */
#pragma once

#include <vulkan/vulkan.h>

#define XR_USE_GRAPHICS_API_VULKAN
#include <openxr/openxr.h>
#include <openxr/openxr_platform.h>

#include <stdbool.h>

#define MUST(call) must((call), #call)
void must(int result, const char *what);

struct client {
    XrInstance instance;
    XrSystemId system;
    XrSession session;
    XrSpace space;
    XrSessionState state;
    bool running;

    VkInstance vulkan; /* null with the mock's `no_gpu` */
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
};

/* It points into itself. */
struct client_frame {
    XrCompositionLayerProjectionView views[2];
    XrCompositionLayerProjection projection;
    const XrCompositionLayerBaseHeader *layers[1];
    XrFrameEndInfo end;
};

#define CLIENT_EYE 64
#define CLIENT_FUNCTION(client, name) ((PFN_##name)client_function(client, #name))
PFN_xrVoidFunction client_function(const struct client *client, const char *name);

/* In this order; the device is optional. */
void client_connect(struct client *client, const char *name);
void client_make_device(struct client *client);
/* Once `instance` and `system` are set. */
void client_make_session(struct client *client);
/* Begins and ends the session as the runtime asks. False once it is over. */
bool client_poll(struct client *client);
void client_close(struct client *client);

XrSwapchainCreateInfo client_swapchain_info(void);
/* Room for two eyes side by side. */
XrSwapchain client_swapchain(const struct client *client);
uint32_t client_acquire(XrSwapchain swapchain);

void client_locate(const struct client *client, XrTime time, XrView views[2]);
/* Waits, begins, locates and fills `frame` in. The two swapchains may be one. */
void client_begin(const struct client *client, const XrSwapchain eyes[2], struct client_frame *frame);

/* Submits a clear of the image, which the GPU starts only when client_let_go is called. */
VkSemaphore client_clear_later(const struct client *client, XrSwapchain swapchain, uint32_t index);
void client_let_go(const struct client *client, VkSemaphore gate);

/* The value of an argument NAME=NUMBER. */
double client_argument(char **arguments, const char *name, double usual);
