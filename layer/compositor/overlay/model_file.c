/* A model is a folder NAME with NAME.json, which lists its parts' OBJ files and places OpenXR's grip pose in it, and
 * one colour texture. */
#include "compositor/overlay/model_file.h"

#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"
#include "compositor/overlay/obj.h"
#include "controls/geometry.h"

#include <dirent.h>
#include <json.h>
#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define OBJ_BYTES_MAX ((size_t)128 << 20)
#define JSON_BYTES_MAX ((size_t)1 << 20)
#define PARTS_MAX 64
/* Raise it when struct mesh or the cutting changes. */
#define CACHE_VERSION 1

static json_object *read_json(const char *path)
{
    char *text = file_read(path, JSON_BYTES_MAX, NULL);
    json_object *json = text ? json_tokener_parse(text + text_space(text)) : NULL;
    free(text);
    return json;
}

/* NULL unless there is one of that type at `pointer`, such as "/origin/0". */
static json_object *json_at(json_object *json, const char *pointer, json_type type)
{
    json_object *found = NULL;
    return json && json_pointer_get(json, pointer, &found) == 0 && json_object_is_type(found, type) ? found : NULL;
}

static bool find_steamvr(char folder[PATH_MAX])
{
    char path[PATH_MAX];
    json_object *paths = path_user(path, USER_CONFIG, "openvr/openvrpaths.vrpath") ? read_json(path) : NULL;
    const char *listed = json_object_get_string(json_at(paths, "/runtime/0", json_type_string));
    /* SteamOS on the Steam Frame has it in /opt. */
    bool found = path_format(folder, "%s", listed && listed[0] == '/' ? listed : "/opt/steamvr");
    json_object_put(paths);
    return found;
}

static bool is_model(char folder[PATH_MAX], const char *owner, const char *name, struct stat *status)
{
    char list[PATH_MAX];
    return path_format(folder, "%s/resources/rendermodels/%s", owner, name) &&
           path_format(list, "%s/%s.json", folder, name) && stat(list, status) == 0;
}

/* It is SteamVR's own, or one of its drivers'. `status` is that of the list of parts. */
static bool find_model(char folder[PATH_MAX], const char *name, struct stat *status)
{
    char steamvr[PATH_MAX], path[PATH_MAX];
    if (!find_steamvr(steamvr))
        return false;
    bool found = is_model(folder, steamvr, name, status);
    DIR *drivers = path_format(path, "%s/drivers", steamvr) ? opendir(path) : NULL;
    for (const struct dirent *entry; drivers && !found && (entry = readdir(drivers));)
        found = path_format(path, "%s/drivers/%s", steamvr, entry->d_name) && is_model(folder, path, name, status);
    if (drivers)
        closedir(drivers);
    return found;
}

static bool add_part(struct big_mesh *big, json_object *part, const char *folder, const struct obj_texture *texture)
{
    json_object *shown = json_at(part, "/visibility/default", json_type_boolean);
    const char *file = json_object_get_string(json_at(part, "/filename", json_type_string));
    /* A component without a file only marks a pose. */
    if (!file || (shown && !json_object_get_boolean(shown)))
        return true;
    char path[PATH_MAX];
    char *text = path_format(path, "%s/%s", folder, file) ? file_read(path, OBJ_BYTES_MAX, NULL) : NULL;
    bool ok = text && obj_add(big, text, texture);
    free(text);
    return ok;
}

static void read_vector(json_object *array, float vector[3])
{
    for (size_t i = 0; i < 3; i++)
        vector[i] = array ? (float)json_object_get_double(json_object_array_get_idx(array, i)) : 0;
}

static bool move_to_grip(struct mesh *mesh, json_object *parts)
{
    json_object *grip_json = json_at(parts, "/openxr_grip/component_local", json_type_object);
    struct pose grip = POSE_IDENTITY;
    float degrees[3];
    read_vector(json_at(grip_json, "/origin", json_type_array), grip.position);
    read_vector(json_at(grip_json, "/rotate_xyz", json_type_array), degrees);
    /* About x first, then y, then z, with the axes fixed. */
    for (int axis = 2; axis >= 0; axis--) {
        struct pose turn = {.orientation[3] = cosf(RADIANS(degrees[axis]) / 2)};
        turn.orientation[axis] = sinf(RADIANS(degrees[axis]) / 2);
        grip = pose_compose(&grip, &turn);
    }
    struct pose to_grip = pose_inverse(&grip);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float *at = mesh->vertices[i].position_m;
        memcpy(at, pose_moved(&to_grip, at[0], at[1], at[2]).position, 3 * sizeof *at);
    }
    mesh->follows_aim = false;
    return grip_json && mesh_finish(mesh);
}

static bool read_model(struct mesh *mesh, const char *folder, const char *name)
{
    char path[PATH_MAX];
    json_object *list = path_format(path, "%s/%s.json", folder, name) ? read_json(path) : NULL;
    json_object *parts = json_at(list, "/components", json_type_object);
    if (!parts || json_object_object_length(parts) > PARTS_MAX) {
        json_object_put(list);
        return false;
    }
    struct obj_texture texture = {0};
    if (path_format(path, "%s/%s_color.png", folder, name))
        texture.pixels = (const struct colour *)stbi_load(path, &texture.width, &texture.height, NULL, 4);

    struct big_mesh big = {0};
    bool ok = true;
    for (struct lh_entry *part = lh_table_head(json_object_get_object(parts)); ok && part; part = lh_entry_next(part))
        ok = add_part(&big, lh_entry_v(part), folder, &texture);
    ok = ok && mesh_reduce(mesh, &big) && move_to_grip(mesh, parts);
    if (ok)
        log_info("controls: cut the model %s from %zu triangles to %u", name, big.triangle_count, mesh->triangle_count);
    free(big.vertices);
    free((void *)big.triangles);
    stbi_image_free((void *)texture.pixels);
    json_object_put(list);
    return ok;
}

static bool read_cache(struct mesh *mesh, const char *path)
{
    size_t size;
    char *bytes = file_read(path, offsetof(struct mesh, normals), &size);
    bool whole = bytes && size == offsetof(struct mesh, normals);
    if (whole)
        memcpy(mesh, bytes, size);
    free(bytes);
    return whole && mesh_finish(mesh);
}

bool model_file_load(struct mesh *mesh, const char *name)
{
    char folder[PATH_MAX], key[PATH_MAX], cache[PATH_MAX];
    struct stat status;
    if (!find_model(folder, name, &status)) {
        log_info("controls: SteamVR's model %s is not on this machine, so a plain one is shown", name);
        return false;
    }
    bool has_cache = path_format(key, "unflat/models/%s-%d-%llx", name, CACHE_VERSION, (long long)status.st_mtime) &&
                     path_user(cache, USER_CACHE, key);
    if (has_cache && read_cache(mesh, cache))
        return true;
    if (!read_model(mesh, folder, name)) {
        log_warn("controls: the model in %s is damaged or too large, so a plain one is shown", folder);
        return false;
    }
    if (has_cache && !file_save(cache, mesh, offsetof(struct mesh, normals)))
        log_info("controls: cannot keep the cut model in %s: %m", cache);
    return true;
}
