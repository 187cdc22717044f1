#version 450

layout(early_fragment_tests) in;
/* As struct counters in counts.c. */
layout(binding = 0) coherent buffer Counters {
    uint vertices[4], pixels[4], tickets[4], swapped[4], last_tickets[4];
    uint layers[];
};
layout(location = 0) in vec4 shade;
layout(location = 1) flat in int draw;
layout(location = 0) out vec4 colour;

const uint WIDTH = 160, FIRST_TICKET = 100000;

void main()
{
    atomicAdd(pixels[draw], 1);
    layers[uint(gl_FragCoord.y) * WIDTH + uint(gl_FragCoord.x)] += 1;
    for (uint seen = swapped[draw], found; (found = atomicCompSwap(swapped[draw], seen, seen + 1)) != seen;)
        seen = found;
    uint ticket = atomicAdd(tickets[draw], 1);
    /* A fragment that does not count gets the latest ticket, and it may run before any has been taken. */
    colour = ticket >= FIRST_TICKET - 1 && ticket <= last_tickets[draw] ? shade : vec4(0, 0, 1, 1);
}
