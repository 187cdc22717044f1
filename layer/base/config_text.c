#include "base/config_text.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_comment(const char *text)
{
    return *text == ';' || *text == '#' || strncmp(text, "// ", 3) == 0;
}

static bool only_comment_follows(const char *text)
{
    text += text_space(text);
    return !*text || starts_comment(text);
}

void identity_set(char field[IDENTITY_NAME_BYTES], const char *name)
{
    char copy[IDENTITY_NAME_BYTES];
    snprintf(copy, sizeof(copy), "%s", name ? name : "");
    text_make_printable(copy);
    for (char *at = copy; (at = strchr(at, ']')); at++)
        if (starts_comment(at + 1 + text_space(at + 1)))
            *at = '?';
    snprintf(field, IDENTITY_NAME_BYTES, "%s", text_trim(copy));
}

/* If `text` starts with a quote, where the quoted part starts and which mark ends it. */
static char *after_quote(char *text, const char **closing)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        *closing = quotes[i][1];
        if (strncmp(text, quotes[i][0], strlen(quotes[i][0])) == 0)
            return text + strlen(quotes[i][0]);
    }
    return NULL;
}

/* The first `mark` with nothing but a comment after it, so that names may hold brackets and quotes. */
static char *find_closing(char *text, const char *mark)
{
    for (char *at = text; (at = strstr(at, mark)); at++)
        if (only_comment_follows(at + strlen(mark)))
            return at;
    return NULL;
}

char *config_bare_value(char *text, size_t *length)
{
    const char *closing = NULL;
    char *inside = after_quote(text, &closing), *end = text;
    if (inside) {
        end = find_closing(inside, closing);
        if (!end)
            return NULL;
        *length = (size_t)(end - text) + strlen(closing);
        *end = '\0';
        return inside;
    }
    for (char *at = text; *at && (!starts_comment(at) || (at == end && at != text)); at += text_space(at))
        end = ++at;
    *length = (size_t)(end - text);
    *end = '\0';
    return text;
}

enum section_kind config_split_section(char *header, const char **name)
{
    static const char *const kinds[] = {[SECTION_EXE] = "exe", [SECTION_STEAM] = "steam", [SECTION_APP] = "app"};
    const char *kind = text_trim(strsep(&header, ":"));
    *name = header ? text_trim(header) : "";
    if (!header)
        return text_same(kind, "default") ? SECTION_DEFAULT : SECTION_INVALID;
    for (enum section_kind i = SECTION_EXE; **name && i <= SECTION_APP; i++)
        if (text_same(kind, kinds[i]))
            return i;
    return SECTION_INVALID;
}

static bool same_name(const char *written, const char *name)
{
    const char *closing = NULL, *inside = after_quote((char *)written, &closing);
    const char *rest = inside ? text_after(inside, name) : NULL;
    return *name && (text_same(written, name) || (rest && strcmp(rest, closing) == 0));
}

/* The folder and a Windows program's ending may be written or left out. */
static bool same_program(const char *written, const char *name)
{
    written = path_last_name(written);
    const char *rest = *written ? text_after(name, written) : NULL;
    return same_name(written, name) || (rest && text_same(rest, ".exe"));
}

static void read_section(char *text, const struct identity *identity, struct config_line *line)
{
    char *closing = find_closing(text, "]");
    const char *name = "";
    if (closing)
        *closing = '\0';
    line->section = closing ? config_split_section(text + 1, &name) : SECTION_INVALID;
    line->name = name;
    line->kind = line->section == SECTION_INVALID ? LINE_BROKEN : LINE_SECTION;
    line->problem =
        "a section is [default], [exe:NAME], [steam:NUMBER] or [app:NAME]; the lines under this one are ignored";
    line->for_game = (line->section == SECTION_EXE &&
                      (same_program(name, identity->exe) || same_program(name, identity->command))) ||
                     (line->section == SECTION_STEAM && same_name(name, identity->steam)) ||
                     (line->section == SECTION_APP && same_name(name, identity->app));
}

enum {
    KEY_BYTES = 128
};

struct ini_line {
    bool has_name;
    char key[KEY_BYTES]; /* empty if there is no value */
};

static int take_key(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct ini_line *found = context;
    found->has_name = true;
    snprintf(found->key, sizeof(found->key), "%s", value ? name : "");
    return 1;
}

/* inih tells blank lines and comments from values and mistakes, and finds the name. It sees one line at a time, and
 * only its start: it cuts lines at 200 bytes, reports only a file's first mistake, and takes an indented line for more
 * of the value above. It knows no quotes, and cuts a section's name at 50 bytes or a "]", so those are read here. */
static void read_line(char *text, size_t offset, struct ini_line *found, struct config_line *line)
{
    char head[KEY_BYTES];
    snprintf(head, sizeof(head), "%s", strncmp(text, "//", 2) == 0 ? "" : text);
    *found = (struct ini_line){0};
    const bool understood = ini_parse_string(head, take_key, found) == 0;
    line->kind = understood && !found->has_name ? LINE_BLANK : LINE_BROKEN;
    line->problem = "expected 'name = value'";
    if (!understood || !found->key[0])
        return;
    char *value = text + strcspn(text, "=:") + 1;
    value += text_space(value);
    size_t length = 0;
    line->key = text_trim(found->key);
    line->value = config_bare_value(value, &length);
    line->value_start = offset + (size_t)(value - text);
    line->value_end = line->value_start + length;
    line->kind = line->value ? LINE_VALUE : LINE_BROKEN;
    line->problem = "the quotation marks do not enclose the whole value";
}

bool config_each_line(const char *text, size_t size, const struct identity *identity, bool all_games,
                      void (*visit)(const struct config_line *line, void *context), void *context)
{
    char *copy = malloc(size + 1);
    struct ini_line found;
    if (!copy)
        return false;
    memcpy(copy, text, size);
    copy[size] = '\0';
    for (struct config_line line = {.section = SECTION_DEFAULT}; line.next < size;) {
        line.number++;
        line.start = line.next;
        line.end = line.start + strcspn(copy + line.start, "\r\n");
        while (line.end < size && !text[line.end])
            line.end += 1 + strcspn(copy + line.end + 1, "\r\n");
        line.next = MIN(size, line.end + (strncmp(copy + line.end, "\r\n", 2) == 0 ? 2 : 1));
        copy[line.end] = '\0';

        char *content = copy + line.start + text_space(copy + line.start);
        const bool is_others = line.section != SECTION_DEFAULT && line.section != SECTION_INVALID && !line.for_game;
        if (is_others && !all_games && *content != '[')
            continue;
        if (strlen(copy + line.start) != line.end - line.start) {
            line.kind = LINE_BROKEN;
            line.problem = "the line is not text: it holds a zero byte";
        } else if (*content == '[') {
            read_section(content, identity, &line);
        } else {
            read_line(content, (size_t)(content - copy), &found, &line);
        }
        visit(&line, context);
    }
    free(copy);
    return true;
}

/* It starts with a byte order mark, or with an ASCII character and its zero byte. */
static bool is_utf16(const char *text, size_t size)
{
    if (size < 2)
        return false;
    return !memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2) || !text[0] != !text[1];
}

char *config_read(const char *path, size_t *size, const char **problem)
{
    *size = 0;
    char *text = file_read(path, CONFIG_LIMIT_BYTES, size);
    if (!text && errno == ENOENT)
        text = strdup("");
    if (!text) {
        *problem = errno == EFBIG ? "the file is larger than the limit of 1 MiB" : strerror(errno);
    } else if (is_utf16(text, *size)) {
        *problem = "the file is saved as UTF-16; save it as UTF-8";
        free(text);
        return NULL;
    }
    return text;
}
