/* Where the origin and the game's quad stand. */
#include "present/play/play.h"

#include "base/options.h"
#include "present/compose/rays.h"

#include <stdlib.h>
#include <string.h>

/* LOCAL space starts at the seated head, unless the player has never set it. Then the head is further off than this. */
#define LOCAL_REACH_M 0.9F

const char *const play_extensions[] = {NULL};

struct play {
    bool placed;
    struct pose origin;
};

struct play *play_create(struct link *link, XrInstance instance, XrSession session, XrSpace space)
{
    (void)link, (void)instance, (void)session, (void)space;
    return calloc(1, sizeof(struct play));
}

void play_destroy(struct play *play)
{
    free(play);
}

void play_event(struct play *play, const XrEventDataBuffer *event)
{
    if (event->type == XR_TYPE_EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING)
        play->origin = (struct pose){.orientation[3] = 1};
}

void play_update(struct play *play, const struct play_moment *moment, struct play_scene *scene)
{
    if (!play->placed) {
        vec3 head;
        glm_vec3_center((float *)moment->views[0].pose.position, (float *)moment->views[1].pose.position, head);
        play->origin = (struct pose){.orientation[3] = 1};
        if (glm_vec3_norm(head) > LOCAL_REACH_M)
            glm_vec3_copy(head, play->origin.position);
        play->placed = true;
    }
    bool is_screen = !moment->frame || moment->frame->mode == LINK_MODE_SCREEN;
    *scene = (struct play_scene){{moment->views[0], moment->views[1]},
                                 play->origin,
                                 .quad_pose = play->origin,
                                 .quad_width_m = is_screen ? options()->screen_width : options()->hud_width};
    scene->quad_pose.position[2] -= is_screen ? options()->screen_distance : options()->hud_distance;
}
