/* State, draws and dispatches. State that is already bound is not bound again, also from one pass to the next. */
#include "engine/engine.h"

#include <string.h>

#define FEEDBACK_VERTEX_BYTES 16
#define FEEDBACK_COUNTER (WORK_BYTES - 4)

enum style {
    DIRECT,
    INDEXED,
    INDIRECT,
    INDIRECT_COUNT,
    MULTI,
};

/* The styles that take several ranges get each mesh in two halves. */
struct indirect {
    VkDrawIndexedIndirectCommand halves[2];
    uint32_t count;
};

static struct {
    enum style style;
    bool dynamic_state, half_pixel, by_instance, feedback;
    struct buffer vertices, indices, indirect;
    VkQueryPool queries;
} state;

static uint32_t first_half(struct mesh mesh)
{
    return mesh.count / 6 * 3;
}

static uint32_t instance_of(const struct item *item)
{
    return state.by_instance ? item->index : 0;
}

void draws_init(void)
{
    static const char *const styles[] = {"direct", "indexed", "indirect", "indirect_count", "multi"};
    while (!chosen("draws", styles[state.style]))
        state.style++;
    state.dynamic_state = chosen("pipelines", "dynamic_state");
    state.half_pixel = enabled("half_pixel");
    state.by_instance = chosen("shader", "storage");
    state.feedback = chosen("stage", "feedback");

    state.vertices =
        buffer_upload(graph.vertices, graph.vertex_count * sizeof(struct vertex), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    uint32_t *indices = gpu_calloc(graph.vertex_count, sizeof *indices);
    for (uint32_t i = 0; i < graph.vertex_count; i++)
        indices[i] = i;
    state.indices = buffer_upload(indices, graph.vertex_count * sizeof *indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    struct indirect *indirect = gpu_calloc(graph.item_count, sizeof *indirect);
    for (uint32_t i = 0; i < graph.item_count; i++) {
        struct mesh mesh = graph.items[i].mesh;
        uint32_t half = first_half(mesh), instance = instance_of(&graph.items[i]);
        indirect[i] = (struct indirect){
            {{half, 1, mesh.first, 0, instance}, {mesh.count - half, 1, mesh.first + half, 0, instance}}, 2};
    }
    state.indirect = buffer_upload(indirect, graph.item_count * sizeof *indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);

    VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO), .queryType = VK_QUERY_TYPE_OCCLUSION,
                                     .queryCount = MAX_SLOTS * QUERY_COUNT};
    if (enabled("queries"))
        CREATE(QueryPool, &queries, &state.queries);
}

static VkRect2D pixels_of(struct area area, VkExtent2D whole)
{
    float width = (float)whole.width, height = (float)whole.height;
    if (area.width == 0)
        return (VkRect2D){.extent = whole};
    return (VkRect2D){{(int32_t)lroundf(area.x * width), (int32_t)lroundf(area.y * height)},
                      {lroundf(area.width * width), lroundf(area.height * height)}};
}

static void set_view(struct recorder *recorder, const struct pass *pass, const struct item *item)
{
    VkRect2D place = pixels_of(item->viewport.width > 0 ? item->viewport : pass->region, pass_extent(pass));
    VkRect2D scissor = item->scissor.width > 0 ? pixels_of(item->scissor, pass_extent(pass)) : place;
    VkViewport viewport = {(float)place.offset.x,
                           (float)place.offset.y,
                           (float)place.extent.width,
                           (float)place.extent.height,
                           0,
                           item->max_depth > 0 ? item->max_depth : 1};
    if (state.half_pixel) {
        viewport.x += 0.5f;
        viewport.y += 0.5f;
    }
    if (pass->flipped) {
        viewport.y += viewport.height;
        viewport.height = -viewport.height;
    }
    if (state.dynamic_state) {
        vkCmdSetViewportWithCount(recorder->commands, 1, &viewport);
        vkCmdSetScissorWithCount(recorder->commands, 1, &scissor);
    } else {
        vkCmdSetViewport(recorder->commands, 0, 1, &viewport);
        vkCmdSetScissor(recorder->commands, 0, 1, &scissor);
    }
    recorder->view_of = item->own_view ? NULL : pass;
}

static void bind_material(struct recorder *recorder, const struct material *material)
{
    VkCommandBuffer commands = recorder->commands;
    if (!recorder->has_buffers) {
        vkCmdBindVertexBuffers(commands, 0, 1, &state.vertices.handle, &(VkDeviceSize){0});
        vkCmdBindIndexBuffer(commands, state.indices.handle, 0, VK_INDEX_TYPE_UINT32);
        if (state.dynamic_state)
            vkCmdSetFrontFace(commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
        recorder->has_buffers = true;
    }
    if (recorder->pipeline != material->pipeline)
        gpu.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, material->pipeline);
    if (state.dynamic_state) {
        vkCmdSetCullMode(commands, cull_mode(material));
        vkCmdSetDepthTestEnable(commands, material->depth != DEPTH_NONE);
        vkCmdSetDepthWriteEnable(commands, material->depth == DEPTH_WRITE);
        vkCmdSetDepthCompareOp(commands, depth_compare(material->depth));
    }
    if (!recorder->material || !material->set || recorder->material->set != material->set)
        descriptors_bind_material(recorder, VK_PIPELINE_BIND_POINT_GRAPHICS, material);
    recorder->pipeline = material->pipeline;
    recorder->material = material;
}

void record_state(struct recorder *recorder, const struct draw *draw)
{
    const struct material *material = draw->material;
    const struct item *item = draw->item, *before = recorder->item;
    if (recorder->material != material)
        bind_material(recorder, material);
    if (item->own_view || recorder->view_of != material->pass)
        set_view(recorder, material->pass, item);
    if (before == item)
        return;
    recorder->item = item;
    if (!item->like_previous || !before)
        descriptors_bind_item(recorder, VK_PIPELINE_BIND_POINT_GRAPHICS, item);
    VkDeviceAddress addresses[2];
    if (material->push_addresses) {
        memcpy(addresses, item->push, sizeof addresses);
        for (size_t i = 0; i < COUNT_OF(addresses); i++)
            addresses[i] += graph.uniform_buffer.address + recorder->slot * sizeof(struct uniforms);
    }
    if (material->push_bytes)
        gpu.CmdPushConstants(recorder->commands, pipeline_layout,
                             VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, 0, material->push_bytes,
                             material->push_addresses ? (const void *)addresses : item->push);
}

static void draw_mesh(VkCommandBuffer commands, const struct item *item)
{
    struct mesh mesh = item->mesh;
    VkDeviceSize place = item->index * sizeof(struct indirect);
    switch (state.style) {
    case DIRECT:
        gpu.CmdDraw(commands, mesh.count, 1, mesh.first, instance_of(item));
        break;
    case INDEXED:
        gpu.CmdDrawIndexed(commands, mesh.count, 1, mesh.first, 0, instance_of(item));
        break;
    case INDIRECT:
        vkCmdDrawIndexedIndirect(commands, state.indirect.handle, place, 2, sizeof(VkDrawIndexedIndirectCommand));
        break;
    case INDIRECT_COUNT:
        vkCmdDrawIndexedIndirectCount(commands, state.indirect.handle, place, state.indirect.handle,
                                      place + offsetof(struct indirect, count), 2,
                                      sizeof(VkDrawIndexedIndirectCommand));
        break;
    case MULTI: {
        uint32_t half = first_half(mesh);
        VkMultiDrawInfoEXT halves[] = {{mesh.first, half}, {mesh.first + half, mesh.count - half}};
        PROC(vkCmdDrawMultiEXT)(commands, 2, halves, 1, instance_of(item), sizeof halves[0]);
        break;
    }
    }
}

static void draw_scenery(VkCommandBuffer commands)
{
    uint32_t groups = (graph.scenery->count + MESH_GROUP_TRIANGLES - 1) / MESH_GROUP_TRIANGLES;
    PROC(vkCmdDrawMeshTasksEXT)(commands, groups, 1, 1);
}

/* The counter is resumed and then drawn from, so a capture that runs twice shows. */
static void draw_with_feedback(VkCommandBuffer commands, const struct draw *draw)
{
    const VkBuffer *work = &graph.work_buffer.handle;
    const VkDeviceSize start = 0, counter = FEEDBACK_COUNTER;
    if (draw->material->feedback == FEEDBACK_REPLAY) {
        PROC(vkCmdDrawIndirectByteCountEXT)(commands, 1, 0, *work, counter, 0, FEEDBACK_VERTEX_BYTES);
        return;
    }
    PROC(vkCmdBindTransformFeedbackBuffersEXT)(commands, 0, 1, work, &start, &counter);
    PROC(vkCmdBeginTransformFeedbackEXT)(commands, 0, 1, work, &counter);
    draw_mesh(commands, draw->item);
    PROC(vkCmdEndTransformFeedbackEXT)(commands, 0, 1, work, &counter);
}

static void clear(VkCommandBuffer commands, const struct pass *pass, struct area area, bool color)
{
    VkClearAttachment clears[] = {
        {image_aspects(pass->depth), 0, {.depthStencil = {graph.reversed_depth ? 0 : 1, 0}}},
        {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = pass->clear}},
    };
    vkCmdClearAttachments(commands, 1 + color, clears, 1, &(VkClearRect){pixels_of(area, pass_extent(pass)), 0, 1});
}

void record_draws(struct recorder *recorder, const struct pass *pass, uint32_t first, uint32_t end)
{
    VkCommandBuffer commands = recorder->commands;
    if (pass->clear_by_command && first == 0 && end > 0)
        clear(commands, pass, (struct area){0}, true);
    for (const struct draw *draw = pass->draws + first; draw < pass->draws + end; draw++) {
        const struct item *item = draw->item;
        if (!(item->part & graph.parts))
            continue;
        if (item->clears_depth)
            clear(commands, pass, item->viewport, item->clears_color);
        record_state(recorder, draw);
        uint32_t query = recorder->slot * QUERY_COUNT + item->query - 1;
        if (item->query)
            vkCmdBeginQuery(commands, state.queries, query, 0);
        if (draw->material->feedback)
            draw_with_feedback(commands, draw);
        else if (draw->material->mesh)
            draw_scenery(commands);
        else
            draw_mesh(commands, item);
        if (item->query)
            vkCmdEndQuery(commands, state.queries, query);
    }
}

void record_dispatch(struct recorder *recorder, const struct pass *pass)
{
    const VkPipelineStageFlags shaders = VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT |
                                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkCommandBuffer commands = recorder->commands;
    const struct material *material = pass->draws->material;
    const struct image *target = material->storage;
    if (target)
        image_barrier(commands, target, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    else
        memory_barrier(commands, shaders, VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    gpu.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, material->pipeline);
    descriptors_bind_item(recorder, VK_PIPELINE_BIND_POINT_COMPUTE, pass->draws->item);
    descriptors_bind_material(recorder, VK_PIPELINE_BIND_POINT_COMPUTE, material);
    vkCmdDispatch(commands, pass->groups[0], pass->groups[1], 1);
    if (target)
        image_barrier(commands, target, VK_IMAGE_LAYOUT_GENERAL, target->rest);
    else
        memory_barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, shaders,
                       VK_ACCESS_SHADER_READ_BIT);
}

void record_resets(const struct recorder *recorder)
{
    VkCommandBuffer commands = recorder->commands;
    if (state.queries)
        vkCmdResetQueryPool(commands, state.queries, recorder->slot * QUERY_COUNT, QUERY_COUNT);
    if (state.feedback) {
        const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
        memory_barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, any, VK_PIPELINE_STAGE_TRANSFER_BIT, any);
        vkCmdFillBuffer(commands, graph.work_buffer.handle, FEEDBACK_COUNTER, 4, 0);
        memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, any, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, any);
    }
}

void draws_check_queries(uint32_t slot)
{
    uint32_t samples[QUERY_COUNT];
    if (!state.queries || graph.parts != (PART_WORLD | PART_HUD))
        return;
    if (vkGetQueryPoolResults(gpu.device, state.queries, slot * QUERY_COUNT, QUERY_COUNT, sizeof samples, samples,
                              sizeof samples[0], 0) != VK_SUCCESS)
        die("the queries of a finished frame are not ready");
    if (!samples[0] || samples[1] || !samples[2])
        die("the queries of a seen, a hidden and a seen object gave %u, %u and %u", samples[0], samples[1], samples[2]);
}
