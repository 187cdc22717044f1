/* The shadow of uploads, against buffers that the test really copies between. */
#include "camera/shadow.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define KIB ((size_t)1024)
#define BUFFER_BYTES (16384 * KIB)
#define MATRIX_BYTES 64
#define LONG_AFTER 1000 /* frames */

enum {
    STAGING,
    RELAY,
    UNIFORMS,
    STORAGE,
    MESHES,
    BUFFERS
};

static struct {
    struct shadow *shadow;
    struct shadow_buffer buffers[BUFFERS];
    uint8_t *bytes[BUFFERS];
    uint64_t frame;
    size_t bytes_read;
    unsigned short seed[3];
} gpu;

static struct shadow_buffer *find(void *context, uint64_t handle)
{
    (void)context;
    return &gpu.buffers[handle];
}

static bool read_memory(void *context, const struct shadow_buffer *buffer, uint64_t offset, void *bytes, size_t size)
{
    (void)context;
    assert_int_not_equal(buffer->access, SHADOW_DEVICE_ONLY);
    memcpy(bytes, gpu.bytes[buffer->handle] + offset, size);
    gpu.bytes_read += size;
    return true;
}

static int set_up(void **state)
{
    (void)state;
    memset(&gpu, 0, sizeof gpu);
    gpu.shadow = shadow_create((struct shadow_host){find, read_memory});
    gpu.frame = 1;
    for (uint64_t i = 0; i < BUFFERS; i++) {
        gpu.buffers[i] = (struct shadow_buffer){i, BUFFER_BYTES, i == STAGING ? SHADOW_UNCACHED : SHADOW_DEVICE_ONLY,
                                                i == MESHES, i == STORAGE};
        gpu.bytes[i] = calloc(1, BUFFER_BYTES);
    }
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    shadow_destroy(gpu.shadow);
    for (int i = 0; i < BUFFERS; i++)
        free(gpu.bytes[i]);
    return 0;
}

static size_t below(size_t limit)
{
    return (size_t)nrand48(gpu.seed) % limit;
}

static void scramble(uint8_t *bytes, size_t size)
{
    uint32_t value = (uint32_t)below(INT32_MAX);
    for (size_t i = 0; i < size; i++) {
        value = value * 1664525u + 1013904223u;
        bytes[i] = (uint8_t)(value >> 24);
    }
}

static void copy(int source, size_t from, int target, size_t to, size_t size)
{
    shadow_note_upload(gpu.shadow, &(struct upload){UPLOAD_COPY, 0, target, source, to, from, size}, gpu.frame);
    memcpy(gpu.bytes[target] + to, gpu.bytes[source] + from, size);
}

static void stage(size_t from, int target, size_t to, size_t size)
{
    scramble(gpu.bytes[STAGING] + from, size);
    copy(STAGING, from, target, to, size);
}

static void update(int target, size_t to, size_t size)
{
    scramble(gpu.bytes[target] + to, size);
    struct upload upload = {UPLOAD_UPDATE, .target = target, .target_offset = to, .size = size,
                            .bytes = gpu.bytes[target] + to};
    shadow_note_upload(gpu.shadow, &upload, gpu.frame);
}

static void fill(int target, size_t to, size_t size, uint32_t word)
{
    shadow_note_upload(gpu.shadow, &(struct upload){UPLOAD_FILL, word, target, .target_offset = to, .size = size},
                       gpu.frame);
    for (size_t i = 0; i < size; i += sizeof word)
        memcpy(gpu.bytes[target] + to + i, &word, sizeof word);
}

static void reuse_staging(size_t size)
{
    scramble(gpu.bytes[STAGING], size);
}

/* Whatever it reads must be right. */
static enum shadow_result read_matrix(int buffer, size_t offset)
{
    uint8_t bytes[MATRIX_BYTES];
    enum shadow_result result = shadow_read(gpu.shadow, &gpu.buffers[buffer], offset, bytes, sizeof bytes, gpu.frame);
    if (result == SHADOW_READ)
        assert_memory_equal(bytes, gpu.bytes[buffer] + offset, sizeof bytes);
    return result;
}

static void use_up_allowance(int target)
{
    for (size_t i = 0; i < 40; i++)
        stage(0, target, 2048 * KIB, 64 * KIB);
}

static void each_of_many_regions_is_known_long_after(void **state)
{
    (void)state;
    for (size_t i = 0; i < 10000; i++)
        stage(i * 100, UNIFORMS, i * 300 + 1, 100);
    reuse_staging(1024 * KIB);
    gpu.frame += LONG_AFTER;
    for (size_t i = 0; i < 10000; i++)
        assert_int_equal(read_matrix(UNIFORMS, i * 300 + 4), SHADOW_READ);
    assert_int_equal(read_matrix(UNIFORMS, 80), SHADOW_UNKNOWN);
}

static void a_block_outlasts_meshes_that_stream_in(void **state)
{
    (void)state;
    stage(0, UNIFORMS, 0, 60 * KIB);
    gpu.buffers[STAGING].access = SHADOW_CACHED;
    for (size_t i = 0; i < 64; i++) {
        copy(STAGING, 0, MESHES, i % 4 * 4096 * KIB, 4096 * KIB);
        gpu.frame += 100;
    }
    stage(0, UNIFORMS, 64 * KIB, 4 * KIB);
    reuse_staging(64 * KIB);
    gpu.frame += LONG_AFTER;
    assert_int_equal(read_matrix(UNIFORMS, 59 * KIB), SHADOW_READ);
    assert_int_equal(read_matrix(UNIFORMS, 65 * KIB), SHADOW_READ);
}

static void a_stream_costs_little_and_its_last_camera_is_kept(void **state)
{
    (void)state;
    use_up_allowance(UNIFORMS);
    for (int i = 0; i < 20; i++) {
        gpu.frame++;
        gpu.bytes_read = 0;
        stage(0, RELAY, 0, 1024 * KIB);
        copy(RELAY, 0, UNIFORMS, 0, 1024 * KIB);
        if (i)
            reuse_staging(1024 * KIB);
        assert_int_equal(read_matrix(UNIFORMS, 900 * KIB + 230), SHADOW_READ);
    }
    assert_in_range(gpu.bytes_read, MATRIX_BYTES, 32 * KIB);
    gpu.frame += LONG_AFTER;
    assert_int_equal(read_matrix(UNIFORMS, 900 * KIB + 230), SHADOW_READ);
}

static void what_was_not_kept_is_said_to_be_and_is_caught_the_next_time(void **state)
{
    (void)state;
    use_up_allowance(UNIFORMS);
    update(UNIFORMS, 0, 4 * KIB);
    stage(0, UNIFORMS, 0, 4 * KIB);
    reuse_staging(4 * KIB);
    assert_int_equal(read_matrix(UNIFORMS, 2 * KIB), SHADOW_NOT_KEPT);
    stage(0, UNIFORMS, 0, 4 * KIB);
    reuse_staging(4 * KIB);
    assert_int_equal(read_matrix(UNIFORMS, 2 * KIB), SHADOW_READ);
}

/* As DXVK's, which holds a whole chunk of memory. */
static void a_block_is_kept_in_a_buffer_whose_other_parts_stream(void **state)
{
    (void)state;
    for (size_t i = 0; i < 16; i++)
        copy(STAGING, 0, MESHES, i * 1024 * KIB, 1024 * KIB);
    stage(0, MESHES, 100 * KIB, 4 * KIB);
    for (size_t i = 0; i < 4096; i++)
        copy(STAGING, 8 * KIB, MESHES, 8192 * KIB + i % 64 * KIB, KIB);
    stage(4 * KIB, MESHES, 200 * KIB, MATRIX_BYTES);
    reuse_staging(8 * KIB);
    gpu.frame += LONG_AFTER;
    assert_int_equal(read_matrix(MESHES, 103 * KIB), SHADOW_READ);
    assert_int_equal(read_matrix(MESHES, 200 * KIB), SHADOW_READ);
}

static void a_fill_alone_leaves_a_storage_buffer_to_the_shaders(void **state)
{
    (void)state;
    fill(STORAGE, 0, KIB, 0);
    fill(UNIFORMS, 0, KIB, 0x01020304);
    update(STORAGE, 20, 4);
    gpu.frame += LONG_AFTER;
    assert_int_equal(read_matrix(STORAGE, 0), SHADOW_READ);
    assert_int_equal(read_matrix(STORAGE, MATRIX_BYTES), SHADOW_UNKNOWN);
    assert_int_equal(read_matrix(UNIFORMS, 2), SHADOW_READ);
}

static void mapped_memory_has_the_last_word_once_an_upload_has_landed(void **state)
{
    (void)state;
    gpu.buffers[UNIFORMS].access = SHADOW_CACHED;
    stage(0, UNIFORMS, 0, KIB);
    memset(gpu.bytes[UNIFORMS], 0, KIB);
    uint8_t pending[MATRIX_BYTES];
    assert_int_equal(shadow_read(gpu.shadow, &gpu.buffers[UNIFORMS], 0, pending, sizeof pending, gpu.frame),
                     SHADOW_READ);
    assert_memory_equal(pending, gpu.bytes[STAGING], sizeof pending);
    gpu.frame += 2;
    update(UNIFORMS, 8, 4);
    assert_int_equal(read_matrix(UNIFORMS, 0), SHADOW_READ);
}

static void a_new_buffer_with_an_old_handle_starts_unknown(void **state)
{
    (void)state;
    stage(0, UNIFORMS, 0, KIB);
    shadow_forget(gpu.shadow, &gpu.buffers[UNIFORMS]);
    gpu.buffers[UNIFORMS] = (struct shadow_buffer){UNIFORMS, BUFFER_BYTES};
    update(UNIFORMS, 0, 4);
    assert_int_equal(read_matrix(UNIFORMS, 0), SHADOW_UNKNOWN);
}

/* Staging memory is handed out in order, and from its start again in each frame. */
static size_t upload_by_chance(size_t staged, size_t area, size_t largest)
{
    int target = RELAY + (int)below(2);
    size_t size = 1 + below(below(8) ? 300 : largest);
    size_t to = below(area);
    switch (below(5)) {
    case 0:
        update(target, to & ~(size_t)3, (size % 512 + 4) & ~(size_t)3);
        return 0;
    case 1:
        fill(target, to & ~(size_t)3, (size + 4) & ~(size_t)3, (uint32_t)below(INT32_MAX));
        return 0;
    case 2:
        copy(RELAY + UNIFORMS - target, below(area), target, to, size);
        return 0;
    default:
        stage(staged, target, to, size);
        return size;
    }
}

static size_t count_known(size_t area, size_t largest)
{
    size_t known = 0;
    for (int frame = 0; frame < 100; frame++) {
        gpu.frame++;
        size_t staged = 0;
        for (int i = 0; i < 100; i++) {
            staged += upload_by_chance(staged, area, largest);
            known += read_matrix(UNIFORMS, below(area)) == SHADOW_READ;
        }
        reuse_staging(staged);
    }
    return known;
}

static void any_mix_of_uploads_is_followed(void **state)
{
    (void)state;
    fill(RELAY, 0, 32 * KIB, 0);
    fill(UNIFORMS, 0, 32 * KIB, 0);
    assert_int_equal(count_known(16 * KIB, 2 * KIB), 10000);
}

static void too_many_uploads_never_give_wrong_bytes(void **state)
{
    (void)state;
    assert_in_range(count_known(256 * KIB, 100 * KIB), 1000, 9999);
    assert_in_range(count_known(12000 * KIB, 200 * KIB), 10, 9999);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(each_of_many_regions_is_known_long_after),
        TEST(a_block_outlasts_meshes_that_stream_in),
        TEST(a_stream_costs_little_and_its_last_camera_is_kept),
        TEST(what_was_not_kept_is_said_to_be_and_is_caught_the_next_time),
        TEST(a_block_is_kept_in_a_buffer_whose_other_parts_stream),
        TEST(a_fill_alone_leaves_a_storage_buffer_to_the_shaders),
        TEST(mapped_memory_has_the_last_word_once_an_upload_has_landed),
        TEST(a_new_buffer_with_an_old_handle_starts_unknown),
        TEST(any_mix_of_uploads_is_followed),
        TEST(too_many_uploads_never_give_wrong_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
