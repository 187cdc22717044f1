#include "capture_contents.h"

#include "command.h"

#include "base/util.h"

#include <string.h>

#define LONGEST_LINE_BYTES 2048

static size_t line_length(const struct capture_section *text, size_t start)
{
    const char *end = memchr(text->data + start, '\n', text->size - start);
    return end ? (size_t)(end - text->data) - start : text->size - start;
}

void capture_print_text(const struct capture *capture, const char *name)
{
    const struct capture_section *text = capture_find(capture, SECTION_TEXT, name);
    for (size_t at = 0; text && at < text->size; at += line_length(text, at) + 1)
        print_line("%.*s", (int)MIN(line_length(text, at), LONGEST_LINE_BYTES), text->data + at);
}

static size_t count_lines(const struct capture *capture, const char *name)
{
    const struct capture_section *text = capture_find(capture, SECTION_TEXT, name);
    size_t count = 0;
    for (size_t at = 0; text && at < text->size; at += line_length(text, at) + 1)
        count++;
    return count;
}

void capture_print_contents(const struct capture *capture)
{
    unsigned counts[SECTION_KIND_COUNT] = {0};
    for (uint32_t i = 0; i < capture->count; i++)
        counts[capture->sections[i].kind]++;
    capture_print_text(capture, CAPTURE_ABOUT);
    print_line("frames: %u, as lists of passes, draws and matrices", counts[SECTION_FRAME]);
    print_line("shaders: %u, which are the game's own code", counts[SECTION_CODE]);
    print_line("pictures: %u, small, of what the game showed", counts[SECTION_PICTURE]);
    print_line("log: %zu lines", count_lines(capture, CAPTURE_LOG));
    print_line("options: %zu that were set", count_lines(capture, CAPTURE_OPTIONS));
    print_line("give-ups: %zu", count_lines(capture, CAPTURE_GIVE_UPS));
}
