/* The uinput gamepad, against a model of the kernel's side: a socket for the events, and the rules of its ioctls. */
#include "compositor/overlay/uinput.h"

#include <errno.h>
#include <linux/uinput.h>
#include <sys/socket.h>
#include <unistd.h>

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>
// clang-format on

static struct {
    int end;
    bool has_type[EV_CNT], has_key[KEY_CNT], has_axis[ABS_CNT], has_rumble, created;
    struct input_absinfo ranges[ABS_CNT];
    struct uinput_setup setup;
    struct ff_effect uploading;
    int answers;
} kernel;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
int __wrap_open64(const char *path, int flags);
int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_open64(const char *path, int flags)
{
    (void)flags;
    int ends[2];
    assert_string_equal(path, "/dev/uinput");
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
    kernel.end = ends[1];
    return ends[0];
}

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
    (void)fd;
    unsigned number = (unsigned)(uintptr_t)argument;
    assert_int_equal(kernel.created, request == UI_BEGIN_FF_UPLOAD || request == UI_END_FF_UPLOAD);
    switch (request) {
    case UI_SET_EVBIT:
        kernel.has_type[number] = true;
        break;
    case UI_SET_KEYBIT:
        kernel.has_key[number] = true;
        break;
    case UI_SET_ABSBIT:
        kernel.has_axis[number] = true;
        break;
    case UI_SET_FFBIT:
        kernel.has_rumble = number == FF_RUMBLE;
        break;
    case UI_ABS_SETUP:
        kernel.ranges[((struct uinput_abs_setup *)argument)->code] = ((struct uinput_abs_setup *)argument)->absinfo;
        break;
    case UI_DEV_SETUP:
        kernel.setup = *(struct uinput_setup *)argument;
        break;
    case UI_DEV_CREATE:
        assert_true(kernel.setup.name[0] && kernel.has_type[EV_FF] && kernel.setup.ff_effects_max);
        kernel.created = true;
        break;
    case UI_BEGIN_FF_UPLOAD:
        ((struct uinput_ff_upload *)argument)->effect = kernel.uploading;
        break;
    case UI_END_FF_UPLOAD:
        assert_int_equal(((struct uinput_ff_upload *)argument)->request_id, 77);
        kernel.answers += ((struct uinput_ff_upload *)argument)->retval == 0;
        break;
    default:
        fail();
    }
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void from_game(uint16_t type, uint16_t code, int value)
{
    struct input_event event = {.type = type, .code = code, .value = value};
    assert_int_equal(write(kernel.end, &event, sizeof event), sizeof event);
}

static void it_is_an_xbox_pad_that_rumbles(void **state)
{
    (void)state;
    struct uinput uinput;
    struct ipc_feedback feedback = {0};
    struct game_input input = {.axes = {-32767, 100, 0, 0, 0, 32767}};
    switch_set(&input.down, SWITCH_PAD + PAD_START, true);
    switch_set(&input.down, SWITCH_PAD + PAD_UP, true);
    assert_true(uinput_open(&uinput));
    kernel.uploading = (struct ff_effect){FF_RUMBLE, 3, .replay.length = 200, .u.rumble = {UINT16_MAX, 0}};
    from_game(EV_UINPUT, UI_FF_UPLOAD, 77);
    uinput_exchange(&uinput, &input, 0, &feedback);

    struct input_event events[32];
    int keys[KEY_CNT] = {0}, axes[ABS_CNT] = {0};
    ssize_t count = read(kernel.end, events, sizeof events) / (ssize_t)sizeof *events;
    assert_true(count > 0 && events[count - 1].type == EV_SYN && events[count - 1].code == SYN_REPORT);
    for (const struct input_event *event = events; event < events + count - 1; event++) {
        bool key = event->type == EV_KEY;
        assert_true(kernel.has_type[event->type] && (key ? kernel.has_key : kernel.has_axis)[event->code]);
        assert_true(key || (event->value >= kernel.ranges[event->code].minimum &&
                            event->value <= kernel.ranges[event->code].maximum));
        (key ? keys : axes)[event->code] = event->value;
    }
    const int wanted_keys[KEY_CNT] = {[BTN_START] = 1};
    const int wanted_axes[ABS_CNT] = {[ABS_X] = -32767, [ABS_Y] = 100, [ABS_RZ] = 255, [ABS_HAT0Y] = -1};
    assert_memory_equal(keys, wanted_keys, sizeof keys);
    assert_memory_equal(axes, wanted_axes, sizeof axes);
    assert_int_equal(kernel.answers, 1);
    assert_int_equal(feedback.rumble_until_ns, 0);

    from_game(EV_FF, 3, 1);
    uinput_exchange(&uinput, &input, 1000, &feedback);
    assert_true(feedback.rumble[0] == 1 && feedback.rumble[1] == 0);
    assert_int_equal(feedback.rumble_until_ns, 200001000);
    from_game(EV_FF, 3, 0);
    uinput_exchange(&uinput, &input, 2000, &feedback);
    assert_int_equal(feedback.rumble_until_ns, 0);
    uinput_close(&uinput);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_an_xbox_pad_that_rumbles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
