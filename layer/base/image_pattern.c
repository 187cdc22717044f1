#include "base/image_pattern.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_NUMBER UINT16_MAX

enum format_class {
    CLASS_ANY,
    CLASS_COLOUR,
    CLASS_DEPTH,
};

/* Zero in a member matches everything. */
struct image_pattern {
    uint16_t width, height;
    uint16_t format;
    uint8_t format_class;
    uint8_t screen_divisor;
};

_Static_assert(sizeof(struct image_pattern) == sizeof(uint64_t), "a pattern is one item of a list");

/* 0 if `text` is not a whole number up to `largest`. */
static uint16_t read_number(const char *text, unsigned long largest)
{
    const unsigned long number = strtoul(text, NULL, 10);
    return !text[strspn(text, "0123456789")] && number <= largest ? (uint16_t)number : 0;
}

static bool read_size(char *text, struct image_pattern *pattern)
{
    if (text_same(text, "any"))
        return true;
    const char *divisor = text_same(text, "screen") ? "1" : text_after(text, "screen/");
    if (divisor) {
        pattern->screen_divisor = (uint8_t)read_number(divisor, UINT8_MAX);
        return pattern->screen_divisor;
    }
    pattern->width = read_number(strsep(&text, "xX"), LARGEST_NUMBER);
    pattern->height = text ? read_number(text, LARGEST_NUMBER) : 0;
    return pattern->width && pattern->height;
}

static bool read_format(const char *text, struct image_pattern *pattern)
{
    if (text_same(text, "colour") || text_same(text, "color"))
        pattern->format_class = CLASS_COLOUR;
    else if (text_same(text, "depth"))
        pattern->format_class = CLASS_DEPTH;
    else
        pattern->format = read_number(text, LARGEST_NUMBER);
    return pattern->format_class || pattern->format;
}

bool image_pattern_parse(const char *text, size_t length, uint64_t *packed)
{
    char copy[32] = "", *format = copy;
    struct image_pattern pattern = {0};
    if (length >= sizeof(copy))
        return false;
    memcpy(copy, text, length);
    if (!read_size(strsep(&format, ":"), &pattern) || (format && !read_format(format, &pattern)))
        return false;
    memcpy(packed, &pattern, sizeof(pattern));
    return true;
}

/* Games round either way. */
static bool is_quotient(uint32_t side, uint32_t whole, uint32_t divisor)
{
    return side == whole / divisor || side == (whole + divisor - 1) / divisor;
}

static bool has_size(const struct image_pattern *pattern, const struct image_pattern_subject *image)
{
    if (pattern->screen_divisor)
        return is_quotient(image->width, image->screen_width, pattern->screen_divisor) &&
               is_quotient(image->height, image->screen_height, pattern->screen_divisor);
    return !pattern->width || (pattern->width == image->width && pattern->height == image->height);
}

static bool has_format(const struct image_pattern *pattern, const struct image_pattern_subject *image)
{
    if (pattern->format_class)
        return image->is_depth == (pattern->format_class == CLASS_DEPTH);
    return !pattern->format || pattern->format == image->format;
}

bool image_patterns_match(const struct option_list *patterns, const struct image_pattern_subject *image)
{
    for (uint32_t i = 0; i < patterns->count; i++) {
        struct image_pattern pattern;
        memcpy(&pattern, &patterns->items[i], sizeof(pattern));
        if (has_size(&pattern, image) && has_format(&pattern, image))
            return true;
    }
    return false;
}
