/* What the two Direct3D games share: a window, a ring of boxes with a red and a green marker, and a HUD with a cyan
 * one. Units are metres, in Direct3D's conventions: left-handed, row vectors. Usage: GAME.exe [FRAMES] */
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define WIDTH 640
#define HEIGHT 480
#define BOXES 27
#define BOX_VERTICES 36
#define PANELS 3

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
    DWORD color;
};

struct matrix {
    float m[4][4];
};

/* In pixels. */
static const struct panel {
    float left, top, right, bottom;
    DWORD color;
} panels[PANELS] = {{40, 360, 280, 450, 0x99202040}, {80, 390, 240, 420, 0xffe69980}, {40, 30, 80, 60, 0xff00ffff}};

/* 60 degrees high, from 0.1 to 200 metres. */
static const struct matrix projection = {{{1.299038f}, {0, 1.732051f}, {0, 0, 1.0005f, 1}, {0, 0, -0.10005f}}};
static const struct matrix view = {{{1}, {0, 1}, {0, 0, 1}, {0, -1.6f, 0, 1}}};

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

static inline void fill_boxes(struct vertex vertices[BOXES * BOX_VERTICES])
{
    static const int corners[6] = {0, 1, 3, 0, 3, 2};
    for (int i = 0; i < BOXES * BOX_VERTICES; i++) {
        int box = i / BOX_VERTICES, face = i / 6 % 6, corner = corners[i % 6];
        float at[3];
        at[face % 3] = face < 3 ? -0.5f : 0.5f;
        at[(face + 1) % 3] = corner & 1 ? 0.5f : -0.5f;
        at[(face + 2) % 3] = corner & 2 ? 0.5f : -0.5f;
        DWORD shade = 0x505048 + 0x101010 * (face + corner) + (0x20 << box % 3 * 8);
        vertices[i] = (struct vertex){at[0], at[1], at[2],
                                      0xff000000 | (box == 1   ? 0xff0000
                                                    : box == 2 ? 0xff00
                                                               : shade)};
    }
}

static inline void fill_panels(struct vertex vertices[PANELS * 6])
{
    static const int corners[6] = {0, 1, 3, 0, 3, 2};
    for (int i = 0; i < PANELS * 6; i++) {
        const struct panel *panel = &panels[i / 6];
        vertices[i] = (struct vertex){corners[i % 6] & 1 ? panel->right : panel->left,
                                      corners[i % 6] & 2 ? panel->bottom : panel->top, 0, panel->color};
    }
}

static inline HWND open_window(void)
{
    RegisterClassA(&(WNDCLASSA){.lpfnWndProc = DefWindowProcA, .lpszClassName = "game"});
    return CreateWindowA("game", "game", WS_POPUP | WS_VISIBLE, 0, 0, WIDTH, HEIGHT, NULL, NULL, NULL, NULL);
}

static inline BOOL keep_playing(int frame, int argc, char **argv)
{
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE))
        DispatchMessageA(&message);
    return argc < 2 || frame < strtol(argv[1], NULL, 10);
}
