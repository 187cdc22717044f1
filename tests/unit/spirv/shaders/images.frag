// Every kind of image and of image instruction, with types that become equal once they are arrays.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_ARB_sparse_texture2 : require

layout(set = 0, binding = 0) uniform sampler2D plain;
layout(set = 0, binding = 1) uniform sampler2DArray layered;
layout(set = 0, binding = 2) uniform sampler2DShadow shadow;
layout(set = 0, binding = 3) uniform sampler2DArrayShadow cascades;
layout(set = 0, binding = 4) uniform sampler2DMS samples;
layout(set = 0, binding = 5) uniform texture2D separate;
layout(set = 0, binding = 6) uniform sampler filtering;
layout(set = 0, binding = 7) uniform usampler2D integers;
layout(set = 0, binding = 8) uniform sampler3D volume;
layout(set = 0, binding = 9) uniform sampler2D unused;
layout(set = 1, binding = 0) uniform sampler2D bindless[];
layout(set = 2, binding = 0, r32ui) uniform uimage2D counters;
layout(set = 2, binding = 1, rgba8) uniform image2DMS stored;

layout(location = 0) in vec4 uv;
layout(location = 1) flat in int index;
layout(location = 0) out vec4 color;

vec4 read(sampler2D image)
{
    return texture(image, uv.xy, 1.0);
}

vec4 read(sampler2DArray image)
{
    return texture(image, uv.xyz);
}

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.x, gl_FragCoord[index]);
    sparseTextureARB(plain, uv.xy, color);
    color += read(plain) + read(layered) + texture(volume, uv.xyz);
    color += textureProj(plain, uv) + textureProjLod(plain, uv.xyz, 1.0) + textureGrad(plain, uv.xy, uv.zw, uv.wz);
    color += textureProj(shadow, uv) + texture(shadow, uv.xyz) + texture(cascades, uv);
    color += textureGather(plain, uv.xy, 1) + textureGather(shadow, uv.xy, uv.z) + textureOffset(plain, uv.xy, ivec2(1));
    color += texelFetch(samples, pixel, index) + texelFetchOffset(plain, pixel, index, ivec2(-1, 2));
    color += texelFetch(layered, ivec3(pixel, gl_Layer), 0) + texelFetch(separate, pixel, 0) + vec4(texelFetch(integers, pixel, 0));
    color += texture(sampler2D(separate, filtering), uv.xy) + texture(bindless[nonuniformEXT(index)], uv.xy);
    color.xy += vec2(textureSize(plain, index) + textureSize(samples) + imageSize(counters)) + textureQueryLod(plain, uv.xy);
    color.xyz += vec3(textureSize(layered, 0)) + float(textureQueryLevels(plain) + textureSamples(samples));
    color.w += float(imageAtomicAdd(counters, pixel, 1u));
    imageStore(stored, pixel, index, imageLoad(stored, pixel, 0) + color);
}
