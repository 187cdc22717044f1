#include "vulkan/queue/hidden_area.h"

#include "base/log.h"
#include "base/options.h"
#include "camera/hidden_area_mesh.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/output.h"

#include <math.h>
#include <string.h>

/* Less would not pay for the mask and for filling the hidden area. */
#define LEAST_FRACTION 0.05f
#define PLAIN_FRAMES_NEEDED 4u
/* In its first frames every game seems to have an obstacle. */
#define OBSTRUCTED_FRAMES_TO_LOG 8u
/* Each secondary command buffer draws its own. */
#define MOST_MASKS 16u
/* The mask begins this far outside the outline, so that filters leave the colour on the outline clean. */
#define GAP_PIXELS 4.0f
/* Reprojection turns a frame by up to two frames' turn, and at the rim a radian is twice the way from the centre. */
#define WIDENING_PER_RAD 4.0f
#define TURN_DECAY 0.9f

static void follow_head(struct hidden_area *hidden, const float orientation[4])
{
    float apart = 0, together = 0;
    for (int i = 0; i < 4; i++) {
        apart = hypotf(apart, orientation[i] - hidden->orientation[i]);
        together = hypotf(together, orientation[i] + hidden->orientation[i]);
    }
    float turn_rad = hidden->plain_frames ? 2 * fminf(apart, together) : 0;
    hidden->turn_rad = fmaxf(turn_rad, TURN_DECAY * hidden->turn_rad);
    memcpy(hidden->orientation, orientation, sizeof hidden->orientation);
}

void hidden_area_latch(struct hidden_area *hidden, struct device *device, const struct ipc_poses *poses)
{
    const struct options *chosen = options();
    if (chosen->hidden_area == HIDDEN_AREA_OFF || !poses->live || poses->cinema || poses->scope != IPC_SCOPE_NONE ||
        multiview_has_one_eye(device) || chosen->check_flat)
        return;
    if (chosen->hidden_area == HIDDEN_AREA_AUTO &&
        (hidden->given_up || game_cache_get(device->objects->game_cache, CACHE_HIDDEN_AREA_SHOWS)))
        return;
    follow_head(hidden, poses->views[0].pose.orientation);
    struct hidden_area_mesh hidden_area_mesh;
    output_hidden_area_mesh(device, &hidden_area_mesh);
    if (!hidden_area_mesh.known)
        return;
    float fov[2][4];
    for (int eye = 0; eye < 2; eye++)
        memcpy(fov[eye], poses->views[eye].fov, sizeof fov[eye]);
    /* Equal bytes are what matters here, not equal values. */
    if (memcmp((char *)&hidden_area_mesh, (char *)&hidden->hidden_area_mesh, sizeof hidden_area_mesh) != 0 ||
        memcmp((char *)fov, (char *)hidden->fov, sizeof fov) != 0) {
        hidden->hidden_area_mesh = hidden_area_mesh;
        memcpy(hidden->fov, fov, sizeof fov);
        hidden->fraction = 0;
        for (int eye = 0; eye < 2; eye++) {
            hidden_area_corners(hidden_area_mesh.reach[eye], fov[eye], hidden->outline.corners[eye]);
            hidden->fraction += hidden_area_fraction(hidden_area_mesh.reach[eye], fov[eye]) / 2;
        }
    }
    hidden->now.for_lenses = hidden->fraction >= LEAST_FRACTION;
    float widening = 1 + WIDENING_PER_RAD * hidden->turn_rad;
    for (int eye = 0; eye < 2; eye++)
        for (int side = 0; side < HIDDEN_AREA_SIDES; side++)
            for (int axis = 0; axis < 2; axis++)
                hidden->widened.corners[eye][side][axis] = widening * hidden->outline.corners[eye][side][axis];
}

static void obstruct(struct hidden_area *hidden, const char *obstacle)
{
    if (options()->hidden_area == HIDDEN_AREA_ON)
        return;
    if (!hidden->now.spreads)
        hidden->now.obstacle = obstacle;
    hidden->now.spreads = true;
}

static bool holds_no_scene(const struct model *model, const struct image *image)
{
    struct image_facts facts = image_facts_of(image);
    return !may_hold_scene(&facts, believed_content(model_image(model, KEY_IMAGE, &facts)));
}

void hidden_area_note_use(struct hidden_area *hidden, const struct model *model, const struct use *use, uint64_t frame)
{
    if (use->kind == USE_WRITE || (use->image && holds_no_scene(model, use->image)))
        return;
    bool old = use->image && use->image->written_frame && use->image->written_frame != frame;
    hidden->now.looks_back |= old;
    if (use->kind == USE_READ_WIDELY)
        obstruct(hidden, "an effect may spread the scene's pixels");
    else if (old)
        obstruct(hidden, "an effect reads an earlier frame");
}

void hidden_area_note_mask(struct hidden_area *hidden, const struct voter *voter, float mask_depth)
{
    struct hidden_progress *now = &hidden->now;
    bool is_scene = voter->pass.has_colour ? voter_is_shown(voter) : voter->pass.depth.id == hidden->world_depth;
    bool upside_down = believed_upside_down(voter->write);
    if (!is_scene || (now->masks && upside_down != now->upside_down))
        now->obstacle = "the game draws a second view, such as a reflection";
    hidden->given_up |= ++now->masks > MOST_MASKS;
    now->upside_down = upside_down;
    now->depth = mask_depth;
}

void hidden_area_fill_block(struct hidden_area *hidden, VkExtent2D drawn, struct eye_block *block)
{
    struct hidden_progress *now = &hidden->now;
    block->hidden_area_mesh = hidden->widened;
    if (!block->stereo || !now->for_lenses || now->obstacle || hidden->plain_frames < PLAIN_FRAMES_NEEDED) {
        now->submitted_masks = now->masks;
        return;
    }
    float scale = 1 + 2 * GAP_PIXELS / (float)MIN(drawn.width, drawn.height);
    block->hidden_area_mesh.mask_scale[0] = scale;
    block->hidden_area_mesh.mask_scale[1] = now->upside_down ? -scale : scale;
    now->hides |= now->masks > now->submitted_masks;
    now->submitted_masks = now->masks;
}

static void log_once(struct hidden_area *hidden)
{
    if (hidden->now.hides && !hidden->logged_hiding) {
        log_info("the %.0f%% of each eye that the lenses hide is not drawn", 100 * (double)hidden->fraction);
        hidden->logged_hiding = true;
    }
    if (hidden->obstructed_frames == OBSTRUCTED_FRAMES_TO_LOG && !hidden->logged_obstacle) {
        log_info("what the lenses hide is drawn for now: %s", hidden->now.obstacle);
        hidden->logged_obstacle = true;
    }
}

void hidden_area_end(struct hidden_area *hidden, struct device *device, const struct solution *solution,
                     struct finished_frame *finished)
{
    struct hidden_progress *now = &hidden->now;
    if (solution->strays)
        obstruct(hidden, "the game keeps a copy of the scene");
    if (solution->placement.bar[0] > 0 || solution->placement.bar[1] > 0)
        obstruct(hidden, "the game shows the scene between bars");
    if (now->for_lenses && finished->link.mode == IPC_MODE_STEREO) {
        hidden->plain_frames = now->obstacle ? 0 : hidden->plain_frames + 1;
        hidden->obstructed_frames = now->obstacle ? hidden->obstructed_frames + 1 : 0;
        log_once(hidden);
    }
    /* The obstacle came too late to lift the mask. */
    if ((now->hides && now->obstacle) || (hidden->hid && now->looks_back && now->obstacle)) {
        finished->withheld = true;
        if (!hidden->given_up)
            log_info("what the lenses hide is drawn from now on: %s", now->obstacle);
        hidden->given_up = true;
        game_cache_add(device->objects->game_cache, CACHE_HIDDEN_AREA_SHOWS, 1);
    }
    finished->masked = hidden->hid = now->hides;
    finished->depth.mask = now->depth;
    device->modes.watches_reads = now->for_lenses;
    device->modes.draws_mask = now->for_lenses && !now->spreads;
    hidden->world_depth = solution->world_depth.id;
    *now = (struct hidden_progress){0};
}
