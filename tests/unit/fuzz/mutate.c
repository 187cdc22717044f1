#include "mutate.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes the C library's place: waiting for the disk would be most of a run. */
int fsync(int fd)
{
    return fd < 0;
}

unsigned long fuzz_start(int argc, char **argv, unsigned long usual_count)
{
    srandom(argc > 2 ? (unsigned)strtoul(argv[2], NULL, 10) : 1);
    return argc > 1 ? strtoul(argv[1], NULL, 10) : usual_count;
}

size_t pick(size_t limit)
{
    return (size_t)random() % limit;
}

static void insert(struct input *input, size_t at, const char *piece, size_t size)
{
    if (input->size + size >= sizeof input->data)
        return;
    memmove(input->data + at + size, input->data + at, input->size - at);
    memcpy(input->data + at, piece, size);
    input->size += size;
}

static void change(struct input *input, const char *piece)
{
    const size_t at = pick(input->size + 1), span = pick(MIN(input->size - at, 20) + 1), kind = pick(16);
    char copy[20];
    if (kind < 8) {
        insert(input, at, piece, strlen(piece));
    } else if (kind == 8) {
        for (size_t copies = pick(400); copies; copies--)
            insert(input, at, piece, strlen(piece));
    } else if (kind == 9) {
        insert(input, pick(input->size + 1), memcpy(copy, input->data + at, span), span);
    } else if (kind < 12) {
        insert(input, at, &(char){(char)(pick(2) * pick(256))}, 1);
    } else if (kind == 12) {
        input->data[at] = (char)pick(256);
    } else {
        input->size -= span;
        memmove(input->data + at, input->data + at + span, input->size - at);
    }
}

struct input mutated(const char *sample, size_t size, const char *const *pieces)
{
    struct input input = {0};
    size_t piece_count = 1;
    while (pieces[piece_count])
        piece_count++;
    insert(&input, 0, sample, size);
    for (size_t steps = 1 + pick(6); steps; steps--)
        change(&input, pieces[pick(piece_count)]);
    input.data[input.size] = '\0';
    return input;
}

void input_save(const struct input *input, const char *path)
{
    FILE *out = fopen(path, "w");
    if (!out || fwrite(input->data, 1, input->size, out) != input->size || fclose(out) != 0)
        abort();
}
