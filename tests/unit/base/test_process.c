/* The log and the options of a whole process. Each case runs in a child, which starts afresh and ends with exit(). */
#include "scratch.h"

#include "base/clock.h"
#include "base/config_edit.h"
#include "base/log.h"
#include "base/log_file.h"
#include "base/options.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define CONFIG ".config/unflat/unflat.ini"
#define REQUIRE(condition) ((condition) ? (void)0 : _exit(fprintf(stderr, "failed: %s\n", #condition) > 0))

static pid_t start(void (*game)(void))
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(100);
        setenv("UNFLAT", "1", 0);
        game();
        exit(0);
    }
    return child;
}

static int finish(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

#define play(game) assert_int_equal(finish(start(game)), 0)

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void say_hello(void)
{
    REQUIRE(options_load("../a\nb"));
    log_start();
    log_debug("hidden");
    log_warn("hello");
}

static void a_run_gets_a_private_log_and_old_ones_go(void **state)
{
    (void)state;
    char path[PATH_MAX];
    for (int i = 0; i < 30; i++) {
        path_format(path, ".local/state/unflat/20200101-0000%02d-old-1.log", i);
        put(path, "");
    }
    put(".local/state/unflat/mine.log", "");
    play(say_hello);
    assert_int_equal(count_files(".local/state/unflat/2*"), LOG_RUNS_KEPT);
    assert_int_equal(count_files(".local/state/unflat/20200101-00000*"), 0);
    assert_string_equal(contents(".local/state/unflat/mine.log"), "");
    struct stat file;
    assert_true(log_file_newest(path) && stat(path, &file) == 0 && (file.st_mode & 0777) == 0600);
    assert_contains(contents(path), "[app:../a?b]");
    assert_contains(contents(path), " game warning: hello\n");
    assert_null(strstr(contents(path), "hidden"));
}

static void be_left_alone(void)
{
    REQUIRE(!options_load("steamvr_vrclient_interop") && options()->enabled);
    REQUIRE(options_load("a tool that never presents"));
    log_info("nothing worth a file");
    REQUIRE(!options_load("steamvr_vrclient_interop") && options()->enabled);
}

static void a_process_that_is_left_alone_creates_nothing(void **state)
{
    (void)state;
    play(be_left_alone);
    assert_int_equal(count_files(".[a-z]*"), 0);
}

static void flood(void)
{
    REQUIRE(options_load(NULL));
    for (int i = 0; i < 30000; i++) {
        log_info("%1500d", i);
        if (i % 100 == 0 && !getenv("STALLED"))
            log_flush();
    }
}

static void a_stalled_or_full_disk_costs_only_the_log(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    setenv("STALLED", "1", 1);
    const char *const logs[] = {"pipe", "/dev/full", "/proc/no/log"};
    for (size_t i = 0; i < 3; i++) {
        setenv("UNFLAT_LOG", logs[i], 1);
        play(flood);
    }
}

static void the_log_is_bounded(void **state)
{
    (void)state;
    setenv("UNFLAT_LOG", "log", 1);
    play(flood);
    struct stat file;
    assert_int_equal(count_files("*"), 2);
    assert_true(stat("log.1", &file) == 0 && file.st_size < LOG_FILE_LIMIT_BYTES + (1 << 20));
    assert_non_null(strstr(contents("log"), " 29999\n"));
}

static void reuse_every_descriptor(void)
{
    REQUIRE(options_load(NULL));
    log_flush();
    closefrom(3);
    for (int i = 0; i < 8; i++)
        REQUIRE(fopen("saved-game", "a"));
    log_info("later");
}

static void the_log_never_lands_in_a_games_file(void **state)
{
    (void)state;
    setenv("UNFLAT_LOG", "log", 1);
    play(reuse_every_descriptor);
    assert_string_equal(contents("saved-game"), "");
    assert_contains(contents("log"), "later");
}

static void say_child(void)
{
    log_info("from the child");
    REQUIRE(options_load(NULL));
}

static void fork_while_logging(void)
{
    REQUIRE(options_load(NULL));
    options_watch();
    for (int i = 0; i < 20; i++) {
        log_info("line %d.", i);
        REQUIRE(finish(start(log_flush)) == 0);
    }
#ifndef __SANITIZE_THREAD__ /* which ends a forked child that starts a thread */
    REQUIRE(finish(start(say_child)) == 0);
#endif
}

static void a_fork_neither_hangs_nor_repeats_lines(void **state)
{
    (void)state, (void)say_child;
    setenv("UNFLAT_LOG", "log", 1);
    play(fork_while_logging);
    int lines = 0;
    for (const char *at = contents("log"); (at = strstr(at, ": line ")); at++)
        lines++;
    assert_int_equal(lines, 20);
}

static void follow_edits(void)
{
    REQUIRE(options_load(NULL));
    const struct options *first = options();
    options_watch();
    REQUIRE(file_save(CONFIG, "game_fps = 45", 13));
    while (options()->game_fps != 45)
        clock_sleep_until(clock_now_ns() + 10000000);
    REQUIRE(first->game_fps == 0);
    REQUIRE(options_save("stereo", "false") && !options()->stereo);
    REQUIRE(options_save("world_scale", "3") && options()->world_scale == 3);
    REQUIRE(!options_save("world_scale", "x") && !options_save("nothing", "1"));
}

static void edits_and_saves_take_effect(void **state)
{
    (void)state;
    setenv("UNFLAT_WORLD_SCALE", "2", 1);
    setenv("SteamAppId", "620", 1);
    play(follow_edits);
    assert_string_equal(contents(CONFIG), "game_fps = 45\n\n[steam:620]\nstereo = false\nworld_scale = 3\n");
}

static void save_onto_a_full_disk(void)
{
    signal(SIGXFSZ, SIG_IGN);
    REQUIRE(options_load(NULL) && setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, 4}) == 0);
    REQUIRE(!options_save("stereo", "false") && !options()->stereo);
}

static void a_failed_save_leaves_the_old_file(void **state)
{
    (void)state;
    put(CONFIG, "game_fps = 45\n");
    play(save_onto_a_full_disk);
    assert_string_equal(contents(CONFIG), "game_fps = 45\n");
    assert_int_equal(count_files(CONFIG "*"), 1);
}

static void save_own_section(void)
{
    struct identity game = {0};
    char why[OPTION_MESSAGE_BYTES];
    snprintf(game.steam, sizeof(game.steam), "%d", (int)getpid());
    REQUIRE(config_edit(CONFIG, &game, option_find("stereo"), "false", why));
}

static void saves_at_the_same_time_all_count(void **state)
{
    (void)state;
    pid_t children[8];
    for (size_t i = 0; i < 8; i++)
        children[i] = start(save_own_section);
    for (size_t i = 0; i < 8; i++) {
        char section[64];
        snprintf(section, sizeof(section), "[steam:%d]\nstereo = false\n", (int)children[i]);
        assert_int_equal(finish(children[i]), 0);
        assert_contains(contents(CONFIG), section);
    }
}

static void save_for_ever(void)
{
    char why[OPTION_MESSAGE_BYTES];
    for (unsigned i = 0;; i++)
        config_edit(CONFIG, &(struct identity){0}, option_find("game_fps"), i % 2 ? "30" : "120", why);
}

static void a_kill_during_a_save_leaves_a_whole_file(void **state)
{
    (void)state;
    put(CONFIG, "game_fps = 30\n; the end\n");
    for (int64_t round = 1; round <= 25; round++) {
        const pid_t child = start(save_for_ever);
        clock_sleep_until(clock_now_ns() + round * 300000);
        kill(child, SIGKILL);
        finish(child);
        if (strcmp(contents(CONFIG), "game_fps = 30\n; the end\n") != 0)
            assert_string_equal(contents(CONFIG), "game_fps = 120\n; the end\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_run_gets_a_private_log_and_old_ones_go),
        scratch_test(a_process_that_is_left_alone_creates_nothing),
        scratch_test(a_stalled_or_full_disk_costs_only_the_log),
        scratch_test(the_log_is_bounded),
        scratch_test(the_log_never_lands_in_a_games_file),
        scratch_test(a_fork_neither_hangs_nor_repeats_lines),
        scratch_test(edits_and_saves_take_effect),
        scratch_test(a_failed_save_leaves_the_old_file),
        scratch_test(saves_at_the_same_time_all_count),
        scratch_test(a_kill_during_a_save_leaves_a_whole_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
