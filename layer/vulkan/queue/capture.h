/* The game's side of `unflat capture`. The game's threads only copy each frame's facts. The thread of ipc/control.h
 * waits for them, gathers the rest and sends it all. There is one capture at a time in a process, of the device whose
 * window is the one that is converted. Outside a capture these calls take no lock. */
#pragma once

#include "gpu/dump.h"
#include "vulkan/queue/solver.h"

/* At each present to that window. Returns whether its pictures are wanted. */
bool capture_present(struct device *device);
/* Takes a dump after dump_collect. Any thread may call. */
void capture_take_pictures(struct dump *dump);

/* Under the frame's lock, when a frame has been solved. */
void capture_frame(struct device *device, const struct solver *solver, uint64_t number);
/* Before the device's objects go. It waits while their shaders are being copied. */
void capture_forget(struct device *device);
