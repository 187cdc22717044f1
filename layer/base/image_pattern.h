/* How an option names images: SIZE or SIZE:FORMAT. SIZE is WIDTHxHEIGHT, `screen`, `screen/N` or `any`. FORMAT is
 * `colour`, `depth` or the number of a VkFormat. A pattern is packed into one item of a struct option_list. */
#pragma once

#include "base/options.h"

#include <stddef.h>

struct image_pattern_subject {
    uint32_t width, height;
    uint32_t screen_width, screen_height; /* 0 while there is no screen */
    uint32_t format;
    bool is_depth;
};

/* `text` need not end after `length`. False if it is no pattern. */
bool image_pattern_parse(const char *text, size_t length, uint64_t *pattern);
bool image_patterns_match(const struct option_list *patterns, const struct image_pattern_subject *image);
