#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
#if defined(LAYERS) || defined(ARRAY)
layout(set = 1, binding = 0) uniform sampler2DArray first_image;
#elif defined(RESOLVE)
layout(set = 1, binding = 0) uniform sampler2DMS first_image;
#elif !defined(BINDLESS) && !defined(HEAP)
layout(set = 1, binding = 0) uniform SCREEN first_image;
#endif
layout(set = 1, binding = 1) uniform SCREEN second_image;
layout(set = 1, binding = 2) uniform sampler2D depths;
#if defined(STORE)
layout(set = 1, binding = 4, rgba16f) writeonly uniform image2D stored;
#endif

#if defined(ACROSS)
#define BLUR vec2(0.008, 0.0)
#elif defined(DOWN)
#define BLUR vec2(0.0, 0.008)
#endif

void main()
{
#if defined(TABLE)
    color = vec4(uv.x, uv.x * (0.7 + 0.3 * uv.y), 1.0 - 0.5 * uv.x * uv.y, 1.0);
#elif defined(LAYERS)
    color = texture(first_image, vec3(uv, uv.x > 0.5));
#elif defined(ARRAY)
    color = texture(first_image, vec3(uv, -1.0)) + 0.3 * texture(first_image, vec3(uv, 1.2)) +
            texelFetch(first_image, ivec3(gl_FragCoord.xy, textureSize(first_image, 0).z - 1), 0);
#elif defined(RESOLVE)
    color = vec4(0.0);
    for (int i = 0; i < 4; i++)
        color += texelFetch(first_image, ivec2(gl_FragCoord.xy), i) / 4.0;
#elif defined(TEXELS)
    // As FXAA and sharpening do, it steps by the size of a texel as the game knows it.
    color = (texture(first_image, uv - camera.size.zw) + texture(first_image, uv + camera.size.zw)) / 4.0 +
            texture(first_image, uv) / 2.0;
#elif defined(REGION)
    color = texture(first_image, uv * item.values.xy);
#elif defined(STORE)
    color = vec4(uv, 0.0, 1.0);
    imageStore(stored, ivec2(gl_FragCoord.xy), color);
#elif defined(PLAIN)
    color = texture(first_image, uv);
#elif defined(FETCH)
    color = texelFetch(first_image, ivec2(gl_FragCoord.xy), 0);
#elif defined(FETCH_BY_VARYING)
    color = texelFetch(first_image, ivec2(uv * vec2(textureSize(first_image, 0))), 0);
#elif defined(FETCH_TURNED)
    color = texelFetch(first_image, ivec2(gl_FragCoord.x, textureSize(first_image, 0).y - 1 - int(gl_FragCoord.y)), 0);
#elif defined(BORDER)
    // Outside the image a fetch gives 0, as Direct3D promises.
    ivec2 pixel = ivec2(gl_FragCoord.xy), size = textureSize(first_image, 0);
    color = texelFetch(first_image, pixel, 0) + texelFetch(first_image, ivec2(size.x, pixel.y), 0) +
            texelFetch(first_image, ivec2(pixel.x, size.y), 0) + texelFetch(first_image, ivec2(-1, pixel.y), 0);
#elif defined(DISTANCE)
    color = vec4(distance_ahead(texture(first_image, uv).r) / DISTANCE_RANGE);
#elif defined(FRAG_COORD)
    color = texture(first_image, gl_FragCoord.xy * camera.size.zw);
#elif defined(BRIGHT)
    color = max(texture(first_image, AT(uv)) - 0.5, 0.0);
#elif defined(BLUR)
    color = vec4(0.0);
    for (int i = -2; i <= 2; i++)
        color += texture(first_image, AT(uv + i * BLUR)) * (3 - abs(i)) / 9.0;
#elif defined(BLOOM)
    color = texture(first_image, AT(uv)) + 0.6 * texture(second_image, AT(uv));
#elif defined(HISTORY)
    color = mix(texture(first_image, uv), texture(second_image, uv), 0.3);
#elif defined(REPROJECTED)
    vec2 before = previous_uv(world_position(uv, texture(depths, uv).r));
    color = mix(texture(first_image, uv), texture(second_image, before), before == clamp(before, 0.0, 1.0) ? 0.3 : 0.0);
#elif defined(MIPS)
    color = mix(textureLod(first_image, uv, 0.0), textureLod(first_image, uv, 2.0), 0.3);
#else
    color = texture(first_image, AT(uv)) * vec4(1.0, 0.99, 0.98, 1.0);
#endif
    color.a = 1.0;
}
