"""Debian's piglit, run through Zink. As a program, it prints a new sample for sample.txt."""

import ast
import gzip
import os
import platform
import random
import re
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import defaultdict
from functools import cache
from itertools import islice
from pathlib import Path

ROOT = Path(f"/usr/lib/{platform.machine()}-linux-gnu/piglit")
ENV = {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "LIBGL_ALWAYS_SOFTWARE": "1", "PIGLIT_SOURCE_DIR": str(ROOT),
       "PIGLIT_PLATFORM": "mixed_glx_egl"}

SEED = 1
SLOWEST_S = 0.6  # of processor time
# What the layer changes most is sampled more densely than the rest.
DENSE = re.compile("atomic_counter|occlusion_query|pipeline_statistics|transform_feedback|image_load_store|"
                   "storage_buffer|conditional_render|query_buffer|texture_rectangle|opengl 1|opengl 2|opengl 3")
PER_GROUP, PER_DENSE_GROUP = 1, 6


@cache
def commands():
    """Each test's command line, by name. All draw in a window, since the layer scales only what has its shape."""
    found = {}
    for profile in ("quick_gl", "quick_shader"):
        with gzip.open(ROOT / f"tests/{profile}.xml.gz") as file:
            for test in ElementTree.parse(file).getroot():
                option = test.find("option[@name='command']")
                if test.get("type") in ("gl", "shader") and option is not None:
                    program, *words = ast.literal_eval(option.get("value"))
                    found[test.get("name")] = [ROOT / "bin" / program, *words, "-auto"]
    return found


def result_of(output):
    """piglit's word for how the test ended."""
    results = re.findall(r'^PIGLIT: \{"result": "(\w+)"', output, re.MULTILINE)
    return results[-1] if results else "crash"


def passes_quickly(name):
    before = os.times()
    try:
        run = subprocess.run(commands()[name], cwd=ROOT, env={**os.environ, **ENV}, capture_output=True, text=True,
                             errors="replace", timeout=10 * SLOWEST_S)
    except (OSError, subprocess.TimeoutExpired):
        return False
    spent_s = sum(os.times()[2:4]) - sum(before[2:4])
    return result_of(run.stdout) == "pass" and spent_s < SLOWEST_S


def choose():
    """From each extension or version, tests that pass without the layer. One more than is wanted may be tried."""
    groups = defaultdict(list)
    for name in sorted(name for name in commands() if not name.startswith("spec@egl")):  # some make no device
        groups[tuple(name.split("@")[:2]) if name.startswith("spec@") else name.split("@")[0]].append(name)
    chance = random.Random(SEED)
    for names in groups.values():
        wanted = PER_DENSE_GROUP if DENSE.search("@".join(names[0].split("@")[:2])) else PER_GROUP
        tried = chance.sample(names, min(len(names), wanted + 1))
        yield from sorted(islice(filter(passes_quickly, tried), wanted))


if __name__ == "__main__":
    for chosen in choose():
        print(chosen, flush=True)
