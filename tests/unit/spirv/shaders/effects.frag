/* Writes of every kind, in branches and in a loop's header, and a 1D image that may be sampled in pixels. */
#version 450

layout(binding = 0) buffer Counters {
    uint count;
    int balance;
    uint values[];
};
layout(binding = 1, r32ui) uniform uimage2D heads;
layout(binding = 2, r32i) uniform iimageBuffer texels;
layout(binding = 3, rgba8) uniform image3D volume;
layout(binding = 4) uniform sampler1D ramps[2];
layout(location = 0) out vec4 colour;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uint node = atomicAdd(count, 1);
    values[node] = imageAtomicExchange(heads, pixel, node);
    atomicAdd(balance, -2);
    colour = textureLod(ramps[1], gl_FragCoord.x, 0);
    while (atomicCompSwap(values[0], 0, 1) != 0)
        imageAtomicAdd(texels, pixel.x, 1);
    if (colour.a > 0.5)
        imageStore(volume, ivec3(pixel, 0), colour);
}
