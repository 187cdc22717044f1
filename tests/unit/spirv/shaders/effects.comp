// Stores of each kind, in the places where splitting a block is awkward.
#version 450

layout(local_size_x = 8, local_size_y = 8, local_size_z_id = 0) in;
layout(set = 0, binding = 0, rgba8) uniform image2D target;
layout(set = 0, binding = 1, r32ui) uniform uimage2D counters;
layout(set = 0, binding = 2, rgba8) uniform image3D volume;
layout(set = 0, binding = 3) buffer Totals { uint count; uint values[]; };
layout(push_constant) uniform Camera { mat4 unproject; vec2 pixel_size; };
shared uint group_count;

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    uint i = gl_WorkGroupID.z + gl_NumWorkGroups.z;
    atomicAdd(group_count, 1u);
    barrier();
    do
        values[i] = i;
    while (++i < count);
    while (atomicAdd(count, 1u) < 100u)
        i += imageAtomicMax(counters, pixel, i);
    if (i > 3u)
        imageStore(volume, ivec3(gl_GlobalInvocationID), vec4(i));
#ifdef SKY
    imageStore(target, pixel, normalize((unproject * vec4((vec2(pixel) + 0.5) * pixel_size - 1.0, 1.0, 1.0)).xyz).xyzz);
#endif
    imageStore(target, pixel, imageLoad(target, pixel) + vec4(vec2(pixel) + 0.5, i, group_count));
}
