/* Where the player sits, where the game's camera and its quad stand, and how dark the image is. */
#pragma once

#include "base/options.h"
#include "controls/geometry.h"

enum display_mode {
    DISPLAY_NONE,
    DISPLAY_SCREEN,
    DISPLAY_STEREO,
    DISPLAY_CINEMA,
};

/* What is known of the game's frame that is being shown. */
struct game_view {
    enum display_mode display_mode;
    float aspect;      /* width over height */
    float tangents[4]; /* the edges of the game's own view: left, right, up, down; zero if it has none */
    float world_scale;
    bool has_bars;               /* a letterbox */
    float speed_m_s, turn_rad_s; /* of its camera */
    bool is_from_depth;          /* the eyes are made from one view */
    bool is_held_flat;           /* no stereo method gives a right picture */
};

/* Zero it to start. */
struct stage {
    struct pose seat;   /* level; the player's position and their way ahead */
    struct pose origin; /* the game's camera: the seat, until the player turns with the stick */
    struct quad quad;   /* the screen, the cinema's screen or the HUD */
    float darkness, vignette;
    enum display_mode wanted; /* how the game is to draw its 3D frames */

    bool seated;
    enum display_mode display_mode;
    bool is_from_depth;
    int64_t fade_end_ns;
    bool in_cutscene;
    int64_t cutscene_agreed_ns;
    struct pose screen_seat; /* where the head was when the screen came up */
    float leash_yaw_rad, leash_pitch_rad;
    float tangents[4];
    uint32_t snap_directions;
    float turn_rad_s;
};

struct stage_moment {
    const struct options *options;
    const struct game_view *game;
    struct pose head;
    int64_t now_ns;
    float step_s;
};

void stage_step(struct stage *stage, const struct stage_moment *moment);
/* Seats the player where the head is, and brings the screens back ahead. The seat's height changes only if asked. */
void stage_recentre(struct stage *stage, const struct pose *head, bool with_height);
/* Turns the player about their head. */
void stage_swing(struct stage *stage, const struct pose *head, float right_rad);
/* The same, as the stick says. Once a step. */
void stage_turn(struct stage *stage, const struct stage_moment *moment, enum option_turn way, const float stick[2]);

/* The two cameras beside the origin, whose views meet at the distance of convergence. */
void stage_cinema_views(const struct stage *stage, const struct options *options, struct view views[2]);
