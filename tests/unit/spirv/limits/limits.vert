#version 450
/* Each variant is within a limit of the analysis, or with PAST beyond it. */
#extension GL_GOOGLE_include_directive : require
#include "repeat.glsl"

layout(binding = 0) uniform Camera { mat4 matrices[1000]; int choice; };
layout(location = 0) in vec4 place;

void main()
{
    int n = 0;
    mat4 matrix = matrices[0];
#if defined(RANGES)
    /* Each lies too far from the last to be read with it. */
    TIMES_64(matrix[3].x += matrices[n][3].x; n += 8;)
    IF_PAST(matrix[3].x += matrices[n][3].x;)
    gl_Position = matrix * place;
#elif defined(OPERATIONS)
    TIMES_32(matrix += matrices[1] * float(++n);)
    IF_PAST(TIMES_32(matrix += matrices[1] * float(++n);))
    gl_Position = matrix * place;
#elif defined(VARIABLE)
    vec4 registers[1024 IF_PAST(+1)];
    registers[7] = matrix * place;
    gl_Position = registers[7];
#elif defined(STORES)
    vec4 clip = matrix * place;
    vec4 moved = clip;
    TIMES_32(if (choice == ++n) moved.w = clip.w * float(n + 1);)
    IF_PAST(TIMES_64(if (choice == ++n) moved.w = clip.w * float(n + 1);))
    gl_Position = moved;
#elif defined(MODES)
#define MODE if (choice == ++n) gl_Position = matrix * sin(place * float(n));
    gl_Position = matrix * place;
    TIMES_8(MODE) TIMES_2(MODE) MODE IF_PAST(MODE)
#elif defined(LOOP)
    gl_Position = matrix * place;
    IF_PAST(for (int i = 0; i < choice; i++) gl_Position = matrices[i] * gl_Position;)
#endif
}
