#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

layout(location = 0) in vec3 position;
#ifdef VIEW_RAY
layout(location = 0) out vec4 clip;
layout(location = 1) out vec3 ray;
#endif

void main()
{
    vec4 world = vec4(light_places[int(item.values.x)] + position * 2.1 * LIGHT_RADIUS, 1.0);
    gl_Position = camera.view_projection * world;
#ifdef VIEW_RAY
    clip = gl_Position;
    ray = (camera.view * world).xyz * vec3(-1.0, -1.0, 1.0);
#endif
}
