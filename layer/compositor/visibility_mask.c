#include "compositor/visibility_mask.h"

#include "camera/hidden_area_mesh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Real masks have some hundreds. */
#define MOST_INDICES 12288u
/* An eye tracker may move the field of view a little at each refresh; the outline's margin covers that. */
#define FOV_TOLERANCE_RAD 0.005F

static bool read_outline(const struct session *session, PFN_xrGetVisibilityMaskKHR get, uint32_t eye,
                         float reach[HIDDEN_AREA_SIDES])
{
    const XrVisibilityMaskTypeKHR type = XR_VISIBILITY_MASK_TYPE_HIDDEN_TRIANGLE_MESH_KHR;
    XrVisibilityMaskKHR mask = {XR_TYPE_VISIBILITY_MASK_KHR};
    if (XR_FAILED(get(session->handle, RUNTIME_VIEWS, eye, type, &mask)) || !mask.indexCountOutput ||
        !mask.vertexCountOutput || mask.indexCountOutput > MOST_INDICES || mask.vertexCountOutput > MOST_INDICES)
        return false;
    mask.vertexCapacityInput = mask.vertexCountOutput;
    mask.indexCapacityInput = mask.indexCountOutput;
    mask.vertices = calloc(mask.vertexCapacityInput, sizeof *mask.vertices);
    mask.indices = calloc(mask.indexCapacityInput, sizeof *mask.indices);
    bool read = mask.vertices && mask.indices && XR_SUCCEEDED(get(session->handle, RUNTIME_VIEWS, eye, type, &mask)) &&
                hidden_area_from_triangles((const float(*)[2])mask.vertices, mask.vertexCountOutput, mask.indices,
                                           mask.indexCountOutput, session->lens_fov[eye], reach);
    free(mask.vertices);
    free(mask.indices);
    return read;
}

void visibility_mask_follow(struct session *session, const struct view views[2])
{
    bool changed = false;
    for (int i = 0; i < 8; i++)
        changed |= fabsf(views[i / 4].fov[i % 4] - session->lens_fov[i / 4][i % 4]) > FOV_TOLERANCE_RAD;
    if (!changed)
        return;
    PFN_xrGetVisibilityMaskKHR get = runtime_has(session->runtime, XR_KHR_VISIBILITY_MASK_EXTENSION_NAME)
                                         ? RUNTIME_FUNCTION(session->runtime, xrGetVisibilityMaskKHR)
                                         : NULL;
    struct hidden_area_mesh hidden_area_mesh = {get != NULL};
    for (uint32_t eye = 0; eye < 2; eye++) {
        memcpy(session->lens_fov[eye], views[eye].fov, sizeof views[eye].fov);
        hidden_area_mesh.known = hidden_area_mesh.known && read_outline(session, get, eye, hidden_area_mesh.reach[eye]);
    }
    ipc_write(session->link, IPC_CHANNEL_HIDDEN_AREA, &hidden_area_mesh, sizeof hidden_area_mesh);
}
