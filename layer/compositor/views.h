/* Between OpenXR's views and ours. */
#pragma once

#include "base/view.h"

#include <openxr/openxr.h>
#include <stdbool.h>

/* Takes what is valid of `located`. Without a position, the head turns where it last was. False, with nothing changed,
 * if there is no orientation or a number makes no sense. */
bool views_update(struct view views[2], const XrView located[2], XrViewStateFlags flags);

/* Makes both the same: one view from between the eyes that takes in all that either sees. */
void views_merge(struct view views[2]);
/* The same, but each stays where it is. */
void views_align(struct view views[2]);

/* With a unit quaternion: SteamVR rejects a whole frame for any other. One that is unit already keeps its bits. */
XrPosef pose_to_xr(const struct pose *pose);
