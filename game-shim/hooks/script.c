/* A value that is not known, such as the pose of a hand that is not tracked, is NaN. It spreads through whatever is
 * made of it, and the assignment is then left out. */
#include "script.h"

#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NODES_MAX = 512,
    DEPTH_MAX = 32,
    /* Below this an address is a null pointer plus an offset. */
    LOWEST_ADDRESS = 65536,
};

enum operation {
    NUMBER,
    VALUE,
    STATE,
    ARGUMENT,
    RESULT,
    MEMORY,
    FUNCTION,
    NOT,
    OR,
    AND,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    LESS,
    MORE,
    BITS_OR,
    BITS_AND,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    LEAST,
    GREATEST,
    ASSIGN,
    IF,
};

struct node {
    enum operation operation;
    const struct node *left, *right;
    enum type type;
    union {
        double number;
        hooks_value *value;
        unsigned argument;
        double (*function)(double);
        const struct node *next; /* statement */
    };
};

struct script {
    const struct node *first;
    struct node nodes[NODES_MAX];
};

struct parser {
    const char *text;
    const struct scope *scope;
    struct script *script;
    unsigned count, depth;
    char *why;
};

/* Only the first mistake is told. */
static struct node *expected(struct parser *parser, const char *what)
{
    if (!parser->why[0] && *parser->text)
        refuse(parser->why, "expected %s at '%.32s'", what, parser->text);
    else if (!parser->why[0])
        refuse(parser->why, "expected %s at the end", what);
    return NULL;
}

static struct node *add(struct parser *parser, struct node node)
{
    if (parser->count == NODES_MAX)
        return expected(parser, "no more than 512 terms");
    parser->script->nodes[parser->count] = node;
    return parser->why[0] ? NULL : &parser->script->nodes[parser->count++];
}

static struct node *parse_expression(struct parser *parser, int binding);

static struct node *parse_until(struct parser *parser, const char *mark, const char *quoted)
{
    struct node *node = parse_expression(parser, 0);
    return take(&parser->text, mark) ? node : expected(parser, quoted);
}

static double to_radians(double degrees)
{
    return degrees * M_PI / 180;
}

static double to_degrees(double radians)
{
    return radians * 180 / M_PI;
}

static struct node *parse_function(struct parser *parser, const char *name)
{
    static const struct {
        const char *name;
        double (*function)(double);
    } functions[] = {
        {"abs", fabs},           {"sin", sin},           {"cos", cos}, {"tan", tan}, {"atan", atan}, {"sqrt", sqrt},
        {"radians", to_radians}, {"degrees", to_degrees}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return add(parser,
                       (struct node){FUNCTION, parse_until(parser, ")", "')'"), .function = functions[i].function});
    if (strcmp(name, "min") != 0 && strcmp(name, "max") != 0) {
        refuse(parser->why, "there is no function '%s'", name);
        return NULL;
    }
    const struct node *left = parse_until(parser, ",", "','");
    return add(parser, (struct node){name[1] == 'i' ? LEAST : GREATEST, left, parse_until(parser, ")", "')'")});
}

static struct node *parse_name(struct parser *parser, const char *name)
{
    const struct scope *scope = parser->scope;
    const struct signature *signature = scope->signature;
    for (unsigned i = 0; signature && i < signature->count; i++)
        if (strcmp(name, signature->names[i]) == 0)
            return add(parser, (struct node){ARGUMENT, .type = signature->types[i], .argument = i});
    if (strcmp(name, "result") == 0 && signature && signature->result != TYPE_VOID)
        return add(parser, (struct node){RESULT, .type = signature->result});
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        return add(parser, (struct node){NUMBER, .number = name[0] == 't'});

    const char *state = text_after(name, "state.");
    hooks_value *value = state                          ? scope->host->state(state)
                         : strcmp(name, "address") == 0 ? scope->address
                         : strcmp(name, "base") == 0    ? scope->base
                                                        : scope->host->value(name);
    if (value)
        return add(parser, (struct node){state ? STATE : VALUE, .value = value});
    if (state)
        refuse(parser->why, "'%s' has an unusable name, or there are too many states", name);
    else
        refuse(parser->why, "'%s' is no parameter, result or live value; a state is written state.NAME", name);
    return NULL;
}

static struct node *parse_term(struct parser *parser)
{
    const char **text = &parser->text;
    char word[WORD_BYTES], *end = NULL;
    if (take(text, "("))
        return parse_until(parser, ")", "')'");
    if (take(text, "!"))
        return add(parser, (struct node){NOT, parse_expression(parser, INT8_MAX)});
    if (take(text, "-")) {
        const struct node *zero = add(parser, (struct node){NUMBER});
        return add(parser, (struct node){SUBTRACT, zero, parse_expression(parser, INT8_MAX)});
    }
    if (take_word(text, word)) {
        enum type type = type_named(word);
        if (type && type != TYPE_VOID && take(text, "["))
            return add(parser, (struct node){MEMORY, parse_until(parser, "]", "']'"), .type = type});
        return take(text, "(") ? parse_function(parser, word) : parse_name(parser, word);
    }
    double number = strtod_l(*text, &end, text_locale());
    if (end == *text)
        return expected(parser, "a number or a name");
    *text = end;
    return add(parser, (struct node){NUMBER, .number = number});
}

/* Takes the operators that bind more tightly than `binding`. Unlike C's, `&` and `|` come before comparisons. */
static struct node *parse_expression(struct parser *parser, int binding)
{
    static const struct {
        const char *mark;
        enum operation operation;
        int binding;
    } operators[] = {{"||", OR, 1},      {"&&", AND, 2},      {"==", EQUAL, 3}, {"!=", UNEQUAL, 3},
                     {"<=", AT_MOST, 3}, {">=", AT_LEAST, 3}, {"<", LESS, 3},   {">", MORE, 3},
                     {"|", BITS_OR, 4},  {"&", BITS_AND, 5},  {"+", ADD, 6},    {"-", SUBTRACT, 6},
                     {"*", MULTIPLY, 7}, {"/", DIVIDE, 7}};
    if (parser->why[0] || ++parser->depth > DEPTH_MAX)
        return expected(parser, "no more than 32 levels of brackets and operators");
    struct node *node = parse_term(parser);
    while (node) {
        const char *rest = parser->text;
        size_t i = 0;
        while (i < COUNT_OF(operators) && !take(&rest, operators[i].mark))
            i++;
        if (i == COUNT_OF(operators) || operators[i].binding <= binding)
            break;
        parser->text = rest;
        node = add(parser, (struct node){operators[i].operation, node, parse_expression(parser, operators[i].binding)});
    }
    parser->depth--;
    return node;
}

static bool reads_result(const struct node *node)
{
    return node && (node->operation == RESULT || reads_result(node->left) || reads_result(node->right));
}

static struct node *parse_statement(struct parser *parser)
{
    const char *rest = parser->text;
    char word[WORD_BYTES];
    const struct node *condition = NULL;
    if (take_word(&rest, word) && strcmp(word, "if") == 0) {
        parser->text = rest;
        condition = parse_until(parser, ":", "':'");
    }
    const char *start = parser->text + text_space(parser->text);
    const struct node *target = parse_until(parser, "=", "'='");
    const struct node *source = parse_expression(parser, 0);
    if (!target || !source)
        return NULL;
    enum operation kind = target->operation;
    bool called = parser->scope->called;
    bool is_writable = kind == STATE || kind == RESULT || kind == MEMORY || (kind == ARGUMENT && !called);
    if (!is_writable) {
        parser->text = start;
        return expected(parser,
                        called ? "the result, a state or memory" : "a parameter, the result, a state or memory");
    }
    bool needs_result = reads_result(condition) || reads_result(source) || reads_result(target->left);
    if (needs_result && !called) {
        refuse(parser->why, "the result can be read only after the call");
        return NULL;
    }
    struct node *assignment = add(parser, (struct node){ASSIGN, target, source});
    return condition ? add(parser, (struct node){IF, condition, assignment}) : assignment;
}

struct script *script_create(const char *text, const struct scope *scope, char why[MESSAGE_BYTES])
{
    struct parser parser = {text, scope, calloc(1, sizeof(struct script)), .why = why};
    why[0] = '\0';
    if (!parser.script) {
        refuse(why, "there is no memory");
        return NULL;
    }
    const struct node **next = &parser.script->first;
    for (struct node *statement; *parser.text && (statement = parse_statement(&parser));) {
        *next = statement;
        next = &statement->next;
        if (!take(&parser.text, ",") && *parser.text)
            expected(&parser, "','");
        parser.text += text_space(parser.text);
    }
    if (!why[0])
        return parser.script;
    script_destroy(parser.script);
    return NULL;
}

void script_destroy(struct script *script)
{
    free(script);
}

bool copy_safely(const int pipe[2], void *to, const void *from, size_t size)
{
    if (write(pipe[1], from, size) == (ssize_t)size && read(pipe[0], to, size) == (ssize_t)size)
        return true;
    uint64_t left_over;
    while (read(pipe[0], &left_over, sizeof left_over) > 0)
        ;
    return false;
}

/* Not memcpy of `size` bytes, which would be a library's call. */
static bool copy(const struct call *call, void *to, const void *from, size_t size)
{
    if (call->pipe)
        return copy_safely(call->pipe, to, from, size);
    if (size == 8)
        __builtin_memcpy(to, from, 8);
    else if (size == 4)
        __builtin_memcpy(to, from, 4);
    else if (size == 2)
        __builtin_memcpy(to, from, 2);
    else
        __builtin_memcpy(to, from, 1);
    return true;
}

/* Keeps the registers that a detour does not save. They take 2688 bytes with AVX-512, and the header starts empty. */
static __attribute__((noinline)) double call_library(double (*function)(double), double argument)
{
#ifdef __x86_64__
    enum {
        AVX_AND_AVX512 = 0xe4,
        HEADER = 64
    };
    if (__builtin_cpu_supports("avx")) {
        _Alignas(64) volatile uint64_t area[2688 / 8];
        for (int i = 0; i < 8; i++)
            area[HEADER + i] = 0;
        __asm__ volatile("xsave %0" : "+m"(area) : "a"(AVX_AND_AVX512), "d"(0) : "memory");
        double result = function(argument);
        __asm__ volatile("xrstor %0" : : "m"(area), "a"(AVX_AND_AVX512), "d"(0) : "memory");
        return result;
    }
#endif
    return function(argument);
}

static double evaluate_branch(const struct node *node, const struct call *call);

/* Most terms are leaves, which are not worth a call. */
static inline double evaluate(const struct node *node, const struct call *call)
{
    if (node->operation == NUMBER)
        return node->number;
    if (node->operation == VALUE || node->operation == STATE)
        return atomic_load_explicit(node->value, memory_order_relaxed);
    return evaluate_branch(node, call);
}

static void *address_of(const struct node *memory, const struct call *call)
{
    double address = evaluate(memory->left, call);
    return address >= LOWEST_ADDRESS && address < 0x1p53 ? (void *)(uintptr_t)address : NULL;
}

static double combine(enum operation operation, double a, double b)
{
    switch (operation) {
    case OR:
    case AND:
        return b != 0;
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case AT_MOST:
        return a <= b;
    case AT_LEAST:
        return a >= b;
    case LESS:
        return a < b;
    case MORE:
        return a > b;
    case BITS_OR:
        return type_value(TYPE_INT64, type_bits(TYPE_INT64, a) | type_bits(TYPE_INT64, b));
    case BITS_AND:
        return type_value(TYPE_INT64, type_bits(TYPE_INT64, a) & type_bits(TYPE_INT64, b));
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    case LEAST:
        return MIN(a, b);
    default:
        return MAX(a, b);
    }
}

static double evaluate_branch(const struct node *node, const struct call *call)
{
    switch (node->operation) {
    case ARGUMENT:
        return type_value(node->type, call->arguments[node->argument]);
    case RESULT:
        return type_value(node->type, call->result);
    case MEMORY: {
        uint64_t bits = 0;
        const void *from = address_of(node, call);
        return from && copy(call, &bits, from, node->type & TYPE_SIZE_BITS) ? type_value(node->type, bits) : NAN;
    }
    default:
        break;
    }
    double a = evaluate(node->left, call);
    if (isnan(a))
        return a;
    if (node->operation == FUNCTION)
        return call_library(node->function, a);
    if (node->operation == NOT)
        return a == 0;
    /* The right side may follow a pointer that the left side has found wanting. */
    if (node->operation == (a != 0 ? OR : AND))
        return a != 0;
    double b = evaluate(node->right, call);
    return isnan(b) ? b : combine(node->operation, a, b);
}

static void assign(const struct node *target, double value, struct call *call)
{
    if (!isfinite(value))
        return;
    if (target->operation == STATE) {
        atomic_store_explicit(target->value, value, memory_order_relaxed);
        return;
    }
    uint64_t bits = type_bits(target->type, value);
    if (target->operation == RESULT) {
        call->result = bits;
        call->has_result = true;
    } else if (target->operation == ARGUMENT) {
        call->arguments[target->argument] = bits;
        call->has_changed_argument = true;
    } else {
        void *to = address_of(target, call);
        if (to)
            copy(call, to, &bits, target->type & TYPE_SIZE_BITS);
    }
}

void script_run(const struct script *script, struct call *call)
{
    for (const struct node *statement = script ? script->first : NULL; statement; statement = statement->next) {
        bool guarded = statement->operation == IF;
        const struct node *assignment = guarded ? statement->right : statement;
        if (!guarded || fabs(evaluate(statement->left, call)) > 0)
            assign(assignment->left, evaluate(assignment->right, call), call);
    }
}
