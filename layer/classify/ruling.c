#include "classify/ruling.h"

struct draw_traits ruling_traits(const struct pass_facts *pass, const struct draw_facts *draw)
{
    return (struct draw_traits){
        .vertex = draw->vertex,
        .fragment = draw->fragment,
        .pass = {pass->width, pass->height},
        .texture = {draw->texture[0], draw->texture[1]},
        .blend = draw->blend,
    };
}

/* 0 if there is no room to count it. */
static uint32_t count_draw(struct draw_orders *orders, const struct draw_facts *draw)
{
    for (struct counted_shaders *pair = orders->all; pair < orders->all + orders->count; pair++)
        if (pair->vertex == draw->vertex && pair->fragment == draw->fragment)
            return ++pair->draws;
    if (orders->count == MAX_COUNTED_SHADERS) {
        orders->overflowed = true;
        return 0;
    }
    orders->all[orders->count++] = (struct counted_shaders){draw->vertex, draw->fragment, 1};
    return 1;
}

int8_t ruling_role(const struct draw_rules *rules, struct draw_orders *orders, const struct pass_facts *pass,
                   const struct draw_facts *draw)
{
    static const int8_t roles[] = {
        [DRAW_RULE_WORLD] = SPIRV_ROLE_WORLD,   [DRAW_RULE_SKY] = SPIRV_ROLE_SKY,
        [DRAW_RULE_HUD] = SPIRV_ROLE_HUD,       [DRAW_RULE_ANCHORED] = SPIRV_ROLE_ANCHORED,
        [DRAW_RULE_SINGLE] = SPIRV_ROLE_STILL,  [DRAW_RULE_HIDDEN] = SPIRV_ROLE_HIDDEN,
        [DRAW_RULE_WEAPON] = SPIRV_ROLE_WEAPON,
    };
    struct draw_traits traits = ruling_traits(pass, draw);
    if (draw_rules_ask_order(rules, draw->vertex, draw->fragment))
        traits.order = count_draw(orders, draw);
    const struct draw_rule *rule = draw_rules_match(rules, &traits);
    if (!rule)
        return draw->role;
    return roles[rule->role];
}
