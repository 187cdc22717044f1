/* One rewrite in progress. The module is copied with some instructions replaced, and its entry point is wrapped in a
 * new one that prepares Private variables, calls it, and then moves Position. */
#pragma once

#include "base/eye_block.h"
#include "spirv/analysis/shader.h"
#include "spirv/ir/emit.h"

#define EDIT_MAX_WORDS 24 /* of an instruction that is changed */
#define EDIT_MAX_VARYINGS 8
#define NO_ROWS ((struct ssa){0})

/* An instruction whose operands may have been replaced. Their types are still those of the original's. */
struct draft {
    struct inst original;
    uint32_t at;
    uint32_t op;
    uint32_t count;
    uint32_t words[EDIT_MAX_WORDS];
};

/* How the position that a depth site saw differs between the game's view and the eye's. With rho the game's w over the
 * eye's, each difference is rho * (game - eye), which stays finite at right angles to the game's camera. */
struct site_variables {
    struct ssa change; /* u, v, depth; and rho itself */
    struct ssa leaves; /* the two LEAF_COORDINATE values; then x and y in the game's pixels */
    struct ssa point;  /* the eye's u, v and depth; and 1 / its w */
    struct ssa probe;  /* the game's w and the eye's, of the point that the read was made for; 0 when there is none */
};

struct varying_gradient {
    uint32_t variable;
    uint32_t vector;
    struct ssa across, down; /* for each of the game's pixels */
    struct ssa follows_screen;
};

/* Of a shader that writes memory, and runs more often than the game meant. */
struct effects {
    uint8_t *marks; /* by id, from malloc */
    bool guarded;   /* its writes are behind branches */
    bool allocates; /* it takes numbers from a counter */
    /* Private, in graphics stages: how many of the game's invocations this one stands for, when it writes what the eyes
     * share, an unscaled image with eyes, and a scaled image. */
    struct ssa times;
    struct ssa texel_times; /* Private: the one of those for the latest OpImageTexelPointer */
};

/* Of a compute shader that runs in turns. All but the ids are Private. */
struct turns {
    struct ssa turn;
    uint32_t scope;         /* of its atomics on the table */
    uint32_t find_function; /* or 0 */
    struct ssa search;      /* that function's key, the game's word, and whether to add the key */
    struct ssa slot;        /* its result */
    struct ssa held;
};

struct edit {
    struct emitter out;
    const struct spirv_shader *shader;
    const struct reader *reader;
    const struct spirv_rewrite *how;
    /* By id: for a type, the equal one that replaces it; for a pointer into a built-in, its Private stand-in; for a
     * label, the last block that its block is split into. */
    uint32_t *renamed;
    uint32_t *uniform_ids; /* by node, for the block that is being written */
    uint32_t give_ups;     /* a set of enum spirv_give_up */
    bool queries_images;
    bool has_multisampled_storage;
    bool adds_view_index;
    bool adds_layer;
    uint32_t hidden_layer;                        /* the game's Layer variable, which leaves the interface */
    struct ssa game_layer;                        /* its stand-in */
    struct ssa view_index, frag_coord, workgroup; /* built-in variables */
    uint32_t void_type, void_function_type;

    uint32_t move_function;     /* moves Position, or 0 */
    uint32_t captured_position; /* the output that transform feedback records in Position's place, or 0 */
    uint32_t position_variable, position_member;

    uint32_t next_patch;
    uint64_t used_sites; /* by slot */
    struct site_variables sites[SHADER_MAX_SITES];
    struct varying_gradient gradients[EDIT_MAX_VARYINGS];
    struct ssa divisors[SHADER_DIVISORS];   /* Private: w and h of a projected position, and then its probe */
    struct ssa fractions[SHADER_FRACTIONS]; /* Private: see PATCH_ROUNDING */
    const struct leaf *view_ray_leaf;
    struct ssa view_ray; /* Private: its slopes' steps across the screen, or 0 if it is no view ray; then its slopes */
    struct ssa ends;     /* Private: the game's w and the eye's, of a march's last end and of the one before */
    struct ssa muted;    /* Private: a bit for each kind of patch; see PATCH_MUTE */
    struct ssa read_scene; /* Private, for SPIRV_ROLE_MIXED */
    struct ssa scene_uv;   /* Private: see edit_report.c */
    struct effects effects;
    struct turns turns;
    uint32_t label;       /* of the block that is being copied */
    uint32_t guards_left; /* in it */
    uint32_t loop_at;     /* its OpLoopMerge, or 0 */
};

static inline uint32_t edit_renamed(const struct edit *edit, uint32_t id)
{
    return id < edit->reader->bound && edit->renamed[id] ? edit->renamed[id] : id;
}

static inline bool edit_has_eyes(const struct edit *edit)
{
    return edit->how->pass == SPIRV_PASS_SCALED || edit->how->pass == SPIRV_PASS_OFFSCREEN;
}

static inline bool edit_runs_in_phases(const struct edit *edit)
{
    return edit->reader->stage == SPIRV_COMPUTE && edit->how->pass == SPIRV_PASS_SCALED;
}

static inline bool edit_runs_in_turns(const struct edit *edit)
{
    return edit_runs_in_phases(edit) && edit->how->turn_address;
}

static inline bool edit_scales_fragments(const struct edit *edit)
{
    return edit->reader->stage == SPIRV_FRAGMENT &&
           (edit->how->pass == SPIRV_PASS_SCALED || edit->how->pass == SPIRV_PASS_HUD);
}

/* Whether a 2D draw's varyings are taken for positions on the screen. */
static inline bool edit_follows_varyings(const struct edit *edit)
{
    return edit->how->role == SPIRV_ROLE_FULLSCREEN || edit->how->role == SPIRV_ROLE_BACKDROP;
}

/* rewrite.c */
struct ssa draft_operand(struct edit *edit, const struct draft *draft, uint32_t word);
void edit_inherit_non_uniform(struct edit *edit, uint32_t from, uint32_t to);
void draft_emit(struct edit *edit, const struct draft *draft);
/* Gives the draft's result id this value instead. */
void draft_replace(struct edit *edit, const struct draft *draft, struct ssa value);
void edit_begin_function(struct edit *edit, uint32_t id);
void edit_end_function(struct edit *edit);

/* edit_types.c */
void edit_copy_globals(struct edit *edit, struct section *copy);

/* edit_builtins.c */
struct ssa edit_view(struct edit *edit);
struct ssa edit_stereo(struct edit *edit);
/* `member` is an offset into struct eye_scales. */
struct ssa edit_scale_at(struct edit *edit, uint32_t slot, size_t member);
struct ssa edit_scale(struct edit *edit);
struct ssa edit_target_scale(struct edit *edit);
struct ssa edit_real_frag_coord(struct edit *edit);
/* None unless this is a fragment shader on a scaled target. */
struct ssa edit_game_frag_coord(struct edit *edit);
struct ssa edit_phase(struct edit *edit);
struct ssa edit_invocation_pixel(struct edit *edit);
/* Whether the fragment is of a 2D primitive. Takes derivatives. */
struct ssa edit_fragment_is_2d(struct edit *edit);
void edit_shadow_builtins(struct edit *edit);
void edit_fill_builtins(struct edit *edit);
void edit_write_layer(struct edit *edit);
/* Copies the instruction if it uses a built-in that has a stand-in, and says whether it did. */
bool edit_redirect_pointer(struct edit *edit, struct inst inst);

/* edit_guard.c */
bool edit_needs_guard(const struct edit *edit, struct inst inst);
void edit_plan_guards(struct edit *edit);
void edit_enter_block(struct edit *edit, uint32_t at);
/* `times` is as in struct effects. */
void edit_guarded(struct edit *edit, const struct draft *draft, struct ssa times);

/* edit_image.c */
struct image_shape {
    struct ssa size; /* real, of level 0, as floats */
    struct ssa has_eyes;
    struct ssa scaled;
    struct ssa scale;   /* 1 unless scaled */
    struct ssa layers;  /* the game's; none unless it declared an array */
    uint32_t size_slot; /* in eye_block.scales */
};
bool edit_is_image_op(uint32_t op);
/* Whether the image's bit is set in a mask of struct spirv_bound. */
bool edit_is_listed(const struct edit *edit, uint32_t image, uint32_t mask);
/* `image` may also be a sampled image, or a pointer to either. */
struct image_shape edit_image_shape(struct edit *edit, uint32_t image);
void edit_image(struct edit *edit, struct draft *draft);
/* The real pixel that this phase stands for within the game's pixel, and the first real pixel of the next. */
void edit_phase_pixel(struct edit *edit, struct ssa pixel, struct ssa scale, struct ssa *real, struct ssa *next);

/* edit_effects.c */
/* The pointer or image that the instruction writes, if that outlives the invocation; else 0. */
uint32_t edit_effect_target(const struct reader *reader, struct inst inst);
/* The variable that a pointer or an image comes from. Memory that is reached by an address has none, and gives 0. */
uint32_t edit_variable_of(const struct reader *reader, uint32_t pointer);
/* Whether the instruction reads or writes a word of which each turn may have a copy. */
bool edit_may_use_copy(const struct edit *edit, struct inst inst);
void edit_plan_effects(struct edit *edit);
void edit_prepare_effects(struct edit *edit);
/* The rest are only for a shader that is guarded. */
bool edit_result_is_used(const struct edit *edit, struct inst atomic);
struct ssa edit_shared_times(struct edit *edit);
/* `has_pixel` is for compute: whether the game's pixel has a real one for this phase. */
struct ssa edit_image_times(struct edit *edit, const struct image_shape *shape, struct ssa has_pixel);

/* edit_turns.c */
uint32_t edit_widest_scope(const struct reader *reader);
void edit_plan_turns(struct edit *edit);
void edit_read_turn(struct edit *edit);
/* Finds the slot of the word that the draft uses. An atomic adds its word to the table. */
struct ssa edit_find_copy(struct edit *edit, const struct draft *draft);
/* Does to the turn's copy what the draft does, if the slot is one. Returns its result, or else `otherwise`, which is 0
 * where none is wanted. `*block` is the current block's label, before and after. */
uint32_t edit_use_copy(struct edit *edit, const struct draft *draft, struct ssa slot, uint32_t otherwise,
                       uint32_t *block);
void edit_write_find_function(struct edit *edit);

/* edit_uniform.c. Values are reused until edit_forget_uniforms, which must come before another block uses any. */
struct ssa edit_uniform(struct edit *edit, uint32_t node);
void edit_forget_uniforms(struct edit *edit);

/* edit_position.c */
void edit_plan_position(struct edit *edit);
void edit_size_plain_points(struct edit *edit);
void edit_write_move_function(struct edit *edit);
void edit_emit_vertex(struct edit *edit, struct inst inst);
/* Whether a decoration moves from Position to the output that is captured in its place. */
bool edit_moves_decoration(const struct edit *edit, struct inst inst);

/* edit_fragment.c. What edit_begin_fragment returns is for edit_end_fragment. */
void edit_plan_fragment(struct edit *edit);
struct ssa edit_begin_fragment(struct edit *edit);
void edit_end_fragment(struct edit *edit, struct ssa flat);

/* edit_report.c. All but the first two are only for a shader that has `scene_uv`. */
void edit_plan_report(struct edit *edit);
/* A dispatch that is made once more, only for its report. */
bool edit_drops_image_writes(const struct edit *edit);
void edit_note_scene_uv(struct edit *edit, struct ssa uv, struct ssa has_eyes);
void edit_note_stored_pixel(struct edit *edit, struct ssa real, struct ssa scale, struct ssa counts);
void edit_write_report(struct edit *edit, struct ssa flat);

/* edit_screen_space.c and edit_sites.c */
void edit_plan_screen_space(struct edit *edit);
bool edit_has_patch(struct edit *edit, uint32_t at);
/* Comes before a call. Returns what edit->muted is to be set back to after it, or none. */
struct ssa edit_mute(struct edit *edit, uint32_t at);
/* Changes the draft's operands. Returns false if it has written the instruction itself. */
bool edit_apply_patches(struct edit *edit, struct draft *draft);
/* The current instruction's patch of that kind, or NULL. */
const struct patch *edit_patch_at(const struct edit *edit, uint32_t at, enum patch_kind kind);
const struct depth_site *edit_site_at(const struct edit *edit, uint32_t at);
/* Records a depth read at `uv` of the eye's image, which the shader took for `asked`; `units` make a coordinate of it.
 */
struct depth_read {
    struct ssa depth, uv, asked, units, game_size, valid;
    struct ssa probe; /* as in struct site_variables; none for the fragment's own point */
};
/* How far a position in the game's view moves, for an image of that shape. */
struct ssa edit_project(struct edit *edit, const struct patch *patch, struct ssa uv, const struct image_shape *shape);
/* `uv`, with its steps from the pixel's own position made real texels. */
struct ssa edit_shorten_steps(struct edit *edit, const struct patch *patch, struct ssa uv,
                              const struct image_shape *shape);
/* These two return the texel that the shader is to see. */
struct ssa edit_note_depth(struct edit *edit, const struct depth_site *site, struct depth_read read);
struct ssa edit_note_input_depth(struct edit *edit, const struct depth_site *site, struct ssa depth);
/* site_variables.leaves, when the texture coordinate and the position change by these fractions of the screen. */
struct ssa edit_leaf_changes(struct edit *edit, const struct depth_site *site, const struct depth_read *read,
                             struct ssa coordinate, struct ssa point);
/* Adds each leaf's change times its factor. `site` holds values, not variables. Narrows `valid` where only the GPU can
 * tell whether a leaf follows the screen. */
struct ssa edit_add_leaves(struct edit *edit, const struct leaf leaves[PATCH_LEAVES], const struct site_variables *site,
                           struct ssa sum, struct ssa *valid);
struct ssa edit_away_from_zero(struct edit *edit, struct ssa value);
struct ssa edit_load_varying(struct edit *edit, uint32_t variable, uint32_t vector);
void edit_prepare_screen_space(struct edit *edit);
const struct site_variables *edit_site_variables(struct edit *edit, uint32_t site);
/* NULL where varyings do not follow the screen, or too many do. */
const struct varying_gradient *edit_gradient(struct edit *edit, const struct leaf *leaf);
struct ssa edit_screen_sizes(struct edit *edit);
/* 1 / w of a stored depth. */
struct ssa edit_inverse_depth(struct edit *edit, struct ssa depth);
/* What picks this eye's of two matrices in the block. */
struct ssa edit_eye_rows(struct edit *edit);

/* edit_rays.c */
bool edit_converts_depth(const struct edit *edit, const struct depth_site *site);
/* Makes the read's depth what the eye's depth buffer has there. Returns the texel that the shader is to see. */
struct ssa edit_convert_depth(struct edit *edit, const struct depth_site *site, struct depth_read *read);
struct ssa edit_view_ray_change(struct edit *edit, const struct leaf *leaf, const struct site_variables *site,
                                struct ssa *valid);
void edit_measure_view_ray(struct edit *edit);
struct ssa edit_point(struct edit *edit, const struct patch *patch, struct ssa operand);

/* edit_grids.c */

/* What a PATCH_ROUNDING has kept. */
struct ssa edit_kept_position(struct edit *edit, uint32_t variable);
/* What a PATCH_GRID_WEIGHT makes of one component of its instruction's result. */
struct ssa edit_grid_weight(struct edit *edit, const struct patch *patch, const struct draft *draft, struct ssa value);
/* Where a PATCH_GRID_READ lands: a texture coordinate, or for a fetch a real pixel as floats. */
struct ssa edit_grid_read(struct edit *edit, const struct patch *patch, struct ssa asked, struct ssa otherwise,
                          const struct image_shape *shape);
