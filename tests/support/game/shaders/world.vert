#version 450
#extension GL_GOOGLE_include_directive : require
#if defined(ADDRESS) || defined(MULTIVIEW_ADDRESS)
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#endif
#include "common.glsl"
#include "surface.glsl"

#ifndef REPLAY
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
#endif
layout(location = 0) out SURFACE surface;
invariant gl_Position;
#ifdef PROJECTED
layout(location = 4) out vec4 before;
#endif

#if defined(PUSH)
layout(push_constant) uniform Push { mat4 transform, model; } push;
#elif defined(PUSH_MODEL)
layout(push_constant) uniform Push { mat4 model; } push;
#elif defined(STORAGE) || defined(SKINNED)
layout(set = 0, binding = 2) readonly buffer Everything { Camera all_cameras[32]; Item items[]; };
#elif defined(ADDRESS)
layout(buffer_reference) readonly buffer CameraPointer { Camera value; };
layout(buffer_reference) readonly buffer ItemPointer { Item value; };
layout(push_constant) uniform Push { CameraPointer camera_pointer; ItemPointer item_pointer; };
#elif defined(WORDS)
// As Zink writes a uniform block.
layout(set = 0, binding = 1) uniform Words { uvec4 words[8]; };
#define WORD(i) uintBitsToFloat(words[(i) / 4][(i) % 4])
#define ROW(i) fma(WORD(i + 8), position.z, fma(WORD(i + 4), position.y, WORD(i) * position.x)) + WORD(i + 12)
#elif defined(CAPTURE)
layout(location = 4, xfb_buffer = 0, xfb_offset = 0, xfb_stride = 16) out vec4 captured;
#elif defined(REPLAY)
layout(set = 0, binding = 3) readonly buffer Work { vec4 captured[]; };
#elif defined(SIMULATED)
layout(set = 0, binding = 3) readonly buffer Work { float steps; };
#endif

#if defined(MULTIVIEW_ADDRESS)
layout(buffer_reference) readonly buffer Eyes { Camera eyes[2]; };
layout(constant_id = 0) const uint address_low = 0;
layout(constant_id = 1) const uint address_high = 0;
#elif defined(MULTIVIEW_SET)
layout(set = 2, binding = 0) uniform Eyes { Camera eyes[2]; };
#endif

void main()
{
#if defined(PUSH) || defined(PUSH_MODEL)
    mat4 model = push.model;
#elif defined(STORAGE)
    mat4 model = items[gl_InstanceIndex].model;
#elif defined(ADDRESS)
    mat4 model = item_pointer.value.model;
#elif defined(WORDS)
    mat4 model = mat4(uintBitsToFloat(words[4]), uintBitsToFloat(words[5]), uintBitsToFloat(words[6]),
                      uintBitsToFloat(words[7]));
#elif defined(SKINNED)
    // Two bones, picked by a vertex attribute, that here are the same.
    uint bone = item.indices[0].y + uint(uv.x * 0.5);
    mat4 model = items[bone].model * uv.y + items[item.indices[0].y].model * (1.0 - uv.y);
#elif defined(REPLAY)
    // Each box's worth of captured vertices stands a metre higher than the one before.
    mat4 model = mat4(1.0);
    vec3 position = captured[gl_VertexIndex].xyz + vec3(0.0, 1 + gl_VertexIndex / 36, 0.0);
    vec3 normal = vec3(0.0, 1.0, 0.0);
    vec2 uv = position.xy;
#else
    mat4 model = item.model;
#endif
    vec4 local = vec4(position, 1.0);
    vec4 world = model * local;
#ifdef SIMULATED
    // It stays in place if the simulation has run once for each frame.
    world.y += 0.3 * (steps - item.values.z);
#endif

#if defined(SEPARATE)
    gl_Position = camera.projection * camera.view * model * local;
#elif defined(SPRITE)
    gl_Position = camera.projection * camera.view * model * vec4(position.xy, 0.0, 1.0);
#elif defined(SPRITE_MVP)
    gl_Position = item.transform * vec4(position.xy, 0.0, 1.0);
#elif defined(SPRITE_WORDS)
    // As a translator leaves it: the third column is never loaded.
#define ROW(i) item.transform[1][i] * position.y + item.transform[0][i] * position.x + item.transform[3][i]
    gl_Position = vec4(ROW(0), ROW(1), ROW(2), ROW(3));
#elif defined(MVP)
    gl_Position = item.transform * local;
#elif defined(PUSH)
    gl_Position = push.transform * local;
#elif defined(STORAGE)
    gl_Position = all_cameras[items[gl_InstanceIndex].indices[0].x].view_projection * world;
#elif defined(ADDRESS)
    gl_Position = camera_pointer.value.view_projection * world;
#elif defined(WORDS)
    gl_Position = vec4(ROW(0), ROW(1), ROW(2), ROW(3));
#elif defined(ROW_MAJOR)
    gl_Position = local * item.extra[0] * item.extra[1];
#elif defined(DOTS)
    gl_Position.x = dot(local, item.extra[0][0]);
    gl_Position.y = dot(local, item.extra[0][1]);
    gl_Position.z = dot(local, item.extra[0][2]);
    gl_Position.w = dot(local, item.extra[0][3]);
#elif defined(GL)
    gl_Position = camera.projection * (camera.view * world);
    gl_Position.y *= -1.0;
    gl_Position.z = (gl_Position.z + gl_Position.w) / 2.0;
#elif defined(HALF_PIXEL)
    gl_Position = item.transform * local;
    gl_Position.xy += item.rectangle.xy * gl_Position.w;
#else
    gl_Position = camera.view_projection * world;
#endif

    surface.position = world.xyz;
    surface.normal = mat3(model) * normal;
    surface.uv = uv;
#if defined(SPOT)
    surface.projected = camera.shadow[0] * vec4(world.xyz + 0.15 * normalize(surface.normal), 1.0);
#elif defined(PROJECTED)
#ifdef MIRROR
    surface.projected = camera.mirror * world;
#else
    surface.projected = gl_Position;
#endif
    before = camera.previous_view_projection * world;
#elif defined(VIEW_Z)
    surface.projected = camera.view * world;
#else
    surface.projected = vec4(0.0);
#endif
#if defined(POINTS)
    // A fifth of a metre across.
    gl_PointSize = 0.1 * camera.size.y * abs(camera.projection[1][1]) / gl_Position.w;
#elif defined(CAPTURE)
    captured = world;
#elif defined(MULTIVIEW_ADDRESS)
    gl_Position = Eyes(uvec2(address_low, address_high)).eyes[gl_ViewIndex].correction * gl_Position;
#elif defined(MULTIVIEW_SET)
    gl_Position = eyes[gl_ViewIndex].correction * gl_Position;
#endif
}
