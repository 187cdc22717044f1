/* fuzz-files [COUNT [SEED]]: feeds mutated options files and Steam shortcut lists to their readers and editors. */
#include "scratch.h"

#include "base/config_edit.h"
#include "base/settings.h"
#include "base/util.h"
#include "steam_list.h"

static unsigned long count = 3000;

/* Takes the C library's place: waiting for the disk would be most of the run. */
int fsync(int fd)
{
    return fd < 0;
}

struct input {
    char data[4096];
    size_t size;
};

static size_t pick(size_t limit)
{
    return (size_t)random() % limit;
}

static void insert(struct input *input, size_t at, const char *piece, size_t size)
{
    if (input->size + size >= sizeof(input->data))
        return;
    memmove(input->data + at + size, input->data + at, input->size - at);
    memcpy(input->data + at, piece, size);
    input->size += size;
}

static void mutate(struct input *input)
{
    static const char *const pieces[] = {"\n",
                                         "\r\n",
                                         "\r",
                                         " ",
                                         "=",
                                         ":",
                                         ";",
                                         " #",
                                         "// ",
                                         "\"",
                                         "'",
                                         "“",
                                         "”",
                                         "[",
                                         "]",
                                         ",",
                                         ".",
                                         "\\",
                                         "/",
                                         "0x",
                                         "1e99",
                                         "auto",
                                         "\xef\xbb\xbf",
                                         "\xc2",
                                         "\xc2\xa0",
                                         "\b",
                                         "\1",
                                         "\2",
                                         "\n[default]\n",
                                         "\n[exe:",
                                         "\n[app:game]\n",
                                         "99999999999999999999"};
    for (size_t steps = 1 + pick(6); steps; steps--) {
        const size_t at = pick(input->size + 1), span = pick(MIN(input->size - at, 20) + 1), kind = pick(5);
        const char *piece = kind ? pieces[pick(COUNT_OF(pieces))] : option_table[pick(OPTION_COUNT)].name;
        if (kind < 3) {
            insert(input, at, piece, strlen(piece));
        } else if (kind == 3) {
            insert(input, at, &(char){(char)(pick(2) * pick(256))}, 1);
        } else {
            input->size -= span;
            memmove(input->data + at, input->data + at + span, input->size - at);
        }
    }
    input->data[input->size] = '\0';
}

static struct input mutated(const char *seed, size_t size)
{
    struct input input = {0};
    insert(&input, 0, seed, size);
    mutate(&input);
    return input;
}

/* Whatever the file, the game's name and the value: the value reads back, and no other option changes. */
static void an_edit_changes_one_option(void **state)
{
    (void)state;
    struct settings_sources sources = {.config = "user.ini"};
    unsigned long edited = 0;
    for (unsigned long i = 0; i < count; i++) {
        const struct option_info *other = &option_table[pick(OPTION_COUNT)];
        char seed[1024], why[OPTION_MESSAGE_BYTES];
        snprintf(
            seed, sizeof(seed),
            "; a\n[default]\n%s = %s\nlog = x ; y\n[app:game]\nshaders_hud = 1a,2b\nlog = 'z'\nworld_scale = 0,5\n",
            other->name, other->initial);
        const struct input file = mutated(seed, strlen(seed)), value = mutated("a b", 3), name = mutated("game", 4);
        identity_set(sources.identity.app, pick(2) ? name.data : "game");
        FILE *out = fopen(sources.config, "w");
        assert_true(out && fwrite(file.data, 1, file.size, out) == file.size && fclose(out) == 0);

        struct settings *before = settings_create(&sources);
        const bool saved = config_edit(sources.config, &sources.identity, option_find("log"), value.data, why);
        struct settings *after = settings_create(&sources);
        for (size_t id = 0; id < OPTION_COUNT; id++) {
            const char *expected = saved && id == OPTION_ID_log ? value.data : settings_text(before, &option_table[id]);
            if (strcmp(settings_text(after, &option_table[id]), expected) != 0)
                fail_msg("input %lu: %s is not '%s' for '%s' in\n%s", i, option_table[id].name, expected,
                         sources.identity.app, contents(sources.config));
        }
        edited += saved;
        settings_destroy(before);
        settings_destroy(after);
    }
    assert_true(edited > count / 2);
}

static bool add(struct input *list, const char *name)
{
    /* An exact copy, so that the sanitizer sees a read past the end. */
    char *exact = malloc(MAX(list->size, 1));
    memcpy(exact, list->data, list->size);
    FILE *out = fmemopen(list->data, sizeof(list->data), "w");
    const bool added = !steam_list_add(exact, list->size, &(struct steam_shortcut){name, "exe", "dir", "options"}, out);
    list->size = (size_t)ftell(out);
    fclose(out);
    free(exact);
    return added;
}

/* A list is refused, or the result is a list that holds the game, so that adding it again changes nothing. */
static void adding_to_steams_list_is_safe(void **state)
{
    (void)state;
    struct input seed = {0};
    unsigned long accepted = 0;
    assert_true(add(&seed, "one") && add(&seed, "two"));
    for (unsigned long i = 0; i < count * 10; i++) {
        struct input list = mutated(seed.data, seed.size);
        const char *name = pick(2) ? "two" : "three";
        if (!add(&list, name))
            continue;
        struct input again = list;
        assert_true(add(&again, name));
        assert_int_equal(again.size, list.size);
        assert_memory_equal(again.data, list.data, list.size);
        accepted++;
    }
    assert_in_range(accepted, count, count * 9);
}

int main(int argc, char **argv)
{
    count = argc > 1 ? strtoul(argv[1], NULL, 10) : count;
    srandom(argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 1);
    const struct CMUnitTest tests[] = {scratch_test(an_edit_changes_one_option),
                                       cmocka_unit_test(adding_to_steams_list_is_safe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
