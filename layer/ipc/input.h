/* What crosses on the link's input and feedback channels. The layout is the same in 32 and 64 bits. */
#pragma once

#include "base/game_input.h"
#include "base/units.h"

#include <stdalign.h>

/* A channel keeps only its newest value, so a tap between two of the game's frames crosses as a pair of edges. */
#define IPC_EDGES 128

struct ipc_edge {
    uint16_t number; /* of a switch */
    uint8_t down;
    char text;        /* what a key's press types, or 0 */
    float pointer[2]; /* where the pointer was */
};

/* Helper to game, once a refresh. */
struct ipc_input {
    alignas(8) int64_t written_ns;
    alignas(8) int64_t writer_id; /* another after a restart of the helper, when the totals begin again */
    struct game_input now;
    uint32_t has_pad; /* a controller has been seen */
    uint32_t worn;    /* the game is to believe that its window has the focus */
    uint32_t edge_count;
    uint32_t padding;
    struct ipc_edge edges[IPC_EDGES]; /* edge n is at n % IPC_EDGES */
};
/* Input older than this is from a helper that hangs: nothing stays pressed. */
#define IPC_INPUT_STALE_NS WHOLE_SECONDS(1)

/* Game to helper, as the game polls its events. */
struct ipc_feedback {
    alignas(8) int64_t rumble_until_ns;
    float rumble[2];         /* 0 to 1: the heavy motor and the light one */
    uint32_t serves_pad;     /* the shim can give the game a gamepad, so no other device is wanted */
    uint32_t pad_opened;     /* the game listens to a gamepad */
    uint32_t serves_mouse;   /* and keys and a mouse */
    uint32_t mouse_captured; /* the game uses the mouse to look, not to point */
    uint32_t cursor_shown;   /* the game leaves the drawing of a cursor to the desktop */
    uint32_t cursor_moves;   /* counts the moves of a real mouse */
    float cursor[2];         /* where it is, as game_input.pointer */
    uint32_t real_px;        /* how far it has gone right in all, captured or not; it wraps */
    uint32_t player_turns;   /* a real right stick or arrow key is held left or right */
    uint32_t padding;
};
