/* Damaged options files and Steam shortcut lists, through their readers and editors. */
#include "../base/scratch.h"
#include "mutate.h"

#include "base/config_edit.h"
#include "base/settings.h"
#include "base/util.h"
#include "steam_list.h"

// clang-format off
static const char *const pieces[] = {
    "\n", "\r\n", "\r", " ", "=", ":", ";", " #", "// ", "\"", "'", "“", "”", "[", "]", ",", ".", "\\", "/", "0x", "1e99",
    "auto", "log", "world_scale", "\xef\xbb\xbf", "\xc2", "\xc2\xa0", "\b", "\1", "\2", "\n[default]\n", "\n[exe:",
    "\n[app:game]\n", "99999999999999999999", NULL};
// clang-format on

static unsigned long count;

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
        const struct input file = mutated(seed, strlen(seed), pieces), value = mutated("a b", 3, pieces),
                           name = mutated("game", 4, pieces);
        identity_set(sources.identity.app, pick(2) ? name.data : "game");
        input_save(&file, sources.config);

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
        struct input list = mutated(seed.data, seed.size, pieces);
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
    count = fuzz_start(argc, argv, 1500);
    const struct CMUnitTest tests[] = {scratch_test(an_edit_changes_one_option),
                                       cmocka_unit_test(adding_to_steams_list_is_safe)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
