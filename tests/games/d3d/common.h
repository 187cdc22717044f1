/* What the Direct3D games share: a window, a ring of boxes with a red and a green marker, and a HUD with a cyan one.
 * Units are metres, in Direct3D's conventions: left-handed, row vectors. docs/test-game.md lists the arguments. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define WIDTH 640 /* in play, and the HUD's units */
#define HEIGHT 480
#define BOXES 27
#define BOX_VERTICES 36
#define PANELS 3
#define WORLD_VERTICES (BOXES * BOX_VERTICES)
#define HUD_VERTICES (PANELS * 6)

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        HRESULT result = (call);                                                                                       \
        if (FAILED(result)) {                                                                                          \
            fprintf(stderr, "%s: %lx\n", #call, result);                                                               \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

struct vertex {
    float x, y, z;
    float normal[3];
    DWORD color;
};

/* A corner of the HUD as Direct3D 8 and 9 take it, already in the target's pixels. */
struct screen_vertex {
    float x, y, z, rhw;
    DWORD color;
};

struct matrix {
    float m[4][4];
};

struct size {
    UINT width, height;
};

static const struct matrix identity = {{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};
static const struct matrix from_hud_units = {{{2.0f / WIDTH}, {0, -2.0f / HEIGHT}, {0, 0, 1}, {-1, 1, 0, 1}}};

static const struct panel {
    float left, top, right, bottom;
    DWORD color;
} panels[PANELS] = {{40, 360, 280, 450, 0x99202040}, {80, 390, 240, 420, 0xffe69980}, {40, 30, 80, 60, 0xff00ffff}};

static inline struct matrix multiply(struct matrix a, struct matrix b)
{
    struct matrix product = {0};
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 4; k++)
                product.m[row][column] += a.m[row][k] * b.m[k][column];
    return product;
}

static inline struct matrix placed(float x, float y, float z, float size, float yaw)
{
    float c = size * cosf(yaw), s = size * sinf(yaw);
    return (struct matrix){{{c, 0, -s}, {0, size}, {s, 0, c}, {x, y, z, 1}}};
}

/* Box 0 is the ground, and 1 and 2 are the markers. */
static inline struct matrix box_place(int box, int frame)
{
    if (box == 0)
        return placed(0, -30, 0, 60, 0);
    if (box < 3)
        return box == 1 ? placed(-0.4f, 1.5f, 1.5f, 0.15f, 0) : placed(1, 2.4f, 6, 0.4f, 0);
    float around = (float)box * 0.2618f, away = 6 + (float)(box * 5 % 7);
    return placed(away * sinf(around), 0.7f, away * cosf(around), 1.4f, (float)box + (float)frame / 100);
}

static inline void fill_boxes(struct vertex vertices[WORLD_VERTICES])
{
    static const int corners[6] = {0, 1, 3, 0, 3, 2};
    for (int i = 0; i < WORLD_VERTICES; i++) {
        int box = i / BOX_VERTICES, face = i / 6 % 6, corner = corners[i % 6];
        float at[3];
        at[face % 3] = face < 3 ? -0.5f : 0.5f;
        at[(face + 1) % 3] = corner & 1 ? 0.5f : -0.5f;
        at[(face + 2) % 3] = corner & 2 ? 0.5f : -0.5f;
        DWORD color = 0x505048 + 0x101010 * (face + corner) + (0x20 << box % 3 * 8);
        if (box == 1 || box == 2)
            color = box == 1 ? 0xff0000 : 0xff00;
        vertices[i] = (struct vertex){at[0], at[1], at[2], .color = 0xff000000 | color};
        vertices[i].normal[face % 3] = 2 * at[face % 3];
    }
}

static inline void fill_panels(struct vertex vertices[HUD_VERTICES])
{
    static const int corners[6] = {0, 1, 3, 0, 3, 2};
    for (int i = 0; i < HUD_VERTICES; i++) {
        const struct panel *panel = &panels[i / 6];
        vertices[i] = (struct vertex){corners[i % 6] & 1 ? panel->right : panel->left,
                                      corners[i % 6] & 2 ? panel->bottom : panel->top, .color = panel->color};
    }
}

/* Before Direct3D 10, pixels have their centres at whole coordinates. */
static inline void fill_screen_panels(struct screen_vertex vertices[HUD_VERTICES], struct size target)
{
    struct vertex flat[HUD_VERTICES];
    fill_panels(flat);
    for (int i = 0; i < HUD_VERTICES; i++)
        vertices[i] = (struct screen_vertex){flat[i].x * (float)target.width / WIDTH - 0.5f,
                                             flat[i].y * (float)target.height / HEIGHT - 0.5f, 0, 1, flat[i].color};
}

static inline HWND open_window(struct size size)
{
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "game"});
    return CreateWindowA("game", "game", WS_POPUP | WS_VISIBLE, 0, 0, (int)size.width, (int)size.height, NULL, NULL,
                         NULL, NULL);
}
