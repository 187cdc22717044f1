/* Writes code that computes uniform nodes again, wherever their values are needed. */
#include "spirv/rewrite/edit.h"

/* A node's entry in edit->uniform_ids has the kind of its value above the id. */
#define KIND_SHIFT 30

static uint32_t entry_of(struct ssa value)
{
    return value.id | (uint32_t)value.kind << KIND_SHIFT;
}

static struct ssa value_of(const struct edit *edit, uint32_t node)
{
    uint32_t entry = edit->uniform_ids[node];
    return (struct ssa){entry & ((1u << KIND_SHIFT) - 1), (uint8_t)(entry >> KIND_SHIFT), 1};
}

/* As bits, a condition is 0 or 1. */
static struct ssa operand(struct edit *edit, uint32_t node, enum scalar_kind kind)
{
    struct emitter *out = &edit->out;
    const struct node *source = &edit->shader->uniforms.nodes[node];
    if (source->op == NODE_CONSTANT)
        return emit_constant(out, kind, source->a);
    struct ssa value = value_of(edit, node);
    if (value.kind == kind)
        return value;
    if (value.kind == SCALAR_BOOL)
        value = emit_select(out, value, emit_uint(out, 1), emit_uint(out, 0));
    return kind == SCALAR_BOOL
               ? emit_binary(out, SpvOpINotEqual, emit_bitcast(out, value, SCALAR_UINT), emit_uint(out, 0))
               : emit_bitcast(out, value, kind);
}

/* A load of 64 bits keeps its own type. Only an address uses one. */
static uint32_t load(struct edit *edit, uint32_t node)
{
    struct emitter *out = &edit->out;
    const struct graph *graph = &edit->shader->uniforms;
    struct load_path path;
    if (!graph_load_path(graph, edit->reader, node, &path))
        return READER_NONE;
    struct node root = graph->nodes[path.root];
    bool by_address = root.op == NODE_ADDRESS;
    uint32_t operands[1 + READER_MAX_NESTING] = {by_address ? value_of(edit, path.root).id : root.a};
    for (uint32_t i = 0; i < path.length; i++) {
        uint32_t index = path.steps[i].node;
        operands[1 + i] = (index ? operand(edit, index, SCALAR_UINT) : emit_uint(out, path.steps[i].literal)).id;
    }
    uint32_t storage =
        by_address ? SpvStorageClassPhysicalStorageBuffer : inst_word(reader_def(edit->reader, root.a), 3);
    uint32_t pointer = emit_result(out, SpvOpAccessChain, emit_pointer_type(out, storage, path.scalar_type), operands,
                                   1 + path.length);
    struct ssa value = ssa_typed(edit->reader, pointer, path.scalar_type);
    const uint32_t access[] = {pointer, SpvMemoryAccessAlignedMask, value.id ? 4 : 8};
    uint32_t loaded = emit_result(out, SpvOpLoad, path.scalar_type, access, by_address ? 3 : 1);
    return entry_of((struct ssa){loaded, value.id ? value.kind : SCALAR_UINT});
}

static uint32_t address(struct edit *edit, struct node node)
{
    struct emitter *out = &edit->out;
    uint32_t type = emit_pointer_type(out, SpvStorageClassPhysicalStorageBuffer, node.c);
    uint32_t bits = value_of(edit, node.a).id;
    if (node.b)
        bits = emit_join(out, operand(edit, node.a, SCALAR_UINT), operand(edit, node.b, SCALAR_UINT)).id;
    return emit_result(out, SpvOpBitcast, type, WORDS(bits));
}

static uint32_t compute(struct edit *edit, uint32_t index)
{
    struct emitter *out = &edit->out;
    struct node node = edit->shader->uniforms.nodes[index];
    struct node_rule rule = node_rule(node.op);
    switch (node.op) {
    case NODE_LOAD:
        return load(edit, index);
    case NODE_ADDRESS:
        return address(edit, node);
    case NODE_DRAW_INPUT:
        return entry_of(emit_load(out, ssa_typed(edit->reader, node.a, reader_pointee(edit->reader, node.a))));
    case SpvOpSelect:
        return entry_of(emit_select(out, operand(edit, node.a, SCALAR_BOOL), operand(edit, node.b, SCALAR_UINT),
                                    operand(edit, node.c, SCALAR_UINT)));
    default:
        if (!rule.operands)
            return READER_NONE; /* constants and pointers are written where they are used */
    }
    struct ssa a = operand(edit, node.a, rule.takes);
    struct ssa b = operand(edit, node.b, rule.takes);
    if (node.op >= NODE_GLSL)
        return entry_of(rule.operands == 1 ? emit_glsl1(out, node.op - NODE_GLSL, a)
                                           : emit_glsl2(out, node.op - NODE_GLSL, a, b));
    return entry_of(emit_value(out, node.op, rule.gives, 1, (const uint32_t[]){a.id, b.id}, rule.operands));
}

struct ssa edit_uniform(struct edit *edit, uint32_t node)
{
    const struct graph *graph = &edit->shader->uniforms;
    uint16_t stack[SHADER_MAX_NODES];
    uint32_t depth = 0;
    stack[depth++] = (uint16_t)node;
    while (depth) {
        uint32_t top = stack[depth - 1];
        const uint32_t operands[] = {graph->nodes[top].a, graph->nodes[top].b, graph->nodes[top].c};
        unsigned left = edit->uniform_ids[top] ? 0 : node_operand_count(&graph->nodes[top]);
        while (left && edit->uniform_ids[operands[left - 1]])
            left--;
        if (left) {
            stack[depth++] = (uint16_t)operands[left - 1];
            continue;
        }
        if (!edit->uniform_ids[top])
            edit->uniform_ids[top] = compute(edit, top);
        depth--;
    }
    return operand(edit, node, SCALAR_FLOAT);
}

void edit_forget_uniforms(struct edit *edit)
{
    memset(edit->uniform_ids, 0, edit->shader->uniforms.count * sizeof *edit->uniform_ids);
}
