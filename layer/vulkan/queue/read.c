/* Reads command buffers as they are submitted, when their uniforms are final. */
#include "base/log.h"
#include "base/options.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/query.h"
#include "vulkan/core/give_up.h"
#include "vulkan/queue/frame_state.h"

/* Bounds the time that a frame with very many command buffers spends here. */
#define MAX_SAMPLES_IN_FRAME 96
/* After a fault, stereo returns only once it has stayed away this long, so that the image does not flicker. */
#define FAULT_FRAMES 30

struct reading {
    struct device *device;
    struct frame *frame;
    struct preparation *preparation;
    struct image *colour, *depth; /* of the current pass */
    const struct sample *sample;
    const struct unsettled_images *unsettled; /* of the next draw or dispatch */
    uint32_t elements[SPIRV_MAX_IMAGES];
};

static bool read_uniform(void *context, uint32_t set, uint32_t binding, uint32_t element, uint64_t offset, void *bytes,
                         size_t size)
{
    const struct reading *reading = context;
    return bindings_read(reading->device, &reading->sample->bindings, set, binding, element, offset, bytes, size,
                         reading->frame->number);
}

/* What the next run's choice of layers, and the recordings until the frame is solved, can use at once. */
static void note_reading(struct reading *reading, const struct sample *sample, enum sample_view view)
{
    if (view == VIEW_LIKE_WORLD)
        reading->preparation->needs_eyes = true;
    /* A shadow map can have the window's size. */
    if (view == VIEW_2D && sample->taken_for_3d && !reading->colour)
        image_note_use(reading->device, reading->depth, USE_SAME_IN_BOTH_EYES);
    if (view == VIEW_2D && sample->taken_for_3d && reading->colour)
        pipeline_classify_always(sample->pipeline);
    if (view == VIEW_PERSPECTIVE && sample->writes_depth)
        image_note_use(reading->device, reading->depth, USE_PER_EYE);
    if (view == VIEW_PERSPECTIVE && reading->colour)
        reading->colour->has_had_scene = true;
}

static void read_sample(struct reading *reading, const struct sample *sample)
{
    struct frame *frame = reading->frame;
    struct voter *voter = &frame->solver.voter;
    const struct pipeline_facts *pipeline = &sample->pipeline->facts;
    /* Past the limit, only draws that stand for many are still worth their time. */
    bool is_minor = !pipeline->has_camera && sample->weight * MAX_SAMPLES_IN_FRAME < voter->world_weight;
    if (++frame->now.samples > MAX_SAMPLES_IN_FRAME && is_minor)
        return;
    struct spirv_matrices matrices = {0};
    struct spirv_uniforms uniforms = {read_uniform, reading, sample->instance.value};
    reading->sample = sample;
    /* Where the GPU makes its own draws, any instance is likely to have the world's camera. */
    bool guessed =
        sample->instance.buffer && !buffer_read(reading->device, sample->instance.buffer, sample->instance.offset,
                                                &uniforms.instance, sizeof uniforms.instance, frame->number);
    if (!spirv_evaluate(pipeline->position->analysis, &uniforms, &matrices)) {
        if (sample->taken_for_3d)
            frame->now.lost_vote = (struct lost_vote){pipeline->position->hash,
                                                      "its matrices could not be read in a frame that had no camera"};
        return;
    }
    struct sample_facts facts = {
        .pipeline = sample->pipeline->hash,
        .draw_count = sample->weight,
        .viewport = {sample->viewport.width, sample->viewport.height},
        .weapon_sign = sample->weapon_sign,
        .depth_from_minus_one = sample->depth_from_minus_one,
        .writes_depth = sample->writes_depth,
        .taken_for_3d = sample->taken_for_3d,
        .guessed = guessed,
        .named = pipeline->has_camera,
        .abstains = !pipeline->has_camera && options()->shaders_camera.count,
    };
    if (facts.abstains && !frame->now.lost_vote.why && !stereo_is_2d(&matrices))
        frame->now.lost_vote =
            (struct lost_vote){NO_SHADER, "a frame with 3D had no camera, as no shader in `shaders_camera` gave one"};
    voter->signature = frame->block.stereo ? frame->block.cameras[0].signature : NULL;
    const struct sample_reading read = solver_add_sample(&frame->solver, facts, &matrices);
    note_reading(reading, sample, read.view);
    depth_frame_note_sample(frame, sample, &voter->pass, &read);
}

static void show_flat(struct frame *frame, const char *fault)
{
    if (fault != frame->logged_fault)
        log_warn("showing the game on the flat screen: %s", fault);
    frame->logged_fault = fault;
    frame->fault_until = frame->number + FAULT_FRAMES;
}

void frame_fault(struct frame *frame, const char *fault)
{
    frame->now.has_fault = true;
    show_flat(frame, fault);
}

static void read_eye_fault(struct device *device, const char *fault)
{
    struct frame *frame = device->frame;
    if (method_rung(device) != RUNG_GEOMETRY)
        return;
    frame->now.has_eye_fault = true;
    show_flat(frame, fault);
}

static void read_hud(struct reading *reading, const struct event *event)
{
    struct frame *frame = reading->frame;
    struct render_size *render_size = event->hud.render_size;
    bool wiped = render_size->hud_wiped_frame && render_size->hud_wiped_frame == render_size->hud_cleared_frame;
    if (render_size->hud_cleared_frame != frame->number && (!wiped || event->hud.is_unkept))
        reading->preparation->hud = render_size;
    render_size->hud_cleared_frame = frame->number;

    frame->now.has_hud = true;
    frame->now.hud_linear = event->hud.linear;
    frame->now.hud_multisampled |= event->hud.multisampled;
}

static void note_written(const struct frame *frame, struct image *image)
{
    if (!image)
        return;
    image->written_frame = frame->number;
    image->resolution_step = (uint8_t)frame->dynamic_resolution.resolution_step;
}

static void read_use(struct frame *frame, const struct use *use)
{
    hidden_area_note_use(&frame->hidden, &frame->solver.model, use, frame->number);
    if (use->kind == USE_WRITE)
        note_written(frame, use->image);
    else if (use->image)
        dynamic_resolution_note_read(&frame->dynamic_resolution, use->image->resolution_step);
}

static void read_pass(struct reading *reading, struct image *colour, struct image *depth, bool is_main)
{
    const struct image *any = colour ? colour : depth;
    struct render_size *render_size = any ? any->render_size : NULL;
    reading->colour = colour;
    reading->depth = depth;
    note_written(reading->frame, colour);
    note_written(reading->frame, depth);
    if (depth)
        solver_name_depth(&reading->frame->solver, depth);
    if (!reading->preparation->render_size)
        reading->preparation->render_size = render_size;
    if (is_main && !reading->preparation->main_size)
        reading->preparation->main_size = render_size;
}

/* What the recording would have noted, had it seen the image. */
static void note_unseen(struct reading *reading, struct image *image, bool written)
{
    if (reading->unsettled->notes_uses && image_is_scaled(image))
        read_use(reading->frame, &(struct use){image, written ? USE_WRITE : USE_READ_WIDELY});
    if (!written)
        return;
    image_note_use(reading->device, image, USE_PER_EYE);
    if (!reading->unsettled->pipeline->compute)
        return;
    if (image->is_swapchain)
        image->has_had_scene = true;
    if (image_is_scaled(image))
        read_pass(reading, image, NULL, false);
}

static void read_fact(struct reading *reading, const struct fact *fact)
{
    if (fact->kind != FACT_ACCESS || !fact->access.guess || !reading->unsettled) {
        solver_add(&reading->frame->solver, fact);
        return;
    }
    struct fact settled = *fact;
    struct access_facts *access = &settled.access;
    struct image *unseen =
        bound_images_settle(reading->device, reading->unsettled, reading->elements[access->index], access);
    if (unseen)
        note_unseen(reading, unseen, access->kind == ACCESS_WRITE);
    if (access->unseen || access->image.id)
        solver_add(&reading->frame->solver, &settled);
}

static void read_events(struct reading *reading, const struct command_buffer *cmd)
{
    if (cmd->uses_resolution_step)
        dynamic_resolution_note_commands(&reading->frame->dynamic_resolution, cmd->resolution_step);
    for (const struct event *event = cmd->events; event; event = event->next) {
        switch (event->kind) {
        case EVENT_FACT:
            read_fact(reading, &event->fact);
            break;
        case EVENT_UNSETTLED:
            reading->unsettled = &event->unsettled;
            bound_images_locate(reading->device, reading->unsettled, reading->frame->number, reading->elements);
            break;
        case EVENT_UPLOAD:
            buffer_note_upload(reading->device, &event->upload, reading->frame->number);
            break;
        case EVENT_PASS:
            read_pass(reading, event->pass.colour, event->pass.depth, event->pass.is_main);
            break;
        case EVENT_SAMPLE:
            read_sample(reading, &event->sample);
            break;
        case EVENT_DEPTH:
            event->depth.image->layout = event->depth.layout;
            break;
        case EVENT_USE:
            read_use(reading->frame, &event->use);
            break;
        case EVENT_MASK:
            hidden_area_note_mask(&reading->frame->hidden, &reading->frame->solver.voter, event->mask_depth);
            break;
        case EVENT_HUD:
            read_hud(reading, event);
            break;
        case EVENT_BOX:
            reading->frame->depth.now.box = event->box;
            break;
        case EVENT_KEPT_DEPTH:
            depth_frame_note_copy(reading->frame, event->kept_depth.image, event->kept_depth.copy);
            break;
        case EVENT_LIGHT_LISTS:
            reading->frame->now.light_lists = event->light_lists;
            reading->preparation->needs_eyes = true;
            break;
        case EVENT_EYE_FAULT:
            read_eye_fault(reading->device, event->fault);
            break;
        case EVENT_FAULT:
            frame_fault(reading->frame, event->fault);
            break;
        case EVENT_SECONDARY:
            read_events(reading, event->secondary);
            break;
        case EVENT_WIDENING:
            reading->frame->now.widening_uses |= event->widening;
            break;
        case EVENT_SCENE_IN_WINDOW:
            event->window->has_had_scene = true;
            break;
        }
    }
}

void frame_read_commands(struct device *device, const struct command_buffer *cmd, struct preparation *preparation)
{
    device->frame->now.lacks_right_eye |= cmd->lacks_right_eye;
    queries_submit(cmd);
    if (!cmd->events && !cmd->uses_resolution_step)
        return;
    solver_make_room(&device->frame->solver, device);
    pthread_mutex_lock(&device->objects->buffer_lock);
    read_events(&(struct reading){device, device->frame, preparation}, cmd);
    pthread_mutex_unlock(&device->objects->buffer_lock);
}
