/* A query that begins inside a pass has the eyes in its first two parts and the HUD in its third. One that begins
 * outside moves on to its next part whenever the work changes in weight. Parts that are left over are made empty, so
 * that all can be waited for. */
#include "vulkan/cmd/query.h"

#include "vulkan/cmd/deferred.h"
#include "vulkan/core/give_up.h"

#include <string.h>

#define HUD_PART 2
#define LAYERED_PART 3 /* after its pass has gone layered */

/* One slot of a pool, or one for each view. */
struct query {
    VkQueryPool pool;
    uint32_t slot, stream;
    VkQueryControlFlags flags;
};

enum note_kind {
    NOTE_MADE,
    NOTE_COPIED,
    NOTE_SECONDARY,
};

/* What a submit must know. */
struct query_note {
    struct query_note *next;
    enum note_kind kind;
    struct query_pool *pool;
    uint32_t first, count;
    union {
        struct open_query *made;
        void *copied_weights;
        const struct command_buffer *secondary;
    };
};

/* One of the game's queries from a pool with counters. */
struct open_query {
    struct open_query *next;
    struct query_pool *record;
    struct query query; /* its first slot */
    bool began_in_pass;
    /* If it did. */
    struct deferred **deferred_end; /* as it was then */
    bool counts_on_hud, went_layered;
    /* If not. */
    uint32_t part;
    bool part_has_draws, part_has_dispatches;

    struct count_weights weights[COUNT_PARTS];
};

static void begin_query(const struct command_buffer *cmd, const void *data)
{
    const struct query *query = data;
    if (query->stream)
        cmd->vk->CmdBeginQueryIndexedEXT(cmd->handle, query->pool, query->slot, query->flags, query->stream);
    else
        cmd->vk->CmdBeginQuery(cmd->handle, query->pool, query->slot, query->flags);
}

static void end_query(const struct command_buffer *cmd, const void *data)
{
    const struct query *query = data;
    if (query->stream)
        cmd->vk->CmdEndQueryIndexedEXT(cmd->handle, query->pool, query->slot, query->stream);
    else
        cmd->vk->CmdEndQuery(cmd->handle, query->pool, query->slot);
}

static void make_empty_query(const struct command_buffer *cmd, const void *data)
{
    begin_query(cmd, data);
    end_query(cmd, data);
}

static void write_timestamp(const struct command_buffer *cmd, const void *data)
{
    const struct query *query = data;
    cmd->vk->CmdWriteTimestamp(cmd->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, query->pool, query->slot);
}

static struct query later_slot(struct query query, uint32_t slots)
{
    query.slot += slots;
    return query;
}

static void issue(const struct command_buffer *cmd, replay_function action, struct query query)
{
    action(cmd, &query);
}

static void issue_after_pass(struct command_buffer *cmd, replay_function action, struct query query)
{
    struct query *kept = defer_capture(cmd, action, sizeof query);
    if (kept)
        *kept = query;
}

static void add_note(struct command_buffer *cmd, struct query_note note)
{
    struct query_note *kept = ARENA_COPY(&cmd->arena, &note, 1);
    if (!kept)
        return;
    *(cmd->queries.notes ? &cmd->queries.last_note->next : &cmd->queries.notes) = kept;
    cmd->queries.last_note = kept;
}

void queries_add_secondary(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    if (secondary->queries.notes)
        add_note(cmd, (struct query_note){.kind = NOTE_SECONDARY, .secondary = secondary});
}

void queries_need_weights(struct command_buffer *cmd, struct query_pool *pool, uint32_t first, uint32_t count,
                          void *weights)
{
    add_note(cmd, (struct query_note){NULL, NOTE_COPIED, pool, first, count, .copied_weights = weights});
}

/* Another thread may be reading an earlier result, so weights that have not changed are not written. */
static void set_weights(void *weights, const void *wanted, size_t query_count)
{
    size_t size = query_count * sizeof(struct count_weights[COUNT_PARTS]);
    if (memcmp(weights, wanted, size) != 0)
        memcpy(weights, wanted, size);
}

static void apply_note(const struct query_note *note)
{
    if (note->kind == NOTE_COPIED)
        set_weights(note->copied_weights, note->pool->weights[note->first], note->count);
    for (uint32_t i = 0; note->kind == NOTE_MADE && i < note->count; i++)
        set_weights(note->pool->weights[note->first + i], note->made->weights, 1);
}

void queries_submit(const struct command_buffer *cmd)
{
    for (const struct query_note *note = cmd->queries.notes; note; note = note->next) {
        apply_note(note);
        const struct query_note *inner = note->kind == NOTE_SECONDARY ? note->secondary->queries.notes : NULL;
        for (; inner; inner = inner->next)
            apply_note(inner);
    }
}

static uint64_t pixels_of(VkExtent2D extent)
{
    return (uint64_t)extent.width * extent.height;
}

/* How many slots a query takes in one of the layer's passes. */
static uint32_t view_count(const struct command_buffer *cmd)
{
    return is_multiview(&cmd->pass.shape) && !multiview_has_one_eye(cmd->device) ? EYE_COUNT : 1;
}

static struct count_weights pass_weights(const struct command_buffer *cmd)
{
    const struct target_shape *shape = &cmd->pass.shape;
    uint32_t eyes = shape->layered ? EYE_COUNT : view_count(cmd);
    return counts_weigh((struct count_target){eyes, pixels_of(shape->game), pixels_of(shape->real)});
}

static struct count_weights hud_weights(const struct command_buffer *cmd)
{
    VkExtent2D game = cmd->pass.shape.game;
    /* A secondary command buffer may not know its render size. */
    VkExtent2D real = cmd->pass.render_size ? deferred_extent(cmd) : render_size_hud_extent(game, cmd->pass.whole);
    return counts_weigh((struct count_target){1, pixels_of(game), pixels_of(real), .is_hud = true});
}

/* False if it has no part left. */
static bool begin_next_part(struct command_buffer *cmd, struct open_query *open)
{
    if (open->part == COUNT_PARTS - 1) {
        give_up(NO_SHADER, "a query covers work at more than four scales; the rest is counted at the fourth's");
        return false;
    }
    issue(cmd, end_query, later_slot(open->query, open->part++));
    issue(cmd, begin_query, later_slot(open->query, open->part));
    open->part_has_draws = open->part_has_dispatches = false;
    return true;
}

static bool suits(const struct open_query *open, struct count_weights wanted)
{
    for (uint32_t i = 0; i < open->record->counter_count; i++) {
        enum count_kind kind = open->record->kinds[i];
        if (kind != COUNT_COMPUTE && open->weights[open->part].of[kind] != wanted.of[kind])
            return false;
    }
    return true;
}

static void weigh_draws(struct command_buffer *cmd, struct count_weights wanted)
{
    for (struct open_query *open = cmd->queries.open; open; open = open->next) {
        if (open->part_has_draws && (suits(open, wanted) || !begin_next_part(cmd, open)))
            continue;
        wanted.of[COUNT_COMPUTE] = open->weights[open->part].of[COUNT_COMPUTE];
        open->weights[open->part] = wanted;
        open->part_has_draws = true;
    }
}

void queries_before_pass(struct command_buffer *cmd)
{
    if (cmd->queries.open)
        weigh_draws(cmd, pass_weights(cmd));
}

void queries_before_hud(struct command_buffer *cmd)
{
    if (cmd->queries.open)
        weigh_draws(cmd, hud_weights(cmd));
}

void queries_before_dispatch(struct command_buffer *cmd, uint32_t repeats)
{
    for (struct open_query *open = cmd->queries.open; open; open = open->next) {
        uint32_t wanted = repeats ? counts_weigh_repeats(repeats) : 0;
        if (!memchr(open->record->kinds, COUNT_COMPUTE, open->record->counter_count))
            continue;
        bool differs = open->weights[open->part].of[COUNT_COMPUTE] != wanted;
        if (open->part_has_dispatches && (!differs || !begin_next_part(cmd, open)))
            continue;
        open->weights[open->part].of[COUNT_COMPUTE] = wanted;
        open->part_has_dispatches = true;
    }
}

static void begin_on_hud(const struct command_buffer *cmd, const void *data)
{
    const struct open_query *open = *(const struct open_query *const *)data;
    if (open->counts_on_hud)
        issue(cmd, begin_query, later_slot(open->query, HUD_PART));
}

static bool may_count_on_hud(const struct command_buffer *cmd, const struct query_pool *pool)
{
    return cmd->classifier.pass.can_hold_hud && pool->type != VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT;
}

static void begin_counting(struct command_buffer *cmd, struct query_pool *pool, struct query query)
{
    struct open_query *open = ARENA_NEW(&cmd->arena, struct open_query, 1);
    if (!open)
        return;
    *open = (struct open_query){cmd->queries.open, pool, query, cmd->pass.active};
    cmd->queries.open = open;
    struct count_weights weights = cmd->pass.active ? pass_weights(cmd) : counts_weigh((struct count_target){1, 1, 1});
    for (int part = 0; part < COUNT_PARTS; part++)
        open->weights[part] = weights;
    issue(cmd, begin_query, query);
    if (!cmd->pass.active || !may_count_on_hud(cmd, pool))
        return;
    const struct open_query **kept = defer(cmd, begin_on_hud, sizeof(struct open_query *));
    if (kept)
        *kept = open;
    open->deferred_end = cmd->deferred.end;
}

void queries_leave_multiview(struct command_buffer *cmd)
{
    for (struct open_query *open = cmd->queries.open; open; open = open->next) {
        if (!open->began_in_pass)
            continue;
        issue(cmd, end_query, open->query);
        if (view_count(cmd) == 1)
            issue(cmd, make_empty_query, later_slot(open->query, 1));
    }
}

void queries_enter_layers(struct command_buffer *cmd)
{
    for (struct open_query *open = cmd->queries.open; open; open = open->next) {
        if (!open->began_in_pass)
            continue;
        open->went_layered = true;
        open->weights[LAYERED_PART] = pass_weights(cmd);
        issue(cmd, begin_query, later_slot(open->query, LAYERED_PART));
    }
}

static void end_in_pass(struct command_buffer *cmd, struct open_query *open)
{
    issue(cmd, end_query, later_slot(open->query, open->went_layered ? LAYERED_PART : 0));
    /* In a pass with views of the game's own, the game counts on a result in its next queries too. */
    uint32_t own_views = cmd->pass.own_view_count;
    if (own_views > 1) {
        for (uint32_t slot = own_views; slot < own_views * COUNT_PARTS; slot++)
            issue_after_pass(cmd, make_empty_query, later_slot(open->query, slot));
        return;
    }
    open->counts_on_hud = open->deferred_end && cmd->deferred.has_draws && cmd->deferred.end != open->deferred_end;
    uint32_t views = view_count(cmd);
    uint32_t first_unused = open->went_layered ? HUD_PART : views;
    uint32_t end = open->went_layered ? LAYERED_PART : COUNT_PARTS;
    for (uint32_t part = first_unused; part < (open->counts_on_hud ? HUD_PART : end); part += views)
        issue(cmd, make_empty_query, later_slot(open->query, part));
    if (!open->counts_on_hud)
        return;
    open->weights[HUD_PART] = hud_weights(cmd);
    issue_after_pass(cmd, end_query, later_slot(open->query, HUD_PART));
    if (!open->went_layered)
        issue_after_pass(cmd, make_empty_query, later_slot(open->query, LAYERED_PART));
}

static void end_counting(struct command_buffer *cmd, struct query query)
{
    struct open_query **link = &cmd->queries.open;
    while (*link && ((*link)->query.pool != query.pool || (*link)->query.slot != query.slot))
        link = &(*link)->next;
    struct open_query *open = *link;
    if (!open)
        return;
    *link = open->next;
    uint32_t count = open->began_in_pass ? MAX(cmd->pass.own_view_count, 1) : 1;
    add_note(cmd, (struct query_note){NULL, NOTE_MADE, open->record, query.slot / COUNT_PARTS, count, .made = open});
    if (open->began_in_pass) {
        end_in_pass(cmd, open);
        return;
    }
    issue(cmd, end_query, later_slot(query, open->part));
    for (uint32_t part = open->part + 1; part < COUNT_PARTS; part++)
        issue(cmd, make_empty_query, later_slot(query, part));
}

/* For pools without counters. In a pass with views of the game's own, the game counts on a result in its next queries
 * too. Those whose slots the views do not reach get one after the pass. */
static void complete_own_views(struct command_buffer *cmd, replay_function stand_in, struct query query)
{
    uint32_t views = cmd->pass.active && !cmd->device->untouched ? cmd->pass.own_view_count : 0;
    for (uint32_t view = (views + 1) / 2; views > 1 && view < views; view++)
        issue_after_pass(cmd, stand_in, later_slot(query, 2 * view));
}

/* A query of captured vertices goes where the capture does. */
static void issue_uncounted(struct command_buffer *cmd, replay_function action, struct query query)
{
    if (cmd->pass.active && has_eyes(&cmd->pass.shape))
        issue_after_pass(cmd, action, query);
    else
        issue(cmd, action, query);
}

static void count_open(struct command_buffer *cmd, const struct query_pool *pool, uint32_t change)
{
    cmd->queries.active_count += change;
    if (cmd->pass.active)
        cmd->pass.open_queries += change;
    else if (pool && pool->type == VK_QUERY_TYPE_OCCLUSION)
        cmd->queries.occlusions_around_pass += change;
}

static uint32_t timestamp_slot(const struct command_buffer *cmd, uint32_t query)
{
    return cmd->device->untouched ? query : 2 * query;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool,
                                                                uint32_t index, VkQueryControlFlags flags,
                                                                uint32_t stream)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct query_pool *record = OBJECT_GET(cmd->device, OBJECT_QUERY_POOL, pool);
    struct query query = {pool, index * query_spacing(record), stream, flags};
    count_open(cmd, record, 1);
    if (record && record->counter_count)
        begin_counting(cmd, record, query);
    else
        issue_uncounted(cmd, begin_query, query);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t index,
                                                              uint32_t stream)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const struct query_pool *record = OBJECT_GET(cmd->device, OBJECT_QUERY_POOL, pool);
    struct query query = {pool, index * query_spacing(record), stream};
    count_open(cmd, record, (uint32_t)-1);
    if (record && record->counter_count) {
        end_counting(cmd, query);
        return;
    }
    issue_uncounted(cmd, end_query, query);
    complete_own_views(cmd, make_empty_query, query);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                                                      VkQueryControlFlags flags)
{
    layer_CmdBeginQueryIndexedEXT(handle, pool, query, flags, 0);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
    layer_CmdEndQueryIndexedEXT(handle, pool, query, 0);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdWriteTimestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                                                          VkQueryPool pool, uint32_t query)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->vk->CmdWriteTimestamp(handle, stage, pool, timestamp_slot(cmd, query));
    complete_own_views(cmd, write_timestamp, (struct query){pool, 2 * query});
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdWriteTimestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage,
                                                           VkQueryPool pool, uint32_t query)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->vk->CmdWriteTimestamp2(handle, stage, pool, timestamp_slot(cmd, query));
    complete_own_views(cmd, write_timestamp, (struct query){pool, 2 * query});
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                                                          uint32_t count)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    uint32_t spacing = query_spacing(OBJECT_GET(cmd->device, OBJECT_QUERY_POOL, pool));
    cmd->vk->CmdResetQueryPool(handle, pool, first * spacing, count * spacing);
}

const struct entry_point query_entry_points[] = {
    ENTRY_POINT(CmdResetQueryPool),     ENTRY_POINT(CmdBeginQuery),
    ENTRY_POINT(CmdEndQuery),           ENTRY_POINT(CmdBeginQueryIndexedEXT),
    ENTRY_POINT(CmdEndQueryIndexedEXT), ENTRY_POINT(CmdWriteTimestamp),
    ENTRY_POINT(CmdWriteTimestamp2),    {0}};
