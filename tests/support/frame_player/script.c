#include "script.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum kind {
    TEXT,
    NUMBERS,
    FLOATS
};

#define FIELD(name, kind, member)                                                                                      \
    {                                                                                                                  \
        name, kind, offsetof(struct step, member), sizeof((struct step *)0)->member                                    \
    }
static const struct field {
    const char *name;
    enum kind kind;
    size_t offset;
    size_t size;
} fields[] = {
    FIELD("colour", TEXT, files[IPC_PLANE_COLOUR]),
    FIELD("depth", TEXT, files[IPC_PLANE_DEPTH]),
    FIELD("hud", TEXT, files[IPC_PLANE_HUD]),
    FIELD("size", NUMBERS, size),
    FIELD("hud_size", NUMBERS, hud_size),
    FIELD("depth_size", NUMBERS, depth_size),
    FIELD("eye_size", NUMBERS, eye_size),
    FIELD("dump", NUMBERS, dump),
    FIELD("work_ms", NUMBERS, work_ms),
    FIELD("pause_ms", NUMBERS, pause_ms),
    FIELD("out", TEXT, out),
    FIELD("phase", FLOATS, phase),
    FIELD("compose_with", TEXT, compose_with),
    FIELD("timed", NUMBERS, timed),
    FIELD("mode", NUMBERS, frame.mode),
    FIELD("method", NUMBERS, frame.method),
    FIELD("guesses_projection", NUMBERS, frame.guesses_projection),
    FIELD("view_count", NUMBERS, frame.view_count),
    FIELD("game_size", NUMBERS, frame.game_size),
    FIELD("hud_blended_linear", NUMBERS, frame.hud_blended_linear),
    FIELD("has_motion", NUMBERS, frame.has_motion),
    FIELD("game_tangents", FLOATS, frame.game_tangents),
    FIELD("camera_motion", FLOATS, frame.camera_motion),
    FIELD("scope", NUMBERS, frame.poses.scope),
    FIELD("views", FLOATS, frame.poses.views),
};

static void set(struct step *step, const struct field *field, char *value)
{
    char *to = (char *)step + field->offset;
    if (field->kind == TEXT) {
        memcpy(to, (void *)&value, sizeof value);
        return;
    }
    for (size_t at = 0; at < field->size; at += 4, value += *value == ',') {
        float real = strtof(value, &value);
        uint32_t whole = field->kind == NUMBERS ? (uint32_t)real : 0;
        memcpy(to + at, field->kind == FLOATS ? (void *)&real : (void *)&whole, 4);
    }
}

void step_read(struct step *step, char ***words)
{
    step->out = NULL;
    step->dump = step->timed = 0;
    while (**words) {
        char *word = *(*words)++;
        if (strcmp(word, "+") == 0)
            break;
        size_t length = strcspn(word, "=");
        size_t i = 0;
        while (i < COUNT_OF(fields) && (strncmp(fields[i].name, word, length) != 0 || fields[i].name[length]))
            i++;
        if (i == COUNT_OF(fields) || !word[length]) {
            (void)fprintf(stderr, "frame-player: what is %s?\n", word);
            exit(2);
        }
        set(step, &fields[i], word + length + 1);
    }
    step->frame.has_depth = *step->files[IPC_PLANE_DEPTH] != 0;
    step->frame.has_hud = *step->files[IPC_PLANE_HUD] != 0;
}
