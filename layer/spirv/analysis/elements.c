/* Tells apart the images that a shader takes from one array of descriptors. Direct3D 12's heap is such an array:
 *     texture(sampler2D(heap[push.table + 2], ...), uv)
 * Each index that is the same for a whole draw becomes an entry of spirv_facts.images, with the arithmetic to find it.
 * So does each call of a function that picks one, as for the stages of DXVK's fixed-function pipeline:
 *     vec4 stage(uint i) { switch (state.types[i]) { case PLANE: return texture(textures[i], uv); ... } }
 * A stage that is turned off keeps its old descriptor, so such an entry also has the condition under which it is used.
 */
#include "spirv/analysis/shader.h"

#include <stdlib.h>
#include <string.h>

enum note {
    NOTE_CALLED = 1, /* of a function */
    NOTE_CALLED_AGAIN = 2,
    NOTE_WRITTEN = 4, /* of an access chain */
};

struct split {
    const struct spirv_shader *shader;
    const struct walk *walk;
    uint8_t *notes; /* by id */
    bool splits_reads;
    struct element_plan plan;
    struct spirv_image images[SHADER_MAX_IMAGES];
    uint32_t variables[SHADER_MAX_IMAGES];
    uint32_t count;
};

static bool is_chain(struct inst inst)
{
    return inst.op == SpvOpAccessChain || inst.op == SpvOpInBoundsAccessChain;
}

/* The access chain that an image was picked by, or 0. */
static uint32_t chain_of(const struct reader *reader, uint32_t id)
{
    for (int depth = 0; depth < READER_MAX_NESTING; depth++) {
        struct inst def = reader_def(reader, id);
        if (is_chain(def))
            return id;
        if (def.op == SpvOpVariable)
            break;
        id = def.op == SpvOpFunctionParameter ? reader_id(reader, id)->argument : inst_word(def, 3);
    }
    return 0;
}

static int index_of_variable(const struct spirv_shader *shader, uint32_t variable)
{
    for (uint32_t i = 0; i < shader->facts.image_count; i++)
        if (shader->image_variables[i] == variable)
            return (int)i;
    return -1;
}

uint32_t shader_image_set(const struct spirv_shader *shader, uint32_t image)
{
    const struct reader *reader = &shader->reader;
    int index = index_of_variable(shader, reader_origin(reader, image));
    const uint32_t *by_chain = shader->elements.images_by_chain;
    if (index < 0)
        return 0;
    return by_chain && shader->images[index].array ? by_chain[chain_of(reader, image)] : 1u << index;
}

int shader_image_index(const struct spirv_shader *shader, uint32_t image)
{
    uint32_t set = shader_image_set(shader, image);
    return set ? __builtin_ctz(set) : -1;
}

uint32_t shader_image_name(const struct spirv_shader *shader, uint32_t image)
{
    const struct reader *reader = &shader->reader;
    uint32_t variable = reader_origin(reader, image);
    uint32_t holder = reader_def(reader, reader_pointee(reader, variable)).op;
    if (holder == SpvOpTypeImage || holder == SpvOpTypeSampledImage)
        return variable;
    uint32_t set = shader_image_set(shader, image);
    return __builtin_popcount(set) == 1 ? shader->elements.chains[__builtin_ctz(set)] : 0;
}

static void take_notes(struct split *split)
{
    const struct reader *reader = &split->shader->reader;
    const struct walk *walk = split->walk;
    for (uint32_t call = 2; call <= walk->calls; call++) {
        uint32_t function = inst_word(reader_at(reader, walk->call_sites[call].at), 3);
        split->notes[function] |= split->notes[function] & NOTE_CALLED ? NOTE_CALLED_AGAIN : NOTE_CALLED;
    }
    struct inst inst;
    for (uint32_t at = reader->functions_at; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpImageWrite || inst.op == SpvOpImageTexelPointer)
            split->notes[chain_of(reader, inst_word(inst, inst.op == SpvOpImageWrite ? 1 : 3))] |= NOTE_WRITTEN;
    }
}

/* The index from 1, or 0 if there is no room. */
static uint8_t add_image(struct split *split, struct spirv_image image, uint32_t variable, uint32_t node, uint32_t gate)
{
    for (uint32_t i = 0; i < split->count; i++) {
        if (split->variables[i] != variable || split->plan.nodes[i] != node || split->images[i].fixed != image.fixed)
            continue;
        uint32_t *known = &split->plan.gates[i];
        bool is_always_used = gate == NODE_TRUE || *known == NODE_TRUE;
        *known = is_always_used ? NODE_TRUE : graph_op(split->walk->graph, SpvOpLogicalOr, *known, gate);
        return (uint8_t)(i + 1);
    }
    if (split->count == SHADER_MAX_IMAGES)
        return 0;
    split->images[split->count] = image;
    split->variables[split->count] = variable;
    split->plan.nodes[split->count] = node;
    split->plan.gates[split->count] = gate;
    return (uint8_t)++split->count;
}

/* Of heap[push.table + level], the table's start. */
static uint32_t uniform_term(const struct graph *graph, uint32_t node)
{
    for (int depth = 0; depth < READER_MAX_NESTING && graph_is(graph, node, SpvOpIAdd); depth++) {
        struct node sum = graph->nodes[node];
        uint32_t term = graph_uniform(graph, sum.a) ? sum.a : sum.b;
        if (!graph_uniform(graph, term))
            break;
        if (!graph_is(graph, term, NODE_CONSTANT))
            return term;
        node = term == sum.a ? sum.b : sum.a;
    }
    return NODE_ZERO;
}

static bool are_runs_fixed(const struct walk *walk, uint32_t chain)
{
    if (walk->pick_count > WALK_MAX_PICKS)
        return false;
    bool has_run = false;
    for (const struct pick *pick = walk->picks; pick < walk->picks + walk->pick_count; pick++) {
        if (pick->chain == chain && !graph_uniform(walk->graph, pick->index))
            return false;
        has_run |= pick->chain == chain;
    }
    return has_run;
}

static bool add_runs(struct split *split, uint32_t chain, struct spirv_image image, uint32_t variable)
{
    const struct walk *walk = split->walk;
    image.fixed = true;
    for (const struct pick *pick = walk->picks; pick < walk->picks + walk->pick_count; pick++) {
        if (pick->chain != chain)
            continue;
        uint8_t number = add_image(split, image, variable, pick->index, pick->gate);
        if (!number)
            return false;
        split->plan.images_by_chain[chain] |= 1u << (number - 1);
    }
    return true;
}

static bool add_chain(struct split *split, struct inst chain, bool ran_again, bool written)
{
    const struct spirv_shader *shader = split->shader;
    const struct graph *graph = split->walk->graph;
    uint32_t id = inst_word(chain, 2), variable = reader_origin(&shader->reader, id);
    int listed = index_of_variable(shader, variable);
    if (listed < 0 || !shader->images[listed].array || ((split->notes[id] & NOTE_WRITTEN) != 0) != written)
        return true;
    struct spirv_image image = shader->images[listed];
    image.written = written;
    split->plan.images_by_chain[id] = 0;
    if (ran_again && !written && split->splits_reads && are_runs_fixed(split->walk, id))
        return add_runs(split, id, image, variable);
    /* The walk keeps the values of a function's last run only. */
    bool is_followed = chain.count == 5 && !ran_again && (written || split->splits_reads);
    uint32_t index = is_followed ? walk_scalar(split->walk, walk_operand(split->walk, chain, 4), 0) : NODE_UNKNOWN;
    image.fixed = graph_uniform(graph, index);
    uint8_t number = add_image(split, image, variable, image.fixed ? index : uniform_term(graph, index), NODE_TRUE);
    split->plan.images_by_chain[id] = number ? 1u << (number - 1) : 0;
    /* With a constant index the shader may lack the capability for any other. */
    bool can_repeat =
        image.fixed && !(graph->nodes[index].flags & NODE_UNSAFE) && !graph_is(graph, index, NODE_CONSTANT);
    if (number && can_repeat) {
        split->plan.chains[number - 1] = id;
        split->plan.gpu_nodes[number - 1] = index;
    }
    return number != 0;
}

static bool add_images(struct split *split, bool written)
{
    const struct spirv_shader *shader = split->shader;
    const struct reader *reader = &shader->reader;
    bool fits = true, ran_again = false;
    for (uint32_t i = 0; i < shader->facts.image_count && fits; i++)
        if (!shader->images[i].array && shader->images[i].written == written)
            fits = add_image(split, shader->images[i], shader->image_variables[i], NODE_ZERO, NODE_TRUE);
    struct inst inst;
    for (uint32_t at = reader->functions_at; at < reader->word_count && fits; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpFunction)
            ran_again =
                reader_id(reader, inst_word(inst, 2))->at == at && split->notes[inst.words[2]] & NOTE_CALLED_AGAIN;
        else if (is_chain(inst) && walk_operand(split->walk, inst, 2).count)
            fits = add_chain(split, inst, ran_again, written);
    }
    return fits;
}

static bool list_images(struct split *split, bool splits_reads)
{
    split->splits_reads = splits_reads;
    split->count = 0;
    split->plan = (struct element_plan){.images_by_chain = split->plan.images_by_chain};
    return add_images(split, true) && add_images(split, false);
}

static bool keep_arithmetic(struct split *split)
{
    struct element_plan *plan = &split->plan;
    uint32_t *roots[2 * SHADER_MAX_IMAGES];
    size_t count = 0;
    for (uint32_t i = 0; i < split->count; i++) {
        roots[count++] = &plan->nodes[i];
        roots[count++] = &plan->gates[i];
    }
    return graph_extract(split->walk->graph, roots, count, SHADER_MAX_NODES, &plan->graph) &&
           graph_plan_reads(&plan->graph, &split->shader->reader, &plan->ranges, &(uint32_t){0});
}

void element_plan_finish(struct element_plan *plan)
{
    graph_finish(&plan->graph);
    free(plan->ranges);
    free(plan->images_by_chain);
}

static bool has_array(const struct spirv_shader *shader)
{
    for (uint32_t i = 0; i < shader->facts.image_count; i++)
        if (shader->images[i].array)
            return true;
    return false;
}

void shader_find_elements(struct spirv_shader *shader, const struct walk *walk)
{
    if (!has_array(shader))
        return;
    uint32_t bound = shader->reader.bound;
    struct split split = {shader, walk, calloc(bound, 1), .plan.images_by_chain = calloc(bound, sizeof(uint32_t))};
    bool has_memory = split.notes && split.plan.images_by_chain;
    if (has_memory)
        take_notes(&split);
    /* With too many to tell apart, the GPU can still tell what is read. Only the CPU can repeat a dispatch. */
    if (has_memory && (list_images(&split, true) || list_images(&split, false)) && keep_arithmetic(&split)) {
        shader->elements = split.plan;
        shader->facts.image_count = split.count;
        memcpy(shader->images, split.images, sizeof shader->images);
        memcpy(shader->image_variables, split.variables, sizeof shader->image_variables);
    } else {
        walk->graph->out_of_memory |= !has_memory || split.plan.graph.out_of_memory;
        element_plan_finish(&split.plan);
    }
    free(split.notes);
}
