"""The log's timing lines, and runs on the virtual clock against the mock's model of SteamVR."""

import re

from .mock import Mock
from .paths import built


def fields(text):
    """The NAME=VALUE words of a text, with numbers as numbers."""
    return {name: float(value) if re.fullmatch(r"-?[\d.]+", value) else value
            for name, value in re.findall(r"(\w+)=(\S+)", text)}


def log_lines(log, kind="pacing"):
    return [fields(line) for line in re.findall(rf"vr {kind}: (.*)\n", log)]


class Simulation:
    """`seconds` on a virtual clock, of the helper's frame loop or, with `native`, of an app under the API layer.

    `load` is the program's arguments. `compositor` is what the mock's compositor counted, `lines` the log's timing
    lines, and `result` what the program printed.
    """

    def __init__(self, lab, seconds, load="", script=(), options=None, native=False, env=None):
        self.mock = Mock(lab, "no_gpu", "steamvr", "report_frames off", "turn 40", "jitter 0.2",
                         *(["allow one_swapchain"] if native else []), *script, f"wait {seconds * 1000} ms",
                         "state exiting")
        program = built("tests/support/mock/apps/" + ("native-app-virtual" if native else "unflat-present"))
        self.process = lab.run([program, *load.split()], layer=native, env=env,
                               options={"log": self.mock.folder / "log", **(options or {})})
        self.compositor, = self.mock.events("compositor")
        self.lines = log_lines(self.process.log)
        self.result = fields(self.process.output)

    def total(self, name):
        return sum(line[name] for line in self.lines)

    @property
    def modes(self):
        """Each mode in turn, without repeats."""
        modes = [line["mode"] for line in self.lines]
        return [mode for before, mode in zip([None, *modes], modes) if mode != before]
