/* The map of handles, with writers that take no lock. */
#include "base/map.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define THREADS 4
#define KEYS 8
#define ROUNDS 50000

static struct map map;
static atomic_uint wrong;

static void *churn(void *own)
{
    uint64_t *keys = own;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < KEYS; i++)
            wrong += !map_put(&map, keys[i], &keys[i]);
        for (int i = round == ROUNDS - 1; i < KEYS; i++)
            wrong +=
                map_get(&map, keys[i]) != &keys[i] || map_take(&map, keys[i]) != &keys[i] || map_get(&map, keys[i]);
    }
    return NULL;
}

static void add_key(void *key, void *sum)
{
    *(uint64_t *)sum += *(uint64_t *)key;
}

static void threads_share_the_nodes_of_a_bucket(void **unused)
{
    (void)unused;
    uint64_t keys[THREADS][KEYS], left = 0, found = 0;
    pthread_t threads[THREADS];
    assert_true(map_init(&map, 1));
    for (int t = 0; t < THREADS; t++) {
        for (int i = 0; i < KEYS; i++)
            keys[t][i] = (uint64_t)1 << (t * KEYS + i);
        left += keys[t][0];
        assert_int_equal(pthread_create(&threads[t], NULL, churn, keys[t]), 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    map_each(&map, add_key, &found);
    assert_int_equal(wrong, 0);
    assert_int_equal(found, left);
    map_finish(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_share_the_nodes_of_a_bucket)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
