/* Tests the frames that are about to be shown, as docs/check.md describes. It only records commands, and has at most
 * one look on its way. One thread at a time may use it. All but checker_create accept NULL, and then find nothing. */
#pragma once

#include "check/report.h"
#include "gpu/gpu.h"
#include "ipc/image.h"

/* NULL, with a line in the log, on failure. `gpu` must outlast it. */
struct checker *checker_create(const struct gpu *gpu);
/* The GPU must be done with its commands. */
void checker_destroy(struct checker *checker);

/* For each new frame, whose images are in IPC_LAYOUT and visible to compute shaders. Records a look at it if one is due
 * or `is_wanted`, and none is on its way. Returns whether it did. */
bool checker_record(struct checker *checker, VkCommandBuffer commands, const struct ipc_frame *frame,
                    const struct ipc_image images[IPC_PLANE_COUNT], bool is_wanted);
/* Once those commands have run, or never will. Judges the look, and logs a new finding. The report lasts until the next
 * call; it is NULL if there was no look. */
const struct check_report *checker_collect(struct checker *checker, bool ran);

/* Sets `finding` and `finding_method`. */
void checker_tell(const struct checker *checker, struct ipc_headset *headset);
