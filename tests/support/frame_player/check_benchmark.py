"""The time that the check on the eyes takes on this machine's GPU. It needs no display. From tests/support:

    python3 -m frame_player.check_benchmark [EYE_SIZE]
"""

import json
import statistics
import sys

from harness import built

from . import one_view
from .benchmark import new_player
from .player import head_views, words

LOOKS = 41
FRAMES_A_LOOK = 5  # at 60 frames a second; a faster game has more


def look_at(player, steps):
    """Goes back and forth between two frames, and returns a record of each look but the first."""
    looks = words((steps * LOOKS)[:LOOKS + 1])
    output = player.run([built("tests/support/frame_player/frame-player"), "check", *looks])
    return [json.loads(line) for line in output.splitlines()][1:]


def cases(player, size):
    moments = [(25, head_views()), (30, head_views(0.05, (0.02, 0, 0)))]
    first, second = player.truth(moments, size, sky="triangle", motion="drive")
    steps = [player.step(first, second), player.step(second, first)]
    yield "Right eyes, moving head", steps
    swapped = [dict(step, colour=player.raw(frame.colour[::-1])) for step, frame in zip(steps, (first, second))]
    yield "Wrong eyes, where every hypothesis is tried", swapped
    frames = one_view.own_frames(player, (25, 30), (size[0], size[0] * 9 // 16), sky="triangle", motion="drive")
    yield "One picture and its depth", one_view.steps_of(player, frames, size)


def print_times(player, size):
    print("| Frames | GPU, a look | GPU, no commands | GPU, a frame at 60 fps | CPU, a look | Finds | GPU |\n" +
          "| --- " * 7 + "|")
    for name, steps in cases(player, size):
        looks = look_at(player, steps)
        gpu, empty, cpu = (statistics.median(look[key] for look in looks) for key in ("gpu_ms", "empty_ms", "cpu_ms"))
        print(f"| {name} |", *(f"{ms:.4f} ms |" for ms in (gpu, empty, gpu / FRAMES_A_LOOK, cpu)),
              f"{looks[-1]['look']} | {looks[-1]['gpu']} |", flush=True)


if __name__ == "__main__":
    new_player(print_times, (int(sys.argv[1]) if len(sys.argv) > 1 else 1728,) * 2)
