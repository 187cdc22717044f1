#include "classify/saved.h"

#include "trace/fields.h"

#include <string.h>

/* Twice what the solver lets a model grow to before it prunes. */
#define MAX_CAPACITY (1u << 20)
/* Well-mixed keys in a half-empty table of that size have runs of some 70. A longer one makes each look-up slow. */
#define MAX_RUN 512

/* The table's entries follow it, free ones too. */
struct model_header {
    _Alignas(8) struct model_state state;
    uint32_t capacity;
};

/* The facts follow it, and then the matrices. */
struct frame_header {
    _Alignas(8) uint64_t number;
    uint64_t digest;
    uint32_t generation, count, matrices_count, incomplete;
    struct present_facts present;
};

static const struct field of_model[] = {
    FIELD_ANY(struct model_state, frame),
    FIELD_ANY(struct model_state, generation),
    FIELD_ANY(struct model_state, doubt),
    FIELD_BELOW(struct model_state, modes.weapon_signs, 1 << WEAPON_SIGN_COUNT),
    FIELD_BOOL(struct model_state, modes.mirrors_weapon),
    FIELD_BOOL(struct model_state, modes.showing_stereo),
    FIELD_BOOL(struct model_state, modes.headset_absent),
    FIELD_BOOL(struct model_state, modes.world_without_depth),
    FIELD_BOOL(struct model_state, modes.mixed_hud),
    FIELD_BOOL(struct model_state, modes.asks_again),
    FIELD_BOOL(struct model_state, modes.view_in_corner),
    FIELD_BOOL(struct model_state, modes.view_has_bars),
    FIELD_BOOL(struct model_state, modes.padding),
    FIELD_ANY(struct model_state, modes.world_width),
};
static const struct field_table model_fields = FIELD_TABLE(struct model_state, of_model);

static const struct field of_start[] = {
    FIELD_ANY(struct saved_start, present),
    FIELD_ANY(struct saved_start, camera.projection),
    FIELD_ANY(struct saved_start, camera.signature),
    FIELD_ANY(struct saved_start, camera.jitter),
    FIELD_BOOL(struct saved_start, camera.oblique),
    FIELD_BOOL(struct saved_start, camera.y_down),
    FIELD_BOOL(struct saved_start, camera.z_ahead),
    FIELD_ANY(struct saved_start, camera.draw.weight),
    FIELD_ANY(struct saved_start, camera.draw.viewport),
    FIELD_ANY(struct saved_start, camera.draw.up),
    FIELD_BOOL(struct saved_start, camera.draw.depth_from_minus_one),
    FIELD_BOOL(struct saved_start, camera.draw.writes_depth),
    FIELD_BOOL(struct saved_start, camera.draw.abstains),
    FIELD_BOOL(struct saved_start, has_camera),
};
static const struct field_table start_fields = FIELD_TABLE(struct saved_start, of_start);

uint64_t saved_layout(void)
{
    uint64_t hash = sizeof(struct spirv_matrices) << 16 | sizeof(struct key_entry) << 8 | sizeof(struct frame_header);
    for (size_t kind = 0; kind < FACT_KIND_COUNT; kind++)
        hash = fields_hash(&fact_fields[kind], hash);
    return fields_hash(&present_fields, fields_hash(&model_fields, fields_hash(&start_fields, hash)));
}

bool saved_add_model(struct capture *capture, const struct model *model)
{
    const struct key_table *beliefs = &model->beliefs;
    const struct model_header header = {model->state, beliefs->capacity};
    const struct section_part parts[] = {{&header, sizeof header},
                                         {beliefs->entries, beliefs->capacity * sizeof *beliefs->entries}};
    return capture_add(capture, SECTION_MODEL, "", parts, COUNT_OF(parts));
}

/* Counts the entries, and returns whether the table keeps the promises of struct key_table. */
static bool count_entries(struct key_table *table)
{
    for (uint32_t i = 0, run = 0; i < table->capacity; i++) {
        run = table->entries[i].key ? run + 1 : 0;
        if (run > MAX_RUN)
            return false;
        if (run)
            table->count++;
    }
    return 2 * table->count <= table->capacity && !(table->capacity & (table->capacity - 1));
}

bool saved_read_model(const struct capture_section *section, struct model *model)
{
    struct capture_section rest = *section;
    const struct model_header *header = section_take(&rest, 1, sizeof *header);
    if (!header || !fields_are_valid(&model_fields, &header->state) || header->capacity > MAX_CAPACITY)
        return false;
    *model = (struct model){{section_take(&rest, header->capacity, sizeof(struct key_entry)), header->capacity},
                            header->state};
    return model->beliefs.entries && count_entries(&model->beliefs);
}

bool saved_add_start(struct capture *capture, const struct present_facts *present, const struct stereo *stereo)
{
    struct saved_start start = {*present};
    start.has_camera = stereo_last_camera(stereo, &start.camera);
    return capture_add(capture, SECTION_START, "", &(struct section_part){&start, sizeof start}, 1);
}

bool saved_read_start(const struct capture_section *section, struct saved_start *start)
{
    if (section->size != sizeof *start)
        return false;
    memcpy(start, section->data, sizeof *start);
    return fields_are_valid(&start_fields, start) && fields_are_valid(&present_fields, &start->present);
}

uint64_t saved_digest(const struct model *model)
{
    uint64_t modes[2] = {0};
    _Static_assert(sizeof model->state.modes <= sizeof modes, "the digest covers every mode");
    memcpy(modes, &model->state.modes, sizeof model->state.modes);
    uint64_t digest = model_key(KEY_WRITE, modes[0], modes[1]);
    for (uint32_t i = 0; i < model->beliefs.capacity; i++) {
        const struct key_entry *entry = &model->beliefs.entries[i];
        if (entry->key)
            digest += model_key(KEY_WRITE, entry->key, entry->value);
    }
    return digest;
}

bool saved_add_frame(struct capture *capture, uint64_t number, const struct frame_facts *facts,
                     const struct model *solved)
{
    const struct frame_header header = {number,        saved_digest(solved),  solved->state.generation,
                                        facts->count,  facts->matrices_count, facts->incomplete,
                                        facts->present};
    const struct section_part parts[] = {{&header, sizeof header},
                                         {facts->facts, facts->count * sizeof *facts->facts},
                                         {facts->matrices, facts->matrices_count * sizeof *facts->matrices}};
    return capture_add(capture, SECTION_FRAME, "", parts, COUNT_OF(parts));
}

bool saved_read_frame(const struct capture_section *section, struct saved_frame *frame)
{
    struct capture_section rest = *section;
    const struct frame_header *header = section_take(&rest, 1, sizeof *header);
    if (!header)
        return false;
    *frame = (struct saved_frame){header->number, .generation = header->generation, .digest = header->digest};
    struct frame_facts *facts = &frame->facts;
    facts->count = header->count;
    facts->facts = section_take(&rest, header->count, sizeof *facts->facts);
    facts->matrices_count = header->matrices_count;
    facts->matrices = section_take(&rest, header->matrices_count, sizeof *facts->matrices);
    facts->incomplete = header->incomplete;
    memcpy(&facts->present, &header->present, sizeof facts->present);
    return facts->facts && facts->matrices && facts_are_valid(facts);
}
