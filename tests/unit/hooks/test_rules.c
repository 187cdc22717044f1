#include "host.h"

#include "base/files.h"
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char reports[4096];

static void note(const char *message, void *context)
{
    (void)context;
    snprintf(reports + strlen(reports), sizeof reports - strlen(reports), "%s\n", strrchr(message, '/') + 1);
}

static struct settings *load(const char *profile, const char *user, char *variable)
{
    struct settings_sources sources = {"/tmp/unflat-rules-XXXXXX", .environment = (char *[]){variable, NULL},
                                       .identity.exe = "game", .report = note};
    char path[PATH_MAX];
    assert_non_null(mkdtemp(sources.profiles));
    path_format(path, "%s/game.ini", sources.profiles);
    path_format(sources.config, "%s/user", sources.profiles);
    assert_true(file_save(path, profile, strlen(profile)) && file_save(sources.config, user, strlen(user)));
    reports[0] = '\0';
    struct settings *settings = settings_create(&sources);
    unlink(path);
    unlink(sources.config);
    rmdir(sources.profiles);
    return settings;
}

static void a_state_chooses_options_unless_a_later_source_has(void **state)
{
    (void)state;
    struct settings *settings = load("[exe:game]\nwhen.Menu.mode = screen\nmode = cinema\nwhen.menu.rumble = 0.5\n"
                                     "when.menu.vignette = 1\nwhen.zoomed.mode = stereo\nwhen.zoom.log = ~/x\n",
                                     "rumble = 0.25\n", "UNFLAT_VIGNETTE=0.5");
    const struct options *menu = &settings_in_states(settings, "menu ")->values;
    assert_true(menu->mode == MODE_SCREEN && menu->rumble == 0.25F && menu->vignette == 0.5F);
    assert_int_equal(settings_in_states(settings, "zoomed menu ")->values.mode, MODE_STEREO);
    assert_int_equal(settings_in_states(settings, "zoom ")->values.mode, MODE_CINEMA);
    assert_ptr_equal(&settings_in_states(settings, "menu ")->values, menu);
    assert_ptr_equal(settings_in_states(settings, ""), settings);
    assert_string_equal(reports, "");
    settings_destroy(settings);
}

static void the_user_replaces_or_removes_a_profiles_line(void **state)
{
    (void)state;
    struct settings *settings = load("[exe:game]\nhook.a.symbol = one\nhook.a.module = lib\n[exe:other]\nenv.X = 1\n",
                                     "HOOK.A.Symbol = two\nhook.a.module =\n", NULL);
    assert_int_equal(settings->rules.count, 1);
    assert_string_equal(rules_find(&settings->rules, RULE_HOOK, "a", "symbol")->value, "two");
    settings_destroy(settings);
}

static void a_mistake_names_its_line(void **state)
{
    (void)state;
    struct settings *settings = load("",
                                     "hook.a.simbol = x\nhook.a = x\nwhen.a.mod = screen\nwhen.a.mode = flat\n"
                                     "env.A B = 1\nhook.a.enabled = maybe\n",
                                     NULL);
    assert_has(reports, "user:1: a hook has no 'simbol'; did you mean 'symbol'?");
    assert_has(reports, "user:2: expected hook.NAME.FIELD");
    assert_has(reports, "user:3: ");
    assert_has(reports, "user:4: mode takes");
    assert_has(reports, "user:5: 'A B' is not the name of a variable");
    assert_has(reports, "user:6: a hook's enabled takes true or false");
    assert_int_equal(settings->rules.count, 0);
    settings_destroy(settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_state_chooses_options_unless_a_later_source_has),
        cmocka_unit_test(the_user_replaces_or_removes_a_profiles_line),
        cmocka_unit_test(a_mistake_names_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
