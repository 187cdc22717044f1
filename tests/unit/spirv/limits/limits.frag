#version 450
/* Each variant is within a limit of the analysis, or with PAST beyond it. */
#extension GL_GOOGLE_include_directive : require
#include "repeat.glsl"

layout(binding = 0) uniform Camera { mat4 to_world, to_clip, other; vec4 lens; vec2 texel; };
layout(binding = 1) uniform sampler2D scene;
layout(binding = 2) uniform sampler2D depths;
layout(binding = 3) uniform sampler2DArray layers;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 clip;
layout(location = 2) in vec4 last_clip;
layout(location = 3) in vec3 rays[9];
layout(location = 0) out vec4 colour;

#define UNPROJECT(matrix) point = matrix * vec4(uv * 2 - 1, texture(depths, uv).x, 1); colour += point / point.w;

#ifdef IMAGES
#define DECLARE_4(a, n) layout(binding = n) uniform sampler2D a##0; layout(binding = n + 1) uniform sampler2D a##1; \
    layout(binding = n + 2) uniform sampler2D a##2; layout(binding = n + 3) uniform sampler2D a##3;
#define READ_4(a) texture(a##0, uv) * texture(a##1, uv) * texture(a##2, uv) * texture(a##3, uv)
DECLARE_4(a, 4) DECLARE_4(b, 8) DECLARE_4(c, 12) DECLARE_4(d, 16)
DECLARE_4(e, 20) DECLARE_4(f, 24) DECLARE_4(g, 28) DECLARE_4(h, 32)
#endif

float divided(float x, float w)
{
    return x / w;
}

void main()
{
    int n = 0;
    vec4 point;
    colour = vec4(0);
#if defined(IMAGES)
    colour = READ_4(a) * READ_4(b) * READ_4(c) * READ_4(d) * READ_4(e) * READ_4(f) * READ_4(g) * READ_4(h);
    IF_PAST(colour *= texture(scene, uv);)
#elif defined(BRANCHES)
    TIMES_32(if (uv.x > float(++n))) IF_PAST(if (uv.y > 0)) colour = vec4(1);
#elif defined(DEPTH_READS)
    TIMES_32(UNPROJECT(to_world)) TIMES_16(UNPROJECT(to_world)) TIMES_8(UNPROJECT(to_world))
    TIMES_4(UNPROJECT(to_world)) TIMES_2(UNPROJECT(to_world))
    IF_PAST(UNPROJECT(to_world))
#elif defined(PATCHES)
    TIMES_2(TIMES_512(colour.y = max(colour.y, texture(scene, uv + texel).y);))
    IF_PAST(colour += texture(scene, uv - texel);)
#elif defined(FACTORS)
    mat4 matrix = to_world;
    TIMES_32(matrix += other * float(++n);)
    IF_PAST(TIMES_64(matrix += other * float(++n);))
    UNPROJECT(matrix)
#elif defined(EXPRESSION)
    float depth = texture(depths, uv).x;
    TIMES_32(depth += 0.001;)
    IF_PAST(TIMES_512(depth += 0.001;))
    point = to_world * vec4(uv * 2 - 1, depth, 1);
    colour = point / point.w;
#elif defined(PLACES)
    TIMES_64(colour.y += texture(scene, clip.xy / clip.w * 0.5 + 0.5).y;)
    IF_PAST(colour.y += texture(scene, clip.xy / clip.w * 0.5 + 0.5).y;)
#elif defined(CALLS)
    point = to_world * vec4(uv * 2 - 1, texture(depths, uv).x, 1);
    TIMES_512(colour.x = max(colour.x, divided(point.x, point.w));)
    IF_PAST(colour.y = divided(uv.x, uv.y);)
#elif defined(VELOCITY)
    colour.xy = clip.xy / clip.w - last_clip.xy / last_clip.w;
    /* A place whose x and y are divided apart moves at its read, which the velocity cannot follow. */
    IF_PAST(colour.z = texture(scene, vec2(clip.x / clip.w, clip.y / clip.w) * 0.5 + 0.5).y;)
#elif defined(LAYERS) && defined(PAST)
    float distance = texture(layers, vec3(uv, 1)).x;
    colour.xyz = vec3((uv * lens.xy + lens.zw) * distance, distance);
#elif defined(LAYERS)
    float distance = texture(depths, uv).x;
    colour.xyz = vec3((uv * lens.xy + lens.zw) * distance, distance);
#elif defined(MARCHES)
    point = to_world * vec4(uv * 2 - 1, texture(depths, uv).x, 1);
    vec4 end = to_clip * vec4(point.xyz / point.w + texture(scene, uv).yzw, 1);
    vec2 at = end.xy / end.w * 0.5 + 0.5, stride = texel;
    for (int i = 0; i < 16; i++) {
        TIMES_8(colour += textureLod(scene, at, 0);)
        IF_PAST(colour += textureLod(scene, at, 0);)
        at += stride;
    }
#elif defined(RAYS)
    TIMES_8(colour.xyz += normalize(rays[n++]);)
    IF_PAST(colour.xyz += normalize(rays[n++]);)
#endif
}
