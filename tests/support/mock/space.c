/* Spaces and poses. The arithmetic is the mock's own, so that it is ground truth for the layer's. */
#include "mock.h"

#include <math.h>

#define EYE_HEIGHT_M 1.6f
#define TRACKED                                                                                                        \
    (XR_SPACE_LOCATION_ORIENTATION_VALID_BIT | XR_SPACE_LOCATION_POSITION_VALID_BIT |                                  \
     XR_SPACE_LOCATION_ORIENTATION_TRACKED_BIT | XR_SPACE_LOCATION_POSITION_TRACKED_BIT)

static const XrReferenceSpaceType reference_types[] = {XR_REFERENCE_SPACE_TYPE_VIEW, XR_REFERENCE_SPACE_TYPE_LOCAL,
                                                       XR_REFERENCE_SPACE_TYPE_STAGE};

static struct located {
    XrSpace space;
    XrTime time;
    XrPosef eyes[2], centre;
} history[1 << 15];
static size_t history_count;

static XrQuaternionf multiply(XrQuaternionf a, XrQuaternionf b)
{
    return (XrQuaternionf){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                           a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                           a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static XrQuaternionf conjugate(XrQuaternionf q)
{
    return (XrQuaternionf){-q.x, -q.y, -q.z, q.w};
}

static XrVector3f rotate(XrQuaternionf q, XrVector3f v)
{
    XrQuaternionf turned = multiply(multiply(q, (XrQuaternionf){v.x, v.y, v.z, 0}), conjugate(q));
    return (XrVector3f){turned.x, turned.y, turned.z};
}

static XrPosef compose(XrPosef parent, XrPosef child)
{
    XrVector3f step = rotate(parent.orientation, child.position);
    return (XrPosef){multiply(parent.orientation, child.orientation),
                     {parent.position.x + step.x, parent.position.y + step.y, parent.position.z + step.z}};
}

static XrPosef invert(XrPosef pose)
{
    XrVector3f back = rotate(conjugate(pose.orientation), pose.position);
    return (XrPosef){conjugate(pose.orientation), {-back.x, -back.y, -back.z}};
}

XrPosef pose_from_degrees(float yaw, float pitch, float roll, XrVector3f position)
{
    const float half = (float)M_PI / 360;
    XrQuaternionf y = {0, sinf(yaw * half), 0, cosf(yaw * half)}, x = {sinf(pitch * half), 0, 0, cosf(pitch * half)};
    XrQuaternionf z = {0, 0, sinf(roll * half), cosf(roll * half)};
    return (XrPosef){multiply(multiply(y, x), z), position};
}

XrPosef head_at(int64_t when_ns)
{
    const struct world *world = &mock.world;
    double seconds = (double)(when_ns - world->head_ns) / SECOND;
    XrPosef head = world->head;
    XrPosef turn = pose_from_degrees((float)fmod(world->turn_deg_per_s * seconds, 720), 0, 0, head.position);
    head.orientation = multiply(turn.orientation, head.orientation);
    head.position.x += (float)(world->move_m_per_s.x * seconds);
    head.position.y += (float)(world->move_m_per_s.y * seconds);
    head.position.z += (float)(world->move_m_per_s.z * seconds);
    return head;
}

static XrPosef head_for(XrTime time)
{
    return head_at(time - XR_EPOCH_NS - mock.world.display_offset_ns);
}

XrResult check_pose(const XrPosef *pose)
{
    const XrQuaternionf *q = &pose->orientation;
    float length = sqrtf(q->x * q->x + q->y * q->y + q->z * q->z + q->w * q->w);
    REQUIRE(fabsf(length - 1) < 1e-4f, XR_ERROR_POSE_INVALID, "pose", "a quaternion of length %g", length);
    REQUIRE(isfinite(pose->position.x + pose->position.y + pose->position.z), XR_ERROR_POSE_INVALID, "pose",
            "a position that is not finite");
    return XR_SUCCESS;
}

void space_recentre(void)
{
    XrPosef head = head_at(now_ns()), before = mock.world.local;
    XrVector3f back = rotate(head.orientation, (XrVector3f){0, 0, 1});
    mock.world.local = pose_from_degrees(atan2f(back.x, back.z) * 180 / (float)M_PI, 0, 0, head.position);
    PUSH_EVENT(XrEventDataReferenceSpaceChangePending, XR_TYPE_EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING, NULL,
               THE_SESSION, XR_REFERENCE_SPACE_TYPE_LOCAL, now_ns() + XR_EPOCH_NS, XR_TRUE,
               compose(invert(before), mock.world.local));
}

/* False when the space is not tracked. */
static bool space_in_world(const struct space *space, XrTime time, XrPosef *pose)
{
    XrPosef origin = mock.world.local;
    bool tracked = true;
    if (space->type == XR_REFERENCE_SPACE_TYPE_VIEW) {
        origin = head_for(time);
        tracked = mock.world.tracked;
    } else if (space->type == XR_REFERENCE_SPACE_TYPE_STAGE) {
        origin = (XrPosef){{0, 0, 0, 1}, {0, -EYE_HEIGHT_M, 0}};
    } else if (!space->type) {
        int hand = input_pose_hand(space->action, space->subaction);
        tracked = hand >= 0;
        origin = mock.world.hands[hand > 0];
    }
    *pose = compose(origin, space->offset);
    return tracked;
}

void spaces_reset(void)
{
    memset(mock.spaces, 0, sizeof(mock.spaces));
    history_count = 0;
}

static XrResult space_create(struct space wanted, XrSpace *handle)
{
    TRY(check_pose(&wanted.offset));
    struct space *space = ADD(mock.spaces);
    REQUIRE(space, XR_ERROR_LIMIT_REACHED, "limit", "spaces are leaking");
    *space = wanted;
    *handle = HANDLE(XrSpace, space);
    return XR_SUCCESS;
}

XrResult mock_xrEnumerateReferenceSpaces(XrSession session, uint32_t capacity, uint32_t *count,
                                         XrReferenceSpaceType *types)
{
    ENTER_SESSION(session);
    return enumerate_copy(capacity, count, types, reference_types, COUNT_OF(reference_types), sizeof(*types));
}

XrResult mock_xrCreateReferenceSpace(XrSession session, const XrReferenceSpaceCreateInfo *info, XrSpace *space)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_REFERENCE_SPACE_CREATE_INFO);
    XrReferenceSpaceType type = info->referenceSpaceType;
    REQUIRE(type >= XR_REFERENCE_SPACE_TYPE_VIEW && type <= XR_REFERENCE_SPACE_TYPE_STAGE,
            XR_ERROR_REFERENCE_SPACE_UNSUPPORTED, "space", "reference space %d is not listed", type);
    return space_create((struct space){.live = true, .type = type, .offset = info->poseInReferenceSpace}, space);
}

XrResult mock_xrCreateActionSpace(XrSession session, const XrActionSpaceCreateInfo *info, XrSpace *space)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_ACTION_SPACE_CREATE_INFO);
    TRY(input_check_pose_action(info->action, info->subactionPath));
    return space_create((struct space){true, 0, info->action, info->subactionPath, info->poseInActionSpace}, space);
}

XrResult mock_xrGetReferenceSpaceBoundsRect(XrSession session, XrReferenceSpaceType type, XrExtent2Df *bounds)
{
    (void)type;
    ENTER_SESSION(session);
    *bounds = (XrExtent2Df){0};
    return XR_SPACE_BOUNDS_UNAVAILABLE;
}

XrResult mock_xrDestroySpace(XrSpace handle)
{
    ENTER();
    struct space *space = FIND(mock.spaces, handle);
    REQUIRE(space, XR_ERROR_HANDLE_INVALID, "handle", "not a live space");
    space->live = false;
    return XR_SUCCESS;
}

XrResult mock_xrLocateSpace(XrSpace handle, XrSpace base_handle, XrTime time, XrSpaceLocation *location)
{
    ENTER_SESSION(THE_SESSION);
    const struct space *space = FIND(mock.spaces, handle), *base = FIND(mock.spaces, base_handle);
    REQUIRE(space && base, XR_ERROR_HANDLE_INVALID, "handle", "not a live space");
    REQUIRE_TYPE(location, XR_TYPE_SPACE_LOCATION);
    TRY(check_time(time));
    XrPosef pose, base_pose;
    bool tracked = space_in_world(space, time, &pose) && space_in_world(base, time, &base_pose);
    location->locationFlags = tracked ? TRACKED : 0;
    /* An untracked pose is undefined, so it is made useless. */
    location->pose = tracked ? compose(invert(base_pose), pose) : (XrPosef){0};
    for (XrBaseOutStructure *next = location->next; next; next = next->next)
        if (next->type == XR_TYPE_SPACE_VELOCITY)
            ((XrSpaceVelocity *)next)->velocityFlags = 0;
    return XR_SUCCESS;
}

static bool same_pose(const XrPosef *a, const XrPosef *b)
{
    /* Loose enough for an app that normalises the quaternion again. */
    const XrQuaternionf *p = &a->orientation, *q = &b->orientation;
    return fabsf(p->x - q->x) + fabsf(p->y - q->y) + fabsf(p->z - q->z) + fabsf(p->w - q->w) +
               fabsf(a->position.x - b->position.x) + fabsf(a->position.y - b->position.y) +
               fabsf(a->position.z - b->position.z) <
           1e-5f;
}

bool views_were_located(XrSpace space, const XrPosef *left, const XrPosef *right, XrTime *time)
{
    for (size_t age = 1; age <= MIN(history_count, COUNT_OF(history)); age++) {
        const struct located *old = &history[(history_count - age) % COUNT_OF(history)];
        if (old->space == space && ((same_pose(left, &old->eyes[0]) && same_pose(right, &old->eyes[1])) ||
                                    (same_pose(left, &old->centre) && same_pose(right, &old->centre)))) {
            *time = old->time;
            return true;
        }
    }
    return false;
}

XrResult mock_xrLocateViews(XrSession session, const XrViewLocateInfo *info, XrViewState *state, uint32_t capacity,
                            uint32_t *count, XrView *views)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_VIEW_LOCATE_INFO);
    REQUIRE_TYPE(state, XR_TYPE_VIEW_STATE);
    TRY(check_view_type(info->viewConfigurationType));
    TRY(check_time(info->displayTime));
    const struct space *base = FIND(mock.spaces, info->space);
    REQUIRE(base, XR_ERROR_HANDLE_INVALID, "handle", "not a live space");
    TRY(enumerate(capacity, count, views, 2));
    if (!capacity)
        return XR_SUCCESS;
    const struct world *world = &mock.world;
    XrPosef base_pose;
    bool tracked = space_in_world(base, info->displayTime, &base_pose) && world->tracked;
    struct located located = {info->space, info->displayTime,
                              .centre = compose(invert(base_pose), head_for(info->displayTime))};
    for (int eye = 0; eye < 2; eye++) {
        float side = eye ? 1 : -1;
        const XrFovf *fov = &world->left_fov;
        REQUIRE_TYPE(&views[eye], XR_TYPE_VIEW);
        located.eyes[eye] = compose(
            located.centre, pose_from_degrees(-side * world->cant_deg, 0, 0, (XrVector3f){side * world->ipd_m / 2}));
        views[eye].pose = tracked ? located.eyes[eye] : (XrPosef){0};
        views[eye].fov = eye ? (XrFovf){-fov->angleRight, -fov->angleLeft, fov->angleUp, fov->angleDown} : *fov;
    }
    state->viewStateFlags = tracked ? TRACKED : 0;
    if (tracked)
        history[history_count++ % COUNT_OF(history)] = located;
    return XR_SUCCESS;
}
