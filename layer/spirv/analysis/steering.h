/* Atomics on memory that outlives an invocation, and whether their results steer the shader. */
#pragma once

#include "spirv/analysis/shader.h"

bool op_is_atomic_write(uint32_t op);
bool op_is_atomic(uint32_t op);
/* Which word of a load, a store or an atomic is its pointer; 0 for any other instruction. */
uint32_t op_pointer_word(uint32_t op);
/* Whether it points into a buffer or an image. */
bool pointer_outlives_invocation(const struct reader *reader, uint32_t pointer);

/* Sets facts.is_steered. False when out of memory. */
bool shader_find_steering(struct spirv_shader *shader);
