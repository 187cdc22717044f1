"""Reads what `unflat inspect --replay` prints."""

import re


class Replay:
    def __init__(self, text):
        self.text = text
        blocks = re.findall(r"^Frame (\d+): (.*)\n((?:(?!Kept|DIFFERS).+\n)*)", text, re.MULTILINE)
        self.headings = {int(number): heading for number, heading, _ in blocks}
        self.frames = {int(number): body for number, _, body in blocks}
        self.shaders = {}  # by hash, what analysis finds with each set of constants
        for name, description in re.findall(r"^shader (\w{16}): (.*)", text, re.MULTILINE):
            self.shaders.setdefault(name, set()).add(description)
        self.differences = re.findall(r"^DIFFERS.*", text, re.MULTILINE)


def replay(lab, path, *flags):
    """With no driver in reach."""
    nowhere = {"VK_ICD_FILENAMES": "/nonexistent", "VK_DRIVER_FILES": "/nonexistent", "DISPLAY": None}
    return Replay(lab.unflat("inspect", "--replay", path, *flags, env=nowhere).output)
