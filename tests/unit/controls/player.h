/* A scripted player with Steam Frame controllers, in a 3D game that has opened a gamepad. */
#pragma once

#include "base/util.h"
#include "controls/controls.h"

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

#define STEP_MS 10

extern struct controls controls;
/* A test changes it, and then lets time pass. */
extern struct controls_moment moment;

/* What has happened since the start. */
extern struct tally {
    int presses[SWITCH_COUNT];
    int buzzes;
    int saves;
    struct panel_deeds last_save;
    char typed[32];
    char complaints[1024];
} tally;

int player_start(void **state);
#define PLAYER_TEST(name) cmocka_unit_test_setup(name, player_start)

void set_option(const char *name, const char *value);
void pass_ms(int duration_ms);
void hold(enum button button, int duration_ms);
/* Holds, and lets go. */
void tap(enum button button, int duration_ms);
void turn_head(float yaw_degrees, float x, float y, float z);
/* From beside the body, with the pointing hand. */
void point_at(const struct quad *quad, float across, float down);
bool is_down(unsigned number);
void assert_position(const struct pose *pose, float x, float y, float z);
