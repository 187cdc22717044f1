#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

layout(location = 0) in vec3 position;

void main()
{
    gl_Position = camera.view_projection * vec4(light_places[int(item.values.x)] + position * 2.1 * LIGHT_RADIUS, 1.0);
}
