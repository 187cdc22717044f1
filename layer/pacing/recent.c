#include "pacing/recent.h"

#include <string.h>

static unsigned first_at_least(const struct recent *recent, int64_t value)
{
    unsigned low = 0, high = recent->count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (recent->by_value[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void recent_add(struct recent *recent, int64_t value)
{
    int64_t *sorted = recent->by_value;
    if (recent->count == RECENT_SIZE) {
        unsigned gone = first_at_least(recent, recent->by_age[recent->oldest]);
        memmove(sorted + gone, sorted + gone + 1, (--recent->count - gone) * sizeof *sorted);
        recent->oldest = (recent->oldest + 1) % RECENT_SIZE;
    }
    unsigned position = first_at_least(recent, value);
    memmove(sorted + position + 1, sorted + position, (recent->count - position) * sizeof *sorted);
    sorted[position] = recent->by_age[(recent->oldest + recent->count++) % RECENT_SIZE] = value;
}

int64_t recent_percentile(const struct recent *recent, unsigned percent)
{
    unsigned rank = (recent->count * percent + 99) / 100;
    return recent->count ? recent->by_value[rank ? rank - 1 : 0] : 0;
}
