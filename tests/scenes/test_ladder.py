"""`stereo_method = auto`: the step down, what the player is told, and the starts that follow."""

import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from harness import BUILD, load_picture, wait_until
from harness.game import game_command
from harness.hands import FRAME, Hands, composite, sprites
from harness.mock import Mock

GEOMETRY = "geometry, as the game can draw both eyes"
WRONG = "depth, as the game drew the eyes wrongly"
FEATURES = "depth, as the game has features that work for one view only"
EARLIER = " (in an earlier run)"
# Its scenery stays where the game's camera saw it, and nothing but the eyes' pictures shows that.
UNTRACKED = "scenery=compute"
HEAD = "head 8 -3 0 0.04 0 0"
OPTIONS = {"world_scale": 1}


def methods(game):
    return re.findall("stereo method: (.*)", game.log)


def start(lab, switches, program=None, **options):
    command = game_command(f"surface=headless size=160,120 frames=0 {switches}", until=lab.folder / "stop")
    (lab.folder / "stop").unlink(missing_ok=True)
    return lab.start([program or command[0], *command[1:]], options={**OPTIONS, **options})


def stop(lab, game):
    (lab.folder / "stop").touch()
    return game.wait()


def play_until(lab, switches, pattern, **how):
    game = start(lab, switches, **how)
    game.wait_log(pattern)
    return stop(lab, game)


def play_frames(lab, switches, frames, status=0, **options):
    return lab.run(game_command(f"surface=headless size=160,120 frames={frames} {switches}"), status,
                   options={**OPTIONS, **options})


def history_file(lab):
    file, = (lab.home / ".cache/unflat/methods").iterdir()
    return file


def keep_view(layers, name):
    (BUILD / "scenes").mkdir(exist_ok=True)
    Image.fromarray(np.asarray(composite(layers)).astype(np.uint8)).save(BUILD / "scenes" / f"{name}.png")


def film_until_told(mock):
    """The game's brightness in each refresh, and whether a notice is up, until that is over a bright picture."""
    film, asked = [], 0

    def is_done():
        nonlocal asked
        captures = mock.events("capture")
        # The script stays ahead, so that no refresh is missed.
        while asked < len(captures) + 30:
            mock.append(f"capture {mock.folder}/film{asked}-", "wait 1 frames")
            asked += 1
        film.extend((load_picture(layers[0].get("views", layers)[0]["png"])[..., :3].mean(), bool(sprites(layers, "notice")))
                    for layers in (capture["layers"] for capture in captures[len(film):]))
        return film and film[-1][1] and film[-1][0] > 30 and any(level < 1 for level, _ in film)

    wait_until(is_done, lambda: f"a fade and a notice in {film}")
    mock.send()
    return film


def test_a_wrong_picture_is_left_within_a_second_through_black_with_one_notice(lab):
    mock = Mock(lab, f"profile {FRAME}", "eye 128 136", HEAD, "turn 10")
    game = start(lab, f"{UNTRACKED} step=0")
    mock.wait_layer("projection")
    film = film_until_told(mock)
    assert next(level for level, is_told in film if is_told) < 1
    # At 60 Hz. A busy machine shows fewer, as the head turns and so no two are alike.
    assert len({level for level, is_told in film if not is_told}) <= 60
    notice = next(quad for capture in mock.events("capture") for quad in sprites(capture["layers"], "notice"))
    assert (load_picture(notice["png"])[..., :3].min(axis=2) > 200).sum() > 1000, "it has bright text"
    mock.send("turn 0", HEAD)
    keep_view(mock.capture(), "ladder_notice")

    hands = Hands(mock)
    hands.panel()
    keep_view(mock.capture(), "ladder_panel")
    assert not sprites(hands.layers(), "notice")
    stop(lab, game)
    assert methods(game) == [GEOMETRY, WRONG]
    assert re.findall("the headset shows: (.*)", game.log) == [
        "3D is now made from the game's depth, as the game drew the eyes wrongly."]


def test_the_next_start_is_untouched_until_the_game_is_updated(lab):
    Mock(lab, HEAD, "turn 10")
    original = game_command()[0]
    program = shutil.copy(original, lab.folder / "game")
    play_until(lab, UNTRACKED, WRONG, program=program)

    second = play_until(lab, UNTRACKED, "is in stereo", program=program)
    assert methods(second) == [WRONG + EARLIER]
    assert "the headset shows" not in second.log and not second.warnings

    os.utime(program, (1, 1))
    updated = play_until(lab, "", "is in stereo", program=program)
    assert "has been updated" in updated.log and methods(updated) == [GEOMETRY]


def test_a_chosen_method_is_kept_and_leaves_no_history(lab):
    Mock(lab, HEAD, "turn 10")
    game = play_until(lab, UNTRACKED, "so it is kept", stereo_method="geometry")
    assert methods(game) == ["geometry, as stereo_method says so"] and "the headset shows" not in game.log
    assert methods(play_frames(lab, "", 3)) == [GEOMETRY]
