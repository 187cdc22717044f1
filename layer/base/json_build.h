/* Builds json-c values as expressions. Each call takes ownership of the values that it is given. If one of them is
 * NULL, or there is no memory, it frees the rest and returns NULL: only the final result needs a check. */
#pragma once

#include <json.h>
#include <math.h>
#include <stddef.h>

struct json_member {
    const char *key;
    json_object *value;
};

/* JSON_OBJECT({"width", json_object_new_int(2)}, ...), and the same for more members of an object. */
#define JSON_OBJECT(...) JSON_EXTEND(json_object_new_object(), __VA_ARGS__)
#define JSON_EXTEND(object, ...) json_extend(object, (const struct json_member[]){__VA_ARGS__, {0}})
/* An array of the numbers given. */
#define JSON_FLOATS(...) json_floats((const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))
#define JSON_INTEGERS(...)                                                                                             \
    json_integers((const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* `members` ends with a NULL key. */
static inline json_object *json_extend(json_object *object, const struct json_member *members)
{
    for (const struct json_member *member = members; member->key; member++) {
        if (object && member->value && json_object_object_add(object, member->key, member->value) == 0)
            continue;
        json_object_put(member->value);
        json_object_put(object);
        object = NULL;
    }
    return object;
}

static inline json_object *json_append(json_object *array, json_object *item)
{
    if (array && item && json_object_array_add(array, item) == 0)
        return array;
    json_object_put(item);
    json_object_put(array);
    return NULL;
}

/* JSON has no NaN or infinity: they become 0. json-c writes a decimal point whatever the locale. */
static inline json_object *json_number(double value)
{
    return json_object_new_double(isfinite(value) ? value : 0);
}

static inline json_object *json_floats(const float *values, size_t count)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        array = json_append(array, json_number(values[i]));
    return array;
}

static inline json_object *json_integers(const int64_t *values, size_t count)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        array = json_append(array, json_object_new_int64(values[i]));
    return array;
}
