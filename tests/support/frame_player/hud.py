"""HUD images, as the layer hands them over."""

import numpy as np

HUD_WIDTH, HUD_HEIGHT = 128, 96
ALL = slice(None)


def hud_of(*layers, linear=False):
    """The HUD image after draws of (rows, columns, (r, g, b, alpha)); an alpha of None adds."""
    hud = np.zeros((HUD_HEIGHT, HUD_WIDTH, 4))
    hud[..., 3] = 1
    for rows, columns, (*colour, alpha) in layers:
        colour = decode(np.array(colour) / 255) if linear else np.array(colour) / 255
        hud[rows, columns] *= 1 - (alpha or 0)
        hud[rows, columns, :3] += colour * (alpha or 1)
    if linear:
        hud[..., :3] = encode(hud[..., :3])
    return np.round(np.minimum(hud, 1) * 255)


def decode(value):
    return np.where(value > 0.04045, ((value + 0.055) / 1.055) ** 2.4, value / 12.92)


def encode(value):
    return np.where(value > 0.0031308, 1.055 * value ** (1 / 2.4) - 0.055, value * 12.92)
