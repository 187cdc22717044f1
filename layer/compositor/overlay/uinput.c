#include "compositor/overlay/uinput.h"

#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/uinput.h>
#include <unistd.h>

#define TRIGGER_MAX 255

/* In the order of enum pad_button and enum pad_axis. The D-pad is a hat. */
static const uint16_t button_codes[PAD_UP] = {BTN_A,     BTN_B,      BTN_X,      BTN_Y,  BTN_SELECT, BTN_MODE,
                                              BTN_START, BTN_THUMBL, BTN_THUMBR, BTN_TL, BTN_TR};
static const struct uinput_abs_setup axes[] = {
    {ABS_X, {.minimum = INT16_MIN, .maximum = INT16_MAX}},
    {ABS_Y, {.minimum = INT16_MIN, .maximum = INT16_MAX}},
    {ABS_RX, {.minimum = INT16_MIN, .maximum = INT16_MAX}},
    {ABS_RY, {.minimum = INT16_MIN, .maximum = INT16_MAX}},
    {ABS_Z, {.maximum = TRIGGER_MAX}},
    {ABS_RZ, {.maximum = TRIGGER_MAX}},
    {ABS_HAT0X, {.minimum = -1, .maximum = 1}},
    {ABS_HAT0Y, {.minimum = -1, .maximum = 1}},
};

static bool describe(int fd)
{
    static const struct uinput_setup setup = {
        {BUS_USB, 0x045e, 0x028e, 0x0110}, "unflat VR controllers", UINPUT_EFFECTS};
    bool ok = !ioctl(fd, UI_SET_EVBIT, EV_KEY) && !ioctl(fd, UI_SET_EVBIT, EV_ABS) && !ioctl(fd, UI_SET_EVBIT, EV_FF) &&
              !ioctl(fd, UI_SET_FFBIT, FF_RUMBLE);
    for (size_t i = 0; ok && i < COUNT_OF(button_codes); i++)
        ok = !ioctl(fd, UI_SET_KEYBIT, button_codes[i]);
    for (size_t i = 0; ok && i < COUNT_OF(axes); i++)
        ok = !ioctl(fd, UI_SET_ABSBIT, axes[i].code) && !ioctl(fd, UI_ABS_SETUP, &axes[i]);
    return ok && !ioctl(fd, UI_DEV_SETUP, &setup) && !ioctl(fd, UI_DEV_CREATE, 0);
}

bool uinput_open(struct uinput *uinput)
{
    *uinput = (struct uinput){open("/dev/uinput", O_RDWR | O_NONBLOCK | O_CLOEXEC)};
    if (uinput->fd >= 0 && !describe(uinput->fd)) {
        int cause = errno;
        uinput_close(uinput);
        errno = cause;
    }
    return uinput->fd >= 0;
}

void uinput_close(struct uinput *uinput)
{
    /* The device goes with its file, and the kernel lets go of its buttons. */
    if (uinput->fd >= 0)
        (void)close(uinput->fd);
    uinput->fd = -1;
}

/* The game's call to upload or erase an effect waits until it is answered here. */
static void answer(struct uinput *uinput, const struct input_event *request)
{
    if (request->code == UI_FF_UPLOAD) {
        struct uinput_ff_upload upload = {.request_id = (uint32_t)request->value};
        if (ioctl(uinput->fd, UI_BEGIN_FF_UPLOAD, &upload))
            return;
        bool fits = upload.effect.type == FF_RUMBLE && upload.effect.id >= 0 && upload.effect.id < UINPUT_EFFECTS;
        if (fits)
            uinput->effects[upload.effect.id] = upload.effect;
        upload.retval = fits ? 0 : -EINVAL;
        (void)ioctl(uinput->fd, UI_END_FF_UPLOAD, &upload);
    } else if (request->code == UI_FF_ERASE) {
        struct uinput_ff_erase erase = {.request_id = (uint32_t)request->value};
        if (!ioctl(uinput->fd, UI_BEGIN_FF_ERASE, &erase))
            (void)ioctl(uinput->fd, UI_END_FF_ERASE, &erase);
    }
}

static void overlay(struct uinput *uinput, int effect, int times, int64_t now_ns)
{
    if (times <= 0 && effect != uinput->playing)
        return;
    int64_t length_ms = uinput->effects[effect].replay.length;
    uinput->playing = effect;
    /* A length of 0 means until it is stopped. */
    uinput->rumble_until_ns = times <= 0 ? 0 : length_ms ? now_ns + length_ms * MIN(times, 1000) * 1000000 : INT64_MAX;
}

static int is_down(const struct game_input *input, unsigned button)
{
    return switch_is_down(&input->down, SWITCH_PAD + button);
}

void uinput_exchange(struct uinput *uinput, const struct game_input *input, int64_t now_ns,
                     struct ipc_feedback *feedback)
{
    /* The kernel passes on only what has changed. The last event, left zero, is the report's end. */
    struct input_event events[COUNT_OF(button_codes) + COUNT_OF(axes) + 1] = {0};
    struct input_event *next = events;
    for (unsigned i = 0; i < COUNT_OF(button_codes); i++)
        *next++ = (struct input_event){.type = EV_KEY, .code = button_codes[i], .value = is_down(input, i)};
    for (int i = 0; i < PAD_AXIS_COUNT; i++)
        *next++ = (struct input_event){.type = EV_ABS,
                                       .code = axes[i].code,
                                       .value = i < PAD_LEFT_TRIGGER ? input->axes[i]
                                                                     : input->axes[i] * TRIGGER_MAX / PAD_AXIS_MAX};
    *next++ = (struct input_event){
        .type = EV_ABS, .code = ABS_HAT0X, .value = is_down(input, PAD_RIGHT) - is_down(input, PAD_LEFT)};
    *next = (struct input_event){
        .type = EV_ABS, .code = ABS_HAT0Y, .value = is_down(input, PAD_DOWN) - is_down(input, PAD_UP)};
    if (write(uinput->fd, events, sizeof events) < 0 && errno != EAGAIN) {
        uinput_close(uinput);
        return;
    }

    ssize_t size = read(uinput->fd, events, sizeof events);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *events; i++) {
        if (events[i].type == EV_UINPUT)
            answer(uinput, &events[i]);
        else if (events[i].type == EV_FF && events[i].code < UINPUT_EFFECTS)
            overlay(uinput, events[i].code, events[i].value, now_ns);
    }
    const struct ff_rumble_effect *rumble = &uinput->effects[uinput->playing].u.rumble;
    feedback->rumble[0] = (float)rumble->strong_magnitude / UINT16_MAX;
    feedback->rumble[1] = (float)rumble->weak_magnitude / UINT16_MAX;
    feedback->rumble_until_ns = uinput->rumble_until_ns;
}
