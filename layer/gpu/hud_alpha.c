#include "gpu/hud_alpha.h"

#include "base/util.h"

#include <math.h>

/* As in shaders/flat.glsl. */
#define DARK 0.2F
#define LIGHT 0.7F

static float decode(float encoded)
{
    return encoded > 0.04045F ? powf((encoded + 0.055F) / 1.055F, 2.4F) : encoded / 12.92F;
}

static float encode(float light)
{
    return light > 0.0031308F ? 1.055F * powf(light, 1 / 2.4F) - 0.055F : light * 12.92F;
}

/* Undoes the shader's as_light: finds the value that gives the same results over the two backgrounds when it is blended
 * on encoded values. Returns how much shows through. */
static float as_encoded(float colour[3], float through)
{
    float over_light = 0;
    for (int i = 0; i < 3; i++) {
        over_light += colour[i] + through * decode(LIGHT);
        colour[i] = encode(colour[i] + through * decode(DARK));
    }
    float low = 0;
    float high = 1;
    for (int step = 0; step < 12; step++) {
        float middle = (low + high) / 2;
        float sum = 0;
        for (int i = 0; i < 3; i++)
            sum += decode(colour[i] + middle * (LIGHT - DARK));
        *(sum < over_light ? &low : &high) = middle;
    }
    through = through < 1 ? low : 1;
    for (int i = 0; i < 3; i++)
        colour[i] = MAX(colour[i] - through * DARK, 0);
    return through;
}

void hud_to_straight_alpha(uint8_t pixel[4], bool blended_linear)
{
    if (pixel[3] == 255 || !(pixel[0] | pixel[1] | pixel[2] | pixel[3]))
        return;
    float colour[3];
    for (int i = 0; i < 3; i++)
        colour[i] = decode((float)pixel[i] / 255);
    float alpha = (float)pixel[3] / 255;
    if (!blended_linear)
        alpha = 1 - as_encoded(colour, 1 - alpha);
    alpha = MIN(MAX(MAX(alpha, colour[0]), MAX(colour[1], colour[2])), 1);
    for (int i = 0; i < 3; i++) {
        float straight = alpha > 0 ? MIN(colour[i] / alpha, 1) : 0;
        pixel[i] = (uint8_t)lroundf(255 * (blended_linear ? encode(straight) : straight));
    }
    pixel[3] = (uint8_t)lroundf(255 * alpha);
}
