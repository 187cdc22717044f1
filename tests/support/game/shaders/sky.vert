#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#if defined(GIVEN)
layout(location = 0) in vec4 position;
#elif !defined(RAY)
layout(location = 0) in vec3 position;
#endif
layout(location = 0) out vec3 direction;

void main()
{
#if defined(RAY)
#ifdef GIVEN
    gl_Position = vec4(position.xy * 2.0 - 1.0, position.z + 1.0, position.w);
#else
    gl_Position = vec4(vec2(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2) * 2.0 - 1.0, 1.0, 1.0);
#endif
    direction = mat3(camera.inverse_view) * (camera.inverse_projection * gl_Position).xyz;
#elif defined(FAR)
    direction = position;
    gl_Position = (camera.projection * vec4(mat3(camera.view) * position, 1.0)).xyww;
#else
    direction = position;
    gl_Position = item.transform * vec4(position, 1.0);
#endif
}
