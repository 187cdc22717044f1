/* Reads command buffers as they are submitted, when their uniforms are final. */
#include "base/log.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/inspect.h"
#include "vulkan/cmd/query.h"
#include "vulkan/queue/frame_state.h"

/* Bounds the time that a frame with very many command buffers spends here. */
#define MAX_SAMPLES_IN_FRAME 96
/* After a fault, stereo returns only once it has stayed away this long, so that the image does not flicker. */
#define FAULT_FRAMES 30
#define UNSHOWN_WEIGHT 0.25f

struct reading {
    struct device *device;
    struct frame *frame;
    struct preparation *preparation;
    struct image *colour, *depth; /* of the current pass */
    const struct sample *sample;
};

static bool read_uniform(void *context, uint32_t set, uint32_t binding, uint32_t element, uint64_t offset, void *bytes,
                         size_t size)
{
    const struct reading *reading = context;
    return bindings_read(reading->device, &reading->sample->bindings, set, binding, element, offset, bytes, size,
                         reading->frame->number);
}

static void credit_depth(struct frame *frame, struct image *depth, float weight)
{
    if (depth->world_frame != frame->number)
        depth->world_weight = 0;
    depth->world_frame = frame->number;
    depth->world_weight += weight;
    frame->now.world_weight += weight;
    if (depth->world_weight > frame->now.depth_weight) {
        frame->now.depth = depth->handle;
        frame->now.depth_weight = depth->world_weight;
    }
}

static void read_unscaled_sample(struct reading *reading, struct image *target, const struct spirv_matrices *matrices)
{
    struct preparation *preparation = reading->preparation;
    const struct eye_block *block = &reading->frame->block;
    float scale = block->stereo ? stereo_like_view(matrices, block->cameras[0].signature) : 0;
    if (!(scale > 0))
        return;
    uint32_t count = preparation->view_count;
    if (count < COUNT_OF(preparation->views) && (!count || preparation->views[count - 1].target != target))
        preparation->views[preparation->view_count++] = (struct unscaled_view){target, scale};
    preparation->needs_eyes = true;
}

static void read_sample(struct reading *reading, const struct sample *sample)
{
    struct frame *frame = reading->frame;
    struct pipeline *pipeline = sample->pipeline;
    const struct spirv_shader *shader = pipeline->facts.position->analysis;
    /* Past the limit, only draws that stand for many are still worth their time. */
    if (++frame->now.samples > MAX_SAMPLES_IN_FRAME && sample->weight * MAX_SAMPLES_IN_FRAME < frame->now.world_weight)
        return;
    struct spirv_matrices matrices;
    struct spirv_uniforms uniforms = {read_uniform, reading, sample->instance.value};
    reading->sample = sample;
    /* Where the GPU makes its own draws, any instance is likely to have the world's camera. */
    bool guessed =
        sample->instance.buffer && !buffer_read(reading->device, sample->instance.buffer, sample->instance.offset,
                                                &uniforms.instance, sizeof uniforms.instance, frame->number);
    if (!spirv_evaluate(shader, &uniforms, &matrices))
        return;
    if (sample->unscaled) {
        read_unscaled_sample(reading, sample->unscaled, &matrices);
        return;
    }
    if (stereo_is_2d(&matrices)) {
        if (!guessed)
            image_note_content(reading->colour, CONTENT_FLAT);
        if (guessed || !sample->taken_for_3d)
            return;
        /* A shadow map can have the screen's size. */
        if (!reading->colour)
            image_note_use(reading->device, reading->depth, USE_SAME_IN_BOTH_EYES);
        /* It loses the signature that it shared, so that each of its draws is judged. */
        else if (!atomic_exchange(&pipeline->seen_2d, true))
            pipeline->signature = ~pipeline->signature;
        return;
    }
    const struct image *target = reading->colour ? reading->colour : reading->depth;
    bool upside_down = target && target->upside_down;
    /* A target that is not known to reach the swapchain may hold a reflection or another camera's view. */
    bool shown = target && (target->is_swapchain || target->shown_frame + 1 >= frame->number);
    float weight = sample->weight * (shown ? 1 : UNSHOWN_WEIGHT);
    struct stereo_draw draw = {
        .weight = weight,
        .viewport = {sample->viewport.width, sample->viewport.height},
        .up = (sample->viewport.height < 0) != upside_down ? 1 : -1,
        .depth_from_minus_one = sample->depth_from_minus_one,
        .writes_depth = sample->writes_depth,
    };
    if (reading->depth && sample->writes_depth)
        other_views_add(&frame->now.other_views, reading->depth, &matrices);
    /* It has no vote, but may yet turn out to hold most of the world. */
    if (reading->depth && reading->depth->other_view) {
        credit_depth(frame, reading->depth, weight);
        return;
    }
    if (!stereo_vote(frame->stereo, &matrices, &draw))
        return;
    image_note_content(reading->colour, CONTENT_SCENE);
    first_person_sample(&frame->now.first_person, sample, &matrices, stereo_world_scale(frame->stereo));
    if (reading->depth && sample->writes_depth) {
        image_note_use(reading->device, reading->depth, USE_PER_EYE);
        reading->depth->upside_down = upside_down;
        credit_depth(frame, reading->depth, weight);
    }
}

static void read_fault(struct frame *frame, const char *fault)
{
    if (fault != frame->logged_fault)
        log_warn("showing the game on the flat screen: %s", fault);
    frame->logged_fault = fault;
    frame->fault_until = frame->number + FAULT_FRAMES;
}

static void read_hud(struct reading *reading, struct screen *screen, bool linear)
{
    struct frame *frame = reading->frame;
    bool wiped = screen->hud_wiped_frame && screen->hud_wiped_frame == screen->hud_cleared_frame;
    if (screen->hud_cleared_frame != frame->number && !wiped)
        reading->preparation->hud = screen;
    screen->hud_cleared_frame = frame->number;
    frame->now.has_hud = true;
    frame->now.hud_linear = linear;
    frame->now.hud_upside_down = reading->colour && reading->colour->upside_down;
}

static void read_flow(struct reading *reading, struct flow flow)
{
    struct frame *frame = reading->frame;
    if (!flow.to && reading->colour)
        flow.to = reading->colour->handle;
    const struct flow *last = frame->now.flow_count ? &frame->flows[frame->now.flow_count - 1] : NULL;
    if (frame->now.flow_count < MAX_FLOWS && !(last && last->from == flow.from && last->to == flow.to))
        frame->flows[frame->now.flow_count++] = flow;
}

bool frame_trace_flows(struct device *device, VkImage presented)
{
    bool strays = false;
    const struct frame *frame = device->frame;
    for (uint32_t i = frame->now.flow_count; i--;) {
        const struct flow *flow = &frame->flows[i];
        struct image *from = OBJECT_GET(device, OBJECT_IMAGE, flow->from);
        const struct image *to = OBJECT_GET(device, OBJECT_IMAGE, flow->to);
        bool on_the_way = to && (to->presented_as == presented || to->shown_frame == frame->number);
        strays |= !on_the_way;
        if (!from || from->is_swapchain || !on_the_way)
            continue;
        from->upside_down = to->upside_down != (flow->report ? *flow->report == SPIRV_TURNED_OVER : flow->turned);
        from->shown_frame = frame->number;
    }
    return strays;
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
    hidden_area_note_use(&frame->hidden, use, frame->number);
    if (use->kind == USE_WRITE)
        note_written(frame, use->image);
    else if (use->image)
        dynamic_resolution_note_read(&frame->dynamic_resolution, use->image->resolution_step);
}

static void read_pass(struct reading *reading, struct image *colour, struct image *depth)
{
    const struct image *any = colour ? colour : depth;
    reading->colour = colour;
    reading->depth = depth;
    note_written(reading->frame, colour);
    note_written(reading->frame, depth);
    if (any->screen && !reading->preparation->screen)
        reading->preparation->screen = any->screen;
}

static void read_events(struct reading *reading, const struct command_buffer *cmd)
{
    if (cmd->uses_resolution_step)
        dynamic_resolution_note_commands(&reading->frame->dynamic_resolution, cmd->resolution_step);
    for (const struct event *event = cmd->events; event; event = event->next) {
        switch (event->kind) {
        case EVENT_UPLOAD:
            buffer_note_upload(reading->device, &event->upload, reading->frame->number);
            break;
        case EVENT_PASS:
            read_pass(reading, event->pass.colour, event->pass.depth);
            break;
        case EVENT_SAMPLE:
            read_sample(reading, &event->sample);
            break;
        case EVENT_DEPTH:
            event->depth.image->layout = event->depth.layout ? event->depth.layout : event->depth.image->layout;
            event->depth.image->world_weight = event->depth.lost ? 0 : event->depth.image->world_weight;
            break;
        case EVENT_FLOW:
            read_flow(reading, event->flow);
            break;
        case EVENT_USE:
            read_use(reading->frame, &event->use);
            break;
        case EVENT_MASK:
            hidden_area_note_mask(&reading->frame->hidden, reading->colour, reading->depth, event->mask_depth,
                                  reading->frame->number);
            break;
        case EVENT_HUD:
            read_hud(reading, event->hud.screen, event->hud.linear);
            break;
        case EVENT_LIGHT_LISTS:
            reading->frame->now.lists = event->lists;
            reading->preparation->needs_eyes = true;
            break;
        case EVENT_FAULT:
            read_fault(reading->frame, event->fault);
            break;
        case EVENT_SECONDARY:
            read_events(reading, event->secondary);
            break;
        case EVENT_REMARK:
            inspect_add(&reading->frame->inspection, event->remark);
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
    pthread_mutex_lock(&device->objects->buffer_lock);
    read_events(&(struct reading){device, device->frame, preparation}, cmd);
    pthread_mutex_unlock(&device->objects->buffer_lock);
}
