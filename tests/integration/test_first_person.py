"""The weapon in the hand and the scope, in a game with no profile, against that game's own ground truth."""

import numpy as np
import pytest
from PIL import Image

from harness import different_fraction
from harness.game import conjugate, draw_truth, eyes_of, game_command, multiply, orientation, rotate
from harness.hands import FRAME
from harness.mock import Mock

EYE = (256, 272)
HAND = (25, -10, 40, 0.05, 0.05, -0.15)
FRAMES = range(20, 400, 20)


def first_dump(game, wanted):
    return next(dump for dump in map(game.dump, FRAMES) if dump.frame["mode"] == "stereo" and wanted(dump.frame))


def seen_from(hand, view):
    back = conjugate(orientation(*hand[:3]))
    return [*rotate(back, np.subtract(view["position"], hand[3:])), *multiply(back, view["orientation"]), *view["fov"]]


def mirrored(eye):
    return np.multiply([*eye[:7], eye[8], eye[7], *eye[9:]], (-1, 1, 1, 1, -1, -1, 1, -1, -1, 1, 1))


@pytest.mark.parametrize("switches, left_handed", [
    ("gun=on", False), ("gun=on pipelines=library", True), ("gun=cleared shader=mvp", True)])
def test_the_weapon_is_drawn_in_the_hand(lab, switches, left_handed):
    side = "left" if left_handed else "right"
    Mock(lab, f"profile {FRAME}", f"eye {EYE[0]} {EYE[1]}", "head 10 -5 0 0.05",
         f"hand {side} {' '.join(map(str, HAND))}")
    options = {"aim": "hand", "world_scale": 1, "whole_view": True, "left_handed": left_handed,
               "weapon_offset_right": -0.1}
    game = lab.start(game_command(switches, frames=0), options=options, dump=FRAMES, validate=True)
    dump = first_dump(game, lambda frame: frame["frame"] > FRAMES[0])
    game.kill()
    assert not game.validation

    held = [*HAND[:3], *HAND[3:] + rotate(orientation(*HAND[:3]), (0.1 if left_handed else -0.1, 0, 0))]
    shot = {"part": "world", "time": dump.frame["frame"], "aspect": 4 / 3}
    for picture, view, eye in zip((dump.left, dump.right), dump.frame["views"], eyes_of(dump.frame)):
        from_hand = mirrored(seen_from(held, view)) if left_handed else seen_from(held, view)
        gun, = draw_truth(lab, switches, EYE, {**shot, "eye": list(from_hand)})
        no_gun, world = draw_truth(lab, f"{switches} gun=off", EYE, {**shot, "eye": list(from_hand)},
                                   {**shot, "eye": eye})
        flip = np.s_[:, ::-1 if left_handed else 1]
        covered = (gun != no_gun).any(axis=2, keepdims=True)[flip]
        truth = np.where(covered, gun[flip], world)
        Image.fromarray(np.hstack([truth[..., :3], picture[..., :3]]).astype(np.uint8)).save(lab.folder / "weapon.png")
        assert covered.mean() > 0.004
        assert different_fraction(picture, truth, tolerance=3) < 0.001
