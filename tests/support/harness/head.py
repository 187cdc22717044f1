"""A head that never rests, as lines of the mock runtime's script."""

import math

# For yaw, pitch, roll, x, y and z: how far it swings, in degrees or metres, and how many seconds a swing takes.
SWINGS = ((30, 7.1), (14, 4.3), (7, 5.9), (0.12, 6.7), (0.08, 3.7), (0.1, 8.3))


def restless_head(seconds, hz=60):
    """A pose for each refresh."""
    lines = []
    for refresh in range(round(seconds * hz)):
        pose = (reach * math.sin(2 * math.pi * refresh / hz / period_s) for reach, period_s in SWINGS)
        lines += ["head " + " ".join(f"{value:.4f}" for value in pose), "wait 1 frames"]
    return lines
