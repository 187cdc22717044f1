/* Options as people type them, and which source wins. */
#include "scratch.h"

#include "base/config_edit.h"
#include "base/settings.h"
#include "base/util.h"

#include <sys/stat.h>

static const struct identity game = {
    .exe = "Émile's Game.exe", .command = "launch", .steam = "620", .app = "A [b] c;d"};
static char reports[1 << 14];
static unsigned report_count;
static struct settings *settings;

static void collect(const char *message, void *context)
{
    (void)context;
    snprintf(reports + strlen(reports), sizeof(reports) - strlen(reports), "%s\n", message);
    report_count++;
}

static const struct options *load(const char *text, char *variable)
{
    if (text)
        put("user.ini", text);
    const struct settings_sources sources = {"profiles", "user.ini", (char *[]){variable, NULL}, game,
                                             .report = collect};
    reports[0] = '\0';
    report_count = 0;
    settings_destroy(settings);
    settings = settings_create(&sources);
    return &settings->values;
}

static void every_default_is_valid_and_allocates_nothing(void **state)
{
    (void)state;
    for (const struct option_info *option = option_table; option < option_table + OPTION_COUNT; option++) {
        struct options values;
        void *storage = NULL;
        char why[OPTION_MESSAGE_BYTES];
        if (!option_parse(option, option->initial, &values, &storage, why))
            fail_msg("%s", why);
        assert_null(storage);
        assert_ptr_equal(option_find(option->name), option);
    }
}

static void spellings_give_the_clean_files_result(void **state)
{
    (void)state;
    static const char *const files[] = {
        "[default]\nworld_scale = 0.064\nstereo = false\n",
        "world_scale=0.064\nstereo=0",
        "\xef\xbb\xbf[default]\r\nworld_scale = 0.064\r\nstereo = no\r\n",
        "[default]\rworld_scale = 0.064\rstereo = off\r",
        "[DEFAULT]\nWorld_Scale = 0,064\nSTEREO = False\n",
        "[ default ] # all\n  world-scale : \"0.064\"\n\tstereo\t=\t'false' ; for now\n",
        "world scale = 6.4e-2;small\nstereo = false#sick\n",
        "// notes\n# notes\n; notes\nUNFLAT_WORLD_SCALE = +.064 // small\nstereo = “false”\n",
        "world_scale\xc2\xa0=\xc2\xa0 0.064\xc2\xa0\n\xef\xbb\xbfstereo = false\n",
        "world_scale = 9\nworld_scale = 0.064\n\n\n   stereo = false\n",
        "[exe:Émile's Game.exe]\nworld_scale = 0.064\n[steam:620]\nstereo = false\n",
        "[EXE: éMILE'S GAME ]\nworld_scale = 0.064\n[app:A [b] c;d] ; [why]\nstereo = false\n",
        "[exe:\xc9mile's Game.exe]\nworld_scale = 0.064\n[exe:\"launch\"]\nstereo = false\n",
        ("[exe:C:\\Games\\Émile's Game.exe]\nworld_scale = 0.064\nstereo = false\n[default]\nworld_scale = 5\nstereo = "
         "on"),
        "world_scale = 0.064\nstereo = false\n[exe:Émile]\nstereo = true\n[steam:6200]\nworld_scale = x\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct options *values = load(files[i], NULL);
        if (values->world_scale != 0.064f || values->stereo || report_count)
            fail_msg("%s\ngave %g, %d\n%s", files[i], values->world_scale, values->stereo, reports);
    }
}

static void a_mistake_gets_one_message_and_costs_one_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"world_scale = big",
         "user.ini:2: world_scale takes auto, or a number from 0.0001 to 1000000, not 'big'; it stays 'auto'"},
        {"world_scale = nan", "not 'nan'"},
        {"world_scale = -1", "not '-1'"},
        {"world_scale = 1 000", "not '1 000'"},
        {"world_scale =", "not ''"},
        {"world_scale = 1,000", "user.ini:2: the comma in world_scale = 1,000 may mark decimals or thousands"},
        {"world_scale = \"2", "user.ini:2: the quotation marks"},
        {"wold_scale = 2", "user.ini:2: there is no option 'wold_scale'; did you mean 'world_scale'?"},
        {"world_scale 2", "user.ini:2: expected 'name = value'"},
        {"game_fps = 59.5", "game_fps takes a whole number"},
        {"output = tv", "output takes headset or window, not 'tv'"},
        {"dump_frames = 60;200", "not '60;200'"},
        {"shaders_hud = 0123456789abcdef0", "16 hexadecimal digits"},
        {"[mygame]\nworld_scale = 2", "user.ini:2: a section is"},
        {"[exe:launch\nworld_scale = 2", "user.ini:2: a section is"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof(text), "stereo = false\n%s\n[default]\nlog_debug = true\n", cases[i][0]);
        const struct options *values = load(text, NULL);
        assert_contains(reports, cases[i][1]);
        assert_int_equal(report_count, 1);
        assert_true(!values->stereo && values->log_debug && values->world_scale == 0);
    }
}

static void lists_and_paths(void **state)
{
    (void)state;
    const struct options *values = load("dump_frames = 200, ,60 60,\nshaders_sky = 0xFFFFFFFFFFFFFFFF,1a\n"
                                        "dump_dir = ~/a#b;c d ; note\nlog = \"x ; y\"\nresolution_scale = 1,500\n",
                                        NULL);
    assert_string_equal(reports, "");
    assert_int_equal(values->dump_frames.count, 2);
    assert_memory_equal(values->dump_frames.items, ((uint64_t[]){60, 200}), 16);
    assert_true(option_list_has(&values->shaders_sky, UINT64_MAX) && option_list_has(&values->shaders_sky, 0x1a));
    assert_false(option_list_has(&values->shaders_sky, 1) || option_list_has(&values->shaders_hud, 0x1a));
    assert_string_equal(values->dump_dir + strlen(scratch), "/a#b;c d");
    assert_string_equal(values->log, "x ; y");
    assert_true(values->resolution_scale == 1.5f);
}

static void long_lines_are_whole_and_large_files_refused(void **state)
{
    (void)state;
    static char text[CONFIG_LIMIT_BYTES + 2];
    char *at = stpcpy(text, "; ");
    at = stpcpy((char *)memset(at, 'x', 5000) + 5000, " stereo = false\ndump_frames = ");
    for (int frame = 1; frame <= 50000; frame++)
        at += sprintf(at, "%d,", frame);
    const struct options *values = load(text, NULL);
    assert_true(values->stereo && values->dump_frames.count == 50000 && !report_count);
    memset(text, '\n', sizeof(text) - 1);
    load(text, NULL);
    assert_string_equal(reports, "user.ini: the file is larger than the limit of 1 MiB\n");
}

static void what_is_no_text_file_is_named(void **state)
{
    (void)state;
    assert_true(file_save("user.ini", "\xff\xfes\0t\0", 6));
    load(NULL, NULL);
    assert_contains(reports, "UTF-16");
    assert_true(unlink("user.ini") == 0 && mkdir("user.ini", 0700) == 0);
    load(NULL, NULL);
    assert_string_equal(reports, "user.ini: Is a directory\n");
    assert_true(rmdir("user.ini") == 0 && mkfifo("user.ini", 0600) == 0);
    assert_true(load(NULL, NULL)->stereo);
}

static void later_sources_win(void **state)
{
    (void)state;
    const struct setting *fps = NULL;
    put("profiles/game.ini", "[steam:620]\ngame_fps = 1\n");
    const char *const steps[][3] = {
        {"", NULL, "profiles/game.ini:2"},
        {"game_fps = 2", "UNFLAT_GAME_FPS=", "user.ini:1"},
        {"[steam:620]\ngame_fps = 3\n[default]\ngame_fps = 2", NULL, "user.ini:2"},
        {NULL, "UNFLAT_GAME_FPS=\"4\"", "environment variable UNFLAT_GAME_FPS"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_int_equal(load(steps[i][0], (char *)steps[i][1])->game_fps, i + 1);
        fps = &settings->each[OPTION_ID_game_fps];
        assert_string_equal(fps->origin, steps[i][2]);
    }
    load("", "UNFLAT_STERIO=0");
    assert_contains(reports,
                    "environment variable UNFLAT_STERIO: there is no option 'UNFLAT_STERIO'; did you mean 'stereo'?");
}

static void only_its_own_section_enables_what_a_profile_disables(void **state)
{
    (void)state;
    put("profiles/tools.ini", "[exe:launch]\nenabled = false\n");
    assert_false(load("enabled = true", "UNFLAT_ENABLED=true")->enabled);
    assert_true(load("[exe:launch]\nenabled = true", NULL)->enabled);
}

static void an_edit_keeps_every_other_byte(void **state)
{
    (void)state;
    static const struct {
        const char *before, *value, *after;
    } cases[] = {
        {"", "a", "[steam:620]\nlog = a\n"},
        {"; mine\nlog = x", "a", "; mine\nlog = x\n\n[steam:620]\nlog = a\n"},
        {"[exe:launch]\r\n  LOG='x'  ; why\r\n", "a", "[exe:launch]\r\n  LOG=a  ; why\r\n"},
        {"[exe:launch]\r\nstereo=0\r\n\r\n; next\r\n[app:x]\r\n", "a",
         "[exe:launch]\r\nstereo=0\r\nlog = a\r\n\r\n; next\r\n[app:x]\r\n"},
        {"[exe:launch]\nlog = ; none\n", "a ;b", "[exe:launch]\nlog = \"a ;b\" ; none\n"},
        {"log = x\n[steam:620]\nlog = y\nbroken\n[exe:launch]\nlog = z", NULL,
         "log = x\n[steam:620]\nbroken\n[exe:launch]\n"},
    };
    char why[OPTION_MESSAGE_BYTES];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put("user.ini", cases[i].before);
        assert_true(config_edit("user.ini", &game, option_find("log"), cases[i].value, why));
        assert_string_equal(contents("user.ini"), cases[i].after);
    }
    assert_false(config_edit("user.ini", &game, option_find("log"), "a\nenabled = false", why));
    assert_false(config_edit("user.ini", &game, option_find("stereo"), "maybe", why));
    assert_string_equal(contents("user.ini"), cases[COUNT_OF(cases) - 1].after);
}

static void a_save_follows_links_and_keeps_permissions(void **state)
{
    (void)state;
    struct stat file;
    put("dotfiles/real.ini", "old");
    assert_true(stat("dotfiles/real.ini", &file) == 0 && (file.st_mode & 0777) == 0600);
    assert_true(chmod("dotfiles/real.ini", 0640) == 0 && symlink("dotfiles/real.ini", "user.ini") == 0);
    put("user.ini", "new");
    assert_string_equal(contents("dotfiles/real.ini"), "new");
    assert_true(stat("dotfiles/real.ini", &file) == 0 && (file.st_mode & 0777) == 0640);

    assert_int_equal(unlink("dotfiles/real.ini"), 0);
    put("user.ini", "anew");
    assert_string_equal(contents("dotfiles/real.ini"), "anew");
    assert_true(unlink("dotfiles/real.ini") == 0 && rmdir("dotfiles") == 0);
    assert_true(!file_save("user.ini", "", 0) && lstat("user.ini", &file) == 0 && S_ISLNK(file.st_mode));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_is_valid_and_allocates_nothing),
        scratch_test(spellings_give_the_clean_files_result),
        scratch_test(a_mistake_gets_one_message_and_costs_one_line),
        scratch_test(lists_and_paths),
        scratch_test(long_lines_are_whole_and_large_files_refused),
        scratch_test(what_is_no_text_file_is_named),
        scratch_test(later_sources_win),
        scratch_test(only_its_own_section_enables_what_a_profile_disables),
        scratch_test(an_edit_keeps_every_other_byte),
        scratch_test(a_save_follows_links_and_keeps_permissions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
