/* Tells the game what the lenses cannot show, from XR_KHR_visibility_mask. */
#pragma once

#include "base/view.h"
#include "compositor/session.h"

/* Each refresh, with the eyes as located. It asks the runtime only at first and after a change. */
void visibility_mask_follow(struct session *session, const struct view views[2]);
