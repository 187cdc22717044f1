/* Every parameter is a number or a pointer, and so has one register or one word of the stack in each calling convention
 * here. That makes a general library for foreign calls needless, and it would take several times as long. */
#include "intercept.h"

#include "base/util.h"

/* Windows has a word of the stack for each parameter, even those that are passed in registers. */
#define WINDOWS_PARAMETERS_MAX STACK_ARGUMENTS

#define FOUR(words, first, step)                                                                                       \
    (words)[first], (words)[(first) + (step)], (words)[(first) + 2 * (step)], (words)[(first) + 3 * (step)]
#define W uint64_t
#define D double

typedef double __attribute__((may_alias)) saved_double;

/* Passes every register and word that could hold an argument, and so reads on into the caller's frame. A Windows
 * function keeps all that a Linux one does. */
__attribute__((no_sanitize("address", "thread"))) static uint64_t call_original(const struct intercept *intercept,
                                                                                const uint64_t *saved)
{
    const uint64_t *integers = saved + SAVED_INTEGERS, *stack = saved + SAVED_STACK;
    const saved_double *floats = (const saved_double *)(saved + SAVED_VECTORS);
#ifdef __x86_64__
#define WORDS FOUR(integers, 0, 1), integers[4], integers[5], FOUR(stack, 0, 1), FOUR(stack, 4, 1), stack[8], stack[9]
#else
#define WORDS FOUR(integers, 0, 1), FOUR(integers, 4, 1), FOUR(stack, 0, 1), FOUR(stack, 4, 1)
#endif
#define CALL(result)                                                                                                   \
    ((result(*)(D, D, D, D, D, D, D, D, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W))intercept->detour.original)(   \
        FOUR(floats, 0, 2), FOUR(floats, 8, 2), WORDS)
    return type_is_float(intercept->result) ? type_bits(TYPE_DOUBLE, CALL(double)) : CALL(uint64_t);
}

static void exchange_arguments(const struct intercept *intercept, uint64_t *saved, uint64_t *arguments)
{
    for (unsigned i = 0; i < intercept->count; i++) {
        uint64_t other = saved[intercept->locations[i]];
        saved[intercept->locations[i]] = arguments[i];
        arguments[i] = other;
    }
}

static bool handle_call(const struct detour *detour, uint64_t *saved)
{
    const struct intercept *intercept = (const struct intercept *)detour;
    uint64_t arguments[PARAMETERS_MAX];
    for (unsigned i = 0; i < intercept->count; i++)
        arguments[i] = saved[intercept->locations[i]];
    struct call call = {arguments};
    script_run(intercept->before, &call);
    if (!call.has_result) {
        if (!intercept->after && !call.has_changed_argument)
            return true;
        /* The caller may count on finding an argument in its register afterwards. */
        exchange_arguments(intercept, saved, arguments);
        call.result = call_original(intercept, saved);
        exchange_arguments(intercept, saved, arguments);
    }
    if (intercept->after)
        script_run(intercept->after, &call);
    if (intercept->result != TYPE_VOID)
        saved[type_is_float(intercept->result) ? SAVED_VECTORS : SAVED_RESULT] = call.result;
    return false;
}

static void locate_for_linux(struct intercept *intercept, const struct signature *signature)
{
    unsigned integers = 0, floats = 0, stacked = 0;
    for (unsigned i = 0; i < signature->count; i++) {
        bool is_float = type_is_float(signature->types[i]);
        intercept->locations[i] = is_float && floats < FLOAT_ARGUMENTS        ? SAVED_VECTORS + 2 * floats++
                                  : !is_float && integers < INTEGER_ARGUMENTS ? SAVED_INTEGERS + integers++
                                                                              : SAVED_STACK + stacked++;
    }
}

static void locate_for_windows(struct intercept *intercept, const struct signature *signature)
{
    static const unsigned rcx_rdx_r8_r9[] = {3, 2, 4, 5};
    for (unsigned i = 0; i < signature->count; i++)
        intercept->locations[i] = i >= COUNT_OF(rcx_rdx_r8_r9)         ? SAVED_STACK + i
                                  : type_is_float(signature->types[i]) ? SAVED_VECTORS + 2 * i
                                                                       : SAVED_INTEGERS + rcx_rdx_r8_r9[i];
}

bool intercept_init(struct intercept *intercept, const struct signature *signature, bool for_windows,
                    char why[MESSAGE_BYTES])
{
    if (for_windows && signature->count > WINDOWS_PARAMETERS_MAX)
        return refuse(why, "a Windows function can have %d parameters at most", WINDOWS_PARAMETERS_MAX);
    if (for_windows)
        locate_for_windows(intercept, signature);
    else
        locate_for_linux(intercept, signature);
    intercept->count = signature->count;
    intercept->result = signature->result;
    intercept->detour.handler = handle_call;
    return true;
}
