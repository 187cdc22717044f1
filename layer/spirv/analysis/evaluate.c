/* Computes Position's matrices, and the elements of arrays of images, for one draw. */
#include "spirv/analysis/shader.h"

#include <math.h>
#include <stdlib.h>

/* Stands for a value that could not be read. It is a NaN, so it only spoils what uses it. */
#define UNREAD 0x7fc0deadu

struct matrix_layout {
    uint32_t stride;
    bool row_major;
    bool inside;
};

static uint32_t element_stride(const struct reader *reader, uint32_t type, struct matrix_layout *layout)
{
    switch (reader_def(reader, type).op) {
    case SpvOpTypeMatrix:
        layout->inside = true;
        return layout->row_major ? sizeof(float) : layout->stride;
    case SpvOpTypeVector:
        return layout->inside && layout->row_major ? layout->stride : inst_word(reader_component(reader, type), 2) / 8;
    default:
        return reader_decoration(reader, type, READER_NONE, SpvDecorationArrayStride);
    }
}

/* Returns how many of the path's steps chose the descriptor. */
static uint32_t locate_root(const struct graph *graph, const struct reader *reader, const struct load_path *path,
                            struct range *range)
{
    struct node root = graph->nodes[path->root];
    *range = (struct range){.root = path->root, .set = SPIRV_SET_ADDRESS};
    if (root.op != NODE_BUFFER)
        return 0;
    if (inst_word(reader_def(reader, root.a), 3) == SpvStorageClassPushConstant) {
        range->set = SPIRV_SET_PUSH_CONSTANTS;
        return 0;
    }
    range->set = reader_decoration(reader, root.a, READER_NONE, SpvDecorationDescriptorSet);
    range->binding = reader_decoration(reader, root.a, READER_NONE, SpvDecorationBinding);
    if (!path->length || reader_def(reader, root.c).op == SpvOpTypeStruct)
        return 0;
    range->element = path->steps[0].node;
    range->fixed_element = range->element ? 0 : path->steps[0].literal;
    return 1;
}

bool shader_locate_load(const struct graph *graph, const struct reader *reader, uint32_t load, struct range *range)
{
    struct load_path path;
    if (!graph_load_path(graph, reader, load, &path))
        return false;
    struct matrix_layout layout = {0};
    uint32_t index_count = 0;
    uint64_t start = 0;
    for (uint32_t i = locate_root(graph, reader, &path, range); i < path.length && start < INT32_MAX; i++) {
        uint32_t type = path.steps[i].type;
        uint32_t literal = path.steps[i].literal;
        if (reader_def(reader, type).op == SpvOpTypeStruct) {
            start += reader_decoration(reader, type, literal, SpvDecorationOffset);
            layout.stride = reader_decoration(reader, type, literal, SpvDecorationMatrixStride);
            layout.row_major = reader_decoration(reader, type, literal, SpvDecorationRowMajor) != READER_NONE;
        } else if (!path.steps[i].node) {
            start += (uint64_t)literal * element_stride(reader, type, &layout);
        } else if (index_count < RANGE_INDICES) {
            range->indices[index_count].node = path.steps[i].node;
            range->indices[index_count++].stride = element_stride(reader, type, &layout);
        } else {
            return false;
        }
    }
    struct inst scalar = reader_def(reader, path.scalar_type);
    range->start = (uint32_t)start;
    range->end = range->start + (scalar.op == SpvOpTypePointer || inst_word(scalar, 2) == 64 ? 8 : 4);
    return start < INT32_MAX;
}

static bool join_range(struct range *range, const struct range *load)
{
    uint32_t start = MIN(range->start, load->start);
    uint32_t end = MAX(range->end, load->end);
    if (memcmp(range, load, offsetof(struct range, start)) != 0 || end - start > RANGE_BYTES)
        return false;
    range->start = start;
    range->end = end;
    return true;
}

bool graph_plan_reads(struct graph *graph, const struct reader *reader, struct range **kept, uint32_t *kept_count)
{
    struct range ranges[SHADER_MAX_RANGES];
    uint32_t starts[SHADER_MAX_NODES] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->count; i++) {
        struct range load;
        if (!graph_is(graph, i, NODE_LOAD))
            continue;
        if (!shader_locate_load(graph, reader, i, &load))
            return false;
        uint32_t index = 0;
        while (index < count && !join_range(&ranges[index], &load))
            index++;
        if (index == SHADER_MAX_RANGES)
            return false;
        if (index == count)
            ranges[count++] = load;
        graph->nodes[i].c = index << 16;
        starts[i] = load.start;
    }
    for (uint32_t i = 0; i < graph->count; i++)
        if (graph_is(graph, i, NODE_LOAD))
            graph->nodes[i].c |= starts[i] - ranges[graph->nodes[i].c >> 16].start;

    *kept = malloc(MAX(count, 1) * sizeof *ranges);
    graph->out_of_memory = !*kept;
    if (!*kept)
        return false;
    memcpy(*kept, ranges, count * sizeof *ranges);
    *kept_count = count;
    return true;
}

bool shader_plan_reads(struct spirv_shader *shader)
{
    return graph_plan_reads(&shader->uniforms, &shader->reader, &shader->ranges, &shader->range_count);
}

struct machine {
    const struct graph *graph;
    const struct range *ranges;
    const struct spirv_uniforms *uniforms;
    uint64_t tried; /* a bit for each range */
    uint64_t read;
    uint32_t values[SHADER_MAX_NODES];
    uint8_t bytes[SHADER_MAX_RANGES][RANGE_BYTES];
};

static uint32_t word_at(const struct machine *machine, uint32_t location)
{
    uint32_t word = UNREAD;
    if (machine->read & UINT64_C(1) << (location >> 16) && (location & 0xffff) <= RANGE_BYTES - sizeof word)
        memcpy(&word, machine->bytes[location >> 16] + (location & 0xffff), sizeof word);
    return word;
}

static bool read_range(struct machine *machine, uint32_t index)
{
    const struct range *range = &machine->ranges[index];
    const struct node *nodes = machine->graph->nodes;
    const uint32_t *values = machine->values;
    uint32_t element = range->element ? values[range->element] : range->fixed_element;
    uint64_t offset = range->start;
    for (int i = 0; i < RANGE_INDICES && range->indices[i].node; i++) {
        if (values[range->indices[i].node] == UNREAD)
            return false;
        offset += (uint64_t)values[range->indices[i].node] * range->indices[i].stride;
    }
    struct node root = nodes[range->root];
    if (root.op == NODE_ADDRESS) {
        uint32_t high = root.b ? values[root.b] : word_at(machine, nodes[root.a].c + sizeof high);
        if (high == UNREAD)
            return false;
        offset += (uint64_t)high << 32 | values[root.a];
    }
    const struct spirv_uniforms *uniforms = machine->uniforms;
    return element != UNREAD && uniforms->read(uniforms->context, range->set, range->binding, element, offset,
                                               machine->bytes[index], range->end - range->start);
}

static uint32_t run_node(struct machine *machine, const struct node *node)
{
    const uint32_t *values = machine->values;
    switch (node->op) {
    case NODE_LOAD: {
        uint32_t index = node->c >> 16;
        if (!(machine->tried & UINT64_C(1) << index)) {
            machine->tried |= UINT64_C(1) << index;
            machine->read |= (uint64_t)read_range(machine, index) << index;
        }
        return word_at(machine, node->c);
    }
    case NODE_CONSTANT:
        return node->a;
    case NODE_DRAW_INPUT:
        return node->c == SpvBuiltInDrawIndex ? 0 : machine->uniforms->instance;
    case NODE_OPAQUE:
    case NODE_BUFFER:
    case NODE_ADDRESS:
    case NODE_CHAIN:
        return UNREAD;
    case SpvOpSelect:
        return values[node->a] == UNREAD ? UNREAD : values[values[node->a] ? node->b : node->c];
    default:
        if (values[node->a] == UNREAD || values[node->b] == UNREAD)
            return UNREAD;
        return node_compute(node->op, values[node->a], values[node->b]);
    }
}

/* Most nodes are the products and sums of two matrices, and a frame has thousands. */
static void run_nodes(struct machine *machine, const struct graph *graph, const struct range *ranges,
                      const struct spirv_uniforms *uniforms)
{
    machine->graph = graph;
    machine->ranges = ranges;
    machine->uniforms = uniforms;
    machine->tried = machine->read = 0;
    const uint32_t *values = machine->values;
    uint32_t *result = machine->values;
    for (const struct node *node = graph->nodes, *end = node + graph->count; node < end; node++) {
        if (node->op == SpvOpFMul)
            *result++ = bits_from_float(float_from_bits(values[node->a]) * float_from_bits(values[node->b]));
        else if (LIKELY(node->op == SpvOpFAdd))
            *result++ = bits_from_float(float_from_bits(values[node->a]) + float_from_bits(values[node->b]));
        else
            *result++ = run_node(machine, node);
    }
}

bool spirv_evaluate(const struct spirv_shader *shader, const struct spirv_uniforms *uniforms,
                    struct spirv_matrices *matrices)
{
    const struct position_plan *plan = &shader->position;
    matrices->count = 0;
    if (!plan->levels)
        return false;
    struct machine machine;
    run_nodes(&machine, &shader->uniforms, shader->ranges, uniforms);

    /* A model matrix that only the GPU can see leaves the camera's usable. */
    for (uint32_t level = 0; level < plan->levels; level++) {
        for (int row = 0; row < 4; row++) {
#pragma GCC unroll 4
            for (int column = 0; column < 4; column++) {
                float value = float_from_bits(machine.values[plan->matrix[level][row][column]]);
                if (!isfinite(value))
                    return level > 0;
                matrices->matrix[level][row][column] = value;
            }
        }
        matrices->count++;
    }
    return true;
}

uint32_t spirv_evaluate_elements(const struct spirv_shader *shader, const struct spirv_uniforms *uniforms,
                                 uint32_t elements[SPIRV_MAX_IMAGES])
{
    const struct element_plan *plan = &shader->elements;
    memset(elements, 0, shader->facts.image_count * sizeof *elements);
    if (!plan->graph.count)
        return 0;
    uint32_t doubted = 0;
    struct machine machine;
    run_nodes(&machine, &plan->graph, plan->ranges, uniforms);
    for (uint32_t i = 0; i < shader->facts.image_count; i++) {
        uint32_t element = machine.values[plan->nodes[i]], is_used = machine.values[plan->gates[i]];
        if (!is_used)
            elements[i] = SPIRV_NO_ELEMENT;
        else
            elements[i] = element == UNREAD ? SPIRV_ANY_ELEMENT : element;
        if (is_used == UNREAD)
            doubted |= 1u << i;
    }
    return doubted;
}
