/* Follows passes, clears and transfers. Draws are in classify.c. */
#include "classify/recorded.h"

#include "base/util.h"
#include "classify/guess.h"
#include "classify/pass_context.h"

static const struct recorded_image *find(const struct classifier *classifier, uint32_t id)
{
    const struct recorded_image *image = &classifier->recorded[id % RECORDED_IMAGES];
    return id && classifier->recorded_bits >> id % RECORDED_IMAGES & 1 && image->id == id ? image : NULL;
}

static void record(struct classifier *classifier, struct recorded_image image)
{
    if (!image.id)
        return;
    /* A clear of what is clear already begins nothing new. */
    const struct recorded_image *before = find(classifier, image.id);
    image.clears = before ? before->clears : 0;
    if (image.cleared && !(before && before->cleared) && image.clears < UINT8_MAX)
        image.clears++;
    classifier->recorded[image.id % RECORDED_IMAGES] = image;
    classifier->recorded_bits |= 1ull << image.id % RECORDED_IMAGES;
}

static uint32_t belief_on_reading(const struct model *model, const struct image_facts *image, uint64_t shader)
{
    uint32_t belief = image->id ? model_get(model, image_key(KEY_READ, image, shader)) : 0;
    return belief ? belief : model_image(model, KEY_IMAGE, image);
}

enum content recorded_content(const struct classifier *classifier, const struct image_facts *image, uint64_t shader)
{
    const struct recorded_image *recorded = find(classifier, image->id);
    if (!recorded)
        return believed_content(belief_on_reading(classifier->model, image, shader));
    /* A blended draw counts as 2D here until the model has seen its matrix. */
    return recorded->content > CONTENT_FLAT ? recorded->content : MAX(recorded->content, recorded->believed_content);
}

/* What the world's shaders store is measured from the game's camera, unlike the depth buffer. */
static bool is_drawn_depth(const struct classifier *classifier, const struct image_facts *image, uint64_t shader)
{
    if (!may_be_drawn_depth(image))
        return false;
    const struct recorded_image *recorded = find(classifier, image->id);
    return recorded ? !recorded->derived : !(belief_on_reading(classifier->model, image, shader) & BELIEF_DERIVED);
}

static void add_read(const struct classifier *classifier, uint64_t shader, const struct access_facts *access,
                     struct sources *sources)
{
    const struct image_facts *image = &access->image;
    enum content content = recorded_content(classifier, image, shader);
    if (access->kind == ACCESS_READ_DEPTH && is_drawn_depth(classifier, image, shader))
        sources->drawn_depths |= 1u << access->index % 32;
    if (content == CONTENT_OTHER_VIEW && image->traits & TRAIT_EYES)
        sources->other_view = image;
    if (!may_hold_scene(image, content))
        return;
    sources->reads_scene = true;
    if (image->traits & TRAIT_EYES && (!sources->scene || is_better_source(image, sources->scene))) {
        sources->scene = image;
        sources->scene_index = access->index % 32;
    }
}

uint8_t classify_access(const struct classifier *classifier, const struct pass_facts *pass, uint64_t shader,
                        const struct access_facts *access)
{
    const struct image_facts *image = &access->image;
    return guess_of_access(pass, access, recorded_content(classifier, image, shader),
                           !is_drawn_depth(classifier, image, shader));
}

static void add_guess(const struct classifier *classifier, const struct access_facts *access, struct sources *sources)
{
    uint8_t guess = access->guess;
    if (access->kind == ACCESS_WRITE) {
        sources->writes_eyes |= (guess & GUESS_EYES) != 0;
        return;
    }
    if (guess & GUESS_DRAWN_DEPTH)
        sources->drawn_depths |= 1u << access->index % 32;
    if (guess & GUESS_OTHER_VIEW)
        sources->other_view = &classifier->pass.colour;
    sources->scene_in_array |= (guess & GUESS_EITHER) == GUESS_EITHER;
    sources->reads_scene |= (guess & GUESS_EITHER) == GUESS_SCENE;
    if (guess & GUESS_PICTURE && guess & GUESS_EYES) {
        sources->scene = guessed_image();
        sources->scene_index = access->index % 32;
    }
}

struct sources recorded_sources(struct classifier *classifier, uint64_t shader, const struct accesses *accesses)
{
    struct sources sources = {0};
    for (const struct access_facts *access = accesses->all; access < accesses->all + accesses->count; access++) {
        const struct image_facts *image = &access->image;
        if (access->unseen) {
            add_guess(classifier, access, &sources);
        } else if (access->kind == ACCESS_ATTACHMENT) {
            sources.reads_scene = true;
        } else if (access->kind == ACCESS_ARRAY) {
            sources.scene_in_array |= !image->id || may_hold_scene(image, recorded_content(classifier, image, shader));
        } else if (access->kind == ACCESS_WRITE) {
            sources.writes_eyes |= image->id != 0;
        } else {
            add_read(classifier, shader, access, &sources);
        }
    }
    for (const struct access_facts *access = accesses->all; access < accesses->all + accesses->count; access++)
        if (access->kind == ACCESS_WRITE && !access->unseen &&
            store_puts_scene(&access->image, sources.reads_scene || sources.scene_in_array))
            record(classifier, (struct recorded_image){access->image.id, CONTENT_SCENE, .derived = true});
    return sources;
}

bool classify_follows(const struct classifier *classifier, const struct image_facts *image, uint64_t shader)
{
    return image->traits & TRAIT_SCALED || recorded_content(classifier, image, shader) > CONTENT_FLAT;
}

void recorded_open_write(struct classifier *classifier, const struct draw_facts *first, struct verdict *verdict)
{
    if (classifier->has_write)
        return;
    const struct image_facts *target = pass_target(&classifier->pass);
    classifier->has_write = true;
    const struct recorded_image *recorded = find(classifier, target->id);
    struct recorded_image image = recorded ? *recorded : (struct recorded_image){target->id};
    verdict->opens_write = true;
    verdict->target_clears = image.clears;
    classifier->write = model_write(classifier->model, write_key_of(&classifier->pass, first, verdict), target);
    image.cleared = false;
    /* Depth holds no picture, flat or not. */
    if (classifier->pass.has_colour)
        image.believed_content = (uint8_t)believed_content(classifier->write);
    record(classifier, image);
}

void recorded_put(struct classifier *classifier, enum content content, bool derived)
{
    const struct pass_facts *pass = &classifier->pass;
    const struct recorded_image *recorded = find(classifier, pass->colour.id);
    struct recorded_image image = recorded ? *recorded : (struct recorded_image){pass->colour.id};
    image.content = (uint8_t)content_after_draw(&pass->colour, image.content, content);
    image.derived |= derived;
    for (size_t i = 0; i < OTHER_ATTACHMENTS && pass->others[i]; i++)
        record(classifier,
               (struct recorded_image){pass->others[i], image.content, image.believed_content, false, image.derived});
    record(classifier, image);
}

void classify_begin(struct classifier *classifier)
{
    classifier->pass = (struct pass_facts){0};
    classifier->has_content = false;
    classifier->recorded_bits = 0;
}

static bool was_cleared(const struct classifier *classifier, const struct image_facts *image)
{
    const struct recorded_image *recorded = find(classifier, image->id);
    return recorded && recorded->cleared;
}

/* Notes what the pass finds in its colour attachment, and returns whether that may be 3D. */
static bool enter_colour(struct classifier *classifier, const struct pass_facts *pass)
{
    const struct image_facts *colour = &pass->colour;
    if (!colour->id)
        return false;
    if (!pass->loads_colour || was_cleared(classifier, colour)) {
        record(classifier, (struct recorded_image){colour->id, .cleared = true});
        return false;
    }
    enum content content = recorded_content(classifier, colour, 0);
    if (!find(classifier, colour->id))
        record(classifier,
               (struct recorded_image){colour->id, .believed_content = (uint8_t)content,
                                       .derived = belief_on_reading(classifier->model, colour, 0) & BELIEF_DERIVED});
    /* What a swapchain's image held in the last frame says nothing of this one. */
    return colour->traits & TRAIT_SWAPCHAIN || content == CONTENT_UNKNOWN || content == CONTENT_SCENE;
}

void classify_pass(struct classifier *classifier, const struct pass_facts *pass)
{
    if (!pass->is_next_subpass)
        classifier->has_content = classifier->has_hud = false;
    if (!pass->is_next_subpass || pass->colour.id != classifier->pass.colour.id)
        classifier->has_content = enter_colour(classifier, pass);
    classifier->pass = *pass;
    /* Half-size targets hold effects, unless the world is no larger. */
    if (pass->is_reduced && pass->width != classifier->model->state.modes.world_width)
        classifier->pass.can_hold_hud = false;
    classifier->has_write = false;
    classifier->awaits_context = pass->resumes;
    classifier->has_old_depth = pass->loads_depth && !was_cleared(classifier, &pass->depth);
    classifier->over_cleared_depth = classifier->has_content && !classifier->has_old_depth;
    classifier->has_other_camera = model_image(classifier->model, KEY_CAMERA, &pass->depth) & BELIEF_OTHER_CAMERA;
    record(classifier, (struct recorded_image){pass->depth.id});
}

static void clear_whole(struct classifier *classifier, const struct clear_facts *clear)
{
    if (clear->depth) {
        classifier->has_old_depth = false;
        classifier->over_cleared_depth = classifier->has_content;
    }
    if (clear->colour) {
        classifier->has_content = classifier->over_cleared_depth = classifier->has_write = false;
        record(classifier, (struct recorded_image){classifier->pass.colour.id, .cleared = true});
    }
}

struct verdict classify_clear(struct classifier *classifier, const struct clear_facts *clear)
{
    struct verdict verdict = {0};
    pass_context_resume(classifier, NULL);
    /* The HUD has depth and stencil of its own, which follow the game's. */
    verdict.to_hud = classifier->pass.can_hold_hud && !clear->colour;
    if (!clear->small) {
        clear_whole(classifier, clear);
        return verdict;
    }
    if (clear->colour)
        recorded_open_write(classifier, NULL, &verdict);
    bool is_over_scene = classifier->has_content && classifier->model->state.modes.showing_stereo;
    bool is_finished =
        !classifier->has_write || !(believed_dead_end(classifier->write) || classifier->write & BELIEF_IN_PROGRESS);
    verdict.hud_only = classifier->pass.can_hold_hud && is_over_scene && is_finished;
    verdict.to_hud |= verdict.hud_only;
    classifier->has_hud |= verdict.hud_only && clear->colour;
    return verdict;
}

void classify_secondary(struct classifier *classifier, const struct classifier *secondary)
{
    for (uint32_t i = 0; i < RECORDED_IMAGES; i++)
        if (secondary->recorded_bits >> i & 1)
            record(classifier, secondary->recorded[i]);
}

bool classify_turns_hud(const struct classifier *classifier)
{
    return classifier->model->state.modes.mixed_hud && classifier->has_write && believed_upside_down(classifier->write);
}

struct verdict classify_dispatch(struct classifier *classifier, const struct dispatch_facts *dispatch,
                                 const struct accesses *accesses)
{
    struct sources sources = recorded_sources(classifier, dispatch->shader, accesses);
    struct verdict verdict = {.role = SPIRV_ROLE_WORLD, .drawn_depths = sources.drawn_depths};
    if (dispatch->role == SPIRV_ROLE_STILL) {
        verdict.role = SPIRV_ROLE_STILL;
        verdict.reason = REASON_PROFILE;
    } else if (sources.writes_eyes) {
        verdict.role = SPIRV_ROLE_FULLSCREEN;
        verdict.per_eye = true;
        uint32_t edges = sources.scene ? model_get(classifier->model, like_dispatches_key(dispatch->shader)) : 0;
        verdict.asks = edges & BELIEF_UNANSWERED || (edges && classifier->model->state.modes.asks_again);
        verdict.asked_image = verdict.asks ? sources.scene_index : 0;
    }
    return verdict;
}

enum content classify_transfer(struct classifier *classifier, const struct transfer_facts *transfer)
{
    const struct image_facts *to = &transfer->to;
    enum content content =
        content_after_transfer(transfer, recorded_content(classifier, &transfer->from, 0),
                               transfer->whole ? CONTENT_UNKNOWN : recorded_content(classifier, to, 0));
    const struct recorded_image *source = find(classifier, transfer->from.id);
    record(classifier, (struct recorded_image){to->id, (uint8_t)content,
                                               .cleared = transfer->source == SOURCE_NOTHING && transfer->whole,
                                               .derived = source && source->derived});
    return content;
}
