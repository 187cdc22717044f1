#include "base/overrides.h"

#include "base/text.h"
#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t"
/* Between words, any of these will do, so that a line of `unflat inspect` can be pasted as it stands. */
#define GAPS SPACES ":="
#define WORD_BYTES 48

/* Each list of words ends with NULL. */
static const char *const correction_words[] = {CORRECTIONS(CORRECTION_WORD) NULL};
static const char *const role_words[] = {[DRAW_RULE_WORLD] = "world",   [DRAW_RULE_SKY] = "sky",
                                         [DRAW_RULE_HUD] = "hud",       [DRAW_RULE_ANCHORED] = "anchored",
                                         [DRAW_RULE_SINGLE] = "single", [DRAW_RULE_HIDDEN] = "hidden",
                                         [DRAW_RULE_WEAPON] = "weapon", NULL};
/* From DRAW_BLEND_OFF on. */
static const char *const blend_words[] = {"off", "alpha", "add", "multiply", "other", NULL};

enum term {
    TERM_VERTEX,
    TERM_FRAGMENT,
    TERM_PASS,
    TERM_BLEND,
    TERM_TEXTURE,
    TERM_ORDER,
};
static const char *const term_words[] = {"vertex", "fragment", "pass", "blend", "texture", "order", NULL};

struct override_parser {
    const char *at;
    char *why;
    char word[WORD_BYTES]; /* the latest, cut short if it is longer than any that has a meaning */
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct override_parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(parser->why, OVERRIDE_WHY_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

/* Skips `gaps`, and says whether a word follows before the next comma. */
static bool has_word(struct override_parser *parser, const char *gaps)
{
    parser->at += strspn(parser->at, gaps);
    return *parser->at && *parser->at != ',';
}

static const char *next_word(struct override_parser *parser)
{
    parser->at += strspn(parser->at, GAPS);
    const size_t length = strcspn(parser->at, GAPS ",");
    (void)snprintf(parser->word, sizeof parser->word, "%.*s", (int)MIN(length, WORD_BYTES), parser->at);
    parser->at += length;
    return parser->word;
}

/* The index of the next word among `words`, or -1. `kind` is what they are, with its article. */
static int read_choice(struct override_parser *parser, const char *kind, const char *const *words)
{
    char list[OVERRIDE_WHY_BYTES];
    const char *word = next_word(parser);
    for (int i = 0; words[i]; i++)
        if (text_same(word, words[i]))
            return i;
    text_list_choices(words, list, sizeof list);
    refuse(parser, "'%s' is not %s: use %s", word, kind, list);
    return -1;
}

bool override_read_hash(const char *text, size_t length, uint64_t *hash)
{
    const size_t prefix = length > 2 && text_after(text, "0x") ? 2 : 0;
    *hash = strtoull(text, NULL, 16);
    return length - prefix <= 16 && strspn(text + prefix, DIGITS "abcdefABCDEF") == length - prefix;
}

static bool read_shader(struct override_parser *parser, uint64_t *hash)
{
    const char *word = next_word(parser);
    return (override_read_hash(word, strlen(word), hash) && *hash) ||
           refuse(parser, "'%s' is not a shader's hash, which has up to 16 hexadecimal digits and is not 0", word);
}

/* A whole number from 1, of 9 digits at most. */
static bool read_count(struct override_parser *parser, uint32_t *count)
{
    parser->at += strspn(parser->at, GAPS);
    const size_t digits = strspn(parser->at, DIGITS);
    *count = digits && digits <= 9 ? (uint32_t)strtoul(parser->at, NULL, 10) : 0;
    parser->at += digits;
    return *count != 0;
}

/* Takes one of `marks` if it comes next. */
static bool take_mark(struct override_parser *parser, const char *marks)
{
    const char *mark = parser->at + strspn(parser->at, SPACES);
    if (!*mark || !strchr(marks, *mark))
        return false;
    parser->at = mark + 1;
    return true;
}

static bool ends_word(const struct override_parser *parser)
{
    return !*parser->at || strchr(GAPS ",", *parser->at);
}

static bool read_size(struct override_parser *parser, uint32_t size[2], const char *term)
{
    const bool has_both = read_count(parser, &size[0]) && take_mark(parser, "xX") && read_count(parser, &size[1]);
    return (has_both && ends_word(parser)) || refuse(parser, "%s takes a width and a height, such as 256 x 128", term);
}

static bool read_order(struct override_parser *parser, struct draw_rule *rule)
{
    bool valid = read_count(parser, &rule->traits.order);
    rule->last_order = rule->traits.order;
    if (valid && take_mark(parser, "-"))
        valid = read_count(parser, &rule->last_order) && rule->last_order >= rule->traits.order;
    return (valid && ends_word(parser)) || refuse(parser, "order takes a number from 1, or a range such as 2-5");
}

static bool read_term(struct override_parser *parser, enum term term, struct draw_rule *rule)
{
    switch (term) {
    case TERM_VERTEX:
        return read_shader(parser, &rule->traits.vertex);
    case TERM_FRAGMENT:
        return read_shader(parser, &rule->traits.fragment);
    case TERM_PASS:
        return read_size(parser, rule->traits.pass, term_words[term]);
    case TERM_TEXTURE:
        return read_size(parser, rule->traits.texture, term_words[term]);
    case TERM_ORDER:
        return read_order(parser, rule);
    case TERM_BLEND:
        break;
    }
    const int blend = read_choice(parser, "a blend", blend_words);
    rule->traits.blend = (uint32_t)(DRAW_BLEND_OFF + blend);
    return blend >= 0;
}

static bool read_rule(struct override_parser *parser, void *item)
{
    struct draw_rule *rule = item;
    const int role = read_choice(parser, "a verdict", role_words);
    if (role < 0)
        return false;
    rule->role = (enum draw_rule_role)role;
    for (unsigned seen = 0; has_word(parser, GAPS);) {
        const int term = read_choice(parser, "a term", term_words);
        if (term < 0)
            return false;
        if (seen & 1u << term)
            return refuse(parser, "it has '%s' twice; a comma starts another rule", term_words[term]);
        seen |= 1u << term;
        if (!read_term(parser, (enum term)term, rule))
            return false;
    }
    return rule->traits.vertex || rule->traits.fragment || refuse(parser, "it names no vertex or fragment shader");
}

static bool read_correction(struct override_parser *parser, void *item)
{
    struct correction_off *off = item;
    const char *after_word = parser->at + strcspn(parser->at, GAPS ",");
    const bool has_shader = after_word[strspn(after_word, SPACES)] == ':';
    if (has_shader && !read_shader(parser, &off->shader))
        return false;
    const int correction = read_choice(parser, "a correction", correction_words);
    off->correction = (enum correction)MAX(correction, 0);
    return correction >= 0;
}

/* Returns how many entries there are, or -1. An empty list allocates nothing. */
static int read_entries(const char *text, bool (*read)(struct override_parser *, void *), size_t item_size,
                        void **storage, char why[OVERRIDE_WHY_BYTES])
{
    char cause[OVERRIDE_WHY_BYTES];
    struct override_parser parser = {text, cause};
    char *items = NULL;
    int count = 0;
    for (; has_word(&parser, SPACES ","); count++) {
        if (!items && !(items = calloc(OVERRIDES_MAX, item_size)))
            refuse(&parser, "there is no memory");
        else if (count == OVERRIDES_MAX)
            refuse(&parser, "there can be %d at most", OVERRIDES_MAX);
        else if (read(&parser, items + (size_t)count * item_size))
            continue;
        (void)snprintf(why, OVERRIDE_WHY_BYTES, "entry %d: %.290s", count + 1, cause);
        free(items);
        return -1;
    }
    *storage = items;
    return count;
}

bool corrections_off_parse(const char *text, struct corrections_off *list, void **storage, char why[OVERRIDE_WHY_BYTES])
{
    const int count = read_entries(text, read_correction, sizeof *list->items, storage, why);
    if (count >= 0)
        *list = (struct corrections_off){*storage, (uint32_t)count};
    return count >= 0;
}

uint32_t corrections_off_for(const struct corrections_off *list, uint64_t shader)
{
    uint32_t corrections = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (!list->items[i].shader || list->items[i].shader == shader)
            corrections |= 1u << list->items[i].correction;
    return corrections;
}

bool draw_rules_parse(const char *text, struct draw_rules *rules, void **storage, char why[OVERRIDE_WHY_BYTES])
{
    const int count = read_entries(text, read_rule, sizeof *rules->items, storage, why);
    if (count >= 0)
        *rules = (struct draw_rules){*storage, (uint32_t)count};
    return count >= 0;
}

static bool fits(uint64_t wanted, uint64_t value)
{
    return !wanted || wanted == value;
}

static bool fits_size(const uint32_t wanted[2], const uint32_t size[2])
{
    return fits(wanted[0], size[0]) && fits(wanted[1], size[1]);
}

static bool fits_shaders(const struct draw_rule *rule, uint64_t vertex, uint64_t fragment)
{
    return fits(rule->traits.vertex, vertex) && fits(rule->traits.fragment, fragment);
}

bool draw_rules_name(const struct draw_rules *rules, uint64_t vertex, uint64_t fragment)
{
    for (uint32_t i = 0; i < rules->count; i++)
        if (fits_shaders(&rules->items[i], vertex, fragment))
            return true;
    return false;
}

bool draw_rules_ask_order(const struct draw_rules *rules, uint64_t vertex, uint64_t fragment)
{
    for (uint32_t i = 0; i < rules->count; i++)
        if (rules->items[i].traits.order && fits_shaders(&rules->items[i], vertex, fragment))
            return true;
    return false;
}

bool draw_rules_have_role(const struct draw_rules *rules, enum draw_rule_role role)
{
    for (uint32_t i = 0; i < rules->count; i++)
        if (rules->items[i].role == role)
            return true;
    return false;
}

static bool fits_draw(const struct draw_rule *rule, const struct draw_traits *draw)
{
    const struct draw_traits *wanted = &rule->traits;
    const bool in_order = !wanted->order || (draw->order >= wanted->order && draw->order <= rule->last_order);
    const bool has_sizes = fits_size(wanted->pass, draw->pass) && fits_size(wanted->texture, draw->texture);
    return in_order && has_sizes && fits(wanted->blend, draw->blend);
}

const struct draw_rule *draw_rules_match(const struct draw_rules *rules, const struct draw_traits *draw)
{
    for (uint32_t i = 0; i < rules->count; i++)
        if (fits_shaders(&rules->items[i], draw->vertex, draw->fragment) && fits_draw(&rules->items[i], draw))
            return &rules->items[i];
    return NULL;
}

void draw_traits_describe(const struct draw_traits *draw, char text[DRAW_TRAITS_BYTES])
{
    /* The traits may come from a file. */
    const uint32_t blend = CLAMP(draw->blend, DRAW_BLEND_OFF, DRAW_BLEND_OTHER);
    const int length = snprintf(text, DRAW_TRAITS_BYTES, "blend %s", blend_words[blend - DRAW_BLEND_OFF]);
    if (draw->texture[0])
        (void)snprintf(text + length, (size_t)(DRAW_TRAITS_BYTES - length), " texture %u x %u", draw->texture[0],
                       draw->texture[1]);
}
