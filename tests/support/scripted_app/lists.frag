#version 450

layout(binding = 0) coherent buffer Counters {
    uint vertices[4], node_count, unused[15];
    uint nodes[]; /* each has the pixel that it is for */
};
layout(binding = 1, r32ui) coherent uniform uimage2D heads;
layout(location = 0) in vec4 shade;
layout(location = 1) flat in int draw;
layout(location = 0) out vec4 colour;

void main()
{
    uvec2 place = uvec2(gl_FragCoord.xy * 8);
    uint node = atomicAdd(node_count, 1);
    nodes[node] = place.y << 16 | place.x;
    uint behind = imageAtomicExchange(heads, ivec2(gl_FragCoord.xy), node);
    bool is_over_wall = draw == 1;
    colour = !is_over_wall || (behind != node && nodes[behind] == (place.y << 16 | place.x)) ? shade : vec4(0, 0, 1, 1);
}
