/* A compute shader that culls lights compares something of its own tile with something of each light in turn. Either
 * the light goes through a matrix to get there, or the tile's corners do. Moving the vector that enters that matrix
 * makes the lists for another view, whatever shape the test has. */
#include "spirv/analysis/finder.h"

#include <stdlib.h>

#define MAX_PRODUCTS 128

/* What a value depends on. */
enum source {
    FROM_TILE = 1 << 0,   /* which tile this is */
    FROM_ID = 1 << 1,     /* the same, by arithmetic alone */
    FROM_ITEM = 1 << 2,   /* an element of an array */
    FROM_PIXEL = 1 << 3,  /* the pixel that this invocation draws */
    FROM_REAL = 1 << 4,   /* arithmetic on floats, with no comparison or conversion since */
    FROM_LIGHT = 1 << 5,  /* a matrix times an item */
    FROM_CORNER = 1 << 6, /* a matrix times a position on the screen */
};

/* One instruction that multiplies a vector by rows of uniforms. A translated shader has one for each row. */
struct product {
    const struct visit *visit;
    uint32_t operand; /* the vector */
    enum source gives;
    uint32_t row_count;
    uint32_t rows[4][4];
};

struct search {
    struct finder *finder;
    uint8_t *sources; /* by node */
    bool draws;
    struct product products[MAX_PRODUCTS];
    uint32_t product_count;
    uint32_t lights_end, corners_end; /* products from these on come after the last test */
};

static unsigned input_sources(const struct search *search, uint32_t builtin)
{
    if (builtin == SpvBuiltInGlobalInvocationId && search->draws)
        return FROM_TILE | FROM_ID | FROM_PIXEL;
    return builtin == SpvBuiltInGlobalInvocationId || builtin == SpvBuiltInWorkgroupId ? FROM_TILE | FROM_ID : 0;
}

static unsigned node_sources(const struct search *search, struct node node)
{
    const uint8_t *of = search->sources;
    if (node.flags & NODE_UNIFORM)
        return 0;
    switch (node.op) {
    case NODE_INPUT:
        return input_sources(search, node.c);
    case NODE_LOCAL:
    case NODE_ELEMENT:
    case NODE_SIZE:
        return 0;
    case NODE_CHAIN:
        return ((of[node.a] | of[node.b]) & (FROM_TILE | FROM_PIXEL)) | FROM_ITEM;
    case NODE_TEXEL:
        return ((of[node.a] | of[node.b]) & FROM_TILE) | (search->draws ? FROM_PIXEL : 0);
    case NODE_GUARD:
        return of[node.b] | of[node.c];
    case NODE_INDEXED:
        return of[node.a] | of[node.b] | (node.b ? 0 : FROM_ITEM);
    case NODE_SHARED:
        return of[node.a] & ~FROM_PIXEL;
    case NODE_OPAQUE:
    case NODE_CUBE:
    case SpvOpSelect:
        return of[node.a] | of[node.b] | of[node.c];
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return (of[node.a] | of[node.b]) & ~FROM_PIXEL;
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
        return of[node.a] & ~FROM_REAL;
    default:
        return of[node.a] | of[node.b] | (node_rule(node.op).gives == SCALAR_FLOAT ? FROM_REAL : 0);
    }
}

static unsigned scalar_sources(const struct search *search, struct value value, uint32_t index)
{
    return search->sources[walk_scalar(search->finder->walk, value, index)];
}

static unsigned value_sources(const struct search *search, struct value value)
{
    unsigned sources = 0;
    for (uint32_t i = 0; i < MIN(value.count, 4); i++)
        sources |= scalar_sources(search, value, i);
    return sources;
}

static bool read_rows(const struct search *search, uint32_t op, struct product *product)
{
    const struct finder *finder = search->finder;
    struct value matrix = product->visit->operands[!product->operand];
    product->row_count = matrix.count / 4;
    if (product->visit->operands[product->operand].count != 4 || matrix.count % 4 || !matrix.count || matrix.count > 16)
        return false;
    for (uint32_t i = 0; i < matrix.count; i++) {
        uint32_t cell = op == SpvOpMatrixTimesVector ? i % 4 * product->row_count + i / 4 : i;
        uint32_t node = product->rows[i / 4][i % 4] = walk_scalar(finder->walk, matrix, cell);
        if (!graph_uniform(finder->graph, node) || graph_is(finder->graph, node, NODE_CONSTANT))
            return false;
    }
    return true;
}

/* Returns what the instruction's result gains as a source. */
static unsigned note_product(struct search *search, const struct visit *visit, uint32_t op)
{
    struct product product = {visit, op == SpvOpMatrixTimesVector};
    bool found = read_rows(search, op, &product);
    if (!found && op == SpvOpDot) {
        product.operand = 1;
        found = read_rows(search, op, &product);
    }
    struct value vector = visit->operands[product.operand];
    unsigned sources = value_sources(search, vector);
    if (!found || sources & (FROM_PIXEL | FROM_LIGHT | FROM_CORNER))
        return 0;
    if (scalar_sources(search, vector, 0) & scalar_sources(search, vector, 1) & FROM_ID)
        product.gives = FROM_CORNER;
    else if ((sources & (FROM_ITEM | FROM_TILE)) == FROM_ITEM)
        product.gives = FROM_LIGHT;
    else
        return 0;
    if (search->product_count == MAX_PRODUCTS) {
        graph_give_up(search->finder->graph, SPIRV_MANY_LIGHT_PRODUCTS);
        return 0;
    }
    search->products[search->product_count++] = product;
    return product.gives;
}

static void note_comparison(struct search *search, const struct visit *visit)
{
    unsigned sources = value_sources(search, visit->operands[0]) | value_sources(search, visit->operands[1]);
    if (sources & FROM_PIXEL || !(sources & FROM_TILE))
        return;
    if (sources & FROM_LIGHT)
        search->lights_end = search->product_count;
    if (sources & FROM_CORNER && sources & FROM_ITEM)
        search->corners_end = search->product_count;
}

static bool is_comparison(uint32_t op)
{
    return op >= SpvOpFOrdLessThan && op <= SpvOpFUnordGreaterThanEqual;
}

/* The sources of a node that was made during an instruction `op`, which adds `gained` to its result. Loads and stores
 * make nodes too, up to the next visit. They are not the instruction's. */
static unsigned sources_made_by(struct search *search, struct node made, uint32_t op, unsigned gained)
{
    unsigned sources = node_sources(search, made);
    if (made.op == SpvOpFAdd && !(made.flags & NODE_UNIFORM))
        sources |= gained;
    bool is_result = made.op < NODE_OPAQUE ? made.op == op : made.op == NODE_OPAQUE && made.b;
    if (is_comparison(op) && is_result)
        sources &= ~(unsigned)FROM_REAL;
    return sources;
}

static void trace_sources(struct search *search)
{
    const struct finder *finder = search->finder;
    const struct walk *walk = finder->walk;
    uint32_t node = 0;
    for (uint32_t i = 0; i <= walk->visit_count; i++) {
        const struct visit *visit = i ? &walk->visits[i - 1] : NULL;
        uint32_t op = visit ? reader_at(finder->reader, visit->at).op : SpvOpNop;
        unsigned gained = 0;
        if (is_comparison(op))
            note_comparison(search, visit);
        else if (op == SpvOpDot || op == SpvOpMatrixTimesVector || op == SpvOpVectorTimesMatrix)
            gained = note_product(search, visit, op);
        uint32_t end = i < walk->visit_count ? walk->visits[i].first_node : finder->node_count;
        for (; node < end; node++)
            search->sources[node] = (uint8_t)sources_made_by(search, finder->graph->nodes[node], op, gained);
    }
}

/* The first three rows that lights go through must be the only ones. */
static bool find_view(struct search *search)
{
    uint32_t rows[4][4];
    uint32_t count = 0;
    for (const struct product *product = search->products; product < search->products + search->lights_end; product++) {
        for (uint32_t i = 0; product->gives == FROM_LIGHT && i < product->row_count; i++) {
            uint32_t known = 0;
            while (known < count && memcmp(rows[known], product->rows[i], sizeof rows[known]) != 0)
                known++;
            if (known == COUNT_OF(rows))
                return false;
            memcpy(rows[known], product->rows[i], sizeof rows[known]);
            if (known == count)
                count++;
        }
    }
    if (count >= 3)
        memcpy(search->finder->plan->view, rows, sizeof search->finder->plan->view);
    return count >= 3;
}

static void patch_corner(struct search *search, const struct product *product)
{
    struct finder *finder = search->finder;
    struct value vector = product->visit->operands[product->operand];
    struct patch patch = {.kind = PATCH_CORNER, .leaves = {{.factor = NODE_ONE}}};
    struct form form;
    if (form_of(finder->graph, walk_scalar(finder->walk, vector, 1), NULL, 0, FORM_CONVERSIONS, &form))
        for (uint32_t i = 0; i < form.count; i++)
            if (search->sources[form.terms[i].atom] & FROM_ID)
                patch.leaves[0].factor = form.terms[i].factor;
    if (!graph_uniform(finder->graph, walk_scalar(finder->walk, vector, 2)))
        patch.leaves[1].kind = LEAF_DEPTH;
    finder_patch_visit(finder, product->visit, product->operand, &patch);
}

static void patch_culling(struct search *search)
{
    struct finder *finder = search->finder;
    /* What stores numbers, and not only choices, is a simulation. */
    if (!search->draws && (!finder->walk->stored || search->sources[finder->walk->stored] & FROM_REAL))
        return;
    bool moves_lights = find_view(search);
    uint32_t end = moves_lights ? search->lights_end : search->corners_end;
    for (const struct product *product = search->products; product < search->products + end; product++) {
        if (product->gives == FROM_LIGHT && moves_lights)
            finder_patch_visit(finder, product->visit, product->operand, &(struct patch){.kind = PATCH_LIGHT});
        else if (product->gives == FROM_CORNER && !moves_lights)
            patch_corner(search, product);
    }
    for (uint32_t node = 0; end && !search->draws && node < finder->node_count; node++)
        if (graph_is(finder->graph, node, NODE_TEXEL) && search->sources[node] & FROM_TILE)
            finder_add_patch(finder, &(struct patch){.at = finder->graph->nodes[node].c, .kind = PATCH_BOUND});
}

void finder_find_lights(struct finder *finder)
{
    struct search *search = calloc(1, sizeof *search + finder->node_count);
    finder->graph->out_of_memory |= !search;
    if (!search)
        return;
    search->finder = finder;
    search->sources = (uint8_t *)(search + 1);
    search->draws = finder->pixel[0] != NODE_UNKNOWN;
    trace_sources(search);
    patch_culling(search);
    free(search);
}
