#version 450
#extension GL_GOOGLE_include_directive : require

layout(local_size_x = 8, local_size_y = 8) in;
#ifdef HEAP
#extension GL_EXT_nonuniform_qualifier : require
#include "heap.glsl"
#define source first_image
#else
layout(set = 1, binding = 0) uniform sampler2D source;
#endif
#if defined(HEAP)
#define target heap_targets[root.table + 4]
#elif defined(ARRAY)
layout(set = 1, binding = 4, rgba16f) writeonly uniform image2DArray target;
#else
layout(set = 1, binding = 4, rgba16f) writeonly uniform image2D target;
#endif

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(target).xy;
    if (pixel.x >= size.x || pixel.y >= size.y)
        return;
#ifdef ARRAY
    for (int layer = 0; layer < imageSize(target).z; layer++)
        imageStore(target, ivec3(pixel, layer), texelFetch(source, pixel, 0) * vec4(layer == 0, layer == 2, 0.5, 1.0));
#elif defined(BOXED)
    vec2 picture = vec2(textureSize(source, 0)), scales = vec2(size) / picture;
    vec2 uv = (vec2(pixel) + 0.5 - 0.5 * vec2(size)) / (picture * min(scales.x, scales.y)) + 0.5;
    vec4 color = texture(source, uv);
    imageStore(target, pixel, uv == clamp(uv, 0.0, 1.0) ? color : vec4(0.0));
#else
    vec2 from_centre = (vec2(pixel) + 0.5) / vec2(size) - 0.5;
    imageStore(target, pixel, texelFetch(source, pixel, 0) * (1.0 - 0.5 * dot(from_centre, from_centre)));
#endif
}
