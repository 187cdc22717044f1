/* Gets the input to the game: over the link to its shim or, for the gamepad of a game that has none, to Wine's device
 * process or else to a uinput device. */
#pragma once

#include "compositor/overlay/uinput.h"
#include "ipc/input.h"
#include "ipc/ipc.h"

#include <sys/un.h>

struct feed {
    struct link *link;
    struct ipc_input input;
    struct ipc_feedback feedback; /* the game's newest, by whichever way it is served */

    int wine_socket; /* -1 if the game is not a Windows program */
    struct sockaddr_un wine_address;
    struct ipc_feedback wine_feedback;
    struct uinput uinput;
    bool uinput_tried;
    int64_t served_ns; /* when the gamepad last needed no device of its own */
};

void feed_init(struct feed *feed, struct link *link);
/* Leaves nothing pressed. */
void feed_finish(struct feed *feed);

struct feed_moment {
    const struct game_input *input;
    char text; /* what the key that goes down now types */
    bool has_pad, worn;
    int64_t now_ns;
};
/* Sends the input, and takes the feedback. */
void feed_exchange(struct feed *feed, const struct feed_moment *moment);
/* The same with nothing pressed. A device holds what it was last sent, and a game waits for it to take each rumble. */
void feed_rest(struct feed *feed);
