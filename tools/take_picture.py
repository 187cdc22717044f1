"""take_picture.py FOLDER UNFLAT GAME...: runs a game until it shows a 3D frame, and saves its eyes side by side."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

FRAMES = (1, 4, 15, 30, 60, 120, 240, 480, 960, 1920)
SETTLED_FRAME = 30
LIMIT_S = 40


def is_stereo(dump: Path) -> bool:
    return bool(json.loads((dump / "frame.json").read_text())["mode"] == "stereo")


def dumps(folder: Path) -> list[Path]:
    return [folder / str(frame) for frame in FRAMES if (folder / str(frame)).exists()]


def play(folder: Path, unflat: str, game: list[str]) -> None:
    options = {"output": "window", "log": folder / "log", "dump_dir": folder, "dump_frames": ",".join(map(str, FRAMES))}
    command = [unflat, "run", *(f"-o{name}={value}" for name, value in options.items()), "--", *game]
    deadline = time.monotonic() + LIMIT_S
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True) as process:
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if any(int(dump.name) >= SETTLED_FRAME and is_stereo(dump) for dump in dumps(folder)):
                    break
                time.sleep(0.2)
        finally:
            for how in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, how)
                    process.wait(3)


def side_by_side(dump: Path, path: Path) -> None:
    left, right = (Image.open(dump / f"{eye}.png") for eye in ("left", "right"))
    both = Image.new("RGB", (left.width + right.width, left.height))
    both.paste(left)
    both.paste(right, (left.width, 0))
    both.save(path)


def main(folder: Path, unflat: str, game: list[str]) -> int:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    print("There is no display, so the game runs on a virtual one for a few seconds.", file=sys.stderr)
    play(folder, unflat, game)
    if stereo := [dump for dump in dumps(folder) if is_stereo(dump)]:
        side_by_side(stereo[-1], folder / "stereo.png")
        print(folder / "stereo.png")
    elif dumps(folder):
        print("The game showed no 3D scene in that time. This is its flat screen:", file=sys.stderr)
        print(dumps(folder)[-1] / "screen.png")
    else:
        hint = f"see {folder / 'log'}" if (folder / "log").exists() else "does it use Vulkan?"
        print(f"{game[0]} showed no frame through unflat; {hint}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
