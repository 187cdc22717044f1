"""Eyes that are warped from the game's one view, against the test game drawn truly from each eye."""

import numpy as np
import pytest

from frame_player.one_view import in_games_view
from frame_player.player import Player, psnr
from harness.game import eyes_of, find_markers, game_command
from harness.mock import Mock

SIZE, EYE = (480, 360), (384, 384)
SCENE = dict(seed=108, sky="box")
DEPTH = dict(stereo_method="depth", world_scale=1, fade=False)


@pytest.fixture
def player(lab):
    return Player(lab.folder, lab.env)


def play(lab, number, **options):
    """The dump of a frame."""
    game = lab.run(game_command(size=SIZE, frames=number, **SCENE), dump=[number], validate=True,
                   options={**DEPTH, **options})
    assert not game.validation and not game.warnings, game.describe()
    return game.dump(number)


def truth_of(player, dump):
    moment = dump.frame["frame"], np.array(eyes_of(dump.frame))
    return player.truth([moment], dump.left.shape[1::-1], aspect=SIZE[0] / SIZE[1], **SCENE)[0]


@pytest.mark.parametrize("options", [{}, {"output": "window"}, {"mode": "cinema"}], ids=["headset", "window", "cinema"])
def test_game_is_shown_from_each_eye(lab, player, options):
    Mock(lab, f"eye {EYE[0]} {EYE[1]}", "head 10 0 0 0.04 0.03 0")
    dump = play(lab, 8, **options)
    assert (dump.frame["mode"], dump.frame["method"]) == (options.get("mode", "stereo"), "depth")
    truth = truth_of(player, dump)
    assert np.linalg.norm(truth.views[0, :3] - truth.views[1, :3]) > 0.06
    for eye, picture in enumerate((dump.left, dump.right)):
        seen = in_games_view(truth.views[eye], truth.inverse_depth[eye], dump.frame["game_tangents"])
        assert psnr(picture[seen], truth.colour[eye][seen]) > psnr(picture[seen], truth.colour[1 - eye][seen]) + 3
        found, true = find_markers(picture), find_markers(truth.colour[eye])
        assert all(np.linalg.norm(found[name] - true[name]) < 2 for name in ("red", "magenta", "blue"))
        assert "cyan" not in found
    assert "cyan" in find_markers(dump.hud)
