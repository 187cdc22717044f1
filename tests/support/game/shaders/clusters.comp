#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"
#include "cull.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 3) writeonly buffer Work { uint tile_lights[]; };

#if defined(DEPTH_BOUNDS) || defined(WORLD_BOXES)
layout(set = 1, binding = 0) uniform sampler2D depths;

void main()
{
    cull_for_workgroup(depths);
    if (gl_LocalInvocationIndex == 0u)
        tile_lights[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = culled_lights;
}
#else
uint lights_between(uvec2 tile, float near, float far)
{
    uint lights = 0u;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        vec3 place = in_view(light_places[i]);
        lights |= uint(within_sides(tile, place) && LIGHT_RADIUS - place.z > near && -LIGHT_RADIUS - place.z < far) << i;
    }
    return lights;
}

void main()
{
    uvec2 tile = gl_GlobalInvocationID.xy, tiles = (uvec2(camera.size.xy) + TILE_PIXELS - 1) / TILE_PIXELS;
    if (any(greaterThanEqual(tile, tiles)))
        return;
    uint list = tile.y * tiles.x + tile.x;
#ifdef SLICES
    for (int slice = 0; slice < SLICE_COUNT; slice++) {
        float far = FIRST_SLICE_END * exp2(float(slice));
        tile_lights[list * SLICE_COUNT + slice] = lights_between(tile, slice == 0 ? 0.0 : far / 2.0, far);
    }
#else
    tile_lights[list] = lights_between(tile, -1e9, 1e9);
#endif
}
#endif
