#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) out vec2 uv;
#ifdef RAY
layout(location = 1) out vec3 ray;
#endif

void main()
{
    uv = vec2(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2);
#if defined(BY_ITEM)
    gl_Position = vec4(TO_CLIP(uv), item.values.y, 1.0);
    uv.y = mix(uv.y, 1.0 - uv.y, item.values.x);
#elif defined(QUAD)
    // Two triangles, over the part of the target that the item names.
    uv = vec2(0x32 >> gl_VertexIndex & 1, 0x2c >> gl_VertexIndex & 1);
    gl_Position = vec4(TO_CLIP((item.values.xy + uv * item.values.zw)), 0.0, 1.0);
#elif defined(FAR)
    gl_Position = vec4(TO_CLIP(uv), 1.0, 1.0);
#else
    gl_Position = vec4(TO_CLIP(uv), 0.0, 1.0);
#endif
#if defined(FLIP)
    uv.y = 1.0 - uv.y;
#elif defined(RAY)
    ray = camera.rays[0].xyz + uv.x * camera.rays[1].xyz + uv.y * camera.rays[2].xyz;
#endif
}
