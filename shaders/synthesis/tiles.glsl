// For each cell-sized tile of the target, the nearest and the farthest surface that land on it. A key orders by
// nearness, reversed for the farthest, and names a cell and one of its surfaces; 0 is none.
layout(set = SET, binding = 9) CELLS_ACCESS buffer tile_buffer {
    uvec2 tiles[];
};

const int KEY_SHIFT = 21;
const uint KEY_STEPS = 2046;
