const int LIGHT_COUNT = 8;
const int TILE_PIXELS = 8;
const int SLICE_COUNT = 12; // each reaches twice as far as the one before
const float FIRST_SLICE_END = 0.25;
const float LIGHT_RADIUS = 3.0;
const vec3 light_places[LIGHT_COUNT] = vec3[](vec3(-1.5, 0.7, -3.5), vec3(1.0, 0.5, -2.5), vec3(-4.5, 1.0, -3.0),
                                              vec3(-5.0, 0.8, 1.5), vec3(-3.5, 0.6, 4.5), vec3(3.5, 1.0, -5.5),
                                              vec3(-1.0, 1.2, -7.5), vec3(4.0, 0.7, 3.0));

vec3 sunlight(vec3 normal, vec3 sun)
{
    return vec3(0.45 + 0.55 * max(dot(normal, sun), 0.0));
}

vec3 point_light(int light, vec3 to_light, vec3 normal)
{
    float reach = max(1.0 - length(to_light) / LIGHT_RADIUS, 0.0);
    vec3 color = light % 2 == 0 ? vec3(1.0, 0.7, 0.5) : vec3(0.5, 0.7, 1.0);
    return color * reach * max(dot(normal, normalize(to_light)), 0.0);
}

vec3 all_lights(vec3 position, vec3 normal)
{
    vec3 light = 0.6 * sunlight(normal, camera.sun.xyz);
    for (int i = 0; i < LIGHT_COUNT; i++)
        light += point_light(i, light_places[i] - position, normal);
    return light;
}
