"""Captures real engines, and compares their replayed verdicts and shader analysis with those in corpus/. The layer's
check on the eyes judges their stereo meanwhile.

    tests/run --games tests/games/test_corpus.py
    TEST_RECORD=1 tests/run --games tests/games/test_corpus.py -k luanti     writes corpus/luanti.txt anew
    TEST_RECORD=more ...                                                     adds another run to what it has

The capture, its replay and its pictures are left in games/corpus/NAME of the build folder. Look at them before keeping
a new record.
"""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

import launch
from harness import BUILD, SOURCE, check
from harness.capture import replay
from harness.mock import Mock

LOADING_S = 600
SETTLING_S = 120
RECORDED_CAPTURES = 3
NO_PROFILE = {"world_scale": "auto", "whole_view": False, "aim": "game"}
HEADING = """\
# Model-labelled: unflat's own results, kept after a model had looked at the pictures. test_corpus.py writes this file.
# Each kind of draw: its pass | its verdict and the reason | what analysis finds in its shaders. `?`: only at times.
"""

# The command, and the frames to let pass after the first in stereo.
GAMES = {
    "direct3d9": (lambda lab: [SOURCE / "tests/games/d3d/play", 9], 10),
    "direct3d11": (lambda lab: [SOURCE / "tests/games/d3d/play", 11], 10),
    "dsda_doom": (launch.dsda_doom, 60),
    "luanti": (launch.luanti, 100),
    "megaglest": (launch.megaglest, 150),
    "openarena": (launch.openarena, 60),
    "qt_quick_3d": (launch.qt_quick_3d, 10),
    "redeclipse": (launch.redeclipse, 60),
    "supertuxkart": (launch.supertuxkart, 60),
    "supertuxkart_gl": (launch.supertuxkart_gl, 20),
    "warzone": (lambda lab: launch.warzone(lab, settings="shadowMapResolution=1024\nshadowFilterSize=0\n"), 3),
}
# What the check finds in those that are wrong.
KNOWN_FAULTS = {
    # With GL_LINE_SMOOTH, which it turns on, Zink on lavapipe draws both views into the first layer.
    "redeclipse": ("black_eye", "stale_eye", "wrong_depth"),
    # Its opaque 2D items are tested against depth, so the layer takes them for a part of the world.
    "qt_quick_3d": ("hud_in_eyes",),
}


def kinds_of_draw(replayed):
    """With no counts, which change as a game plays, and no hashes, which change with its translator's version."""
    def analysis(*hashes):
        return ", ".join(" or ".join(sorted(replayed.shaders[name])) for name in hashes if int(name, 16))

    kinds, target = set(), None
    for number, frame in replayed.frames.items():
        kinds.add(f"frame: {replayed.headings[number].split(' of ')[0]}")
        for line in frame.splitlines():
            if draw := re.match(r" *\d+ x  vertex (\w+) fragment (\w+)  (.*?)  +([^(]*)", line):
                kinds.add(f"{target} | {draw[3]}: {draw[4].strip()} | {analysis(draw[1], draw[2])}")
            elif dispatch := re.match(r"compute (\w+): (.*)", line):
                kinds.add(f"compute | {dispatch[2]} | {analysis(dispatch[1])}")
            elif line.startswith("pass"):
                target = line.removeprefix("pass ")
            elif line.startswith("  clear"):
                kinds.add(f"{target} | {line.strip()}")
            else:
                kinds.add(line)
    return kinds


def load(path):
    """The kinds that every capture has, and those that any may have."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return {line for line in lines if line[0] != "?"}, {line.removeprefix("? ") for line in lines}


def start(lab, name):
    """With a method named, nothing is done about what the check finds."""
    lab.env["TEST_BUILD"] = str(BUILD)
    Mock(lab, "eye 256 272")
    return lab.start(GAMES[name][0](lab), options={**NO_PROFILE, "stereo_method": "geometry"})


def captures(lab, name, game):
    """Yields the kinds of draw in one capture after another."""
    later = GAMES[name][1]
    first = int(game.wait_for(lambda: re.search(r"frame (\d+) is in stereo", game.log), "the 3D scene", LOADING_S)[1])
    folder = BUILD / "games/corpus" / name

    def capture():
        shutil.rmtree(folder, ignore_errors=True)
        taken = lab.unflat("capture", folder / "capture", status=None)
        if re.search("no game is running|too few frames", taken.output):  # while it loads
            return None
        assert taken.status == 0, taken.output + game.describe()
        replayed = replay(lab, folder / "capture", "--extract", folder)
        (folder / "replay.txt").write_text(replayed.text)
        assert not replayed.differences
        # A loading screen may follow the first frames in stereo.
        in_play = min(replayed.frames) >= first + later and "no camera" not in str(replayed.headings)
        return in_play and kinds_of_draw(replayed)

    while True:
        yield game.wait_for(capture, "a capture of the game in play", LOADING_S)


def record(path, runs):
    if os.environ["TEST_RECORD"] == "more":
        runs += load(path)
    always = set.intersection(*runs)
    path.write_text(HEADING + "".join(f"{'' if line in always else '? '}{line}\n" for line in sorted(set.union(*runs))))


@pytest.mark.parametrize("name", GAMES)
def test_an_engines_verdicts_and_analysis_are_as_recorded(lab, name):
    path = Path(__file__).parent / "corpus" / f"{name}.txt"
    game = start(lab, name)
    taken = captures(lab, name, game)
    if os.environ.get("TEST_RECORD"):
        record(path, [next(taken) for _ in range(RECORDED_CAPTURES)])
    always, allowed = load(path)
    found = next(taken)
    # Scenery may still be loading, or a message fading.
    deadline = time.monotonic() + SETTLING_S
    while not always <= found <= allowed and time.monotonic() < deadline:
        found = next(taken)
    changes = [f"- {line}" for line in always - found] + [f"+ {line}" for line in found - allowed]
    assert not changes, "\n".join(sorted(changes, key=lambda line: line[2:]))
    if name in KNOWN_FAULTS:
        assert game.wait_for(lambda: check.alarms(game), "an alarm", LOADING_S)[0] in KNOWN_FAULTS[name]
    else:
        assert check.verdict(game, LOADING_S) == "right", game.describe()
