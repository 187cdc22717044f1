"""The mock OpenXR runtime: its script and its report. docs/mock-runtime.md lists the commands and the events."""

import json
import tempfile
from pathlib import Path

from .paths import built
from .pictures import load_picture
from .process import wait_until

NO_HEADSET = "fail xrGetSystem XR_ERROR_FORM_FACTOR_UNAVAILABLE"


class Mock:
    """Becomes the lab's runtime. While `strict`, a breach fails the test: in any wait, or when the lab closes."""

    def __init__(self, lab, *lines, strict=True):
        self.folder = Path(tempfile.mkdtemp(prefix="mock", dir=lab.folder))
        self.script = self.folder / "script"
        self.report = self.folder / "report"
        self.report.touch()
        self._read_bytes = 0
        self._events = []
        self._marks = 0
        self.strict = strict
        self.rewrite(*lines)
        lab.checks.append(self.check)
        lab.env.update(XR_RUNTIME_JSON=str(built("tests/support/mock/mock_runtime.json")), MOCK_SCRIPT=str(self.script),
                       MOCK_REPORT=str(self.report))

    def rewrite(self, *lines):
        """Replaces the script, for the next instance: each one starts from the first line."""
        draft = self.folder / "draft"
        draft.write_text("".join(f"{line}\n" for line in lines))
        draft.replace(self.script)

    def append(self, *lines):
        """Adds to the script, which a running instance picks up at its next call."""
        with self.script.open("a") as script:
            script.write("".join(f"{line}\n" for line in lines))

    def send(self, *lines):
        """As append(), then waits until the lines have run. Returns the number of frames ended by then."""
        self._marks += 1
        mark = f"mark {self._marks}"
        self.append(*lines, mark)
        return self.wait("command", lambda event: event["line"] == mark)["frame"]

    def move_head(self, yaw, pitch, roll, x, y, z):
        """In degrees and metres."""
        self.send(f"head {yaw} {pitch} {roll} {x} {y} {z}")

    def events(self, kind=None):
        with self.report.open("rb") as report:
            report.seek(self._read_bytes)
            whole_lines, end, _ = report.read().rpartition(b"\n")
        self._read_bytes += len(whole_lines + end)
        self._events += map(json.loads, whole_lines.decode(errors="replace").splitlines())
        return [event for event in self._events if kind in (None, event["event"])]

    def frames(self):
        return self.events("frame")

    def wait(self, kind, condition=lambda event: True, count=1):
        """Waits for the `count`th event of a kind that meets a condition, and returns it."""
        def found():
            self.check()
            return list(filter(condition, self.events(kind)))[count - 1:]

        return wait_until(found, lambda: f"a {kind} event in {self.report}")[0]

    def wait_layer(self, kind, after=0):
        """The first layer of a kind ("projection", "quad" or "cylinder") in a frame after frame `after`."""
        def of_kind(frame):
            return [layer for layer in frame["layers"] if layer["type"] == kind and frame["frame"] > after]

        return of_kind(self.wait("frame", of_kind))[0]

    def capture(self):
        """The layers of the next frame that has any. Each view, quad and cylinder has its `picture`."""
        count = len(self.events("capture")) + 1
        self.append(f"capture {self.folder}/capture{count}-")
        layers = self.wait("capture", count=count)["layers"]
        for layer in layers:
            for part in layer.get("views", [layer]):
                part["picture"] = load_picture(part["png"]) if "png" in part else None
        return layers

    def check(self):
        breaches = self.events("breach") if self.strict else []
        assert not breaches, f"{len(breaches)} breaches in {self.report}, the first: {breaches[0]}"


def convert_with_no_headset(lab):
    """Games then draw flat through rewritten shaders and scaled targets. `auto` would leave them alone."""
    Mock(lab, NO_HEADSET)
    lab.env["UNFLAT_STEREO_METHOD"] = "geometry"
