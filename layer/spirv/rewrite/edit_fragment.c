/* What a fragment shader does after the game's code has run. */
#include "spirv/rewrite/edit.h"

void edit_plan_fragment(struct edit *edit)
{
    const struct spirv_rewrite *how = edit->how;
    if (edit->reader->stage != SPIRV_FRAGMENT)
        return;
    if (how->role == SPIRV_ROLE_MIXED && (how->pass == SPIRV_PASS_SCALED || how->pass == SPIRV_PASS_HUD))
        emit_private(&edit->out, &edit->read_scene, SCALAR_BOOL, 1);
}

struct ssa edit_begin_fragment(struct edit *edit)
{
    struct emitter *out = &edit->out;
    if (edit->read_scene.id)
        emit_store(out, edit->read_scene, emit_constant(out, SCALAR_BOOL, false));
    if (edit->scene_uv.id)
        emit_store(out, edit->scene_uv, emit_float(out, -1));
    bool needs_2d = edit->reader->stage == SPIRV_FRAGMENT && (edit->read_scene.id || edit->scene_uv.id);
    return needs_2d ? edit_fragment_is_2d(edit) : (struct ssa){0};
}

static struct ssa first_colour_output(const struct reader *reader)
{
    struct inst entry = reader_at(reader, reader->entry_at);
    for (uint32_t i = reader->interface_word; i < entry.count; i++) {
        uint32_t id = entry.words[i];
        struct ssa output = ssa_typed(reader, id, reader_pointee(reader, id));
        if (inst_word(reader_def(reader, id), 3) == SpvStorageClassOutput && output.kind == SCALAR_FLOAT &&
            output.size >= 3 && reader_decoration(reader, id, READER_NONE, SpvDecorationLocation) == 0 &&
            reader_decoration(reader, id, READER_NONE, SpvDecorationIndex) != 1)
            return output;
    }
    return (struct ssa){0};
}

static void tint(struct edit *edit)
{
    enum {
        RED = 1,
        GREEN = 2,
        BLUE = 4
    };
    static const uint8_t colours[SPIRV_ROLE_COUNT] = {
        [SPIRV_ROLE_WORLD] = GREEN,         [SPIRV_ROLE_OVERLAY] = GREEN,
        [SPIRV_ROLE_BACKDROP] = BLUE,       [SPIRV_ROLE_SKY] = BLUE,
        [SPIRV_ROLE_STILL] = RED,           [SPIRV_ROLE_ANCHORED] = RED | BLUE,
        [SPIRV_ROLE_WEAPON] = GREEN | BLUE, [SPIRV_ROLE_MIRRORED_WEAPON] = GREEN | BLUE,
    };
    struct emitter *out = &edit->out;
    unsigned colour = edit->how->pass == SPIRV_PASS_HUD ? RED | GREEN : colours[edit->how->role];
    if (edit->how->role == SPIRV_ROLE_FULLSCREEN && edit->shader->facts.has_sky_ray && !edit->shader->facts.image_count)
        colour = BLUE;
    struct ssa output = first_colour_output(edit->reader);
    if (!colour || !output.id)
        return;
    struct ssa value = emit_load(out, output);
    for (unsigned i = 0; i < 3; i++) {
        struct ssa half = emit_float(out, colour >> i & 1 ? 0.5f : 0);
        value = emit_with_component(out, value, i,
                                    emit_fma(out, emit_component(out, value, i), emit_float(out, 0.5f), half));
    }
    emit_store(out, output, value);
}

static void take_alpha_from_colour(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa output = first_colour_output(edit->reader);
    if (output.size != 4)
        return;
    struct ssa colour = emit_pick(out, emit_load(out, output), "xyz");
    struct ssa third = emit_float(out, 1.0f / 3);
    emit_store(out, output,
               emit_join(out, colour, emit_dot(out, colour, emit_join(out, emit_join(out, third, third), third))));
}

static void discard_if(struct emitter *out, struct ssa condition)
{
    uint32_t end = emit_if(out, condition);
    emit_inst(out, &out->code, SpvOpKill, NULL, 0);
    EMIT(out, SpvOpLabel, end);
}

static void sort_mixed_fragment(struct edit *edit, struct ssa flat)
{
    struct emitter *out = &edit->out;
    struct ssa unwanted = emit_load(out, edit->read_scene);
    if (edit->how->pass != SPIRV_PASS_HUD)
        unwanted = emit_and(out, emit_and(out, flat, edit_stereo(edit)), emit_unary(out, SpvOpLogicalNot, unwanted));
    discard_if(out, unwanted);
}

void edit_end_fragment(struct edit *edit, struct ssa flat)
{
    if (edit->scene_uv.id)
        edit_write_report(edit, flat);
    if (edit->scene_uv.id && edit->how->is_extra && edit->reader->stage == SPIRV_FRAGMENT)
        discard_if(&edit->out, emit_constant(&edit->out, SCALAR_BOOL, true));
    if (edit->how->alpha_from_colour && edit->reader->stage == SPIRV_FRAGMENT)
        take_alpha_from_colour(edit);
    if (edit->how->tint && edit->reader->stage == SPIRV_FRAGMENT)
        tint(edit);
    if (edit->read_scene.id)
        sort_mixed_fragment(edit, flat);
}
