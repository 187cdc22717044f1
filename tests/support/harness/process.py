"""A program that a test started, with its output, its log and its dumps."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from .dump import Dump

# Only a failing test waits this long, so it allows for a machine that is very busy.
PATIENCE_S = int(os.environ.get("TEST_PATIENCE_S", 120))


def wait_until(condition, what, timeout=PATIENCE_S):
    """Returns the condition's first true result. `what` says what did not happen, and may be a function."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what() if callable(what) else what}"
        time.sleep(0.03)
    return result


def _read(path):
    return path.read_text(errors="replace") if path.exists() else ""


class Process:
    """Runs in a process group of its own. `folder` holds its output and, by default, its log and dumps."""

    def __init__(self, command, env, folder, cwd=None, stdin=subprocess.DEVNULL):
        self.command = [str(word) for word in command]
        self.folder = folder
        self.log_file = Path(env.get("UNFLAT_LOG") or folder / "log")
        self.dump_dir = Path(env.get("UNFLAT_DUMP_DIR") or folder / "dumps")
        with open(folder / "output", "ab") as output:
            self.popen = subprocess.Popen(self.command, env=env, cwd=cwd or folder, stdin=stdin, stdout=output,
                                          stderr=output, start_new_session=True)
        self.pid = self.popen.pid

    @property
    def status(self):
        """None while it runs, and minus the signal's number if one ended it."""
        return self.popen.poll()

    @property
    def output(self):
        """Standard output and standard error so far, the helper's included."""
        return _read(self.folder / "output")

    @property
    def log(self):
        return _read(self.log_file)

    @property
    def warnings(self):
        return re.findall(r"^\S+ \w+ warning: (.*)$", self.log, re.MULTILINE)

    @property
    def validation(self):
        """The identifiers of what Vulkan's and OpenXR's validation reported; `output` has the whole messages."""
        output = self.output
        return set(re.findall(r"Validation (?:Error|Warning): \[ (\S+) \]", output) +
                   re.findall(r"\[VALID_(?:ERROR|WARNING) \| (\S+) \|", output))

    def describe(self):
        return (f"{' '.join(self.command)} (status {self.status}, files in {self.folder})\n"
                f"--- output\n{self.output[-4000:]}\n--- log\n{self.log[-4000:]}")

    def wait_for(self, condition, what, timeout=PATIENCE_S):
        """As wait_until(), but gives up soon after the program has ended: its helper may still be writing."""
        def failure():
            return f"{what}: {self.describe()}"

        result = wait_until(lambda: condition() or self.status is not None, failure, timeout)
        if self.status is None:
            return result
        wait_until(lambda: condition() or not self.children(), failure, timeout)
        result = condition()
        assert result, f"the program ended without {failure()}"
        return result

    def wait_log(self, pattern, count=1):
        """Waits until a regular expression has matched the log `count` times, and returns that match."""
        return self._wait_match(lambda: self.log, pattern, count)

    def wait_output(self, pattern, count=1):
        return self._wait_match(lambda: self.output, pattern, count)

    def _wait_match(self, read, pattern, count):
        return self.wait_for(lambda: list(re.finditer(pattern, read(), re.MULTILINE))[count - 1:], repr(pattern))[0]

    def dump(self, frame):
        """Waits for the dump of one of `dump_frames`."""
        folder = self.dump_dir / str(frame)
        self.wait_for(folder.exists, f"the dump of frame {frame}")
        return Dump(folder)

    def children(self, name=None):
        """The ids of the other live processes that it started, found by a variable that they inherit."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                ours = os.fsencode(f"TEST_PROCESS={self.folder}") in (entry / "environ").read_bytes().split(b"\0")
                if ours and int(entry.name) != self.pid and name in (None, (entry / "exe").readlink().name):
                    found.append(int(entry.name))
        return found

    def helper(self):
        """Waits for the helper process, and returns its id."""
        return self.wait_for(lambda: self.children("unflat-present"), "the helper process")[0]

    def wait(self, status=0, timeout=PATIENCE_S):
        """Waits for it and its helper to end, with `status` unless that is None."""
        wait_until(lambda: self.status is not None and not self.children(), lambda: f"the end of {self.describe()}",
                   timeout)
        assert status is None or self.status == status, self.describe()
        return self

    def stop(self, how=signal.SIGTERM):
        self.popen.send_signal(how)
        return self.wait(None)

    def kill(self):
        for pid in self.children():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.popen.kill()
        self.popen.wait()
        if self.popen.stdin:
            self.popen.stdin.close()
