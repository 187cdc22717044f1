/* The subcommands of `unflat`. Each takes its own name as argv[0] and returns the exit status. */
#pragma once

#include <getopt.h>

enum {
    EXIT_FAULT = 1,
    EXIT_USAGE = 2,
};

#define FLATPAK_REMEDY "From the release tarball, run ./install --prefix ~/" FLATPAK_STEAM_HOME "/.local"

int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_probe(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_replay(int argc, char **argv); /* inspect --replay */
int command_capture(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_config(int argc, char **argv);
int command_enable(int argc, char **argv); /* and disable */
int command_shortcut(int argc, char **argv);

/* As getopt_long(), but it says itself what is wrong with a flag, for which it returns '?'. */
int next_flag(int argc, char **argv, const char *letters, const struct option *flags);

/* Prints "unflat: MESSAGE" on standard error, and returns `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Prints a line on standard output. As with complain(), control characters in names are not passed on. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Complains that `typed` is no `kind`, offering the nearest of `names`, which end with NULL. */
int complain_unknown(const char *kind, const char *typed, const char *const *names);
