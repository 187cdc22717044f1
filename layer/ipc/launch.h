#pragma once

#include <sys/types.h>

/* Starts the helper with the link's two descriptors and no other of the game's but standard output and error. It is not
 * the game's child, so the game sees no SIGCHLD, no zombie and no stranger in wait(). Call it with every signal
 * blocked. Returns the helper's process id, or a negated errno. */
pid_t launch_helper(const char *program, int socket_fd, int memory_fd);
