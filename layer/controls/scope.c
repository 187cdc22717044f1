#include "controls/scope.h"

/* A sprint or a dive changes the view by less. */
#define ZOOMED_FRACTION 0.6F
/* Of half of 45 degrees. A view that only comes back from a very wide one is no zoom. */
#define ZOOMED_TANGENT 0.414F
#define BEFORE_THE_FACE_M 0.5F

void scope_step(struct scope *scope, const struct options *options, const struct aim_camera *camera,
                const struct pose *head, const struct pose *weapon)
{
    scope->unzoomed_tangent = fmaxf(scope->unzoomed_tangent, camera->view_tangent);
    scope->shown = options->scope != SCOPE_OFF &&
                   camera->view_tangent < fminf(ZOOMED_FRACTION * scope->unzoomed_tangent, ZOOMED_TANGENT);
    scope->tangent = camera->view_tangent;
    scope->round = options->scope == SCOPE_ROUND;

    float right_m = options->left_handed ? -options->scope_offset_right : options->scope_offset_right;
    struct pose position = weapon ? pose_moved(weapon, right_m, options->scope_offset_up, -options->scope_offset_ahead)
                                  : pose_moved(head, 0, 0, -BEFORE_THE_FACE_M);
    /* Without a gun it stands further off, at the size that it would seem to have at half that distance. */
    float height_m = options->scope_height * (weapon ? 1.0F : 2.0F);
    scope->quad = (struct quad){pose_facing(position.position, head->position, (float[]){0, 1, 0}),
                                {height_m * (scope->round ? 1 : SCOPE_ASPECT), height_m}};
}
