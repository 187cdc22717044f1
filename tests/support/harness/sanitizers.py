"""In a build with sanitizers, any report from any process fails the test that started it."""

import re
from pathlib import Path

from .paths import BUILD

_LAYER = BUILD / "layer/vulkan/libunflat.so"
_FOUND = re.search(rb"lib[at]san\.so\.\d+", _LAYER.read_bytes()) if _LAYER.exists() else None
RUNTIME = _FOUND[0].decode() if _FOUND else None
SUPPRESSIONS = Path(__file__).parent


def sanitizer_options(folder):
    """For every program of a test. Reports go to `folder`."""
    common = f"log_path={folder}/sanitizer:log_exe_name=1"
    return {
        "ASAN_OPTIONS": f"{common}:verify_asan_link_order=0",
        "LSAN_OPTIONS": f"suppressions={SUPPRESSIONS}/leaks.supp:print_suppressions=0",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1",
        "TSAN_OPTIONS": f"{common}:suppressions={SUPPRESSIONS}/threads.supp:second_deadlock_stack=1:atexit_sleep_ms=0",
        # What an unloaded driver kept would look leaked, and its frames would have no names.
        "VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING": "1",
    } if RUNTIME else {}


def sanitizer_variables(program, loads_layer, runtime):
    """What one program needs beside those."""
    if not RUNTIME:
        return {}
    ours = bool(program) and RUNTIME.encode() in Path(program).read_bytes()
    variables = {}
    # A sanitizer cannot be loaded late, and the `unflat` command starts programs of others.
    if (loads_layer and not ours) or (ours and "tsan" in RUNTIME):
        variables["LD_PRELOAD"] = f"{RUNTIME} {BUILD}/tests/libsanitized.so"
    # What a stranger's program leaks is not the layer's fault. Monado's client leaks, and is gone before the check.
    if not ours or "monado" in Path(runtime or "").name:
        variables["LSAN_OPTIONS"] = "detect_leaks=0"
    return variables


def check_reports(folder):
    """A process that is killed in its last check leaves a note, which is no report."""
    reports = [(path, path.read_text(errors="replace")) for path in folder.glob("sanitizer.*")]
    found = [f"{path}:\n{text[:6000]}" for path, text in reports if re.search("SUMMARY: |runtime error: ", text)]
    assert not found, "\n".join(found)
