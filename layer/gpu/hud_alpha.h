/* The HUD as a PNG holds it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Turns a pixel that compose_hud drew into straight alpha, so that laying it over an image in the way the game blended
 * (`blended_linear`: in linear light) gives what the headset shows. Light that is only added gets the least alpha that
 * can carry it. */
void hud_to_straight_alpha(uint8_t pixel[4], bool blended_linear);
