/* Damaged captures. Any files after the count and the seed are damaged too, beside the frames that are made up here. */
#include "mutate.h"

#include "base/files.h"
#include "classify/replay.h"
#include "trace/fields.h"
#include "trace/saved_shader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct bytes {
    char *data;
    size_t size;
};

static long rounds;
static char **sample_paths;
static size_t sample_count;

static bool write_bytes(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static bool read_bytes(void *stream, void *data, size_t size)
{
    return fread(data, 1, size, stream) == size;
}

static struct bytes file_of(const struct capture *capture)
{
    struct bytes file;
    FILE *stream = open_memstream(&file.data, &file.size);
    assert_true(capture_write(capture, write_bytes, stream));
    fclose(stream);
    return file;
}

static bool read_file(struct capture *capture, struct bytes file, char why[CAPTURE_WHY_BYTES])
{
    FILE *stream = fmemopen(file.data, file.size, "r");
    const bool is_read = capture_read(capture, read_bytes, stream, saved_layout(), why);
    fclose(stream);
    return is_read;
}

/* Small numbers make facts name the same images, pipelines and models. */
static struct fact made_up_fact(enum fact_kind kind)
{
    struct fact fact;
    memset(&fact, 0, sizeof fact);
    for (const struct field *field = fact_fields[kind].fields;
         field < fact_fields[kind].fields + fact_fields[kind].count; field++) {
        const size_t limit = field->limit ? field->limit : pick(3) ? 3 : 64;
        ((uint8_t *)&fact)[field->offset] = field->may_be_none && pick(4) ? UINT8_MAX : (uint8_t)pick(limit);
    }
    fact.kind = kind;
    fact.count = 1 + (uint32_t)pick(3);
    if (kind == FACT_SAMPLE)
        fact.sample.draw_count = fact.sample.viewport[0] = fact.sample.viewport[1] = 100;
    return fact;
}

static void add_made_up_frame(struct capture *capture, uint64_t number, const struct model *model)
{
    const float zoom = 1 + (float)pick(2);
    const struct spirv_matrices perspective = {{{{zoom}, {0, zoom}, {0, 0, -1, -0.1f}, {0, 0, -1}}}, 1};
    const struct spirv_matrices flat = {{{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}}, 1};
    struct frame_facts facts = {.present = {{zoom, zoom}, 1, .shown = true, true, true, true, true}};
    for (int i = 0; i < 40; i++) {
        const struct fact fact = made_up_fact((enum fact_kind)pick(FACT_KIND_COUNT));
        if (fact.kind == FACT_SAMPLE)
            facts_add_sample(&facts, &fact.sample, pick(3) ? &perspective : &flat);
        else
            facts_add(&facts, &fact);
    }
    assert_true(saved_add_frame(capture, number, &facts, model));
    facts_finish(&facts);
}

static struct capture made_up_capture(void)
{
    static const uint32_t words[] = {0x07230203, 0x10000, 0, 8, 0};
    const struct saved_shader shader = {
        7, {words, COUNT_OF(words), "main", SPIRV_VERTEX, &(struct spirv_constant){1, 2}, 1}, "unreadable"};
    struct capture capture = {"a test", saved_layout()};
    struct model model = {.state.generation = 1};
    struct stereo *stereo = stereo_create();
    key_table_put(&model.beliefs, model_key(KEY_IMAGE, 1, 0))->value = belief_of_content(CONTENT_SCENE);
    assert_true(saved_add_model(&capture, &model) && saved_add_start(&capture, &(struct present_facts){0}, stereo));
    for (uint64_t number = 1; number <= 3; number++, model.state.generation++)
        add_made_up_frame(&capture, number, &model);
    assert_true(saved_shader_add(&capture, &shader));
    assert_true(capture_add(&capture, SECTION_TEXT, CAPTURE_LOG, &(struct section_part){"a line\n", 7}, 1));
    stereo_destroy(stereo);
    model_finish(&model);
    return capture;
}

static struct capture any_capture(void)
{
    if (!sample_count || !pick(4))
        return made_up_capture();
    char why[CAPTURE_WHY_BYTES];
    struct capture capture;
    struct bytes file;
    file.data = file_read(sample_paths[pick(sample_count)], CAPTURE_MAX_BYTES, &file.size);
    assert_non_null(file.data);
    assert_true(read_file(&capture, file, why));
    free(file.data);
    return capture;
}

static void damage(struct capture_section *section)
{
    static const uint32_t edges[] = {0, 1, 2, 0xff, 0x7f800000, 0x7fc00000, 0x7f7fffff, 0x80000000, UINT32_MAX};
    /* Counts are at the front. */
    const size_t at = pick(pick(4) ? section->size + 1 : MIN(section->size + 1, 64)), kind = pick(16);
    if (kind == 0)
        section->size = at;
    else if (kind == 1)
        section->kind = (enum capture_section_kind)pick(SECTION_KIND_COUNT + 1);
    else if (kind == 2)
        section->name[pick(sizeof section->name)] = "/.a\033"[pick(4)];
    else if (kind < 9 && at / 4 * 4 + 4 <= section->size)
        memcpy(section->data + at / 4 * 4, &edges[pick(COUNT_OF(edges))], 4);
    else if (at < section->size)
        section->data[at] = (char)pick(pick(2) ? 4 : 256);
}

static bool analyse_shaders(const struct capture *capture)
{
    struct saved_shader shader;
    const struct capture_section *one = &capture->sections[pick(capture->count)];
    for (const struct capture_section *each = capture->sections; each < capture->sections + capture->count; each++) {
        const char *why;
        assert_true(each->name[0] != '.' && !strpbrk(each->name, "/\033"));
        if (each->kind != SECTION_SHADER)
            continue;
        if (!saved_shader_read(capture, each, &shader))
            return false;
        assert_true(strlen(shader.description) < each->size);
        /* A real game has many, and they have a fuzzer of their own. */
        if (each == one)
            spirv_shader_destroy(spirv_shader_create(&shader.source, &why));
    }
    return true;
}

/* Returns the text, or NULL if the capture is refused. */
static char *replayed(struct capture *capture, struct replay_totals *totals)
{
    struct bytes text;
    *totals = (struct replay_totals){0};
    if (replay_check(capture) || !analyse_shaders(capture))
        return NULL;
    FILE *stream = open_memstream(&text.data, &text.size);
    assert_true(replay_frames(capture, 0, stream, totals));
    fclose(stream);
    return text.data;
}

/* The checksums are made anew, so the damage reaches the checks behind them. */
static void a_damaged_section_is_refused_or_replayed(void **state)
{
    (void)state;
    long accepted = 0;
    for (long round = 0; round < rounds; round++) {
        char why[CAPTURE_WHY_BYTES];
        struct replay_totals totals;
        struct capture capture = any_capture();
        struct capture_section *section = &capture.sections[pick(capture.count)];
        for (size_t steps = 1 + pick(4); steps; steps--)
            damage(section);
        const struct bytes file = file_of(&capture);
        capture_finish(&capture);
        char *text = read_file(&capture, file, why) ? replayed(&capture, &totals) : NULL;
        if (text)
            accepted++;
        free(text);
        free(file.data);
        capture_finish(&capture);
    }
    assert_in_range(accepted, rounds / 4, rounds * 9 / 10);
}

static void a_changed_or_cut_file_is_refused(void **state)
{
    (void)state;
    char why[CAPTURE_WHY_BYTES];
    struct capture capture = made_up_capture();
    struct bytes file = file_of(&capture);
    capture_finish(&capture);
    assert_true(read_file(&capture, file, why));
    capture_finish(&capture);
    for (size_t at = 0; at < file.size; at += at < 512 ? 1 : 1 + pick(16)) {
        const char bit = (char)(1 << pick(8));
        assert_false(read_file(&capture, (struct bytes){file.data, at}, why));
        capture_finish(&capture);
        file.data[at] = (char)(file.data[at] ^ bit);
        assert_false(read_file(&capture, file, why));
        file.data[at] = (char)(file.data[at] ^ bit);
        capture_finish(&capture);
    }
    free(file.data);
}

static void another_layout_is_refused_with_the_version_that_made_it(void **state)
{
    (void)state;
    char why[CAPTURE_WHY_BYTES];
    struct capture capture = made_up_capture();
    capture.layout++;
    const struct bytes file = file_of(&capture);
    capture_finish(&capture);
    assert_false(read_file(&capture, file, why));
    assert_non_null(strstr(why, "made by unflat a test, whose captures have another format"));
    capture_finish(&capture);
    free(file.data);
}

/* A field that the tables lack would reach the classifier unchecked, and leave the layout's hash as it was. */
static void the_tables_list_every_field(void **state)
{
    (void)state;
#if __has_builtin(__builtin_clear_padding)
    struct fact facts[FACT_KIND_COUNT];
    memset(facts, 0, sizeof facts);
#define MARK(kind, member)                                                                                             \
    memset(&facts[kind].member, 1, sizeof facts->member);                                                              \
    __builtin_clear_padding(&facts[kind].member)
    MARK(FACT_BEGIN, begin);
    MARK(FACT_PASS, pass);
    MARK(FACT_ACCESS, access);
    MARK(FACT_DRAW, draw);
    MARK(FACT_CLEAR, clear);
    MARK(FACT_SAMPLE, sample);
    MARK(FACT_HUD, hud);
    MARK(FACT_SUSPEND, suspend);
    MARK(FACT_DISPATCH, dispatch);
    MARK(FACT_TRANSFER, transfer);
    MARK(FACT_ANSWER, answer);
    for (size_t kind = 0; kind < FACT_KIND_COUNT; kind++) {
        char listed[sizeof(struct fact)] = {0};
        assert_true(fact_fields[kind].count || kind == FACT_SECONDARY_END);
        for (size_t i = 0; i < fact_fields[kind].count; i++) {
            const struct field *field = &fact_fields[kind].fields[i];
            assert_true(!field->limit || field->size == 1);
            memset(listed + field->offset, 1, field->size);
        }
        if (memcmp(listed, (const char *)&facts[kind], sizeof listed) != 0)
            fail_msg("layer/trace/fields.c lacks a field of the facts of kind %zu", kind);
    }
#else
    skip();
#endif
}

int main(int count, char **arguments)
{
    rounds = (long)fuzz_start(count, arguments, 3000);
    sample_paths = arguments + MIN(count, 3);
    sample_count = (size_t)(count - MIN(count, 3));
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_damaged_section_is_refused_or_replayed),
                                       cmocka_unit_test(a_changed_or_cut_file_is_refused),
                                       cmocka_unit_test(another_layout_is_refused_with_the_version_that_made_it),
                                       cmocka_unit_test(the_tables_list_every_field)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
