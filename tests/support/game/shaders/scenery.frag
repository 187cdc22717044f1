#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"
#include "scenery.glsl"

layout(set = 0, binding = 2) readonly buffer Everything { Camera all_cameras[32]; Item items[]; };
layout(set = 1, binding = 0) uniform sampler2D pattern;
layout(location = 0) out vec4 color;

#ifdef MESH
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 2) flat in uint owner;
#else
vec3 weights_at(mat3 edges, vec2 pixel)
{
    vec3 over_w = edges * screen_point(pixel);
    return over_w / (over_w.x + over_w.y + over_w.z);
}
#endif

void main()
{
#ifdef MESH
    vec2 across = dFdx(uv), down = dFdy(uv);
#else
    // A full-screen draw shades the triangle that each pixel sees, and writes out its depth.
    uint found = seen[seen_index(ivec2(gl_FragCoord.xy))];
    if (found == NOTHING)
        discard;
    uint triangle = found % MAX_TRIANGLES, owner = owners[triangle];
    mat3 edges = edges_of(triangle);
    vec3 weights = weights_at(edges, gl_FragCoord.xy);
    vec4 clip = mat3x4(clip_corner(triangle, 0), clip_corner(triangle, 1), clip_corner(triangle, 2)) * weights;
    gl_FragDepth = clip.z / clip.w;
    mat3x2 uvs = mat3x2(VEC2(corners[triangle][0].uv), VEC2(corners[triangle][1].uv), VEC2(corners[triangle][2].uv));
    vec3 normal = VEC3(corners[triangle][0].normal);
    vec2 uv = uvs * weights;
    vec2 across = uvs * weights_at(edges, gl_FragCoord.xy + vec2(1.0, 0.0)) - uv;
    vec2 down = uvs * weights_at(edges, gl_FragCoord.xy + vec2(0.0, 1.0)) - uv;
#endif
    vec4 values = items[owner].values;
    vec3 albedo = textureGrad(pattern, uv * values.y, across * values.y, down * values.y).rgb;
    vec3 lit = albedo * sunlight(normalize(normal), camera.sun.xyz);
    color = items[owner].color * vec4(values.x == 1.0 ? vec3(1.0) : lit, 1.0);
}
