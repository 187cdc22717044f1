// Shaders that cull lights, and (PLAIN_) others that compare one thing with many.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform Camera { mat4 view, unproject; vec4 rows[3], planes[6], size; uint count; };
layout(binding = 1) readonly buffer Spheres { vec4 spheres[]; };
layout(binding = 2) buffer Boxes { vec4 ends[]; };
layout(binding = 3) buffer Lists { uint used, indices[]; };
layout(binding = 4) uniform sampler2D depths;

shared vec4 batch[64];
shared int nearest, farthest;

void keep(uint i)
{
    indices[atomicAdd(used, 1u)] = i;
}

bool touches(vec3 centre, float radius)
{
    uint box = 2u * (gl_GlobalInvocationID.y * 16u + gl_GlobalInvocationID.x);
    return distance(centre, clamp(centre, ends[box].xyz, ends[box + 1u].xyz)) <= radius;
}

void main()
{
#if defined(BOXES)
    batch[gl_LocalInvocationIndex] = spheres[gl_LocalInvocationIndex];
    barrier();
    for (uint i = 0u; i < count; i++)
        if (touches((view * vec4(batch[i].xyz, 1.0)).xyz, batch[i].w))
            keep(i);
#elif defined(ROWS)
    for (uint i = 0u; i < count; i++) {
        vec4 place = vec4(spheres[i].xyz, 1.0);
        if (touches(vec3(dot(rows[0], place), dot(rows[1], place), dot(rows[2], place)), spheres[i].w))
            keep(i);
    }
#elif defined(CORNERS)
    vec2 uv = (vec2(gl_GlobalInvocationID.xy) + 0.5) * size.zw;
    vec4 point = unproject * vec4(uv * 2.0 - 1.0, textureLod(depths, uv, 0.0).x, 1.0);
    atomicMin(nearest, int(point.x / point.w));
    atomicMax(farthest, int(point.x / point.w));
    barrier();
    vec4 sphere = spheres[gl_LocalInvocationIndex];
    if (sphere.x + sphere.w > float(nearest) && sphere.x - sphere.w < float(farthest))
        keep(gl_LocalInvocationIndex);
#elif defined(PLAIN_COLLIDERS)
    for (uint i = 0u; i < count; i++)
        if (touches((view * vec4(spheres[i].xyz, 1.0)).xyz, spheres[i].w))
            ends[gl_GlobalInvocationID.x] *= -0.5;
#else
#ifdef PLAIN_INSTANCES
    vec4 centre = view * vec4(spheres[gl_GlobalInvocationID.x].xyz, 1.0);
#else
    vec4 centre = view * vec4(float(gl_GlobalInvocationID.x), 0.0, float(gl_GlobalInvocationID.y), 1.0);
#endif
    for (int i = 0; i < 6; i++)
        if (dot(planes[i], centre) < 0.0)
            return;
    keep(gl_GlobalInvocationID.x);
#endif
}
