/* Arithmetic, composites and image reads. */
#include "spirv/analysis/walk.h"

static struct value slice(struct value value, uint32_t first, uint32_t count)
{
    return first <= value.count && count <= value.count - first ? (struct value){value.first + first, count}
                                                                : (struct value){0};
}

/* Where a path of literal indices, from word `word` on, ends within a composite. */
static uint32_t literal_offset(const struct walk *walk, struct inst inst, uint32_t word, uint32_t composite)
{
    uint32_t type = reader_id(walk->reader, composite)->type;
    uint32_t offset = 0;
    if (reader_scalars(walk->reader, type) > WALK_MAX_VALUE)
        return READER_HUGE;
    for (; word < inst.count && offset < READER_HUGE; word++) {
        offset += reader_scalars_before(walk->reader, type, inst.words[word]);
        type = reader_element(walk->reader, type, inst.words[word]);
    }
    return offset;
}

static void construct(struct walk *walk, struct inst inst, struct value result)
{
    uint32_t done = 0;
    for (uint32_t word = 3; word < inst.count; word++) {
        struct value part = walk_operand(walk, inst, word);
        uint32_t size = reader_scalars(walk->reader, reader_id(walk->reader, inst.words[word])->type);
        for (uint32_t i = 0; i < size && done < result.count; i++)
            walk->cells[result.first + done++] = walk_scalar(walk, part, i);
    }
    while (done < result.count)
        walk->cells[result.first + done++] = NODE_UNKNOWN;
}

static void shuffle(struct walk *walk, struct inst inst, struct value result)
{
    struct value first = walk_operand(walk, inst, 3);
    struct value second = walk_operand(walk, inst, 4);
    uint32_t split = reader_scalars(walk->reader, reader_id(walk->reader, inst_word(inst, 3))->type);
    for (uint32_t i = 0; i < result.count; i++) {
        uint32_t index = inst_word(inst, 5 + i);
        walk->cells[result.first + i] =
            index < split ? walk_scalar(walk, first, index) : walk_scalar(walk, second, index - split);
    }
}

static void insert(struct walk *walk, struct inst inst, struct value result)
{
    struct value part = walk_operand(walk, inst, 3);
    struct value whole = walk_operand(walk, inst, 4);
    uint32_t offset = literal_offset(walk, inst, 5, inst_word(inst, 4));
    uint32_t size = reader_scalars(walk->reader, reader_id(walk->reader, inst_word(inst, 3))->type);
    for (uint32_t i = 0; i < result.count; i++)
        walk->cells[result.first + i] =
            i >= offset && i - offset < size ? walk_scalar(walk, part, i - offset) : walk_scalar(walk, whole, i);
}

/* The sum over k of a[a_first + k * a_step] * b[b_first + k]. */
static uint32_t dot(struct walk *walk, struct value a, uint32_t a_first, uint32_t a_step, struct value b,
                    uint32_t b_first, uint32_t count)
{
    struct graph *graph = walk->graph;
    uint32_t sum = NODE_ZERO;
    for (uint32_t k = 0; k < count && k < 4; k++) {
        uint32_t left = walk_scalar(walk, a, a_first + k * a_step);
        sum = graph_add(graph, sum, graph_multiply(graph, left, walk_scalar(walk, b, b_first + k)));
    }
    return sum;
}

static const struct matrix_product *product_of(const struct walk *walk, struct value matrix)
{
    for (uint32_t i = 0; matrix.count == 16 && i < MIN(walk->product_count, COUNT_OF(walk->products)); i++) {
        const struct matrix_product *product = &walk->products[i];
        if (product->result.first <= matrix.first &&
            !memcmp(walk->cells + product->result.first, walk->cells + matrix.first, 16 * sizeof *walk->cells))
            return product;
    }
    return NULL;
}

/* Takes (A * B) * v for A * (B * v), and v * (A * B) for (v * A) * B, so that the projection is seen alone. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void transform(struct walk *walk, struct value matrix, struct value vector, bool vector_first, int depth,
                      struct value result)
{
    const struct matrix_product *product = depth < 4 && vector.count == 4 ? product_of(walk, matrix) : NULL;
    if (product) {
        struct value between = walk_allocate(walk, 4);
        transform(walk, vector_first ? product->left : product->right, vector, vector_first, depth + 1, between);
        transform(walk, vector_first ? product->right : product->left, between, vector_first, depth + 1, result);
        return;
    }
    for (uint32_t i = 0; i < result.count; i++)
        walk->cells[result.first + i] = vector_first ? dot(walk, matrix, i * vector.count, 1, vector, 0, vector.count)
                                                     : dot(walk, matrix, i, result.count, vector, 0, vector.count);
}

static uint32_t rows_of(const struct walk *walk, uint32_t matrix_type)
{
    return reader_scalars(walk->reader, reader_element(walk->reader, matrix_type, 0));
}

static void multiply_matrices(struct walk *walk, struct inst inst, struct value result)
{
    struct value left = walk_operand(walk, inst, 3);
    struct value right = walk_operand(walk, inst, 4);
    uint32_t rows = rows_of(walk, inst.words[1]);
    uint32_t inner = rows_of(walk, reader_id(walk->reader, inst_word(inst, 4))->type);
    for (uint32_t i = 0; i < result.count; i++)
        walk->cells[result.first + i] = dot(walk, left, i % rows, rows, right, i / rows * inner, inner);
    if (left.count == 16 && right.count == 16 && result.count == 16)
        walk->products[walk->product_count++ % COUNT_OF(walk->products)] = (struct matrix_product){left, right, result};
}

/* The determinant of a square matrix without the columns and rows in the two masks. */
/* NOLINTNEXTLINE(misc-no-recursion): four levels at most */
static uint32_t minor_of(struct walk *walk, struct value matrix, uint32_t size, unsigned columns, unsigned rows)
{
    struct graph *graph = walk->graph;
    uint32_t column = (uint32_t)__builtin_ctz(~columns);
    if (column >= size)
        return NODE_ONE;
    uint32_t sum = NODE_ZERO;
    bool odd = false;
    for (uint32_t row = 0; row < size; row++) {
        if (rows & 1u << row)
            continue;
        uint32_t term = graph_multiply(graph, walk_scalar(walk, matrix, column * size + row),
                                       minor_of(walk, matrix, size, columns | 1u << column, rows | 1u << row));
        sum = odd ? graph_subtract(graph, sum, term) : graph_add(graph, sum, term);
        odd = !odd;
    }
    return sum;
}

static bool invert(struct walk *walk, struct value matrix, struct value result)
{
    struct graph *graph = walk->graph;
    uint32_t size = result.count == 16 ? 4 : 3;
    if (result.count != size * size || walk->reader->stage < SPIRV_FRAGMENT)
        return false;
    for (uint32_t i = 0; i < result.count; i++)
        if (!graph_uniform(graph, walk_scalar(walk, matrix, i)))
            return false;
    walk->steps_left -= 500;
    uint32_t determinant = minor_of(walk, matrix, size, 0, 0);
    for (uint32_t i = 0; i < result.count; i++) {
        uint32_t minor = minor_of(walk, matrix, size, 1u << i % size, 1u << i / size);
        if ((i % size + i / size) % 2)
            minor = graph_multiply(graph, minor, NODE_MINUS_ONE);
        walk->cells[result.first + i] = graph_op(graph, SpvOpFDiv, minor, determinant);
    }
    return true;
}

/* `bitfieldExtract(base, offset, count)`, as two shifts. */
static uint32_t extract_bits(struct graph *graph, uint32_t op, uint32_t base, uint32_t offset, uint32_t count)
{
    if (!graph_uniform(graph, base) || !graph_uniform(graph, offset) || !graph_uniform(graph, count))
        return graph_opaque(graph, base, offset, count);
    uint32_t spare = graph_op(graph, SpvOpISub, graph_constant(graph, 32), count);
    uint32_t at_top = graph_op(graph, SpvOpShiftLeftLogical, base, graph_op(graph, SpvOpISub, spare, offset));
    uint32_t shift = op == SpvOpBitFieldSExtract ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical;
    uint32_t is_empty = graph_op(graph, SpvOpIEqual, count, NODE_ZERO);
    return graph_select(graph, is_empty, NODE_ZERO, graph_op(graph, shift, at_top, spare));
}

static uint32_t component(struct graph *graph, uint32_t op, uint32_t a, uint32_t b, uint32_t c)
{
    switch (op) {
    case SpvOpFAdd:
        return graph_add(graph, a, b);
    case SpvOpFSub:
        return graph_subtract(graph, a, b);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
        return graph_multiply(graph, a, b);
    case SpvOpFNegate:
        return graph_multiply(graph, a, NODE_MINUS_ONE);
    case SpvOpSelect:
        return graph_select(graph, a, b, c);
    case SpvOpBitFieldUExtract:
    case SpvOpBitFieldSExtract:
        return extract_bits(graph, op, a, b, c);
    case NODE_GLSL + GLSLstd450Fma:
        return graph_add(graph, graph_multiply(graph, a, b), c);
    case NODE_GLSL + GLSLstd450Radians:
        return graph_multiply(graph, a, graph_constant(graph, bits_from_float(0.017453292f)));
    case NODE_GLSL + GLSLstd450NMin:
        return graph_op(graph, NODE_GLSL + GLSLstd450FMin, a, b);
    case NODE_GLSL + GLSLstd450NMax:
        return graph_op(graph, NODE_GLSL + GLSLstd450FMax, a, b);
    case NODE_GLSL + GLSLstd450FClamp:
    case NODE_GLSL + GLSLstd450NClamp:
        return graph_op(graph, NODE_GLSL + GLSLstd450FMin, graph_op(graph, NODE_GLSL + GLSLstd450FMax, a, b), c);
    default:
        return node_rule(op).operands ? graph_op(graph, op, a, b) : graph_opaque(graph, a, b, c);
    }
}

/* Fills the result's first component if the instruction reads a 2D image or a cube, and says whether it does. */
static bool read_image(struct walk *walk, struct inst inst, const struct value *operands, struct value result)
{
    const struct reader *reader = walk->reader;
    struct graph *graph = walk->graph;
    struct inst type = reader_image_type(reader, reader_id(reader, inst_word(inst, 3))->type);
    uint32_t dim = inst_word(type, IMAGE_DIM);
    uint32_t u = walk_scalar(walk, operands[1], 0);
    uint32_t v = walk_scalar(walk, operands[1], 1);
    uint32_t third = walk_scalar(walk, operands[1], 2);
    if (dim == SpvDimCube) {
        walk->cells[result.first] = graph_append(graph, (struct node){NODE_CUBE, 0, u, v, third});
        return true;
    }
    if (dim != SpvDim2D && dim != SpvDimSubpassData)
        return false;
    if (inst.op == SpvOpImageSampleProjImplicitLod || inst.op == SpvOpImageSampleProjExplicitLod) {
        u = graph_op(graph, SpvOpFDiv, u, third);
        v = graph_op(graph, SpvOpFDiv, v, third);
    }
    uint32_t at = (uint32_t)(inst.words - reader->words);
    walk->cells[result.first] = graph_append(graph, (struct node){NODE_TEXEL, NODE_DEPTH, u, v, at});
    return true;
}

/* The ops whose result's components do not each come from the same component of the operands. */
static bool compute_whole(struct walk *walk, struct inst inst, uint32_t op, const struct value *operands,
                          struct value result)
{
    struct graph *graph = walk->graph;
    uint32_t *out = walk->cells + result.first;
    struct value first = operands[0];
    switch (op) {
    case SpvOpDot:
        for (uint32_t i = 0; i < result.count; i++)
            out[i] = dot(walk, first, 0, 1, operands[1], 0, first.count);
        return true;
    case SpvOpMatrixTimesVector:
        transform(walk, first, operands[1], false, 0, result);
        return operands[1].count;
    case SpvOpVectorTimesMatrix:
        transform(walk, operands[1], first, true, 0, result);
        return first.count;
    case SpvOpMatrixTimesMatrix:
        multiply_matrices(walk, inst, result);
        return true;
    case SpvOpTranspose: {
        uint32_t rows = rows_of(walk, inst.words[1]);
        for (uint32_t i = 0; i < result.count; i++)
            out[i] = walk_scalar(walk, first, i % rows * (result.count / rows) + i / rows);
        return true;
    }
    case NODE_GLSL + GLSLstd450MatrixInverse:
        return invert(walk, first, result);
    case NODE_GLSL + GLSLstd450Length:
    case NODE_GLSL + GLSLstd450Normalize: {
        uint32_t square = dot(walk, first, 0, 1, first, 0, first.count);
        uint32_t length = graph_op(graph, NODE_GLSL + GLSLstd450Sqrt, square, NODE_ZERO);
        for (uint32_t i = 0; i < result.count; i++)
            out[i] = op == NODE_GLSL + GLSLstd450Length
                         ? length
                         : graph_op(graph, SpvOpFDiv, walk_scalar(walk, first, i), length);
        return true;
    }
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
        for (uint32_t i = 0; i < result.count; i++)
            out[i] = graph_append(graph, (struct node){.op = NODE_SIZE, .c = i});
        return true;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageFetch:
    case SpvOpImageRead:
        for (uint32_t i = 1; i < result.count; i++)
            out[i] = graph_opaque(graph, NODE_UNKNOWN, NODE_UNKNOWN, NODE_UNKNOWN);
        return read_image(walk, inst, operands, result);
    default:
        return false;
    }
}

void walk_note_visit(struct walk *walk, struct inst inst)
{
    if (walk->visit_count == walk->capacity / 4) {
        walk->steps_left = 0;
        walk->visit_count--;
    }
    struct visit *visit = &walk->visits[walk->visit_count++];
    visit->at = (uint32_t)(inst.words - walk->reader->words);
    visit->call = walk->call;
    visit->first_node = walk->graph->count;
    for (uint32_t i = 0; i < VISIT_OPERANDS; i++)
        visit->operands[i] = walk_operand(walk, inst, visit_operand_word(inst) + i);
}

static void compute(struct walk *walk, struct inst inst, struct value result)
{
    uint32_t op = inst.op < NODE_OPAQUE ? inst.op : SpvOpNop;
    if (op == SpvOpExtInst && inst_word(inst, 3) == walk->reader->glsl && inst_word(inst, 4) < GLSLstd450Count)
        op = NODE_GLSL + inst_word(inst, 4);
    struct inst scalar = reader_component(walk->reader, inst.words[1]);
    if (scalar.op != SpvOpTypeBool && inst_word(scalar, 2) != 32)
        op = SpvOpNop;

    walk_note_visit(walk, inst);
    const struct value *operands = walk->visits[walk->visit_count - 1].operands;
    if (compute_whole(walk, inst, op, operands, result))
        return;
    for (uint32_t i = 0; i < result.count; i++)
        walk->cells[result.first + i] = component(walk->graph, op, walk_scalar(walk, operands[0], i),
                                                  walk_scalar(walk, operands[1], i), walk_scalar(walk, operands[2], i));
}

struct value walk_compute(struct walk *walk, struct inst inst)
{
    const struct reader *reader = walk->reader;
    uint32_t type = inst.words[1];
    struct value first = walk_operand(walk, inst, 3);
    switch (inst.op) {
    case SpvOpCompositeExtract:
        return slice(first, literal_offset(walk, inst, 4, inst_word(inst, 3)), reader_scalars(reader, type));
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        return first;
    case SpvOpConvertUToPtr:
        return walk_address(walk, first, type);
    case SpvOpBitcast:
        if (reader_def(reader, type).op == SpvOpTypePointer)
            return walk_address(walk, first, type);
        if (first.count == reader_scalars(reader, type))
            return first;
        break;
    default:
        break;
    }

    struct value result = walk_result(walk, type);
    if (!result.count)
        return result;
    switch (inst.op) {
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        construct(walk, inst, result);
        break;
    case SpvOpVectorShuffle:
        shuffle(walk, inst, result);
        break;
    case SpvOpCompositeInsert:
        insert(walk, inst, result);
        break;
    case SpvOpConstantNull:
    case SpvOpUndef:
        for (uint32_t i = 0; i < result.count; i++)
            walk->cells[result.first + i] = inst.op == SpvOpUndef ? NODE_UNKNOWN : NODE_ZERO;
        break;
    default:
        compute(walk, inst, result);
        break;
    }
    return result;
}
