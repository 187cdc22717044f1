// Finds the point of a frame that lands on a pixel of the target.

const int STEPS = 3;

int eye;
int view; // the layer of the frames that it is made from
bool cut;
vec2 target_uv = vec2(0);

struct Point {
    vec2 uv;
    float inverse_depth;
    uint motion;
};

vec4 ray_in(mat4 from_target)
{
    return ray_through(from_target, target_uv);
}

// In the eye of the current frame that is being searched.
vec4 world_ray, camera_ray;

vec2 trace(Point point)
{
    return along(base_of(point.motion) == WORLD ? world_ray : camera_ray, point.inverse_depth) -
           back * pixel_uv * offset_of(point.motion);
}

Point in_previous(Point point)
{
    // An index that differs between pixels would make the loads slow.
    vec4 moved, now = vec4(point.uv, 1, point.inverse_depth);
    if (base_of(point.motion) == WORLD)
        moved = eyes[eye].to_previous[WORLD] * now;
    else
        moved = eyes[eye].to_previous[CAMERA] * now;
    return Point(moved.xy / moved.z + offset_of(point.motion) * pixel_uv, moved.w / moved.z, point.motion);
}

// The nearest of the four texels that a filtered read takes in, so that no trace of a near object stays behind when it
// moves. `uv` becomes that texel's middle.
float nearest_at(inout vec2 uv, int source_eye)
{
    vec2 corner = floor(uv * size + 0.51);
    vec4 four = textureGather(current_depth, vec3(corner * pixel_uv, source_eye));
    // A texel with next to no weight does not count.
    vec2 weight = uv * size + 0.5 - corner;
    four *= step(0.02, vec4(1, weight.x, weight.x, 1)) * step(0.02, vec4(weight.y, weight.y, 1, 1));
    float nearest = max(max(four.x, four.y), max(four.z, four.w));
    uv = (corner + (nearest == four.w ? vec2(-0.5) : nearest == four.z ? vec2(0.5, -0.5)
                    : nearest == four.x ? vec2(-0.5, 0.5) : vec2(0.5))) * pixel_uv;
    return min(nearest, most_inverse_depth);
}

float previous_inverse_depth(vec2 uv)
{
    return look_up(previous_pyramid, 1, view, uv * size).y;
}

Cell cell_at(vec2 uv, int source_eye)
{
    return cells[cell_index(0, ivec2(uv * (size / CELL)), source_eye)];
}

bool settled(vec2 from, vec2 to, int step)
{
    return within(from, to, step == STEPS - 1 ? 1.4 : 0.55);
}

// The first and the last look at the current frame's own eye: where, and the inverse depth that was there.
vec3 first_look, last_look;
// The greatest inverse depth that those looks have met, and the one that met the least.
float nearest_met;
Point behind;

void note_look(Point point)
{
    last_look = vec3(point.uv, point.inverse_depth);
    if (nearest_met < 0)
        first_look = last_look;
    if (nearest_met < 0 || point.inverse_depth < behind.inverse_depth)
        behind = point;
    nearest_met = max(nearest_met, point.inverse_depth);
}

// From a guess, looks at what is there and guesses again, until the point is one that does land on the pixel.
bool solve(int source_eye, inout Point point)
{
    point.uv = trace(point);
    Point first = point;
    bool hit = false;
    for (int step = 0; step < STEPS; step++) {
        vec2 from = point.uv, texel_uv = from;
        point.inverse_depth = nearest_at(texel_uv, source_eye);
        if (!cut) {
            Cell cell = cell_at(texel_uv, source_eye);
            point.motion = motion_of(cell, int(is_near(point.inverse_depth, unpackHalf2x16(cell.inverse_depth))));
        }
        if (source_eye == view)
            note_look(point);
        // The guess found its surface, but that part of it has another motion, which leads off it. One object does not
        // come apart: the search could not tell that part's motion, as inside an object of one colour.
        if (step == 0)
            hit = point.motion != first.motion &&
                  abs(point.inverse_depth - first.inverse_depth) < 0.08 * first.inverse_depth;
        if (hit && point.inverse_depth < 0.9 * first.inverse_depth)
            break;
        point.uv = trace(point);
        if (settled(from, point.uv, step) || !inside(from) && !inside(point.uv))
            return true;
    }
    if (hit)
        point = first;
    return hit;
}

Point guess(uint key)
{
    if (key == 0)
        return Point(vec2(0), 0, cut ? CAMERA : WORLD);
    uint name = key & ((1 << KEY_SHIFT) - 1);
    Cell cell = cells[cell_index(0, ivec2(0), view) + (name >> 1)];
    return Point(vec2(0), inverse_depth_of(int(name & 1), unpackHalf2x16(cell.inverse_depth)),
                 cut ? CAMERA : motion_of(cell, int(name & 1)));
}

// Most pixels lie on smooth scenery, where one look confirms the tile's inverse depth. Where nothing has landed, one
// look may show that the point lies beyond the current frame's edge.
bool solve_scenery(Tile tile, out Point point)
{
    if (tile.astir != 0 || tile.nearest == 0 && is_cut())
        return false;
    vec2 from = along(world_ray, likely_inverse_depth(tile));
    vec4 four = textureGather(current_depth, vec3(from, view));
    vec2 ends = min(extremes(four), most_inverse_depth);
    float inverse_depth = (ends.x + ends.y) / 2;
    point = Point(along(world_ray, inverse_depth), inverse_depth, WORLD);
    first_look = last_look = vec3(point.uv, inverse_depth);
    if (tile.nearest == 0)
        return !inside(point.uv);
    return !is_split(ends) && within(from, point.uv, is_even(tile) ? 1.2 : 0.55);
}

// True also for a point that lies beyond the current frame's edge.
bool solve_any(Tile tile, out Point point)
{
    nearest_met = -1;
    for (int i = 0; i < 2; i++) {
        point = guess(i == 0 ? tile.nearest : tile.farthest);
        if (solve(view, point)) {
            last_look.xy = point.uv;
            return true;
        }
        // A crack between two cells of one surface that move a little differently is no hole.
        if (nearest_met - behind.inverse_depth < 0.06 * nearest_met + FAR) {
            point = behind;
            return true;
        }
    }
    return !inside(point.uv);
}

Tile target_tile()
{
    return tiles[tile_index(ivec2(target_uv * (target_size / CELL)), eye)];
}

// False in a hole.
bool solve_pixel(Tile tile, out Point point)
{
    world_ray = ray_in(eyes[eye].from_target[WORLD]);
    cut = false;
    if (solve_scenery(tile, point))
        return true;
    cut = is_cut();
    camera_ray = ray_in(eyes[eye].from_target[CAMERA]);
    return solve_any(tile, point);
}

// Whether a point of that inverse depth belongs to an object there that goes with the camera, and so is there in both
// frames.
bool is_carried_along(vec2 uv, float inverse_depth)
{
    Cell cell = cell_at(uv, view);
    return base_of(cell.motions.y) == CAMERA &&
           inverse_depth > 0.9 * inverse_depth_of(1, unpackHalf2x16(cell.inverse_depth));
}

// The same for the cells around: the object moves a little, and its outline may have the world's motion.
bool is_carried_nearby(vec2 uv, float inverse_depth)
{
    bool found = false;
    for (int i = 0; i < 4; i++)
        found = is_carried_along(uv + (vec2(i & 1, i >> 1) - 0.5) * 4 * CELL * pixel_uv, inverse_depth) || found;
    return found;
}

// In the previous frame, for scenery that is no nearer than `limit`. There is no good first guess, and road that rushes
// out of the image takes a few steps to close in on.
const float ANY_INVERSE_DEPTH = 1e9;
bool solve_previous(float inverse_depth, float limit, out vec2 uv)
{
    vec4 ray = ray_in(eyes[eye].previous_of_target);
    uv = along(ray, inverse_depth);
    bool found = false;
    float guessed = inverse_depth;
    for (int step = 0; step < 2 * STEPS && !found; step++) {
        vec2 from = uv;
        float before = inverse_depth;
        inverse_depth = previous_inverse_depth(uv);
        uv = along(ray, inverse_depth);
        found = settled(from, uv, step) || step >= STEPS && abs(inverse_depth - before) < 0.01 * inverse_depth;
    }
    bool is_far_enough = found ? inverse_depth <= limit : limit == ANY_INVERSE_DEPTH;
    return is_far_enough && inside(uv) && !is_carried_along(uv, inverse_depth) &&
           (inverse_depth < 1.1 * guessed + FAR || !is_carried_nearby(uv, inverse_depth));
}
