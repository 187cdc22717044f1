#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 3) writeonly buffer Work { uint tile_lights[]; };

vec3 corner(ivec2 tile)
{
    vec4 point = camera.inverse_projection * vec4(vec2(tile * TILE_PIXELS) * camera.size.zw * 2.0 - 1.0, 1.0, 1.0);
    return point.xyz / point.w;
}

void main()
{
    ivec2 tile = ivec2(gl_GlobalInvocationID.xy), tiles = (ivec2(camera.size.xy) + TILE_PIXELS - 1) / TILE_PIXELS;
    if (any(greaterThanEqual(tile, tiles)))
        return;
    vec3 corners[4] = vec3[](corner(tile), corner(tile + ivec2(1, 0)), corner(tile + 1), corner(tile + ivec2(0, 1)));
    uint lights = 0u;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        vec3 place = (camera.view * vec4(light_places[i], 1.0)).xyz;
        bool inside = true;
        for (int side = 0; side < 4; side++)
            inside = inside && dot(normalize(cross(corners[side], corners[(side + 1) % 4])), place) > -LIGHT_RADIUS;
        lights |= uint(inside) << i;
    }
    tile_lights[tile.y * tiles.x + tile.x] = lights;
}
