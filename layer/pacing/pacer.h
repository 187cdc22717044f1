/* When a converted game starts each frame, and when the helper takes it. Zeroed is a new pacer.
 *
 *   inline      wake | game's frame | compose | hand-over          the frame is shown in the refresh that began it
 *   pipelined   game's frame | wake | compose ...... hand-over     it may take any time, and overlap the next
 *
 * Either way the game starts as late as its recent frames allow, so that what it shows is as new as can be. */
#pragma once

#include "pacing/frame_timing.h"
#include "pacing/recent.h"

#include <stdbool.h>

enum pacer_mode {
    PACER_AUTO,
    PACER_INLINE,
    PACER_PIPELINED,
};

struct pacer {
    struct recent game_ns;    /* from a frame's start until the GPU has finished it */
    struct recent latch_ns;   /* from its start until its first submit, which latches its poses */
    struct recent compose_ns; /* from taking a frame until its image is finished */
    int64_t lead_ns;          /* how long before it is taken a frame is started */
    int64_t keep_clear_until_ns;

    bool is_inline;
    int64_t since_ns; /* inline: since when; pipelined: since when inline would have fitted */
    unsigned retreats;
    int64_t misses_ns[3]; /* the last times that inline was late, oldest first */
};

struct pacer_request {
    enum pacer_mode mode;
    bool half_rate;
    bool capped;       /* the game is held below the refresh rate by other means */
    int64_t target_ns; /* of the hand-over; 0 if it is made as soon as the image is ready */
};

struct pacer_plan {
    bool is_inline;
    int64_t locate_ns; /* locate and publish poses then */
    int64_t take_ns;   /* wait for the game's frame until then */
    int64_t start_ns;  /* the game starts frames at this time plus whole intervals */
    int64_t interval_ns;
    unsigned ahead; /* a frame that latches these poses is shown that many refreshes after this one */
};

struct pacer_plan pacer_plan(struct pacer *pacer, const struct frame_timing *frame_timing,
                             const struct pacer_request *request);

/* A finished frame of the game's: when it started, latched its poses, and was finished on the GPU. */
void pacer_game_frame(struct pacer *pacer, int64_t start_ns, int64_t latch_ns, int64_t ready_ns);
void pacer_composed(struct pacer *pacer, int64_t duration_ns);
/* The game's frame, or the image, was not there in time. */
void pacer_missed(struct pacer *pacer, int64_t now_ns);
