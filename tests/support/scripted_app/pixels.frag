#version 450

layout(binding = 0) uniform texture2D image;
layout(binding = 1) uniform sampler first;
layout(binding = 2) uniform sampler second;
layout(binding = 3) uniform sampler2D combined;
layout(location = 0) in float height;
layout(location = 0) out vec4 colour;

void main()
{
    const vec2 place = vec2(2.5, 0.6);
    colour = vec4(textureLod(sampler2D(image, first), place, 0).r, textureLod(sampler2D(image, second), place, 0).r,
                  textureLod(combined, place, 0).r, height);
}
