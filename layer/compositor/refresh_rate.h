/* The `refresh_rate` option, through XR_FB_display_refresh_rate. Zeroed is new. */
#pragma once

#include "compositor/session.h"
#include "pacing/rate.h"

struct refresh_rate {
    float option_hz; /* the value that was last acted on */
    bool asked;      /* the rate is ours to lower */
    struct rate_watch watch;
};

/* Each refresh: acts when the option has changed. */
void refresh_rate_follow(struct refresh_rate *rate, const struct session *session);
/* As rate_watch_second. */
void refresh_rate_second(struct refresh_rate *rate, const struct session *session, uint32_t held, uint32_t ticks,
                         bool counts);
