"""One test's own world: a scratch home, an environment, and the programs that it starts."""

import os
import platform
import shutil
import tempfile
from pathlib import Path

from .monado import Monado
from .paths import BUILD, UNFLAT
from .process import PATIENCE_S, Process
from .sanitizers import check_reports, sanitizer_options, sanitizer_variables

INHERITED = ("PATH", "VK_ICD_FILENAMES", "VK_DRIVER_FILES", "LD_LIBRARY_PATH")

VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
    "XR_ENABLE_API_LAYERS": "XR_APILAYER_LUNARG_core_validation",
    "XR_CORE_VALIDATION_EXPORT_TYPE": "text",
}


def _text(value):
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(str, value)) if isinstance(value, (list, tuple, range)) else str(value)


class Lab:
    """`env` is what every program gets, and a test may change it. No OpenXR runtime is active until it sets one."""

    def __init__(self, folder, display):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        self.config_file = self.home / ".config/unflat/unflat.ini"
        self.processes = []
        self.checks = [lambda: check_reports(folder)]  # close() calls these last
        # A socket's path has room for 107 bytes, which pytest's folders can exceed.
        self.runtime_dir = Path(tempfile.mkdtemp(prefix="unflat-"))
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env.update(HOME=str(self.home), XDG_RUNTIME_DIR=str(self.runtime_dir), DISPLAY=display, LANG="C.UTF-8",
                        XR_RUNTIME_JSON=str(folder / "no-runtime.json"), SDL_AUDIODRIVER="dummy",
                        MESA_SHADER_CACHE_DIR=str(BUILD / "test-shader-cache"), **sanitizer_options(folder))
        for name in (f"lvp_icd.{platform.machine()}.json", "lvp_icd.json"):
            if (lavapipe := Path("/usr/share/vulkan/icd.d") / name).exists():
                self.env.setdefault("VK_ICD_FILENAMES", str(lavapipe))

    def write_config(self, text):
        """Writes the user's unflat.ini, from text or bytes."""
        self.config_file.parent.mkdir(parents=True, exist_ok=True)
        self.config_file.write_bytes(text if isinstance(text, bytes) else text.encode())

    def start(self, command, options=None, dump=(), env=None, validate=False, layer=True, **popen):
        """Starts `command` through `unflat run`, or as it is with `layer=False`.

        `options` become UNFLAT_ variables, `dump` lists the frames to dump, and None in `options` or `env` removes a
        variable. `validate` turns on Vulkan's validation, with synchronization checks, and OpenXR's.
        """
        folder = self.folder / f"run{len(self.processes) + 1}"
        folder.mkdir()
        # A test's controllers must not become a real gamepad on the developer's machine.
        chosen = {"log": folder / "log", "uinput": False} if layer else {}
        # A test counts frames from the first, however slowly a busy machine starts the runtime.
        loads_layer = layer or "UNFLAT" in (env or {})
        if loads_layer:
            chosen["start_wait"] = 60
        if dump:
            chosen.update(dump_dir=folder / "dumps", dump_frames=dump)
        chosen.update(options or {})
        sanitized = sanitizer_variables(shutil.which(command[0]), loads_layer, self.env.get("XR_RUNTIME_JSON"))
        variables = {**self.env, **(VALIDATION if validate else {}), "TEST_PROCESS": folder,
                     **sanitized,
                     **{f"UNFLAT_{name.upper()}": value for name, value in chosen.items()}, **(env or {})}
        variables = {name: _text(value) for name, value in variables.items() if value is not None}
        self.processes.append(Process([UNFLAT, "run", "--", *command] if layer else command, variables, folder,
                                      **popen))
        return self.processes[-1]

    def run(self, command, status=0, timeout=PATIENCE_S, **how):
        """As start(), then waits for the end and checks the exit status, unless that is None."""
        return self.start(command, **how).wait(status, timeout)

    def flat(self, command, **how):
        """As run(), without the layer."""
        return self.run(command, layer=False, **how)

    def unflat(self, *arguments, **how):
        """Runs the `unflat` command."""
        return self.flat([UNFLAT, *arguments], **how)

    def monado(self, scale_percent=50):
        """Starts Monado and makes it the active runtime. At 50% an eye has 480x540 pixels."""
        return Monado(self, scale_percent)

    def close(self):
        for process in reversed(self.processes):
            process.kill()
        shutil.rmtree(self.runtime_dir, ignore_errors=True)
        for check in self.checks:
            check()
