#include "controls/controls.h"

#include "base/util.h"

#include <stdio.h>
#include <string.h>

/* Long enough for a game that looks at its pad only now and then. */
#define BACK_NS MILLISECONDS(100)
/* After a stall, nothing that moves with time is to leap. */
#define STEP_MAX_S 0.1F
#define PANEL_DISTANCE_M 1.1F
#define PANEL_WIDTH_M 1.0F
#define PANEL_PITCH_RAD RADIANS(-5)
#define KEYBOARD_PITCH_RAD RADIANS(-32)
/* Until the scene's depth is known. The eyes hardly tell this from infinity. */
#define RETICLE_DISTANCE_M 10.0F
#define DPAD_BITS (BUTTON_BIT(BUTTON_UP) | BUTTON_BIT(BUTTON_DOWN) | BUTTON_BIT(BUTTON_LEFT) | BUTTON_BIT(BUTTON_RIGHT))

/* A flat frame is a menu, unless every frame is to be flat. */
static bool in_menu(const struct controls_moment *moment)
{
    return moment->game.display_mode == DISPLAY_SCREEN && moment->options->mode != MODE_SCREEN &&
           !moment->game.is_held_flat;
}

static void choose_bindings(struct controls *controls, const struct controls_moment *moment)
{
    const struct options *options = moment->options;
    if (options != controls->bound_options) {
        controls->bound_options = options;
        bindings_for_pad(&controls->pad_bindings);
        bindings_for_vr(&controls->vr_bindings, options, options->controls == CONTROLS_VR ? moment->report : NULL);
    }
    /* A game's menus name the pad's buttons, not actions. */
    bool pad_menu = in_menu(moment) && moment->devices.pad_opened;
    const struct bindings *bindings =
        options->controls == CONTROLS_VR && !pad_menu ? &controls->vr_bindings : &controls->pad_bindings;
    if (controls->bindings && bindings != controls->bindings)
        controls->withheld |= controls->hands.down;
    controls->bindings = bindings;
}

static void recentre(struct controls *controls, const struct pose *head, bool with_height)
{
    stage_recentre(&controls->stage, head, with_height);
    controls->panel_seat = *head;
}

static void step_view_button(struct controls *controls, const struct controls_moment *moment)
{
    const struct steady_hands *hands = &controls->hands;
    bool has_hand = hands->hands.hand[LEFT].present;
    struct view_input input = {hands->down & BUTTON_BIT(BUTTON_VIEW), hands->view_shifts || !has_hand,
                               controls->panel.open};
    controls->view_event = hands->frozen ? VIEW_NOTHING : view_button_step(&controls->view, input, moment->now_ns);
    switch (controls->view_event) {
    case VIEW_BACK:
        controls->back_until_ns = moment->now_ns + BACK_NS;
        break;
    case VIEW_OPEN_PANEL:
        controls->panel.open = controls->pointer.awake = true;
        controls->panel_seat = moment->head;
        break;
    case VIEW_CLOSE_PANEL:
        controls->panel.open = false;
        break;
    case VIEW_RECENTRE:
    case VIEW_RECENTRE_HEIGHT:
        recentre(controls, &moment->head, controls->view_event == VIEW_RECENTRE_HEIGHT);
        controls->buzz = BUZZ_RECENTRE;
        break;
    case VIEW_NOTHING:
        break;
    }
}

static void place_panel(struct controls *controls)
{
    const struct pose *seat = &controls->panel_seat;
    float pitch_rad = panel_shows_keyboard(&controls->panel) ? KEYBOARD_PITCH_RAD : PANEL_PITCH_RAD;
    struct pose towards = pose_from_angles(seat->position, pose_yaw(seat), pitch_rad);
    int height_px = controls->panel.layout.height_px ? controls->panel.layout.height_px : PANEL_HEIGHT_PX;
    controls->panel_quad = (struct quad){pose_moved(&towards, 0, 0, -PANEL_DISTANCE_M),
                                         {PANEL_WIDTH_M, PANEL_WIDTH_M * (float)height_px / PANEL_WIDTH_PX}};
}

static const struct quad *pointer_target(const struct controls *controls, const struct controls_moment *moment)
{
    if (controls->panel.open)
        return &controls->panel_quad;
    const struct game_devices *devices = &moment->devices;
    enum option_pointer wanted = moment->options->pointer;
    if (!devices->takes_mouse || wanted == POINTER_OFF || moment->game.display_mode == DISPLAY_NONE)
        return NULL;
    bool mouse_game = !devices->pad_opened && !devices->mouse_captured && moment->options->controls == CONTROLS_PAD;
    bool on_screen = moment->game.display_mode == DISPLAY_SCREEN && (in_menu(moment) || !devices->mouse_captured);
    return on_screen || mouse_game || wanted == POINTER_ALWAYS ? &controls->stage.quad : NULL;
}

static void step_panel(struct controls *controls, const struct controls_moment *moment)
{
    const struct steady_hands *hands = &controls->hands;
    const struct pointer *pointer = &controls->pointer;
    controls->panel_directions = stick_directions(hands->hands.hand[!pointer->side].stick, controls->panel_directions);
    const struct bindings *shown =
        moment->options->controls == CONTROLS_VR ? &controls->vr_bindings : &controls->pad_bindings;
    struct panel_moment panel = {
        moment->options,
        shown,
        hands->hands.layout,
        moment->status,
        moment->game.world_scale,
        .method = moment->method,
        .pointer = pointer->shown ? pointer->at : NULL,
        .directions = controls->panel_directions | (hands->down & DPAD_BITS),
        .pressed = (pointer->buttons & 1U << MOUSE_LEFT) || (hands->down & BUTTON_BIT(BUTTON_A)),
        .now_ns = moment->now_ns,
    };
    /* A button that was down as the panel opened presses nothing on it. */
    controls->panel.was_pressed |= controls->view_event == VIEW_OPEN_PANEL;
    controls->deeds = panel_step(&controls->panel, &panel);
    if (controls->deeds.clicked)
        controls->buzz = BUZZ_CLICK;
    if (hands->pressed & BUTTON_BIT(BUTTON_B))
        controls->panel.open = false;
    place_panel(controls);
}

static struct game_hands hands_for_game(struct controls *controls, const struct controls_moment *moment, bool on_panel)
{
    const struct steady_hands *hands = &controls->hands;
    uint32_t taken = on_panel ? UINT32_MAX : controls->pointer.taken | controls->gestures.taken;
    uint32_t touched = hands->down;
    for (int side = LEFT; side <= RIGHT; side++)
        touched |= hands->hands.travel[BUTTON_TRIGGER + side] > 0.05F ? BUTTON_BIT(BUTTON_TRIGGER + side) : 0;
    controls->withheld = (controls->withheld | taken) & touched;
    uint32_t allowed = ~(controls->withheld | taken);

    struct game_hands game = {hands->down & allowed & ~BUTTON_BIT(BUTTON_VIEW)};
    game.down |= controls->gestures.held << BUTTON_COUNT;
    if (moment->now_ns < controls->back_until_ns)
        game.down |= BUTTON_BIT(BUTTON_VIEW);
    bool swapped = moment->options->left_handed && controls->bindings == &controls->vr_bindings;
    for (int side = LEFT; side <= RIGHT; side++) {
        if (allowed & BUTTON_BIT(BUTTON_TRIGGER + side))
            game.trigger[side] = hands->hands.travel[BUTTON_TRIGGER + side];
        if (!(taken & BUTTON_BIT(BUTTON_STICK + side)))
            memcpy(game.stick[side ^ swapped], hands->hands.hand[side].stick, sizeof game.stick[side]);
    }
    return game;
}

static void add_desk(struct controls *controls, bool on_panel)
{
    struct game_input *input = &controls->input;
    const struct pointer *pointer = &controls->pointer;
    input->pointing = pointer->shown && !on_panel;
    if (input->pointing) {
        memcpy(input->pointer, pointer->at, sizeof input->pointer);
        input->wheel += (uint32_t)pointer->wheel;
        for (unsigned i = 0; i < MOUSE_BUTTON_COUNT; i++)
            if (pointer->buttons & 1U << i)
                switch_set(&input->down, SWITCH_MOUSE + i, true);
    }
    if (controls->deeds.key) {
        switch_set(&input->down, controls->deeds.key, true);
        switch_set(&input->down, USAGE_SHIFT, controls->deeds.shift);
    }
}

static void add_hands(struct controls *controls, enum side main_side)
{
    for (int i = 0; i < 2; i++) {
        const struct hand *hand = &controls->hands.hands.hand[main_side ^ i];
        controls->input.player.hands[i] =
            i ? hand->aim : gestures_weapon_pose(&controls->gestures, &controls->hands.hands, main_side);
        controls->input.player.tracked[i] = hand->tracked;
    }
}

static void step_gestures(struct controls *controls, const struct controls_moment *moment, bool on_panel)
{
    const struct options *options = moment->options;
    if (!options->gestures || options->controls != CONTROLS_VR || moment->game.display_mode != DISPLAY_STEREO ||
        on_panel || controls->hands.frozen || controls->pointer.shown) {
        controls->gestures = (struct gestures){0};
        return;
    }
    gestures_step(&controls->gestures, &(struct gesture_moment){options, &controls->hands, moment->head,
                                                                controls->stage.seat.position[1], moment->now_ns});
    if (controls->gestures.change_hands) {
        controls->deeds.option = &option_table[OPTION_ID_left_handed];
        (void)snprintf(controls->deeds.value, sizeof controls->deeds.value, "%s",
                       options->left_handed ? "false" : "true");
        controls->gestures.ticks[LEFT] = controls->gestures.ticks[RIGHT] = true;
    }
}

bool aims_by_stick(const struct controls_moment *moment)
{
    enum option_aim_with with = moment->options->aim_with;
    return with == AIM_WITH_STICK || (with == AIM_WITH_AUTO && !moment->devices.takes_mouse);
}

/* Returns whether the camera is steered, and so is not the right stick's. */
static bool step_aim(struct controls *controls, const struct controls_moment *moment, float move_stick[2])
{
    const struct options *options = moment->options;
    const struct player_state *player = &controls->input.player;
    const struct aim_camera *camera = &moment->camera;
    controls->shows_reticle = controls->scope.shown = false;
    if (options->aim == AIM_GAME || moment->game.display_mode != DISPLAY_STEREO) {
        controls->scope = (struct scope){0};
        return false;
    }

    bool steers = !controls->panel.open && !controls->pointer.shown;
    bool by_hand = options->aim == AIM_HAND && controls->hands.hands.layout != LAYOUT_NONE;
    const struct pose *aimer = by_hand ? &player->hands[0] : &moment->head;
    const float wanted_rad[2] = {pose_yaw(aimer) - pose_yaw(&controls->stage.origin), pose_pitch(aimer)};
    struct aim_moment aim = {camera,
                             steers && (!by_hand || player->tracked[0]) ? wanted_rad : NULL,
                             aims_by_stick(moment),
                             moment->devices.real_px,
                             moment->devices.mouse_captured,
                             moment->devices.player_turns};
    stage_swing(&controls->stage, &moment->head, -aim_step(&controls->aim, &aim, controls->input.motion_px));
    if (!steers)
        return false;

    const struct pose *leader =
        options->move_relative == MOVE_HAND && player->tracked[1] ? &player->hands[1] : &moment->head;
    aim_turn_stick(move_stick, pose_yaw(leader) - pose_yaw(&camera->pose));
    if (camera->distance_m > 0 || controls->reticle_distance_m == 0)
        controls->reticle_distance_m = camera->distance_m > 0 ? camera->distance_m : RETICLE_DISTANCE_M;
    controls->reticle = pose_moved(&camera->pose, 0, 0, -controls->reticle_distance_m);
    controls->shows_reticle = options->reticle;
    scope_step(&controls->scope, options, camera, &moment->head, by_hand && player->tracked[0] ? aimer : NULL);
    return true;
}

static void step_turn(struct controls *controls, const struct stage_moment *moment, float stick[2])
{
    enum option_turn way = moment->options->turn;
    enum option_stick_left use = controls->bindings->sticks[RIGHT];
    bool turns_camera = use == STICK_PAD || use == STICK_MOUSE;
    /* A turn of a camera that is steered would only be steered back. */
    if (way == TURN_OFF && moment->options->aim != AIM_GAME && turns_camera)
        way = TURN_SMOOTH;
    bool turns = way != TURN_OFF && moment->game->display_mode == DISPLAY_STEREO;
    stage_turn(&controls->stage, moment, way, turns ? stick : (float[2]){0});
    if (turns)
        stick[0] = 0;
}

void controls_step(struct controls *controls, const struct controls_moment *moment)
{
    const struct options *options = moment->options;
    float step_s = CLAMP(SECONDS(moment->now_ns - controls->last_ns), 0, STEP_MAX_S);
    controls->last_ns = moment->now_ns;
    controls->deeds = (struct panel_deeds){0};
    controls->buzz = BUZZ_NONE;
    bool was_on_panel = controls->panel.open;

    hands_steady(&controls->hands, &moment->hands, moment->now_ns);
    choose_bindings(controls, moment);
    if (moment->space_changed)
        recentre(controls, &moment->head, true);
    step_view_button(controls, moment);
    struct stage_moment stage = {options, &moment->game, moment->head, moment->now_ns, step_s};
    stage_step(&controls->stage, &stage);
    place_panel(controls);

    bool on_panel = controls->panel.open;
    notice_step(&controls->notice,
                &(struct notice_moment){moment->notice_serial, moment->is_watched && !on_panel, moment->head, step_s});
    /* A press on the panel is not also one on the game behind it, nor the other way round. */
    if (on_panel != was_on_panel)
        controls->pointer.buttons = 0;
    pointer_step(&controls->pointer,
                 &(struct pointer_moment){&controls->hands, pointer_target(controls, moment),
                                          options->left_handed ? LEFT : RIGHT, on_panel || moment->devices.pad_opened,
                                          moment->devices.real_mouse_moved && !on_panel, moment->now_ns, step_s});
    if (on_panel)
        step_panel(controls, moment);

    step_gestures(controls, moment, on_panel);
    add_hands(controls, options->left_handed ? LEFT : RIGHT);
    struct game_hands game = hands_for_game(controls, moment, on_panel);
    step_turn(controls, &stage, game.stick[RIGHT]);
    bool steered = step_aim(controls, moment, game.stick[LEFT]);
    bindings_apply(controls->bindings, &controls->bindings_state, &game, steered ? 0 : options->mouse_speed * step_s,
                   &controls->input);
    for (int i = 0; steered && i < 2; i++)
        controls->input.axes[PAD_RIGHT_X + i] = (int16_t)(-aim_stick_tilt(&controls->aim.sticks[i]) * PAD_AXIS_MAX);
    add_desk(controls, on_panel);
    controls->picked_up |= controls->hands.down || controls->pointer.awake;
    controls->shows_models =
        options->controller_models && controls->picked_up && (controls->panel.open || in_menu(moment));
    if (on_panel && !controls->panel.open)
        controls->pointer = (struct pointer){.awake = controls->pointer.awake};
}
