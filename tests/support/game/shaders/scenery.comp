#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#define WRITES
#include "scenery.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main()
{
    ivec2 size = ivec2(camera.size.xy);
#ifdef CLEAR
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, size)))
        seen[seen_index(pixel)] = NOTHING;
#else
    // A work group rasterises one triangle.
    uint triangle = gl_WorkGroupID.x;
    if (triangle >= triangle_count)
        return;
    vec2 low = vec2(1.0), high = vec2(-1.0);
    int behind = 0;
    for (int i = 0; i < 3; i++) {
        vec4 clip = clip_corner(triangle, i);
        behind += int(clip.w <= 0.0);
        low = min(low, clip.w > 0.0 ? clip.xy / clip.w : vec2(-1.0));
        high = max(high, clip.w > 0.0 ? clip.xy / clip.w : vec2(1.0));
    }
    if (behind == 3)
        return;
    ivec2 first = ivec2((max(low, -1.0) * 0.5 + 0.5) * camera.size.xy) + ivec2(gl_LocalInvocationID.xy);
    ivec2 last = min(ivec2((min(high, 1.0) * 0.5 + 0.5) * camera.size.xy), size - 1);
    mat3 edges = edges_of(triangle);
    for (int y = first.y; y <= last.y; y += 8) {
        for (int x = first.x; x <= last.x; x += 8) {
            vec3 over_w = edges * screen_point(vec2(x, y) + 0.5);
            if (!all(greaterThanEqual(over_w, vec3(0.0))))
                continue;
            float share = 1.0 / (over_w.x + over_w.y + over_w.z) / DISTANCE_RANGE;
            atomicMin(seen[seen_index(ivec2(x, y))], uint(share * float(NOTHING / MAX_TRIANGLES)) * MAX_TRIANGLES + triangle);
        }
    }
#endif
}
