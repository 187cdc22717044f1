"""A GPU with little memory, which the game and the helper share; tests/support/small_gpu has the kinds."""

import struct

from .lab import VALIDATION
from .paths import built


class SmallGpu:
    """`env` is for one run. With `validate` the validation layer sits between unflat and this GPU."""

    def __init__(self, lab, megabytes, kind="discrete", validate=False):
        self.ledger = lab.folder / f"ledger{len(lab.processes)}"
        layers = [VALIDATION["VK_INSTANCE_LAYERS"]] * validate + ["VK_LAYER_TEST_small_gpu"]
        self.env = {"VK_ADD_LAYER_PATH": built("tests/support/small_gpu/libsmall_gpu.so").parent,
                    "VK_INSTANCE_LAYERS": ":".join(layers), "SMALL_GPU_MB": megabytes, "SMALL_GPU_KIND": kind,
                    "SMALL_GPU_LEDGER": self.ledger}

    @property
    def peak_mb(self):
        return struct.unpack_from("QQ", self.ledger.read_bytes())[0] / 2**20

    @property
    def refusals(self):
        return struct.unpack_from("QQ", self.ledger.read_bytes())[1]
