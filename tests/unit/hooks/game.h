/* The functions that the tests hook. Each `call_` function is a caller inside the same file, so the compiler joins the
 * two as tightly as it can. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct camera {
    int flags;
    float fov;
};

extern int game_cull_count;
extern struct camera *game_camera;

float call_set_fov(float fov);
bool call_is_culled(int distance);
double call_many(void);
float call_floats(void);
int call_narrow(void);
float call_render(struct camera *camera);
/* Keeps integers and floats in registers that the ABI lets `game_mix` overwrite. */
double call_mix(long seed);
long call_twins(long value);
int game_unwinds(int (*callback)(void));

/* Static functions, which a stripped program has no symbol for. */
extern const void *const game_mix, *const game_twins[2];

/* In assembly, each with a first instruction that cannot simply be copied. Each returns 7 for 0, and 9 otherwise. */
int game_loads(int value), game_tests(int value), game_jumps(int value), game_loops(int value);
int game_tiny(int value);
/* Each calls `void game_keeps(int, const int *)` with its own arguments. The first returns how much the register of
 * `value` has changed. The second, for x86-64, returns a bit for each eighth of the AVX registers that has not. */
int game_is_kept(int value, int *memory), game_wide_is_kept(int value, int *memory);
