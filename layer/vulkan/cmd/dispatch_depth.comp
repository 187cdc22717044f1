/* Multiplies an indirect dispatch's z count by its repeats. */
#version 460
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word {
    uint value;
};

layout(push_constant) uniform Job {
    Word depth;
    Word too_deep;
    uint repeats, most_depth;
};

void main()
{
    uint asked = depth.value;
    if (asked > most_depth)
        too_deep.value = 1;
    depth.value = min(asked, most_depth) * repeats;
}
