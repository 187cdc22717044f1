#include "ladder/status.h"

#include "base/util.h"

#include <stdio.h>

static const char *reason_of(const struct ladder_status *status)
{
    static const char *const reasons[LADDER_CAUSE_COUNT] = {
        [LADDER_BEST] = "the game can draw both eyes",
        [LADDER_CHOSEN] = "stereo_method says so",
        [LADDER_WRONG_PICTURE] = "the game drew the eyes wrongly",
        [LADDER_FAULT] = "the game cannot draw both eyes",
        [LADDER_NO_MEMORY] = "video memory is short",
        [LADDER_FEATURES] = "the game has features that work for one view only",
        [LADDER_NO_CAMERA] = "the game's camera cannot be found",
        [LADDER_NO_DEPTH] = "its depth cannot be read",
        [LADDER_MISSING_DRAWS] = "they cannot be drawn for two eyes",
        [LADDER_UNTOUCHED] = "the game was started that way",
        [LADDER_NO_HEADSET] = "the game was started before the headset",
    };
    if (status->rung == RUNG_SCREEN && status->cause != LADDER_MISSING_DRAWS && status->cause != LADDER_NO_DEPTH)
        return "its 3D picture is wrong";
    /* The status may come from another process. */
    return reasons[MIN(status->cause, LADDER_CAUSE_COUNT - 1)];
}

void ladder_describe(const struct ladder_status *status, char text[LADDER_TEXT_BYTES])
{
    const char *name = status->rung == RUNG_GEOMETRY ? "geometry"
                       : status->rung == RUNG_DEPTH  ? "depth"
                                                     : "flat screen";
    const char *link = status->cause == LADDER_MISSING_DRAWS ? " with parts missing" : "";
    (void)snprintf(text, LADDER_TEXT_BYTES, "%s%s, as %s", name, link, reason_of(status));
}

void ladder_notice(const struct ladder_status *status, char text[LADDER_TEXT_BYTES])
{
    const char *what = "3D is now made from the game's depth", *remedy = "; a new start may look better";
    if (status->cause == LADDER_MISSING_DRAWS) {
        what = "Parts of the picture are missing";
        remedy = "; start the game again to see them";
    } else if (status->rung == RUNG_SCREEN) {
        what = "The game is now on a flat screen";
        remedy = "; a new start may help";
    }
    (void)snprintf(text, LADDER_TEXT_BYTES, "%s, as %s%s.", what, reason_of(status),
                   status->restart_helps ? remedy : "");
}
