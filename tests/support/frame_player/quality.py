"""Measures frame synthesis against the test game, drawn truly at each in-between time and pose."""

from dataclasses import dataclass

import numpy as np

from .player import head_views, psnr

# The channels of the marker that slides at a constant speed, and of the one that is fixed to the camera.
GREEN, BLUE = 1, 2

# The scenery that the benchmark uses, from seeds 200 to 204 and from 240 on, is kept out of tuning.
SCENES = {
    "drive": dict(motion="drive"),
    "walk, shadows": dict(motion="walk", shadow="square", sky="box"),
    "turn, gun": dict(motion="turn", gun="on", sky="triangle"),
    "still camera": dict(motion="still"),
    "drive, water, smoke": dict(motion="drive", water="mirror", particles="soft", sky="box"),
}


def moving_head(time):
    """Turns at 20 degrees a second and sways at about 0.2 m/s; a unit of time is a sixtieth of a second."""
    return head_views(yaw=0.1 + time * 0.0058, position=np.array([0.003, 0.0008, -0.001]) * time)


@dataclass
class Comparison:
    """Pictures of one moment between two frames."""
    truth: np.ndarray
    full: np.ndarray
    head: np.ndarray
    rotated: np.ndarray
    repeated: np.ndarray

    def decibels(self):
        return {name: psnr(getattr(self, name), self.truth) for name in ("full", "head", "rotated", "repeated")}


def compare(player, size, start, phases, interval=1, head=moving_head, **scene):
    """Between the game's frames at `start` and `interval` later. The baselines show the nearer of the two frames."""
    times = [0, interval, *(phase * interval for phase in phases)]
    first, second, *truths = player.truth([(start + time, head(time)) for time in times], size, **scene)
    steps = [player.step(first), player.step(second, first)]
    steps += [dict(phase=phase, views=truth.views) for phase, truth in zip(phases, truths)]
    nearer = [first if phase <= 0.5 else second for phase in phases]
    for frame, truth in zip(nearer, truths):
        step = player.step(frame)
        steps += [step, dict(phase=-1, views=truth.views), dict(step, depth=""), dict(phase=-1, views=truth.views)]
    pictures = player.synthesise(steps)
    full, head_only, rotated = pictures[:len(phases)], pictures[len(phases)::2], pictures[len(phases) + 1::2]
    return [Comparison(truth.colour, *others, frame.colour)
            for truth, frame, *others in zip(truths, nearer, full, head_only, rotated)]


def marker_centre(picture, channel):
    """Of the marker that is pure in one channel, to a fraction of a pixel: its edges count by how pure they are."""
    others = np.delete(picture[..., :3], channel, axis=2).max(axis=2)
    purity = np.clip((picture[..., channel] - others - 40) / 215, 0, 1)
    rows, columns = np.nonzero(purity == 1)
    box = slice(max(rows.min() - 3, 0), rows.max() + 4), slice(max(columns.min() - 3, 0), columns.max() + 4)
    return np.array([np.average(axis[box], weights=purity[box]) for axis in np.indices(purity.shape)[::-1]])


def marker_path(player, size, views, times, between, channel, **scene):
    """Where the left eye sees a marker in each image that is shown."""
    frames = player.truth([(time, views) for time in times], size, **scene)
    steps = [player.step(frames[0])]
    for before, frame in zip(frames, frames[1:]):
        steps += [player.step(frame, before), *(dict(phase=(i + 1) / (between + 1)) for i in range(between + 1))]
    pictures = [frames[0].colour, *player.synthesise(steps)]
    return np.array([marker_centre(picture[0], channel) for picture in pictures])
