"""Frame synthesis on this machine's GPU: quality against the truth, and time. From tests/support:

    python3 -m frame_player.benchmark [EYE_SIZE]
    python3 -m frame_player.benchmark one_view [EYE_SIZE]     the same for `stereo_method = depth`
"""

import json
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from . import one_view
from .player import Player, head_views, psnr
from .quality import BLUE, GREEN, SCENES, compare, marker_path, moving_head


def new_player(measure, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        return measure(Player(Path(folder)), *arguments)


def in_parallel(measure, cases):
    with ProcessPoolExecutor() as pool:
        return list(pool.map(new_player, [measure] * len(cases), *zip(*cases)))


def quality_row(player, size, seed, name, interval):
    comparison, = compare(player, size, 25, [0.5], interval, seed=seed, **SCENES[name])
    smooth, = compare(player, size, 25, [0.5], interval, seed=seed, msaa="attachment", **SCENES[name])
    decibels = [*comparison.decibels().values(), psnr(smooth.truth, comparison.truth),
                *(smooth.decibels()[way] for way in ("full", "rotated", "repeated"))]
    return f"| {name} | {60 // interval} fps | " + " | ".join(f"{value:.1f}" for value in decibels) + " |"


def print_quality(size):
    print("| Scene | Game | `full` | `head` | Rotation only | Repeat | Truth with MSAA | MSAA: `full` "
          "| MSAA: rotation only | MSAA: repeat |\n" + "| --- " * 10 + "|")
    cases = [(size, seed, name, interval) for seed, name in enumerate(SCENES, 200) for interval in (1, 2)]
    print(*in_parallel(quality_row, cases), sep="\n", flush=True)


def marker_errors(player, seed, interval):
    """In a part of the view, with as many pixels to a degree as at 1728."""
    size, sliding_views, fixed_views = (348, 340), head_views(), head_views()
    sliding_views[:, 7:], fixed_views[:, 7:] = (-0.3, 0.13, 0.42, 0), (-0.1, 0.33, -0.05, -0.45)
    times, between, scene = 40 + interval * np.arange(5), 2 * interval - 1, dict(seed=seed, msaa="attachment")
    sliding = marker_path(player, size, sliding_views, times, between, GREEN, motion="still", **scene)
    steps = np.linalg.norm(np.diff(sliding, axis=0), axis=1)
    fixed = marker_path(player, size, fixed_views, times, between, BLUE, motion="drive", **scene)
    return np.abs(steps / steps.mean() - 1), np.linalg.norm(fixed - fixed[0], axis=1)


def print_markers():
    for interval in (1, 2):
        cases = [(seed, interval) for seed in range(240, 250)]
        errors, drifts = map(np.hstack, zip(*in_parallel(marker_errors, cases)))
        print(f"{60 // interval} fps at 120 Hz: {np.less(errors, 0.1).sum()} of {len(errors)} steps within 10%, median "
              f"{np.median(errors):.1%}, worst {max(errors):.0%}; fixed marker within {max(drifts):.2f} px", flush=True)


def print_times(player, size):
    print("| Scene | `full`, first | `full`, further | `head` | No synthesis | GPU |\n" + "| --- " * 6 + "|")
    for seed, (name, scene) in enumerate(SCENES.items(), 200):
        first, second = player.truth([(25 + time, moving_head(time)) for time in (0, 1)], size, seed=seed, **scene)
        timed = dict(views=moving_head(1.5), timed=21, compose_with="auto")
        player.synthesise([dict(player.step(first), game_tangents=(-1, 1, 0.6, -0.6)), player.step(second, first),
                           dict(timed, phase=0.5), dict(timed, phase=-1)])
        full, head = map(json.loads, player.output.splitlines())
        times = full["first_ms"], full["later_ms"], head["later_ms"], full["plain_ms"]
        print(f"| {name} |", *(f"{ms:.3f} |" for ms in times), full["gpu"], "|", flush=True)


def one_view_row(player, size, eye_size, seed, name):
    tangents = one_view.tangents_of(size)
    scene = dict(SCENES[name], seed=seed)
    cells = []
    for more in (dict(msaa="attachment"), {}):
        remembering, alone, truth = one_view.warp(player, size, eye_size, range(10, 41, 3), **scene, **more)
        cells += [min(one_view.decibels(pictures, truth, tangents)) for pictures in (remembering, alone)]
    return f"| {name} | " + " | ".join(f"{value:.1f}" for value in cells) + " |"


def print_one_view_times(player, size, eye_size):
    print("| Scene | Way | A frame's first image | Each further | `full`, first | `full`, further | GPU |\n" +
          "| --- " * 7 + "|")
    for seed, (name, scene) in enumerate(SCENES.items(), 200):
        steps = one_view.steps_of(player, one_view.own_frames(player, (25, 26), size, seed=seed, **scene), eye_size)
        for way in ("fragment", "compute"):
            timed = dict(views=moving_head(1.5), timed=21, compose_with=way)
            player.synthesise([*steps, dict(timed, phase=-1), dict(timed, phase=0.5)])
            head, full = map(json.loads, player.output.splitlines())
            times = head["first_ms"], head["later_ms"], full["first_ms"], full["later_ms"]
            print(f"| {name} | {way} |", *(f"{ms:.3f} |" for ms in times), full["gpu"], "|", flush=True)


def print_one_view(eye_size):
    size = eye_size[0] * 10 // 9, eye_size[1] * 5 // 8  # 1920 x 1080 for 1728
    new_player(print_one_view_times, size, eye_size)
    print("| Scene | MSAA | MSAA, one frame | No MSAA | No MSAA, one frame |\n" + "| --- " * 5 + "|")
    print(*in_parallel(one_view_row, [(size, eye_size, seed, name) for seed, name in enumerate(SCENES, 200)]), sep="\n")


def main():
    size = (int(sys.argv[-1]) if sys.argv[-1].isdigit() else 1728,) * 2
    if "one_view" in sys.argv:
        print_one_view(size)
        return
    new_player(print_times, size)
    print_quality(size)
    print_markers()


if __name__ == "__main__":
    main()
