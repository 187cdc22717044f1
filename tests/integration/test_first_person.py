"""The weapon in the hand and the scope, in a game with no profile, against that game's own ground truth."""

import numpy as np
import pytest
from PIL import Image

from harness import built, different_fraction
from harness.game import conjugate, draw_truth, eyes_of, game_command, hash_of, multiply, orientation, rotate
from harness.hands import FRAME
from harness.mock import Mock
from frame_player.hud import ALL, HUD_HEIGHT, HUD_WIDTH, hud_of
from frame_player.player import Player, words

EYE = (256, 272)
HAND = (25, -10, 40, 0.05, 0.05, -0.15)
FRAMES = range(20, 400, 20)


def first_dump(game, frames, wanted=lambda dump: True):
    dump = next(dump for dump in map(game.dump, frames) if dump.frame["mode"] == "stereo" and wanted(dump))
    game.kill()
    assert not game.validation
    return dump


def seen_from(hand, view):
    back = conjugate(orientation(*hand[:3]))
    return [*rotate(back, np.subtract(view["position"], hand[3:])), *multiply(back, view["orientation"]), *view["fov"]]


def mirrored(eye):
    return np.multiply([*eye[:7], eye[8], eye[7], *eye[9:]], (-1, 1, 1, 1, -1, -1, 1, -1, -1, 1, 1))


@pytest.mark.parametrize("switches, left_handed", [
    ("gun=on", False), ("gun=on pipelines=library", True),
    ("gun=cleared shader=mvp pipelines=dynamic_state", True)])
def test_the_weapon_is_drawn_in_the_hand(lab, switches, left_handed):
    switches += " cull=back"
    side = "left" if left_handed else "right"
    Mock(lab, f"profile {FRAME}", f"eye {EYE[0]} {EYE[1]}", "head 10 -5 0 0.05",
         f"hand {side} {' '.join(map(str, HAND))}")
    options = {"aim": "hand", "world_scale": 1, "whole_view": True, "left_handed": left_handed,
               "weapon_offset_right": -0.1}
    game = lab.start(game_command(switches, frames=0), options=options, dump=FRAMES, validate=True)
    dump = first_dump(game, FRAMES[1:])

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


@pytest.mark.parametrize("named", [True, False])
def test_the_world_goes_to_the_hand_only_if_a_profile_names_it(lab, named):
    """What follows the clear of depth is 6.5 m away at this scale, like a world after its backdrop."""
    Mock(lab, f"profile {FRAME}", f"eye {EYE[0]} {EYE[1]}", f"hand right {' '.join(map(str, HAND))}")
    switches = "hud=off" if named else "hud=off gun=cleared"
    game = lab.start(game_command(switches, frames=0), dump=FRAMES, options={
        "aim": "hand", "world_scale": 1 if named else 0.1, "whole_view": True,
        "shaders_weapon": hash_of("world.frag") if named else None})
    dump = first_dump(game, FRAMES[1:])
    eye = eyes_of(dump.frame)[0]
    eye = seen_from(HAND, dump.frame["views"][0]) if named else [*np.divide(eye[:3], 10), *eye[3:]]
    truth, = draw_truth(lab, switches, EYE, {"part": "world", "time": dump.frame["frame"], "eye": eye})
    assert different_fraction(dump.left, truth, tolerance=3) < 0.001


def zoom(lab, **options):
    """A dump with a scope, and how far that is from the game's own view. The view is narrowest every 90 frames."""
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", "head 10 -5 0 0.05")
    switches, frames = "lens=zooming fov=25 step=0.1 gun=on", range(68, 700, 90)
    game = lab.start(game_command(switches, frames=0), dump=frames, validate=True, options={
        "aim": "head", "scope": "wide", "scope_size": 180, "world_scale": 1, "whole_view": True, **options})
    dump = first_dump(game, frames, lambda dump: dump.scope is not None)
    shot = {"part": "world", "time": dump.frame["frame"] / 10}
    flat, = draw_truth(lab, f"{switches} gun=off", (240, 180), shot)
    eyes = draw_truth(lab, f"{switches} gun=off", EYE, *({**shot, "eye": eye} for eye in eyes_of(dump.frame)))
    return dump, eyes, np.abs(dump.scope - flat)[10:85, 10:115, :3].mean()


def test_the_scope_has_the_games_own_zoom_and_the_eyes_do_not(lab):
    dump, eyes, error = zoom(lab, scope_sharp=True)
    assert different_fraction(dump.left, eyes[0], tolerance=3) < 0.001
    assert different_fraction(dump.right, eyes[1], tolerance=25) < 0.25 * different_fraction(*eyes, tolerance=25)

    dump, eyes, enlarged_error = zoom(lab)
    assert max(map(different_fraction, (dump.left, dump.right), eyes)) < 0.001
    assert error < 1.5 and 3 * error < enlarged_error


def test_the_crosshair_and_the_zoom_mask_leave_the_hud(lab):
    Mock(lab)
    white, black = (255, 255, 255, 1.0), (0, 0, 0, 1.0)
    gauge = slice(80, 90), slice(4, 30), (0, 255, 0, 1.0)
    cross = [(slice(47, 49), slice(60, 68), white), (slice(44, 52), slice(63, 65), white)]
    mask = [(ALL, slice(0, 20), black), (ALL, slice(-20, None), black), (slice(47, 49), ALL, black)]
    message = slice(46, 50), slice(30, 100), white
    huds = [([], 0), ([*cross, gauge], 0), ([message], 0), ([*mask, gauge], 1), ([*mask, gauge], 0)]
    player = Player(lab.folder)
    steps = [dict(mode=1, view_count=2, colour=player.raw(np.zeros((2, 32, 32, 4))), size=(32, 32), dump=1, scope=scope,
                  hud=player.raw(hud_of(*draws)), hud_size=(HUD_WIDTH, HUD_HEIGHT), game_size=(640, 480))
             for draws, scope in huds]
    run = lab.flat([built("tests/support/frame_player/frame-player"), "send", *words(steps)],
                   dump=range(1, len(huds) + 1),
                   env={"UNFLAT": 1}, options={"aim": "head", "uinput": False})
    for number, draws in enumerate([[gauge], [message], [gauge], [*mask, gauge]], 2):
        assert np.array_equal(run.dump(number).hud[..., 3], 255 - hud_of(*draws)[..., 3]), number
