// Ways of using an atomic's result. Those named PLAIN do not steer the shader.
#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0, rgba8) uniform image2D target;
layout(set = 0, binding = 1, r32ui) uniform uimage2D counters;
layout(set = 0, binding = 2) coherent buffer Totals { uint count; int lock; uint list[]; };
shared uint ticket;

#ifdef ADDRESS
layout(buffer_reference, buffer_reference_align = 4) buffer Counter { uint value; };
layout(push_constant) uniform Job { Counter counter; };
#endif

void take(out uint number)
{
    number = atomicAdd(count, 1u);
}

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    bool draws = true;
#if defined(LAST_GROUP)
    if (gl_LocalInvocationIndex == 0)
        ticket = imageAtomicAdd(counters, ivec2(0), 1u);
    barrier();
    draws = ticket == gl_NumWorkGroups.x - 1;
#elif defined(ADDRESS)
    draws = atomicAdd(counter.value, 1u) == count;
    counter.value = counter.value + 1u;
#elif defined(QUEUE)
    uint job;
    take(job);
    pixel.x = int(min(job, 100u));
#elif defined(LOCK)
    while (lock != 0 || atomicExchange(lock, 1) != 0)
        ;
    lock = 0;
#elif defined(PLAIN_LIST)
    list[atomicAdd(count, 1u)] = pixel.x;
    draws = list[0] != 0;
#elif defined(PLAIN_SHARED)
    draws = atomicAdd(ticket, 1u) == 0;
    atomicAdd(count, 1u);
#endif
    if (draws)
        imageStore(target, pixel, vec4(1));
}
