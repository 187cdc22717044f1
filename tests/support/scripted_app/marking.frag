#version 450

layout(binding = 0) buffer Counters {
    uint vertices[4], pixels[4];
};
layout(location = 0) in vec4 shade;
layout(location = 1) flat in int draw;
layout(location = 0) out vec4 colour;

void main()
{
    pixels[draw] = 1;
    colour = shade;
}
