/* The last few values of a measurement, kept in order so that a percentile costs nothing. Zeroed is empty. */
#pragma once

#include <stdint.h>

#define RECENT_SIZE 120

struct recent {
    int64_t by_age[RECENT_SIZE];
    int64_t by_value[RECENT_SIZE];
    unsigned count, oldest;
};

void recent_add(struct recent *recent, int64_t value);
/* The least value that `percent` of the values do not exceed; 0 if there are none. */
int64_t recent_percentile(const struct recent *recent, unsigned percent);
