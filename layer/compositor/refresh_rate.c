#include "compositor/refresh_rate.h"

#include "base/log.h"
#include "base/options.h"
#include "base/util.h"

#include <stdio.h>

struct rate_offer {
    float listed_hz[64];
    uint32_t count;
    float current_hz;
    PFN_xrRequestDisplayRefreshRateFB request;
};

/* Asked each time, since the list changes with the headset's settings. */
static bool read_offer(const struct session *session, struct rate_offer *offer)
{
    const struct runtime *runtime = session->runtime;
    if (!runtime_has(runtime, XR_FB_DISPLAY_REFRESH_RATE_EXTENSION_NAME))
        return false;
    PFN_xrEnumerateDisplayRefreshRatesFB list = RUNTIME_FUNCTION(runtime, xrEnumerateDisplayRefreshRatesFB);
    PFN_xrGetDisplayRefreshRateFB get = RUNTIME_FUNCTION(runtime, xrGetDisplayRefreshRateFB);
    offer->request = RUNTIME_FUNCTION(runtime, xrRequestDisplayRefreshRateFB);
    return list && get && offer->request &&
           xr_ok(list(session->handle, COUNT_OF(offer->listed_hz), &offer->count, offer->listed_hz),
                 "xrEnumerateDisplayRefreshRatesFB") &&
           xr_ok(get(session->handle, &offer->current_hz), "xrGetDisplayRefreshRateFB");
}

static bool ask(const struct session *session, const struct rate_offer *offer, float hz)
{
    return xr_ok(offer->request(session->handle, hz), "xrRequestDisplayRefreshRateFB");
}

static void explain_refusal(const struct rate_offer *offer, float wanted_hz)
{
    char list[200] = "";
    for (size_t i = 0, used = 0; i < offer->count && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%g", i ? ", " : "", offer->listed_hz[i]);
    log_warn("refresh_rate = %g is not offered, so it stays at %g Hz; the runtime lists %s", wanted_hz,
             offer->current_hz, list);
}

void refresh_rate_follow(struct refresh_rate *rate, const struct session *session)
{
    float wanted_hz = options()->refresh_rate;
    if (wanted_hz == rate->option_hz)
        return;
    bool had_asked = rate->asked;
    *rate = (struct refresh_rate){wanted_hz};
    struct rate_offer offer;
    if (!read_offer(session, &offer)) {
        if (wanted_hz > 0)
            log_warn("refresh_rate = %g has no effect: the runtime lets no app choose", wanted_hz);
        return;
    }
    float hz = rate_match(offer.listed_hz, offer.count, wanted_hz);
    if (hz > 0)
        rate->asked = ask(session, &offer, hz);
    else if (wanted_hz > 0)
        explain_refusal(&offer, wanted_hz);
    else if (had_asked)
        ask(session, &offer, 0); /* which gives the choice back to the runtime */
}

void refresh_rate_second(struct refresh_rate *rate, const struct session *session, uint32_t held, uint32_t ticks,
                         bool counts)
{
    struct rate_offer offer;
    if (!rate_watch_second(&rate->watch, held, ticks, counts && rate->asked) || !read_offer(session, &offer))
        return;
    float lower_hz = rate_below(offer.listed_hz, offer.count, offer.current_hz);
    if (lower_hz > 0 && ask(session, &offer, lower_hz))
        log_warn("less than 90%% of %g Hz was held for 20 s, so the refresh rate steps down to %g Hz", offer.current_hz,
                 lower_hz);
}
