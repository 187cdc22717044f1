/* All that the controllers do, decided once a refresh from what they report and from the time. It makes no system,
 * OpenXR or Vulkan call. */
#pragma once

#include "controls/notice.h"
#include "controls/panel.h"
#include "controls/pointer.h"
#include "controls/scope.h"
#include "controls/stage.h"
#include "controls/view_button.h"

/* What the game says of its input devices. */
struct game_devices {
    bool pad_opened;
    bool takes_mouse;
    bool mouse_captured;
    bool real_mouse_moved;
    int real_px;       /* how far a real mouse has just gone right */
    bool player_turns; /* a real right stick or arrow key is held left or right */
};

struct controls_moment {
    const struct options *options;
    struct hands hands;
    struct pose head;
    struct game_view game;
    struct game_devices devices;
    bool space_changed; /* the runtime has recentred */
    const char *status; /* for the panel */
    bindings_report report;
    int64_t now_ns;
    struct aim_camera camera; /* of a stereo frame */
    const char *method;       /* the stereo method and its reason, for the panel; may be NULL */
    uint32_t notice_serial;   /* as in struct notice_moment */
    bool is_watched;
};

enum buzz {
    BUZZ_NONE,
    BUZZ_CLICK,    /* in the pointing hand */
    BUZZ_RECENTRE, /* in both */
};

/* Zero it to start. The fields of the first group are the results of a step. */
struct controls {
    struct game_input input;
    struct panel_deeds deeds; /* `input` has its key down */
    enum buzz buzz;
    enum view_event view_event;
    struct steady_hands hands;
    struct stage stage;
    struct pointer pointer;
    struct panel panel;
    struct quad panel_quad;
    bool shows_models;
    struct gestures gestures;
    bool shows_reticle;
    struct pose reticle;
    struct scope scope;
    struct notice notice;

    struct aim aim;
    float reticle_distance_m;
    struct view_button view;
    const struct options *bound_options;
    struct bindings pad_bindings, vr_bindings;
    const struct bindings *bindings;
    struct bindings_state bindings_state;
    uint32_t withheld; /* buttons that went down for something else, until they are let go */
    uint32_t panel_directions;
    struct pose panel_seat;
    bool picked_up; /* the controllers are in use, not lying on the desk */
    int64_t back_until_ns, last_ns;
};

bool aims_by_stick(const struct controls_moment *moment);
void controls_step(struct controls *controls, const struct controls_moment *moment);
