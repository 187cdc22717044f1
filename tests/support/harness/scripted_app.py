"""The scripted app, which does with its windows and its process what it is told, and its faulty driver."""

import re
import subprocess

from .paths import built
from .pictures import load_picture

GREY, RED, GREEN = (100, 100, 100), (200, 40, 30), (30, 180, 60)


def inject_faults(how=""):
    """The environment that puts the faulty driver under the layer; fault_injection.c lists the faults."""
    library = built("tests/support/scripted_app/libfault_injection.so")
    return {"VK_ADD_LAYER_PATH": library.parent, "VK_INSTANCE_LAYERS": "VK_LAYER_TEST_fault_injection",
            "INJECTED_FAULTS": how, **({"LD_PRELOAD": library} if how.startswith(("memory", "site")) else {})}


def scripted_app(*commands):
    """The command line of a scripted app that does these things and quits."""
    return [built("tests/support/scripted_app/scripted-app"), *commands]


class ScriptedApp:
    """A scripted app that waits for further commands."""

    def __init__(self, lab, *commands, **how):
        self.process = lab.start(scripted_app(), stdin=subprocess.PIPE, **how)
        self.told = 0
        self.do(*commands)

    def tell(self, *commands):
        self.process.popen.stdin.write("".join(f"{command}\n" for command in commands).encode())
        self.process.popen.stdin.flush()
        self.told += len(commands)

    def do(self, *commands, **patience):
        self.tell(*commands)
        self.process.wait_for(lambda: len(re.findall("^done$", self.process.output, re.MULTILINE)) >= self.told,
                              f"the scripted app to do {commands}", **patience)

    def quit(self):
        self.tell("quit")
        return self.process.wait()

    def window(self, number=0):
        """What the X server shows."""
        path = self.process.folder / f"window{self.told}.ppm"
        self.do(f"save {number} {path}")
        return load_picture(path)

    def stats(self):
        self.do("stats")
        line = re.findall("^stats (.*)$", self.process.output, re.MULTILINE)[-1]
        return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)}
