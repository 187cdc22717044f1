#include "vulkan/submit/hidden_area.h"

#include "base/log.h"
#include "base/options.h"
#include "stereo/outline.h"
#include "vulkan/output.h"

#include <string.h>

/* Less would not pay for the mask and for filling the rim. */
#define LEAST_SHARE 0.05f
/* Each mishap costs a frame, and makes the wait eight times as long. */
#define FIRST_WAIT_FRAMES 4u
#define MOST_MISHAPS 6u
/* Each secondary command buffer draws its own. */
#define MOST_MASKS 16u
/* The mask begins this far outside the outline, so that filters leave the colour on the outline clean. */
#define GAP_PIXELS 4.0f

void hidden_area_latch(struct hidden_area *hidden, struct device *device, const struct link_poses *poses)
{
    const struct options *chosen = options();
    if (chosen->hidden_area == HIDDEN_AREA_OFF || !poses->live || poses->cinema || poses->scope != LINK_SCOPE_NONE ||
        eye_count(device) < 2 || chosen->check_flat)
        return;
    struct lenses lenses;
    output_lenses(device, &lenses);
    if (!lenses.known)
        return;
    float fov[2][4];
    for (int eye = 0; eye < 2; eye++)
        memcpy(fov[eye], poses->views[eye].fov, sizeof fov[eye]);
    /* Equal bytes are what matters here, not equal values. */
    if (memcmp((char *)&lenses, (char *)&hidden->lenses, sizeof lenses) != 0 ||
        memcmp((char *)fov, (char *)hidden->fov, sizeof fov) != 0) {
        hidden->lenses = lenses;
        memcpy(hidden->fov, fov, sizeof fov);
        hidden->share = 0;
        for (int eye = 0; eye < 2; eye++) {
            outline_corners(lenses.reach[eye], fov[eye], hidden->outline.corners[eye]);
            hidden->share += outline_hidden_share(lenses.reach[eye], fov[eye]) / 2;
        }
    }
    hidden->now.for_lenses = hidden->share >= LEAST_SHARE;
}

static void obstruct(struct hidden_area *hidden, const char *obstacle)
{
    if (options()->hidden_area == HIDDEN_AREA_ON)
        return;
    hidden->now.obstacle = obstacle;
    hidden->now.spreads = true;
}

void hidden_area_note_use(struct hidden_area *hidden, const struct use *use, uint64_t frame)
{
    if (use->kind == USE_WRITE || (use->image && use->image->content == CONTENT_FLAT))
        return;
    if (use->kind == USE_READ_WIDELY)
        obstruct(hidden, "an effect may spread the scene's pixels");
    else if (use->image && use->image->written_frame && use->image->written_frame != frame)
        obstruct(hidden, "an effect reads an earlier frame");
}

void hidden_area_note_mask(struct hidden_area *hidden, const struct image *colour, const struct image *depth,
                           float mask_depth, uint64_t frame)
{
    struct hidden_progress *now = &hidden->now;
    bool is_scene = colour ? colour->is_swapchain || colour->shown_frame + 1 >= frame
                           : depth && depth->handle == hidden->world_depth;
    bool upside_down = colour ? colour->upside_down : depth && depth->upside_down;
    if (!is_scene || (now->masks && upside_down != now->upside_down))
        now->obstacle = "the game draws a second view, such as a reflection";
    if (++now->masks > MOST_MASKS)
        hidden->mishaps = MOST_MISHAPS;
    now->upside_down = upside_down;
    now->depth = mask_depth;
}

void hidden_area_fill_block(struct hidden_area *hidden, VkExtent2D drawn, struct eye_block *block)
{
    struct hidden_progress *now = &hidden->now;
    block->lenses = hidden->outline;
    if (!block->stereo || !now->for_lenses || now->obstacle ||
        hidden->plain_frames < FIRST_WAIT_FRAMES << 3 * hidden->mishaps) {
        now->submitted_masks = now->masks;
        return;
    }
    float scale = 1 + 2 * GAP_PIXELS / (float)MIN(drawn.width, drawn.height);
    block->lenses.mask_scale[0] = scale;
    block->lenses.mask_scale[1] = now->upside_down ? -scale : scale;
    now->hides |= now->masks > now->submitted_masks;
    now->submitted_masks = now->masks;
}

static void log_change(struct hidden_area *hidden)
{
    static const char hiding[] = "";
    const char *state = hidden->now.obstacle ? hidden->now.obstacle : hidden->now.hides ? hiding : hidden->logged;
    /* In its first frames every game seems to have an obstacle, and some come and go. */
    if (state == hidden->logged || (state != hiding && hidden->logged != hiding && hidden->logged))
        return;
    if (state == hiding)
        log_info("the %.0f%% of each eye that the lenses hide is not drawn", 100 * (double)hidden->share);
    else
        log_info("what the lenses hide is drawn for now: %s", state);
    hidden->logged = state;
}

void hidden_area_end(struct hidden_area *hidden, struct device *device, bool strays, VkImage world_depth,
                     struct finished_frame *finished)
{
    struct hidden_progress *now = &hidden->now;
    if (strays)
        obstruct(hidden, "the game keeps a copy of the scene");
    if (now->for_lenses && finished->link.mode == LINK_MODE_STEREO) {
        log_change(hidden);
        hidden->plain_frames = now->obstacle ? 0 : hidden->plain_frames + 1;
    }
    if (now->hides && (now->obstacle || finished->link.mode != LINK_MODE_STEREO)) {
        finished->withheld = true;
        hidden->mishaps = MIN(hidden->mishaps + 1, MOST_MISHAPS);
    }
    finished->masked = now->hides;
    finished->depth.mask = now->depth;
    device->objects->watches_reads = now->for_lenses && hidden->mishaps < MOST_MISHAPS;
    device->objects->draws_mask = device->objects->watches_reads && !now->spreads;
    hidden->world_depth = world_depth;
    *now = (struct hidden_progress){0};
}
