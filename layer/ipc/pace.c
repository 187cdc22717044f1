#include "ipc/pace.h"

#include "base/units.h"
#include "base/util.h"

#include <stdlib.h>

/* Below any display's half rate. A turn is at most one and a half of these away. */
#define LONGEST_INTERVAL_NS MILLISECONDS(50)

static int64_t remainder_of(int64_t time_ns, int64_t interval_ns)
{
    return (time_ns % interval_ns + interval_ns) % interval_ns;
}

static int64_t grid_floor(int64_t time_ns, int64_t anchor_ns, int64_t interval_ns)
{
    return time_ns - remainder_of(time_ns - remainder_of(anchor_ns, interval_ns), interval_ns);
}

int64_t pace_next_turn(int64_t last_ns, const struct ipc_headset *headset, int most_fps, int64_t now_ns)
{
    int64_t interval_ns = headset ? CLAMP(headset->frame_interval_ns, 0, LONGEST_INTERVAL_NS) : 0;
    int64_t step_ns = MAX(interval_ns, most_fps > 0 ? WHOLE_SECONDS(1) / most_fps : 0);
    int64_t turn_ns = MIN(last_ns, now_ns) + step_ns;

    /* A cap within 2% of a whole number of intervals, as 60 is of a 119.9 Hz display's, keeps to the headset's grid. */
    int64_t nearest_ns = interval_ns ? (step_ns + interval_ns / 2) / interval_ns * interval_ns : 0;
    if (!interval_ns || llabs(nearest_ns - step_ns) * 50 > step_ns)
        return turn_ns > now_ns - step_ns ? turn_ns : now_ns;
    return MAX(grid_floor(turn_ns + interval_ns / 2, headset->frame_start_ns, interval_ns),
               grid_floor(now_ns, headset->frame_start_ns, interval_ns));
}
