"""Measures eyes that are warped from the game's one view against the test game, drawn truly from each eye."""

import math

import numpy as np

from harness.game import rotate

from .player import head_views, psnr

DEPTH_METHOD = 1
HALF_HEIGHT = math.tan(math.radians(30))  # of the test game's view
# Turned by 10 degrees and moved by 5 cm.
HEAD = head_views(yaw=math.radians(10), position=np.array([0.04, 0.03, 0]))


def tangents_of(size):
    half_width = HALF_HEIGHT * size[0] / size[1]
    return np.array([-half_width, half_width, HALF_HEIGHT, -HALF_HEIGHT])


def own_frames(player, times, size, **scene):
    """What the game draws without the layer."""
    view = [0, 0, 0, 0, 0, 0, 1, *np.arctan(tangents_of(size))]
    return player.truth([(time, [view]) for time in times], size, **scene)


def steps_of(player, frames, eye_size, **more):
    """They follow on from each other."""
    common = dict(method=DEPTH_METHOD, view_count=1, eye_size=eye_size, **more)
    return [dict(player.step(frame, before), game_tangents=tangents_of(frame.colour.shape[2:0:-1]), **common)
            for before, frame in zip([None, *frames], frames)]


def in_games_view(view, inverse_depth, tangents):
    """The pixels of an eye whose points lie within the game's field of view, hidden from its camera or not."""
    left, right, up, down = np.tan(view[7:])
    v, u = (np.indices(inverse_depth.shape) + 0.5) / np.reshape(inverse_depth.shape, (2, 1, 1))
    rays = np.stack([left + u * (right - left), up + v * (down - up), -np.ones_like(u)], axis=2)
    turn = np.array([rotate(view[3:7], axis) for axis in np.eye(3)])
    x, y, z = np.moveaxis(rays @ turn + inverse_depth[..., None] * np.array(view[:3]), 2, 0)
    return (x > -z * tangents[0]) & (x < -z * tangents[1]) & (y < -z * tangents[2]) & (y > -z * tangents[3])


def decibels(pictures, truth, tangents):
    """Of each eye, over `in_games_view`."""
    seen = [in_games_view(*eye, tangents) for eye in zip(truth.views, truth.inverse_depth)]
    return [psnr(picture[mask], colour[mask]) for picture, colour, mask in zip(pictures, truth.colour, seen)]


def warp(player, size, eye_size, times, views=HEAD, **scene):
    """The eyes after the frames at `times`, the eyes from the last frame alone, and the truth."""
    frames = own_frames(player, times, size, **scene)
    truth, = player.truth([(times[-1], views)], eye_size, aspect=size[0] / size[1], **scene)
    steps, show = steps_of(player, frames, eye_size), dict(phase=-1, views=views)
    played = [each for step in steps for each in (step, show)]
    *_, remembering, alone = player.synthesise([*played, dict(steps[-1], has_motion=0), show])
    return remembering, alone, truth
