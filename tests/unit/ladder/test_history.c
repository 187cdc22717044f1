#include "ladder/history_file.h"
#include "scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define GAME "./steamapps/common/Game/bin/game.exe"
#define MANIFEST "steamapps/appmanifest_7.acf"

static void two_processes_add_to_one_history(void **state)
{
    (void)state;
    struct history_file file;
    struct history history;
    assert_true(history_locate(&file));
    assert_int_equal(history_load(&file, &history), HISTORY_ABSENT);
    assert_true(history_add(&file, 0, SEEN_FAULT) && history_add(&file, 0, SEEN_NO_MEMORY));
    assert_int_equal(history_load(&file, &history), HISTORY_VALID);
    assert_int_equal(history.seen, SEEN_FAULT | SEEN_NO_MEMORY);
    assert_true(setback_holds(&history.geometry));

    file.stamp++;
    assert_int_equal(history_load(&file, &history), HISTORY_OUTDATED);
    assert_true(history_add(&file, 0, SEEN_NO_CAMERA));
    history_load(&file, &history);
    assert_int_equal(history.seen, SEEN_NO_CAMERA);
    assert_false(setback_holds(&history.geometry));
}

/* Has a new process open a trial or load the file, and end. */
static enum history_state in_new_process(const struct history_file *file, bool opens_trial)
{
    usleep(2 * 1000000 / sysconf(_SC_CLK_TCK));
    const pid_t child = fork();
    struct history history;
    if (!child)
        _exit(opens_trial ? history_add(file, 0, SEEN_TRIAL) : (int)history_load(file, &history));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status);
}

static void a_launcher_or_a_probe_is_no_failed_start(void **state)
{
    (void)state;
    const struct history_file file = {"history", 1};
    assert_true(history_add(&file, 0, SEEN_TRIAL));
    assert_int_equal(in_new_process(&file, false), HISTORY_VALID);

    struct history history;
    in_new_process(&file, true);
    assert_int_equal(history_load(&file, &history), HISTORY_VALID);
    assert_int_equal(in_new_process(&file, false), HISTORY_FAILED_TRIAL);
}

static void any_damage_is_noticed(void **state)
{
    (void)state;
    struct history_file file = {"history", 1};
    assert_true(history_add(&file, 0, SEEN_WRONG_PICTURE));
    size_t size;
    char *bytes = file_read(file.path, 64, &size);
    struct history history;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
        assert_true(file_save(file.path, bytes, size));
        assert_int_equal(history_load(&file, &history), HISTORY_DAMAGED);
        assert_int_equal(history.seen, 0);
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
    }
    for (size_t length = 0; length <= size + 1; length++) {
        assert_true(file_save(file.path, bytes, length));
        assert_int_equal(history_load(&file, &history), length == size ? HISTORY_VALID : HISTORY_DAMAGED);
    }
    free(bytes);
}

static void put_game(const char *text, time_t modified)
{
    put(GAME, text);
    assert_int_equal(utimensat(AT_FDCWD, GAME, (struct timespec[2]){{modified}, {modified}}, 0), 0);
}

static void only_an_update_changes_the_stamp(void **state)
{
    (void)state;
    put_game("one", 100);
    put(MANIFEST, "\"LastPlayed\"\t\"1\"\n\"buildid\"\t\t\"41\"\n");
    const uint64_t stamp = history_stamp("1.0", GAME, "7");
    put(MANIFEST, "\"LastPlayed\"\t\"2\"\n\"buildid\"\t\t\"41\"\n");
    assert_int_equal(history_stamp("1.0", GAME, "7"), stamp);
    assert_int_not_equal(history_stamp("1.1", GAME, "7"), stamp);
    put_game("two", 200);
    assert_int_not_equal(history_stamp("1.0", GAME, "7"), stamp);
    put_game("three", 100);
    assert_int_not_equal(history_stamp("1.0", GAME, "7"), stamp);
    put_game("one", 100);
    put(MANIFEST, "\"buildid\"\t\t\"42\"\n");
    assert_int_not_equal(history_stamp("1.0", GAME, "7"), stamp);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(two_processes_add_to_one_history), scratch_test(a_launcher_or_a_probe_is_no_failed_start),
        scratch_test(any_damage_is_noticed), scratch_test(only_an_update_changes_the_stamp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
