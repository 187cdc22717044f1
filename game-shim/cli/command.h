/* The subcommands of `unflat`. Each takes its own name as argv[0] and returns the exit status. */
#pragma once

enum {
    EXIT_FAULT = 1,
    EXIT_USAGE = 2,
};

int command_run(int argc, char **argv);

/* Prints "unflat: MESSAGE" on standard error, and returns `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
