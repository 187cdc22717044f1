#include "controls/panel_pages.h"

#include "base/util.h"

#include <math.h>
#include <stdio.h>

/* The largest of 1, 2 and 5 times a power of ten that is not above `limit`. */
static double round_step(double limit)
{
    double power = pow(10, floor(log10(limit) + 1e-6));
    return power * (limit >= 4.9999 * power ? 5 : limit >= 1.9999 * power ? 2 : 1);
}

/* A size or a scale moves by 4 to 10% of itself, and anything that can be zero by a fixed fraction of its range. */
static double number_stepped(const struct option_info *option, double value, int steps)
{
    if (!steps)
        return value;
    double step = round_step(option->min > 0 ? value * (steps < 0 ? 0.0999 : 0.1) : (option->max - option->min) / 40);
    double moved = steps > 0 ? floor(value / step + 0.01) + 1 : ceil(value / step - 0.01) - 1;
    /* Adding zero turns -0 into 0. */
    return CLAMP(moved * step, option->min, option->max) + 0.0;
}

static const char *choice_stepped(const struct option_info *option, int choice, int steps)
{
    int count = 0;
    while (option->choices[count])
        count++;
    return option->choices[count ? (choice + steps + count) % count : 0];
}

void value_stepped(const struct option_info *option, const struct options *values, int steps, float automatic,
                   char text[PANEL_VALUE_BYTES])
{
    const void *field = (const char *)values + option->offset;
    const char *word = "";
    if (option->type == OPTION_TYPE_BOOL) {
        word = *(const bool *)field != (steps != 0) ? "on" : "off";
    } else if (option->type == OPTION_TYPE_ENUM || option->type == OPTION_TYPE_ENUM_INT) {
        word = choice_stepped(option, *(const int *)field, steps);
    } else if (option->type == OPTION_TYPE_FLOAT || option->type == OPTION_TYPE_FLOAT_AUTO) {
        double value = *(const float *)field;
        bool is_auto = option->type == OPTION_TYPE_FLOAT_AUTO && value == 0;
        if (!is_auto || steps) {
            value = number_stepped(option, is_auto ? CLAMP(automatic, option->min, option->max) : value, steps);
            (void)snprintf(text, PANEL_VALUE_BYTES, "%.6g", value);
            return;
        }
        word = "auto";
    }
    (void)snprintf(text, PANEL_VALUE_BYTES, "%s", word);
}
