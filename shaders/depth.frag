#version 450
#extension GL_GOOGLE_include_directive : require
// Copies the eyes' 1 / metres side by side into a depth image.
#include "runtime_depth.glsl"

layout(binding = 0) uniform sampler2DArray depth;
layout(push_constant) uniform constants {
    int last_layer;
};

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int width = textureSize(depth, 0).x;
    int eye = pixel.x >= width ? 1 : 0;
    float inverse_depth = texelFetch(depth, ivec3(pixel.x - eye * width, pixel.y, min(eye, last_layer)), 0).r;
    gl_FragDepth = runtime_depth(inverse_depth);
}
