/* The options with which a profile overrules what the layer infers of a shader or a draw: `corrections_off` and
 * `draw_rules`. Pure: any thread may call. docs/profiles.md gives their form. */
#pragma once

#include "base/corrections.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OVERRIDES_MAX = 256, /* entries in either option. A draw with a shader that a rule names is set against each rule */
    OVERRIDE_WHY_BYTES = 320,
    DRAW_TRAITS_BYTES = 96,
};

/* Reads up to 16 hexadecimal digits, which may follow 0x. False unless they are all of the `length` bytes. */
bool override_read_hash(const char *text, size_t length, uint64_t *hash);

struct corrections_off {
    const struct correction_off {
        uint64_t shader; /* 0: every shader */
        enum correction correction;
    } * items;
    uint32_t count;
};

/* The caller frees `*storage`, which the items are in. If it returns false, `why` names the cause. */
bool corrections_off_parse(const char *text, struct corrections_off *list, void **storage,
                           char why[OVERRIDE_WHY_BYTES]);
/* A set of enum correction. */
uint32_t corrections_off_for(const struct corrections_off *list, uint64_t shader);

/* As in the options shaders_world and so on. */
enum draw_rule_role {
    DRAW_RULE_WORLD,
    DRAW_RULE_SKY,
    DRAW_RULE_HUD,
    DRAW_RULE_ANCHORED,
    DRAW_RULE_SINGLE,
    DRAW_RULE_HIDDEN,
    DRAW_RULE_WEAPON,
};

enum draw_blend {
    DRAW_BLEND_UNKNOWN,
    DRAW_BLEND_OFF,
    DRAW_BLEND_ALPHA,    /* what is behind is scaled by 1 - alpha */
    DRAW_BLEND_ADD,      /* it is kept whole */
    DRAW_BLEND_MULTIPLY, /* it is multiplied by the draw's colour */
    DRAW_BLEND_OTHER,
};

/* What a rule can ask of a draw. In a rule, 0 stands for any. */
struct draw_traits {
    uint64_t vertex, fragment; /* hashes */
    uint32_t pass[2];          /* the width and height of its target, as the game made it */
    uint32_t texture[2];       /* the same of the first image that the fragment shader reads */
    uint32_t order;            /* among its pass's draws with the same two shaders, from 1 */
    uint32_t blend;            /* enum draw_blend */
};

struct draw_rule {
    struct draw_traits traits; /* with at least one shader */
    uint32_t last_order;       /* of a range that starts at traits.order */
    enum draw_rule_role role;
};

struct draw_rules {
    const struct draw_rule *items;
    uint32_t count;
};

/* As corrections_off_parse(). */
bool draw_rules_parse(const char *text, struct draw_rules *rules, void **storage, char why[OVERRIDE_WHY_BYTES]);
/* Whether any rule can match a draw with these shaders. Only then are the draw's other traits worth finding. */
bool draw_rules_name(const struct draw_rules *rules, uint64_t vertex, uint64_t fragment);
/* Whether any of those rules asks for its order. */
bool draw_rules_ask_order(const struct draw_rules *rules, uint64_t vertex, uint64_t fragment);
bool draw_rules_have_role(const struct draw_rules *rules, enum draw_rule_role role);
/* The first rule that the draw fits, or NULL. */
const struct draw_rule *draw_rules_match(const struct draw_rules *rules, const struct draw_traits *draw);
/* The draw's blend and texture as a rule spells them, such as "blend alpha texture 64 x 64". */
void draw_traits_describe(const struct draw_traits *draw, char text[DRAW_TRAITS_BYTES]);
