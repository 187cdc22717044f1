/* Damaged caches, through their reader. */
#include "../base/scratch.h"
#include "mutate.h"

#include "base/util.h"
#include "vulkan/core/game_cache.h"

#include <glob.h>

#define KEYS 24

static const char *const pieces[] = {"\1", "\377\377\377\377\377\377\377\377", "a record's width", NULL};

static unsigned long count;

static uint64_t key_of(unsigned index)
{
    return index < 4 ? index + 1 : index * UINT64_C(0x9e3779b97f4a7c15);
}

static uint64_t value_of(unsigned index)
{
    return index % 2 ? index : ~key_of(index);
}

static void learn_and_close(struct game_cache *cache)
{
    for (unsigned i = 0; i < KEYS; i++)
        game_cache_add(cache, key_of(i), value_of(i));
    game_cache_close(cache);
}

/* How many values it has. None may be wrong. */
static unsigned count_known(const struct game_cache *cache)
{
    unsigned known = 0;
    for (unsigned i = 0; i < KEYS; i++) {
        uint64_t value = game_cache_get(cache, key_of(i));
        if (value) {
            assert_int_equal(value, value_of(i));
            known++;
        }
    }
    return known;
}

static struct input save_sample(char path[PATH_MAX])
{
    glob_t found;
    struct input sample = {0};
    learn_and_close(game_cache_load());
    assert_int_equal(glob(".cache/unflat/*/*", 0, NULL, &found), 0);
    assert_true(path_format(path, "%s", found.gl_pathv[0]));
    globfree(&found);
    char *bytes = file_read(path, sizeof sample.data, &sample.size);
    assert_non_null(bytes);
    memcpy(sample.data, bytes, sample.size);
    free(bytes);
    return sample;
}

static struct input damaged(struct input file)
{
    switch (pick(3)) {
    case 0:
        file.data[pick(file.size)] ^= (char)(1 << pick(8));
        return file;
    case 1:
        file.size = pick(file.size / 8) * 8;
        return file;
    default:
        return mutated(file.data, file.size, pieces);
    }
}

static void a_damaged_cache_is_empty_and_learns_again(void **state)
{
    (void)state;
    char path[PATH_MAX];
    const struct input sample = save_sample(path);
    for (unsigned long i = 0; i < count; i++) {
        const struct input file = damaged(sample);
        const bool is_intact = file.size == sample.size && !memcmp(file.data, sample.data, sample.size);
        input_save(&file, path);
        struct game_cache *cache = game_cache_load();
        assert_int_equal(count_known(cache), is_intact ? KEYS : 0);
        learn_and_close(cache);

        cache = game_cache_load();
        assert_int_equal(count_known(cache), KEYS);
        game_cache_close(cache);
    }
}

static void a_value_is_corrected_within_the_run(void **state)
{
    (void)state;
    const uint64_t key = key_of(1), old = value_of(1), corrected = 6;
    learn_and_close(game_cache_load());
    struct game_cache *cache = game_cache_load();
    assert_false(game_cache_keep(cache, key, corrected));
    game_cache_forget(cache, key);
    assert_true(game_cache_keep(cache, key, corrected));
    assert_int_equal(game_cache_get(cache, key), old);
    assert_int_equal(game_cache_get_latest(cache, key), corrected);
    game_cache_close(cache);

    cache = game_cache_load();
    assert_int_equal(game_cache_get(cache, key), corrected);
    game_cache_close(cache);
}

int main(int argc, char **argv)
{
    count = fuzz_start(argc, argv, 300);
    const struct CMUnitTest tests[] = {scratch_test(a_damaged_cache_is_empty_and_learns_again),
                                       scratch_test(a_value_is_corrected_within_the_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
