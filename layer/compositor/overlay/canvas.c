#include "compositor/overlay/canvas.h"

#include "base/util.h"

#include <math.h>
#include <stb/stb_truetype.h>
#include <stdbool.h>
#include <stddef.h>

/* The font is built in, because Steam's container and Flatpak need not show the helper any. */
__asm__(".pushsection .rodata\n"
        "panel_font: .incbin \"" PANEL_FONT_PATH "\"\n"
        ".popsection");
extern const unsigned char panel_font[] __attribute__((visibility("hidden")));

#define GLYPHS_KEPT 1021

static struct glyph {
    int code, size_px;
    int advance_px, left, top, width, height;
    unsigned char *coverage;
} glyphs[GLYPHS_KEPT];

struct canvas canvas_part(const struct canvas *whole, int x, int y, int width, int height)
{
    x = CLAMP(x, 0, whole->width);
    y = CLAMP(y, 0, whole->height);
    return (struct canvas){whole->pixels + (ptrdiff_t)y * whole->stride + x, CLAMP(width, 0, whole->width - x),
                           CLAMP(height, 0, whole->height - y), whole->stride};
}

void canvas_clear(const struct canvas *canvas, struct colour colour)
{
    for (ptrdiff_t y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            canvas->pixels[y * canvas->stride + x] = colour;
}

static void blend(struct colour *under, struct colour over, int coverage)
{
    int top = over.alpha * coverage / 255;
    if (top == 255) {
        *under = over;
    } else if (top) {
        int bottom = under->alpha * (255 - top) / 255;
        int both = top + bottom;
        *under = (struct colour){(uint8_t)((over.red * top + under->red * bottom) / both),
                                 (uint8_t)((over.green * top + under->green * bottom) / both),
                                 (uint8_t)((over.blue * top + under->blue * bottom) / both), (uint8_t)both};
    }
}

void canvas_box(const struct canvas *canvas, float inset_px, float radius_px, struct colour colour)
{
    float half[2] = {(float)canvas->width / 2, (float)canvas->height / 2};
    for (ptrdiff_t y = 0; y < canvas->height; y++) {
        float beyond_y = MAX(fabsf((float)y + 0.5F - half[1]) - (half[1] - inset_px - radius_px), 0);
        for (int x = 0; x < canvas->width; x++) {
            float beyond_x = MAX(fabsf((float)x + 0.5F - half[0]) - (half[0] - inset_px - radius_px), 0);
            float distance = beyond_x > 0 ? sqrtf(beyond_x * beyond_x + beyond_y * beyond_y) : beyond_y;
            blend(&canvas->pixels[y * canvas->stride + x], colour,
                  (int)(CLAMP(radius_px + 0.5F - distance, 0, 1) * 255));
        }
    }
}

/* Whole-pixel advances keep every stem as sharp as the rasteriser made it. */
static const struct glyph *glyph_of(int code, int size_px)
{
    static stbtt_fontinfo font;
    static bool loaded;
    struct glyph *glyph = &glyphs[(unsigned)(code + size_px * 131) % GLYPHS_KEPT];
    if (glyph->code == code && glyph->size_px == size_px)
        return glyph;
    stbtt_FreeBitmap(glyph->coverage, NULL);
    *glyph = (struct glyph){code, size_px};
    loaded = loaded || stbtt_InitFont(&font, panel_font, 0);
    if (!loaded)
        return glyph;
    float scale = stbtt_ScaleForMappingEmToPixels(&font, (float)size_px);
    int advance;
    stbtt_GetCodepointHMetrics(&font, code, &advance, NULL);
    glyph->advance_px = (int)lroundf((float)advance * scale);
    glyph->coverage =
        stbtt_GetCodepointBitmap(&font, scale, scale, code, &glyph->width, &glyph->height, &glyph->left, &glyph->top);
    return glyph;
}

/* A byte that is not UTF-8 shows as some other character. */
static int next_code(const char **text, const char *end)
{
    int code = (unsigned char)*(*text)++;
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc0 ? 1 : 0;
    if (more)
        code &= 0x3f >> more;
    while (more-- && *text < end && (**text & 0xc0) == 0x80)
        code = code << 6 | (*(*text)++ & 0x3f);
    return code;
}

void canvas_text(const struct canvas *canvas, int x, int y, int size_px, const char *text, int length,
                 struct colour colour)
{
    /* Capitals are about 0.73 of the size high. */
    int baseline = y + size_px * 73 / 200;
    for (const char *end = text + length; text < end;) {
        const struct glyph *glyph = glyph_of(next_code(&text, end), size_px);
        int left = x + glyph->left;
        int top = baseline + glyph->top;
        for (int row = MAX(-top, 0); glyph->coverage && row < MIN(glyph->height, canvas->height - top); row++)
            for (int column = MAX(-left, 0); column < MIN(glyph->width, canvas->width - left); column++)
                blend(&canvas->pixels[(ptrdiff_t)(top + row) * canvas->stride + left + column], colour,
                      glyph->coverage[row * glyph->width + column]);
        x += glyph->advance_px;
    }
}

int text_width_px(int size_px, const char *text, int length)
{
    int width_px = 0;
    for (const char *end = text + length; text < end;)
        width_px += glyph_of(next_code(&text, end), size_px)->advance_px;
    return width_px;
}
