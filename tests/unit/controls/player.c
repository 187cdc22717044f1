#include "player.h"

#include "base/settings.h"

#include <stdio.h>
#include <string.h>

struct controls controls;
struct controls_moment moment;
struct tally tally;

/* As in the product, each change makes another snapshot. */
static struct options snapshots[2];

static void note_complaint(const struct option_info *option, const char *message)
{
    size_t used = strlen(tally.complaints);
    (void)snprintf(tally.complaints + used, sizeof tally.complaints - used, "%s: %s\n", option->name, message);
}

int player_start(void **state)
{
    (void)state;
    settings_defaults(&snapshots[0]);
    controls = (struct controls){0};
    tally = (struct tally){0};
    struct hand hand = {true, true, POSE_IDENTITY, pose_from_angles((float[]){0, -0.4F, 0}, 0, -1.2F)};
    moment = (struct controls_moment){&snapshots[0],
                                      {LAYOUT_FRAME, true, .hand = {hand, hand}},
                                      POSE_IDENTITY,
                                      {DISPLAY_STEREO, 4.0F / 3, {-0.6F, 0.6F, 0.45F, -0.45F}, 40},
                                      {.pad_opened = true, .takes_mouse = true},
                                      .status = "",
                                      .report = note_complaint,
                                      .now_ns = MILLISECONDS(5000)};
    pass_ms(STEP_MS);
    return 0;
}

void set_option(const char *name, const char *value)
{
    struct options *next = &snapshots[controls.bound_options == &snapshots[0]];
    *next = *moment.options;
    void *storage = NULL;
    char why[OPTION_MESSAGE_BYTES];
    assert_non_null(option_find(name));
    assert_true(option_parse(option_find(name), value, next, &storage, why));
    assert_null(storage);
    moment.options = next;
}

void pass_ms(int duration_ms)
{
    for (int passed_ms = 0; passed_ms < duration_ms; passed_ms += STEP_MS) {
        struct switches before = controls.input.down;
        moment.now_ns += MILLISECONDS(STEP_MS);
        controls_step(&controls, &moment);
        for (unsigned i = 0; i < SWITCH_COUNT; i++)
            tally.presses[i] += is_down(i) && !switch_is_down(&before, i);
        tally.buzzes += controls.buzz == BUZZ_RECENTRE;
        if (controls.deeds.option) {
            tally.saves++;
            tally.last_save = controls.deeds;
        }
        tally.typed[strlen(tally.typed)] = controls.deeds.text;
    }
}

void hold(enum button button, int duration_ms)
{
    moment.hands.travel[button] = 1;
    pass_ms(duration_ms);
}

void tap(enum button button, int duration_ms)
{
    hold(button, duration_ms);
    moment.hands.travel[button] = 0;
    pass_ms(STEP_MS);
}

void turn_head(float yaw_degrees, float x, float y, float z)
{
    moment.head = pose_from_angles((float[]){x, y, z}, RADIANS(yaw_degrees), 0);
}

void point_at(const struct quad *quad, float across, float down)
{
    const float from[3] = {0.2F, -0.3F, -0.2F};
    const struct pose target = quad_point(quad, (float[]){across, down});
    float x = target.position[0] - from[0], y = target.position[1] - from[1], z = target.position[2] - from[2];
    moment.hands.hand[moment.options->left_handed ? LEFT : RIGHT].aim =
        pose_from_angles(from, atan2f(-x, -z), atan2f(y, hypotf(x, z)));
    pass_ms(STEP_MS);
}

bool is_down(unsigned number)
{
    return switch_is_down(&controls.input.down, number);
}

void assert_position(const struct pose *pose, float x, float y, float z)
{
    assert_float_equal(pose->position[0], x, 1e-3);
    assert_float_equal(pose->position[1], y, 1e-3);
    assert_float_equal(pose->position[2], z, 1e-3);
}
