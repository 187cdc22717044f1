/* The checks of `unflat doctor`, and how they report. */
#pragma once

enum doctor_result {
    FINE,
    NOTE,  /* may be why a game is flat */
    FAULT, /* makes the command fail */
};

/* Prints a finding and, unless it is NULL, what to do about it. */
void doctor_say(enum doctor_result verdict, const char *remedy, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Runs `check` in a process of its own, so that a driver that crashes or hangs is a finding too. */
void doctor_isolate(const char *what, const char *remedy, void (*check)(const char *argument), const char *argument);

/* `game` is a program's path, or NULL. */
void doctor_layer(const char *game);
void doctor_gpu(const char *game);
