"""Checks any game's stereo against its own flat picture, which it draws without the layer.

The scene must be still. The head takes a few poses. In each, the depth turns every pixel of an eye into a point of the
world, and that point must have the same colour in the flat picture. Dull scenery would match under a wrong pose too, so
the eye's offset and turn are also scaled, and of all the scales the true one must fit best.

    game = lab.start(command, dump=range(10, 2000, 10), options=stereo.OPTIONS)
    views = stereo.look_around(game, mock.move_head)
    stereo.check(views, flat_picture, moving=[(500, 0, 640, 45)])
"""

import copy

import numpy as np

from .game import eyes_of, orientation, rotate
from .process import PATIENCE_S

OPTIONS = {"dump_depth": True, "whole_view": True, "aim": "game", "horizon_lock": False, "frame_interpolation": "off"}

# Yaw, pitch and roll in degrees, then x, y and z in metres.
HEADS = {"ahead": (0, 0, 0, 0, 0, 0), "turned": (12, -6, 5, 0, 0, 0), "raised": (0, 0, 0, 0, 0.15, 0)}

SCALES = (-1, 0, 0.5, 1, 1.5, 2)
TOLERANCE = 32  # of 255: the two pictures sample their textures at different places
MOST_DIFFERENT = 0.1  # of the pixels: edges, and what the game's camera cannot see
FEWEST_COMPARED = 0.1  # of an eye's pixels
MOST_HUD_CHANGE = 0.001


def look_around(game, move_head, patience_s=PATIENCE_S):
    """A dump for each of HEADS, by name. `move_head` takes its six numbers. The game must go on dumping frames."""
    views = {}
    for name, head in HEADS.items():
        seen = set(game.dump_dir.glob("[0-9]*"))
        move_head(*head)

        def newest():
            for folder in set(game.dump_dir.glob("[0-9]*")) - seen:
                seen.add(folder)
                dump = game.dump(int(folder.name))
                if dump.frame["mode"] == "stereo" and _has_head(dump, head):
                    return dump
            return None

        views[name] = game.wait_for(newest, f"a frame in stereo with the head {name}", patience_s)
        assert views[name].depths is not None, f"{views[name].folder} has no depth"
    return views


def _has_head(dump, head):
    eyes = np.array(eyes_of(dump.frame))
    return (np.allclose(eyes[:, :3].mean(axis=0), head[3:], atol=1e-3) and
            np.allclose(np.abs(eyes[:, 3:7] @ orientation(*head[:3])), 1, atol=1e-5))


def _centres(count):
    return (np.arange(count) + 0.5) / count


def _scaled_turn(quaternion, scale):
    """As a matrix."""
    quaternion = np.copysign(1, quaternion[3]) * np.asarray(quaternion)
    sine = np.linalg.norm(quaternion[:3])
    half = np.arctan2(sine, quaternion[3]) * scale
    scaled = np.append(quaternion[:3] / max(sine, 1e-9) * np.sin(half), np.cos(half))
    return np.column_stack([rotate(scaled, axis) for axis in np.eye(3)])


def _places(dump, side, offset_scale=(1, 1, 1), turn_scale=1):
    """Where the game's own camera sees each of an eye's pixels: x and y, from 0 to 1 in its picture."""
    eye = eyes_of(dump.frame)[side]
    height, width = dump.left.shape[:2]
    left, right, up, down = np.tan(eye[7:])
    x, y = np.meshgrid(left + (right - left) * _centres(width), up + (down - up) * _centres(height))
    depth = dump.depths[side]
    inverse_m = depth[np.ix_((_centres(height) * depth.shape[0]).astype(int),
                             (_centres(width) * depth.shape[1]).astype(int))]
    points = (np.dstack([x, y, -np.ones_like(x)]) @ _scaled_turn(eye[3:7], turn_scale).T +
              inverse_m[..., None] * np.multiply(eye[:3], offset_scale))
    left, right, up, down = dump.frame["game_tangents"]
    ahead = np.maximum(-points[..., 2], 1e-6)
    return (points[..., 0] / ahead - left) / (right - left), (points[..., 1] / ahead - up) / (down - up)


def _sample(picture, x, y):
    """Bilinear. Outside the picture it gives NaN."""
    height, width = picture.shape[:2]
    x, y = x * width - 0.5, y * height - 0.5
    column, row = np.clip(x, 0, width - 2).astype(int), np.clip(y, 0, height - 2).astype(int)
    right, down = (x - column)[..., None], (y - row)[..., None]
    colour = ((picture[row, column] * (1 - right) + picture[row, column + 1] * right) * (1 - down) +
              (picture[row + 1, column] * (1 - right) + picture[row + 1, column + 1] * right) * down)
    colour[(x < 0) | (x > width - 1) | (y < 0) | (y > height - 1)] = np.nan
    return colour


def _resized(picture, shape):
    return picture[np.ix_(*((_centres(new) * old).astype(int) for new, old in zip(shape, picture.shape[:2])))]


def _moving_mask(flat, moving):
    mask = np.zeros(flat.shape[:2], bool)
    for x0, y0, x1, y1 in moving:
        mask[y0:y1, x0:x1] = True
    return mask


def _scenery(views, flat, moving):
    """The flat picture, with NaN where the HUD covers it or it moves."""
    scenery = flat[..., :3].astype(np.float32)
    scenery[_moving_mask(flat, moving) | (_resized(views["ahead"].hud[..., 3], flat.shape[:2]) > 0)] = np.nan
    return scenery


def _differences(dump, side, scenery, **scales):
    picture = (dump.left, dump.right)[side]
    return np.abs(_sample(scenery, *_places(dump, side, **scales)) - picture[..., :3]).max(axis=2)


def _best_scale(differences_at):
    """Judged on the pixels that every scale can compare."""
    errors = np.minimum([differences_at(scale) for scale in SCALES], 2 * TOLERANCE)
    common = ~np.isnan(errors).any(axis=0)
    return SCALES[np.argmin(errors[:, common].sum(axis=1))]


def _picture_faults(name, dump, side, scenery):
    differences = _differences(dump, side, scenery)
    compared = differences[~np.isnan(differences)]
    if compared.size < FEWEST_COMPARED * differences.size:
        return [f"{name}: only {compared.size} pixels can be compared"]
    different = (compared > TOLERANCE).mean()
    return [f"{name}: {different:.1%} of pixels differ from the flat picture"] if different > MOST_DIFFERENT else []


def _hud_faults(views, flat, moving):
    hud = views["ahead"].hud
    still = ~_resized(_moving_mask(flat, moving), hud.shape[:2])
    faults = [] if hud[..., 3].any() else ["hud: it is empty"]
    for name, dump in views.items():
        if (np.abs(dump.hud - hud).max(axis=2) > 2)[still].mean() > MOST_HUD_CHANGE:
            faults.append(f"hud: it changes when the head is {name}")
    return faults


def shows_the_same_scene(views, flat, moving=()):
    """For waiting until a flat game has got as far."""
    return not _picture_faults("ahead", views["ahead"], 0, _scenery(views, flat, moving))


def faults(views, flat, moving=()):
    """`moving` has the rectangles (left, top, right, bottom) of `flat` in which things move by themselves."""
    scenery = _scenery(views, flat, moving)
    found = _hud_faults(views, flat, moving)
    for side, eye in enumerate(("left", "right")):
        for name, dump in views.items():
            found += _picture_faults(f"{name}, {eye} eye", dump, side, scenery)
        for what, name, scaled in (("disparity", "ahead", lambda scale: {"offset_scale": (scale, 1, 1)}),
                                   ("rise", "raised", lambda scale: {"offset_scale": (1, scale, 1)}),
                                   ("turn", "turned", lambda scale: {"turn_scale": 1 + (scale - 1) / 4})):
            best = _best_scale(lambda scale: _differences(views[name], side, scenery, **scaled(scale)))
            if best != 1:
                found.append(f"{what}: the {eye} eye fits best with {scaled(best)}")
    return found


def _with(dump, **changes):
    changed = copy.copy(dump)
    vars(changed).update(changes)
    return changed


def _spoiled(views):
    """Wrong pictures, made of the right ones, each with the fault that it must give."""
    ahead, turned, raised = views["ahead"], views["turned"], views["raised"]
    yield "disparity", {**views, "ahead": _with(ahead, left=ahead.right, right=ahead.left, depths=ahead.depths[::-1])}
    yield "disparity", {**views, "ahead": _with(ahead, right=ahead.left, depths=ahead.depths[[0, 0]])}
    yield "disparity", {**views, "ahead": _with(ahead, depths=ahead.depths * 2)}
    yield "turn", {**views, "turned": _with(ahead, frame=turned.frame)}
    lowered = copy.deepcopy(raised.frame)
    for view in lowered["views"]:
        view["position"][1] = 2 * lowered["origin"]["position"][1] - view["position"][1]
    yield "rise", {**views, "raised": _with(raised, frame=lowered)}
    yield "hud", {**views, "turned": _with(turned, hud=np.roll(turned.hud, 3, axis=1))}


def check(views, flat, moving=()):
    """Also makes sure that in this scene wrong pictures would have been found out."""
    found = faults(views, flat, moving)
    assert not found, "; ".join(found)
    for kind, wrong in _spoiled(views):
        assert any(fault.startswith(kind) for fault in faults(wrong, flat, moving)), f"a wrong {kind} would pass"


def sheet(views, flat, moving=()):
    """For people: each pose's left eye, above what the flat picture predicts for it."""
    scenery = _scenery(views, flat, moving)
    return np.hstack([np.vstack([dump.left[..., :3], np.nan_to_num(_sample(scenery, *_places(dump, 0)))])
                      for dump in views.values()])
