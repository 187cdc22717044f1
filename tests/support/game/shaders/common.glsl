// A variant's name, in capitals, is defined as a macro: world.vert-mvp has MVP.
#if defined(MULTIVIEW) || defined(MULTIVIEW_ADDRESS) || defined(MULTIVIEW_SET)
#extension GL_EXT_multiview : require
#endif
#if defined(BINDLESS) || defined(HEAP)
#extension GL_EXT_nonuniform_qualifier : require
#endif

struct Camera {
    mat4 view, projection, view_projection;
    mat4 inverse_view, inverse_projection, inverse_view_projection;
    mat4 correction, previous_view_projection, mirror, padding[2];
    mat4 shadow[3];
    vec4 position, player, sun;
    vec4 size;
    vec4 depth;
    vec4 rays[3];
};

struct Item {
    mat4 transform, model, extra[2];
    vec4 color, values, rectangle;
    uvec4 images;
    uvec4 indices[12];
};

#if defined(HEAP)
#include "heap.glsl"
layout(set = 2, binding = 1) readonly buffer Cameras { Camera value; } heap_cameras[];
#define camera heap_cameras[root.camera_at].value
#define SCREEN sampler2D
#define AT(uv) (uv)
#elif defined(MULTIVIEW)
layout(set = 0, binding = 0) uniform Cameras { Camera cameras[2]; };
#define camera cameras[gl_ViewIndex]
#define SCREEN sampler2DArray
#define AT(uv) vec3(uv, gl_ViewIndex)
#else
layout(set = 0, binding = 0) uniform Cameras { Camera camera; };
#define SCREEN sampler2D
#define AT(uv) (uv)
#endif

#ifndef WORDS
layout(set = 0, binding = 1) uniform Items { Item item; };
#endif

#ifdef BINDLESS
layout(set = 2, binding = 0) uniform sampler2D textures[];
#define first_image textures[nonuniformEXT(item.images.x)]
#endif

// With a negative viewport, clip space has y up.
#ifdef VIEWPORT
#define TO_CLIP(uv) vec2((uv).x * 2.0 - 1.0, 1.0 - (uv).y * 2.0)
#else
#define TO_CLIP(uv) ((uv) * 2.0 - 1.0)
#endif

const float DISTANCE_RANGE = 200.0; // what a stored distance of 1 stands for

float distance_ahead(float depth)
{
    return 1.0 / (camera.depth.x * depth + camera.depth.y);
}

vec2 previous_uv(vec3 position)
{
    vec4 clip = camera.previous_view_projection * vec4(position, 1.0);
    return clip.xy / clip.w * 0.5 + 0.5;
}

vec3 world_position(vec2 uv, float depth)
{
    vec4 position = camera.inverse_view_projection * vec4(TO_CLIP(uv), depth, 1.0);
    return position.xyz / position.w;
}
