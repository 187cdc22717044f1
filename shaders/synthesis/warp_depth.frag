#version 450
#extension GL_GOOGLE_include_directive : require
// The depth of the eyes that warp.glsl makes from one view, side by side. A hole has that of what lies behind it.
#define CELLS_ACCESS readonly
#include "../runtime_depth.glsl"
#include "synthesis.glsl"
#include "tiles.glsl"
#include "solve.glsl"

layout(push_constant) uniform constants {
    vec2 texel_uv; // of an eye
};

void main()
{
    target_uv = gl_FragCoord.xy * texel_uv;
    eye = int(target_uv.x > 1);
    view = 0;
    target_uv.x -= eye;
    Point point;
    float inverse_depth = solve_pixel(target_tile(), point) ? point.inverse_depth : behind.inverse_depth;
    float ahead = (eyes[eye].to_target[WORLD] * vec4(along(world_ray, inverse_depth), 1, inverse_depth)).z;
    bool is_seen = ahead > 0 && inside(along(world_ray, inverse_depth));
    gl_FragDepth = is_seen ? runtime_depth(inverse_depth / ahead) : 0;
}
