// For each cell-sized tile of the target, the nearest and the farthest surface that land on it. A key orders by
// inverse depth, reversed for the farthest, and names a cell and one of its surfaces; 0 is none. The buffer has two
// halves: the splat clears the one that the next image will use.
struct Tile {
    uint nearest, farthest;
    uint astir; // something lands on it that does not move with the world
};
layout(set = SET, binding = 8) CELLS_ACCESS buffer tile_buffer {
    Tile tiles[];
};

int tile_index(ivec2 tile, int eye)
{
    return first_tile + (eye * tile_count.y + tile.y) * tile_count.x + tile.x;
}

const int KEY_SHIFT = 21;
const uint KEY_STEPS = 2046;
const float KEY_OCTAVES = 13, KEY_LEAST = -9; // of inverse depth

float inverse_depth_at_rank(float rank)
{
    return exp2(rank * (KEY_OCTAVES / KEY_STEPS) + KEY_LEAST) - FAR;
}

// Whether the nearest and the farthest could be one slope: they are within 24 steps, or 11%.
bool is_even(Tile tile)
{
    return (tile.nearest >> KEY_SHIFT) + (tile.farthest >> KEY_SHIFT) < KEY_STEPS + 2 + 24;
}

// The nearest, or the middle of a slope.
float likely_inverse_depth(Tile tile)
{
    uvec2 ranks = uvec2(tile.nearest, tile.farthest) >> KEY_SHIFT;
    return inverse_depth_at_rank(is_even(tile) && ranks.x != 0 ? (ranks.x + KEY_STEPS + 1 - ranks.y) / 2.0 : ranks.x);
}
