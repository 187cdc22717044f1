/* A node written as constant + sum of factor * atom, where the constant and the factors are uniform. */
#pragma once

#include "spirv/ir/graph.h"

#define FORM_TERMS 24

struct form {
    uint32_t constant;
    uint32_t choice; /* the first uniform condition whose arms were both taken, or NODE_UNKNOWN; set even on failure */
    uint32_t count;
    struct form_term {
        uint32_t atom;
        uint32_t factor;
    } terms[FORM_TERMS];
};

enum form_option {
    FORM_ONE_PRODUCT = 1 << 0, /* what is multiplied by a value from a buffer is an atom: finds one matrix's row */
    FORM_ANY_BRANCH = 1 << 1,  /* of a choice that varies, or a clamp, follows what was computed, not the fallback */
    FORM_ONE_BRANCH = 1 << 2,  /* does the same for a uniform choice */
    FORM_CONVERSIONS = 1 << 3, /* takes conversions between float and integer for exact */
    FORM_PLANES = 1 << 4,      /* takes the divisor of an unprojection at a fixed depth for uniform, which it is */
    FORM_WRAPS = 1 << 5,       /* takes a pixel modulo the size of a view for the pixel; FORM_PLANES does too */
};

/* Expands `node` until it meets `stops` or arithmetic that is not affine. False when that takes too many terms. */
bool form_of(struct graph *graph, uint32_t node, const uint32_t *stops, uint32_t stop_count, unsigned options,
             struct form *form);
/* NODE_ZERO for an atom that is not in the form. */
uint32_t form_factor(const struct form *form, uint32_t atom);
/* The division by a varying that `node` is, or multiplies by the reciprocal of; or NODE_UNKNOWN. The node is then
 * `numerator` times the uniform `factor` over the division's operand b. */
uint32_t form_quotient(const struct graph *graph, uint32_t node, uint32_t *numerator, uint32_t *factor);
