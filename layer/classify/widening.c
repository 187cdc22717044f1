#include "classify/widening.h"

enum widening_verdict widening_step(struct widening *widening, bool is_stereo, uint32_t uses)
{
    /* A menu with nothing to widen says nothing of the world that is recorded behind it. */
    if (is_stereo || uses)
        widening->is_off = !is_stereo;
    if (!(uses & (is_stereo ? WIDENING_LEFT_OUT : WIDENING_DONE))) {
        widening->wrong_frames = 0;
        return WIDENING_RIGHT;
    }
    if (++widening->wrong_frames == RECORDED_AHEAD_FRAMES)
        return WIDENING_STALE;
    return widening->wrong_frames < 2 * RECORDED_AHEAD_FRAMES ? WIDENING_WITHHOLD : WIDENING_STUCK;
}
