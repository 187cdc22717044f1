#include "trace/fields.h"

#include "base/overrides.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(struct fact) % 8 == 0, "a 32-bit game's capture must have the layout of a 64-bit one's");

/* Every field is listed, padding too, so that one which takes the place of padding changes the hash. */
#define ANY(member) FIELD_ANY(struct fact, member)
#define BOOL(member) FIELD_BOOL(struct fact, member)
#define BELOW(member, limit) FIELD_BELOW(struct fact, member, limit)
#define ROLE(member) FIELD_BELOW(struct fact, member, SPIRV_ROLE_COUNT, true)
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name takes none
#define IMAGE(member) ANY(member.id), ANY(member.width), ANY(member.height), ANY(member.traits), ANY(member.size_slot)
#define VERDICT(of)                                                                                                    \
    ANY(of.drawn_depths), BELOW(of.role, SPIRV_ROLE_COUNT), BELOW(of.reason, REASON_COUNT),                            \
        BELOW(of.puts, CONTENT_COUNT), BELOW(of.weapon_sign, WEAPON_SIGN_COUNT), BOOL(of.to_hud), BOOL(of.hud_only),   \
        BOOL(of.steady), BOOL(of.fills_view), BOOL(of.unclipped), BOOL(of.votes), BOOL(of.reads_scene), BOOL(of.asks), \
        BOOL(of.opens_write), BOOL(of.per_eye), ANY(of.asked_image), ANY(of.target_clears)
// NOLINTEND(bugprone-macro-parentheses)

static const struct field of_begin[] = {BOOL(begin.secondary)};

static const struct field of_pass[] = {
    IMAGE(pass.colour),
    IMAGE(pass.depth),
    ANY(pass.others),
    ANY(pass.model_generation),
    ANY(pass.width),
    ANY(pass.height),
    BELOW(pass.kind, SPIRV_PASS_HUD),
    ANY(pass.loaded_others),
    BOOL(pass.has_colour),
    BOOL(pass.has_depth),
    BOOL(pass.loads_colour),
    BOOL(pass.loads_depth),
    BOOL(pass.is_next_subpass),
    BOOL(pass.is_partial),
    BOOL(pass.can_hold_hud),
    BOOL(pass.is_reduced),
    BOOL(pass.resumes),
    ANY(pass.padding),
};

static const struct field of_access[] = {
    IMAGE(access.image), BELOW(access.kind, ACCESS_KIND_COUNT), ANY(access.index), ANY(access.guess),
    BOOL(access.unseen),
};

static const struct field of_draw[] = {
    ANY(draw.facts.pipeline),
    ANY(draw.facts.vertex),
    ANY(draw.facts.fragment),
    ANY(draw.facts.viewport),
    ANY(draw.facts.depth_range),
    ROLE(draw.facts.role),
    BELOW(draw.facts.position, SPIRV_POSITION_UNKNOWN + 1),
    BELOW(draw.facts.cover, COVER_COUNT),
    BELOW(draw.facts.hud_blend, HUD_BLEND_COUNT),
    BOOL(draw.facts.depth_test),
    BOOL(draw.facts.tested),
    BOOL(draw.facts.writes_depth),
    BOOL(draw.facts.writes_colour),
    BOOL(draw.facts.blends),
    BOOL(draw.facts.tests_equal),
    BOOL(draw.facts.tests_greater),
    BOOL(draw.facts.has_sky_ray),
    BOOL(draw.facts.reads_depth),
    BOOL(draw.facts.computes_depth),
    BOOL(draw.facts.reads_eye_arrays),
    BELOW(draw.facts.blend, DRAW_BLEND_OTHER + 1),
    ANY(draw.facts.texture),
    BOOL(draw.facts.in_corner),
    BOOL(draw.facts.has_half_pixel),
    ANY(draw.facts.padding),
    VERDICT(draw.verdict),
    ANY(draw.ticket),
};

static const struct field of_clear[] = {
    BOOL(clear.facts.colour),
    BOOL(clear.facts.depth),
    BOOL(clear.facts.small),
    VERDICT(clear.verdict),
};

static const struct field of_sample[] = {
    ANY(sample.pipeline),
    ANY(sample.matrices),
    ANY(sample.draw_count),
    ANY(sample.viewport),
    BELOW(sample.weapon_sign, WEAPON_SIGN_COUNT),
    BOOL(sample.depth_from_minus_one),
    BOOL(sample.writes_depth),
    BOOL(sample.taken_for_3d),
    BOOL(sample.guessed),
    BOOL(sample.named),
    BOOL(sample.abstains),
    ANY(sample.padding),
    ANY(sample.reading.weight),
    ANY(sample.reading.y_scale),
    BELOW(sample.reading.view, VIEW_COUNT),
    BOOL(sample.reading.upside_down),
    BOOL(sample.reading.out_of_reach),
    BOOL(sample.reading.may_be_other_view),
    BOOL(sample.reading.is_other_view),
    ANY(sample.reading.padding),
};

static const struct field of_hud[] = {BOOL(hud.turned)};
static const struct field of_suspend[] = {BELOW(suspend.context, CONTEXT_LIMIT)};

static const struct field of_dispatch[] = {
    ANY(dispatch.facts.shader),           ROLE(dispatch.facts.role), ANY(dispatch.facts.padding),
    ANY(dispatch.facts.model_generation), VERDICT(dispatch.verdict), ANY(dispatch.ticket),
};

static const struct field of_transfer[] = {
    IMAGE(transfer.from),      IMAGE(transfer.to),    BELOW(transfer.source, SOURCE_COUNT),
    BOOL(transfer.whole),      BOOL(transfer.turned), BOOL(transfer.encoded),
    BOOL(transfer.keeps_bars), ANY(transfer.padding), ANY(transfer.model_generation),
};

/* The GPU writes the orientation and the spans, so the solver checks them. */
static const struct field of_answer[] = {ANY(answer.edge), ANY(answer.orientation), ANY(answer.padding),
                                         ANY(answer.spans)};

const struct field_table fact_fields[FACT_KIND_COUNT] = {
    [FACT_BEGIN] = FIELD_TABLE(struct begin_facts, of_begin),
    [FACT_PASS] = FIELD_TABLE(struct pass_facts, of_pass),
    [FACT_ACCESS] = FIELD_TABLE(struct access_facts, of_access),
    [FACT_DRAW] = FIELD_TABLE(struct fact, of_draw),
    [FACT_CLEAR] = FIELD_TABLE(struct clear_facts, of_clear),
    [FACT_SAMPLE] = FIELD_TABLE(struct sample_facts, of_sample),
    [FACT_HUD] = FIELD_TABLE(struct fact, of_hud),
    [FACT_SUSPEND] = FIELD_TABLE(struct fact, of_suspend),
    [FACT_DISPATCH] = FIELD_TABLE(struct dispatch_facts, of_dispatch),
    [FACT_TRANSFER] = FIELD_TABLE(struct transfer_facts, of_transfer),
    [FACT_ANSWER] = FIELD_TABLE(struct fact, of_answer),
};

static const struct field of_present[] = {
    FIELD_ANY(struct present_facts, signature), FIELD_ANY(struct present_facts, world_scale),
    FIELD_BOOL(struct present_facts, shown),    FIELD_BOOL(struct present_facts, has_camera),
    FIELD_BOOL(struct present_facts, stereo),   FIELD_BOOL(struct present_facts, live),
    FIELD_BOOL(struct present_facts, aims),     FIELD_BOOL(struct present_facts, mirrors_weapon),
    FIELD_ANY(struct present_facts, padding),
};

const struct field_table present_fields = FIELD_TABLE(struct present_facts, of_present);

bool fields_are_valid(const struct field_table *table, const void *bytes)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct field *field = &table->fields[i];
        const uint8_t value = ((const uint8_t *)bytes)[field->offset];
        const bool is_none = field->may_be_none && value == UINT8_MAX;
        if (field->limit && value >= field->limit && !is_none)
            return false;
    }
    return true;
}

uint64_t fields_hash(const struct field_table *table, uint64_t seed)
{
    uint64_t hash = seed + table->struct_size;
    for (size_t i = 0; i < table->count; i++) {
        const struct field *field = &table->fields[i];
        const uint16_t numbers[] = {field->offset, field->size, field->limit};
        hash = XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
    }
    return hash;
}

static bool fact_is_valid(const struct frame_facts *frame, const struct fact *fact)
{
    if (fact->kind >= FACT_KIND_COUNT || !fields_are_valid(&fact_fields[fact->kind], fact))
        return false;
    if (fact->kind == FACT_SAMPLE)
        return fact->sample.matrices < frame->matrices_count;
    return fact->kind != FACT_DRAW || fact->count > 0;
}

bool facts_are_valid(const struct frame_facts *frame)
{
    if (frame->count > MAX_FACTS || frame->matrices_count > MAX_SAMPLES ||
        !fields_are_valid(&present_fields, &frame->present))
        return false;
    for (uint32_t i = 0; i < frame->matrices_count; i++)
        if (frame->matrices[i].count < 1 || frame->matrices[i].count > SPIRV_MATRICES)
            return false;
    for (uint32_t i = 0, accesses = 0; i < frame->count; i++) {
        accesses = frame->facts[i].kind == FACT_ACCESS ? accesses + 1 : 0;
        if (accesses > MAX_ACCESSES || !fact_is_valid(frame, &frame->facts[i]))
            return false;
    }
    return true;
}
