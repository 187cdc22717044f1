"""Frame synthesis on this machine's GPU: quality against the truth, and time. From tests/:

    python3 -m present.benchmark [EYE_SIZE]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from .player import Player, head_views
from .quality import BLUE, GREEN, SCENES, compare, marker_path, moving_head


def print_quality(player, size):
    print("| Scene | Game | `full` | `head` | Rotation only | Repeat |\n| --- | --- | --- | --- | --- | --- |")
    for seed, (name, scene) in enumerate(SCENES.items(), 200):
        for interval in (1, 2):
            decibels = compare(player, size, 25, [0.5], interval, seed=seed, **scene)[0].decibels()
            print(f"| {name} | {60 // interval} fps |", *(f"{value:.1f} |" for value in decibels.values()), flush=True)


def print_markers(player, size):
    for interval, between in ((1, 1), (2, 1), (2, 3)):
        times = 40 + interval * np.arange(5)
        sliding = marker_path(player, size, head_views(), times, between, GREEN, motion="still", seed=200,
                              msaa="attachment")
        steps = np.linalg.norm(np.diff(sliding, axis=0), axis=1)
        fixed = marker_path(player, size, head_views(), times, between, BLUE, motion="drive", seed=200,
                            msaa="attachment")
        print(f"{60 // interval} fps on {60 // interval * (between + 1)} Hz: steps of {steps.mean():.2f} px within "
              f"{np.abs(steps / steps.mean() - 1).max():.1%}; fixed marker within "
              f"{np.linalg.norm(fixed - fixed[0], axis=1).max():.2f} px", flush=True)


def print_times(player, size):
    print("| Scene | `full`, first | `full`, further | `head` | Into the atlas | GPU |\n" + "| --- " * 6 + "|")
    for seed, (name, scene) in enumerate(SCENES.items(), 200):
        first, second = player.truth([(25 + time, moving_head(time)) for time in (0, 1)], size, seed=seed, **scene)
        timed = dict(views=moving_head(1.5), timed=21, game_tangents=(-1, 1, 0.6, -0.6))
        player.synthesise([player.step(first), player.step(second, first), dict(timed, phase=0.5),
                           dict(timed, phase=-1)])
        full, head = map(json.loads, player.output.splitlines())
        times = full["first_ms"], full["later_ms"], head["later_ms"], full["compose_ms"]
        print(f"| {name} |", *(f"{ms:.3f} |" for ms in times), full["gpu"], "|", flush=True)


def main():
    size = (int(sys.argv[1]) if len(sys.argv) > 1 else 1728,) * 2
    for measure in (print_times, print_quality, print_markers):
        with tempfile.TemporaryDirectory() as folder:
            measure(Player(Path(folder)), size)


if __name__ == "__main__":
    main()
