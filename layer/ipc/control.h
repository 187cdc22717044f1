/* How the `unflat` command reaches a running game. Each game listens on a socket in a folder that is private to the
 * user. It is under the home folder, as Steam's container hides most others. Both ends refuse another user.
 *
 * The game greets; the command sends one request, or hangs up; what follows is up to the request. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONTROL_TEXT_BYTES 128
#define CONTROL_MAX_GAMES 16

/* The answer is a text, which is empty or says why there is no capture; and then the capture's file. */
#define CONTROL_CAPTURE "capture"
/* The game answers within this, with the frames that it has by then. */
#define CONTROL_CAPTURE_WAIT_S 30

/* The game's end. One thread serves all requests in turn. */
struct control_calls {
    bool (*is_playing)(void); /* else the command is told nothing, as if this were no game */
    void (*serve)(const char *request, int connection);
};
/* Starts that thread, which makes the socket or logs why it cannot. Once in a process; `calls` must last. */
void control_listen(const struct control_calls *calls);

/* The command's end. */
struct running_game {
    int connection;
    int pid; /* as this process sees it; 0 if it cannot */
    bool answers;
    char name[CONTROL_TEXT_BYTES];
};
/* Connects to the user's games, Flatpak's too, and returns their number. The caller closes each connection. */
size_t control_find(struct running_game games[CONTROL_MAX_GAMES]);

/* Either end. Each call below fails once the other end has been silent for the patience, at first a few seconds.
 * `connection` points to the descriptor. */
void control_set_patience(int connection, int seconds);
bool control_send(void *connection, const void *data, size_t size);
bool control_receive(void *connection, void *data, size_t size);
bool control_send_text(int connection, const char *text);
bool control_receive_text(int connection, char text[CONTROL_TEXT_BYTES]);
