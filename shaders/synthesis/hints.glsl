// What the pass before found, around the cell that is searched.

const float DISCORD = 0.08; // the cost of going against every neighbour

ivec2 cell;

// Eight steps, the four straight ones first, as two bits for each of x and y.
ivec2 ring(int k)
{
    return ivec2(0x2252 >> 2 * k & 3, 0x8225 >> 2 * k & 3) - 1;
}

struct Hint {
    uint motion;
    bool alike; // it is of the surface that is followed, and was matched
    float weight;
};

Hint hint(ivec2 from)
{
    Cell other = cells[cell_index(level + 1, from, eye)];
    vec2 bounds = unpackHalf2x16(other.inverse_depth);
    bool near = is_near(surface, bounds);
    uint motion = motion_of(other, int(near));
    float part = unpackHalf2x16(other.traits).x;
    float support = clamp(near || !is_split(bounds) ? part : 1 - part, 0.1, 1);
    // A blank cell stays with the world for want of any evidence, but has another motion only from one that had some.
    if (part == FEATURELESS && motion != WORLD)
        support = 0.6;
    bool alike = max(bounds.x - surface, surface - bounds.y) < 0.1 * (surface + 10 * FAR) && (motion & UNSURE) == 0;
    return Hint(motion, alike, alike ? support * support : 0);
}

// In the last pass: where each base takes the cell's middle, and where this invocation's two neighbours' motions do,
// with their weights.
vec2 world_flow, camera_flow;
vec3 neighbours[2];

vec2 flow_of(uint motion)
{
    return (base_of(motion) == WORLD ? world_flow : camera_flow) + offset_of(motion);
}

// Returns whether they all have this cell's motion already.
bool meet_neighbours(uint own)
{
    world_flow = carried_back(eye, WORLD, middle, surface).xy;
    camera_flow = carried_back(eye, CAMERA, middle, surface).xy;
    float differing = float((own & UNSURE) != 0);
    [[unroll]] for (int i = 0; i < 2; i++) {
        Hint other = hint(cell + ring(i * 4 + lane));
        neighbours[i] = vec3(flow_of(other.motion), other.weight);
        differing += float(other.alike && other.motion != own);
    }
    return quad_sum(vec4(differing)).x == 0;
}

// Inside an object of one colour every motion matches, and one that differs from those around would tear a hole.
float discord(uint motion)
{
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < 2; i++)
        sum.xy += neighbours[i].z * vec2(smoothstep(0, 4, distance(flow_of(motion), neighbours[i].xy)), 1);
    sum = quad_sum(sum);
    return DISCORD * sum.x / (sum.y + 0.25);
}

// Whether a neighbour that does not move with the world either goes far apart from this motion.
bool tears(uint motion)
{
    float far = size.x / 80, found = 0;
    [[unroll]] for (int i = 0; i < 2; i++) {
        vec3 other = neighbours[i];
        found += float(other.z > 0 && other.xy != world_flow && distance(other.xy, flow_of(motion)) > far);
    }
    return quad_sum(vec4(found)).x > 2;
}

// The k-th of eight likely motions: the inherited one, the two bases, and neighbours'.
uint likely_motion(int k)
{
    if (k == 1 || k == 2 || level == LEVELS)
        return k == 2 ? CAMERA : WORLD;
    ivec2 parent = level == 0 ? cell : cell / 2;
    Hint own = hint(parent);
    if (k == 0)
        return own.alike ? own.motion : WORLD;

    // The parents nearest to the cell, or the cells beside it; failing one of those, one at a corner.
    ivec2 side = (cell & 1) * 2 - 1;
    ivec2 step = level == 0 ? ring(k - 3)
                 : k < 6    ? side * ivec2((k - 2) & 1, (k - 2) >> 1)
                            : -side * ivec2(k & 1, ~k & 1);
    Hint other = hint(parent + step), spare = hint(parent + ring(4 | (k + 1 & 3)));
    if (other.motion <= CAMERA || other.motion == own.motion || !other.alike && spare.alike)
        other = spare;
    return (other.motion & UNSURE) != 0 ? WORLD : other.motion;
}
