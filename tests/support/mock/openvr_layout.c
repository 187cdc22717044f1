/* Holds unflat's declarations of OpenVR to the layout of Valve's openvr_capi.h. The numbers are those of SDK 2.0.10,
 * the last with IVRCompositor_027. Given that header, this file checks them too:
 *
 *   cc -fsyntax-only -Ilayer -DOPENVR_HEADER='"PATH/openvr_capi.h"' tests/support/mock/openvr_layout.c */
#include "pacing/live/openvr_abi.h"

#include <stddef.h>

#ifdef OPENVR_HEADER
#include OPENVR_HEADER
#define SAME(ours, theirs, number) _Static_assert((ours) == (number) && (theirs) == (number), #theirs)
#else
#define SAME(ours, theirs, number) _Static_assert((ours) == (number), #ours)
#endif
#define FIELD(ours, theirs, number)                                                                                    \
    SAME(offsetof(struct openvr_timing, ours), offsetof(Compositor_FrameTiming, theirs), number)

SAME(sizeof(struct openvr_timing), sizeof(Compositor_FrameTiming), 184);
FIELD(size, m_nSize, 0);
FIELD(index, m_nFrameIndex, 4);
FIELD(vsync_s, m_flSystemTimeInSeconds, 24);
FIELD(update_start_ms, m_flCompositorUpdateStartMs, 84);
FIELD(update_end_ms, m_flCompositorUpdateEndMs, 88);
SAME(offsetof(struct openvr_compositor, get_frame_timings), offsetof(struct VR_IVRCompositor_FnTable, GetFrameTimings),
     9 * sizeof(void *));
SAME(offsetof(struct openvr_system, get_time_since_last_vsync),
     offsetof(struct VR_IVRSystem_FnTable, GetTimeSinceLastVsync), 5 * sizeof(void *));
SAME(OPENVR_BACKGROUND, EVRApplicationType_VRApplication_Background, 3);
