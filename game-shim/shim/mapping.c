#include "mapping.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

static const char *const button_names[PAD_BUTTON_COUNT] = {
    "a",
    "b",
    "x",
    "y",
    "back",
    "guide",
    "start",
    "leftstick",
    "rightstick",
    "leftshoulder",
    "rightshoulder",
    "dpup",
    "dpdown",
    "dpleft",
    "dpright",
};
static const char *const axis_names[PAD_AXIS_COUNT] = {"leftx",  "lefty",       "rightx",
                                                       "righty", "lefttrigger", "righttrigger"};

static struct binding binding_of(const char *mapping, const char *name)
{
    size_t length = strlen(name);
    const char *field = strchr(mapping, ',');
    while (field && (strncmp(field + 1, name, length) != 0 || field[1 + length] != ':'))
        field = strchr(field + 1, ',');
    if (!field)
        return (struct binding){0};

    const char *text = field + length + 2;
    struct binding binding = {.from = INT16_MIN, .to = INT16_MAX};
    if (*text == '+' || *text == '-') {
        binding.from = 0;
        binding.to = *text++ == '+' ? INT16_MAX : INT16_MIN;
    }
    binding.kind = *text;
    unsigned long limit = *text == 'a' ? RAW_AXES : *text == 'h' ? RAW_HATS : *text == 'b' ? RAW_BUTTONS : 0;
    if (!limit)
        return (struct binding){0};
    char *end;
    unsigned long index = strtoul(text + 1, &end, 10);
    if (index >= limit || end == text + 1)
        return (struct binding){0};
    binding.index = (uint8_t)index;
    if (*end == '.')
        binding.hat_mask = (uint8_t)strtoul(end + 1, NULL, 10);
    if (*end == '~')
        return (struct binding){binding.kind, binding.index, 0, binding.to, binding.from};
    return binding;
}

void mapping_parse(struct mapping *mapping, const char *text)
{
    for (int i = 0; i < PAD_BUTTON_COUNT; i++)
        mapping->buttons[i] = binding_of(text, button_names[i]);
    for (int i = 0; i < PAD_AXIS_COUNT; i++)
        mapping->axes[i] = binding_of(text, axis_names[i]);
}

/* `travel` is 0 to PAD_AXIS_MAX. Two controls may share an axis, one on each side, so one at rest leaves it alone. */
static void press(const struct binding *binding, int travel, struct raw_pad *raw)
{
    bool down = travel > PAD_AXIS_MAX / 2;
    if (binding->kind == 'b') {
        raw->buttons[binding->index] |= down;
    } else if (binding->kind == 'h') {
        raw->hats[binding->index] |= down ? binding->hat_mask : 0;
    } else if (binding->kind == 'a' && (travel || binding->from)) {
        raw->rests[binding->index] = binding->from;
        raw->axes[binding->index] =
            (int16_t)(binding->from + (int64_t)(binding->to - binding->from) * travel / PAD_AXIS_MAX);
    }
}

void mapping_apply(const struct mapping *mapping, const struct game_input *input, struct raw_pad *raw)
{
    *raw = (struct raw_pad){0};
    for (int i = 0; i < PAD_BUTTON_COUNT; i++)
        press(&mapping->buttons[i], switch_is_down(&input->down, SWITCH_PAD + i) ? PAD_AXIS_MAX : 0, raw);
    for (int i = 0; i < PAD_AXIS_COUNT; i++) {
        const struct binding *binding = &mapping->axes[i];
        int value = MAX(input->axes[i], -PAD_AXIS_MAX);
        if (i >= PAD_LEFT_TRIGGER)
            press(binding, MAX(value, 0), raw);
        else if (binding->kind == 'a')
            raw->axes[binding->index] = (int16_t)(binding->from < binding->to ? value : -value);
    }
}
