#include "compositor/overlay/obj.h"

#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct big_mesh *big;
    const struct obj_texture *texture;
    size_t first_vertex;
    struct colour *colours; /* of each texture coordinate */
    size_t colour_count;
};

/* Arrays double as their count reaches a power of two. */
static bool make_room(void *array, size_t count, size_t item_size, size_t limit)
{
    void **items = (void **)array;
    if (count >= limit)
        return false;
    void *grown = count & (count - 1) ? *items : reallocarray(*items, MAX(2 * count, 1), item_size);
    if (grown)
        *items = grown;
    return grown;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static bool ends_line(const char *text)
{
    return strchr("\r\n#", *text);
}

static bool read_numbers(const char *text, float *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        text = skip_blanks(text);
        if (ends_line(text))
            return false;
        numbers[i] = strtof_l(text, &end, text_locale());
        if (end == text || !isfinite(numbers[i]))
            return false;
        text = end;
    }
    return true;
}

static bool read_position(struct reader *reader, const char *text)
{
    struct big_mesh *big = reader->big;
    struct mesh_vertex vertex = {.colour = {110, 114, 124, 255}};
    if (!read_numbers(text, vertex.position_m, 3) ||
        !make_room((void *)&big->vertices, big->vertex_count, sizeof vertex, OBJ_VERTICES_MAX))
        return false;
    big->vertices[big->vertex_count++] = vertex;
    return true;
}

static bool read_colour(struct reader *reader, const char *text)
{
    const struct obj_texture *texture = reader->texture;
    float at[2];
    if (!read_numbers(text, at, 2) || !make_room((void *)&reader->colours, reader->colour_count, sizeof(struct colour),
                                                 (size_t)3 * OBJ_TRIANGLES_MAX))
        return false;
    /* The texture repeats, and its rows run the other way. */
    int x = MIN((int)((at[0] - floorf(at[0])) * (float)texture->width), texture->width - 1);
    int y = MIN((int)((ceilf(at[1]) - at[1]) * (float)texture->height), texture->height - 1);
    reader->colours[reader->colour_count++] = texture->pixels[(ptrdiff_t)y * texture->width + x];
    return true;
}

/* An index counts from 1, or back from the newest. Returns `count` for one that is out of range. */
static size_t read_index(const char **text, size_t count)
{
    long index = strchr("-0123456789", **text) ? strtol(*text, (char **)text, 10) : 0;
    size_t position = index < 0 ? count + (size_t)index : (size_t)index - 1;
    return MIN(position, count);
}

static bool read_face(struct reader *reader, const char *text)
{
    struct big_mesh *big = reader->big;
    uint32_t fan[3] = {0};
    for (int corner = 0; !ends_line(text = skip_blanks(text)); corner++) {
        size_t vertex = reader->first_vertex + read_index(&text, big->vertex_count - reader->first_vertex);
        if (vertex == big->vertex_count)
            return false;
        if (*text == '/') {
            text++;
            size_t colour = read_index(&text, reader->colour_count);
            if (colour < reader->colour_count)
                big->vertices[vertex].colour = reader->colours[colour];
        }
        text += strcspn(text, " \t\r\n");

        fan[1] = fan[2];
        fan[corner ? 2 : 0] = (uint32_t)vertex;
        if (corner < 2)
            continue;
        if (!make_room((void *)&big->triangles, big->triangle_count, sizeof fan, OBJ_TRIANGLES_MAX))
            return false;
        memcpy(big->triangles[big->triangle_count++], fan, sizeof fan);
    }
    return true;
}

bool obj_add(struct big_mesh *big, const char *text, const struct obj_texture *texture)
{
    struct reader reader = {big, texture, big->vertex_count};
    bool ok = true;
    while (ok && *text) {
        text += text_space(text);
        size_t length = strcspn(text, " \t\r\n");
        if (length == 1 && *text == 'v')
            ok = read_position(&reader, text + length);
        else if (length == 1 && *text == 'f')
            ok = read_face(&reader, text + length);
        else if (length == 2 && text[0] == 'v' && text[1] == 't' && texture->pixels)
            ok = read_colour(&reader, text + length);
        text += strcspn(text, "\r\n");
    }
    free(reader.colours);
    return ok;
}
