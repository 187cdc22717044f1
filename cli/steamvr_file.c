#include "steamvr.h"

#include "base/text.h"

#include <json.h>
#include <stdio.h>

bool steamvr_compare(const char *text, const char *section, struct steamvr_setting *settings, size_t count)
{
    json_object *root = json_tokener_parse(text + text_space(text)), *app = NULL;
    bool is_object = json_object_is_type(root, json_type_object);
    json_object_object_get_ex(root, section, &app);
    for (struct steamvr_setting *setting = settings; setting < settings + count; setting++) {
        json_object *value = NULL;
        json_object_object_get_ex(app, setting->key, &value);
        /* SteamVR writes some whole numbers as 120.0. */
        setting->matches =
            (json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double)) &&
            json_object_get_double(value) == setting->wanted;
        snprintf(setting->found, sizeof setting->found, "%s", value ? json_object_to_json_string(value) : "");
    }
    json_object_put(root);
    return is_object;
}
