// The ways in which engines find the lights that reach a tile.

vec3 in_view(vec3 place)
{
    return (camera.view * vec4(place, 1.0)).xyz;
}

vec3 corner(uvec2 tile)
{
    vec4 point = camera.inverse_projection * vec4(vec2(tile * TILE_PIXELS) * camera.size.zw * 2.0 - 1.0, 0.5, 1.0);
    return point.xyz / point.w;
}

bool within_sides(uvec2 tile, vec3 place)
{
    vec3 corners[4] = vec3[](corner(tile), corner(tile + uvec2(1, 0)), corner(tile + 1u), corner(tile + uvec2(0, 1)));
    vec3 middle = corners[0] + corners[2];
    bool inside = true;
    for (int side = 0; side < 4; side++) {
        vec3 normal = normalize(cross(corners[side], corners[(side + 1) % 4]));
        inside = inside && dot(normal, place) * sign(dot(normal, middle)) > -LIGHT_RADIUS;
    }
    return inside;
}

#if defined(DEPTH_BOUNDS) || defined(WORLD_BOXES)
shared uint least_depth, greatest_depth, culled_lights;

// A workgroup is a tile. Its invocations read a pixel each, and then test a light each.
void cull_for_workgroup(sampler2D depths)
{
    if (gl_LocalInvocationIndex == 0u) {
        least_depth = ~0u;
        greatest_depth = culled_lights = 0u;
    }
    barrier();
    ivec2 pixel = min(ivec2(gl_GlobalInvocationID.xy), ivec2(camera.size.xy) - 1);
    uint depth = floatBitsToUint(texelFetch(depths, pixel, 0).r);
    atomicMin(least_depth, depth);
    atomicMax(greatest_depth, depth);
    barrier();

    vec2 bounds = uintBitsToFloat(uvec2(least_depth, greatest_depth));
    for (uint i = gl_LocalInvocationIndex; i < LIGHT_COUNT; i += TILE_PIXELS * TILE_PIXELS) {
#ifdef DEPTH_BOUNDS
        vec3 place = in_view(light_places[i]);
        vec2 ends = vec2(distance_ahead(bounds.x), distance_ahead(bounds.y));
        float ahead = place.z * sign(corner(gl_WorkGroupID.xy).z);
        bool reaches = within_sides(gl_WorkGroupID.xy, place) && ahead + LIGHT_RADIUS > min(ends.x, ends.y) &&
                       ahead - LIGHT_RADIUS < max(ends.x, ends.y);
#else
        vec3 low = vec3(1e30), high = -low;
        for (uint k = 0u; k < 8u; k++) {
            vec2 uv = vec2((gl_WorkGroupID.xy + uvec2(k & 1u, k >> 1 & 1u)) * TILE_PIXELS) * camera.size.zw;
            vec3 place = world_position(uv, bounds[k >> 2]);
            low = min(low, place);
            high = max(high, place);
        }
        bool reaches = distance(light_places[i], clamp(light_places[i], low, high)) < LIGHT_RADIUS;
#endif
        if (reaches)
            atomicOr(culled_lights, 1u << i);
    }
    barrier();
}
#endif
