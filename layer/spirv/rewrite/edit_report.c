/* Fills a struct spirv_report. edit.scene_uv holds the first read's UV, and then a compute shader's first store's
 * pixel; -1 where there has been none. */
#include "spirv/report.h"
#include "spirv/rewrite/edit.h"

#define MIDDLE 0.02f /* how near the image's middle a fragment must read to report which way up it is */

void edit_plan_report(struct edit *edit)
{
    const struct spirv_rewrite *how = edit->how;
    bool reads_scene = how->role == SPIRV_ROLE_FULLSCREEN || how->role == SPIRV_ROLE_MIXED;
    if (how->feedback_address && edit->reader->stage >= SPIRV_FRAGMENT && (edit_has_eyes(edit) || how->is_extra) &&
        reads_scene)
        emit_private(&edit->out, &edit->scene_uv, SCALAR_FLOAT, 4);
}

bool edit_drops_image_writes(const struct edit *edit)
{
    return edit->how->is_extra && edit->how->feedback_address && edit->reader->stage == SPIRV_COMPUTE;
}

static struct ssa first_of(struct emitter *out, struct ssa known, struct ssa point, struct ssa counts)
{
    struct ssa is_first = emit_binary(out, SpvOpFOrdEqual, known, emit_float(out, -1));
    return emit_select(out, emit_and(out, is_first, counts), point, known);
}

void edit_note_scene_uv(struct edit *edit, struct ssa uv, struct ssa has_eyes)
{
    struct emitter *out = &edit->out;
    struct ssa known = emit_load(out, edit->scene_uv);
    uv = first_of(out, emit_pick(out, known, "xy"), uv, has_eyes);
    emit_store(out, edit->scene_uv, emit_join(out, uv, emit_pick(out, known, "zw")));
}

void edit_note_stored_pixel(struct edit *edit, struct ssa real, struct ssa scale, struct ssa counts)
{
    struct emitter *out = &edit->out;
    struct ssa known = emit_load(out, edit->scene_uv);
    struct ssa centre = emit_add(out, emit_convert(out, real, SCALAR_FLOAT), emit_float(out, 0.5f));
    centre = first_of(out, emit_pick(out, known, "zw"), emit_divide(out, centre, scale), counts);
    emit_store(out, edit->scene_uv, emit_join(out, emit_pick(out, known, "xy"), centre));
}

static uint32_t word_pointer(struct edit *edit, size_t offset)
{
    struct emitter *out = &edit->out;
    uint64_t address = edit->how->feedback_address + offset;
    struct ssa bits = emit_join(out, emit_uint(out, (uint32_t)address), emit_uint(out, (uint32_t)(address >> 32)));
    uint32_t type = emit_pointer_type(out, SpvStorageClassPhysicalStorageBuffer, emit_type(out, SCALAR_UINT, 1));
    return emit_result(out, SpvOpBitcast, type, WORDS(bits.id));
}

static void report_orientation(struct edit *edit, struct ssa point, struct ssa flat)
{
    struct emitter *out = &edit->out;
    struct ssa down = emit_unary(out, SpvOpDPdy, point);
    struct ssa rate = emit_pick(out, down, "y");
    struct ssa in_middle = emit_all(out, emit_near(out, point, emit_float(out, 0.5f), emit_float(out, MIDDLE)));
    /* A neighbour that read nothing, or read far away, says nothing of the image. */
    struct ssa smooth = emit_near(out, rate, emit_float(out, 0), emit_float(out, MIDDLE));
    struct ssa upright = emit_near(out, emit_pick(out, down, "x"), emit_float(out, 0),
                                   emit_multiply(out, emit_glsl1(out, GLSLstd450FAbs, rate), emit_float(out, 0.01f)));
    uint32_t end = emit_if(out, emit_and(out, emit_and(out, flat, in_middle), emit_and(out, smooth, upright)));
    struct ssa turned = emit_binary(out, SpvOpFOrdLessThan, rate, emit_float(out, 0));
    struct ssa answer = emit_select(out, turned, emit_uint(out, SPIRV_TURNED_OVER), emit_uint(out, SPIRV_SAME_WAY_UP));
    EMIT(out, SpvOpStore, word_pointer(edit, offsetof(struct spirv_report, orientation)), answer.id,
         SpvMemoryAccessAlignedMask, sizeof(uint32_t));
    emit_end_if(out, end);
}

/* All of a picture's pixels meet at these few words, so an atomic follows only a plain load that falls short. */
static void raise_pair(struct edit *edit, size_t offset, struct ssa pair)
{
    struct emitter *out = &edit->out;
    uint32_t scope = emit_uint(out, edit_widest_scope(edit->reader)).id;
    uint32_t relaxed = emit_uint(out, SpvMemorySemanticsMaskNone).id;
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t pointer = word_pointer(edit, offset + axis * sizeof(uint32_t));
        struct ssa own = emit_component(out, pair, axis);
        struct ssa known =
            emit_value(out, SpvOpLoad, SCALAR_UINT, 1, WORDS(pointer, SpvMemoryAccessAlignedMask, sizeof(uint32_t)));
        uint32_t end = emit_if(out, emit_binary(out, SpvOpUGreaterThan, own, known));
        emit_value(out, SpvOpAtomicUMax, SCALAR_UINT, 1, WORDS(pointer, scope, relaxed, own.id));
        emit_end_if(out, end);
    }
}

static struct ssa inverted_bits(struct emitter *out, struct ssa value)
{
    return emit_unary(out, SpvOpNot, emit_bitcast(out, value, SCALAR_UINT));
}

/* A scaler may read beyond the picture for its bars, and get a sampler's border there. */
static void report_extent(struct edit *edit, struct ssa uv, struct ssa pixel, struct ssa counts)
{
    struct emitter *out = &edit->out;
    struct ssa inside = emit_all(out, emit_near(out, uv, emit_float(out, 0.5f), emit_float(out, 0.5f)));
    uint32_t end = emit_if(out, emit_and(out, counts, inside));
    raise_pair(edit, offsetof(struct spirv_report, last_pixel), emit_bitcast(out, pixel, SCALAR_UINT));
    raise_pair(edit, offsetof(struct spirv_report, inverted_first_pixel), inverted_bits(out, pixel));
    raise_pair(edit, offsetof(struct spirv_report, inverted_least_uv), inverted_bits(out, uv));
    emit_end_if(out, end);
}

void edit_write_report(struct edit *edit, struct ssa flat)
{
    struct emitter *out = &edit->out;
    struct ssa noted = emit_load(out, edit->scene_uv);
    struct ssa uv = emit_pick(out, noted, "xy");
    if (edit->reader->stage == SPIRV_COMPUTE) {
        struct ssa pixel = emit_pick(out, noted, "zw");
        report_extent(edit, uv, pixel,
                      emit_all(out, emit_binary(out, SpvOpFOrdGreaterThan, pixel, emit_float(out, 0))));
        return;
    }
    report_orientation(edit, uv, flat);
    struct ssa pixel = edit_scales_fragments(edit) ? edit_game_frag_coord(edit) : edit_real_frag_coord(edit);
    report_extent(edit, uv, emit_pick(out, pixel, "xy"), flat);
}
