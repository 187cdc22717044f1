/* Drawing in host memory: shapes with smooth edges, and text in the built-in font. One thread at a time. */
#pragma once

#include <stdint.h>

/* sRGB-encoded, with straight alpha. */
struct colour {
    uint8_t red, green, blue, alpha;
};

/* A rectangle of a larger image. Nothing is drawn outside it. */
struct canvas {
    struct colour *pixels;
    int width, height, stride; /* in pixels */
};

/* Cut to what lies inside `whole`. */
struct canvas canvas_part(const struct canvas *whole, int x, int y, int width, int height);

void canvas_clear(const struct canvas *canvas, struct colour colour);
/* Blends a rounded box over the canvas, `inset_px` inside its edges. */
void canvas_box(const struct canvas *canvas, float inset_px, float radius_px, struct colour colour);

/* `text` is UTF-8, and `length` is in bytes. The line's middle is at `y`. */
void canvas_text(const struct canvas *canvas, int x, int y, int size_px, const char *text, int length,
                 struct colour colour);
int text_width_px(int size_px, const char *text, int length);
