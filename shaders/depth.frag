#version 450
// Copies the eyes' depth, which crosses from the game as colour, side by side into a depth image.

layout(binding = 0) uniform sampler2DArray depth;
layout(push_constant) uniform constants {
    int last_layer;
};

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int width = textureSize(depth, 0).x;
    int eye = pixel.x >= width ? 1 : 0;
    gl_FragDepth = clamp(texelFetch(depth, ivec3(pixel.x - eye * width, pixel.y, min(eye, last_layer)), 0).r, 0, 1);
}
