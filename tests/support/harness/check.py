"""What the layer's check on the eyes has said in a log."""

import re

from .process import PATIENCE_S

FAULTS = ("black_eye", "stale_eye", "repeated_eye", "hud_in_eyes", "wrong_depth", "not_tracked")


def alarms(game):
    """The faults that it has been sure of."""
    return re.findall(r"the check at frame \d+ finds (\w+)", game.log)


def suspicions(game):
    """With `log_debug`: the fault that each look has shown, until it was sure of one."""
    return re.findall(r"the check suspects (\w+)", game.log)


def totals(game):
    """With `log_debug`: how many frames it has looked at, and how many of them seemed right, and wrong."""
    found = re.findall(r"the check has looked at (\d+) frames: (\d+) seemed right and (\d+) wrong", game.log)
    return tuple(map(int, found[-1])) if found else (0, 0, 0)


def is_called_right(game):
    return bool(re.search(r"the check at frame \d+: the picture is right", game.log))


def verdict(game, patience_s=PATIENCE_S):
    """Waits until it is sure of something. Returns its first alarm, or "right"."""
    game.wait_for(lambda: alarms(game) or is_called_right(game), "the check to be sure", patience_s)
    return [*alarms(game), "right"][0]


def complaints(game, dump):
    """Its alarms, and a fault in its one look at a dumped frame: a run may be too short for it to be sure."""
    look = dump.frame["check"]["look"]
    return [f"the check finds {fault}" for fault in alarms(game) + [look] * (look in FAULTS)]
