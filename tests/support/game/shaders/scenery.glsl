// The still scenery as one list of triangles in the world, as in engine/graph.h, and which of them each pixel sees.
const uint MAX_TRIANGLES = 512;
const uint NOTHING = 0xffffffffu;

struct Corner {
    float position[3], normal[3], uv[2];
};

#ifndef WRITES
readonly
#endif
layout(set = 0, binding = 3) buffer Scenery
{
    Corner corners[MAX_TRIANGLES][3];
    uint owners[MAX_TRIANGLES]; // items
    uint triangle_count;
    uint seen[]; // the distance times MAX_TRIANGLES, plus the triangle; or NOTHING
};

#define VEC3(array) vec3(array[0], array[1], array[2])
#define VEC2(array) vec2(array[0], array[1])

uint seen_index(ivec2 pixel)
{
    return uint(pixel.y * int(camera.size.x) + pixel.x);
}

vec4 clip_corner(uint triangle, int corner)
{
    return camera.view_projection * vec4(VEC3(corners[triangle][corner].position), 1.0);
}

// Takes (x, y, 1) of a point on the screen to its barycentric coordinates over w, with no need to clip.
mat3 edges_of(uint triangle)
{
    vec3 a = clip_corner(triangle, 0).xyw, b = clip_corner(triangle, 1).xyw, c = clip_corner(triangle, 2).xyw;
    return transpose(mat3(cross(b, c), cross(c, a), cross(a, b))) / dot(a, cross(b, c));
}

vec3 screen_point(vec2 pixel)
{
    return vec3(pixel * camera.size.zw * 2.0 - 1.0, 1.0);
}
