// For each cell-sized tile of the target, the nearest and the farthest surface that land on it. A key orders by
// nearness, reversed for the farthest, and names a cell and one of its surfaces; 0 is none. The buffer has two halves:
// the splat clears the one that the next image will use.
struct Tile {
    uvec2 keys;
    uint astir; // something lands on it that does not move with the world
};
layout(set = SET, binding = 9) CELLS_ACCESS buffer tile_buffer {
    Tile tiles[];
};

const int KEY_SHIFT = 21;
const uint KEY_STEPS = 2046;
const float KEY_OCTAVES = 13, KEY_LEAST = -9; // of nearness

float nearest_on(Tile tile)
{
    return exp2(float(tile.keys.x >> KEY_SHIFT) * (KEY_OCTAVES / KEY_STEPS) + KEY_LEAST) - FAR;
}
