/* The layer's record of a command buffer. Like the buffer itself it is used by one thread at a time, so nothing in it
 * is locked; its memory comes from its arena, which stops growing after a few recordings. */
#pragma once

#include "classify/classify.h"
#include "classify/ruling.h"
#include "vulkan/core/registry.h"
#include "vulkan/object/pipeline.h"
#include "vulkan/object/scratch.h"

#define MAX_VIEWPORTS 16
#define MAX_STATE_SLOTS 96

struct command_buffer;
typedef void (*replay_function)(const struct command_buffer *cmd, const void *data);

/* The newest arguments of one kind of state command. */
struct state_slot {
    uint64_t key;
    uint32_t sequence;
    uint16_t flags;
    uint32_t capacity; /* 0: something else refers to `data`, so it is not overwritten */
    void *data;
    replay_function replay;
};

/* The commands that games give for each draw are kept at a fixed place, and move to a slot only when something looks
 * at the slots. `sequence` is 0 when there is nothing to move. */
#define QUICK_SETS 4
#define QUICK_OFFSETS 2
#define QUICK_CONSTANT_BYTES 256
struct quick_set {
    uint32_t sequence, offset_count;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    uint32_t offsets[QUICK_OFFSETS];
};
struct quick_constants {
    uint32_t sequence;
    VkShaderStageFlags stages;
    uint32_t offset, size;
    VkPipelineLayout layout;
    char bytes[QUICK_CONSTANT_BYTES];
};

/* Commands that are issued after the game's pass has ended. */
struct deferred {
    struct deferred *next;
    replay_function replay;
    const void *data;
};

struct deferred_list {
    struct deferred *first, **end;
    uint32_t sequence; /* the state that is newer than this is not in the list yet */
    VkPipeline bound;  /* by the list, unless the game has bound another since */
    bool has_draws, tests_depth, reversed_depth, tests_stencil;
};

/* See journal.h. */
struct journal {
    struct journal_entry *first, **end; /* `end` is NULL unless one is kept */
    VkCommandBufferUsageFlags usage;
    const VkCommandBufferInheritanceInfo *inheritance;
    VkPipelineLayout last_held;
    bool is_incomplete; /* it lacks a command that only an untouched device has */
};

/* See query.h. */
struct queries {
    struct open_query *open;
    struct query_note *notes, *last_note;
    uint32_t active_count; /* of any kind, and inherited ones too */
    uint32_t occlusions_around_pass;
};

/* A draw's first instance, or where it is: a shader may pick its camera by it. */
struct first_instance {
    uint32_t value;
    VkBuffer buffer;
    VkDeviceSize offset;
};

struct pass {
    bool active;
    struct target_shape shape; /* `real` is the corner that is drawn to */
    VkExtent2D whole;          /* real */
    bool scaled;
    VkRect2D area;                   /* real */
    bool has_small_area;             /* as the game gave it */
    struct render_size *render_size; /* whose HUD image it uses; not known in a secondary command buffer */
    uint8_t size_slot;               /* for its variants */
    struct image *colour, *depth, *resolved;
    VkImageLayout colour_layout, depth_layout; /* once the driver's pass has ended; undefined for a part of an image */
    bool has_colour, has_depth, has_stencil;   /* the second with either depth or stencil */
    bool is_uncuttable;
    uint8_t hud_cuts;
    uint32_t open_queries; /* that began inside it */
    bool linear;           /* blending is on linear values */
    bool awaits_mask;
    bool suspends, resumes;              /* as the game sees it: see rendering.h */
    bool has_own_condition;              /* the last one began inside it */
    VkRenderingInfo *rendering;          /* as the driver has it, while the pass may still be cut */
    uint32_t own_view_count;             /* of the game's own multiview */
    bool capturing;                      /* transform feedback is on */
    const struct rendering_guess *guess; /* that its secondary command buffers should have made */

    /* As the game last set them, or NULL. They end with the driver's pass. */
    const VkRenderingAttachmentLocationInfo *locations;
    const VkRenderingInputAttachmentIndexInfo *input_indices;

    /* Not for dynamic rendering. */
    struct render_pass *render_pass;
    const VkImageView *views;
    uint32_t subpass;
    VkSubpassContents contents;      /* of that; also for dynamic rendering */
    VkRenderPassBeginInfo *begin;    /* as the driver has it, while the pass may still be cut */
    struct framebuffer *framebuffer; /* with `begin` */
};

/* How draws are made, for as long as nothing is dirty. */
struct drawing {
    VkPipeline bound;
    uint64_t signature; /* a pipeline with this one can be bound at once; 0: none */
    bool skipped;
    bool fills_view; /* it may be part of the world, which takes the whole of the eye's view */
    bool unclipped;  /* it is, so the game's scissor means nothing */
    bool reads_scene, votes;
    uint8_t weapon_sign;
    VkPipeline again; /* it is made again with this: for the right eye's layer, or to ask which way up it reads */
    VkPipeline hud;   /* it is also drawn on the HUD, with this */
    struct draw_state state;
};

/* See kept_depth.h. */
struct drawn_depth {
    struct image *image; /* NULL: the place is free */
    VkImageLayout layout;
};

enum dirty {
    DIRTY_VERDICT = 1,
    DIRTY_VIEWPORT = 2,
    DIRTY_SCISSOR = 4,
    DIRTY_PIPELINE = 8,
    DIRTY_ALL = 15,
};

struct command_buffer {
    /* What a draw touches comes first. */
    const struct device_table *vk;
    uint32_t dirty;
    uint32_t draws, next_sample;
    uint32_t sequence, drawn_sequence; /* of the newest state command, now and at the last draw */
    bool awaits_journal;               /* there is one, and the current command is not in it yet */
    VkCommandBuffer handle;
    const struct map *pipelines;
    struct device *device;
    struct pipeline *graphics, *compute;
    struct drawing drawing;
    struct quick_set quick_sets[QUICK_SETS];
    struct quick_constants quick_constants;
    uint8_t slot_hints[256];
    uint32_t slot_count;
    struct state_slot slots[MAX_STATE_SLOTS];

    struct pass pass;
    struct draw_state dynamic;
    VkFrontFace front_face;  /* as the game last set it */
    bool has_pixel_samplers; /* see pixel_samplers.h */
    bool face_turned;        /* the driver has the other */
    uint32_t viewport_count;
    VkViewport viewports[MAX_VIEWPORTS];
    VkRect2D scissors[MAX_VIEWPORTS];
    uint64_t viewport_source; /* the signature of the pipeline that they were last set for */
    VkPipeline bound_compute;
    const void *bound_descriptor_buffers; /* the kept arguments that the driver was last given */
    struct held_layout *held_layouts;

    struct queries queries;
    VkConditionalRenderingBeginInfoEXT condition; /* `buffer` is NULL unless one is active */
    struct scratch scratch;
    struct journal journal;
    /* Secondary command buffers of the layer's own, which this one executes in place of the game's. They are from its
     * pool, and are kept for its next recording. */
    struct command_buffer *stand_ins, **unused_stand_in, *next_stand_in;

    uint8_t resolution_step;   /* for drawn_extent */
    bool uses_resolution_step; /* a command has it in it */
    bool lacks_right_eye;      /* see multiview_has_one_eye */
    bool needs_layers;         /* a draw has a stage for which the driver lacks multiview */
    bool notes_uses;           /* EVENT_USE is wanted */
    const struct use *last_use;

    struct drawn_depth drawn_depths[4];
    uint32_t depth_copies;
    const struct image *kept_under_hud; /* the target that has had no scene drawn on it since that was kept */
    bool has_kept_under_hud;            /* at any point of this recording */
    uint8_t hud_likelihood;             /* of the last draw that went to the HUD's image: see untouched.c */
    bool needs_cut;                     /* it continues a pass, which only its primary can cut */
    bool is_suspended;                  /* the driver's pass is, so no command may be added */

    uint32_t stamp; /* differs for each recording */
    uint32_t sampled_draws;
    struct first_instance classified_instance; /* of the last draw that was not a usual one */
    uint32_t pipeline_samples, range_samples;  /* left in this pass, beside those at intervals */
    float sampled_depth_range[2];
    struct deferred_list deferred;
    struct event *events, **events_end;
    const char *last_fault;
    struct arena arena;

    struct classifier classifier;
    struct draw_orders orders;
    struct snapshot *snapshot; /* of the classifier's model, while it is recorded */
    struct fact *last_fact;
    uint32_t last_access_count; /* of that, if it is a draw */
    struct access_facts last_accesses[4];
    struct question *questions; /* of the current pass */
    struct image *scene_window; /* of the last EVENT_SCENE_IN_WINDOW */

    /* Of the pass that it was last executed in, on any thread. */
    const struct rendering_guess *_Atomic last_guess;
    _Atomic uint8_t last_context; /* enum pass_context */
    _Atomic bool was_layered;
    VkCommandPool pool;
    VkQueueFlags queue_flags;
    bool secondary, continues_pass, inspected;
    struct command_buffer *next, **link; /* in its pool */
};

/* `handle` is not NULL. */
static inline struct command_buffer *command_buffer_of(VkCommandBuffer handle)
{
    const struct map constant = {all_command_buffers_buckets, 64 - COMMAND_BUCKET_BITS};
    const struct map_node *first = map_bucket(&constant, POINTER_KEY(handle));
    if (LIKELY(atomic_load_explicit(&first->key, memory_order_acquire) == POINTER_KEY(handle)))
        return atomic_load_explicit(&first->value, memory_order_relaxed);
    return map_get(&constant, POINTER_KEY(handle));
}
