/* What the stand-in OpenVR library gets from the mock, as the real one does from SteamVR's client. */
#pragma once

#include "base/util.h"

#include <stdint.h>

struct source_frame {
    uint32_t index;
    int64_t vsync_ns;
    int64_t update_start_ns, update_end_ns; /* after that vsync */
};

/* Returns an OpenVR error, or 0. */
EXPORT int source_connect(int application_type);
/* The newest, oldest first. */
EXPORT uint32_t source_frames(struct source_frame *frames, uint32_t count);
