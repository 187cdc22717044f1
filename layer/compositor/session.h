/* The OpenXR session and its life cycle. */
#pragma once

#include "compositor/graphics.h"
#include "ipc/ipc.h"

struct session {
    const struct runtime *runtime;
    struct graphics *graphics;
    struct link *link;
    XrSession handle;
    XrSpace space; /* LOCAL: every pose is in it */
    struct overlay *overlay;
    struct presenter *presenter;

    XrSessionState state;
    float lens_fov[2][4]; /* for which the game was last told of the lenses; zeroed when they have changed */
    bool worn;            /* true unless the runtime says otherwise */
    bool running;         /* between xrBeginSession and xrEndSession: frames are due */
    bool leaving;         /* the game has gone, and the runtime has been asked to stop */
};

/* Without a link there is no game and no `play`, and only the probe can be shown. */
bool session_init(struct session *session, const struct runtime *runtime, struct graphics *graphics, struct link *link);
/* Also after a failed init. */
void session_finish(struct session *session);

/* Handles the runtime's events, begins and ends the session, and winds it down once the game has gone. False when the
 * session is over: `state` is then XR_SESSION_STATE_EXITING, unless it was lost. */
bool session_poll(struct session *session);

/* Asks the runtime to wind the session down. False if it is over already. */
bool session_leave(struct session *session);

/* The eyes at a time, with unit quaternions. While tracking is lost, `views` keeps its last position, or everything:
 * then this returns false. */
bool session_locate(const struct session *session, XrTime time, struct view views[2]);
