// Looks for a fade or flash that covers the whole HUD.

const int GRID = 7;

vec4 read_grid(int x, int y)
{
    return nearest(hud_image, vec2(x, y) / (GRID - 1), 0);
}

// The includer's way to those values.
vec4 grid_value(int x, int y);

// A fade lies over everything, so nowhere does more of the scene show through, which tells it from a frame around the
// view. Gauges drawn at the edge may hide a part of it.
vec4 find_fade()
{
    vec4 thinnest = grid_value(0, 0);
    for (int i = 1; i < GRID * GRID; i++) {
        vec4 value = grid_value(i % GRID, i / GRID);
        if (value.a > thinnest.a || (value.a == thinnest.a && dot(value.rgb - thinnest.rgb, vec3(1)) < 0))
            thinnest = value;
    }
    if (thinnest == HUD_CLEAR)
        return HUD_CLEAR;
    int matches = 0;
    for (int i = 0; i < GRID - 1; i++) {
        matches += int(same_value(grid_value(i, 0), thinnest)) + int(same_value(grid_value(GRID - 1, i), thinnest)) +
                   int(same_value(grid_value(i + 1, GRID - 1), thinnest)) +
                   int(same_value(grid_value(0, i + 1), thinnest));
    }
    return matches >= 4 * (GRID - 1) * 2 / 3 ? thinnest : HUD_CLEAR;
}
