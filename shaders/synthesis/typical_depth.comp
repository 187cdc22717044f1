#version 450
#extension GL_GOOGLE_include_directive : require
// For depth that only tells what is nearer: finds the typical value, which follows the scene slowly.
#include "synthesis.glsl"
#include "memory.glsl"

const int SIDE = 32;
layout(local_size_x = SIDE) in;

const float EASE = 1.0 / 32;  // of the way in each frame, so that something that flies past does not pump the depth
const float LEAST = 1.0 / 65536; // a half float has few bits below this

shared vec2 sums[SIDE];

void main()
{
    // The mean of the roots, which neither a weapon nor the far distance dominates. The sky does not count.
    vec2 sum = vec2(0);
    for (int row = 0; row < SIDE; row++) {
        float stored = textureLod(game_depth, vec3((vec2(gl_LocalInvocationIndex, row) + 0.5) / SIDE, 0), 0).r;
        sum += stored > 0 ? vec2(sqrt(stored), 1) : vec2(0);
    }
    sums[gl_LocalInvocationIndex] = sum;
    barrier();
    if (gl_LocalInvocationIndex != 0)
        return;
    for (int i = 1; i < SIDE; i++)
        sum += sums[i];
    float root = sum.x / max(sum.y, 1), now = max(root * root, LEAST);
    if (typical_depth <= LEAST)
        typical_depth = now;
    else if (sum.y > 0)
        typical_depth *= pow(now / typical_depth, EASE);
}
